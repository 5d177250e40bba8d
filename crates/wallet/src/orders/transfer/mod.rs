//! Paying one payee or many, in CKB or in a token. These orders are forms of one `Sending`.

mod accounts;
mod sending;
mod stock;
mod token;

use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::packed::{CellDep, Script};

use self::sending::{Sending, Share};
use super::{Order, Plan, Planner};
use crate::checks::Destination;
use crate::funds::Sources;
use crate::payees::Payee;

/// Pays an amount from plain cells, largest first. Change returns to the largest one's address.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The payer.
    pub from: Sources,
    /// The payee.
    pub to: Destination,
    /// In shannons.
    pub amount: u64,
}

/// Pays an amount of one token. The payer's plain CKB supplies the new cell's capacity and the fee,
/// and failing that, the payer's other cells of the token are merged. A payee's asset account is
/// topped up.
#[derive(Clone, Debug)]
pub struct TokenTransfer {
    /// The payer.
    pub from: Sources,
    /// The payee.
    pub to: Destination,
    /// The hash of the token's type script.
    pub token: H256,
    /// In the token's base units, or none for all of it.
    pub amount: Option<u128>,
    /// Where to look for the token's code first.
    pub type_deps: Vec<CellDep>,
}

/// Pays each payee CKB or a token. Output number n is that of payee number n.
///
/// With one payee it is the same payment as a [`Transfer`] or a
/// [`TokenTransfer`]. Neither the order of the payees nor their memos make it another.
#[derive(Clone, Debug)]
pub struct Payout {
    /// The payer.
    pub from: Sources,
    /// From [`Wallet::payees`](crate::Wallet::payees).
    pub payees: Vec<Payee>,
    /// Where to look for the tokens' code first.
    pub type_deps: Vec<CellDep>,
}

impl Transfer {
    fn sending(&self) -> Sending<'_> {
        Sending {
            from: &self.from,
            shares: vec![Share::new(&self.to, None, Some(self.amount.into()))],
            type_deps: &[],
        }
    }
}

impl TokenTransfer {
    fn sending(&self) -> Sending<'_> {
        Sending {
            from: &self.from,
            shares: vec![Share::new(&self.to, Some(&self.token), self.amount)],
            type_deps: &self.type_deps,
        }
    }
}

impl Payout {
    fn sending(&self) -> Sending<'_> {
        Sending {
            from: &self.from,
            shares: self.payees.iter().map(Share::of).collect(),
            type_deps: &self.type_deps,
        }
    }
}

macro_rules! order_by_sending {
    ($($order:ty),+) => {$(
        impl Order for $order {
            fn payer(&self) -> Vec<u8> {
                self.from.payer()
            }

            fn names(&self) -> Vec<String> {
                self.sending().names()
            }

            fn terms(&self) -> Option<String> {
                Some(self.sending().terms())
            }

            fn locks(&self) -> Vec<Script> {
                self.from.watched_locks()
            }

            fn plan(&self, planner: &Planner) -> Result<Plan> {
                self.sending().plan(planner)
            }
        }
    )+};
}

order_by_sending!(Transfer, TokenTransfer, Payout);
