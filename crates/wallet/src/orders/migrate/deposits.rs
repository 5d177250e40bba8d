//! Taking deposits out of the Nervos DAO, towards the new lock.

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_types::packed::CellDep;

use super::steps::Steps;
use crate::funds::{Phase, Stake};
use crate::orders::batch::{MAX_DAO_CELLS, chunks};
use crate::orders::dao::once_requested;

impl Steps<'_> {
    pub fn withdraw_from_dao(&mut self) -> Result<()> {
        let mut stakes = self.inventory.stakes.clone();
        let Some(timing) = self.order.dao.filter(|_| !stakes.is_empty()) else {
            self.plan.waiting = stakes;
            return Ok(());
        };
        let deposits = Vec::from_iter(stakes.extract_if(.., |it| timing.requests(it)));
        let due = Vec::from_iter(stakes.extract_if(.., |it| it.phase == Phase::Claimable));
        self.plan.waiting = stakes;
        let deps = [&self.deps[..], &[self.batch.planner.view.chain.dao_dep()?]].concat();
        self.request(&deposits, &deps)?;
        self.claim(&due, &deps)
    }

    pub fn request(&mut self, deposits: &[Stake], deps: &[CellDep]) -> Result<()> {
        let to = &self.order.to.lock;
        let mut shortfall = None;
        for (stakes, cells) in in_chunks(deposits) {
            match self.batch.request(&cells, Some(to), deps) {
                Ok(requested) => {
                    for stake in once_requested(stakes, requested) {
                        if stake.cell.output.lock() == *to {
                            self.plan.aftermath.handed_over.push(stake);
                        } else {
                            self.plan.waiting.push(stake);
                        }
                    }
                }
                Err(error) if error.kind() == ErrorKind::Funds => {
                    self.plan.waiting.extend_from_slice(stakes);
                    shortfall = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        self.ask_for_funds("some deposits", shortfall)
    }

    fn claim(&mut self, due: &[Stake], deps: &[CellDep]) -> Result<()> {
        let has_cells_to_move = self.inventory.tokens.len() + self.inventory.whole.len() > 0;
        let mut parts = in_chunks(due).into_iter().peekable();
        while let Some((stakes, cells)) = parts.next() {
            let needs_plain_later =
                parts.peek().is_some() || has_cells_to_move || !self.kept_back().is_empty();
            // Plain CKB that is too little for a cell of its own can go with a claim.
            let is_dust = !needs_plain_later && total(&self.batch.plain) < self.least_to_move();
            let dust = if is_dust {
                self.batch.plain.clone()
            } else {
                Vec::new()
            };
            let to = &self.order.to.lock;
            match self.batch.claim(&cells, &dust, to, needs_plain_later, deps) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::Funds => {
                    self.plan.waiting.extend_from_slice(stakes);
                    let note = format!("some withdrawals cannot be claimed yet: {error}");
                    self.plan.notes.push(note.into());
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// The stakes of each transaction, with their cells.
fn in_chunks(mut stakes: &[Stake]) -> Vec<(&[Stake], Vec<Cell>)> {
    let cells = Vec::from_iter(stakes.iter().map(|it| it.cell.clone()));
    let with_stakes = |chunk: &[Cell]| {
        let own = stakes.split_off(..chunk.len());
        (own.expect("the chunks are these cells"), chunk.to_vec())
    };
    let chunks = chunks(&cells, MAX_DAO_CELLS);
    chunks.into_iter().map(with_stakes).collect()
}
