//! A payment, as a value that moves through its states.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::{Error, Result, ensure};
use ckb_types::H256;
use ckb_types::core::TransactionView;

use super::run::{Part, Purpose, Run};
use super::{Engine, Remark, Status};
use crate::checks::{rehearse_own_outputs, scripts};
use crate::funds::Funds;
use crate::orders::{Plan, Timing};

/// The greatest depth that a front end offers to wait for.
pub const MAX_DEPTH: u64 = 100_000;

/// An order being carried out. It holds its payer's lock until it is sent or dropped.
#[must_use = "a payment is finished by `close`"]
pub struct Payment<'w, State> {
    pub(super) run: Run<'w>,
    pub(super) state: State,
}

/// Its transactions are built.
pub struct Planned(pub(super) ());
/// They have their signatures.
pub struct Signed(pub(super) ());
/// They have passed the node's verifier here, and can be reviewed.
pub struct Checked(Vec<(TransactionView, Review)>);
/// The last is on its way, and any before it are committed.
pub struct Sent(());
/// The node has them all, at the depth that was asked for.
pub struct Settled(());

/// A committed transaction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Receipt {
    /// Its hash.
    pub tx_hash: H256,
    /// The number of its block.
    pub block: u64,
    /// What it does. There is none for a transaction that an earlier run made.
    pub review: Option<Review>,
}

impl<State> Payment<'_, State> {
    /// What this run is to do.
    pub fn plan(&self) -> &Plan {
        &self.run.plan
    }

    /// What the user should know of earlier attempts and other payments.
    pub fn remarks(&self) -> &[Remark] {
        &self.run.remarks
    }

    /// Each transaction so far, and what it does unless an earlier run made it.
    pub fn transactions(&self) -> Vec<(Status, Option<&Review>)> {
        let parts = self.run.parts.iter();
        (parts.map(|part| (part.entry.status(), part.own_review()))).collect()
    }

    /// Those of them that are committed.
    pub fn receipts(&self) -> Vec<Receipt> {
        let receipt = |(status, review): (Status, Option<&Review>)| {
            Some(Receipt {
                block: status.block?,
                tx_hash: status.tx_hash,
                review: review.cloned(),
            })
        };
        self.transactions()
            .into_iter()
            .filter_map(receipt)
            .collect()
    }

    /// The newest transaction that an earlier run made for this payment, if this run follows one.
    pub fn earlier(&self) -> Option<Status> {
        let is_earlier = |part: &&Part| part.review.is_none();
        let part = self.run.parts.iter().rfind(is_earlier)?;
        Some(part.entry.status())
    }

    /// Whether it has nothing to send, and follows nothing of an earlier run.
    pub fn is_idle(&self) -> bool {
        self.run.plan.drafts.is_empty() && self.earlier().is_none()
    }

    /// Whether it ends a payment, and makes none.
    pub fn is_cancellation(&self) -> bool {
        self.run.is_cancelling
    }

    /// Whether [`send`](Payment::send) would do what no earlier run of this payment was agreed to.
    pub fn needs_consent(&self) -> bool {
        let run = &self.run;
        let is_own = |tx: &TransactionView| {
            let mut records = run.parts.iter().map(|part| &part.entry.record);
            records.any(|record| record.attempt(&tx.hash()).is_some())
        };
        let cancels = run.is_cancelling && !run.amended.is_empty();
        !run.plan.drafts.is_empty() || !run.resends.iter().all(is_own) || cancels
    }

    /// Refuses to request the withdrawal of a deposit that is not near its cycle's end, unless the
    /// plan allows that.
    fn check_timing(&self) -> Result<()> {
        if self.run.plan.timing == Timing::Now {
            return Ok(());
        }
        let checked = Funds::new(self.run.engine.codes).check_request_times(&self.run.plan.drafts);
        checked.map_err(|error| self.explain(error))
    }

    /// Makes an error `Unsettled` while any attempt can commit, and says what is committed.
    pub fn explain(&self, error: Error) -> Error {
        self.run.explain(error)
    }
}

impl<'w> Payment<'w, Planned> {
    /// Signs with one key.
    pub fn sign(self, signer: &dyn Signer) -> Result<Payment<'w, Signed>> {
        self.sign_with(&[signer])
    }

    /// Has each key sign where it has a part. Together they must be enough.
    pub fn sign_with(mut self, signers: &[&dyn Signer]) -> Result<Payment<'w, Signed>> {
        let identities: Vec<_> = signers.iter().map(|signer| signer.identity()).collect();
        if !self.run.plan.drafts.is_empty() {
            let engine = self.run.engine;
            let rehearsed = rehearse_own_outputs(engine.codes, signers, &self.run.plan.drafts);
            rehearsed.map_err(|error| self.explain(error))?;
            engine.view().progress("Signing");
        }
        let signed = self.run.plan.drafts.iter_mut().try_for_each(|draft| {
            for (signer, identity) in signers.iter().zip(&identities) {
                if signers.len() == 1 || draft.slots_of(identity).is_ok() {
                    draft.sign(*signer)?;
                }
            }
            draft.finish().map(drop)
        });
        signed.map_err(|error| self.explain(error))?;
        Ok(self.run.at(Signed(())))
    }
}

