//! Coin selection, change and fees.

mod inputs;
mod owner_cells;
mod sweep;

use std::cmp::Reverse;
use std::collections::HashSet;

use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, CellOutput, Script};

use self::inputs::Inputs;
pub use self::sweep::MAX_LOCKS;
use crate::amount::Ckb;
use crate::asset::Facts;
use crate::cell::{Cell, Output, min_capacity, plain_output, smallest, with_capacity};
use crate::delegated;
use crate::draft::Draft;
use crate::fee::{Fees, Replacement};
use crate::owner::Account;
use crate::{ErrorKind, Result, ensure, error};

/// What a node's pool asks of a transaction.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The lowest fee, in shannons for 1,000 bytes.
    pub min_fee_rate: u64,
    /// The most bytes.
    pub max_size: usize,
    /// What it must outbid, if it replaces a transaction in the pool.
    pub replacement: Option<Replacement>,
}

/// Builds drafts that spend cells of `accounts`.
#[derive(Clone, Copy)]
pub struct Drafter<'a> {
    /// The addresses that may be spent from.
    pub accounts: &'a [Account],
    /// Plain cells that can open the [delegated] accounts, the best first. One of them is spent
    /// and made again, unless a plain cell under the same lock is among the funds.
    pub owner_cells: &'a [Cell],
    /// Code that type scripts need.
    pub extra_deps: &'a [CellDep],
    /// What is known about the tokens and DAO cells among the inputs.
    pub facts: &'a Facts,
    /// How the fee is chosen.
    pub fees: Fees,
    /// What the node takes.
    pub limits: Limits,
}

/// Where the rest of the inputs goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Change<'a> {
    /// The default is the lock of the largest plain input.
    pub lock: Option<&'a Script>,
    /// Whether a rest that is too small for a cell goes into the last output, which must then be
    /// the payer's own. Otherwise it is an error.
    pub may_join_output: bool,
}

