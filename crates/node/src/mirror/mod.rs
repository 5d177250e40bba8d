//! A node's answers, kept in memory and brought up to date with each block.

mod answers;
mod following;
mod known;
mod listings;
mod pool;
mod reading;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::chain::{Index, Ledger};

use self::known::Known;
use self::pool::PoolCopy;
use crate::RpcChain;

/// Of each address, so many transactions are read ahead.
const HISTORY_AHEAD: usize = 10_000;
/// So few that a page's own requests get their turn.
const TRANSACTIONS_AT_A_TIME: usize = 100;

/// A trusted node, for a program that shows the same funds again and again. It sends nothing.
///
/// An address's cells and history are read once. From then on only the pool and the new blocks are
/// read, whenever a [`Wallet`](ckb_sphincs_wallet::Wallet) is opened on it. So open one for each
/// look at the funds. If a block that changed them is undone, everything is read again.
pub struct Mirror {
    node: RpcChain,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    known: Known,
    /// None unless all of the pool was read.
    pool: Option<PoolCopy>,
}

impl Mirror {
    /// Nothing is contacted until it is used.
    pub fn new(node: RpcChain) -> Self {
        let state = Arc::default();
        Self { node, state }
    }

    /// Goes on with what `earlier` knows, if that is a mirror of the same node.
    pub fn take_over(&mut self, earlier: &Self) {
        if self.node.name() == earlier.node.name() {
            self.state = earlier.state.clone();
        }
    }

    /// Reads the older parts of the histories that have been asked for, with the transactions whose
    /// cells they spend. It is for a background thread, and takes no request once it has them.
    pub fn read_ahead(&self) -> Result<()> {
        let locks = self.state().known.listings.shorter_than(HISTORY_AHEAD);
        for lock in locks {
            self.history(&lock, HISTORY_AHEAD)?;
        }
        // The first round tells which parents the second has to read.
        for _ in 0..2 {
            let unread = self.state().known.unread();
            for hashes in unread.chunks(TRANSACTIONS_AT_A_TIME) {
                if self.state().known.is_full() {
                    return Ok(());
                }
                self.transactions(hashes)?;
            }
        }
        Ok(())
    }

    /// A panic can leave a block half applied, so nothing is kept after one.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| {
            let mut state = PoisonError::into_inner(poisoned);
            *state = State::default();
            self.state.clear_poison();
            state
        })
    }
}
