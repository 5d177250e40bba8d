//! What the embedded chain tells a wallet.

use std::collections::HashMap;
use std::ops::Range;

use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, ChainInfo, SyncState, TxStatus};
use ckb_sphincs_wallet::chain::{Index, Ledger, ListedCell, Mention, Pool, Search};
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

use super::{EmbeddedChain, GENESIS};
use crate::genesis::SystemDeps;

fn system_deps() -> SystemDeps {
    SystemDeps::of(&GENESIS).expect("the dev spec has dep groups")
}

fn has_type(cell: &Cell, script: &Script) -> bool {
    cell.output.type_().to_opt().as_ref() == Some(script)
}

impl Ledger for EmbeddedChain {
    fn info(&self) -> Result<ChainInfo> {
        Ok(super::info())
    }

    fn sync_state(&self) -> Result<Option<SyncState>> {
        Ok(self.state().sync_state)
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(system_deps().secp)
    }

    fn dao_dep(&self) -> Result<CellDep> {
        Ok(system_deps().dao)
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        Ok(self.state().blocks.live.get(out_point).cloned())
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let state = self.state();
        let find = |hash| match state.blocks.find(hash) {
            Some((tx, _)) => Some(tx.clone()),
            None => state.pool.get(hash).cloned(),
        };
        Ok(hashes.iter().map(find).collect())
    }

    fn tip(&self) -> Result<HeaderView> {
        Ok(self.state().blocks.tip().clone())
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        let blocks = &self.state().blocks;
        let header = |number: &u64| Some(blocks.all.get(*number as usize)?.header.clone());
        let headers = numbers.iter().map(header).collect::<Option<_>>();
        headers.ok_or_else(|| error!(Node, "the chain has no such block"))
    }

    fn blocks(&self, numbers: Range<u64>) -> Result<Vec<BlockView>> {
        let blocks = numbers.map(|it| self.block(it)).collect::<Option<_>>();
        blocks.ok_or_else(|| error!(Node, "the chain has no such block"))
    }

    fn undone_block(&self, hash: &Byte32) -> Result<Option<BlockView>> {
        Ok(self.state().blocks.forks.get(hash).map(|it| it.view()))
    }

    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        let inclusion = self.state().blocks.inclusion(tx_hash);
        inclusion.ok_or_else(|| error!(Node, "transaction {tx_hash:#x} is in no block"))
    }
}

impl Index for EmbeddedChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        let live = &self.state().blocks.live;
        let mut listed = Vec::new();
        for search in searches {
            let found = live.values().filter(|it| search.matches(&it.output.lock()));
            listed.extend(found.cloned().map(|cell| ListedCell {
                cell,
                reward_block: None,
            }));
        }
        Ok(listed)
    }

    fn cells_of_type(&self, script: &Script, limit: usize) -> Result<Vec<OutPoint>> {
        let live = &self.state().blocks.live;
        let found = live.values().filter(|it| has_type(it, script));
        Ok(found.take(limit).map(|it| it.out_point.clone()).collect())
    }

    fn first_of_type(&self, script: &Script, limit: usize) -> Result<Vec<Byte32>> {
        let blocks = &self.state().blocks;
        let found = blocks.since(0).filter(|(_, it)| {
            let mut cells = Cell::outputs_of(&it.tx).chain(it.spent.iter().cloned());
            cells.any(|cell| has_type(&cell, script))
        });
        Ok(found.take(limit).map(|(it, _)| it.tx_hash).collect())
    }

    fn one_of_each_type(&self, prefixes: &[Script]) -> Result<Vec<Option<OutPoint>>> {
        let live = &self.state().blocks.live;
        let one_of = |search: Search| {
            let fits = |script: Script| search.matches(&script);
            let mut cells = live.values();
            let cell = cells.find(|it| it.output.type_().to_opt().is_some_and(fits));
            cell.map(|it| it.out_point.clone())
        };
        Ok(prefixes.iter().map(Search::prefix).map(one_of).collect())
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        let blocks = &self.state().blocks;
        let locks = Vec::from_iter(blocks.since(0).flat_map(|(_, it)| it.locks()));
        let is_used = |search: &Search| locks.iter().any(|lock| search.matches(lock));
        Ok(searches.iter().map(is_used).collect())
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        let blocks = &self.state().blocks;
        let newest_first = blocks.since(0).rev();
        let found = newest_first.filter(|(_, it)| it.locks().any(|it| it == *lock));
        Ok(found.take(limit).map(|(mention, _)| mention).collect())
    }

    fn history_under(&self, prefix: &Script, limit: usize) -> Result<Vec<Mention>> {
        let search = Search::prefix(prefix);
        let blocks = &self.state().blocks;
        let found = blocks
            .since(0)
            .filter(|(_, it)| it.locks().any(|it| search.matches(&it)));
        Ok(found.take(limit).map(|(mention, _)| mention).collect())
    }

    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        let mut first_blocks = HashMap::new();
        for (lock, block) in searches {
            let first = first_blocks.entry(lock).or_insert(*block);
            *first = (*first).min(*block);
        }
        let start = first_blocks.values().copied().min().unwrap_or(u64::MAX);
        let mut spends = Vec::new();
        for (mention, committed) in self.state().blocks.since(start) {
            let is_meant = |lock| {
                first_blocks
                    .get(&lock)
                    .is_some_and(|it| *it <= mention.block)
            };
            if committed.input_locks().any(is_meant) {
                spends.push(mention);
            }
        }
        Ok(spends)
    }
}

impl Pool for EmbeddedChain {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let state = self.state();
        let state_of = |cell| {
            let is_committed = state.blocks.live.contains_key(cell);
            match (is_committed, state.pool.spends(cell)) {
                (true, true) => CellState::SpentInPool,
                (true, false) => CellState::Live,
                (false, false) if state.pool.output(cell).is_some() => CellState::Live,
                // A node does not tell a cell that its pool makes and spends from an unknown one.
                (false, _) => CellState::Gone,
            }
        };
        Ok(out_points.iter().map(state_of).collect())
    }

    fn send(&self, tx: &TransactionView) -> Result<Admission> {
        Ok(self.state().send(tx))
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let state = self.state();
        if let Some((_, block)) = state.blocks.find(hash) {
            return Ok(TxStatus::Committed(block));
        }
        if state.pool.get(hash).is_some() {
            return Ok(TxStatus::Pending);
        }
        let reason = state.rejections.get(hash).cloned();
        Ok(reason.map_or(TxStatus::Unknown, TxStatus::Rejected))
    }

    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>> {
        let state = self.state();
        let replaced = state.pool.with_descendants(vec![tx.hash()]);
        if replaced.is_empty() || state.never_replaces {
            return Ok(None);
        }
        Ok(Some(state.pool.replacement(&replaced)))
    }

    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        let state = self.state();
        Ok((!state.is_pool_hidden).then(|| state.pool.hashes().to_vec()))
    }
}
