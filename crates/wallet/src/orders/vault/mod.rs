//! What only a vault needs: its owner starts the time again, and its heir takes what is due. Both
//! move every kind of cell, with the steps of a migration.

mod inherit;
mod renew;

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::{ErrorKind, Result};

pub use self::inherit::Inherit;
pub use self::renew::Renew;
use super::Plan;
use super::migrate::Steps;
use crate::funds::Reason;

/// Moves the plain cells if any of them `has_to_move`, and ends the plan. The earlier steps may have
/// taken all such cells along.
fn finish(mut steps: Steps, has_to_move: impl Fn(&Cell) -> bool) -> Result<Plan> {
    if steps.batch.plain.iter().any(&has_to_move) {
        let plain = steps.batch.plain.clone();
        let drafter = steps.batch.drafter(&[]);
        match drafter.sweep(&plain, &steps.order.to.lock, &[]) {
            Ok((drafts, _)) => drafts.into_iter().for_each(|it| steps.batch.push(it)),
            Err(error) if error.kind() == ErrorKind::Funds => {}
            Err(error) => return Err(error),
        }
    }
    let mut plan = steps.plan;
    let stuck = steps.batch.plain.iter().filter(|cell| has_to_move(cell));
    (plan.left).extend(stuck.map(|cell| (cell.clone(), Reason::TooSmall)));
    plan.drafts = steps.batch.into_drafts()?;
    Ok(plan)
}
