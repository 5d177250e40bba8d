//! Cheques (CKB RFC 39). The receiver can claim one at any time, and must return its CKB to the
//! sender. The sender can take it back whole, six epochs after it was made.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::build::{Change, Drafter};
use ckb_sphincs_core::cell::{Cell, Output, min_capacity, plain_output, total};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::owner::{Account, SecpTerms};
use ckb_sphincs_core::since::Since;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_core::{ErrorKind, Result, ensure};
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;

use super::{Held, Opener, on_terms};
use crate::funds::{KeyLocks, Reason, cheque_name, cheque_parties};
use crate::orders::Note;
use crate::view::View;

/// Six epochs after the cell was made. The script takes exactly this value.
const WITHDRAWAL: Since = Since(0xa000_0000_0000_0006);
/// Anyone can send a cheque, and so choose what is looked up to find its sender.
const MAX_INPUTS_READ: usize = 256;
const MAX_PARENTS_READ: usize = 8;
/// What a claim's script takes to read one input or output, as it sums up the sender's.
const CYCLES_PER_CELL: u64 = 30_000;

/// Drops the cheques from others that hold only CKB, all of which is their senders'.
pub(super) fn drop_empty(locks: &KeyLocks, held: &mut Vec<Held>) -> Option<Note> {
    let is_empty = |(cell, reason): &mut Held| {
        (cell.output.type_().is_none() || *reason == Some(Reason::Dao))
            && matches!(locks.cheque_keys(&cell.output.lock()), [Some(_), None])
    };
    let empty = Vec::from_iter(held.extract_if(.., is_empty).map(|(cell, _)| cell));
    (!empty.is_empty()).then(|| {
        let cheques = counted(empty.len(), "cheque");
        let held = Ckb(total(&empty));
        format!(
            "there is nothing to claim from {cheques} to this wallet with {held} and no token: a \
             cheque's CKB stays its sender's"
        )
        .into()
    })
}

/// How the wallet opens `lock`, which has `cells`.
pub(super) fn opener(
    view: View,
    locks: &KeyLocks,
    lock: &Script,
    cells: &[&Cell],
) -> Result<Opener> {
    let terms = |key, since, refund_to| {
        on_terms(SecpTerms {
            key,
            lock: lock.clone(),
            preamble: Vec::new(),
            since,
            lock_after_request: lock.clone(),
            refund_to,
        })
    };
    Ok(match locks.cheque_keys(lock) {
        // The script takes the signature of a key that is both as the receiver's.
        [receiver, Some(key)] if receiver != Some(key) => terms(key, WITHDRAWAL, None),
        [Some(key), Some(_)] => terms(key, Since(0), Some(secp_lock(key))),
        [Some(key), None] => match sender(view, lock, cells)? {
            Some(sender) if cells.iter().all(|cell| can_hold(&sender, cell)) => {
                terms(key, Since(0), Some(sender))
            }
            _ => Err(Reason::NoRefund),
        },
        [None, _] => Err(Reason::BadArgs),
    })
}

fn can_hold(sender: &Script, cheque: &Cell) -> bool {
    min_capacity(&plain_output(sender, 0), &[]) <= cheque.capacity()
}

/// A cheque has only a hash of its sender's lock. The transaction that made it shows the lock, as
/// that of the change or of an input.
fn sender(view: View, lock: &Script, cells: &[&Cell]) -> Result<Option<Script>> {
    let name = cheque_parties(lock).map(|[_, sender]| sender);
    let is_sender = |lock: &Script| Some(cheque_name(lock)) == name;
    for cell in cells.iter().take(MAX_PARENTS_READ) {
        let parent = view.transaction(&cell.out_point.tx_hash())?;
        let mut outputs = parent.outputs().into_iter().map(|output| output.lock());
        if let Some(sender) = outputs.find(is_sender) {
            return Ok(Some(sender));
        }
        let inputs = Vec::from_iter(parent.input_pts_iter().take(MAX_INPUTS_READ));
        let inputs = match view.proven_cells(&inputs) {
            // The input of a mining reward names no transaction.
            Err(error) if error.kind() == ErrorKind::Input => continue,
            inputs => inputs?,
        };
        if let Some(sender) = inputs.iter().map(|cell| cell.output.lock()).find(is_sender) {
            return Ok(Some(sender));
        }
    }
    Ok(None)
}

fn terms_of<'a>(cell: &Cell, accounts: &'a [Account]) -> Option<&'a SecpTerms> {
    let mut terms = accounts.iter().filter_map(|it| it.owner().terms());
    terms.find(|it| it.lock == cell.output.lock())
}

