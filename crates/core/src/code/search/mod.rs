//! Finding a lock's code on the chain. A cell is judged by its data hash alone, so where it was
//! found does not matter.

mod deps;
mod index;
mod safety;

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;

use ckb_types::packed::{Byte32, OutPoint, Script};

pub(crate) use self::deps::made_at;
pub use self::deps::{MAX_DEPS_PER_TRANSACTION, among, among_deps_of};
pub use self::index::CodeIndex;
pub use self::safety::{is_permanent, is_ruled, is_safe, keeping_of};
use crate::Result;
use crate::cell::{Cell, is_valid_script};
use crate::deployment::{Deployment, LockKind};
use crate::registry::Registry;
use crate::releases::Release;
use crate::system::permanent_lock;

/// How far back an address's transactions are read.
const MAX_TRANSACTIONS: usize = 2000;
/// How many of the addresses that paid it first are looked under.
const MAX_FUNDERS: usize = 8;

/// Which of the cells with some code will do.
pub type IsWanted<'a> = &'a dyn Fn(&Cell) -> bool;

/// The search for the code of locks on one chain.
pub struct CodeSearch<'a, Index> {
    /// The chain.
    pub index: &'a Index,
    /// The recorded and the released locks.
    pub registry: &'a Registry,
    /// Cells with no record that may hold a lock's code, so that it is searched for only once.
    pub leads: &'a RefCell<Vec<Deployment>>,
    /// No cell has this many bytes.
    pub max_size: usize,
}

impl<Index: CodeIndex> CodeSearch<'_, Index> {
    /// A live cell with the code: a recorded one, a permanent one, one that the past of `users`
    /// leads to, which are addresses under that code, or one that lies under that code.
    pub async fn find(&self, code: &Deployment, users: &[Script]) -> Result<Option<Cell>> {
        if let Some(known) = self.known_copy(code, &|_| true).await? {
            return Ok(Some(known));
        }
        // Anyone can crowd the permanent lock until the indexer gives up on it.
        let permanent = self.permanent_release(code).await;
        if !matches!(permanent, Ok(Some(_))) {
            for lock in users {
                if let Some(used) = self.in_past_of(lock, code).await? {
                    return Ok(Some(used));
                }
            }
        }
        match permanent? {
            None => self.self_owned_copy(code, &|_| true).await,
            permanent => Ok(permanent),
        }
    }

    /// A cell with a released lock that nobody can spend.
    pub async fn permanent_release(&self, code: &Deployment) -> Result<Option<Cell>> {
        self.under(&permanent_lock(), code, self.sizes_of(code))
            .await
    }

    /// A wanted cell with this code among those that are recorded, or were found before.
    pub async fn known_copy(
        &self,
        code: &Deployment,
        is_wanted: IsWanted<'_>,
    ) -> Result<Option<Cell>> {
        self.first_holding(code, self.known_cells(code), is_wanted)
            .await
    }

    /// A wanted cell with a released lock, whose owner's address is under that very lock.
    pub async fn self_owned_copy(
        &self,
        code: &Deployment,
        is_wanted: IsWanted<'_>,
    ) -> Result<Option<Cell>> {
        // No cell under the delegate lock is known to be safe, and there may be millions.
        let sizes = self.sizes_of(code);
        let Some(sizes) = sizes.filter(|_| code.kind() != LockKind::Delegate) else {
            return Ok(None);
        };
        let large = self.index.cells_under(code, sizes).await?;
        let is_owned = |cell: &Cell| is_safe(self.registry, cell) && is_wanted(cell);
        self.first_holding(code, large, &is_owned).await
    }

    /// A cell with this code, of `size` bytes, that nobody can spend.
    pub async fn permanent_copy(&self, code: &Deployment, size: usize) -> Result<Option<Cell>> {
        match self.known_copy(code, &is_permanent).await? {
            None => {
                self.under(&permanent_lock(), code, Some(size..size + 1))
                    .await
            }
            known => Ok(known),
        }
    }

    /// A cell under `lock` with this code. With no `sizes` there is none.
    pub async fn under(
        &self,
        lock: &Script,
        code: &Deployment,
        sizes: Option<Range<usize>>,
    ) -> Result<Option<Cell>> {
        let Some(sizes) = sizes else {
            return Ok(None);
        };
        let listed = self.index.cells_by_size(lock, sizes).await?;
        self.first_holding(code, listed, &|_| true).await
    }

    /// Notes that a cell may hold this code. It is checked whenever it is used.
    pub fn add_lead(&self, code: &Deployment, cell: OutPoint) {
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

    async fn first_holding(
        &self,
        code: &Deployment,
        candidates: Vec<OutPoint>,
        is_wanted: IsWanted<'_>,
    ) -> Result<Option<Cell>> {
        for candidate in candidates {
            let cell = self.index.live_cell(&candidate).await?;
            let cell = cell.filter(|cell| is_wanted(cell) && code.is_held_by(cell));
            if cell.is_some() && self.index.is_unspent(&candidate).await? {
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
        Some(size.map_or(1..self.max_size, |size| size..size + 1))
    }

    /// Every spend from `lock` has its code as a cell dep. If there has been none, whoever paid it
    /// first may well have deployed the code.
    async fn in_past_of(&self, lock: &Script, code: &Deployment) -> Result<Option<Cell>> {
        let hashes = self.index.history(lock, MAX_TRANSACTIONS).await?;
        let used = among_deps_of(self.index, &hashes, lock).await?;
        let used = Vec::from_iter(used.map(|it| it.out_point));
        let mut found = self.first_holding(code, used, &|_| true).await?;
        let mut funders = vec![lock.clone()];
        for hash in hashes.iter().rev().take(MAX_FUNDERS) {
            if found.is_none()
                && let Some(funder) = self.payer_in(hash).await?
                && !funders.contains(&funder)
            {
                found = self.under(&funder, code, self.sizes_of(code)).await?;
                funders.push(funder);
            }
        }
        Ok(found)
    }

    /// The lock of a transaction's first input. A mining reward has none.
    async fn payer_in(&self, hash: &Byte32) -> Result<Option<Script>> {
        let input = self.index.transaction(hash).await?.input_pts_iter().next();
        let Some(input) = input else {
            return Ok(None);
        };
        let cell = made_at(self.index, &input).await?;
        Ok(cell.map(|it| it.output.lock()).filter(is_valid_script))
    }
}
