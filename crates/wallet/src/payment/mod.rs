//! A payment, as a value that moves through its states.
//!
//! ```text
//! Wallet::begin ─> Planned ─sign─> Signed ─check─> Checked ─send─> Sent ─wait─> Settled ─close
//! ```
//!
//! If an earlier run has already made the payment, it has no drafts, and the same steps only carry
//! that run's receipt along. After an error of kind `Unsettled`, or a crash, begin the same order
//! again with the same store.
//!
//! [`Wallet::begin_shared`] starts a payment that can have an id, and that frees its key once it is
//! sent. [`Payment::follow`] stands in for `wait`, to return sooner or later than the first block.

mod earlier;
mod entry;
mod flight;
mod follow;
mod id;
mod journal;
mod lineage;
mod outbox;
mod planning;
mod reservation;
mod run;
mod sharing;
mod status;
mod trace;
mod verified;

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::{Error, Result, ensure};
use ckb_types::H256;

use self::flight::Flight;
pub use self::follow::Followed;
pub use self::id::PaymentId;
pub(crate) use self::planning::plan_unclaimed;
pub(crate) use self::reservation::Reservation;
pub use self::status::{State, Status};
pub(crate) use self::trace::{Trace, keep_memos};
pub use self::verified::Verified;

use self::run::{Run, Underway};
use crate::Wallet;
use crate::orders::{Order, Plan};

/// An order being carried out. Unless it is shared, it holds its payer's turn until it is dropped.
#[must_use = "a payment is finished by `close`"]
pub struct Payment<'w, State> {
    run: Run<'w>,
    state: State,
}

/// Its transactions are built.
pub struct Planned(());
/// They have their signatures.
pub struct Signed(());
/// They have passed the node's verifier here, and can be reviewed.
pub struct Checked(Vec<(Verified, Review)>);
/// The last is on its way, and any before it are committed.
pub struct Sent<'w>(Option<Underway<'w>>);
/// All are committed.
pub struct Settled(());

/// A committed transaction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Receipt {
    /// Its hash.
    pub tx_hash: H256,
    /// The number of its block.
    pub block: u64,
    /// What it does. There is none for a transaction that an earlier run sent.
    pub review: Option<Review>,
}

impl Wallet<'_> {
    /// Waits for the payer's turn, finds out what became of any earlier attempt at the same order,
    /// and plans what is still to be done.
    pub fn begin(&self, order: &dyn Order) -> Result<Payment<'_, Planned>> {
        Ok(Run::begin(self, order)?.at(Planned(())))
    }

    /// Plans an order for a dry run. It can be signed and checked, and not sent.
    pub fn preview(&self, order: &dyn Order) -> Result<Payment<'_, Planned>> {
        Ok(Run::preview(self, self.plan(order)?).at(Planned(())))
    }

    /// A draft that was signed elsewhere. Its hash is fixed, so it cannot pay twice.
    pub(crate) fn adopt(&self, draft: Draft) -> Payment<'_, Signed> {
        Run::unrecorded(self, draft.into(), None).at(Signed(()))
    }

    /// The same, when it turns out to be committed.
    pub(crate) fn adopt_committed(&self, tx_hash: H256, block: u64) -> Payment<'_, Signed> {
        let receipt = Receipt {
            tx_hash,
            block,
            review: None,
        };
        Run::unrecorded(self, Plan::default(), Some(receipt)).at(Signed(()))
    }
}

impl<State> Payment<'_, State> {
    /// What this run is to do.
    pub fn plan(&self) -> &Plan {
        &self.run.plan
    }

    /// The transactions that are committed so far, an earlier run's first.
    pub fn receipts(&self) -> &[Receipt] {
        &self.run.receipts
    }

    /// Where the record is that makes a rerun find this payment.
    pub fn record(&self) -> Option<String> {
        self.run.record_place()
    }

    /// Adds to an error what is committed all the same.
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
        let wallet = self.run.wallet;
        crate::checks::rehearse_own_outputs(wallet.codes(), signers, &self.run.plan.drafts)
            .map_err(|error| self.explain(error))?;
        if !self.run.plan.drafts.is_empty() {
            wallet.view().progress("Signing");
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
    /// Runs every script locally.
    pub fn check(self) -> Result<Payment<'w, Checked>> {
        let (wallet, drafts) = (self.run.wallet, &self.run.plan.drafts);
        if !drafts.is_empty() {
            wallet.view().progress("Running the scripts locally");
        }
        let check = |draft| {
            let verified = wallet.verify(draft)?;
            let review = wallet.review(draft, &verified)?;
            Ok((verified, review))
        };
        let checked = drafts.iter().map(check).collect::<Result<_>>();
        let checked = checked.map_err(|error| self.explain(error))?;
        Ok(self.run.at(Checked(checked)))
    }
}

impl<'w> Payment<'w, Checked> {
    /// What each transaction does, for the user to approve before [`send`](Self::send).
    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.state.0.iter().map(|(_, review)| review)
    }

    /// Writes each transaction down and sends it, once the one before it is committed.
    pub fn send(self) -> Result<Payment<'w, Sent<'w>>> {
        let (mut run, mut last) = (self.run, None);
        ensure!(!run.is_preview, Refused, "a preview cannot be sent");
        if let Some((id, draft)) = &run.naming {
            run.wallet.name_transaction(id, draft)?;
        }
        for (at, (verified, review)) in self.state.0.into_iter().enumerate() {
            if let Some(underway) = last.take() {
                run.land(underway)?;
            }
            last = Some(run.launch(at, &verified, review)?);
        }
        let mut last = last.or_else(|| run.adopted());
        run.share_key(last.as_mut())?;
        Ok(run.at(Sent(last)))
    }
}

impl<'w> Payment<'w, Sent<'w>> {
    /// Waits for the last transaction's block.
    pub fn wait(self) -> Result<Payment<'w, Settled>> {
        let mut run = self.run;
        if let Some(underway) = self.state.0 {
            run.land(underway)?;
        }
        Ok(run.at(Settled(())))
    }
}

impl Payment<'_, Settled> {
    /// Strikes the payment out. Call it once the receipts are safely reported or stored: from then
    /// on, the same order is a new payment.
    ///
    /// If it fails, the next equal order would be taken for this one. The error is `Unsettled`, so
    /// that the caller begins this order again, gets the receipt again, and closes it then.
    pub fn close(self) -> Result<()> {
        self.run.close("committed")
    }
}
