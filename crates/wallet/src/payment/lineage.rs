//! Showing that a transaction which the node does not have can never commit.
//!
//! That is so once another transaction has spent one of its inputs, or an input of a transaction
//! that it builds on and that is lost too.

use std::collections::{HashSet, VecDeque};

use ckb_script::ScriptGroupType;
use ckb_sphincs_core::Result;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::earlier::CONFIRMATIONS;
use super::trace::Trace;
use crate::Wallet;
use crate::chain::{CellState, Mention, TxStatus};
use crate::checks::scripts;

/// How many of an address's newest transactions are looked at first, and how many at most.
const SEARCHED: [usize; 2] = [1000, 200_000];
/// How many lost transactions are followed back.
const MAX_LOST: usize = 5000;
/// How many transactions are traced before one payment builds on them.
const MAX_TRACED: usize = 32;

/// What stands between a transaction and a block.
pub(super) enum Obstacle {
    /// This other transaction has spent a cell that it needs.
    Beaten(Mention),
    /// It builds on one that is in the pool, and whose output another is spending there.
    Contested,
    /// It builds on this one, which the node does not have.
    Orphaned(Byte32),
    /// The node shows none.
    Unclear,
}

/// `own` are the attempts that all spend `inputs`.
pub(super) fn obstacle(wallet: &Wallet, inputs: Vec<OutPoint>, own: &[Byte32]) -> Result<Obstacle> {
    let (mut found, mut lost) = (Obstacle::Unclear, HashSet::new());
    let mut open = VecDeque::from([inputs]);
    while let Some(inputs) = open.pop_front() {
        let states = wallet.chain.cell_states(&inputs)?;
        let gone = inputs
            .iter()
            .zip(states)
            .filter(|it| it.1 == CellState::Gone);
        for (cell, _) in gone {
            let maker = cell.tx_hash();
            match wallet.chain.status(&maker)? {
                TxStatus::Committed(block) => {
                    let is_own = |it: &Byte32| own.contains(it) || lost.contains(it);
                    return Ok(match spender(wallet, cell, block)? {
                        Some(other) if !is_own(&other.tx_hash) => Obstacle::Beaten(other),
                        _ => Obstacle::Unclear,
                    });
                }
                TxStatus::Pending => found = Obstacle::Contested,
                _ if lost.len() < MAX_LOST && lost.insert(maker.clone()) => {
                    if let Some(trace) = Trace::read(wallet, &maker)? {
                        open.push_back(trace.inputs()?);
                        found = Obstacle::Orphaned(maker);
                    }
                }
                _ => {}
            }
        }
    }
    Ok(found)
}

/// The transaction that has spent a cell which was made in `block`, if the owner has signed it.
fn spender(wallet: &Wallet, cell: &OutPoint, block: u64) -> Result<Option<Mention>> {
    let lock = wallet.view().proven_cell(cell)?.0.output.lock();
    let mut seen = 0;
    for limit in SEARCHED {
        let mentions = wallet.chain.history(&lock, limit)?;
        let is_whole = mentions.len() < limit || mentions.last().is_none_or(|it| it.block < block);
        let mut unseen: Vec<&Mention> = mentions.iter().skip(seen).collect();
        if seen > 0 {
            // A cell that was not spent lately was most likely spent soon.
            unseen = mentions
                .iter()
                .rev()
                .filter(|it| it.block >= block)
                .collect();
        }
        for mention in unseen {
            let tx = wallet.view().transaction(&mention.tx_hash)?;
            if tx.input_pts_iter().any(|input| input == *cell) {
                return Ok(is_signed(wallet, &tx, &lock)?.then(|| mention.clone()));
            }
        }
        if is_whole {
            break;
        }
        seen = limit;
    }
    Ok(None)
}

/// A node can make up a transaction, but not the payer's signature on it.
fn is_signed(wallet: &Wallet, tx: &TransactionView, lock: &Script) -> Result<bool> {
    let inputs = wallet
        .view()
        .proven_cells(&Vec::from_iter(tx.input_pts_iter()))?;
    let deps = scripts::resolve_deps(tx.cell_deps(), |cell| wallet.chain.live_cell(cell))?;
    Ok(scripts::accepts(
        ScriptGroupType::Lock,
        lock,
        tx,
        &inputs,
        &deps,
        wallet.info.max_cycles,
    ))
}

/// Traces the transactions that `anchor` rests on and that a reorganisation could still undo. Once
/// one is undone, no node shows its inputs.
pub(super) fn trace_makers(wallet: &Wallet, anchor: &OutPoint) -> Result<()> {
    let (mut open, mut tip) = (VecDeque::from([anchor.tx_hash()]), None);
    for _ in 0..MAX_TRACED {
        let Some(hash) = open.pop_front() else { break };
        if Trace::read(wallet, &hash)?.is_some() {
            continue;
        }
        let tip = *match &mut tip {
            Some(tip) => tip,
            None => tip.insert(wallet.chain.tip()?.number()),
        };
        match wallet.chain.status(&hash)? {
            TxStatus::Committed(block) if tip.saturating_sub(block) < CONFIRMATIONS => {}
            TxStatus::Pending => {}
            _ => continue,
        }
        let tx = wallet.view().transaction(&hash)?;
        if !tx.is_cellbase() {
            Trace::of(&tx).write(wallet, &hash)?;
            open.extend(HashSet::<Byte32>::from_iter(
                tx.input_pts_iter().map(|it| it.tx_hash()),
            ));
        }
    }
    Ok(())
}
