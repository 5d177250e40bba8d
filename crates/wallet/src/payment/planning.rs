//! What every plan must satisfy before it is signed, whatever its order.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::Byte32;

use super::Trace;
use crate::Planner;
use crate::orders::not_settled;
use crate::orders::{Order, Plan};

/// How many shannons the fee is raised by at most, one at a time.
const MAX_TWINS: usize = 100;

/// A plan that could commit beside an earlier attempt is never sent. Only a sweep with no id may
/// do without the anchor, as it cannot move a cell twice.
pub(super) fn plan_against(
    mut planner: Planner,
    order: &dyn Order,
    is_taken: &dyn Fn(&Byte32) -> Result<bool>,
    has_id: bool,
) -> Result<Plan> {
    planner.view.ensure_current()?;
    planner.view.progress("Collecting cells");
    let mut plan = plan_anew(&mut planner, order, is_taken)?;
    let Some(anchor) = &planner.rival.anchor else {
        return Ok(plan);
    };
    let is_anchored = |draft: &Draft| draft.inputs().iter().any(|it| it.out_point == *anchor);
    if (has_id || !order.takes_all()) && !plan.drafts.first().is_some_and(is_anchored) {
        return Err(not_settled());
    }
    if planner.rival.replacement.is_some() {
        plan.notes.push(
            "This replaces an earlier attempt that is still in the pool, for at least the fee \
             that the node asks of a replacement. Only one of the two can commit."
                .into(),
        );
    }
    Ok(plan)
}

/// The same for a file with no id.
pub(crate) fn plan_unclaimed(
    wallet: &crate::Wallet,
    planner: Planner,
    order: &dyn Order,
) -> Result<Plan> {
    let is_claimed = |hash: &Byte32| Ok(Trace::read(wallet, hash)?.is_some_and(|it| it.claimed));
    plan_against(planner, order, &is_claimed, false)
}

/// If the node has lost a payment, an equal one can come out as the same transaction, and both
/// would be reported as paid. One shannon more of fee makes it another.
fn plan_anew(
    planner: &mut Planner,
    order: &dyn Order,
    is_taken: &dyn Fn(&Byte32) -> Result<bool>,
) -> Result<Plan> {
    let mut twins = 0;
    loop {
        let plan = order.plan(planner)?;
        let Some(first) = plan.drafts.first() else {
            return Ok(plan);
        };
        let hash = first.unsigned().hash();
        if !is_taken(&hash)? {
            return Ok(plan);
        }
        ensure!(
            planner.fees.exact.is_none() && twins < MAX_TWINS,
            Refused,
            "this would be the very transaction of another payment, {hash:#x}: name another --fee"
        );
        (planner.taken_fee, twins) = (Some(first.fee()), twins + 1);
    }
}
