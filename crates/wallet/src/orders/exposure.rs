//! Paying from a secp256k1 wallet so that little is left under a key that the payment publishes.

use std::cmp::Reverse;
use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, Output, total};
use ckb_sphincs_core::system::secp_lock;
use ckb_types::packed::Script;

use super::batch::fee_cell;
use super::{Plan, Planner};
use crate::funds::Sources;

/// They take a fifth of the largest transaction.
const MAX_INPUTS: usize = 2000;

/// Each address that pays for `output` gives up all its plain CKB, and the change goes to `unused`,
/// whose key nobody has seen. A wallet of one key has no such address.
pub(super) fn pay(
    planner: &Planner,
    from: &Sources,
    output: Output,
    unused: Option<[u8; 20]>,
) -> Result<Plan> {
    let amount: u64 = output.0.capacity().into();
    let change_lock = unused.map(secp_lock);
    // Each cell of the wallet, with the default lock of the key that guards it.
    let elsewhere = planner.funds.beside_default(&from.secp_keys())?.into_iter();
    let mut held = Vec::from_iter(elsewhere.map(|(cell, key)| (cell, secp_lock(key))));
    let with_lock = |cell: &Cell| (cell.clone(), cell.output.lock());
    let draft = planner.when_funded(from, |holdings| {
        held.extend(holdings.left.iter().map(|(cell, _)| with_lock(cell)));
        let mut forced = Vec::from_iter(planner.anchor_among(holdings.spendable.iter())?);
        if let Some(lock) = &change_lock {
            let needed = amount.saturating_add(fee_cell(lock));
            forced = whole_addresses(&holdings.spendable, &held, forced, needed);
        }
        held.extend(holdings.spendable.iter().map(with_lock));
        let change = Change {
            lock: change_lock.as_ref(),
            may_join_output: false,
        };
        let drafter = planner.drafter(&from.accounts, &[]);
        drafter.pay(&[output], &forced, holdings.spendable, change)
    })?;

    let mut notes = Vec::new();
    let change = Cell::of(draft.unsigned(), 1);
    if let (Some(lock), Some(change)) = (&change_lock, &change) {
        notes.push(format!(
            "the change of {} goes to {}, an unused change address of the same wallet, so that it \
             is not under a key that this payment publishes",
            Ckb(change.capacity()),
            planner.view.network().address(lock)?
        ));
    }
    let inputs = draft.inputs();
    let published = Vec::from_iter(draft.groups().iter().map(|it| &inputs[it.indices[0]]));
    held.extend(change.as_ref().map(with_lock));
    held.retain(|(cell, lock)| {
        published.iter().any(|it| it.output.lock() == *lock) && !inputs.contains(cell)
    });
    if !held.is_empty() {
        notes.push(format!(
            "this payment publishes the secp256k1 public key of each address that it spends from, \
             and {} stays under such a key. Migrate the rest soon",
            Ckb(total(held.iter().map(|(cell, _)| cell)))
        ));
    }
    let mut plan = Plan::from(draft);
    plan.notes.extend(notes.into_iter().map(Into::into));
    Ok(plan)
}

/// `chosen`, and all plain cells of as few addresses as make up `needed`. Addresses that hold
/// none of `others` come first.
fn whole_addresses(
    spendable: &[Cell],
    others: &[(Cell, Script)],
    mut chosen: Vec<Cell>,
    needed: u64,
) -> Vec<Cell> {
    let mut plain = HashMap::<Script, Vec<&Cell>>::new();
    for cell in spendable {
        plain.entry(cell.output.lock()).or_default().push(cell);
    }
    let mut exposed = HashMap::<Script, u64>::new();
    for (cell, lock) in others {
        let sum = exposed.entry(lock.clone()).or_default();
        *sum = sum.saturating_add(cell.capacity());
    }
    let anchor = chosen.first().cloned();
    let is_anchors = |lock: &Script| anchor.iter().any(|it| it.output.lock() == *lock);
    let mut addresses = Vec::from_iter(plain);
    addresses.sort_by_cached_key(|(lock, cells)| {
        let held = total(cells.iter().copied());
        let exposed = exposed.get(lock).copied();
        // Of those that are enough alone, the smallest moves the least.
        let size = (held < needed, held.abs_diff(needed));
        (!is_anchors(lock), exposed, size, lock.args().raw_data())
    });
    for (lock, mut cells) in addresses {
        if !is_anchors(&lock) && total(&chosen) >= needed {
            break;
        }
        cells.sort_by_key(|cell| Reverse(cell.capacity()));
        cells.retain(|cell| Some(*cell) != anchor.as_ref());
        chosen.extend(cells.into_iter().cloned());
    }
    chosen.truncate(MAX_INPUTS);
    chosen
}
