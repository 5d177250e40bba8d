//! Finding cells, and telling which can be spent.

use std::collections::{HashMap, HashSet};
use std::fmt;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::DAO;
use ckb_types::packed::{Byte32, Script};

use super::{Due, Funds};
use crate::chain::{CellState, ListedCell, Search, TxStatus};

/// The cells under some locks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Holdings {
    /// Plain CKB that can be spent now.
    pub spendable: Vec<Cell>,
    /// The other cells, which no payment or sweep touches.
    pub left: Vec<(Cell, Reason)>,
}

impl Holdings {
    /// Every cell.
    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.spendable
            .iter()
            .chain(self.left.iter().map(|(cell, _)| cell))
    }

    /// The cells that stay for one reason.
    pub fn left_for(&self, reason: Reason) -> impl Iterator<Item = &Cell> {
        self.left
            .iter()
            .filter(move |it| it.1 == reason)
            .map(|(cell, _)| cell)
    }

    /// Those under one lock.
    pub(crate) fn under(&self, lock: &Script) -> Self {
        let is_its = |cell: &Cell| cell.output.lock() == *lock;
        Self {
            spendable: self
                .spendable
                .iter()
                .filter(|it| is_its(it))
                .cloned()
                .collect(),
            left: self
                .left
                .iter()
                .filter(|it| is_its(&it.0))
                .cloned()
                .collect(),
        }
    }

    /// Says that no plain cell can be spent, and that no token can either if it is not due.
    pub(crate) fn hold_back(&mut self, reason: Reason) {
        for (_, own) in self.left.iter_mut().filter(|_| reason.due().is_some()) {
            *own = reason;
        }
        let plain = self.spendable.drain(..);
        self.left.extend(plain.map(|cell| (cell, reason)));
    }

    /// Whether there is no cell at all.
    pub fn is_empty(&self) -> bool {
        self.cells().next().is_none()
    }

    /// The same cells, for each address that has any.
    pub(crate) fn by_lock(self) -> HashMap<Script, Self> {
        let mut parts = HashMap::<Script, Self>::new();
        for cell in self.spendable {
            let part = parts.entry(cell.output.lock()).or_default();
            part.spendable.push(cell);
        }
        for left in self.left {
            let part = parts.entry(left.0.output.lock()).or_default();
            part.left.push(left);
        }
        parts
    }
}

/// Why a cell is not spent along with the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It is in the Nervos DAO.
    Dao,
    /// It has a type script, as tokens do.
    TypeScript,
    /// It has data, as code cells do.
    Data,
    /// It is a mining reward that is too young.
    Immature,
    /// Another transaction is spending it.
    BeingSpent,
    /// With its part of a sweep it is too little for a cell under the new lock.
    TooSmall,
    /// No live cell with the code of its lock or its token is known.
    NoCode,
    /// It will pay for cells that cannot move yet.
    KeptBack,
    /// The holder's tokens or DAO deposits need it in order to move.
    KeptForAssets,
    /// Its lock has args or a form that no key can satisfy.
    BadArgs,
    /// An open transaction file, or a payment that the node has lost, spends it.
    Reserved,
    /// Its type script refuses the move, or it is too large for a transaction.
    Refused,
    /// It has code, a dep group or a Type ID, so others may name it by its out point.
    Code,
    /// The user asked to leave it.
    Asked,
    /// It is under a lock time, or in a cheque that the wallet sent, and cannot be spent yet.
    NotDue(#[serde(skip)] Due),
    /// It is in the Nervos DAO, under a lock that no claim can satisfy.
    Unclaimable,
    /// It is a cheque whose CKB cannot be returned to its sender, as a claim must.
    NoRefund,
    /// It is under a lock time, a cheque or anyone-can-pay, and the order takes only the default lock.
    OtherLock,
    /// It is delegated, and its owner has no plain cell to open it with.
    NoOwnerCell,
    /// The holder's vaults, deposit addresses or time-locked payments open only beside it.
    KeptAsOwner,
}

impl Reason {
    /// When the cell's lock opens, if that is what it waits for.
    pub fn due(self) -> Option<Due> {
        match self {
            Self::NotDue(due) => Some(due),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotDue(due) => return write!(formatter, "it is locked until {due}"),
            Self::OtherLock => "it is under a lock time, a cheque or anyone-can-pay",
            Self::NoOwnerCell => "it opens only beside a plain cell of its owner, who has none",
            Self::KeptAsOwner => "it is kept, as the holder's delegated cells open only beside it",
            Self::Unclaimable => "it is in the Nervos DAO, under a lock that no claim can satisfy",
            Self::NoRefund => {
                "it is a cheque, and no way was found to return its CKB to its sender, as a claim must"
            }
            Self::Dao => {
                "it is in the Nervos DAO, whose cells keep their lock's size: withdraw it first"
            }
            Self::TypeScript => "it has a type script: pay it as a token, or convert it by its out point",
            Self::Data => {
                "it holds data: unless that is deployed code, convert it by its out point"
            }
            Self::Immature => "it is a mining reward that is not mature yet",
            Self::BeingSpent => "another transaction is spending it",
            Self::TooSmall => "it is too small for a cell under the new lock",
            Self::NoCode => "the code cell of its script was not found",
            Self::KeptForAssets => "it is kept, as the holder's tokens or deposits need it to move",
            Self::BadArgs => "its lock is malformed, so that nobody can spend it",
            Self::Reserved => "an open transaction file or an unsettled payment holds it",
            Self::Refused => "it cannot move as it is",
            Self::Code => {
                "it has code, a dep group or a Type ID, and a move would break whatever names it \
                 by its out point"
            }
            Self::Asked => "you asked to leave it",
            Self::KeptBack => "it is kept back to pay for cells that cannot move yet",
        })
    }
}

