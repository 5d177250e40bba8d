//! The payments that are not final, as the store and the node show them together.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use super::Engine;
use super::assess::{Fate, Obstacle, Sighting, assess};
use super::identity::possible_terms;
use super::sighting::{Rivals, sight};
use crate::chain::{CellState, TxStatus};
use crate::store::{Attempt, ChangeSet, Record, Stage};

/// One payment and its fate.
#[derive(Clone)]
pub(super) struct Entry {
    /// As it should be stored, now that its fate is known.
    pub record: Record,
    pub fate: Fate,
    /// The node's reason, if it has dropped an attempt.
    pub rejection: Option<String>,
    is_changed: bool,
}

impl Entry {
    fn new(stored: Record, sighting: Sighting) -> Self {
        let fate = assess(&stored, &sighting);
        let mut record = stored.clone();
        if let Obstacle::Fulfilled(tx, _) = &sighting.obstacle {
            record.add(Attempt::sent(tx));
        }
        advance(&mut record, &fate);
        let rejection = sighting
            .attempts
            .into_iter()
            .find_map(|status| match status {
                TxStatus::Rejected(reason) => Some(reason),
                _ => None,
            });
        Self {
            // A node that is behind misses payments that are safely made.
            is_changed: record != stored && (sighting.is_current || fate.at_node().is_some()),
            record,
            fate,
            rejection,
        }
    }

    /// A payment that is about to be handed to the node.
    pub fn sending(record: Record) -> Self {
        Self {
            record,
            fate: Fate::Missing,
            rejection: None,
            is_changed: false,
        }
    }

    pub fn of(engine: Engine, record: Record) -> Result<Self> {
        Ok(Self::traced(engine, vec![record], Rivals::Always)?.remove(0))
    }

    pub fn of_all(engine: Engine, records: Vec<Record>) -> Result<Vec<Self>> {
        Self::traced(engine, records, Rivals::UnlessVoid)
    }

    fn traced(engine: Engine, records: Vec<Record>, rivals: Rivals) -> Result<Vec<Self>> {
        let sightings = sight(engine, &records, rivals)?;
        let both = records.into_iter().zip(sightings);
        Ok(both.map(|(record, seen)| Self::new(record, seen)).collect())
    }

    /// The attempt that has got furthest, or else the newest.
    pub fn hash(&self) -> &Byte32 {
        self.fate.at_node().unwrap_or(&self.record.newest().hash)
    }

    /// Whether the node has its cancellation.
    pub fn is_cancelled_at_node(&self) -> bool {
        let winner = self.fate.at_node();
        winner.is_some_and(|hash| self.record.is_cancellation(hash))
    }

    /// Whether a run has sent it, and the node does not have it.
    pub fn is_lost(&self) -> bool {
        self.fate.at_node().is_none() && self.record.stage != Stage::Built
    }

    /// The cells that no other payment may spend. Those of an attempt that the node has are among
    /// them, as the node may lose it at any moment.
    pub fn held_cells(&self) -> Vec<&OutPoint> {
        let holds = |attempt: &&Attempt| match &self.fate {
            Fate::Committed { hash, .. } => attempt.hash == *hash,
            Fate::Beaten(_) | Fate::Void(_) => false,
            _ => attempt.is_sent() || attempt.is_open_file(),
        };
        let mut cells = Vec::new();
        for attempt in self.record.attempts.iter().filter(holds) {
            cells.extend(&attempt.inputs);
            // An imported attempt may not know its inputs.
            cells.extend(attempt.inputs.is_empty().then_some(&self.record.anchor));
        }
        cells
    }

    /// The signed transactions that may be sent again, the newest first.
    fn resendable(&self) -> impl Iterator<Item = TransactionView> {
        let is_cancelled = self.record.stage == Stage::Cancelled;
        let is_wanted = move |it: &&Attempt| it.is_sent() && it.is_cancellation == is_cancelled;
        let attempts = self.record.attempts.iter().rev().filter(is_wanted);
        attempts.filter_map(Attempt::view)
    }
}

