//! The one way in which the app pays: plan, review, confirm, and show where it stands.
//!
//! ```text
//! review() ─> review/ID ─confirm─> plan again, unlock, sign, note, send ─> payment/ID
//! ```
//!
//! A review stands for certain transactions, by their hashes. Nothing else is signed under it, and
//! a transaction can commit only once. So however often a review is confirmed, it pays once.

mod confirm;
mod job;
mod note;
mod outcome;
mod rescue;
mod review;
mod standing;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::job::{Begun, Job, Link, Payer};
pub use self::outcome::underway;
use self::review::Shown;
pub use self::review::review;
use crate::app::App;
use crate::form::Form;
use crate::lock;
use crate::reply::Reply;
use crate::server::Routes;
use crate::work::Task;

/// A review that nobody confirms ends after so long, with whatever its job holds.
const REVIEW_LIFE: Duration = Duration::from_secs(30 * 60);

/// The payments that this process is at, by id.
#[derive(Default)]
struct Flows(HashMap<String, Flow>);

#[derive(Clone)]
struct Flow {
    job: Arc<dyn Job>,
    shown: Arc<Shown>,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    /// Since this moment, and with the errors of the last try.
    Reviewing(Instant, Form),
    /// This reply leads to the progress.
    Confirming(Reply),
    /// It has its note.
    Sending(Arc<Task>),
}

pub fn routes(routes: Routes) -> Routes {
    routes
        .get("review/{id}", review::show)
        .post("review/{id}", confirm::confirm)
        .get("payment/{id}", outcome::show)
        .post("payment/{id}/resend", rescue::resend)
        .post("payment/{id}/cancel", rescue::cancel)
}

fn with_flows<T>(app: &App, visit: impl FnOnce(&mut HashMap<String, Flow>) -> T) -> T {
    let flows = app.memory::<Flows>();
    let flows = &mut lock(&flows).0;
    flows.retain(|_, flow| match flow.stage {
        Stage::Reviewing(since, _) => since.elapsed() < REVIEW_LIFE,
        _ => true,
    });
    visit(flows)
}

impl Stage {
    fn reviewing(errors: Form) -> Self {
        Self::Reviewing(Instant::now(), errors)
    }
}