impl Drafter<'_> {
    /// Pays `outputs` from all of `forced`, which keep their order, and then from the largest plain
    /// cells of `spare`.
    pub fn pay(
        &self,
        outputs: &[Output],
        forced: &[Cell],
        mut spare: Vec<Cell>,
        change: Change,
    ) -> Result<Draft> {
        let amount = capacity_of(outputs)?;
        let taken: HashSet<_> = forced.iter().map(|cell| &cell.out_point).collect();
        spare.retain(|cell| cell.is_plain() && !taken.contains(&cell.out_point));
        spare.sort_by_cached_key(|cell| (is_delegated(cell), Reverse(cell.capacity())));
        let has_cells = !forced.is_empty() || !spare.is_empty();
        ensure!(
            has_cells,
            Funds,
            "there are no cells to pay {} from",
            Ckb(amount)
        );

        let mut inputs = Inputs::new(self, forced)?;
        let mut spare = spare.into_iter();
        loop {
            if inputs.held >= amount && inputs.has_own() {
                let rest = inputs.available(outputs)?.checked_sub(amount);
                if rest == Some(self.fee(&inputs, outputs)?) {
                    return inputs.into_draft(outputs);
                }
                let (cell, fee) = self.change_cell(&inputs, outputs, change)?;
                let with_change = [outputs, &[(cell.clone(), Bytes::new())]].concat();
                let rest = inputs.available(&with_change)?.saturating_sub(amount);
                if rest >= min_capacity(&cell, &[]).saturating_add(fee) {
                    let cell = (with_capacity(&cell, rest - fee), Bytes::new());
                    return inputs.into_draft(&[outputs, &[cell]].concat());
                }
            }
            match spare.next() {
                Some(cell) => inputs.add(cell)?,
                None => return self.pay_without_change(inputs, outputs, amount, change),
            }
        }
    }

    /// All cells are in, and there is still no room for change.
    fn pay_without_change(
        &self,
        inputs: Inputs,
        outputs: &[Output],
        amount: u64,
        change: Change,
    ) -> Result<Draft> {
        let held = inputs.available(outputs)?;
        let fee = self.fee(&inputs, outputs)?;
        let needed = amount.saturating_add(fee);
        ensure!(
            held >= needed,
            Funds,
            "{} short: {} of {} and a fee of {} need more than the {} that can be spent",
            Ckb(needed - held),
            if outputs.len() == 1 {
                "a cell"
            } else {
                "cells"
            },
            Ckb(amount),
            Ckb(fee),
            Ckb(held)
        );
        if let (true, Some(((last, data), others))) = (change.may_join_output, outputs.split_last())
        {
            let last = with_capacity(last, u64::from(last.capacity()) + (held - needed));
            return inputs.into_draft(&[others, &[(last, data.clone())]].concat());
        }
        let (cell, fee_with_change) = self.change_cell(&inputs, outputs, change)?;
        let min_change = min_capacity(&cell, &[]);
        let needed = amount.saturating_add(min_change);
        Err(error!(
            Funds,
            "the change would be {} short of the {} that a cell must hold: send that much less, \
             add that much, or send all {}",
            Ckb(needed.saturating_add(fee_with_change) - held),
            Ckb(min_change),
            Ckb(held - fee)
        ))
    }

    /// Moves `cell` under `lock` with its type script and data. It pays its own fee if it can;
    /// otherwise `spare` is asked for more cells.
    pub fn convert(
        &self,
        cell: Cell,
        lock: &Script,
        spare: impl FnOnce() -> Result<Vec<Cell>>,
        change: Change,
    ) -> Result<Draft> {
        let moved = smallest(lock, cell.output.type_().to_opt(), cell.data.clone());
        match self.drain(std::slice::from_ref(&cell), &[], moved.clone(), &[]) {
            Err(error) if error.kind() == ErrorKind::Funds => {}
            result => return result,
        }
        self.pay(&[moved], &[cell], spare()?, change)
    }

    /// Puts all of `leading`, which keep their order, and of `others` into `output`, less the fee
    /// and the outputs in `kept`.
    pub fn drain(
        &self,
        leading: &[Cell],
        others: &[Cell],
        output: Output,
        kept: &[Output],
    ) -> Result<Draft> {
        let mut inputs = Inputs::new(self, leading)?;
        for cell in others {
            inputs.add(cell.clone())?;
        }
        let minimum = min_capacity(&output.0, &output.1);
        let mut outputs = [&[output], kept].concat();
        let available = inputs.available(&outputs)?;
        let held = available.saturating_sub(capacity_of(kept)?);
        let fee = self.fee(&inputs, &outputs)?;
        let needed = minimum.saturating_add(fee);
        ensure!(
            held >= needed,
            Funds,
            "{} short: the new cell must hold {} and the fee is {}, and there is only {}",
            Ckb(needed - held),
            Ckb(minimum),
            Ckb(fee),
            Ckb(held)
        );
        outputs[0].0 = with_capacity(&outputs[0].0, held - fee);
        inputs.into_draft(&outputs)
    }

    /// What [`owner_cells`](Self::owner_cells) are once `draft` is committed.
    pub fn owner_cells_after(&self, draft: &Draft) -> Vec<Cell> {
        let outputs = Vec::from_iter(Cell::outputs_of(draft.unsigned()));
        owner_cells::after(self.owner_cells, draft.inputs(), &outputs)
    }

    /// An empty change cell, and the fee with it.
    fn change_cell(
        &self,
        inputs: &Inputs,
        outputs: &[Output],
        change: Change,
    ) -> Result<(CellOutput, u64)> {
        let lock = change.lock.cloned().or_else(|| inputs.main_lock());
        let cell = plain_output(&lock.expect("there is an input"), 0);
        let fee = self.fee(inputs, &[outputs, &[(cell.clone(), Bytes::new())]].concat())?;
        Ok((cell, fee))
    }

    fn fee(&self, inputs: &Inputs, outputs: &[Output]) -> Result<u64> {
        let size = inputs.size(outputs)?;
        let limit = self.limits.max_size;
        ensure!(
            size <= limit,
            Refused,
            "the transaction would be over the node's limit of {limit} bytes: if it has many \
             inputs, first merge them by sending everything to their own address"
        );
        let fee = self.fees.for_size(size, self.limits.min_fee_rate)?;
        let least = self.limits.replacement.map_or(0, |it| it.min_fee(size));
        ensure!(
            fee >= least || self.fees.exact.is_none(),
            Refused,
            "the node replaces a transaction only for a fee of at least {least} shannons"
        );
        Ok(fee.max(least))
    }
}

fn is_delegated(cell: &Cell) -> bool {
    delegated::args_of(&cell.output.lock()).is_some()
}

/// The capacity of some outputs, each of which must be able to hold itself.
fn capacity_of(outputs: &[Output]) -> Result<u64> {
    let mut sum = 0u64;
    for (output, data) in outputs {
        let amount = output.capacity().into();
        let minimum = min_capacity(output, data);
        ensure!(
            amount >= minimum,
            Input,
            "a cell under that lock must hold at least {}, and {} is less",
            Ckb(minimum),
            Ckb(amount)
        );
        sum = sum.saturating_add(amount);
    }
    Ok(sum)
}
