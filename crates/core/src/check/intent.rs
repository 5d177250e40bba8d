//! What the caller allows a transaction to do.

use std::collections::BTreeMap;

use ckb_types::H256;
use ckb_types::packed::OutPoint;

use crate::fee::Fees;

/// The losses that the caller means. The default allows a fee of 1 CKB, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Intent {
    /// The highest fee, in shannons.
    pub max_fee: u64,
    /// The most base units that may be burnt, by the token's type hash.
    pub burn: BTreeMap<H256, u128>,
    /// The positions of outputs that nobody is meant to spend, such as a permanent code cell.
    pub unspendable: Vec<usize>,
    /// The cells that are delegated to the key, and that it is meant to spend.
    pub delegated: Vec<OutPoint>,
}

impl Default for Intent {
    fn default() -> Self {
        Self {
            max_fee: Fees::default().max,
            burn: BTreeMap::new(),
            unspendable: Vec::new(),
            delegated: Vec::new(),
        }
    }
}
