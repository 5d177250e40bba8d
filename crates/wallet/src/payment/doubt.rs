//! Ids that the store may have lost.
//!
//! An id that the store does not know is unused only if the store knows every spend of the payer.
//! A spend that it does not know is *found*, and stands in the way of any new id that pays the
//! same, until the user has said which payment it is.

use std::collections::HashSet;

use ckb_sphincs_core::{Result, ensure};
use ckb_types::H256;
use ckb_types::packed::{Byte32, Script};

use super::backlog::Backlog;
use super::identity::{Identity, found_key};
use super::run::{Halt, Purpose, Run, Step};
use super::survey::{Survey, from_genesis};
use super::{Doubt, Engine, PaymentId, Problem};
use crate::store::{Attempt, ChangeSet, Record, Stage};

impl Run<'_> {
    /// Comes before the first attempt under an id that can commit. If the id's terms are on record,
    /// only a spend with those terms can be its own.
    pub(super) fn rule_out_lost_id(
        &self,
        backlog: &Backlog,
        locks: &[Script],
        has_record: bool,
    ) -> Step {
        let Some(id) = self.id.as_ref().filter(|id| !id.is_generated()) else {
            return Ok(());
        };
        let engine = self.engine;
        let own = Survey::take(engine, backlog, locks)?;
        // An id holds for every key, and the lost run may have had another.
        let mut other_locks = known_locks(engine)?;
        other_locks.retain(|lock| !locks.contains(lock));
        let mut others = Survey::take(engine, backlog, &other_locks)?;
        let checkpoints = [&own.checkpoints[..], &others.checkpoints].concat();
        if self.purpose != Purpose::Preview && !checkpoints.is_empty() {
            engine.journal().try_apply(ChangeSet {
                checkpoints,
                ..ChangeSet::default()
            })?;
        }

        others.found.retain(|it| self.identity.pays_as(it));
        let mut earlier = engine.journal().with_keys(self.identity.possible_terms())?;
        earlier.retain(|it| it.is_found() && !self.frees(it));
        let suspects = earlier.iter().chain(&own.found).chain(&others.found);
        let matching = hashes(suspects.filter(|it| self.identity.pays_as(it)));
        let is_unaccounted = !has_record && !own.found.is_empty();
        if !is_unaccounted && matching.is_empty() && !own.is_in_hidden_pool {
            return Ok(());
        }
        let mut doubt = describe(engine, id, &own, matching)?;
        if !others.found.is_empty() {
            let of_others = describe(engine, id, &others, Vec::new())?;
            doubt.unknown.extend(of_others.unknown);
            doubt.addresses.extend(of_others.addresses);
        }
        if doubt.is_in_hidden_pool {
            // Its block will name it.
            return Err(Halt::wait(Problem::InDoubt(doubt)));
        }
        Err(Problem::InDoubt(doubt).into())
    }

    /// Gives a store that knows no payer one whose spends it can compare, when asked about an id.
    pub(super) fn note_first_payer(&self, locks: &[Script]) -> Result<()> {
        if self.purpose != Purpose::Preview && known_locks(self.engine)?.is_empty() {
            self.engine.journal().try_apply(ChangeSet {
                checkpoints: locks.iter().map(from_genesis).collect(),
                ..ChangeSet::default()
            })?;
        }
        Ok(())
    }
}

/// Fails if a spend of any address that has paid under an id could be this one's, or if the store
/// knows no such address, as when it is new. `void` is the id's record, if it has one.
pub(super) fn ensure_unpaid(engine: Engine, id: &PaymentId, void: Option<&Record>) -> Result<()> {
    if id.is_generated() {
        return Ok(());
    }
    let backlog = Backlog::load(engine, Vec::new())?;
    let payers = known_locks(engine)?;
    let mut survey = Survey::take(engine, &backlog, &payers)?;
    (survey.found).extend(engine.journal().with_keys(&[found_key()])?);
    let mut matching = Vec::new();
    if let Some(void) = void {
        (survey.found).retain(|it| Identity::of_record(it).pays_as(void));
        matching = hashes(&survey.found);
    }
    let knows_no_payer = void.is_none() && payers.is_empty();
    if survey.found.is_empty() && !survey.is_in_hidden_pool && !knows_no_payer {
        // A node that is behind does not show the newest spends.
        return engine.view().ensure_current();
    }
    let doubt = Doubt {
        knows_no_payer,
        ..describe(engine, id, &survey, matching)?
    };
    Err(Problem::InDoubt(doubt).into())
}

fn known_locks(engine: Engine) -> Result<Vec<Script>> {
    let checkpoints = engine.journal().checkpoints()?;
    Ok(checkpoints.into_iter().map(|it| it.lock).collect())
}

fn describe(engine: Engine, id: &PaymentId, survey: &Survey, matching: Vec<H256>) -> Result<Doubt> {
    let address = |lock| engine.view().network().address(lock);
    Ok(Doubt {
        id: id.as_str().into(),
        unknown: hashes(&survey.found),
        addresses: survey.locks.iter().map(address).collect::<Result<_>>()?,
        matching,
        is_in_hidden_pool: survey.is_in_hidden_pool,
        knows_no_payer: false,
    })
}

fn hashes<'r>(records: impl IntoIterator<Item = &'r Record>) -> Vec<H256> {
    let mut seen = HashSet::new();
    let hashes = records.into_iter().map(|it| H256::from(&it.newest().hash));
    hashes.filter(|hash| seen.insert(hash.clone())).collect()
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
        if !record.is_found() {
            return Err(Problem::OtherPayment(hash.into()).into());
        }
        let tx = self.view().transaction(hash)?;
        if let Some(named) = self.journal().with_id(id)? {
            // Its earlier attempts are void, and it was made anew in a run that the store has lost.
            let is_its =
                record.stage == Stage::Found && Identity::of_record(&record).pays_as(&named);
            ensure!(
                is_its && named.live().next().is_none(),
                Refused,
                "{id} already names another payment"
            );
            record = named;
        } else {
            record.name(id);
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
        for record in &mut found {
            record.keys.retain(|key| *key != found_key());
            if record.stage == Stage::Found {
                record.mark_reported();
            }
        }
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
