//! Finding what has taken a cell that a payment needs.
//!
//! A payment can never commit once another transaction has spent one of those cells, or an input of
//! a transaction that it builds on and that is lost too.

use std::collections::{HashMap, HashSet, VecDeque};

use ckb_script::ScriptGroupType;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::spend::witness_args;
use ckb_sphincs_core::system::is_anyone_can_pay;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::Engine;
use super::assess::{FINAL_DEPTH, Obstacle, Rival};
use super::identity::fulfils;
use crate::chain::{CellState, TxStatus};
use crate::checks::scripts;
use crate::funds::depth_of;
use crate::store::{Record, Stage};

/// How many of an address's newest spends are looked at first.
const RECENT_SPENDS: usize = 1000;
/// How many lost transactions are followed back.
const MAX_LOST: usize = 5000;
/// How many transactions of others are noted before one payment builds on them.
const MAX_ANCESTORS: usize = 32;

/// Follows cells back through lost transactions.
pub(super) struct Tracer<'w> {
    engine: Engine<'w>,
    /// What was found behind the lost maker of an anchor, so that a chain of payments is walked once.
    behind: HashMap<Byte32, Obstacle>,
}

impl<'w> Tracer<'w> {
    pub fn new(engine: Engine<'w>) -> Self {
        Self {
            engine,
            behind: HashMap::new(),
        }
    }

    pub fn obstacle(&mut self, record: &Record) -> Result<Obstacle> {
        let chain = self.engine.view().chain;
        let mut found = Obstacle::Unclear;
        let mut lost = HashSet::new();
        let mut open = VecDeque::from([record.needed_cells().to_vec()]);
        'walk: while let Some(cells) = open.pop_front() {
            let states = chain.cell_states(&cells)?;
            let cells = cells.iter().zip(states);
            for (cell, _) in cells.filter(|(_, state)| *state == CellState::Gone) {
                let maker = cell.tx_hash();
                let obstacle = match chain.status(&maker)? {
                    TxStatus::Committed(block) => self.spender(record, cell, block, &lost)?,
                    TxStatus::Pending => Obstacle::Contested,
                    _ if lost.len() >= MAX_LOST || !lost.insert(maker.clone()) => continue,
                    _ => self.follow(maker, &mut open)?,
                };
                match (&obstacle, &found) {
                    (Obstacle::Spent(_) | Obstacle::Fulfilled(..) | Obstacle::Unclear, _) => {
                        found = obstacle;
                        break 'walk;
                    }
                    (_, Obstacle::Unclear) => found = obstacle,
                    _ => {}
                }
            }
        }
        if let [anchor] = record.needed_cells()
            && let Some(maker) = lost.take(&anchor.tx_hash())
        {
            self.behind.insert(maker, found.clone());
        }
        Ok(found)
    }

    /// Goes on to the inputs of a lost transaction, if the store knows them.
    fn follow(&self, maker: Byte32, open: &mut VecDeque<Vec<OutPoint>>) -> Result<Obstacle> {
        if let Some(known) = self.behind.get(&maker) {
            return Ok(known.clone());
        }
        let inputs = self.engine.journal().inputs_of(&maker)?;
        if inputs.is_empty() {
            return Ok(Obstacle::Unmade);
        }
        open.push_back(inputs);
        Ok(Obstacle::Orphaned(maker))
    }

    /// What has spent a cell that was made in `block`.
    fn spender(
        &self,
        record: &Record,
        cell: &OutPoint,
        block: u64,
        lost: &HashSet<Byte32>,
    ) -> Result<Obstacle> {
        let view = self.engine.view();
        let lock = view.proven_cell(cell)?.0.output.lock();
        let spends = view.chain.spends(&[(lock.clone(), block)])?;
        // A cell that was not spent lately was most likely spent soon after it was made.
        let (older, recent) = spends.split_at(spends.len().saturating_sub(RECENT_SPENDS));
        for mention in recent.iter().rev().chain(older) {
            let tx = view.transaction(&mention.tx_hash)?;
            if !tx.input_pts_iter().any(|input| input == *cell) {
                continue;
            }
            // Behind a balancer, one node can know of a spend, and the next not of its transaction.
            let is_own = record.attempt(&tx.hash()).is_some() || lost.contains(&tx.hash());
            if is_own || !self.is_signed(&tx, &lock)? {
                break;
            }
            view.chain.confirm(std::slice::from_ref(mention))?;
            let owner = self.engine.journal().with_attempt(&tx.hash())?;
            let is_unclaimed = owner.is_none_or(|it| it.stage == Stage::Found);
            if *cell == record.anchor && is_unclaimed && fulfils(&view.net_of_top_ups(&tx)?, record)
            {
                return Ok(Obstacle::Fulfilled(tx, mention.block));
            }
            return Ok(Obstacle::Spent(Rival {
                hash: tx.hash(),
                block: mention.block,
            }));
        }
        Ok(Obstacle::Unclear)
    }

    /// A node can make up a transaction, but not the owner's signature on it.
    fn is_signed(&self, tx: &TransactionView, lock: &Script) -> Result<bool> {
        let view = self.engine.view();
        let inputs = view.proven_cells(&Vec::from_iter(tx.input_pts_iter()))?;
        // The delegate lock has no signature but that of the input which opens it.
        let mut delegated = delegated::find(&inputs).into_iter();
        let own = delegated.find(|it| inputs[it.index].output.lock() == *lock);
        let lock = &own.map_or(lock.clone(), |it| inputs[it.opener].output.lock());
        if delegated::args_of(lock).is_some() {
            return Ok(false);
        }
        // The anyone-can-pay lock also accepts a transaction with no witness for it.
        let first = inputs.iter().position(|it| it.output.lock() == *lock);
        let witness = first.and_then(|at| tx.witnesses().get(at));
        let signature = witness.and_then(|it| witness_args(&it)?.lock().to_opt());
        if is_anyone_can_pay(lock) && signature.is_none_or(|it| it.is_empty()) {
            return Ok(false);
        }
        let deps = scripts::resolve_deps(tx.cell_deps(), |cell| view.chain.live_cell(cell))?;
        let group = ScriptGroupType::Lock;
        let limit = view.info.max_cycles;
        Ok(scripts::accepts(group, lock, tx, &inputs, &deps, limit))
    }
}

/// The transactions of others that `anchor` rests on and that a reorganisation could still undo,
/// with their inputs. Once one is undone, no node shows those.
pub(super) fn ancestors(engine: Engine, anchor: &OutPoint) -> Result<Vec<(Byte32, Vec<OutPoint>)>> {
    let view = engine.view();
    let mut ancestors = Vec::new();
    let mut seen = HashSet::from([anchor.tx_hash()]);
    let mut open = VecDeque::from([anchor.tx_hash()]);
    for _ in 0..MAX_ANCESTORS {
        let Some(hash) = open.pop_front() else { break };
        if !engine.journal().inputs_of(&hash)?.is_empty() {
            continue;
        }
        let (status, tip) = view.status_at_tip(&hash)?;
        match status {
            TxStatus::Committed(block) if depth_of(block, tip) < FINAL_DEPTH => {}
            TxStatus::Pending => {}
            _ => continue,
        }
        let tx = view.transaction(&hash)?;
        if !tx.is_cellbase() {
            let makers = tx.input_pts_iter().map(|input| input.tx_hash());
            open.extend(makers.filter(|maker| seen.insert(maker.clone())));
            ancestors.push((hash, tx.input_pts_iter().collect()));
        }
    }
    Ok(ancestors)
}
