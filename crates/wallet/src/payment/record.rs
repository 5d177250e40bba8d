//! Reading and changing one payment's record.

use ckb_sphincs_core::asset::top_up;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::{Result, random_bytes};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Transaction};
use ckb_types::prelude::*;

use super::PaymentId;
use super::identity::{Identity, first_output_hash, found_key};
use crate::store::{Attempt, AttemptState, Record, Stage};

impl Attempt {
    pub(super) fn sent(tx: &TransactionView) -> Self {
        Self {
            hash: tx.hash(),
            inputs: tx.input_pts_iter().collect(),
            transaction: Some(tx.data().as_bytes()),
            file: None,
            memos: Default::default(),
            state: AttemptState::Sent,
            is_cancellation: false,
        }
    }

    pub(super) fn built(draft: &Draft) -> Self {
        let bare = draft.unsigned().as_advanced_builder();
        Self {
            memos: draft.memos().clone(),
            state: AttemptState::Built,
            ..Self::sent(&bare.set_witnesses(Vec::new()).build())
        }
    }

    pub(super) fn is_live(&self) -> bool {
        self.state != AttemptState::Void
    }

    pub(super) fn is_sent(&self) -> bool {
        self.state == AttemptState::Sent
    }

    /// Whether it is in a file that is neither sent nor abandoned.
    pub(super) fn is_open_file(&self) -> bool {
        self.state == AttemptState::Built && self.file.is_some()
    }

    fn may_top_up(&self) -> bool {
        let mut outputs = self.view().into_iter().flat_map(|tx| tx.outputs());
        outputs.any(|output| top_up::is_account(&output))
    }

    pub(super) fn view(&self) -> Option<TransactionView> {
        let tx = Transaction::from_slice(self.transaction.as_ref()?).ok()?;
        Some(tx.into_view())
    }
}

impl Record {
    pub(super) fn new(identity: &Identity, id: Option<&PaymentId>, first: Attempt) -> Result<Self> {
        let mut uid = [0; 16];
        uid.copy_from_slice(&random_bytes(size_of::<[u8; 16]>())?);
        let mut record = Self {
            uid,
            revision: 0,
            id: None,
            payer: Vec::new(),
            terms: None,
            keys: Vec::new(),
            anchor: OutPoint::null(),
            attempts: Vec::new(),
            stage: Stage::Built,
            is_watched: true,
            is_sealed: true,
        };
        record.identify(identity, id);
        record.add(first);
        Ok(record)
    }

    /// Fills in what an imported or a found record does not know of its order.
    pub(super) fn identify(&mut self, identity: &Identity, id: Option<&PaymentId>) {
        self.payer = identity.payer.clone();
        if identity.terms.is_some() || self.keys.is_empty() {
            self.keys = identity.keys.clone();
        }
        self.terms = identity.terms.clone().or(self.terms.take());
        if let Some(id) = id {
            self.name(id);
        }
    }

    pub(super) fn name(&mut self, id: &PaymentId) {
        self.id = Some(id.as_str().into());
        self.keys.retain(|key| *key != found_key());
    }

    /// Whether it was made by another store, and so may have had an id that this one lacks.
    pub(super) fn is_found(&self) -> bool {
        self.keys.contains(&found_key())
    }

    pub(super) fn mark_found(&mut self) {
        self.keys.push(found_key());
    }

    /// It is never sent again. If it commits all the same, it is an equal order's earlier attempt
    /// only if nobody was told of it.
    pub(super) fn cancel(&mut self) {
        if !matches!(self.stage, Stage::Open | Stage::Cancelled) && self.terms.is_some() {
            self.keys.clear();
        }
        self.stage = Stage::Cancelled;
    }

    /// Gives an order with no terms those of its transaction.
    pub(super) fn describe_by(&mut self, tx: &TransactionView) {
        self.terms = self.terms.take().or(first_output_hash(tx));
    }

    /// Adds an attempt, which sets the anchor if no other can commit. One that is here already
    /// keeps its file, and never goes back from sent to built.
    pub(super) fn add(&mut self, mut attempt: Attempt) {
        if self.live().next().is_none() {
            self.anchor = attempt.inputs[0].clone();
            self.is_sealed = true;
        }
        self.is_watched = true;
        let known = self.attempts.iter_mut().find(|it| it.hash == attempt.hash);
        let Some(earlier) = known else {
            return self.attempts.push(attempt);
        };
        attempt.file = attempt.file.or(earlier.file.take());
        attempt.is_cancellation |= earlier.is_cancellation;
        if earlier.is_sent() && !attempt.is_sent() {
            attempt.state = AttemptState::Sent;
            attempt.transaction = earlier.transaction.take();
        }
        *earlier = attempt;
    }

    pub(super) fn live(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts.iter().filter(|it| it.is_live())
    }

    pub(super) fn attempt(&self, hash: &Byte32) -> Option<&Attempt> {
        self.attempts.iter().find(|it| it.hash == *hash)
    }

    pub(super) fn newest(&self) -> &Attempt {
        let newest = self.live().next_back().or(self.attempts.last());
        newest.expect("a record has an attempt")
    }

    pub(super) fn is_cancellation(&self, hash: &Byte32) -> bool {
        self.attempt(hash).is_some_and(|it| it.is_cancellation)
    }

    /// An imported record that does not know its payer may be anyone's.
    pub(super) fn is_of(&self, payer: &[u8]) -> bool {
        payer.starts_with(&self.payer)
    }

    /// The cells without which it cannot commit. A file with no id is never made anew, so each of
    /// its cells counts. Otherwise an attempt that the store has lost may share only the anchor.
    /// So may the file that replaces a top-up, once someone else has spent the payee's account.
    pub(super) fn needed_cells(&self) -> &[OutPoint] {
        match (&self.attempts[..], self.stage, &self.id) {
            ([only], Stage::Built, None) if !only.may_top_up() => &only.inputs,
            _ => std::slice::from_ref(&self.anchor),
        }
    }

    /// Frees the cells of the files that `is_meant`. A signed copy can still commit.
    pub(super) fn abandon_files(&mut self, is_meant: impl Fn(&Attempt) -> bool) {
        for attempt in &mut self.attempts {
            if attempt.is_open_file() && is_meant(attempt) {
                attempt.file = None;
            }
        }
        if self.stage == Stage::Built && !self.attempts.iter().any(Attempt::is_open_file) {
            self.finish();
        }
    }

    pub(super) fn void(&mut self) {
        for attempt in &mut self.attempts {
            attempt.state = AttemptState::Void;
            attempt.transaction = None;
        }
    }

    /// From now on, an equal order is a new payment.
    pub(super) fn mark_reported(&mut self) {
        self.stage = Stage::Reported;
        if !self.is_watched {
            self.finish();
        }
    }

    /// Stops watching it. An equal order still finds one that was never reported.
    pub(super) fn finish(&mut self) {
        self.is_watched = false;
        for attempt in &mut self.attempts {
            attempt.transaction = None;
        }
        if self.stage == Stage::Undone {
            self.stage = Stage::Reported;
        }
        let keys_are_its_terms = self.is_found() || (self.id.is_some() && self.terms.is_none());
        if self.stage != Stage::Open && !keys_are_its_terms {
            self.keys.clear();
        }
    }
}
