//! Paying one payee or many, in CKB or in a token. These orders are forms of one `Sending`.

mod sending;
mod token;

use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::packed::{CellDep, Script};

use self::sending::{Sending, Share};
use super::{Order, Plan, Planner};
use crate::checks::Destination;
use crate::funds::Sources;
use crate::payees::{Payee, repeats};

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

/// Pays an amount of one token. The payer's plain CKB supplies the new cell's capacity and the fee.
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

/// Pays each payee CKB or one token. Output number n is that of payee number n.
///
/// With one payee it is the same payment as a [`Transfer`] or a
/// [`TokenTransfer`]. Neither the order of the payees nor their memos make it another.
#[derive(Clone, Debug)]
pub struct Payout {
    /// The payer.
    pub from: Sources,
    /// From [`Wallet::payees`](crate::Wallet::payees).
    pub payees: Vec<Payee>,
    /// The hash of the token's type script, or none for CKB.
    pub token: Option<H256>,
    /// Where to look for the token's code first.
    pub type_deps: Vec<CellDep>,
}

impl Transfer {
    fn sending(&self) -> Sending<'_> {
        Sending::new(
            &self.from,
            vec![Share::new(&self.to, Some(self.amount.into()))],
        )
    }
}

impl TokenTransfer {
    fn sending(&self) -> Sending<'_> {
        Sending {
            token: Some(&self.token),
            type_deps: &self.type_deps,
            ..Sending::new(&self.from, vec![Share::new(&self.to, self.amount)])
        }
    }
}

impl Payout {
    fn sending(&self) -> Sending<'_> {
        Sending {
            token: self.token.as_ref(),
            type_deps: &self.type_deps,
            warning: repeats(&self.payees),
            ..Sending::new(&self.from, self.payees.iter().map(Share::of).collect())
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
                self.from.every_lock.clone()
            }

            fn plan(&self, planner: &Planner) -> Result<Plan> {
                self.sending().plan(planner)
            }
        }
    )+};
}

order_by_sending!(Transfer, TokenTransfer, Payout);