/// Brings a record up to date with its fate.
fn advance(record: &mut Record, fate: &Fate) {
    if record.stage == Stage::Found {
        return;
    }
    if let Fate::Committed { hash, .. } = fate
        && record.stage == Stage::Cancelled
        && !record.is_cancellation(hash)
    {
        // The cancellation came too late, and nobody has been told.
        record.stage = Stage::Open;
    }
    if fate.is_final() {
        return record.finish();
    }
    // An imported payment may be known only by its signed transaction.
    if record.keys.is_empty() && record.terms.is_none() {
        record.keys = (record.newest().view().iter().flat_map(possible_terms)).collect();
    }
    if let Fate::Void(_) = fate {
        record.void();
        if matches!(record.stage, Stage::Built | Stage::Cancelled) {
            return record.finish();
        }
    } else if record.stage != Stage::Built {
        record.is_watched = true;
    }
    if record.stage == Stage::Reported && record.is_watched && fate.at_node().is_none() {
        record.stage = Stage::Undone;
    }
}

/// Every watched payment of a chain, whoever its payer is.
pub(super) struct Backlog {
    pub entries: Vec<Entry>,
    /// The lost transactions that the node can take, each after those that it builds on, with the
    /// number of its entry.
    resendable: Vec<(usize, TransactionView)>,
}

impl Backlog {
    /// With the records in `more` too, whether or not they are watched.
    pub fn load(engine: Engine, more: Vec<Record>) -> Result<Self> {
        let mut records = engine.journal().watched()?;
        for record in more {
            match records.iter_mut().find(|it| it.uid == record.uid) {
                // The caller may know more of an imported record than the store does.
                Some(watched) => watched.terms = watched.terms.take().or(record.terms),
                None => records.push(record),
            }
        }
        let mut backlog = Self {
            entries: Entry::of_all(engine, records)?,
            resendable: Vec::new(),
        };
        backlog.find_resendable(engine)?;
        Ok(backlog)
    }

    fn find_resendable(&mut self, engine: Engine) -> Result<()> {
        let lost = self.entries.iter().enumerate();
        let mut waiting: Vec<(usize, TransactionView)> = lost
            .filter(|(_, entry)| entry.is_lost())
            .flat_map(|(at, entry)| entry.resendable().map(move |tx| (at, tx)))
            .collect();
        // Of two attempts, the one that a later payment builds on must be the one that is sent.
        let inputs = waiting.iter().flat_map(|(_, tx)| tx.input_pts_iter());
        let parents: HashSet<Byte32> = inputs.map(|input| input.tx_hash()).collect();
        waiting.sort_by_key(|(at, tx)| (*at, !parents.contains(&tx.hash())));

        let needed: HashSet<OutPoint> = waiting.iter().flat_map(|(_, tx)| needs(tx)).collect();
        let needed = Vec::from_iter(needed);
        let states = engine.view().chain.cell_states(&needed)?;
        let mut states: HashMap<OutPoint, CellState> = needed.into_iter().zip(states).collect();
        let is_live = |states: &HashMap<_, _>, cell| states.get(&cell) == Some(&CellState::Live);
        while let Some(next) =
            (waiting.iter()).position(|(_, tx)| needs(tx).all(|cell| is_live(&states, cell)))
        {
            let (at, tx) = waiting.remove(next);
            states.extend(tx.input_pts_iter().map(|it| (it, CellState::Gone)));
            states.extend(tx.output_pts_iter().map(|it| (it, CellState::Live)));
            self.resendable.push((at, tx));
        }
        Ok(())
    }

    pub fn entry(&self, record: &Record) -> &Entry {
        let found = self.entries.iter().find(|it| it.record.uid == record.uid);
        found.expect("it was loaded with the backlog")
    }

    /// The transaction that would bring a lost payment back.
    pub fn resend_of(&self, entry: &Entry) -> Option<&TransactionView> {
        let is_its = |at: usize| self.entries[at].record.uid == entry.record.uid;
        let found = self.resendable.iter().find(|(at, _)| is_its(*at));
        found.map(|(_, tx)| tx)
    }

