//! Payments whose signers are elsewhere. A transaction file is an attempt that is not signed yet.

use std::collections::HashSet;

use ckb_sphincs_core::asset::top_up;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::assess::Fate;
use super::backlog::{Backlog, Entry};
use super::begin::{begin, refuse_if_cancelled};
use super::conflict::ancestors;
use super::identity::{Identity, payer_hash};
use super::run::{Purpose, Run, Step, store_in_doubt};
use super::{Engine, Payment, PaymentId, Problem, Remark, Signed, Status};
use crate::checks::Destinations;
use crate::funds::{Reason, payer_of};
use crate::orders::{Order, Plan, Rival};
use crate::store::{Attempt, ChangeSet, Record, Stage};
use crate::tokens;

/// A file that was built here, and can still be sent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenFile {
    /// Its transaction's hash.
    pub tx_hash: H256,
    /// The name that it was written under.
    pub file: String,
    /// The cells that it spends.
    pub inputs: Vec<OutPoint>,
}

/// An order that is planned for a file. It holds its payer's lock until it is dropped.
#[must_use = "a file is written by `finish`"]
pub struct Build<'w>(pub(super) Run<'w>);

impl Build<'_> {
    /// What there is to do. The file is for the first draft.
    pub fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// What the user should know of other payments.
    pub fn remarks(&self) -> &[Remark] {
        &self.0.remarks
    }

    /// The transaction that has already made this payment. There are then no drafts.
    pub fn earlier(&self) -> Option<Status> {
        self.0.parts.last().map(|part| part.entry.status())
    }

    /// Records the first draft as an open file called `name`, and then has `write` store it. If
    /// that fails, it must have written nothing.
    pub fn finish(mut self, name: &str, write: impl FnOnce(&TxFile) -> Result<()>) -> Result<()> {
        let run = &mut self.0;
        let first = run.plan.drafts.first().cloned();
        let draft = first.ok_or_else(|| error!(Funds, "there is nothing to move"))?;
        let file = run.engine.export(draft)?;
        run.remember_symbols()?;
        let attempt = Attempt {
            file: Some(name.into()),
            ..Attempt::built(&file.draft)
        };
        let hash = attempt.hash.clone();
        let mut record = run.record_with(attempt, file.draft.unsigned())?;
        let mut replaced = Vec::new();
        for mut old in std::mem::take(&mut run.amended) {
            if old.uid == record.uid {
                record.abandon_files(|it| it.hash != hash);
                continue;
            }
            // Later attempts must conflict with the old file too.
            record.anchor = old.anchor.clone();
            old.abandon_files(|_| true);
            replaced.push(old);
        }
        let journal = run.engine.journal();
        let others = ChangeSet {
            ancestors: ancestors(run.engine, &record.anchor)?,
            ..ChangeSet::default()
        };
        let before = journal.current(&record)?;
        let recorded = journal.overwrite(std::slice::from_ref(&record), others);
        if let Err(error) = recorded.and_then(|()| write(&file)) {
            return Err(run.withdraw(&record, before, error));
        }
        // A replaced file that stays open only keeps its cells a while longer.
        let _ = journal.overwrite(&replaced, ChangeSet::default());
        Ok(())
    }
}

