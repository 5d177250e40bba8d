//! Beginning an order: finding the earlier payment that it repeats, and deciding what is left to do.

use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::Byte32;

use super::assess::Fate;
use super::backlog::{Backlog, Entry};
use super::identity::Identity;
use super::run::{Halt, Purpose, Run, Step, store_in_doubt};
use super::{Delay, Engine, PaymentId, Problem, Remark};
use crate::orders::{Order, Rival};
use crate::store::{Record, Stage};

/// `replaced` is a file that a new one is to take the place of.
pub(super) fn begin<'w>(
    engine: Engine<'w>,
    order: &dyn Order,
    id: Option<&PaymentId>,
    purpose: Purpose,
    replaced: Option<&Byte32>,
) -> Result<Run<'w>> {
    ensure!(
        id.is_none() || can_have_id(order),
        Input,
        "only a transfer can have an id"
    );
    Run::begin(engine, purpose, &Identity::of(order), id, |run| {
        run.takes_all = order.takes_all() && id.is_none() && purpose != Purpose::File;
        run.prepare(order, replaced)
    })
}

fn can_have_id(order: &dyn Order) -> bool {
    order.terms().is_some() && !order.locks().is_empty()
}

impl Run<'_> {
    fn prepare(&mut self, order: &dyn Order, replaced: Option<&Byte32>) -> Step {
        if self.adopt_if_made()? {
            return Ok(());
        }
        self.lock_payer()?;
        let journal = self.engine.journal();
        let named = self.named_record()?;
        let replaced = replaced.map(|hash| self.recorded(hash)).transpose()?;
        let mut related = journal
            .with_keys(&self.identity.keys)
            .map_err(store_in_doubt)?;
        related.retain(|record| self.identity.matches(record) && is_unsettled(record));
        for note in related.iter_mut().filter(|it| it.terms.is_none()) {
            note.terms = self.identity.terms.clone();
        }
        if self.id.is_none() {
            let own = related.iter().rfind(|it| it.id.is_none());
            self.open_attempt = own.map(|it| it.newest().hash.clone());
        }
        related.extend(named.iter().chain(&replaced).cloned());
        let backlog = self.load_backlog(related)?;
        self.open_attempt = None;

        let named = named.map(|record| backlog.entry(&record));
        let replaced = replaced.map(|record| backlog.entry(&record));
        let earlier = match named.or(replaced.filter(|it| self.is_same_payment(it))) {
            Some(entry) => vec![entry],
            None => self.unsettled_equals(&backlog, order)?,
        };
        let mut rival = None;
        for entry in &earlier {
            let next = self.resume(&backlog, entry, order, rival.is_none())?;
            rival = rival.or(next);
        }
        if let Some(entry) = replaced {
            rival = self.take_place_of(entry, rival)?;
        }
        if self.purpose != Purpose::File {
            self.take_over_lost(&backlog);
        }
        if !self.parts.is_empty() && !self.takes_all {
            return Ok(());
        }
        self.engine.view().ensure_current()?;
        if named.is_none_or(|entry| entry.record.live().next().is_none()) {
            self.rule_out_lost_id(&backlog, &order.locks(), named.is_some())?;
        }
        if self.id.is_none() && can_have_id(order) && !order.takes_all() {
            self.note_first_payer(&order.locks())?;
        }
        self.plan(order, &backlog, rival.unwrap_or_default())
    }

    /// A payment that is made needs no lock, and is reported to any key.
    fn adopt_if_made(&mut self) -> Step<bool> {
        let Some(record) = self.named_record()? else {
            return Ok(false);
        };
        let entry = Entry::of(self.engine, record).map_err(|it| self.lookup_failed(it))?;
        refuse_if_cancelled(&entry)?;
        let is_payer = entry.record.is_of(&self.identity.payer);
        match entry.fate {
            Fate::Committed { .. } => {}
            Fate::Pooled(_) if !is_payer || !self.names_a_fee() => {}
            _ if is_payer => return Ok(false),
            _ => return Err(Problem::OtherPayer(self.id_in_words()).into()),
        }
        self.open_attempt = None;
        self.adopt(&entry);
        // The payment is made whether or not this is noted.
        let _ = self.save_fates(&[entry]);
        Ok(true)
    }

    /// The record of this run's id, which must have this run's terms.
    pub(super) fn named_record(&mut self) -> Result<Option<Record>> {
        let Some(id) = &self.id else {
            return Ok(None);
        };
        self.open_attempt = None;
        let Some(record) = self.engine.journal().with_id(id).map_err(store_in_doubt)? else {
            return Ok(None);
        };
        // An import can leave an id of which nothing else is known.
        let has_terms = record.terms.is_some() || !record.keys.is_empty();
        if has_terms && !self.identity.pays_as(&record) {
            return Err(Problem::OtherTerms(self.id_in_words()).into());
        }
        self.open_attempt = record.live().next_back().map(|it| it.hash.clone());
        Ok(Some(record))
    }

    pub(super) fn id_in_words(&self) -> String {
        self.id.iter().map(PaymentId::to_string).collect()
    }

    fn recorded(&self, hash: &Byte32) -> Result<Record> {
        let record = self.engine.journal().with_attempt(hash)?;
        Ok(record.ok_or_else(|| Problem::UnknownTransaction(hash.into()))?)
    }

    /// The unsettled payments of equal orders, of which this run is the rerun. It refuses to guess
    /// where one was asked for in another way: with an id, with none, or in a file.
    fn unsettled_equals<'b>(
        &mut self,
        backlog: &'b Backlog,
        order: &dyn Order,
    ) -> Step<Vec<&'b Entry>> {
        let mut equals = Vec::new();
        for entry in &backlog.entries {
            let record = &entry.record;
            let are_other_ids = self.id.is_some() && record.id.is_some();
            if !self.identity.matches(record) || !is_unsettled(record) || are_other_ids {
                continue;
            }
            let is_from_file = record.attempts.iter().any(|it| it.file.is_some());
            let is_rerun = self.id.is_none()
                && record.id.is_none()
                && self.purpose != Purpose::File
                && (!is_from_file || record.stage == Stage::Undone);
            if record.stage == Stage::Cancelled {
                if is_rerun && record.is_watched && !self.takes_all {
                    return Err(Halt::wait(entry.delayed(Delay::Cancelling)));
                }
                continue;
            }
            // What takes all cannot be made twice.
            if !is_rerun && order.takes_all() {
                continue;
            }
            let Some(lock) = self.engine.journal().try_run_lock(record)? else {
                return Err(Halt::wait(Problem::EqualRunAlive(entry.hash().into())));
            };
            self.ensure_still_unsettled(entry)?;
            // Nobody was paid, so any equal order may make good a payment that has no id.
            let is_spare = matches!(entry.fate, Fate::Void(_)) && record.id.is_none();
            if !is_rerun && !is_spare {
                return Err(Problem::EqualUnsettled(entry.as_other()).into());
            }
            self.run_lock = Some(lock).filter(|_| self.purpose == Purpose::Send);
            equals.push(entry);
            if !self.takes_all {
                break;
            }
        }
        Ok(equals)
    }

    /// Its run may have reported it just before it ended.
    fn ensure_still_unsettled(&self, entry: &Entry) -> Step {
        let stored = self.engine.journal().current(&entry.record)?;
        match stored.map(|it| it.stage) {
            Some(Stage::Open | Stage::Undone) => Ok(()),
            Some(Stage::Reported) if entry.is_lost() => Ok(()),
            _ => Err(Halt::wait(Problem::EqualRunAlive(entry.hash().into()))),
        }
    }

    /// Goes on with an earlier payment. Returns what a new attempt at it must conflict with.
    fn resume(
        &mut self,
        backlog: &Backlog,
        entry: &Entry,
        order: &dyn Order,
        may_replace: bool,
    ) -> Step<Option<Rival>> {
        refuse_if_cancelled(entry)?;
        if self.run_lock.is_none() && self.purpose == Purpose::Send {
            self.run_lock = self.engine.journal().try_run_lock(&entry.record)?;
        }
        let before = self.open_attempt.replace(entry.hash().clone());
        let resend = backlog
            .resend_of(entry)
            .filter(|_| self.purpose != Purpose::File);
        let rival = match (&entry.fate, resend) {
            (Fate::Void(_), _) => {
                self.open_attempt = before;
                self.remarks.push(Remark::PaidAnew);
                self.join(entry);
                return Ok(None);
            }
            (Fate::Committed { .. }, _) => None,
            (Fate::Pooled(_), _) | (_, Some(_)) if !may_replace => None,
            (Fate::Pooled(hash), _) => self.outbid(backlog, entry, hash)?,
            (_, Some(tx)) => self.outbid_lost(backlog, entry, tx)?,
            (Fate::Missing, None) => Some(self.rival_on_anchor(backlog, entry)?),
            (Fate::Orphaned(_), None)
                if self.purpose != Purpose::File && backlog.revives(entry) =>
            {
                Some(self.rival_on_anchor(backlog, entry)?)
            }
            (Fate::Unclear, None) => return Err(entry.short_of(1).into()),
            _ => {
                self.engine.view().ensure_current()?;
                return Err(Halt::wait(entry.short_of(1)));
            }
        };
        if rival.is_some() {
            self.join(entry);
            return Ok(rival);
        }
        self.open_attempt = before;
        let is_committed = matches!(entry.fate, Fate::Committed { .. });
        if order.needs_blocks() && !is_committed && self.purpose == Purpose::Send {
            // The user agreed to this transaction in the run that made it.
            let is_its = |record: &Record| record.uid == entry.record.uid;
            self.resends = backlog.resends(is_its, &[]);
            self.adopt(entry);
            self.resend()?;
            return Err(Halt::wait(entry.short_of(1)));
        }
        self.adopt(entry);
        Ok(None)
    }
}

fn is_unsettled(record: &Record) -> bool {
    matches!(record.stage, Stage::Open | Stage::Undone | Stage::Cancelled)
}

/// A loop that reruns an id must not undo its cancellation. Until that has won, the payment can.
pub(super) fn refuse_if_cancelled(entry: &Entry) -> Result<()> {
    let is_cancelled = match entry.fate.at_node() {
        Some(_) => entry.is_cancelled_at_node(),
        None => entry.record.stage == Stage::Cancelled,
    };
    match entry.fate {
        _ if !is_cancelled => Ok(()),
        Fate::Committed { .. } | Fate::Void(_) => {
            Err(Problem::Cancelled((&entry.record.attempts[0].hash).into()).into())
        }
        _ => Err(entry.delayed(Delay::Cancelling).into()),
    }
}