    /// Whether sending lost transactions again brings back a payment's anchor.
    pub fn revives(&self, entry: &Entry) -> bool {
        let maker = entry.record.anchor.tx_hash();
        self.resendable.iter().any(|(_, tx)| tx.hash() == maker)
    }

    /// The lost transactions of the payments that `is_wanted`, and those that they or `inputs`
    /// build on, parents first.
    pub fn resends(
        &self,
        is_wanted: impl Fn(&Record) -> bool,
        inputs: &[OutPoint],
    ) -> Vec<TransactionView> {
        let mut parents: HashSet<Byte32> = inputs.iter().map(OutPoint::tx_hash).collect();
        for entry in self.entries.iter().rev() {
            if let Fate::Pooled(hash) = &entry.fate
                && parents.contains(hash)
            {
                let inputs = entry
                    .record
                    .attempt(hash)
                    .into_iter()
                    .flat_map(|it| &it.inputs);
                parents.extend(inputs.map(OutPoint::tx_hash));
            }
        }
        let mut resends = Vec::new();
        for (at, tx) in self.resendable.iter().rev() {
            if is_wanted(&self.entries[*at].record) || parents.contains(&tx.hash()) {
                parents.extend(tx.input_pts_iter().map(|input| input.tx_hash()));
                resends.push(tx.clone());
            }
        }
        resends.reverse();
        resends
    }

    /// The later payments that build on this one and would fall with it, but for cancelled ones.
    pub fn dependants(&self, record: &Record) -> Vec<&Entry> {
        let mut falling: HashSet<&Byte32> = record.attempts.iter().map(|it| &it.hash).collect();
        let mut dependants = Vec::new();
        for entry in &self.entries {
            let sent = entry.record.attempts.iter().filter(|it| it.is_sent());
            let mut inputs = sent.flat_map(|attempt| &attempt.inputs);
            if inputs.any(|input| falling.contains(&input.tx_hash())) {
                falling.extend(entry.record.attempts.iter().map(|it| &it.hash));
                dependants.push(entry);
            }
        }
        dependants.retain(|entry| entry.record.stage != Stage::Cancelled);
        dependants
    }

    /// The transactions in the pool of the payments that `is_wanted`, as far as the store has them.
    pub fn pooled(&self, is_wanted: impl Fn(&Record) -> bool) -> Vec<TransactionView> {
        let own = self.entries.iter().filter(|it| is_wanted(&it.record));
        let view = |entry: &Entry| match &entry.fate {
            Fate::Pooled(hash) => entry.record.attempt(hash)?.view(),
            _ => None,
        };
        own.filter_map(view).collect()
    }
}

/// Stores what the node has shown. A payment is marked as undone only by a run of its own payer, as
/// another may use another node. If a run gets in between, the next one does it.
pub(super) fn save_fates(engine: Engine, entries: &[Entry], payer: &[u8]) -> Result<()> {
    let is_due = |entry: &&Entry| {
        entry.is_changed && (entry.record.is_of(payer) || !entry.record.is_watched)
    };
    let changed = entries.iter().filter(is_due);
    let changes = ChangeSet {
        saved: changed.map(|entry| entry.record.clone()).collect(),
        ..ChangeSet::default()
    };
    if !changes.saved.is_empty() {
        engine.journal().try_apply(changes)?;
    }
    Ok(())
}

fn needs(tx: &TransactionView) -> impl Iterator<Item = OutPoint> {
    let deps = tx.cell_deps_iter().map(|dep| dep.out_point());
    tx.input_pts_iter().chain(deps)
}

/// The outputs of some transactions that none of them spends.
pub(super) fn unspent_outputs(txs: &[TransactionView]) -> Vec<Cell> {
    let spent: HashSet<OutPoint> = txs.iter().flat_map(|tx| tx.input_pts_iter()).collect();
    let outputs = txs.iter().flat_map(Cell::outputs_of);
    outputs
        .filter(|it| !spent.contains(&it.out_point))
        .collect()
}