/// The lock to which the capacity of `cell` must return, if it is a cheque that is claimed.
fn refund_of<'a>(cell: &Cell, accounts: &'a [Account]) -> Option<&'a Script> {
    terms_of(cell, accounts)?.refund_to.as_ref()
}

/// Like [`Drafter::pay`], and each cheque that is claimed in `forced` returns its CKB to its sender.
/// Change that would go to a sender goes to `to`.
///
/// It fails for lack of funds if the cells cannot be in one transaction.
pub(crate) fn pay(
    drafter: Drafter,
    outputs: &[Output],
    forced: &[Cell],
    mut spare: Vec<Cell>,
    change: Change,
    to: &Script,
) -> Result<Draft> {
    let mut claimed = Vec::<(Script, &Script, u64)>::new();
    for cell in forced {
        let Some(sender) = refund_of(cell, drafter.accounts) else {
            continue;
        };
        let lock = cell.output.lock();
        match claimed.iter_mut().find(|it| it.0 == lock) {
            Some((_, _, sum)) => *sum = sum.saturating_add(cell.capacity()),
            None => claimed.push((lock, sender, cell.capacity())),
        }
    }
    if claimed.is_empty() {
        return drafter.pay(outputs, forced, spare, change);
    }

    // Each lock's script wants its sender to gain exactly what is under that lock.
    let is_sender = |lock: &Script| claimed.iter().any(|(_, sender, _)| *sender == lock);
    let may_pay = |cell: &Cell| !cell.is_plain() || !is_sender(&cell.output.lock());
    let forced = Vec::from_iter(forced.iter().filter(|cell| may_pay(cell)).cloned());
    spare.retain(may_pay);
    let change = Change {
        lock: change.lock.filter(|lock| !is_sender(lock)).or(Some(to)),
        may_join_output: change.may_join_output && !outputs.is_empty(),
    };
    let refunds = claimed.iter();
    let refunds = refunds.map(|(_, sender, sum)| (plain_output(sender, *sum), Bytes::new()));
    // The first outputs keep their places, and the last stays the one that the change may join.
    let last = outputs.len().saturating_sub(1);
    let mut outputs = outputs.to_vec();
    outputs.splice(last..last, refunds);
    let draft = drafter.pay(&outputs, &forced, spare, change)?;

    let made = Vec::from_iter(Cell::outputs_of(draft.unsigned()));
    for (_, sender, sum) in claimed {
        let held = |cells: &[Cell]| total(cells.iter().filter(|it| it.output.lock() == *sender));
        ensure!(
            held(&made).checked_sub(held(draft.inputs())) == Some(sum),
            Funds,
            "a cheque's sender would not get back exactly its CKB"
        );
    }
    Ok(draft)
}

/// About what the claims in `draft` take beside checking their signatures.
pub(crate) fn claim_cycles(draft: &Draft) -> u64 {
    let terms = draft.groups().iter().filter_map(|it| it.owner.terms());
    let claims = terms.filter(|it| it.refund_to.is_some()).count();
    let cells = draft.inputs().len() + draft.unsigned().outputs().len();
    (claims * cells) as u64 * CYCLES_PER_CELL
}

/// What `drafts` do to others: whose CKB they return, and whose payment they take back.
pub(crate) fn notes(drafts: &[Draft], accounts: &[Account]) -> Vec<Note> {
    let is_foreign = |sender: &Script| accounts.iter().all(|it| it.lock() != sender);
    let (mut claimed, mut withdrawn) = (Vec::new(), Vec::new());
    for cell in drafts.iter().flat_map(Draft::inputs) {
        // Only a lock time has a preamble.
        let terms = terms_of(cell, accounts).filter(|it| it.preamble.is_empty());
        match terms.map(|it| &it.refund_to) {
            Some(Some(sender)) if is_foreign(sender) => claimed.push(cell),
            Some(None) => withdrawn.push(cell),
            _ => {}
        }
    }
    let mut notes = Vec::new();
    if !claimed.is_empty() {
        let cheques = counted(claimed.len(), "cheque");
        let held = Ckb(total(claimed));
        notes.push(
            format!("this run claims {cheques}, whose {held} return to whoever sent them").into(),
        );
    }
    if !withdrawn.is_empty() {
        let cells = withdrawn.iter().map(|cell| cell.out_point.clone());
        notes.push(Note::TakesBack(cells.collect()));
    }
    notes
}