impl<'w> Payment<'w, Signed> {
    /// Says when an [imported](Engine::import) file may request a deposit's withdrawal. The default
    /// is near the end of its cycle. An order has its own timing.
    pub fn requesting(mut self, timing: Timing) -> Self {
        self.run.plan.timing = timing;
        self
    }

    /// Runs every script locally, and refuses an untimely request of a withdrawal.
    pub fn check(self) -> Result<Payment<'w, Checked>> {
        let engine = self.run.engine;
        let drafts = &self.run.plan.drafts;
        if !drafts.is_empty() {
            engine.view().progress("Running the scripts locally");
        }
        let checked = drafts.iter().map(|draft| engine.verify(draft));
        let checked = checked.collect::<Result<_>>();
        let checked = checked.map_err(|error| self.explain(error))?;
        self.check_timing()?;
        Ok(self.run.at(Checked(checked)))
    }
}

impl<'w> Payment<'w, Checked> {
    /// What each transaction does, for the user to approve before [`send`](Self::send).
    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.state.0.iter().map(|(_, review)| review)
    }

    /// Sends again what the node has lost of the payer's. Then it writes each new transaction down
    /// and sends it, once the one before it is committed.
    pub fn send(self) -> Result<Payment<'w, Sent>> {
        ensure!(
            self.run.purpose == Purpose::Send,
            Refused,
            "a preview cannot be sent"
        );
        // The user's question can have been open for hours.
        self.check_timing()?;
        let mut run = self.run;
        let sent = run.remember_symbols().and_then(|()| run.send(self.state.0));
        sent.map_err(|error| run.explain(error))?;
        Ok(run.at(Sent(())))
    }
}

impl<'w> Payment<'w, Sent> {
    /// Waits for the last transaction's block.
    pub fn wait(self) -> Result<Payment<'w, Settled>> {
        self.follow(1)
    }

    /// Waits until each transaction is `depth` blocks deep, or with 0, until the node has it. If a
    /// reorganisation undoes one, it is sent again and the count starts anew.
    pub fn follow(self, depth: u64) -> Result<Payment<'w, Settled>> {
        let mut run = self.run;
        run.wait(depth).map_err(|error| run.explain(error))?;
        Ok(run.at(Settled(())))
    }
}

impl Payment<'_, Settled> {
    /// The transaction that speaks for all: the last that is in no block, or else the last.
    pub fn least_advanced(&self) -> Option<Status> {
        let statuses = self.run.parts.iter().map(|part| part.entry.status());
        statuses.rev().min_by_key(|status| status.block.is_some())
    }

    /// How often a transaction was seen to leave its block.
    pub fn reorganisations(&self) -> u32 {
        self.run.reorganisations
    }

    /// Call it once the transactions are safely reported or stored. From then on the same order is
    /// a new payment, unless it has the same id, or the node loses this one.
    ///
    /// If it fails, the next equal order would be taken for this one. The error is `Unsettled`, so
    /// that the caller begins this order again, gets the receipt again, and closes it then.
    pub fn close(self) -> Result<()> {
        self.run.close()
    }
}

impl Engine<'_> {
    /// Checks a fully signed draft's size and fee, and runs its scripts with the chain's code.
    fn verify(self, draft: &Draft) -> Result<(TransactionView, Review)> {
        let view = self.view();
        let tx = draft.finish()?;
        let size = tx.data().serialized_size_in_block();
        let limit = view.info.max_tx_size;
        ensure!(
            size <= limit,
            Refused,
            "{size} bytes are over the node's limit of {limit}"
        );
        self.fees.check(draft.fee(), size, view.info.min_fee_rate)?;
        let deps = scripts::resolve_deps(tx.cell_deps(), |cell| view.chain.live_cell(cell))?;
        let limit = view.info.max_cycles;
        let cycles = scripts::run(&tx, draft.inputs(), &deps, draft.facts(), limit)
            .map_err(|cause| cause.about("the transaction fails when it is run locally"))?;
        let mut review = self.codes.review_of(draft)?;
        review.size = size;
        review.cycles = Some(cycles);
        Ok((tx, review))
    }
}