impl Funds<'_> {
    /// The cells under these locks, as the node lists them.
    pub(crate) fn holdings<'a>(
        &self,
        locks: impl IntoIterator<Item = &'a Script>,
    ) -> Result<Holdings> {
        let searches: Vec<_> = locks.into_iter().map(Search::exact).collect();
        self.search(&searches, &[], &[])
    }

    /// The cells in `free` count as live although the pool is spending them, and those in
    /// `unlisted` although they are in no block.
    pub(crate) fn search(
        &self,
        searches: &[Search],
        free: &[Cell],
        unlisted: &[Cell],
    ) -> Result<Holdings> {
        if searches.is_empty() {
            return Ok(Holdings::default());
        }
        let live: HashSet<_> = unlisted.iter().map(|cell| &cell.out_point).collect();
        let unlisted = unlisted.iter().filter(|cell| !free.contains(cell));
        let listed = self.list(
            searches,
            &Vec::from_iter(free.iter().chain(unlisted).cloned()),
        )?;
        let free: HashSet<_> = free.iter().map(|cell| &cell.out_point).collect();
        let out_points: Vec<_> = listed.iter().map(|it| it.cell.out_point.clone()).collect();
        let states = self.view.chain.cell_states(&out_points)?;
        let mut holdings = Holdings::default();
        for (listed, state) in listed.into_iter().zip(states) {
            // A cell that is both made and spent in the pool shows as gone.
            let is_pooled = || self.view.chain.status(&listed.cell.out_point.tx_hash());
            let is_free = live.contains(&listed.cell.out_point)
                || (free.contains(&listed.cell.out_point)
                    && (state != CellState::Gone || is_pooled()? == TxStatus::Pending));
            match self.obstacle(&listed, if is_free { CellState::Live } else { state }) {
                None => holdings.spendable.push(listed.cell),
                Some(reason) => holdings.left.push((listed.cell, reason)),
            }
        }
        Ok(holdings)
    }

    pub(crate) fn obstacle(&self, listed: &ListedCell, state: CellState) -> Option<Reason> {
        let type_script = listed.cell.output.type_().to_opt();
        match type_script {
            _ if state != CellState::Live => Some(Reason::BeingSpent),
            _ if listed.reward_block > Some(self.view.info.last_mature_block) => {
                Some(Reason::Immature)
            }
            Some(script) if script.code_hash() == DAO.into() => Some(Reason::Dao),
            Some(_) => Some(Reason::TypeScript),
            None if !listed.cell.data.is_empty() => Some(Reason::Data),
            None => None,
        }
    }

    /// What the searches find, led by the cells of an earlier attempt. Those must be in the first
    /// transaction of a sweep, and an indexer can go on hiding them after the attempt is gone.
    fn list(&self, searches: &[Search], leading: &[Cell]) -> Result<Vec<ListedCell>> {
        let is_sought = |lock| searches.iter().any(|search| search.matches(&lock));
        let leading = leading.iter().filter(|cell| is_sought(cell.output.lock()));
        let known: HashSet<_> = leading.clone().map(|cell| &cell.out_point).collect();
        let mut others = self.view.cells(searches)?;
        others.retain(|listed| !known.contains(&listed.cell.out_point));
        let leading = leading.map(|cell| ListedCell {
            cell: cell.clone(),
            reward_block: None,
        });
        Ok(leading.chain(others).collect())
    }

    /// For each cell, the number of its block and how many blocks hold or follow it. None for a
    /// cell whose block has just been undone.
    pub fn depths(&self, cells: &[&Cell]) -> Result<Vec<Option<(u64, u64)>>> {
        let makers = cells.iter().map(|cell| cell.out_point.tx_hash());
        let makers: Vec<Byte32> = HashSet::<_>::from_iter(makers).into_iter().collect();
        // Read first, so that a block that comes meanwhile makes no cell look deeper than it is.
        let tip = self.view.chain.tip()?.number();
        let statuses: HashMap<_, _> = makers
            .iter()
            .zip(self.view.chain.statuses(&makers)?)
            .collect();
        let depth = |cell: &&Cell| match statuses.get(&cell.out_point.tx_hash()) {
            Some(&TxStatus::Committed(block)) => Some((block, depth_of(block, tip))),
            _ => None,
        };
        Ok(cells.iter().map(depth).collect())
    }

    /// The number of the newest block.
    pub fn tip(&self) -> Result<u64> {
        Ok(self.view.chain.tip()?.number())
    }
}

/// How many blocks hold or follow what is in `block`.
pub fn depth_of(block: u64, tip: u64) -> u64 {
    tip.saturating_sub(block).saturating_add(1)
}
