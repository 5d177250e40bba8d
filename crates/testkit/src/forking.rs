//! A wallet's chain, store and clock, for a run that can be killed between any two of its steps,
//! and for things that happen to the chain while it waits.

use std::cell::{Cell as Slot, RefCell};
use std::rc::Rc;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::{EmbeddedChain, MemoryStore};
use ckb_sphincs_wallet::chain::*;
use ckb_sphincs_wallet::clock::Clock;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Checkpoint, Lock, Query, Record, Store};
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

type Event = Box<dyn FnOnce(&Net)>;

#[derive(Default)]
pub struct Net {
    /// It is paused from the first `rewind` on.
    pub chain: RefCell<EmbeddedChain>,
    pub store: MemoryStore,
    /// The run dies before its next write or send, once so many have been done.
    pub steps_left: Slot<Option<usize>>,
    pub refuses: Slot<bool>,
    now: Slot<Duration>,
    /// Each sleep takes one of these, last first.
    pub events: RefCell<Vec<Event>>,
}

/// The chain, the store and the clock of a wallet.
#[derive(Clone)]
pub struct Link(pub Rc<Net>);

impl Net {
    /// Makes a block, unless the pool is empty.
    pub fn mine(&self) {
        let chain = self.chain.borrow();
        if chain.pooled().unwrap() != Some(Vec::new()) {
            chain.mine(1);
        }
    }

    /// Mines, and then makes empty blocks.
    pub fn bury(&self, blocks: usize) {
        self.mine();
        self.chain.borrow().mine(blocks as u64);
    }

    pub fn snapshot(&self) -> EmbeddedChain {
        self.chain.borrow().behind(0)
    }

    /// Goes back to an earlier chain, with an empty pool.
    pub fn rewind(&self, chain: &EmbeddedChain) {
        let chain = chain.behind(0);
        chain.pause();
        self.chain.replace(chain);
    }

    pub fn clear_pool(&self) {
        self.chain.borrow().clear_pool();
    }

    fn step(&self) {
        let left = self.steps_left.get().map(|it| it.checked_sub(1));
        self.steps_left.set(left.flatten());
        if left == Some(None) {
            std::panic::resume_unwind(Box::new("killed"));
        }
    }
}

impl Ledger for Link {
    fn info(&self) -> Result<ChainInfo> {
        self.0.chain.borrow().info()
    }
    fn sync_state(&self) -> Result<Option<SyncState>> {
        self.0.chain.borrow().sync_state()
    }
    fn secp_dep(&self) -> Result<CellDep> {
        self.0.chain.borrow().secp_dep()
    }
    fn dao_dep(&self) -> Result<CellDep> {
        self.0.chain.borrow().dao_dep()
    }
    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        self.0.chain.borrow().live_cell(out_point)
    }
    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        self.0.chain.borrow().transactions(hashes)
    }
    fn tip(&self) -> Result<HeaderView> {
        self.0.chain.borrow().tip()
    }
    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        self.0.chain.borrow().headers(numbers)
    }
    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        self.0.chain.borrow().inclusion(tx_hash)
    }
}

impl Index for Link {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.0.chain.borrow().cells(searches)
    }
    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.0.chain.borrow().are_used(searches)
    }
    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.0.chain.borrow().history(lock, limit)
    }
    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        self.0.chain.borrow().spends(searches)
    }
}

impl Pool for Link {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        self.0.chain.borrow().cell_states(out_points)
    }

    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        self.0.step();
        if self.0.refuses.get() {
            return Ok(Admission::Refused(error!(Rejected, "the pool is full")));
        }
        let admission = self.0.chain.borrow().send(tx);
        self.0.step();
        admission
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        self.0.chain.borrow().status(hash)
    }

    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>> {
        self.0.chain.borrow().replacement(tx)
    }

    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        self.0.chain.borrow().pooled()
    }
}

impl Store for Link {
    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>> {
        self.0.store.payments(network, query)
    }
    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.0.store.inputs_of(network, tx_hash)
    }
    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>> {
        self.0.store.checkpoints(network)
    }
    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        self.0.store.deployments(network)
    }
    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied> {
        self.0.step();
        self.0.store.apply(network, changes)
    }
    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>> {
        self.0.store.try_lock(network, name)
    }
    fn place(&self, network: &Network) -> String {
        self.0.store.place(network)
    }
}

impl Clock for Link {
    fn now(&self) -> Duration {
        self.0.now.get()
    }

    fn sleep(&self, duration: Duration) {
        self.0.now.set(self.now() + duration);
        let event = self.0.events.borrow_mut().pop();
        event.into_iter().for_each(|event| event(&self.0));
    }
}
