//! A chain in memory that behaves as a node does.

mod answers;
mod blocks;
mod pool;
pub mod sample;
mod state;
mod verify;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ckb_chain_spec::ChainSpec;
use ckb_resource::Resource;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_wallet::chain::{ChainInfo, SyncState};
use ckb_types::bytes::Bytes;
use ckb_types::core::{BlockView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, CellInput, CellOutput, OutPoint};

use self::pool::TxPool;
use self::state::State;

/// The genesis block of a dev chain, which holds the real system scripts.
static GENESIS: LazyLock<BlockView> = LazyLock::new(|| {
    ChainSpec::load_from(&Resource::bundled("specs/dev.toml".into()))
        .and_then(|spec| spec.build_genesis())
        .expect("ckb bundles a valid dev spec")
});

fn info() -> ChainInfo {
    ChainInfo::new(Network(GENESIS.hash().into()))
}

/// A dev chain in memory, for demos and tests. It keeps live cells, enforces capacity, size,
/// fee and time locks, and runs every script in the node's verifier. A clone is a separate chain.
///
/// It commits each transaction at once, until it is [paused](Self::pause). Transactions then wait
/// in a pool, where they can build on each other, and replace each other for a higher fee.
pub struct EmbeddedChain(Mutex<State>);

impl Default for EmbeddedChain {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

impl Clone for EmbeddedChain {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.state().clone()))
    }
}

impl EmbeddedChain {
    /// A chain with only its genesis block.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same, with a genesis block of this date, in seconds since 1970.
    pub fn starting_at(date: u64) -> Self {
        let mut state = State::default();
        state.blocks.first_timestamp = date * 1000;
        for tx in GENESIS.transactions() {
            state.blocks.push(&[tx], 0);
        }
        Self(Mutex::new(state))
    }

    /// Makes a cell out of nothing, as if a transaction with the cell deps `deps` had made it.
    pub fn issue(&self, output: CellOutput, data: Bytes, deps: &[CellDep]) -> OutPoint {
        let blocks = &mut self.state().blocks;
        let unique = OutPoint::new(Byte32::zero(), blocks.all.len() as u32);
        let tx = TransactionView::new_advanced_builder()
            .input(CellInput::new(unique, 0))
            .cell_deps(deps.to_vec())
            .output(output)
            .output_data(data)
            .build();
        let out_point = OutPoint::new(tx.hash(), 0);
        blocks.push(&[tx], 0);
        out_point
    }

    /// Commits `tx` with no check, as if the chain had the code of its scripts.
    pub fn insert(&self, tx: &TransactionView) {
        self.state().blocks.push(std::slice::from_ref(tx), 0);
    }

    /// The block with this number. It has no mining reward.
    pub fn block(&self, number: u64) -> Option<BlockView> {
        Some(self.state().blocks.all.get(number as usize)?.view())
    }

    /// Lets time pass, and makes a block with nothing in it.
    pub fn skip_epochs(&self, epochs: u16) {
        self.state().blocks.push(&[], epochs.into());
    }

    /// From now on, transactions wait in the pool until a block is [mined](Self::mine).
    pub fn pause(&self) {
        self.state().is_paused = true;
    }

    /// Mines what waits, and commits at once again.
    pub fn resume(&self) {
        let mut state = self.state();
        state.is_paused = false;
        if !state.pool.hashes().is_empty() {
            state.mine();
        }
    }

    /// Makes so many blocks. The first takes all that is in the pool and lacks no parent.
    pub fn mine(&self, blocks: u64) {
        let mut state = self.state();
        for _ in 0..blocks {
            state.mine();
        }
    }

    /// Commits `tx` alone, as another miner might. Its rivals in the pool are rejected.
    pub fn commit(&self, tx: &TransactionView) -> Result<()> {
        self.state().commit(tx)
    }

    /// Loses the pool, as a node does that crashes.
    pub fn clear_pool(&self) {
        self.state().pool = TxPool::default();
    }

    /// Drops a transaction and its descendants from the pool, and leaves no word of them.
    pub fn remove(&self, tx_hash: &Byte32) {
        let pool = &mut self.state().pool;
        pool.remove(&pool.with_descendants(vec![tx_hash.clone()]));
    }

    /// Drops a transaction and its descendants from the pool, and reports them as rejected.
    pub fn evict(&self, tx_hash: &Byte32, reason: &str) {
        self.state().evict(vec![tx_hash.clone()], reason);
    }

    /// Undoes the blocks after `tip` and loses the pool, as a node's `truncate` does.
    pub fn truncate(&self, tip: u64) {
        let mut state = self.state();
        state.blocks.truncate(tip);
        state.pool = TxPool::default();
    }

    /// Puts a fork of empty blocks in place of the last `depth`, and one more.
    ///
    /// As on a node, the pool takes back the transactions of up to 70M cycles. It also keeps those
    /// whose parent is lost, though no block can take them.
    pub fn reorganise(&self, depth: u64) {
        let mut state = self.state();
        let mut fork = state.blocks.clone();
        let tip = fork.tip().number();
        fork.truncate(tip.saturating_sub(depth));
        while fork.tip().number() <= tip {
            fork.push(&[], 0);
        }
        state.switch_to(fork);
    }

    /// A separate node that lacks the last `blocks` blocks, and has an empty pool.
    pub fn behind(&self, blocks: u64) -> Self {
        let copy = self.clone();
        let tip = copy.state().blocks.tip().number();
        copy.truncate(tip.saturating_sub(blocks));
        copy
    }

    /// Takes the blocks of `other` in place of its own, and updates its pool as a node does.
    pub fn catch_up(&self, other: &Self) {
        let blocks = other.state().blocks.clone();
        self.state().switch_to(blocks);
    }

    /// Whether a higher fee replaces a transaction in the pool. At first it does.
    pub fn set_replacement(&self, is_allowed: bool) {
        self.state().never_replaces = !is_allowed;
    }

    /// Whether it keeps the list of its pool to itself, as public nodes do. At first it does not.
    pub fn set_pool_hidden(&self, is_hidden: bool) {
        self.state().is_pool_hidden = is_hidden;
    }

    /// What it says of how far it has come. At first it says nothing, as a dev chain does.
    pub fn set_sync_state(&self, sync_state: Option<SyncState>) {
        self.state().sync_state = sync_state;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
