//! Comparing the spends of some addresses, on the chain and in the pool, with the store.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::backlog::{Backlog, unspent_outputs};
use super::identity::Identity;
use super::{Engine, FINAL_DEPTH};
use crate::chain::{CellState, Search};
use crate::store::{Attempt, Checkpoint, Record, Stage};
use crate::view::View;

/// A larger pool is not read, as if the node kept it to itself.
const MAX_POOL: usize = 5000;

#[derive(Default)]
pub(super) struct Survey {
    /// A record for each spend that the store does not know.
    pub found: Vec<Record>,
    /// The addresses that those spend from.
    pub locks: Vec<Script>,
    pub is_in_hidden_pool: bool,
    /// Those that have changed.
    pub checkpoints: Vec<Checkpoint>,
}

impl Survey {
    pub fn take(engine: Engine, backlog: &Backlog, locks: &[Script]) -> Result<Self> {
        let mut survey = Self::default();
        // An indexer that lacks what the last payments made would miss other spends too.
        let sent = backlog.entries.iter().filter_map(|it| it.fate.at_node());
        let made = sent.flat_map(|hash| [0, 1].map(|index| OutPoint::new(hash.clone(), index)));
        engine.view().chain.expect(&Vec::from_iter(made.take(8)));
        let used = &engine.view().used_among(locks.to_vec(), Search::exact)?;
        if used.is_empty() {
            survey.note_unused(engine, locks)?;
            return Ok(survey);
        }
        // The pool first, so that what commits meanwhile is seen on the chain.
        survey.read_pool(engine, backlog, used)?;
        survey.read_chain(engine, backlog, used)?;
        Ok(survey)
    }

    /// A payer that has had no funds yet is a payer all the same, whose later spends count.
    fn note_unused(&mut self, engine: Engine, locks: &[Script]) -> Result<()> {
        let stored = engine.journal().checkpoints()?.into_iter();
        let stored: HashSet<Script> = stored.map(|it| it.lock).collect();
        let new = locks.iter().filter(|lock| !stored.contains(lock));
        self.checkpoints.extend(new.map(from_genesis));
        Ok(())
    }

    fn read_pool(&mut self, engine: Engine, backlog: &Backlog, locks: &[Script]) -> Result<()> {
        let view = engine.view();
        let searches: Vec<Search> = locks.iter().map(Search::exact).collect();
        let listed = view.chain.cells(&searches)?.into_iter().map(|it| it.cell);
        let change = unspent_outputs(&backlog.pooled(|_| true));
        let mut own = owned(listed.chain(change), locks);
        let at_node = backlog.entries.iter().filter_map(|entry| {
            let attempt = entry.record.attempt(entry.fate.at_node()?)?;
            Some(&attempt.inputs)
        });
        let explained: HashSet<&OutPoint> = at_node.flatten().collect();
        let others = own.keys().filter(|cell| !explained.contains(cell));
        let states = view.chain.cell_states(&Vec::from_iter(others.cloned()))?;
        if states.iter().all(|state| *state == CellState::Live) {
            return Ok(());
        }
        let Some(hashes) = view.chain.pooled()?.filter(|it| it.len() <= MAX_POOL) else {
            self.is_in_hidden_pool = true;
            return Ok(());
        };
        let pool = Vec::from_iter(view.chain.transactions(&hashes)?.into_iter().flatten());
        own.extend(owned(pool.iter().flat_map(Cell::outputs_of), locks));
        for tx in &pool {
            let spent = tx
                .input_pts_iter()
                .filter_map(|cell| own.get(&cell).cloned());
            let spent = Vec::from_iter(spent);
            if !spent.is_empty() && engine.journal().with_attempt(&tx.hash())?.is_none() {
                self.add(view, tx, spent)?;
            }
        }
        Ok(())
    }

    fn read_chain(&mut self, engine: Engine, backlog: &Backlog, locks: &[Script]) -> Result<()> {
        let view = engine.view();
        let stored = engine.journal().checkpoints()?.into_iter();
        let stored: HashMap<Script, u64> = stored.map(|it| (it.lock, it.next_block)).collect();
        let start = |lock: &Script| (lock.clone(), stored.get(lock).copied().unwrap_or(0));
        let starts: Vec<(Script, u64)> = locks.iter().map(start).collect();
        let first_shallow = view.chain.tip()?.number().saturating_sub(FINAL_DEPTH);

        let records = backlog
            .entries
            .iter()
            .map(|it| &it.record)
            .chain(&self.found);
        let known: HashSet<&Byte32> = (records.flat_map(|it| &it.attempts))
            .map(|attempt| &attempt.hash)
            .collect();
        let mut unknown = Vec::new();
        for mention in view.chain.spends(&starts)? {
            let hash = mention.tx_hash;
            if !known.contains(&hash) && engine.journal().with_attempt(&hash)?.is_none() {
                unknown.push(hash);
            }
        }
        view.each_transaction(&unknown, |tx| {
            if tx.is_cellbase() {
                return Ok(());
            }
            let inputs = view.proven_cells(&Vec::from_iter(tx.input_pts_iter()))?;
            match Vec::from_iter(owned(inputs, locks).into_values()) {
                spent if spent.is_empty() => Ok(()),
                spent => self.add(view, &tx, spent),
            }
        })?;

        for (lock, start) in starts {
            let is_accounted = !self.locks.contains(&lock);
            let next_block = if is_accounted {
                first_shallow.max(start)
            } else {
                start
            };
            if stored.get(&lock) != Some(&next_block) {
                self.checkpoints.push(Checkpoint { lock, next_block });
            }
        }
        Ok(())
    }

    fn add(&mut self, view: View, tx: &TransactionView, spent: Vec<Script>) -> Result<()> {
        let identity = Identity::of_transaction(Vec::new(), &view.net_of_top_ups(tx)?);
        let mut record = Record::new(&identity, None, Attempt::sent(tx))?;
        record.mark_found();
        record.stage = Stage::Found;
        record.is_watched = false;
        record.attempts[0].transaction = None;
        self.found.push(record);
        for lock in spent {
            if !self.locks.contains(&lock) {
                self.locks.push(lock);
            }
        }
        Ok(())
    }
}

/// The checkpoint of an address of which nothing has been compared.
pub(super) fn from_genesis(lock: &Script) -> Checkpoint {
    Checkpoint {
        lock: lock.clone(),
        next_block: 0,
    }
}

fn owned(cells: impl IntoIterator<Item = Cell>, locks: &[Script]) -> HashMap<OutPoint, Script> {
    let cells = cells.into_iter().map(|it| (it.out_point, it.output.lock()));
    cells.filter(|(_, lock)| locks.contains(lock)).collect()
}
