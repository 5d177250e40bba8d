//! The plain cells that open a transaction's delegated inputs, and the outputs that make them again.

use ckb_types::bytes::Bytes;

use crate::cell::{Cell, Output, plain_output};
use crate::delegated::OWNER_CELL;
use crate::owner::Account;
use crate::{Result, error};

/// The cell of an owner or an heir.
pub(super) struct OwnerCell<'a> {
    pub account: &'a Account,
    pub cell: Cell,
    /// Whether it is no part of the funds, and so passes through unchanged.
    pub is_borrowed: bool,
}

impl<'a> OwnerCell<'a> {
    /// A cell of `account` among the `funds` that are spent anyway, or else one of `lendable`.
    pub fn find<'c>(
        account: &'a Account,
        mut funds: impl Iterator<Item = &'c Cell>,
        lendable: &[Cell],
    ) -> Result<Self> {
        let fits = |cell: &&Cell| cell.is_plain() && cell.output.lock() == account.lock;
        let own = funds.find(|cell| fits(cell));
        let cell = own.cloned().or_else(|| lendable.iter().find(fits).cloned());
        let missing = || error!(Funds, "a delegated cell needs a plain cell of its owner");
        Ok(Self {
            account,
            is_borrowed: own.is_none(),
            cell: cell.ok_or_else(missing)?,
        })
    }

    /// The output that must follow `outputs`, unless they leave the owner a cell as they are.
    pub fn remade(&self, outputs: &[Output]) -> Option<Output> {
        if self.is_borrowed {
            return Some((self.cell.output.clone(), Bytes::new()));
        }
        let lock = &self.account.lock;
        let is_its = |(output, data): &Output| {
            output.lock() == *lock && output.type_().is_none() && data.is_empty()
        };
        (!outputs.iter().any(is_its)).then(|| (plain_output(lock, OWNER_CELL), Bytes::new()))
    }

    /// What that output takes of the funds.
    pub fn cost(&self, outputs: &[Output]) -> u64 {
        match self.remade(outputs) {
            Some(_) if !self.is_borrowed => OWNER_CELL,
            _ => 0,
        }
    }
}

/// Puts in place of each cell that `inputs` have the plain cells that `outputs` leave under its lock.
pub(super) fn after(cells: &[Cell], inputs: &[Cell], outputs: &[Cell]) -> Vec<Cell> {
    let is_owners = |made: &&Cell| {
        let mut known = cells.iter();
        made.is_plain() && known.any(|it| it.output.lock() == made.output.lock())
    };
    let unspent = cells.iter().filter(|cell| !inputs.contains(cell));
    let made = outputs.iter().rev().filter(is_owners);
    made.chain(unspent).cloned().collect()
}
