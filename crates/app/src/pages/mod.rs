//! The pages, by job.

mod accounts;
mod contacts;
mod get_safe;
mod history;
mod overview;
mod pay;
mod receive;
mod start;

use crate::server::Routes;
use crate::{demo, flow, work};

/// Where a user with no account is sent.
pub const START: &str = "start";

const JOBS: &[fn(Routes) -> Routes] = &[
    accounts::routes,
    contacts::routes,
    demo::pages::routes,
    flow::routes,
    get_safe::routes,
    history::routes,
    overview::routes,
    pay::routes,
    receive::routes,
    start::routes,
    work::routes,
];

pub fn routes(routes: Routes) -> Routes {
    JOBS.iter().fold(routes, |routes, add| add(routes))
}
