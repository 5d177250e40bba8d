//! What the user should know before agreeing to a plan.

use std::fmt;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::delegated::OWNER_CELL;
use ckb_sphincs_core::text::{counted, out_point_to_text};
use ckb_types::packed::OutPoint;

use crate::funds::MissingCell;

/// A warning. Those that a front end can have advice for carry their values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// A migration leaves so much in the Nervos DAO, as it was not asked to withdraw.
    StaysInDao(Ckb),
    /// So many deposits are not requested, as they are not near their cycle's end.
    KeepsEarning(usize),
    /// An order for all cells of one type leaves so many to open files.
    HeldBack(usize),
    /// A sweep leaves the holder a plain cell.
    Kept {
        /// Its capacity.
        amount: Ckb,
        /// Whether a withdrawal from the DAO will need it.
        for_dao: bool,
        /// Whether a payment in a token will.
        for_tokens: bool,
    },
    /// An owner is left, or given, a plain cell that opens its delegated cells.
    OwnerCell {
        /// Its capacity.
        amount: Ckb,
        /// The owner.
        address: String,
    },
    /// An owner of delegated cells is left with no plain cell.
    NoOwnerCell {
        /// The owner.
        address: String,
    },
    /// An heir has no plain cell at an address to which something is due.
    HeirHasNoCell(MissingCell),
    /// The payee of a time-locked payment will need a cell of their own.
    PayeeHasNoCell(MissingCell),
    /// A migration takes back these cheques, which the wallet sent and nobody has claimed.
    TakesBack(Vec<OutPoint>),
    /// Any other, whose words are the same in every front end.
    Text(String),
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::StaysInDao(amount) => write!(
                out,
                "{amount} is in the Nervos DAO, and changes its lock only when it is withdrawn"
            ),
            Self::KeepsEarning(deposits) => write!(
                out,
                "this leaves {} earning, as a request is best made near the end of a cycle",
                counted(*deposits, "deposit")
            ),
            Self::HeldBack(cells) => write!(
                out,
                "this is not all: it leaves {} to open files",
                counted(*cells, "cell")
            ),
            Self::Kept {
                amount,
                for_dao,
                for_tokens,
            } => {
                let purpose = match (for_dao, for_tokens) {
                    (true, true) => "withdraw from the Nervos DAO and to pay in its tokens",
                    (true, false) => "withdraw from the Nervos DAO",
                    (false, _) => "pay in its tokens",
                };
                write!(out, "{amount} is kept, which the holder needs to {purpose}")
            }
            Self::OwnerCell { amount, address } => write!(
                out,
                "{amount} stays at {address}, as its vaults, deposit addresses and time-locked \
                 payments open only beside a plain cell there"
            ),
            Self::NoOwnerCell { address } => write!(
                out,
                "this leaves no plain cell at {address}. Its vaults, deposit addresses and \
                 time-locked payments cannot be spent until someone sends it {}",
                Ckb(OWNER_CELL)
            ),
            Self::HeirHasNoCell(missing) => missing.fmt(out),
            Self::PayeeHasNoCell(MissingCell { address, .. }) => write!(
                out,
                "{address} has no plain cell, and can spend a time-locked payment only beside one. \
                 Anyone can send it {} by then",
                Ckb(OWNER_CELL)
            ),
            Self::TakesBack(cheques) => write!(
                out,
                "this run takes back {} that the wallet sent and nobody has claimed: {}",
                counted(cheques.len(), "cheque"),
                Vec::from_iter(cheques.iter().map(out_point_to_text)).join(", ")
            ),
            Self::Text(text) => out.write_str(text),
        }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
