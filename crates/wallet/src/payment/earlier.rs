//! Finding out what became of the attempts in the journal.

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result, ensure, error};
use ckb_types::packed::{Byte32, OutPoint};

use super::entry::Entry;
use super::flight::Landing;
use super::journal::Journal;
use super::lineage::{self, Obstacle};
use crate::Wallet;
use crate::chain::{CellState, TxStatus};
use crate::orders::Rival;

/// How many blocks must follow the anchor's spender. On a shorter fork an attempt could still win.
pub(super) const CONFIRMATIONS: u64 = 24;
const CONTESTED: &str =
    "another transaction is spending its cell, so try again once that is committed";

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
    /// Other payments would leave the pool with it.
    BuiltOn,
    Higher(Rival),
}

/// What one look at the attempts shows.
pub(super) enum Finding {
    Settled(Verdict),
    /// Time may tell. `error` is what to say if it does not.
    Unsettled {
        error: Error,
        pooled: Option<Byte32>,
    },
}

/// Waits until there is a verdict, if there was an attempt.
pub(super) fn settle(wallet: &Wallet, journal: &Journal) -> Result<Option<Verdict>> {
    if journal.entry().is_some() {
        wallet.view().progress("Looking up an earlier attempt");
    }
    let mut patience = wallet.view().start_waiting();
    loop {
        match judge(wallet, journal)? {
            None => return Ok(None),
            Some(Finding::Settled(verdict)) => return Ok(Some(verdict)),
            Some(Finding::Unsettled { error, .. }) if !patience.tick() => return Err(error),
            Some(Finding::Unsettled { .. }) => {}
        }
    }
}

/// Looks once, if there was an attempt.
pub(super) fn judge(wallet: &Wallet, journal: &Journal) -> Result<Option<Finding>> {
    let Some(entry) = journal.entry() else {
        return Ok(None);
    };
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
    let (settled, mut pooled) = (|verdict| Ok(Some(Finding::Settled(verdict))), None);
    let advice: String = match look(wallet, entry).map_err(unknown)? {
        Sighting::Committed(landing) => return settled(Verdict::Committed(landing)),
        Sighting::InPool(hash) => {
            let bid = outbid(wallet, journal, entry, pooled.insert(hash));
            match bid.map_err(unreplaced)? {
                Bid::Higher(rival) => return settled(Verdict::Open(rival)),
                Bid::TooLow => "try again, with a higher --fee-rate to speed it up",
                Bid::Barred => "try again. This node does not replace it for a higher fee",
                Bid::BuiltOn => "try again. It is not replaced, as later payments spend its change",
            }
            .into()
        }
        Sighting::Missing(CellState::SpentInPool) => CONTESTED.into(),
        Sighting::Missing(CellState::Live) => {
            let anchor = std::slice::from_ref(&entry.anchor);
            return settled(Verdict::Open(Rival {
                anchor: Some(entry.anchor.clone()),
                reclaimed: wallet.view().proven_cells(anchor).map_err(unknown)?,
                replacement: None,
            }));
        }
        // Behind a balancer, one node can know of the spend and the next not of the attempt that
        // made it. Only the spender itself shows that it was another transaction.
        Sighting::Missing(CellState::Gone) => match obstacle(wallet, entry) {
            Obstacle::Beaten(by) if is_buried(wallet, journal, by.block).map_err(unknown)? => {
                return settled(Verdict::Void);
            }
            Obstacle::Beaten(_) => {
                "another transaction has just spent its cell, so try again in a few minutes".into()
            }
            Obstacle::Contested => CONTESTED.into(),
            Obstacle::Orphaned(maker) => format!(
                "it spends an output of {maker:#x}, which the node has lost too, so try again. If \
                 `tx status --tx-hash` shows an id for that one, run its command first"
            ),
            // While the cell may come back, so may the attempt, whatever an explorer shows.
            Obstacle::Unclear if !is_spent(wallet, &entry.anchor).map_err(unknown)? => format!(
                "it spends an output of {0:#x}, which is in no block now, so try again. If an \
                 explorer shows that another transaction has spent an input of {0:#x}, delete {1} \
                 to pay anew",
                entry.anchor.tx_hash(),
                journal.place()
            ),
            Obstacle::Unclear => {
                return Err(error!(
                    Unsettled,
                    "cell {} of an earlier attempt at this payment is gone, and the node does not \
                     know the attempt: try again. If an explorer shows none of {attempts} as \
                     committed, delete {} to pay anew",
                    out_point_to_text(&entry.anchor),
                    journal.place()
                ));
            }
        },
    };
    let error = error!(
        Unsettled,
        "an earlier attempt at this payment, {attempts}, is not committed and still may be: \
         {advice}"
    );
    Ok(Some(Finding::Unsettled { error, pooled }))
}

