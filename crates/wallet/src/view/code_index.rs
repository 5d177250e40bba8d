//! The chain, as core's search for code reads it.

use std::ops::Range;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::search::CodeIndex;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

use super::View;
use crate::chain::{ALWAYS_WHOLE, CellState, Search};

/// Runs a search of a [`View`] to its end.
pub(crate) fn finish<T>(search: impl Future<Output = T>) -> T {
    match pin!(search).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a view blocks until it has its answer"),
    }
}

impl View<'_> {
    /// The live cells of everyone whose lock runs this code.
    pub fn all_cells_under(&self, code: &Deployment) -> Result<Vec<Cell>> {
        let searches = code
            .forms()
            .map(|it| Search::prefix(&it.lock_with_args(&[])));
        let listed = self.chain.cells(&Vec::from_iter(searches))?;
        Ok(listed.into_iter().map(|it| it.cell).collect())
    }
}

impl CodeIndex for View<'_> {
    async fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        self.chain.live_cell(out_point)
    }

    async fn is_unspent(&self, out_point: &OutPoint) -> Result<bool> {
        Ok(self.state(out_point)? == CellState::Live)
    }

    async fn transaction(&self, hash: &Byte32) -> Result<TransactionView> {
        View::transaction(self, hash)
    }

    async fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Byte32>> {
        let history = self.chain.history(lock, limit)?;
        Ok(history.into_iter().map(|it| it.tx_hash).collect())
    }

    async fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        self.chain.cells_by_size(lock, sizes)
    }

    async fn cells_under(&self, code: &Deployment, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        let cells = self.all_cells_under(code)?.into_iter();
        // An index may have cut the data short.
        let large = cells.filter(|it| it.data.len() >= sizes.start.min(ALWAYS_WHOLE));
        Ok(large.map(|it| it.out_point).collect())
    }

    async fn cell_of_type(&self, script: &Script) -> Result<Option<OutPoint>> {
        Ok(self.chain.cells_of_type(script, 1)?.into_iter().next())
    }

    async fn secp_dep(&self) -> Result<CellDep> {
        self.chain.secp_dep()
    }
}
