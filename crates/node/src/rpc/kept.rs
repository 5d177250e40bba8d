//! What never changes, and so is fetched only once.
//!
//! A hash fixes the content of a transaction or a header, but not its place on the chain. So only
//! the content is kept, and a short call tells whether the node still has it.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{Status, Uint64};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::permanent_lock;
use ckb_types::H256;
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;
use serde_json::json;

use super::call::Call;
use super::endpoint::if_given;
use super::replies::Lookup;
use super::{RpcChain, lock};

/// Past so many bytes, all is forgotten.
const MAX_BYTES: usize = 256 << 20;
/// What an entry takes beside its own bytes.
const ENTRY_LEN: usize = 256;
/// A permanent cell goes only if its block is undone. Not every such fork is seen.
const CELL_LIFE: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(super) struct Kept {
    transactions: HashMap<Byte32, TransactionView>,
    headers: HashMap<Byte32, HeaderView>,
    /// The hash that each block had when it was last read.
    block_hashes: HashMap<u64, Byte32>,
    cells: HashMap<OutPoint, KeptCell>,
    /// The locks of cells that the pool was seen to spend.
    locks: HashMap<OutPoint, Script>,
    bytes: usize,
}

struct KeptCell {
    cell: Cell,
    seen: Instant,
    /// How many forks had been seen by then.
    forks: u64,
}

impl Kept {
    fn make_room(&mut self, len: usize) {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += len + ENTRY_LEN;
    }

    pub fn add_lock(&mut self, cell: &OutPoint, lock: &Script) {
        self.make_room(lock.as_slice().len());
        self.locks.insert(cell.clone(), lock.clone());
    }

    pub fn lock_of(&self, cell: &OutPoint) -> Option<Script> {
        self.locks.get(cell).cloned()
    }

    fn add_header(&mut self, header: &HeaderView) {
        self.make_room(header.data().as_slice().len());
        self.block_hashes.insert(header.number(), header.hash());
        self.headers.insert(header.hash(), header.clone());
    }
}

impl RpcChain {
    /// Hands over each transaction, if it is committed or in the pool.
    pub(super) fn each_transaction(
        &self,
        hashes: &[Byte32],
        mut take: impl FnMut(Option<TransactionView>),
    ) -> Result<()> {
        let kept = |hash| lock(&self.kept).transactions.get(hash).cloned();
        let wanted = Vec::from_iter(hashes.iter().map(|hash| (hash, kept(hash))));
        let params = |(hash, kept): &(&Byte32, Option<_>)| {
            let verbosity = if kept.is_some() { "0x1" } else { "0x0" };
            (H256::from(*hash), verbosity)
        };
        let take = |(hash, kept): &(&Byte32, Option<TransactionView>), reply: Option<Lookup>| {
            if kept.is_some() {
                let status = reply.map_or(Status::Unknown, |it| it.tx_status.status);
                let is_gone = matches!(status, Status::Unknown | Status::Rejected);
                take(kept.clone().filter(|_| !is_gone));
                return Ok(());
            }
            let tx = self.transaction_in(reply)?;
            if let Some(tx) = tx.as_ref().filter(|tx| tx.hash() == **hash) {
                let mut kept = lock(&self.kept);
                kept.make_room(tx.data().total_size());
                kept.transactions.insert(tx.hash(), tx.clone());
            }
            take(tx);
            Ok(())
        };
        self.node
            .each_result("get_transaction", &wanted, params, take)
    }

    /// The same in any order, and with no request for one that is kept.
    pub(super) fn each_content(
        &self,
        hashes: &[Byte32],
        mut take: impl FnMut(Option<TransactionView>),
    ) -> Result<()> {
        let mut unread = Vec::new();
        for hash in hashes {
            let kept = lock(&self.kept).transactions.get(hash).cloned();
            match kept {
                None => unread.push(hash.clone()),
                kept => take(kept),
            }
        }
        self.each_transaction(&unread, take)
    }

    pub(super) fn headers_by_number(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        let method = "get_header_by_number";
        let kept = |number: u64| {
            let kept = lock(&self.kept);
            kept.headers.get(kept.block_hashes.get(&number)?).cloned()
        };
        let distinct = BTreeSet::from_iter(numbers.iter().copied());
        let mut wanted = Vec::from_iter(distinct.into_iter().map(|it| (it, kept(it))));
        let mut found = HashMap::new();
        while !wanted.is_empty() {
            let call = |(number, kept): &(u64, Option<HeaderView>)| match kept {
                Some(_) => Call::new("get_block_hash", [Uint64::from(*number)]).optional(),
                None => Call::new(method, (Uint64::from(*number), "0x0")),
            };
            let mut changed = Vec::new();
            self.node
                .each_answer(&wanted, call, |(number, kept), answer| {
                    let Some(kept) = kept else {
                        let header = self
                            .node
                            .header(method, self.node.result(method, answer)?)?;
                        if header.number() != *number {
                            return Err(self.node.garbage(method, "it is another block"));
                        }
                        lock(&self.kept).add_header(&header);
                        found.insert(*number, header);
                        return Ok(());
                    };
                    if if_given(answer) == Some(H256::from(kept.hash())) {
                        found.insert(*number, kept.clone());
                    } else {
                        changed.push((*number, None));
                    }
                    Ok(())
                })?;
            wanted = changed;
        }
        Ok(numbers.iter().map(|it| found[it].clone()).collect())
    }

    pub(super) fn header_by_hash(&self, hash: &H256) -> Result<HeaderView> {
        if let Some(header) = lock(&self.kept).headers.get(&Byte32::from(hash)) {
            return Ok(header.clone());
        }
        let method = "get_header";
        let header = self
            .node
            .header(method, self.node.call(method, json!([hash, "0x0"]))?)?;
        lock(&self.kept).add_header(&header);
        Ok(header)
    }

    /// Keeps a live cell, if nobody can spend it. Code mostly lies in such cells.
    pub(super) fn keep_if_permanent(&self, cell: &Cell) {
        if cell.output.lock().code_hash() != permanent_lock().code_hash() {
            return;
        }
        let entry = KeptCell {
            cell: cell.clone(),
            seen: Instant::now(),
            forks: self.node.forks(),
        };
        let mut kept = lock(&self.kept);
        kept.make_room(cell.output.as_slice().len() + cell.data.len());
        kept.cells.insert(cell.out_point.clone(), entry);
    }

    pub(super) fn permanent_cell(&self, out_point: &OutPoint) -> Option<Cell> {
        let forks = self.node.forks();
        let kept = lock(&self.kept);
        let entry = kept.cells.get(out_point)?;
        (entry.forks == forks && entry.seen.elapsed() < CELL_LIFE).then(|| entry.cell.clone())
    }
}
