//! What front ends report, as values that serialise to the JSON of the command line.
//!
//! The manual's page on output describes the fields. Amounts of CKB are in shannons.

#![allow(missing_docs)]

mod cells;
mod code;
mod funds;
mod history;
pub mod ledger;
mod migration;
mod payment;
mod spreadsheet;
mod statement;

use std::fmt;

use serde::{Serialize, Serializer};

pub use self::cells::{
    CellReport, DueReport, LabelReport, StakeReport, TokenReport, TransactionReport,
};
pub use self::code::{AddressReport, CodeReport, DeploymentReport, PlaceReport};
pub use self::funds::{BalanceReport, DaoReport, PendingReport};
pub use self::history::EventReport;
pub use self::migration::MigrationReport;
pub use self::payment::{PaymentReport, Progress};
pub use self::statement::StatementReport;

/// A number that is serialised as a string, as many parsers round numbers above 2^53.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal<T = u64>(pub T);

impl<T: fmt::Display> Serialize for Decimal<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
