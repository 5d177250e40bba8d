//! Asking the node about payments, in an order that no block or reorganisation can confuse.

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_types::packed::{Byte32, OutPoint};

use super::Engine;
use super::assess::{Obstacle, Sighting};
use super::conflict::Tracer;
use crate::Cause;
use crate::chain::{CellState, Mention, TxStatus};
use crate::store::Record;

type Statuses = HashMap<Byte32, TxStatus>;

/// When to look for what has spent a payment's cell, which can take a thousand requests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rivals {
    Always,
    UnlessVoid,
}

/// What the node shows of each record.
pub(super) fn sight(engine: Engine, records: &[Record], rivals: Rivals) -> Result<Vec<Sighting>> {
    let view = engine.view();
    let ask = |hashes: Vec<Byte32>| -> Result<Statuses> {
        let statuses = view.chain.statuses(&hashes)?;
        Ok(hashes.into_iter().zip(statuses).collect())
    };
    let all = Vec::from_iter(records.iter().flat_map(hashes));
    let at_once = at_one_moment(engine, &all)?.filter(|it| are_proven(engine, &all, &it.0));
    let (mut statuses, tip_then) = match at_once {
        Some((statuses, tip)) => (all.into_iter().zip(statuses).collect(), Some(tip)),
        None => (ask(all)?, None),
    };
    let mut states = HashMap::new();
    let mut tip = 0;
    let mut is_current = false;

    let is_pooled = |record: &&Record| furthest(record, &statuses) == TxStatus::Pending;
    let unsure: Vec<&Record> = records.iter().filter(|it| !is_pooled(it)).collect();
    let is_missing = |record: &&Record| furthest(record, &statuses) == TxStatus::Unknown;
    let missing: Vec<&Record> = records.iter().filter(is_missing).collect();
    let cells = Vec::from_iter(missing.iter().flat_map(|it| it.needed_cells()).cloned());
    if !unsure.is_empty() {
        states.extend(cells.iter().cloned().zip(view.chain.cell_states(&cells)?));
        is_current = view.staleness()?.is_none();
    }
    if let Some(tip_then) = tip_then.filter(|_| missing.is_empty()) {
        tip = tip_then;
    } else if !unsure.is_empty() {
        tip = view.chain.tip()?.number();
        // An attempt may have spent its cell since it was looked up, and the tip may be that of a
        // fork which does not have it.
        let again = ask(unsure.iter().copied().flat_map(hashes).collect())?;
        for (hash, status) in again {
            let before = statuses.insert(hash, status.clone());
            if let TxStatus::Committed(block) = status
                && before != Some(status)
            {
                tip = tip.min(block);
            }
        }
    }

    let mut tracer = Tracer::new(engine);
    let mut sightings = Vec::new();
    for record in records {
        let mut sighting = Sighting {
            attempts: hashes(record).map(|it| status(&statuses, &it)).collect(),
            cells: CellState::Live,
            obstacle: Obstacle::Unclear,
            tip,
            is_current,
        };
        if furthest(record, &statuses) == TxStatus::Unknown {
            sighting.cells = worst(record.needed_cells(), &states);
        }
        let is_wanted = rivals == Rivals::Always || record.live().next().is_some();
        if sighting.cells == CellState::Gone && is_wanted {
            sighting.obstacle = match tracer.obstacle(record) {
                Err(error) if Cause::is_discord(&error) => return Err(error),
                // One payment that cannot be traced must not stop all others.
                traced => traced.unwrap_or(Obstacle::Unclear),
            };
        }
        sightings.push(sighting);
    }
    Ok(sightings)
}

/// The statuses of some transactions and the number of the tip, if the node can show both at once.
fn at_one_moment(engine: Engine, hashes: &[Byte32]) -> Result<Option<(Vec<TxStatus>, u64)>> {
    if hashes.is_empty() {
        return Ok(None);
    }
    let found = engine.view().chain.statuses_at_tip(hashes)?;
    Ok(found.map(|(statuses, tip)| (statuses, tip.number())))
}

/// A proof also fails if its block has just been undone, which a new look will show.
fn are_proven(engine: Engine, hashes: &[Byte32], statuses: &[TxStatus]) -> bool {
    let commit = |(hash, status): (&Byte32, &TxStatus)| match *status {
        TxStatus::Committed(block) => Some(Mention {
            block,
            // The proof shows it.
            position: 0,
            tx_hash: hash.clone(),
        }),
        _ => None,
    };
    let commits = Vec::from_iter(hashes.iter().zip(statuses).filter_map(commit));
    engine.view().chain.confirm(&commits).is_ok()
}

impl Engine<'_> {
    /// The watched payments' transactions in the pool, if one request shows that the node has lost
    /// none of those payments.
    pub(crate) fn pooled_if_none_is_lost(self) -> Result<Option<Vec<Byte32>>> {
        let records = self.journal().watched()?;
        let all = Vec::from_iter(records.iter().flat_map(hashes));
        let Some((found, _)) = at_one_moment(self, &all)? else {
            return Ok(None);
        };
        let statuses = Statuses::from_iter(all.iter().cloned().zip(found));
        let is_lost = |record: &Record| furthest(record, &statuses) == TxStatus::Unknown;
        let is_pooled = |hash: &Byte32| status(&statuses, hash) == TxStatus::Pending;
        let pooled = all.into_iter().filter(is_pooled).collect();
        Ok((!records.iter().any(is_lost)).then_some(pooled))
    }
}

fn hashes(record: &Record) -> impl Iterator<Item = Byte32> {
    record.attempts.iter().map(|it| it.hash.clone())
}

fn status(statuses: &Statuses, hash: &Byte32) -> TxStatus {
    statuses.get(hash).cloned().unwrap_or(TxStatus::Unknown)
}

/// `Unknown` unless the node has an attempt.
fn furthest(record: &Record, statuses: &Statuses) -> TxStatus {
    let mut furthest = TxStatus::Unknown;
    for hash in hashes(record) {
        match status(statuses, &hash) {
            committed @ TxStatus::Committed(_) => return committed,
            TxStatus::Pending => furthest = TxStatus::Pending,
            TxStatus::Unknown | TxStatus::Rejected(_) => {}
        }
    }
    furthest
}

/// A cell that was not asked about is that of an attempt which has only just left its block.
fn worst(cells: &[OutPoint], states: &HashMap<OutPoint, CellState>) -> CellState {
    let state = |cell| states.get(cell).copied().unwrap_or(CellState::SpentInPool);
    let has = |wanted| cells.iter().any(|cell| state(cell) == wanted);
    let mut bad = [CellState::Gone, CellState::SpentInPool].into_iter();
    bad.find(|state| has(*state)).unwrap_or(CellState::Live)
}
