//! Finding a lock's code on the chain. A cell is judged by its data hash alone, so where it was
//! found does not matter.

use std::collections::HashSet;
use std::ops::Range;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::{Cell, is_valid_script};
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::releases::Release;
use ckb_sphincs_core::system::permanent_lock;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::{CodeFinder, Codes, is_permanent};
use crate::chain::{ALWAYS_WHOLE, CellState, Search};

/// How far back an address's transactions are read.
const MAX_TRANSACTIONS: usize = 2000;
/// How many of the addresses that paid it first are looked under.
const MAX_FUNDERS: usize = 8;

type Wanted<'a> = &'a dyn Fn(&Cell) -> bool;

impl Codes<'_> {
    /// A live cell with the deployment's code: a recorded one, a permanent one, one that the past of
    /// `users` leads to, which are addresses under that code, or one that lies under that code.
    pub(crate) fn code_for(&self, deployment: &Deployment, users: &[Script]) -> Result<Cell> {
        match self.find_code(deployment, users)? {
            Some(cell) => Ok(cell),
            None => Err(self.nowhere(deployment)?),
        }
    }

    pub(crate) fn find_code(&self, code: &Deployment, users: &[Script]) -> Result<Option<Cell>> {
        if let Some(known) = self.known_copy(code, &|_| true)? {
            return Ok(Some(known));
        }
        // Anyone can crowd the permanent lock until the indexer gives up on it.
        let permanent = self.permanent_release(code);
        if !matches!(permanent, Ok(Some(_))) {
            for lock in users {
                if let Some(used) = self.in_past_of(lock, code)? {
                    return Ok(Some(used));
                }
            }
        }
        permanent?.map_or_else(|| self.self_owned_copy(code, &|_| true), |it| Ok(Some(it)))
    }

    /// A cell with a released lock that nobody can spend.
    pub(super) fn permanent_release(&self, code: &Deployment) -> Result<Option<Cell>> {
        self.under(&permanent_lock(), code, self.sizes_of(code))
    }

    /// A wanted cell with this code among those that are recorded, or were found before.
    pub(crate) fn known_copy(&self, code: &Deployment, is_wanted: Wanted) -> Result<Option<Cell>> {
        self.first_holding(code, self.known_cells(code), is_wanted)
    }

    /// A wanted cell with a released lock, whose owner's address is under that very lock.
    pub(super) fn self_owned_copy(
        &self,
        code: &Deployment,
        is_wanted: Wanted,
    ) -> Result<Option<Cell>> {
        // No cell under the delegate lock is known to be safe, and there may be millions.
        let sizes = self.sizes_of(code);
        let Some(sizes) = sizes.filter(|_| code.kind() != LockKind::Delegate) else {
            return Ok(None);
        };
        let cells = self.cells_under(code)?.into_iter();
        // An index may have cut the data short.
        let large = cells.filter(|it| it.data.len() >= sizes.start.min(ALWAYS_WHOLE));
        let is_owned = |cell: &Cell| self.is_safe(cell) && is_wanted(cell);
        self.first_holding(code, large.map(|it| it.out_point), &is_owned)
    }

    /// The live cells of everyone whose lock runs this code.
    pub(crate) fn cells_under(&self, code: &Deployment) -> Result<Vec<Cell>> {
        let searches = code
            .forms()
            .map(|it| Search::prefix(&it.lock_with_args(&[])));
        let listed = self.view.chain.cells(&Vec::from_iter(searches))?;
        Ok(listed.into_iter().map(|it| it.cell).collect())
    }

    /// A cell with this code, of `size` bytes, that nobody can spend.
    pub(crate) fn permanent_copy(&self, code: &Deployment, size: usize) -> Result<Option<Cell>> {
        match self.known_copy(code, &is_permanent)? {
            None => self.under(&permanent_lock(), code, Some(size..size + 1)),
            known => Ok(known),
        }
    }

    /// Notes that a cell may hold this code. It is checked whenever it is used.
    pub(crate) fn add_lead(&self, code: &Deployment, cell: OutPoint) {
        let lead = code.at(cell);
        let mut leads = self.leads.borrow_mut();
        if !leads.contains(&lead) {
            leads.push(lead);
        }
    }

    fn known_cells(&self, code: &Deployment) -> Vec<OutPoint> {
        let leads = self.leads.borrow();
        let mut seen = HashSet::from([OutPoint::null()]);
        let copies = [code].into_iter().chain(self.registry.deployments());
        let copies = copies.chain(leads.iter());
        let copies = copies.filter(|it| it.data_hash() == code.data_hash());
        let cells = copies.map(|it| it.out_point().clone());
        cells.filter(|it| seen.insert(it.clone())).collect()
    }

    fn first_holding(
        &self,
        code: &Deployment,
        candidates: impl IntoIterator<Item = OutPoint>,
        is_wanted: Wanted,
    ) -> Result<Option<Cell>> {
        for candidate in candidates {
            let cell = self.view.chain.live_cell(&candidate)?;
            let cell = cell.filter(|cell| is_wanted(cell) && code.is_held_by(cell));
            if cell.is_some() && self.view.state(&candidate)? == CellState::Live {
                self.add_lead(code, candidate);
                return Ok(cell);
            }
        }
        Ok(None)
    }

    /// The sizes that released code can have. Other code cannot be looked for by its size.
    fn sizes_of(&self, code: &Deployment) -> Option<Range<usize>> {
        let release = self.registry.releases().find(code.data_hash());
        let size = release.map(Release::size)?;
        Some(size.map_or(1..self.view.info.max_tx_size, |size| size..size + 1))
    }

    pub(super) fn under(
        &self,
        lock: &Script,
        code: &Deployment,
        sizes: Option<Range<usize>>,
    ) -> Result<Option<Cell>> {
        let listed = sizes.map(|sizes| self.view.chain.cells_by_size(lock, sizes));
        self.first_holding(code, listed.transpose()?.unwrap_or_default(), &|_| true)
    }

    /// Every spend from `lock` has its code as a cell dep. If there has been none, whoever paid it
    /// first may well have deployed the code.
    fn in_past_of(&self, lock: &Script, code: &Deployment) -> Result<Option<Cell>> {
        let history = self.view.chain.history(lock, MAX_TRANSACTIONS)?;
        let hashes: Vec<Byte32> = history.into_iter().map(|it| it.tx_hash).collect();
        let used = CodeFinder::new(self.view, &[]).among_deps_of(&hashes, lock)?;
        let mut found = self.first_holding(code, used.map(|it| it.out_point), &|_| true)?;
        let mut funders = HashSet::from([lock.clone()]);
        for hash in hashes.iter().rev().take(MAX_FUNDERS) {
            if found.is_none()
                && let Some(funder) = self.payer_in(hash)?
                && funders.insert(funder.clone())
            {
                found = self.under(&funder, code, self.sizes_of(code))?;
            }
        }
        Ok(found)
    }

    /// The lock of a transaction's first input. A mining reward has none.
    fn payer_in(&self, hash: &Byte32) -> Result<Option<Script>> {
        let Some(input) = self.view.transaction(hash)?.input_pts_iter().next() else {
            return Ok(None);
        };
        let parent = self
            .view
            .chain
            .transactions(&[input.tx_hash()])?
            .pop()
            .flatten();
        let cell = parent.and_then(|parent| Cell::of(&parent, input.index().into()));
        let lock = cell.map(|cell| cell.output.lock());
        Ok(lock.filter(is_valid_script))
    }
}
