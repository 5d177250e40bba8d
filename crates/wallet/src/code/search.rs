//! Core's [search](CodeSearch) for a lock's code, with the wallet's chain and records.

use std::ops::Range;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::search::{CodeSearch, IsWanted};
use ckb_types::packed::{OutPoint, Script};

use super::Codes;
use crate::view::{View, finish};

impl<'w> Codes<'w> {
    pub(super) fn search(&self) -> CodeSearch<'_, View<'w>> {
        CodeSearch {
            index: &self.view,
            registry: self.registry,
            leads: self.leads,
            max_size: self.view.info.max_tx_size,
        }
    }

    /// A live cell with the deployment's code, or the reason why there is none. `users` are
    /// addresses under that code.
    pub(crate) fn code_for(&self, deployment: &Deployment, users: &[Script]) -> Result<Cell> {
        match self.find_code(deployment, users)? {
            Some(cell) => Ok(cell),
            None => Err(self.nowhere(deployment)?),
        }
    }

    pub(crate) fn find_code(&self, code: &Deployment, users: &[Script]) -> Result<Option<Cell>> {
        finish(self.search().find(code, users))
    }

    pub(super) fn permanent_release(&self, code: &Deployment) -> Result<Option<Cell>> {
        finish(self.search().permanent_release(code))
    }

    pub(crate) fn known_copy(
        &self,
        code: &Deployment,
        is_wanted: IsWanted,
    ) -> Result<Option<Cell>> {
        finish(self.search().known_copy(code, is_wanted))
    }

    pub(crate) fn cells_under(&self, code: &Deployment) -> Result<Vec<Cell>> {
        self.view.all_cells_under(code)
    }

    pub(crate) fn permanent_copy(&self, code: &Deployment, size: usize) -> Result<Option<Cell>> {
        finish(self.search().permanent_copy(code, size))
    }

    pub(crate) fn add_lead(&self, code: &Deployment, cell: OutPoint) {
        self.search().add_lead(code, cell);
    }

    pub(super) fn under(
        &self,
        lock: &Script,
        code: &Deployment,
        sizes: Option<Range<usize>>,
    ) -> Result<Option<Cell>> {
        finish(self.search().under(lock, code, sizes))
    }
}
