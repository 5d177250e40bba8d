//! The usual ways into the payment engine.

use ckb_sphincs_core::Result;
use ckb_types::H256;

use super::Wallet;
use crate::orders::Order;
use crate::payment::{Build, Engine, Payment, PaymentId, Planned, Status};

impl Wallet<'_> {
    /// The payment engine, which also sends files, cancels, and lists what is not final.
    pub fn payments(&self) -> Engine<'_> {
        Engine::new(self.codes(), &*self.store, self.fees)
    }

    /// Waits for the payer's lock, finds out what became of any earlier attempt at the same order,
    /// and plans what is still to be done.
    pub fn begin(&self, order: &dyn Order) -> Result<Payment<'_, Planned>> {
        self.begin_shared(order, None)
    }

    /// The same. With an `id`, the payment is made once however late it is begun again, and other
    /// orders are refused under that id.
    pub fn begin_shared(
        &self,
        order: &dyn Order,
        id: Option<&PaymentId>,
    ) -> Result<Payment<'_, Planned>> {
        self.payments().begin(order, id)
    }

    /// Begins an order for a dry run. It can be signed and checked, and not sent.
    pub fn preview(&self, order: &dyn Order) -> Result<Payment<'_, Planned>> {
        self.payments().previewing().begin(order, None)
    }

    /// Plans an order for a transaction file. All files under one `id` spend one cell, so that only
    /// one of them can commit.
    pub fn begin_file(&self, order: &dyn Order, id: Option<&PaymentId>) -> Result<Build<'_>> {
        self.payments().begin_file(order, id, None)
    }

    /// Looks a transaction up.
    pub fn status(&self, tx_hash: &H256) -> Result<Status> {
        self.payments().status(&tx_hash.into())
    }

    /// The same for the payment that an id names. There is none while the id is unused. If the
    /// store may have lost it, that is an error of kind `Unsettled`.
    pub fn status_of(&self, id: &PaymentId) -> Result<Option<Status>> {
        self.payments().status_of(id)
    }
}
