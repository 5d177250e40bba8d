//! What a mirror tells a wallet. Whatever it does not keep is the node's own answer.

use std::ops::Range;

use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::fee::Replacement;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::chain::{Admission, CellState, ChainInfo, SyncState, TxStatus};
use ckb_sphincs_wallet::chain::{Index, Ledger, ListedCell, Mention, Pool, Search};
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

use super::Mirror;

impl Ledger for Mirror {
    /// A wallet asks for this when it is opened, so this is when the mirror catches up.
    fn info(&self) -> Result<ChainInfo> {
        let info = self.node.info()?;
        self.state().catch_up(&self.node)?;
        Ok(info)
    }

    fn sync_state(&self) -> Result<Option<SyncState>> {
        self.node.sync_state()
    }

    fn secp_dep(&self) -> Result<CellDep> {
        self.node.secp_dep()
    }

    fn dao_dep(&self) -> Result<CellDep> {
        self.node.dao_dep()
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        self.node.live_cell(out_point)
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let state = self.state();
        let pooled = |hash| state.pool.as_ref()?.transactions.get(hash);
        let kept = |hash| state.known.transaction(hash).or_else(|| pooled(hash));
        let kept = Vec::from_iter(hashes.iter().map(|hash| kept(hash).cloned()));
        drop(state);
        let found = with_the_rest(hashes, kept.into_iter().map(|it| it.map(Some)), |rest| {
            self.node.transactions(rest)
        })?;
        let known = &mut self.state().known;
        found.iter().flatten().for_each(|tx| known.offer(tx));
        Ok(found)
    }

    fn tip(&self) -> Result<HeaderView> {
        self.node.tip()
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        self.node.headers(numbers)
    }

    fn blocks(&self, numbers: Range<u64>) -> Result<Vec<BlockView>> {
        self.node.blocks(numbers)
    }

    fn undone_block(&self, hash: &Byte32) -> Result<Option<BlockView>> {
        self.node.undone_block(hash)
    }

    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        self.node.inclusion(tx_hash)
    }
}

impl Index for Mirror {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        let mut state = self.state();
        let kept = state.known.listings.cells(searches);
        kept.map_or_else(|| state.read_cells(&self.node, searches), Ok)
    }

    fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        // An indexer can hide a cell that the pool is spending. Nothing spends a permanent one.
        if *lock != permanent_lock() {
            return self.node.cells_by_size(lock, sizes);
        }
        let mut state = self.state();
        let kept = state.known.permanent.get(&sizes).cloned();
        kept.map_or_else(|| state.read_permanent(&self.node, sizes), Ok)
    }

    fn cells_of_type(&self, script: &Script, limit: usize) -> Result<Vec<OutPoint>> {
        self.node.cells_of_type(script, limit)
    }

    fn first_of_type(&self, script: &Script, limit: usize) -> Result<Vec<Byte32>> {
        self.node.first_of_type(script, limit)
    }

    fn one_of_each_type(&self, prefixes: &[Script]) -> Result<Vec<Option<OutPoint>>> {
        self.node.one_of_each_type(prefixes)
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        let mut state = self.state();
        let kept = Vec::from_iter(searches.iter().map(|it| state.known.used.get(it).copied()));
        with_the_rest(searches, kept, |rest| state.read_use(&self.node, rest))
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        let search = Search::exact(lock);
        let ask = || self.node.history(lock, limit);
        let mut state = self.state();
        match state.known.listings.get(&search) {
            Some(it) if it.is_history_whole || it.mentions.len() >= limit => {
                Ok(it.mentions.iter().rev().take(limit).cloned().collect())
            }
            Some(_) => state.read_history(&self.node, &search, limit, ask),
            // Only its cells tell which of a block's transactions spend from an address.
            None => {
                drop(state);
                ask()
            }
        }
    }

    fn history_under(&self, prefix: &Script, limit: usize) -> Result<Vec<Mention>> {
        let search = Search::prefix(prefix);
        let ask = || self.node.history_under(prefix, limit);
        let mut state = self.state();
        match state.known.listings.get(&search) {
            Some(it) if it.is_history_whole => Ok(it.mentions.clone()),
            Some(_) => state.read_history(&self.node, &search, limit, ask),
            None => {
                drop(state);
                ask()
            }
        }
    }

    fn histories(&self, locks: &[Script], limit: usize) -> Result<Vec<Mention>> {
        self.node.histories(locks, limit)
    }

    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        self.node.spends(searches)
    }

    fn expect(&self, cells: &[OutPoint]) {
        self.node.expect(cells);
    }
}

impl Pool for Mirror {
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let state = self.state();
        let state_of = |(cell, is_listed): (&OutPoint, bool)| {
            let pool = state.pool.as_ref().filter(|_| is_listed)?;
            Some(if pool.spent.contains(cell) {
                CellState::SpentInPool
            } else {
                CellState::Live
            })
        };
        let are_listed = state.known.listings.have(out_points);
        let kept = Vec::from_iter(out_points.iter().zip(are_listed).map(state_of));
        drop(state);
        with_the_rest(out_points, kept, |rest| self.node.cell_states(rest))
    }

    /// A payment is planned and checked on the node's own answers, and never on kept ones.
    fn send(&self, _: &TransactionView) -> Result<Admission> {
        Err(error!(Refused, "a mirror only shows funds, and sends none"))
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        self.node.status(hash)
    }

    fn statuses(&self, hashes: &[Byte32]) -> Result<Vec<TxStatus>> {
        self.node.statuses(hashes)
    }

    fn statuses_at_tip(&self, hashes: &[Byte32]) -> Result<Option<(Vec<TxStatus>, HeaderView)>> {
        self.node.statuses_at_tip(hashes)
    }

    fn replacement(&self, tx: &TransactionView) -> Result<Option<Replacement>> {
        self.node.replacement(tx)
    }

    fn pooled(&self) -> Result<Option<Vec<Byte32>>> {
        let state = self.state();
        let Some(pool) = &state.pool else {
            drop(state);
            return self.node.pooled();
        };
        // A pool hears of a block a moment after the chain has it.
        let waiting = pool
            .hashes
            .iter()
            .filter(|it| !state.known.is_committed(it));
        Ok(Some(waiting.cloned().collect()))
    }
}

/// An answer for each item: the kept one, or else one of those that `ask` gives for the rest.
fn with_the_rest<I: Clone, T>(
    items: &[I],
    kept: impl IntoIterator<Item = Option<T>>,
    ask: impl FnOnce(&[I]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let kept = Vec::from_iter(kept);
    let rest = items.iter().zip(&kept).filter(|it| it.1.is_none());
    let rest = Vec::from_iter(rest.map(|it| it.0.clone()));
    let asked = if rest.is_empty() {
        Vec::new()
    } else {
        ask(&rest)?
    };
    let mut asked = asked.into_iter();
    let answers = kept
        .into_iter()
        .filter_map(|it| it.or_else(|| asked.next()));
    Ok(answers.collect())
}