impl<'w> Engine<'w> {
    /// Plans an order for a transaction file, around the cells of other files and payments. It
    /// spends the anchor of the file that it `replaces`, so that only one of the two can commit.
    pub fn begin_file(
        self,
        order: &dyn Order,
        id: Option<&PaymentId>,
        replaces: Option<&H256>,
    ) -> Result<Build<'w>> {
        let replaced = replaces.map(Byte32::from);
        begin(self, order, id, Purpose::File, replaced.as_ref()).map(Build)
    }

    /// A draft with the proofs and the tokens' labels that a signer needs who has no node.
    fn export(self, mut draft: Draft) -> Result<TxFile> {
        tokens::label_draft(self.view(), &mut draft);
        let mut parents = Vec::new();
        let keep = |parent: &TransactionView| parents.push(parent.data().raw());
        self.view().verify_inputs(draft.relied_on(), keep)?;
        Ok(TxFile {
            network: self.view().network().clone(),
            draft,
            parents,
        })
    }

    /// The files that hold cells back, by name.
    pub fn open_files(self) -> Result<Vec<OpenFile>> {
        let mut records = self.journal().watched()?;
        records.retain(|record| record.attempts.iter().any(Attempt::is_open_file));
        let mut files = Vec::new();
        for entry in Entry::of_all(self, records)? {
            if matches!(entry.fate, Fate::Committed { .. } | Fate::Beaten(_)) {
                continue;
            }
            let open = entry
                .record
                .attempts
                .into_iter()
                .filter(Attempt::is_open_file);
            files.extend(open.map(|attempt| OpenFile {
                tx_hash: attempt.hash.into(),
                file: attempt.file.unwrap_or_default(),
                inputs: attempt.inputs,
            }));
        }
        files.sort_by(|one, other| one.file.cmp(&other.file));
        Ok(files)
    }

    /// The signed file called `name` as a payment, once its inputs and destinations have passed this chain's
    /// checks. An `id` is tied to it, unless either has another already. After an error of kind
    /// `Unsettled`, import the same file again.
    pub fn import(
        self,
        name: &str,
        file: &TxFile,
        id: Option<&PaymentId>,
        allow_unknown_lock: bool,
    ) -> Result<Payment<'w, Signed>> {
        let tx = file.draft.finish()?;
        let ours = self.view().network();
        ensure!(
            file.network == *ours,
            Refused,
            "the file is for {}, and the node is on {ours}",
            file.network
        );
        file.check_locks(self.codes.registry)?;
        let payer = payer_hash(&payer_of(&file.draft.groups()[0].owner));
        let inputs = file.draft.inputs();
        let net = delegated::net(&top_up::net(&tx, inputs), inputs);
        let identity = Identity::of_transaction(payer, &net);
        let prepare = |run: &mut Run| {
            run.file = Some(name.into());
            run.prepare_file(&file.draft, &tx, allow_unknown_lock)
        };
        Ok(Run::begin(self, self.purpose, &identity, id, prepare)?.at(Signed(())))
    }
}