fn look(wallet: &Wallet, entry: &Entry) -> Result<Sighting> {
    // Read first: an attempt that commits meanwhile is then still seen below.
    let mut sighting = Sighting::Missing(wallet.view().state(&entry.anchor)?);
    for hash in entry.attempts.iter().cloned() {
        match wallet.chain.status(&hash)? {
            TxStatus::Committed(block) => return Ok(Sighting::Committed(Landing { hash, block })),
            TxStatus::Pending => sighting = Sighting::InPool(hash),
            TxStatus::Unknown | TxStatus::Rejected(_) => {}
        }
    }
    Ok(sighting)
}

fn outbid(wallet: &Wallet, journal: &Journal, entry: &Entry, hash: &Byte32) -> Result<Bid> {
    if wallet.fees.exact.or(wallet.fees.rate).is_none() {
        return Ok(Bid::TooLow);
    }
    let tx = wallet.view().transaction(hash)?;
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
    let reclaimed = wallet.view().proven_cells(&inputs)?;
    let facts = wallet.funds().dao_facts(&reclaimed)?;
    let held = total(&reclaimed).saturating_add(crate::funds::earnings(&reclaimed, &facts)?);
    let paid = held.saturating_sub(total(&Cell::outputs_of(&tx).collect::<Vec<_>>()));
    let size = tx.data().serialized_size_in_block();
    let offered = wallet.fees.for_size(size, wallet.info.min_fee_rate)?;
    if offered <= paid {
        return Ok(Bid::TooLow);
    }
    if journal.outbox.builds_on(hash)? {
        return Ok(Bid::BuiltOn);
    }
    Ok(Bid::Higher(Rival {
        anchor: Some(entry.anchor.clone()),
        reclaimed,
        replacement: Some(replacement),
    }))
}

fn obstacle(wallet: &Wallet, entry: &Entry) -> Obstacle {
    let find = || lineage::obstacle(wallet, vec![entry.anchor.clone()], &entry.attempts).ok();
    (entry.is_sealed.then(find).flatten()).unwrap_or(Obstacle::Unclear)
}

/// Whether a cell was made in a block and is gone, and not merely unknown to the node.
fn is_spent(wallet: &Wallet, cell: &OutPoint) -> Result<bool> {
    let is_made = matches!(
        wallet.chain.status(&cell.tx_hash())?,
        TxStatus::Committed(_)
    );
    Ok(is_made && wallet.view().state(cell)? == CellState::Gone)
}

/// A node that is behind may be on a fork. A chain that makes blocks on demand has none, unless
/// someone is trying out on it how shared payments take one.
fn is_buried(wallet: &Wallet, journal: &Journal, block: u64) -> Result<bool> {
    if journal.is_shared() {
        return wallet.is_deep(block);
    }
    wallet.view().ensure_current()?;
    let state = wallet.chain.sync_state()?;
    Ok(state.is_none_or(|it| it.tip_block.saturating_sub(block) >= CONFIRMATIONS))
}
