//! The pages, by job.

mod accounts;
mod contacts;
mod history;
mod overview;
mod pay;
mod receive;

use crate::server::Routes;
use crate::{flow, work};

/// Where a user with no account is sent.
pub const START: &str = "accounts";

const JOBS: &[fn(Routes) -> Routes] = &[
    accounts::routes,
    contacts::routes,
    flow::routes,
    history::routes,
    overview::routes,
    pay::routes,
    receive::routes,
    work::routes,
];

pub fn routes(routes: Routes) -> Routes {
    JOBS.iter().fold(routes, |routes, add| add(routes))
}
