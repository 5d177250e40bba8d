//! The transactions that wait for a block, and a node's rules for replacing them.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::core::{FeeRate, TransactionView};
use ckb_types::packed::{Byte32, OutPoint};

use super::blocks::Blocks;

/// A node's default `min_rbf_rate`.
const REPLACEMENT_RATE: u64 = 1500;
const MAX_REPLACED: usize = 100;

#[derive(Clone)]
pub(super) struct Entry {
    pub tx: TransactionView,
    pub fee: u64,
}

#[derive(Clone, Default)]
pub(super) struct TxPool {
    /// In the order of their arrival. After a reorganisation, a child can be before its parent.
    order: Vec<Byte32>,
    entries: HashMap<Byte32, Entry>,
    spenders: HashMap<OutPoint, Byte32>,
    /// Those that lost a cell to another. They are tried again when a replacement frees one.
    set_aside: Vec<TransactionView>,
}

impl TxPool {
    pub fn hashes(&self) -> &[Byte32] {
        &self.order
    }

    pub fn transactions(&self) -> impl Iterator<Item = &TransactionView> {
        self.order.iter().map(|hash| &self.entries[hash].tx)
    }

    pub fn get(&self, hash: &Byte32) -> Option<&TransactionView> {
        self.entries.get(hash).map(|entry| &entry.tx)
    }

    /// A cell that a transaction in the pool makes, whether or not another spends it.
    pub fn output(&self, out_point: &OutPoint) -> Option<Cell> {
        let tx = self.get(&out_point.tx_hash())?;
        let (output, data) = tx.output_with_data(u32::from(out_point.index()) as usize)?;
        Some(Cell {
            out_point: out_point.clone(),
            output,
            data,
        })
    }

    pub fn spends(&self, out_point: &OutPoint) -> bool {
        self.spenders.contains_key(out_point)
    }

    /// Those that spend one of the inputs of `tx`.
    pub fn rivals_of(&self, tx: &TransactionView) -> Vec<Byte32> {
        let spenders = tx.input_pts_iter().filter_map(|it| self.spenders.get(&it));
        spenders.cloned().collect()
    }

    /// Those of `hashes` that are in the pool, and all that build on them.
    pub fn with_descendants(&self, mut hashes: Vec<Byte32>) -> HashSet<Byte32> {
        let mut found = HashSet::new();
        while let Some(hash) = hashes.pop() {
            if let Some(tx) = self.get(&hash)
                && found.insert(hash)
            {
                let children = tx.output_pts_iter().filter_map(|it| self.spenders.get(&it));
                hashes.extend(children.cloned());
            }
        }
        found
    }

    /// What it takes to push these out.
    pub fn replacement(&self, replaced: &HashSet<Byte32>) -> Replacement {
        Replacement {
            replaced_fees: replaced.iter().map(|hash| self.entries[hash].fee).sum(),
            extra_rate: REPLACEMENT_RATE,
        }
    }

    /// The transactions that `new` pushes out, if the rules let it.
    pub fn replaced_by(&self, new: &Entry, blocks: &Blocks) -> Result<HashSet<Byte32>> {
        let replaced = self.with_descendants(self.rivals_of(&new.tx));
        if replaced.is_empty() {
            return Ok(replaced);
        }
        for input in new.tx.input_pts_iter() {
            let is_confirmed = blocks.live.contains_key(&input);
            let is_inherited = self.spends(&input) && !replaced.contains(&input.tx_hash());
            ensure!(
                is_confirmed || is_inherited,
                Rejected,
                "a replacement spends a further cell that is not committed"
            );
        }
        ensure!(
            replaced.len() <= MAX_REPLACED,
            Rejected,
            "it would replace over {MAX_REPLACED} transactions"
        );
        let size = new.tx.data().serialized_size_in_block() as u64;
        let extra = FeeRate::from_u64(REPLACEMENT_RATE).fee(size).as_u64();
        let least = self.replacement(&replaced).replaced_fees + extra;
        ensure!(
            new.fee >= least,
            Rejected,
            "a replacement must pay {least} shannons, and this pays {}",
            new.fee
        );
        Ok(replaced)
    }

    pub fn add(&mut self, entry: Entry) {
        let hash = entry.tx.hash();
        for input in entry.tx.input_pts_iter() {
            self.spenders.insert(input, hash.clone());
        }
        self.set_aside.retain(|tx| tx.hash() != hash);
        self.order.push(hash.clone());
        self.entries.insert(hash, entry);
    }

    pub fn remove(&mut self, hashes: &HashSet<Byte32>) -> Vec<TransactionView> {
        let mut removed = Vec::new();
        for hash in self.order.extract_if(.., |hash| hashes.contains(hash)) {
            let entry = self.entries.remove(&hash).expect("each hash has an entry");
            for input in entry.tx.input_pts_iter() {
                self.spenders.remove(&input);
            }
            removed.push(entry.tx);
        }
        removed
    }

    pub fn set_aside(&mut self, tx: TransactionView) {
        self.set_aside.push(tx);
    }

    /// Takes those that were set aside, and want one of these cells.
    pub fn take_waiting_for(&mut self, cells: &HashSet<OutPoint>) -> Vec<TransactionView> {
        let waits = |tx: &mut TransactionView| tx.input_pts_iter().any(|it| cells.contains(&it));
        self.set_aside.extract_if(.., waits).collect()
    }

    /// What a block can take, parents first. A transaction whose parent is lost has to wait.
    pub fn ready(&self, blocks: &Blocks) -> Vec<TransactionView> {
        let mut ready = Vec::new();
        let mut taken = HashSet::new();
        let mut waiting = Vec::from_iter(self.transactions());
        loop {
            let count = ready.len();
            waiting.retain(|&tx| {
                let deps = tx.cell_deps_iter().map(|dep| dep.out_point());
                let mut needed = tx.input_pts_iter().chain(deps);
                let is_ready =
                    needed.all(|it| blocks.live.contains_key(&it) || taken.contains(&it.tx_hash()));
                if is_ready {
                    taken.insert(tx.hash());
                    ready.push(tx.clone());
                }
                !is_ready
            });
            if ready.len() == count {
                return ready;
            }
        }
    }
}
