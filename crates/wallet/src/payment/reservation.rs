//! A payment with an id whose attempts are transaction files.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::draft::Draft;
use ckb_types::H256;

use super::PaymentId;
use super::run::Run;
use super::sharing::{self, Purpose};
use crate::Wallet;
use crate::orders::{Order, Plan};

/// It holds the payer's turn until it is dropped.
pub(crate) struct Reservation<'w>(Run<'w>);

impl<'w> Reservation<'w> {
    pub fn begin(wallet: &'w Wallet<'w>, order: &dyn Order, id: &PaymentId) -> Result<Self> {
        sharing::begin(wallet, order, Some(id), Purpose::File).map(Self)
    }

    /// The plan, and the transaction that has made the payment if it is made.
    pub fn outcome(&self) -> (Plan, Option<H256>) {
        (self.0.plan.clone(), self.0.earlier())
    }

    /// Makes a draft an attempt, before any file has it.
    pub fn record(&mut self, draft: &Draft) -> Result<()> {
        let journal = self.0.journal.as_mut().expect("an id has a journal");
        journal.record(draft, None).map(drop)
    }
}
