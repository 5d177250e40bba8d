//! The payment engine, which makes every order exactly once.
//!
//! ```text
//! Wallet::begin ─> Planned ─sign─> Signed ─check─> Checked ─send─> Sent ─wait─> Settled ─close
//! ```
//!
//! Each transaction is written down before it leaves the process, as an *attempt* at its payment.
//! All attempts at one payment spend one cell, the *anchor*, so at most one commits. A payment is
//! watched until it is [final](FINAL_DEPTH): others keep off its cells, and it is sent again if the
//! node loses it.
//!
//! If an earlier run has already made the payment, it has no drafts, and the same steps only follow
//! that run's transaction. After an error of kind `Unsettled`, or a crash, begin the same order
//! again with the same store.

mod assess;
mod backlog;
mod begin;
mod broadcast;
mod cancel;
mod conflict;
mod doubt;
mod id;
mod identity;
mod journal;
mod offline;
mod planning;
mod problem;
mod record;
mod repeat;
mod replace;
mod resume;
mod run;
mod sighting;
mod status;
mod steps;
mod survey;
mod wait;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::memo::Memos;
use ckb_types::core::TransactionView;
use ckb_types::packed::Byte32;

pub use self::assess::FINAL_DEPTH;
pub use self::cancel::{Which, abandon};
pub use self::id::PaymentId;
pub use self::offline::{Build, OpenFile};
pub use self::problem::{Delay, Doubt, Irreplaceable, Other, Problem, Remark};
pub use self::repeat::Repeat;
pub use self::status::{Next, State, Status, Unfinished};
pub use self::steps::{Checked, MAX_DEPTH, Payment, Planned, Receipt, Sent, Settled, Signed};

use self::journal::Journal;
use self::run::Purpose;
use crate::code::Codes;
use crate::funds::Funds;
use crate::orders::{Order, Planner, Rival};
use crate::store::Store;
use crate::view::View;

/// Makes payments, and says what has become of them.
#[derive(Clone, Copy)]
pub struct Engine<'w> {
    codes: Codes<'w>,
    store: &'w dyn Store,
    fees: Fees,
    purpose: Purpose,
}

impl<'w> Engine<'w> {
    pub(crate) fn new(codes: Codes<'w>, store: &'w dyn Store, fees: Fees) -> Self {
        Self {
            codes,
            store,
            fees,
            purpose: Purpose::Send,
        }
    }

    /// For a dry run: the payments that it begins write nothing, and cannot be sent.
    pub fn previewing(self) -> Self {
        let purpose = Purpose::Preview;
        Self { purpose, ..self }
    }

    /// See [`Wallet::begin_shared`](crate::Wallet::begin_shared).
    pub fn begin(self, order: &dyn Order, id: Option<&PaymentId>) -> Result<Payment<'w, Planned>> {
        Ok(begin::begin(self, order, id, self.purpose, None)?.at(Planned(())))
    }

    /// The notes on a transaction's outputs.
    pub(crate) fn memos(self, hash: &Byte32) -> Result<Memos> {
        let record = self.journal().with_attempt(hash)?;
        let memos = record.and_then(|it| Some(it.attempt(hash)?.memos.clone()));
        Ok(memos.unwrap_or_default())
    }

    fn view(self) -> View<'w> {
        self.codes.view
    }

    fn funds(self) -> Funds<'w> {
        Funds::new(self.codes)
    }

    fn journal(self) -> Journal<'w> {
        Journal {
            store: self.store,
            network: self.view().network(),
        }
    }

    fn planner(self, rival: Rival) -> Planner<'w> {
        Planner::new(self.codes, self.fees, rival)
    }

    /// The same, with transactions that the node is yet to be sent.
    fn knowing(mut self, unsent: &'w [TransactionView]) -> Self {
        self.codes.view = self.view().knowing(unsent);
        self
    }
}
