//! Why a transaction is not signed.

use ckb_types::H256;

use crate::report::Decimal;
use crate::{Cause, Error, ErrorKind};

/// The [cause](Error::cause) of a failed check. It serialises with its name in the field `reason`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// Nobody could ever spend an output.
    #[error("output {output} could never be spent: {why}")]
    UnspendableOutput {
        /// Its position.
        output: usize,
        /// What is wrong with its lock.
        why: String,
    },
    /// The fee is higher than the caller allows. Often the change is missing.
    #[error("{}", Cause::FeeOverCap { fee: .fee.0, cap: .cap.0 })]
    FeeOverCap {
        /// In shannons.
        fee: Decimal,
        /// In shannons.
        cap: Decimal,
    },
    /// The outputs hold less of a token than the inputs.
    #[error("{} base units of token {type_hash:#x} would be burnt", .amount.0)]
    TokenBurnt {
        /// The token.
        type_hash: H256,
        /// In base units.
        amount: Decimal<u128>,
    },
    /// The signature would also spend a cell that the caller did not name.
    #[error("input {input} is delegated to this key, so signing also spends cell {out_point}")]
    DelegatedInput {
        /// Its position.
        input: usize,
        /// Its cell.
        out_point: String,
    },
    /// The fee may be over the cap, as what a claim from the DAO has earned is not proved.
    #[error(
        "input {input} claims from the DAO, and its interest could hide a fee: that takes the \
         header deps' headers to rule out, and with several claims the proof of each one's block"
    )]
    UnknownEarnings {
        /// Its position.
        input: usize,
    },
    /// The transaction that made an input was not given.
    #[error(
        "the transaction that made input {input} is needed, as this lock does not sign what its \
         inputs hold"
    )]
    UnprovenInput {
        /// Its position.
        input: usize,
    },
    /// An input's cell is not the one that its transaction made.
    #[error(
        "the cell given for input {input} is not the one that its transaction made: do not use \
         the node that gave it"
    )]
    FalseInput {
        /// Its position.
        input: usize,
    },
}

impl Refusal {
    /// The name that it is serialised with.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::UnspendableOutput { .. } => "unspendable_output",
            Self::FeeOverCap { .. } => "fee_over_cap",
            Self::TokenBurnt { .. } => "token_burnt",
            Self::DelegatedInput { .. } => "delegated_input",
            Self::UnknownEarnings { .. } => "unknown_earnings",
            Self::UnprovenInput { .. } => "unproven_input",
            Self::FalseInput { .. } => "false_input",
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal {
            Refusal::UnprovenInput { .. } => ErrorKind::Input,
            Refusal::FalseInput { .. } => ErrorKind::Verification,
            _ => ErrorKind::Refused,
        };
        Self::caused_by(kind, refusal)
    }
}
