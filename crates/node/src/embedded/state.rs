//! How transactions move between the embedded chain's pool and its blocks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ckb_sphincs_core::{Error, Result, error};
use ckb_sphincs_wallet::chain::{Admission, SyncState};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use super::blocks::Blocks;
use super::pool::{Entry, TxPool};
use super::verify::Verifier;

/// A node's default `max_tx_verify_cycles`. Its pool takes back nothing heavier.
const MAX_CYCLES_TAKEN_BACK: u64 = 70_000_000;

#[derive(Clone, Default)]
pub(super) struct State {
    pub blocks: Blocks,
    pub pool: TxPool,
    /// Why each transaction was last turned away. As on a node, this outlives the pool.
    pub rejections: HashMap<Byte32, String>,
    pub is_paused: bool,
    pub never_replaces: bool,
    pub is_pool_hidden: bool,
    pub sync_state: Option<SyncState>,
    verifier: Verifier,
}

impl State {
    pub fn send(&mut self, tx: &TransactionView) -> Admission {
        let admission = self.admit(tx);
        if let Admission::Refused(cause) | Admission::Contested(cause) = &admission {
            self.rejections.insert(tx.hash(), cause.to_string());
        } else if !self.is_paused {
            self.mine();
        }
        admission
    }

    /// Makes a block of all that the pool has ready.
    pub fn mine(&mut self) {
        let ready = self.pool.ready(&self.blocks);
        self.push(&ready);
    }

    /// Makes a block of one transaction, whatever the pool has.
    pub fn commit(&mut self, tx: &TransactionView) -> Result<()> {
        let no_pool = TxPool::default();
        let resolved = Verifier::resolve(tx, &self.blocks, &no_pool)?;
        self.verifier.verify(&resolved, &self.blocks)?;
        self.push(std::slice::from_ref(tx));
        Ok(())
    }

    /// Moves to other blocks, and updates the pool as a node does.
    pub fn switch_to(&mut self, blocks: Blocks) {
        let old = std::mem::replace(&mut self.blocks, blocks);
        let pairs = old.all.iter().zip(&self.blocks.all);
        let fork = pairs.take_while(|(a, b)| Arc::ptr_eq(a, b)).count() as u64;

        let attached = self.blocks.since(fork).map(|(_, it)| it.tx.clone());
        self.forget_committed(&Vec::from_iter(attached));
        let is_stranded =
            |tx: &&TransactionView| tx.header_deps_iter().any(|it| !self.blocks.has_header(&it));
        let stranded = self.pool.transactions().filter(is_stranded);
        let stranded = stranded.map(TransactionView::hash).collect();
        self.evict(stranded, "a block that it depends on is undone");

        for (_, detached) in old.since(fork) {
            self.take_back(&detached.tx);
        }
    }

    /// Drops these transactions and their descendants from the pool, with a reason.
    pub fn evict(&mut self, hashes: Vec<Byte32>, reason: &str) -> Vec<TransactionView> {
        let evicted = self.pool.remove(&self.pool.with_descendants(hashes));
        for tx in &evicted {
            self.rejections.insert(tx.hash(), reason.into());
        }
        evicted
    }

    fn push(&mut self, transactions: &[TransactionView]) {
        self.blocks.push(transactions, 0);
        self.forget_committed(transactions);
    }

    fn forget_committed(&mut self, transactions: &[TransactionView]) {
        let hashes = transactions.iter().map(TransactionView::hash);
        self.pool.remove(&hashes.collect());
        for tx in transactions {
            self.evict(self.pool.rivals_of(tx), "one of its cells is spent");
        }
    }

    fn admit(&mut self, tx: &TransactionView) -> Admission {
        if self.pool.get(&tx.hash()).is_some() {
            return Admission::Taken;
        }
        let rejected = |cause: Error| error!(Rejected, "{cause}");
        let resolved = match Verifier::resolve(tx, &self.blocks, &self.pool) {
            Ok(resolved) => resolved,
            Err(cause) => return Admission::Contested(rejected(cause)),
        };
        let entry = match self.verifier.verify(&resolved, &self.blocks) {
            Ok(cost) => Entry {
                tx: tx.clone(),
                fee: cost.fee,
            },
            Err(cause) => return Admission::Refused(rejected(cause)),
        };
        let replaced = if self.never_replaces && !self.pool.rivals_of(tx).is_empty() {
            Err(error!(Rejected, "the pool is spending one of its cells"))
        } else {
            self.pool.replaced_by(&entry, &self.blocks)
        };
        match replaced {
            Ok(replaced) => {
                self.replace(replaced, entry);
                Admission::Taken
            }
            Err(cause) => {
                self.pool.set_aside(entry.tx);
                Admission::Contested(cause)
            }
        }
    }

    fn replace(&mut self, replaced: HashSet<Byte32>, entry: Entry) {
        let reason = format!("replaced by transaction {:#x}", entry.tx.hash());
        let replaced = self.evict(Vec::from_iter(replaced), &reason);
        self.pool.add(entry);

        let inputs = replaced.iter().flat_map(TransactionView::input_pts_iter);
        let freed: HashSet<OutPoint> = inputs.filter(|it| !self.pool.spends(it)).collect();
        let recovered = self.pool.take_waiting_for(&freed);
        for tx in replaced {
            self.pool.set_aside(tx);
        }
        for tx in recovered {
            self.admit(&tx);
        }
    }

    /// A node records no reason when it does not take a transaction back.
    fn take_back(&mut self, tx: &TransactionView) {
        if self.pool.rivals_of(tx).is_empty()
            && let Ok(resolved) = Verifier::resolve(tx, &self.blocks, &self.pool)
            && let Ok(cost) = self.verifier.verify(&resolved, &self.blocks)
            && cost.cycles <= MAX_CYCLES_TAKEN_BACK
        {
            self.pool.add(Entry {
                tx: tx.clone(),
                fee: cost.fee,
            });
        }
    }
}
