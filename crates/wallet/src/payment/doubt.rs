//! Ids that the store may have lost.
//!
//! An id that the store does not know is unused only if the store knows every spend of the payer.
//! A spend that it does not know is *found*, and stands in the way of any new id that pays the
//! same, until the user has said which payment it is.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::backlog::{Backlog, unspent_outputs};
use super::identity::Identity;
use super::{Doubt, Engine, FINAL_DEPTH, PaymentId, Problem};
use crate::chain::{CellState, Search};
use crate::store::{Attempt, ChangeSet, Checkpoint, Record, Stage};

/// A larger pool is not read, as if the node kept it to itself.
const MAX_POOL: usize = 5000;

/// How the chain's spends of some addresses compare with the store.
#[derive(Default)]
pub(super) struct Survey {
    /// A record for each spend that the store does not know.
    found: Vec<Record>,
    /// The addresses that those spend from.
    locks: Vec<Script>,
    is_in_hidden_pool: bool,
    /// Those that have changed.
    checkpoints: Vec<Checkpoint>,
}

/// Every found record has this key, until its user has said which payment it is.
fn found_key() -> H256 {
    data_hash(b"found")
}

impl Survey {
    pub fn take(engine: Engine, backlog: &Backlog, locks: &[Script]) -> Result<Self> {
        let mut survey = Self::default();
        // The pool first, so that what commits meanwhile is seen on the chain.
        survey.read_pool(engine, backlog, locks)?;
        survey.read_chain(engine, backlog, locks)?;
        Ok(survey)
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
                self.add(tx, spent)?;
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
                spent => self.add(&tx, spent),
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

    fn add(&mut self, tx: &TransactionView, spent: Vec<Script>) -> Result<()> {
        let identity = Identity::of_transaction(Vec::new(), tx);
        let mut record = Record::new(&identity, None, Attempt::sent(tx))?;
        record.keys.push(found_key());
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

    /// Spares the next survey what this one has seen, and tells [`check_unused`] where to look.
    pub fn save_checkpoints(&self, engine: Engine) -> Result<()> {
        if !self.checkpoints.is_empty() {
            engine.journal().try_apply(ChangeSet {
                checkpoints: self.checkpoints.clone(),
                ..ChangeSet::default()
            })?;
        }
        Ok(())
    }

    /// What stands in the way of paying `id`. If its terms are on record, only a spend with those
    /// terms can be its own.
    pub fn doubt(
        &self,
        engine: Engine,
        id: &PaymentId,
        identity: &Identity,
        has_record: bool,
    ) -> Result<Option<Doubt>> {
        let earlier = engine.journal().with_keys(identity.possible_terms())?;
        let found = earlier.iter().filter(|it| it.stage == Stage::Found);
        let matching = found.chain(&self.found).filter(|it| identity.pays_as(it));
        let mut doubt = self.describe(engine, id)?;
        doubt.matching = hashes(matching);
        let is_unaccounted = !has_record && !doubt.unknown.is_empty();
        let is_in_doubt = is_unaccounted || !doubt.matching.is_empty() || doubt.is_in_hidden_pool;
        Ok(is_in_doubt.then_some(doubt))
    }

    fn describe(&self, engine: Engine, id: &PaymentId) -> Result<Doubt> {
        let address = |lock| engine.view().network().address(lock);
        Ok(Doubt {
            id: id.as_str().into(),
            unknown: hashes(&self.found),
            addresses: self.locks.iter().map(address).collect::<Result<_>>()?,
            matching: Vec::new(),
            is_in_hidden_pool: self.is_in_hidden_pool,
        })
    }
}

fn owned(cells: impl IntoIterator<Item = Cell>, locks: &[Script]) -> HashMap<OutPoint, Script> {
    let cells = cells.into_iter().map(|it| (it.out_point, it.output.lock()));
    cells.filter(|(_, lock)| locks.contains(lock)).collect()
}

fn hashes<'r>(records: impl IntoIterator<Item = &'r Record>) -> Vec<H256> {
    let mut seen = HashSet::new();
    let hashes = records.into_iter().map(|it| H256::from(&it.newest().hash));
    hashes.filter(|hash| seen.insert(hash.clone())).collect()
}

/// Fails if a spend of any address that has paid under an id could be that of this unknown one.
pub(super) fn check_unused(engine: Engine, id: &PaymentId) -> Result<()> {
    if id.is_generated() {
        return Ok(());
    }
    let checkpoints = engine.journal().checkpoints()?;
    let locks: Vec<Script> = checkpoints.into_iter().map(|it| it.lock).collect();
    let mut survey = Survey::default();
    if !locks.is_empty() {
        survey = Survey::take(engine, &Backlog::load(engine, Vec::new())?, &locks)?;
    }
    (survey.found).extend(engine.journal().with_keys(&[found_key()])?);
    if survey.found.is_empty() && !survey.is_in_hidden_pool {
        return Ok(());
    }
    Err(Problem::InDoubt(survey.describe(engine, id)?).into())
}

impl Engine<'_> {
    /// Records as found the spends of these addresses that the store does not know, and returns them.
    pub fn find_spends(self, locks: &[Script]) -> Result<Vec<H256>> {
        self.view().ensure_current()?;
        self.view().progress("Comparing the chain with the records");
        let survey = Survey::take(self, &Backlog::load(self, Vec::new())?, locks)?;
        let found = hashes(&survey.found);
        self.apply_once(ChangeSet {
            saved: survey.found,
            checkpoints: survey.checkpoints,
            ..ChangeSet::default()
        })?;
        Ok(found)
    }

