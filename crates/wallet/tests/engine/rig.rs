//! A chain, a store and a clock that a test can interfere with between any two calls.

use std::cell::{Cell as Slot, RefCell};
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Error, Result};
use ckb_sphincs_node::{EmbeddedChain, MemoryStore};
use ckb_sphincs_wallet::chain::*;
use ckb_sphincs_wallet::clock::Clock;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Checkpoint, Lock, Query, Record, Store};
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

type Hook = Box<dyn FnMut(&Rig, &str) -> Result<()>>;

#[derive(Clone, Default)]
pub struct Rig(Rc<Parts>);

#[derive(Default)]
pub struct Parts {
    pub chain: RefCell<Rc<EmbeddedChain>>,
    pub store: RefCell<MemoryStore>,
    pub now: Slot<Duration>,
    pub max_tx_size: Slot<Option<usize>>,
    /// What the node answers to the next sends, which then do not reach the chain.
    pub answers: RefCell<VecDeque<Result<Admission>>>,
    /// The transactions whose status the node gives as unknown.
    pub hidden: RefCell<HashSet<Byte32>>,
    /// Those that it gives as pending, as a pool can that has lost their parent.
    pub stuck: RefCell<HashSet<Byte32>>,
    /// A transaction that the node shows, and lists as the only spend, although it is in no block.
    pub invented: RefCell<Option<TransactionView>>,
    pub sent: RefCell<Vec<TransactionView>>,
    pub calls: RefCell<Vec<&'static str>>,
    hook: RefCell<Option<Hook>>,
}

impl std::ops::Deref for Rig {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Rig {
    pub fn chain(&self) -> Rc<EmbeddedChain> {
        self.chain.borrow().clone()
    }

    pub fn store(&self) -> MemoryStore {
        self.store.borrow().clone()
    }

    /// Runs `hook` before each call, with its name. Its error is the call's.
    pub fn hook(&self, hook: impl FnMut(&Rig, &str) -> Result<()> + 'static) {
        self.hook.replace(Some(Box::new(hook)));
    }

    /// Runs `event` before the nth call of this name from now, counted from 1.
    pub fn at(&self, name: &'static str, mut nth: usize, event: impl FnOnce(&Rig) + 'static) {
        let mut event = Some(event);
        self.hook(move |rig, call| {
            nth = nth.saturating_sub((call == name).into());
            if let Some(event) = event.take_if(|_| nth == 0) {
                event(rig);
            }
            Ok(())
        });
    }

    pub fn fail(&self, name: &'static str, error: Error) {
        self.hook(move |_, call| {
            if call == name {
                Err(error.clone())
            } else {
                Ok(())
            }
        });
    }

    pub fn behave(&self) {
        self.hook.take();
    }

    pub fn count(&self, name: &str) -> usize {
        self.calls.borrow().iter().filter(|it| **it == name).count()
    }

    fn call(&self, name: &'static str) -> Result<Rc<EmbeddedChain>> {
        self.calls.borrow_mut().push(name);
        // The hook may run a payment of its own, which it must not see.
        if let Some(mut hook) = self.hook.take() {
            let outcome = hook(self, name);
            self.hook.borrow_mut().get_or_insert(hook);
            outcome?;
        }
        Ok(self.chain())
    }
}

impl Ledger for Rig {
    fn info(&self) -> Result<ChainInfo> {
        let mut info = self.chain().info()?;
        info.max_tx_size = self.max_tx_size.get().unwrap_or(info.max_tx_size);
        Ok(info)
    }
    fn sync_state(&self) -> Result<Option<SyncState>> {
        self.chain().sync_state()
    }
    fn secp_dep(&self) -> Result<CellDep> {
        self.chain().secp_dep()
    }
    fn dao_dep(&self) -> Result<CellDep> {
        self.chain().dao_dep()
    }
    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        self.call("live_cell")?.live_cell(out_point)
    }
    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let found = self.call("transactions")?.transactions(hashes)?;
        let invented = |hash: &Byte32| {
            self.invented
                .borrow()
                .clone()
                .filter(|it| it.hash() == *hash)
        };
        Ok(found
            .into_iter()
            .zip(hashes)
            .map(|(tx, hash)| tx.or(invented(hash)))
            .collect())
    }
    fn tip(&self) -> Result<HeaderView> {
        self.call("tip")?.tip()
    }
    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        self.chain().headers(numbers)
    }
    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        self.chain().inclusion(tx_hash)
    }
}

impl Index for Rig {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.call("cells")?.cells(searches)
    }
    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.chain().are_used(searches)
    }
    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.chain().history(lock, limit)
    }
    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        let mut spends = self.call("spends")?.spends(searches)?;
        if let Some(tx) = &*self.invented.borrow() {
            spends.iter_mut().for_each(|it| it.tx_hash = tx.hash());
        }
        Ok(spends)
    }
}

impl Pool for Rig {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        self.call("cell_states")?.cell_states(out_points)
    }
    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        let chain = self.call("send")?;
        self.sent.borrow_mut().push(tx.clone());
        let answer = self.answers.borrow_mut().pop_front();
        let admission = answer.unwrap_or_else(|| chain.send(tx));
        self.call("sent")?;
        admission
    }
    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let chain = self.call("status")?;
        if self.hidden.borrow().contains(hash) {
            return Ok(TxStatus::Unknown);
        }
        if self.stuck.borrow().contains(hash) {
            return Ok(TxStatus::Pending);
        }
        chain.status(hash)
    }
    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>> {
        self.chain().replacement(tx)
    }
    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        self.call("pooled")?.pooled()
    }
}

impl Store for Rig {
    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>> {
        self.call("payments")?;
        self.store().payments(network, query)
    }
    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.store().inputs_of(network, tx_hash)
    }
    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>> {
        self.store().checkpoints(network)
    }
    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        self.store().deployments(network)
    }
    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied> {
        self.call("apply")?;
        let applied = self.store().apply(network, changes);
        self.call("applied")?;
        applied
    }
    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>> {
        self.call("lock")?;
        self.store().try_lock(network, name)
    }
    fn place(&self, network: &Network) -> String {
        self.store().place(network)
    }
}

impl Clock for Rig {
    fn now(&self) -> Duration {
        self.now.get()
    }
    fn sleep(&self, duration: Duration) {
        self.now.set(self.now() + duration);
        let _ = self.call("sleep");
    }
}
