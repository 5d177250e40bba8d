//! A [review](crate::review) as values that serialise to the JSON of the command line.
//!
//! The manual's page on output describes the fields. Amounts of CKB are in shannons.

#![allow(missing_docs)]

mod cells;
mod places;
mod transaction;

use std::fmt;

use serde::{Serialize, Serializer};

pub use self::cells::{CellReport, DaoStep, LabelReport, TokenReport};
pub use self::places::{CodeReport, PlaceReport};
pub use self::transaction::{OthersReport, OutputReport, TransactionReport};

/// A number that is serialised as a string, as many parsers round numbers above 2^53.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal<T = u64>(pub T);

impl<T: fmt::Display> Serialize for Decimal<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