    /// Says that a found transaction is the payment with this id.
    pub fn tie(self, tx_hash: &H256, id: &PaymentId) -> Result<()> {
        let hash = &Byte32::from(tx_hash);
        let record = self.journal().with_attempt(hash)?;
        let mut record = record.ok_or_else(|| Problem::UnknownTransaction(hash.into()))?;
        if record.id.as_deref() == Some(id.as_str()) {
            return Ok(());
        }
        if record.stage != Stage::Found {
            return Err(Problem::OtherPayment(hash.into()).into());
        }
        let tx = self.view().transaction(hash)?;
        if let Some(named) = self.journal().with_id(id)? {
            // Its earlier attempts are void, and it was made anew in a run that the store has lost.
            let is_its = Identity::of_transaction(Vec::new(), &tx).pays_as(&named);
            ensure!(
                is_its && named.live().next().is_none(),
                Refused,
                "{id} already names another payment"
            );
            record = named;
        } else {
            record.id = Some(id.as_str().into());
            record.keys.retain(|key| *key != found_key());
        }
        record.add(Attempt::sent(&tx));
        record.stage = Stage::Reported;
        self.apply_once(ChangeSet {
            saved: vec![record],
            ..ChangeSet::default()
        })
    }

    /// Says that these found transactions, or else all, had no id. Returns those that were found.
    pub fn dismiss(self, hashes: Option<&[H256]>) -> Result<Vec<H256>> {
        let mut found = self.journal().with_keys(&[found_key()])?;
        if let Some(hashes) = hashes {
            for hash in hashes {
                let record = self.journal().with_attempt(&hash.into())?;
                record.ok_or_else(|| Problem::UnknownTransaction(hash.clone()))?;
            }
            found.retain(|it| hashes.contains(&H256::from(&it.newest().hash)));
        }
        found.iter_mut().for_each(Record::mark_reported);
        let dismissed = self::hashes(&found);
        self.apply_once(ChangeSet {
            saved: found,
            ..ChangeSet::default()
        })?;
        Ok(dismissed)
    }

    fn apply_once(self, changes: ChangeSet) -> Result<()> {
        if !self.journal().try_apply(changes)? {
            return Err(Problem::Raced.into());
        }
        Ok(())
    }
}