impl Run<'_> {
    /// Whether a new file is another attempt at the payment that it replaces, as for a higher fee.
    pub(super) fn is_same_payment(&self, replaced: &Entry) -> bool {
        let record = &replaced.record;
        let are_other_ids = self.id.is_some() && record.id.is_some();
        self.identity.matches(record) && !are_other_ids
    }

    /// Makes the new file spend the anchor of the one that it replaces.
    pub(super) fn take_place_of(
        &mut self,
        replaced: &Entry,
        rival: Option<Rival>,
    ) -> Result<Option<Rival>> {
        let record = &replaced.record;
        if !self.parts.is_empty() {
            return Ok(rival);
        }
        let is_joined = self.frees(record);
        self.amended.push(record.clone());
        if is_joined {
            return Ok(rival);
        }
        let is_unsent = record.stage == Stage::Built && replaced.fate == Fate::Missing;
        if !is_unsent {
            return Err(Problem::NotReplaceable(replaced.hash().into()).into());
        }
        let anchor = Some(record.anchor.clone());
        ensure!(
            rival.as_ref().is_none_or(|it| it.anchor == anchor),
            Refused,
            "{} already has a file that spends other cells than the one to be replaced",
            self.id_in_words()
        );
        Ok(rival.or(Some(Rival {
            anchor,
            ..Rival::default()
        })))
    }

    /// A second file for one payee may be a correction or another payment, and only its user knows.
    pub(super) fn compare_with_files(
        &mut self,
        backlog: &Backlog,
        passed_over: &[(OutPoint, Reason)],
    ) -> Result<()> {
        let Some(draft) = self.plan.drafts.first() else {
            return Ok(());
        };
        let inputs: HashSet<&OutPoint> = draft.inputs().iter().map(|it| &it.out_point).collect();
        let payees = payees_of(draft);
        let is_payee = |lock: Script| payees.contains(&lock);
        let payers_cells: HashSet<&OutPoint> = passed_over.iter().map(|(cell, _)| cell).collect();
        let mut remarks = Vec::new();
        for entry in backlog.entries.iter().filter(|it| !self.frees(&it.record)) {
            let record = &entry.record;
            let cells = entry.held_cells();
            let is_settled = entry.fate.at_node().is_some() && record.stage != Stage::Open;
            if cells.is_empty() || is_settled || record.stage == Stage::Cancelled {
                continue;
            }
            if cells.iter().any(|cell| inputs.contains(cell)) {
                remarks.push(Remark::Conflicts(entry.as_other()));
                continue;
            }
            let has_payee = match record.newest().view() {
                Some(tx) => tx.outputs().into_iter().any(|it| is_payee(it.lock())),
                // An imported file's payees are not known.
                None => cells.iter().any(|cell| payers_cells.contains(cell)),
            };
            let is_equal = self.identity.matches(record);
            let is_alike = is_equal || (has_payee && record.is_of(&self.identity.payer));
            let replaces_one = !self.amended.is_empty();
            if is_alike && !replaces_one && self.id.is_none() {
                return Err(Problem::SamePayee(entry.as_other()).into());
            }
            if is_equal {
                remarks.push(Remark::Repeats(entry.as_other()));
            }
        }
        self.remarks.extend(remarks);
        Ok(())
    }

    /// Finds the payment that a signed file is an attempt at, and decides whether to send it.
    fn prepare_file(&mut self, draft: &Draft, tx: &TransactionView, allow_unknown: bool) -> Step {
        self.lock_payer()?;
        let (record, is_newly_named) = self.record_of_file(draft)?;
        let sent = record.attempts.iter().rfind(|it| it.is_sent());
        self.open_attempt = sent.map(|it| it.hash.clone());
        self.is_cancelling = record.is_cancellation(&tx.hash());
        let backlog = self.load_backlog(Vec::new())?;
        let entry = Entry::of(self.engine, record).map_err(|it| self.lookup_failed(it))?;
        if !self.is_cancelling {
            refuse_if_cancelled(&entry)?;
        }
        if let Fate::Void(_) = entry.fate {
            self.open_attempt = None;
        }
        let is_built_on = !backlog.dependants(&entry.record).is_empty();
        let is_made = match (&entry.fate, backlog.resend_of(&entry)) {
            (Fate::Committed { .. }, _) => true,
            (Fate::Pooled(hash), _) => *hash == tx.hash() || is_built_on,
            (_, Some(lost)) => lost.hash() == tx.hash() || is_built_on,
            (_, None) => false,
        };
        // Every delegated spend shows at the address that opens it.
        let firsts = draft
            .groups()
            .iter()
            .map(|it| &draft.inputs()[it.indices[0]]);
        let locks = Vec::from_iter(firsts.map(|cell| cell.output.lock()));
        if is_made {
            self.adopt_file(entry, draft, tx)?;
        } else {
            self.check_file(&backlog, &entry, draft, allow_unknown)?;
            self.joinable.push(entry.record);
            if is_newly_named {
                self.rule_out_lost_id(&backlog, &locks, false)?;
            }
            self.plan = draft.clone().into();
        }
        self.note_first_payer(&locks)?;
        if self.is_cancelling {
            let is_its = |it: &Record| is_made && it.attempt(&tx.hash()).is_some();
            self.resends = backlog.resends(is_its, &[]);
        } else {
            self.take_over_lost(&backlog);
        }
        Ok(())
    }

    /// With the file's transaction among its attempts. Also returns whether its id is new.
    fn record_of_file(&mut self, draft: &Draft) -> Result<(Record, bool)> {
        let attempt = Attempt::built(draft);
        let known = self.engine.journal().with_attempt(&attempt.hash);
        let known = known.map_err(store_in_doubt)?;
        let known = known.filter(|record| record.stage != Stage::Found);
        // A file from another store can come out as the very transaction of an order of this one.
        let is_an_orders = |record: &Record| {
            let is_direct = record
                .attempts
                .iter()
                .all(|it| it.is_sent() && it.file.is_none());
            is_direct && record.id.is_none() && record.terms.is_some()
        };
        if known.as_ref().is_some_and(is_an_orders) {
            return Err(Problem::OtherPayment(attempt.hash.into()).into());
        }
        let id = self.id.clone();
        let is_its_id = |it: &&Record| id.iter().all(|id| it.id.as_deref() == Some(id.as_str()));
        if let Some(known) = known.as_ref().filter(is_its_id) {
            return Ok((known.clone(), false));
        }
        match (known, self.named_record()?) {
            (Some(mut known), None) if known.id.is_none() => {
                id.iter().for_each(|id| known.name(id));
                Ok((known, true))
            }
            (Some(_), _) => {
                self.open_attempt = None;
                Err(Problem::OtherPayment(attempt.hash.into()).into())
            }
            (None, Some(mut named)) => {
                if !attempt.inputs.contains(&named.anchor) {
                    self.open_attempt = None;
                    return Err(Problem::OtherTerms(self.id_in_words()).into());
                }
                named.add(attempt);
                Ok((named, false))
            }
            (None, None) => {
                let mut record = Record::new(&self.identity, id.as_ref(), attempt)?;
                // A file does not say under which id it was built.
                if id.is_none() {
                    record.mark_found();
                }
                Ok((record, true))
            }
        }
    }

    /// Keeps the signed transaction and its memos, although it is not sent now.
    fn adopt_file(&mut self, mut entry: Entry, draft: &Draft, tx: &TransactionView) -> Result<()> {
        let record = &mut entry.record;
        if entry.fate.at_node() == Some(&tx.hash()) {
            record.add(Attempt {
                memos: draft.memos().clone(),
                file: self.file.clone(),
                ..Attempt::sent(tx)
            });
        }
        if record.stage == Stage::Built {
            record.stage = Stage::Open;
        }
        if self.purpose == Purpose::Send {
            self.run_lock = self.engine.journal().try_run_lock(record)?;
        }
        self.amended.push(record.clone());
        self.open_attempt = None;
        self.adopt(&entry);
        Ok(())
    }

    fn check_file(
        &self,
        backlog: &Backlog,
        entry: &Entry,
        draft: &Draft,
        allow_unknown: bool,
    ) -> Result<()> {
        let tx = draft.unsigned();
        let inputs = draft.inputs();
        // Two files that are both open here share a cell because their user said so.
        let is_open = entry
            .record
            .attempt(&tx.hash())
            .is_some_and(|it| it.file.is_some());
        for other in &backlog.entries {
            let yields = is_open && other.record.stage == Stage::Built;
            if other.record.uid == entry.record.uid || yields || other.fate.at_node().is_some() {
                continue;
            }
            let held = other.held_cells();
            if let Some(cell) = inputs.iter().find(|it| held.contains(&&it.out_point)) {
                let cell = out_point_to_text(&cell.out_point);
                let holder = other.as_other();
                return Err(Problem::CellHeld { cell, holder }.into());
            }
        }
        let mut destinations = Destinations::new(self.engine.codes, allow_unknown);
        // This very transaction shows that the lock of its inputs can be spent.
        for lock in payees_of(draft) {
            destinations.check(lock)?;
        }
        let parents = backlog.resends(|_| false, &Vec::from_iter(tx.input_pts_iter()));
        (self.engine.view().knowing(&parents)).verify_inputs(inputs, |_| ())
    }
}

/// The locks of its outputs, but for those that it spends from.
fn payees_of(draft: &Draft) -> HashSet<Script> {
    let own: HashSet<Script> = draft.own_inputs().map(|it| it.output.lock()).collect();
    let locks = draft.unsigned().outputs().into_iter().map(|it| it.lock());
    locks.filter(|lock| !own.contains(lock)).collect()
}
