//! Finding out what became of the attempts in the journal.

use ckb_script::ScriptGroupType;
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, Script};

use super::flight::Landing;
use super::journal::Entry;
use crate::chain::{CellState, TxStatus};
use crate::planner::Rival;
use crate::{Wallet, vm};

/// How far back in an address's history the spender of an anchor is looked for.
const MAX_SEARCHED: usize = 1000;
/// How many blocks must follow the anchor's spender. On a shorter fork an attempt could still win.
const CONFIRMATIONS: u64 = 24;

/// What a rerun may do.
pub(super) enum Verdict {
    /// The payment is made.
    Committed(Landing),
    /// Another transaction has spent the anchor, so no attempt can commit.
    Void,
    /// A new attempt is safe if it conflicts with the earlier ones.
    Open(Rival),
}

/// What one look at the node shows.
enum Sighting {
    Committed(Landing),
    InPool(Byte32),
    /// The node has no attempt, and the anchor is in this state.
    Missing(CellState),
}

/// Whether the attempt in the pool can be replaced.
enum Bid {
    /// The user offers no more than it pays.
    TooLow,
    /// The node replaces nothing.
    Barred,
    Higher(Rival),
}

/// Waits until there is a verdict. `place` is where the entry is written down.
pub(super) fn settle(wallet: &Wallet, entry: &Entry, place: &str) -> Result<Verdict> {
    wallet.progress("Looking up an earlier attempt");
    let attempts: Vec<_> = entry.attempts.iter().map(|it| format!("{it:#x}")).collect();
    let attempts = attempts.join(", ");
    let unknown = |cause: Error| {
        error!(
            Unsettled,
            "an earlier attempt at this payment, {attempts}, cannot be looked up ({cause}): try \
             again"
        )
    };
    let unreplaced = |cause: Error| {
        error!(
            Unsettled,
            "an earlier attempt at this payment, {attempts}, may still commit and was not \
             replaced: {cause}"
        )
    };
    let mut patience = wallet.start_waiting();
    loop {
        let advice = match look(wallet, entry).map_err(unknown)? {
            Sighting::Committed(landing) => return Ok(Verdict::Committed(landing)),
            Sighting::InPool(hash) => match outbid(wallet, entry, &hash).map_err(unreplaced)? {
                Bid::Higher(rival) => return Ok(Verdict::Open(rival)),
                Bid::TooLow => "try again, with a higher --fee-rate to speed it up",
                Bid::Barred => "try again. This node does not replace it for a higher fee",
            },
            Sighting::Missing(CellState::SpentInPool) => {
                "another transaction is spending its cell, so try again once that is committed"
            }
            Sighting::Missing(CellState::Live) => {
                let anchor = std::slice::from_ref(&entry.anchor);
                return Ok(Verdict::Open(Rival {
                    anchor: Some(entry.anchor.clone()),
                    reclaimed: wallet.proven_cells(anchor).map_err(unknown)?,
                    replacement: None,
                }));
            }
            // Behind a balancer, one node can know of the spend and the next not of the attempt
            // that made it. Only the spender itself shows that it was another transaction.
            Sighting::Missing(CellState::Gone) => {
                let Ok(Some(block)) = block_of_other_spender(wallet, entry) else {
                    return Err(error!(
                        Unsettled,
                        "cell {} of an earlier attempt at this payment is gone, and the node does \
                         not know the attempt: try again. If an explorer shows none of {attempts} \
                         as committed, delete {place} to pay anew",
                        out_point_to_text(&entry.anchor)
                    ));
                };
                if is_buried(wallet, block).map_err(unknown)? {
                    return Ok(Verdict::Void);
                }
                "another transaction has just spent its cell, so try again in a few minutes"
            }
        };
        ensure!(
            patience.tick(),
            Unsettled,
            "an earlier attempt at this payment, {attempts}, is not committed and still may be: \
             {advice}"
        );
    }
}

fn look(wallet: &Wallet, entry: &Entry) -> Result<Sighting> {
    // Read first: an attempt that commits meanwhile is then still seen below.
    let mut sighting = Sighting::Missing(wallet.state(&entry.anchor)?);
    for hash in entry.attempts.iter().cloned() {
        match wallet.chain.status(&hash)? {
            TxStatus::Committed(block) => return Ok(Sighting::Committed(Landing { hash, block })),
            TxStatus::Pending => sighting = Sighting::InPool(hash),
            TxStatus::Unknown | TxStatus::Rejected(_) => {}
        }
    }
    Ok(sighting)
}

fn outbid(wallet: &Wallet, entry: &Entry, hash: &Byte32) -> Result<Bid> {
    if wallet.fees.exact.or(wallet.fees.rate).is_none() {
        return Ok(Bid::TooLow);
    }
    let tx = wallet.transaction(hash)?;
    let inputs: Vec<_> = tx.input_pts_iter().collect();
    let is_anchored = inputs.contains(&entry.anchor);
    ensure!(
        is_anchored,
        File,
        "its record names a cell that it does not spend"
    );
    let Some(replacement) = wallet.chain.replacement(&tx)? else {
        return Ok(Bid::Barred);
    };
    let reclaimed = wallet.proven_cells(&inputs)?;
    let facts = wallet.dao_facts(&reclaimed)?;
    let held = total(&reclaimed).saturating_add(crate::dao::earnings(&reclaimed, &facts)?);
    let paid = held.saturating_sub(total(&Cell::outputs_of(&tx).collect::<Vec<_>>()));
    let size = tx.data().serialized_size_in_block();
    let offered = wallet.fees.for_size(size, wallet.info.min_fee_rate)?;
    if offered <= paid {
        return Ok(Bid::TooLow);
    }
    Ok(Bid::Higher(Rival {
        anchor: Some(entry.anchor.clone()),
        reclaimed,
        replacement: Some(replacement),
    }))
}

/// The block in which a transaction that is none of the attempts spent the anchor.
fn block_of_other_spender(wallet: &Wallet, entry: &Entry) -> Result<Option<u64>> {
    if !entry.is_sealed {
        return Ok(None);
    }
    let lock = wallet.proven_cell(&entry.anchor)?.0.output.lock();
    for mention in wallet.chain.history(&lock, MAX_SEARCHED)? {
        let tx = wallet.transaction(&mention.tx_hash)?;
        if tx.input_pts_iter().any(|input| input == entry.anchor) {
            let is_other = !entry.attempts.contains(&tx.hash()) && is_signed(wallet, &tx, &lock)?;
            return Ok(is_other.then_some(mention.block));
        }
    }
    Ok(None)
}

/// A node can make up a transaction, but not the payer's signature on it.
fn is_signed(wallet: &Wallet, tx: &TransactionView, lock: &Script) -> Result<bool> {
    let inputs = wallet.proven_cells(&Vec::from_iter(tx.input_pts_iter()))?;
    let deps = vm::resolve_deps(tx.cell_deps(), |cell| wallet.chain.live_cell(cell))?;
    Ok(vm::accepts(
        ScriptGroupType::Lock,
        lock,
        tx,
        &inputs,
        &deps,
        wallet.info.max_cycles,
    ))
}

/// A node that is behind may be on a fork. A chain that makes blocks on demand has none.
fn is_buried(wallet: &Wallet, block: u64) -> Result<bool> {
    wallet.ensure_current()?;
    let state = wallet.chain.sync_state()?;
    Ok(state.is_none_or(|it| it.tip_block.saturating_sub(block) >= CONFIRMATIONS))
}
