//! The plain cell that tokens and DAO deposits need in order to move.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::{Ckb, SHANNONS_PER_CKB};
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::dao::can_read_witness_of;
use ckb_sphincs_core::cell::{Cell, Output, plain_output};
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;

use super::Note;
use crate::code::token_facts;
use crate::funds::{Holdings, Reason, Sources};
use crate::view::View;

// A sweep whose record is lost is known again by these amounts, so they never change.
/// The smallest cell under a SPHINCS+ lock, and fees.
const FOR_DAO: u64 = 75 * SHANNONS_PER_CKB;
/// A payee's token cell under such a lock, and fees.
const FOR_TOKENS: u64 = 160 * SHANNONS_PER_CKB;

/// Whether a cell could be one that a sweep has kept.
pub(crate) fn may_be_kept(cell: &Cell) -> bool {
    let amount = cell.capacity().saturating_sub(extra(&cell.output.lock()));
    cell.is_plain() && [OWNER_CELL, FOR_DAO, FOR_TOKENS, FOR_DAO + FOR_TOKENS].contains(&amount)
}

/// What a cell takes more under a vault's args than under a SPHINCS+ lock's.
fn extra(lock: &Script) -> u64 {
    lock.args().len().saturating_sub(32) as u64 * SHANNONS_PER_CKB
}

/// The cell that a holder must keep, if any, and why.
pub(super) fn needed(
    view: View,
    from: &Sources,
    holdings: &Holdings,
) -> Result<Option<(Output, Note)>> {
    let cells = || (holdings.left_for(Reason::Dao)).chain(holdings.left_for(Reason::TypeScript));
    let facts = token_facts(view, cells())?;
    let owner_of = |cell: &Cell| {
        let mut accounts = from.accounts.iter().filter(|it| it.opener().is_none());
        let account = accounts.find(|it| *it.lock() == cell.output.lock());
        account.map(|it| it.owner())
    };
    let stake = cells().find(|cell| match Asset::of(cell, &facts) {
        Asset::Deposit => true,
        // A claim pays its own fee, but a long signature needs a plain cell to carry it.
        Asset::Withdrawal { .. } => owner_of(cell).is_some_and(|it| !can_read_witness_of(it)),
        _ => false,
    });
    let token =
        cells().find(|it| matches!(Asset::of(it, &facts), Asset::Token(it) if it.amount > 0));
    let Some(beside) = stake.or(token) else {
        return Ok(None);
    };
    let lock = from.keeper(&beside.output.lock()).clone();
    let amount = stake.map_or(0, |_| FOR_DAO) + token.map_or(0, |_| FOR_TOKENS) + extra(&lock);
    let cell = plain_output(&lock, amount);
    let note = Note::Kept {
        amount: Ckb(amount),
        for_dao: stake.is_some(),
        for_tokens: token.is_some(),
    };
    Ok(Some(((cell, Bytes::new()), note)))
}
