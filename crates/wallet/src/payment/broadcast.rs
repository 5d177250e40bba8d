//! Writing transactions down, and handing them to the node.

use std::collections::HashMap;

use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result};
use ckb_types::core::TransactionView;
use ckb_types::packed::Byte32;

use super::assess::Fate;
use super::backlog::Entry;
use super::conflict::ancestors;
use super::run::{Part, Run};
use super::{Delay, Problem};
use crate::chain::{Admission, CellState, TxStatus};
use crate::store::{Attempt, ChangeSet, Record};

/// The node's reason for each transaction that it did not take.
pub(super) type Refusals = HashMap<Byte32, Error>;

impl Run<'_> {
    /// Sends the lost transactions, and then each new one once the one before it is committed.
    pub(super) fn send(&mut self, checked: Vec<(TransactionView, Review)>) -> Result<()> {
        if !self.amended.is_empty() {
            (self.engine.journal()).overwrite(&self.amended, ChangeSet::default())?;
        }
        let refusals = self.resend()?;
        for (at, (tx, review)) in checked.into_iter().enumerate() {
            if at > 0 {
                self.wait(1)?;
            }
            for parent in tx.input_pts_iter().map(|input| input.tx_hash()) {
                if let Some(refusal) = refusals.get(&parent).cloned() {
                    let parent = parent.into();
                    return Err(Problem::ParentRefused { parent, refusal }.into());
                }
            }
            let attempt = Attempt {
                memos: self.plan.drafts[at].memos().clone(),
                file: self.file.clone(),
                ..Attempt::sent(&tx)
            };
            self.broadcast(&tx, attempt, review)?;
        }
        // From here on, its record keeps other runs off its cells.
        self.payer_lock = None;
        Ok(())
    }

    /// No refusal is final here, as it can be about the first copy.
    pub(super) fn resend(&mut self) -> Result<Refusals> {
        let view = self.engine.view();
        let mut refusals = Refusals::new();
        for tx in std::mem::take(&mut self.resends) {
            view.ensure_current()?;
            let hash = tx.hash();
            view.progress(&format!("Sending {hash:#x} again, as the node has lost it"));
            // Its cells were free when it was chosen, which can be before a long question.
            let refusal = match self.check_cells(&tx, std::slice::from_ref(&hash)) {
                Ok(false) => continue,
                Ok(true) => match view.chain.send(&tx) {
                    Ok(Admission::Taken) => continue,
                    Ok(Admission::Refused(error) | Admission::Contested(error)) => error,
                    Err(error) => error,
                },
                Err(error) => error,
            };
            view.progress(&format!("The node did not take {hash:#x} ({refusal})"));
            for part in &mut self.parts {
                if part.entry.record.attempt(&hash).is_some() {
                    part.trouble = Some(refusal.clone());
                }
            }
            refusals.insert(hash, refusal);
        }
        Ok(refusals)
    }

    fn broadcast(&mut self, tx: &TransactionView, attempt: Attempt, review: Review) -> Result<()> {
        let view = self.engine.view();
        let journal = self.engine.journal();
        view.progress(&format!("Sending {:#x}", tx.hash()));
        let record = self.record_with(attempt, tx)?;
        let attempts = Vec::from_iter(record.attempts.iter().map(|it| it.hash.clone()));
        let is_due = self.check_cells(tx, &attempts)?;
        view.ensure_current()?;
        let others = ChangeSet {
            ancestors: ancestors(self.engine, &record.anchor)?,
            ..ChangeSet::default()
        };
        let before = journal.current(&record)?;
        self.run_lock = journal.try_run_lock(&record)?.or(self.run_lock.take());
        if let Err(error) = journal.overwrite(std::slice::from_ref(&record), others) {
            // A disk can fail a call and do its work.
            return Err(self.withdraw(&record, before, error));
        }

        let mut part = Part::new(Entry::sending(record), Some(review));
        let admission = if is_due {
            view.chain.send(tx)
        } else {
            Ok(Admission::Taken)
        };
        let refusal = match admission {
            Ok(Admission::Taken) => None,
            Ok(Admission::Refused(error)) => Some((error, true)),
            Ok(Admission::Contested(error)) => Some((error, false)),
            Err(error) => {
                part.trouble = Some(error);
                None
            }
        };
        if let Some((error, is_final)) = refusal {
            self.when_refused(&mut part, tx, before, error, is_final)?;
        }
        self.open_attempt = None;
        self.parts.push(part);
        Ok(())
    }

    /// Whether a transaction is still to be sent. It may push only one of the payment's own
    /// `attempts` out of the pool, and never another payment.
    fn check_cells(&self, tx: &TransactionView, attempts: &[Byte32]) -> Result<bool> {
        let view = self.engine.view();
        let inputs = Vec::from_iter(tx.input_pts_iter());
        let states = view.chain.cell_states(&inputs)?;
        let mut taken = Vec::from_iter(inputs.into_iter().zip(states));
        taken.retain(|(_, state)| *state != CellState::Live);
        if taken.is_empty() {
            return Ok(true);
        }
        for (hash, status) in attempts.iter().zip(view.chain.statuses(attempts)?) {
            match status {
                TxStatus::Committed(_) => return Ok(false),
                TxStatus::Pending if *hash == tx.hash() => return Ok(false),
                TxStatus::Pending => {
                    let replaced = Vec::from_iter(view.transaction(hash)?.input_pts_iter());
                    taken.retain(|(cell, _)| !replaced.contains(cell));
                }
                TxStatus::Unknown | TxStatus::Rejected(_) => {}
            }
        }
        let Some((cell, state)) = taken.first() else {
            return Ok(true);
        };
        let cell = out_point_to_text(cell);
        Err(Error::from(match state {
            CellState::SpentInPool => Problem::CellContested(cell),
            // Behind a balancer, one node can know of the spend and the next not of its maker.
            _ => Problem::CellSpent {
                cell,
                tx_hash: tx.hash().into(),
            },
        }))
    }

    /// The node also refuses a transaction that it has committed, so even a refusal is looked up.
    /// The run goes on if the node has any attempt.
    fn when_refused(
        &self,
        part: &mut Part,
        tx: &TransactionView,
        before: Option<Record>,
        refusal: Error,
        is_final: bool,
    ) -> Result<()> {
        let record = part.entry.record.clone();
        match Entry::of(self.engine, record.clone()) {
            Ok(entry) => part.entry = entry,
            Err(_) => return Err(part.entry.delayed(Delay::NotTaken(refusal)).into()),
        }
        let winner = part.entry.fate.at_node();
        if winner == Some(&tx.hash()) {
            return Ok(());
        }
        let is_too_late = matches!(part.entry.fate, Fate::Committed { .. });
        if is_too_late || (winner.is_some() && !self.is_cancelling) {
            self.engine.view().progress(&format!(
                "Waiting for the earlier attempt, which was not replaced ({refusal})"
            ));
            if is_final && let Some(before) = before {
                (self.engine.journal()).overwrite(&[before], ChangeSet::default())?;
            }
            return Ok(());
        }
        if !is_final {
            return Err(part.entry.delayed(Delay::SetAside(refusal)).into());
        }
        Err(self.withdraw(&record, before, refusal))
    }

    /// Takes back an attempt that has reached no pool, so that no later run sends it.
    pub(super) fn withdraw(
        &self,
        record: &Record,
        before: Option<Record>,
        refusal: Error,
    ) -> Error {
        let journal = self.engine.journal();
        let withdrawn = journal.current(record).and_then(|stored| match before {
            _ if stored == before => Ok(()),
            Some(before) => journal.overwrite(&[before], ChangeSet::default()),
            None => journal.remove(record),
        });
        match withdrawn {
            Ok(()) => refusal,
            Err(cause) => Error::from(Problem::NotWithdrawn { refusal, cause })
                .with_tx_hash((&record.newest().hash).into()),
        }
    }
}
