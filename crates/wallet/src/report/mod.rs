//! What front ends report, as values that serialise to the JSON of the command line.
//!
//! The manual's page on output describes the fields. Amounts of CKB are in shannons.

#![allow(missing_docs)]

mod cells;
mod code;
mod deposits;
mod funds;
mod history;
pub mod ledger;
mod migration;
mod outflow;
mod payment;
mod spreadsheet;
mod statement;
mod vault;

pub use ckb_sphincs_core::report::{
    CellReport, CodeReport, Decimal, LabelReport, PlaceReport, TokenReport, TransactionReport,
};

pub use self::cells::{DueReport, LeftReport, StakeReport};
pub use self::code::{AddressReport, DeploymentReport};
pub use self::deposits::{ArrivalReport, DepositsReport, UndoneReport};
pub use self::funds::{BalanceReport, DaoReport, PendingReport};
pub use self::history::EventReport;
pub use self::migration::MigrationReport;
pub use self::outflow::Outflow;
pub use self::payment::{PaymentReport, Progress};
pub use self::statement::StatementReport;
pub use self::vault::{VaultReport, VaultTerms};
