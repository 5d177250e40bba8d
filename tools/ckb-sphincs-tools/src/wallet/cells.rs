//! Finding cells, and proving that they are what the node says.

use std::collections::BTreeMap;
use std::fmt;

use ckb_sdk::constants::DAO_TYPE_HASH;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::Wallet;
use crate::Result;
use crate::chain::{CellState, ListedCell, TxStatus};
use crate::error::{ensure, error};
use crate::text::{out_point_to_text, to_hex};
use crate::tx::Cell;

/// Each transaction can be 1 MB in hex, and a batch of them is one reply.
const PARENTS_PER_REQUEST: usize = 32;

/// The cells under some locks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Holdings {
    /// Plain CKB that can be spent now.
    pub spendable: Vec<Cell>,
    /// The other cells, which no payment or sweep touches.
    pub left: Vec<(Cell, Reason)>,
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
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Dao => {
                "it is in the Nervos DAO, whose cells keep their lock's size: withdraw it first"
            }
            Self::TypeScript => "it has a type script, as tokens do: convert it by its out point",
            Self::Data => {
                "it holds data: unless that is deployed code, convert it by its out point"
            }
            Self::Immature => "it is a mining reward that is not mature yet",
            Self::BeingSpent => "another transaction is spending it",
            Self::TooSmall => "it is too small for a cell under the new lock",
        })
    }
}

impl Wallet<'_> {
    /// The cells under these locks, as the node lists them.
    pub fn holdings<'a>(&self, locks: impl IntoIterator<Item = &'a Script>) -> Result<Holdings> {
        let mut listed = Vec::new();
        for lock in locks {
            listed.extend(self.chain.cells(lock)?);
        }
        let out_points: Vec<_> = listed.iter().map(|it| it.cell.out_point.clone()).collect();
        let states = self.chain.cell_states(&out_points)?;
        let mut holdings = Holdings::default();
        for (listed, state) in listed.into_iter().zip(states) {
            match self.obstacle(&listed, state) {
                None => holdings.spendable.push(listed.cell),
                Some(reason) => holdings.left.push((listed.cell, reason)),
            }
        }
        Ok(holdings)
    }

    fn obstacle(&self, listed: &ListedCell, state: CellState) -> Option<Reason> {
        let type_script = listed.cell.output.type_().to_opt();
        match type_script {
            _ if state != CellState::Live => Some(Reason::BeingSpent),
            _ if listed.reward_block > Some(self.info.last_mature_block) => Some(Reason::Immature),
            Some(script) if script.code_hash() == DAO_TYPE_HASH.into() => Some(Reason::Dao),
            Some(_) => Some(Reason::TypeScript),
            None if !listed.cell.data.is_empty() => Some(Reason::Data),
            None => None,
        }
    }

    /// A cell that can be moved now, read from the transaction that made it, with that transaction.
    pub(crate) fn movable_cell(&self, out_point: &OutPoint) -> Result<(Cell, TransactionView)> {
        let (name, hash) = (out_point_to_text(out_point), out_point.tx_hash());
        let found = self.chain.transactions(std::slice::from_ref(&hash))?.pop();
        let parent = self.authentic(&hash, found.flatten())?;
        let cell = Cell::of(&parent, out_point.index().into()).ok_or_else(|| {
            let count = parent.outputs().len();
            error!(
                Input,
                "there is no cell {name}: the transaction has {count} outputs"
            )
        })?;
        let state = self.state(out_point)?;
        ensure!(
            state != CellState::Gone,
            Refused,
            "cell {name} is already spent"
        );
        let reward_block = match parent
            .is_cellbase()
            .then(|| self.chain.status(&hash))
            .transpose()?
        {
            Some(TxStatus::Committed(block)) => Some(block),
            _ => None,
        };
        let listed = ListedCell { cell, reward_block };
        match self.obstacle(&listed, state) {
            None | Some(Reason::TypeScript | Reason::Data) => Ok((listed.cell, parent)),
            Some(reason) => Err(error!(Refused, "cell {name} cannot be moved: {reason}")),
        }
    }

    /// Checks each cell against the transaction that made it, and hands that to `each_parent`.
    ///
    /// The default lock and the single-key lock do not sign what their inputs hold. A node that
    /// understated a cell could otherwise have the difference paid to miners.
    pub(crate) fn prove(
        &self,
        cells: &[Cell],
        mut each_parent: impl FnMut(&TransactionView),
    ) -> Result<()> {
        let mut by_parent: BTreeMap<Byte32, Vec<&Cell>> = BTreeMap::new();
        for cell in cells {
            by_parent
                .entry(cell.out_point.tx_hash())
                .or_default()
                .push(cell);
        }
        let hashes: Vec<Byte32> = by_parent.keys().cloned().collect();
        for hashes in hashes.chunks(PARENTS_PER_REQUEST) {
            let mut found = self.chain.transactions(hashes)?.into_iter();
            for hash in hashes {
                let parent = self.authentic(hash, found.next().flatten())?;
                for &cell in &by_parent[hash] {
                    ensure!(
                        Cell::of(&parent, cell.out_point.index().into()).as_ref() == Some(cell),
                        Node,
                        "the node returned a cell, {}, that does not match its transaction \
                         hash: do not use this node",
                        out_point_to_text(&cell.out_point)
                    );
                }
                each_parent(&parent);
            }
        }
        Ok(())
    }

    fn authentic(&self, hash: &Byte32, tx: Option<TransactionView>) -> Result<TransactionView> {
        let (name, network) = (to_hex(hash.raw_data()), self.network());
        let tx = tx.ok_or_else(|| error!(Input, "{network} has no transaction {name}"))?;
        ensure!(
            tx.hash() == *hash,
            Node,
            "the node returned a transaction that does not match its hash {name}: do not use \
             this node"
        );
        Ok(tx)
    }
}
