//! What a payment carries through all its states.

use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::{Error, ErrorKind, Result};
use ckb_types::core::TransactionView;
use ckb_types::packed::Byte32;

use super::assess::Fate;
use super::backlog::{Backlog, Entry, save_fates};
use super::identity::Identity;
use super::journal::BRIEF_PATIENCE;
use super::{Engine, Payment, PaymentId, Problem, Remark};
use crate::orders::Plan;
use crate::store::{Attempt, Lock, Record, Stage};
use crate::view::Deadline;

/// What a run is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Send,
    /// It writes and sends nothing.
    Preview,
    /// It makes a transaction file, whose inputs must be committed.
    File,
}

pub(super) struct Run<'w> {
    pub engine: Engine<'w>,
    pub purpose: Purpose,
    pub identity: Identity,
    pub id: Option<PaymentId>,
    /// Whether it goes on with what earlier runs have left.
    pub takes_all: bool,
    pub is_cancelling: bool,
    /// The name of the transaction file that it sends.
    pub file: Option<String>,
    pub plan: Plan,
    pub remarks: Vec<Remark>,
    /// The earlier payments that a new attempt joins.
    pub joinable: Vec<Record>,
    /// What is to be written down although nothing is sent for it.
    pub amended: Vec<Record>,
    /// The lost transactions that are sent before any new one.
    pub resends: Vec<TransactionView>,
    /// The payments that it follows: those of earlier runs, and then its own.
    pub parts: Vec<Part>,
    /// An earlier attempt that can commit, whatever becomes of this run.
    pub open_attempt: Option<Byte32>,
    /// How often a transaction was seen to leave its block.
    pub reorganisations: u32,
    pub payer_lock: Option<Lock>,
    pub run_lock: Option<Lock>,
}

/// One payment that a run follows.
pub(super) struct Part {
    pub entry: Entry,
    /// None unless this run has made an attempt at it.
    pub review: Option<Review>,
    /// Why the node did not take it.
    pub trouble: Option<Error>,
    /// How often it was missed since it was last in a block.
    pub misses: u32,
}

impl Part {
    pub fn new(entry: Entry, review: Option<Review>) -> Self {
        Self {
            entry,
            review,
            trouble: None,
            misses: 0,
        }
    }

    /// The review, unless another attempt has got further.
    pub fn own_review(&self) -> Option<&Review> {
        let hash = self.entry.hash().into();
        self.review.as_ref().filter(|review| review.tx_hash == hash)
    }

    pub fn is_committed(&self) -> bool {
        matches!(self.entry.fate, Fate::Committed { .. })
    }
}

/// Why a run cannot begin.
pub(super) enum Halt {
    /// Time may tell. This is the error if it does not.
    Wait(Error),
    Fail(Error),
}

impl Halt {
    pub fn wait(problem: Problem) -> Self {
        Self::Wait(problem.into())
    }
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Fail(error.into())
    }
}

pub(super) type Step<T = ()> = std::result::Result<T, Halt>;

impl<'w> Run<'w> {
    /// Has `prepare` try with a new run until it need not wait. No lock is held in between.
    pub fn begin(
        engine: Engine<'w>,
        purpose: Purpose,
        identity: &Identity,
        id: Option<&PaymentId>,
        prepare: impl Fn(&mut Self) -> Step,
    ) -> Result<Self> {
        let mut deadline = engine.view().start_waiting();
        let mut has_waited = false;
        loop {
            let mut run = Self {
                engine,
                purpose,
                identity: identity.clone(),
                id: id.cloned(),
                takes_all: false,
                is_cancelling: false,
                file: None,
                plan: Plan::default(),
                remarks: Vec::new(),
                joinable: Vec::new(),
                amended: Vec::new(),
                resends: Vec::new(),
                parts: Vec::new(),
                open_attempt: None,
                reorganisations: 0,
                payer_lock: None,
                run_lock: None,
            };
            let error = match prepare(&mut run) {
                Ok(()) => return Ok(run),
                Err(Halt::Fail(error)) => return Err(run.explain(error)),
                Err(Halt::Wait(error)) => run.explain(error),
            };
            drop(run);
            if !std::mem::replace(&mut has_waited, true) && !engine.view().patience.is_zero() {
                engine.view().progress(&format!("Waiting ({error})"));
            }
            if !deadline.tick() {
                return Err(error);
            }
        }
    }

