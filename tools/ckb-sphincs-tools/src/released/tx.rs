//! Building and signing transactions. Nothing here does I/O.

use std::fmt;
use std::str::FromStr;

pub use ckb_sphincs_core::cell::Cell;
pub use ckb_sphincs_core::fee::Fees;
pub use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{address, amount, draft};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::Script;

use super::keyfile::SecpKey;
use super::{Error, Result};

/// A chain, known by its genesis hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network(pub H256);

impl Network {
    /// CKB mainnet.
    pub const MAINNET: Self = Self(address::Network::MAINNET.0);
    /// The public testnet.
    pub const TESTNET: Self = Self(address::Network::TESTNET.0);

    /// The full address of a lock script.
    pub fn address(&self, lock: &Script) -> Result<String> {
        Ok(address::Network::from(self).address(lock)?)
    }

    /// The lock script of an address in any of its formats. Refuses one for another network.
    pub fn parse_address(&self, text: &str) -> Result<Script> {
        Ok(address::Network::from(self).parse_address(text)?)
    }
}

impl From<&Network> for address::Network {
    fn from(network: &Network) -> Self {
        Self(network.0.clone())
    }
}

impl fmt::Display for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        address::Network::from(self).fmt(formatter)
    }
}

/// A number of shannons that is read and shown in CKB, never through floating point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ckb(pub u64);

impl FromStr for Ckb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(text.parse::<amount::Ckb>()?.0))
    }
}

impl fmt::Display for Ckb {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        amount::Ckb(self.0).fmt(formatter)
    }
}

/// A transaction with the cells that it spends and the signatures that it has so far.
///
/// A draft always balances, and keeps every type script and all data of its inputs.
#[derive(Clone, Debug)]
pub struct Draft(pub(super) draft::Draft);

impl Draft {
    /// The transaction with placeholders for witnesses. Its hash is final.
    pub fn unsigned(&self) -> &TransactionView {
        self.0.unsigned()
    }

    /// The cells that it spends.
    pub fn inputs(&self) -> &[Cell] {
        self.0.inputs()
    }

    /// Its fee in shannons.
    pub fn fee(&self) -> u64 {
        self.0.fee()
    }

    /// Its size in a block once it is signed. For k-of-n over sets with signatures of different
    /// lengths, this is the most that it can be.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// Signs every group that `key` has a part in, over a message computed here.
    pub fn sign(&mut self, key: &SecretKey) -> Result<()> {
        Ok(self.0.sign(key)?)
    }

    /// Signs the inputs under the default lock of `key`.
    pub fn sign_secp(&mut self, key: &SecpKey) -> Result<()> {
        Ok(self.0.sign(&key.0)?)
    }

    /// The signed transaction. Fails, saying what is missing, if there are too few signatures.
    pub fn finish(&self) -> Result<TransactionView> {
        Ok(self.0.finish()?)
    }
}
