//! The pages, by job.

mod accounts;
mod action;
mod contacts;
mod cosign;
mod dao;
mod get_safe;
mod history;
mod install;
mod overview;
mod own_lock;
mod pay;
mod receive;
mod shared;
mod start;
pub mod vaults;

use crate::server::Routes;
use crate::{demo, flow, work};

/// Where a user with no account is sent.
pub const START: &str = "start";

const JOBS: &[fn(Routes) -> Routes] = &[
    accounts::routes,
    contacts::routes,
    cosign::routes,
    dao::routes,
    demo::pages::routes,
    flow::routes,
    get_safe::routes,
    history::routes,
    install::routes,
    overview::routes,
    own_lock::routes,
    pay::routes,
    receive::routes,
    shared::routes,
    start::routes,
    vaults::routes,
    work::routes,
];

pub fn routes(routes: Routes) -> Routes {
    JOBS.iter().fold(routes, |routes, add| add(routes))
}