    pub fn at<State>(self, state: State) -> Payment<'w, State> {
        Payment { run: self, state }
    }

    pub fn lock_payer(&mut self) -> Result<()> {
        let view = self.engine.view();
        let deadline = match self.purpose {
            Purpose::Preview => return Ok(()),
            Purpose::File => Deadline::start(view.clock, BRIEF_PATIENCE),
            Purpose::Send => view.start_waiting(),
        };
        let on_wait = || view.progress("Waiting for another run that uses this key");
        let journal = self.engine.journal();
        self.payer_lock = Some(journal.payer_lock(&self.identity.payer, deadline, on_wait)?);
        Ok(())
    }

    /// Looks up every payment that is not final, and those in `more`.
    pub fn load_backlog(&self, more: Vec<Record>) -> Result<Backlog> {
        let backlog = Backlog::load(self.engine, more).map_err(|it| self.lookup_failed(it))?;
        self.save_fates(&backlog.entries)?;
        Ok(backlog)
    }

    pub fn save_fates(&self, entries: &[Entry]) -> Result<()> {
        if self.purpose == Purpose::Preview {
            return Ok(());
        }
        save_fates(self.engine, entries, &self.identity.payer)
    }

    pub fn lookup_failed(&self, error: Error) -> Error {
        match (error.kind(), &self.open_attempt) {
            (ErrorKind::File, _) => store_in_doubt(error),
            (_, Some(_)) => error.about("it cannot be looked up"),
            (_, None) => error,
        }
    }

    /// Follows an earlier run's attempt, and makes none.
    pub fn adopt(&mut self, entry: &Entry) {
        self.parts.push(Part::new(entry.clone(), None));
    }

    /// Lets the next attempt join an earlier payment.
    pub fn join(&mut self, entry: &Entry) {
        if let Some(attempt) = entry.record.live().next_back() {
            self.open_attempt = Some(attempt.hash.clone());
        }
        self.joinable.push(entry.record.clone());
    }

    /// Notes the payer's other lost payments, to show them and to send again those that can be.
    pub fn take_over_lost(&mut self, backlog: &Backlog) {
        let is_joined = |record: &Record| self.joinable.iter().any(|it| it.uid == record.uid);
        let is_wanted = |record: &Record| record.is_of(&self.identity.payer) && !is_joined(record);
        let anchors = Vec::from_iter(self.joinable.iter().map(|it| it.anchor.clone()));
        self.resends = backlog.resends(is_wanted, &anchors);
        let lost = backlog
            .entries
            .iter()
            .filter(|entry| entry.is_lost() && entry.record.is_watched && is_wanted(&entry.record));
        let remark = |entry: &Entry| match backlog.resend_of(entry) {
            Some(_) => Remark::Resending(entry.as_other()),
            None => Remark::Stranded(entry.as_other()),
        };
        let remarks: Vec<Remark> = lost.map(remark).collect();
        self.remarks.extend(remarks);
    }

    /// The record of the payment that an attempt belongs to, with that attempt.
    pub fn record_with(&mut self, attempt: Attempt, tx: &TransactionView) -> Result<Record> {
        let conflicts = |record: &Record| attempt.inputs.contains(&record.anchor);
        let is_free = |record: &Record| self.is_cancelling || record.live().next().is_none();
        let joined = self.joinable.iter().position(conflicts);
        let joined = joined.or(self.joinable.iter().position(is_free));
        let attempt = Attempt {
            is_cancellation: self.is_cancelling,
            ..attempt
        };
        let is_sent = attempt.is_sent();
        let mut record = match joined.map(|at| self.joinable.remove(at)) {
            None => Record::new(&self.identity, self.id.as_ref(), attempt)?,
            Some(mut record) => {
                if record.live().next().is_none() {
                    record.stage = Stage::Built;
                }
                record.add(attempt);
                record
            }
        };
        if self.is_cancelling {
            record.cancel();
            return Ok(record);
        }
        record.identify(&self.identity, self.id.as_ref());
        if self.identity.terms.is_none() && !self.identity.is_guessed {
            record.describe_by(tx);
        }
        if is_sent {
            record.stage = Stage::Open;
        }
        Ok(record)
    }

    /// Makes an error `Unsettled` while any attempt can commit, and says what is committed.
    pub fn explain(&self, mut error: Error) -> Error {
        if let Some(Problem::Cancelled(_)) = error.cause() {
            return error;
        }
        let (committed, underway): (Vec<&Part>, Vec<&Part>) =
            self.parts.iter().partition(|part| part.is_committed());
        let underway = underway.last().map(|part| part.entry.hash());
        if let Some(hash) = underway.or(self.open_attempt.as_ref()) {
            if error.kind() != ErrorKind::Unsettled {
                let subject = format!("an attempt at this payment, {hash:#x}, may still commit");
                error = error.with_kind(ErrorKind::Unsettled).about(subject);
            }
            error = error.with_tx_hash(hash.into());
        }
        if let (ErrorKind::Unsettled, Some(last)) = (error.kind(), committed.last()) {
            error = error.with_tx_hash(last.entry.hash().into());
        }
        let (own, earlier): (Vec<&Part>, Vec<&Part>) =
            committed.iter().partition(|part| part.review.is_some());
        let planned = self.plan.drafts.len();
        if !own.is_empty() && planned > 1 {
            error = error.about(format!(
                "{} of {planned} transactions are committed",
                own.len()
            ));
        }
        match earlier.last().filter(|_| self.takes_all) {
            Some(part) => error.about(format!(
                "an earlier run's {:#x} is committed",
                part.entry.hash()
            )),
            None => error,
        }
    }

    /// Ends a payment that has been reported.
    pub fn close(self) -> Result<()> {
        let journal = self.engine.journal();
        let close_part = |part: &Part| {
            let has_won = part.is_committed() && !part.entry.is_cancelled_at_node();
            let closed = journal.update(&part.entry.record, |record| match record.stage {
                Stage::Open | Stage::Undone => record.mark_reported(),
                Stage::Cancelled if has_won => record.mark_reported(),
                _ => {}
            });
            // A disk can fail a call and do its work. A rerun would then pay again.
            closed.or_else(|cause| match journal.current(&part.entry.record) {
                Ok(Some(stored)) if stored.stage == Stage::Reported => Ok(()),
                _ => Err(cause),
            })
        };
        // This run has taken all that these were for.
        let drop_earlier = |earlier: &Record| {
            journal.update(earlier, |record| {
                record.stage = Stage::Reported;
                record.finish();
            })
        };
        let mut superseded = self.joinable.iter().filter(|_| self.takes_all);
        let closed = self.parts.iter().try_for_each(close_part);
        match closed.and_then(|()| superseded.try_for_each(drop_earlier)) {
            // No other order is taken for a payment with an id.
            Err(cause) if self.id.is_none() => Err(self.explain(Problem::NotClosed(cause).into())),
            _ => Ok(()),
        }
    }
}

/// A store that cannot be read may hold an earlier attempt.
pub(super) fn store_in_doubt(error: Error) -> Error {
    let subject = "nothing was sent, as an earlier attempt at this payment cannot be ruled out";
    error.with_kind(ErrorKind::Unsettled).about(subject)
}
