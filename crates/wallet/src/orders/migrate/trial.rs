//! Moving a small amount first.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::plain_output;
use ckb_types::bytes::Bytes;

use crate::orders::{Order, Plan, Planner, Transfer, exposure};

/// Moves an amount of a secp256k1 wallet's plain CKB under a SPHINCS+ lock.
///
/// Spending publishes a public key. So each address that pays gives up all its plain CKB, and the
/// change goes to an address whose key nobody has seen.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The payment.
    pub transfer: Transfer,
    /// The lock args of an address of the wallet that has never been used. A bare key has none.
    pub unused: Option<[u8; 20]>,
}

impl Order for Trial {
    fn payer(&self) -> Vec<u8> {
        self.transfer.payer()
    }

    fn names(&self) -> Vec<String> {
        self.transfer.names()
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let Transfer { from, to, amount } = &self.transfer;
        let output = (plain_output(&to.lock, *amount), Bytes::new());
        exposure::pay(planner, from, output, self.unused)
    }
}
