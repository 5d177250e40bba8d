//! Short ways to use a chain.

use std::sync::Arc;

use ckb_sphincs_core::Result;
use ckb_sphincs_node::{MemoryStore, SystemClock};
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::chain::{Admission, Chain, ListedCell, Search};
use ckb_types::core::TransactionView;
use ckb_types::packed::Script;

/// Calls that every chain gets.
pub trait ChainExt: Chain {
    /// Sends a transaction. Unlike `send`, it fails if the pool does not take it.
    fn submit(&self, tx: &TransactionView) -> Result<()> {
        match self.send(tx)? {
            Admission::Refused(error) | Admission::Contested(error) => Err(error),
            _ => Ok(()),
        }
    }

    /// The committed live cells under exactly this lock.
    fn cells_of(&self, lock: &Script) -> Result<Vec<ListedCell>> {
        self.cells(&[Search::exact(lock)])
    }
}

impl<T: Chain + ?Sized> ChainExt for T {}

/// A wallet with an empty store in memory. It never waits.
pub fn memory_wallet<'a>(chain: Arc<impl Chain + 'a>) -> Wallet<'a> {
    let mut wallet = Wallet::new(chain, MemoryStore::default(), SystemClock::new()).unwrap();
    wallet.patience = Default::default();
    wallet
}
