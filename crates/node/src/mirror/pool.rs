//! A copy of the node's pool.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::chain::{Ledger, Pool};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use crate::RpcChain;

/// Anyone can fill a pool. A larger one is not copied.
const MAX_TRANSACTIONS: usize = 5000;

pub(super) struct PoolCopy {
    /// In the node's order.
    pub hashes: Vec<Byte32>,
    pub transactions: HashMap<Byte32, TransactionView>,
    pub spent: HashSet<OutPoint>,
}

impl PoolCopy {
    /// Fetches only what `earlier` lacks. There is none if the pool is hidden or too large, or if a
    /// transaction has just left it, as what has replaced that is not in the list.
    pub fn read(node: &RpcChain, earlier: Option<Self>) -> Result<Option<Self>> {
        let Some(hashes) = node.pooled()?.filter(|it| it.len() <= MAX_TRANSACTIONS) else {
            return Ok(None);
        };
        let mut earlier = earlier.map(|it| it.transactions).unwrap_or_default();
        let staying = hashes.iter().filter_map(|it| earlier.remove_entry(it));
        let mut transactions = HashMap::from_iter(staying);
        let mut new = hashes.clone();
        new.retain(|it| !transactions.contains_key(it));
        for (hash, tx) in new.iter().zip(node.transactions(&new)?) {
            let Some(tx) = tx.filter(|tx| tx.hash() == *hash) else {
                return Ok(None);
            };
            transactions.insert(tx.hash(), tx);
        }
        let inputs = transactions.values().flat_map(|tx| tx.input_pts_iter());
        Ok(Some(Self {
            spent: inputs.collect(),
            hashes,
            transactions,
        }))
    }
}
