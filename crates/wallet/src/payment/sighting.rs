//! Asking the node about payments, in an order that no block or reorganisation can confuse.

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_types::packed::{Byte32, OutPoint};

use super::Engine;
use super::assess::{Obstacle, Sighting};
use super::conflict::Tracer;
use crate::Cause;
use crate::chain::{CellState, TxStatus};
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
    let at_once = match all[..] {
        [] => None,
        _ => view.chain.statuses_at_tip(&all)?,
    };
    let (mut statuses, tip_then) = match at_once {
        Some((statuses, tip)) => (all.into_iter().zip(statuses).collect(), Some(tip.number())),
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
