//! What the user should know before agreeing to a migration.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{Cell, smallest, total};

use super::Migrate;
use crate::funds::{Phase, Reason};
use crate::orders::{Note, Plan, linking_warning};

/// `has_plain` is whether any plain CKB stays in the wallet.
pub(super) fn about(plan: &Plan, order: &Migrate, has_plain: bool) -> Vec<Note> {
    let mut warnings = Vec::new();
    if !order.dao && !plan.waiting.is_empty() {
        let staked = Ckb(total(plan.waiting.iter().map(|stake| &stake.cell)));
        warnings.push(Note::StaysInDao(staked));
        if !has_plain && plan.waiting.iter().any(|it| it.phase == Phase::Deposited) {
            warnings.push(
                "no plain CKB is left to pay for that request: first send 74 CKB to an address of \
                 the wallet"
                    .into(),
            );
        }
    }
    let is_short = |cell: &Cell| {
        let (moved, _) = smallest(
            &order.to.lock,
            cell.output.type_().to_opt(),
            cell.data.clone(),
        );
        u64::from(moved.capacity()) >= cell.capacity()
    };
    let mut unknown = plan
        .left
        .iter()
        .filter(|it| matches!(it.1, Reason::TypeScript | Reason::Data));
    if !plan.drafts.is_empty() && unknown.any(|(cell, _)| is_short(cell)) {
        warnings.push(
            "a cell that stays is too small to be converted without plain CKB: if you want it \
             moved, convert it by its out point before this run takes the rest"
                .into(),
        );
    }
    warnings.extend(linking_warning(&plan.drafts, 1));
    warnings
}
