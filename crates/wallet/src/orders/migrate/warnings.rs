//! What the user should know before agreeing to a migration.

use std::collections::HashSet;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::Account;
use ckb_types::packed::Script;

use super::{Migrate, Origin};
use crate::funds::{Phase, Reason, Stake};
use crate::orders::{Note, Plan, linking_warning};

/// `has_plain` is whether any plain CKB stays in the wallet.
pub(super) fn about(
    plan: &Plan,
    order: &Migrate,
    accounts: &[Account],
    has_plain: bool,
) -> Vec<Note> {
    let mut warnings = Vec::new();
    if order.dao.is_none() && !plan.waiting.is_empty() {
        let staked = Ckb(total(plan.waiting.iter().map(|stake| &stake.cell)));
        warnings.push(Note::StaysInDao(staked));
    }
    let is_deferred = |stake: &&Stake| {
        stake.phase == Phase::Deposited && order.dao.is_some_and(|timing| !timing.requests(stake))
    };
    if let deferred @ 1.. = plan.waiting.iter().filter(is_deferred).count() {
        warnings.push(Note::KeepsEarning(deferred));
    }
    if !has_plain && plan.waiting.iter().any(|it| it.phase == Phase::Deposited) {
        warnings.push(
            "no plain CKB is left to pay for a deposit's request: first send 74 CKB to an address \
             of the old owner"
                .into(),
        );
    }
    warnings.extend(linking_warning(&plan.drafts, 1));
    match &order.from {
        Origin::Secp(..) => warnings.extend(exposure(plan, accounts)),
        Origin::Holder(sources) if sources.every_lock.contains(&order.to.lock) => warnings.push(
            "the new address is one of the old owner's own, so the same keys go on guarding the \
             funds"
                .into(),
        ),
        Origin::Holder(_) => {}
    }
    warnings
}

/// What stays at the addresses that sign, beside the little that is kept back for fees.
fn exposure(plan: &Plan, accounts: &[Account]) -> Option<Note> {
    let signing = |draft: &Draft| {
        let firsts = draft.groups().iter().map(|group| group.indices[0]);
        Vec::from_iter(firsts.map(|at| draft.inputs()[at].output.lock()))
    };
    let mut published = HashSet::<Script>::from_iter(plan.drafts.iter().flat_map(signing));
    // One key guards all its locks.
    let groups = plan.drafts.iter().flat_map(Draft::groups);
    let keys = HashSet::<_>::from_iter(groups.map(|group| group.owner.secp_key()));
    let signed_for = accounts
        .iter()
        .filter(|it| keys.contains(&it.owner().secp_key()));
    published.extend(signed_for.map(|it| it.lock().clone()));
    let staying = plan.left.iter().filter(|it| it.1 != Reason::KeptBack);
    let staying = staying.map(|(cell, _)| cell);
    let exposed = total(staying.filter(|cell| published.contains(&cell.output.lock())));
    (exposed > 0).then(|| {
        let exposed = Ckb(exposed);
        format!("{exposed} stays at addresses whose public keys this run publishes").into()
    })
}
