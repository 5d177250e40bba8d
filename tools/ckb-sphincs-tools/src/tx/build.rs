//! Coin selection, change and fees.

use std::cmp::Reverse;

use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellDep, CellInput, CellOutput, Script};
use ckb_types::prelude::*;

use super::{Account, Cell, Ckb, Draft, Fees};
use super::{min_capacity, plain_output, total, with_capacity};
use crate::error::{ensure, error};
use crate::{ErrorKind, Result};

/// What a witness adds to its `lock` field: its offset and length, the table's header, and the
/// field's length.
const WITNESS_OVERHEAD: usize = 4 + 4 + 16 + 4;

pub type Output = (CellOutput, Bytes);

/// Builds drafts that spend cells of `accounts`.
pub struct Drafter<'a> {
    pub accounts: &'a [Account],
    /// Code that type scripts need.
    pub extra_deps: &'a [CellDep],
    pub fees: Fees,
    pub min_fee_rate: u64,
    pub max_size: usize,
}

/// What to do with a remainder that is too small for a cell of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SmallChange {
    Refuse,
    /// Only for an output that belongs to the payer.
    AddToOutput,
}

/// Inputs chosen so far. The first of each account comes before all the others, so that only
/// those need witnesses and each further input costs a fixed size.
#[derive(Default)]
struct Inputs<'a> {
    firsts: Vec<(&'a Account, Cell)>,
    others: Vec<Cell>,
    capacity: u64,
}

impl<'a> Drafter<'a> {
    /// Pays `output` from `forced` and then the largest of `spare`, with change to the first
    /// input's lock.
    pub fn pay(
        &self,
        output: Output,
        forced: Option<Cell>,
        mut spare: Vec<Cell>,
        small_change: SmallChange,
    ) -> Result<Draft> {
        let amount: u64 = output.0.capacity().into();
        let minimum = min_capacity(&output.0, &output.1);
        ensure!(
            amount >= minimum,
            Input,
            "a cell under that lock must hold at least {}, and {} is less",
            Ckb(minimum),
            Ckb(amount)
        );
        spare.retain(|cell| cell.is_plain() && Some(cell) != forced.as_ref());
        spare.sort_by_key(|cell| Reverse(cell.capacity()));
        let nothing = forced.is_none() && spare.is_empty();
        ensure!(
            !nothing,
            Funds,
            "there are no cells to pay {} from",
            Ckb(amount)
        );

        let mut inputs = Inputs::default();
        let alone = [output.clone()];
        for cell in forced.into_iter().chain(spare) {
            self.add(&mut inputs, cell)?;
            let Some(remainder) = inputs.capacity.checked_sub(amount) else {
                continue;
            };
            if remainder == self.fee(&inputs, &alone)? {
                return self.draft(inputs, &alone);
            }
            let (change, fee) = self.change(&inputs, &output)?;
            if remainder >= min_capacity(&change, &[]).saturating_add(fee) {
                let change = (with_capacity(&change, remainder - fee), Bytes::new());
                return self.draft(inputs, &[output, change]);
            }
        }

        let (held, fee) = (inputs.capacity, self.fee(&inputs, &alone)?);
        let needed = amount.saturating_add(fee);
        ensure!(
            held >= needed,
            Funds,
            "{} short: a cell of {} and a fee of {} need more than the {} that can be spent",
            Ckb(needed - held),
            Ckb(amount),
            Ckb(fee),
            Ckb(held)
        );
        if small_change == SmallChange::AddToOutput {
            return self.draft(inputs, &[(with_capacity(&output.0, held - fee), output.1)]);
        }
        let (change, fee_with_change) = self.change(&inputs, &output)?;
        let min_change = min_capacity(&change, &[]);
        let needed = amount
            .saturating_add(min_change)
            .saturating_add(fee_with_change);
        Err(error!(
            Funds,
            "the change would be {} short of the {} that a cell must hold: send that much less, \
             add that much, or send all {}",
            Ckb(needed - held),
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
        small_change: SmallChange,
    ) -> Result<Draft> {
        let moved = cell.output.clone().as_builder().lock(lock.clone()).build();
        match self.drain(
            std::slice::from_ref(&cell),
            (moved.clone(), cell.data.clone()),
        ) {
            Err(error) if error.kind() == ErrorKind::Funds => {}
            result => return result,
        }
        let capacity = min_capacity(&moved, &cell.data);
        let output = (with_capacity(&moved, capacity), cell.data.clone());
        self.pay(output, Some(cell), spare()?, small_change)
    }

    /// Merges plain `cells` into one cell under `lock` for each transaction that the size limit
    /// needs. Also returns the cells that together are too small to make such a cell.
    pub fn sweep(&self, cells: &[Cell], lock: &Script) -> Result<(Vec<Draft>, Vec<Cell>)> {
        let output = (plain_output(lock, 0), Bytes::new());
        let mut firsts = Inputs::default();
        for account in self.accounts {
            if let Some(cell) = cells.iter().find(|cell| cell.output.lock() == account.lock) {
                self.add(&mut firsts, cell.clone())?;
            }
        }
        let room = self
            .max_size
            .saturating_sub(self.size(&firsts, std::slice::from_ref(&output)));
        let per_tx = (firsts.firsts.len() + room / CellInput::TOTAL_SIZE).max(1);
        let count = cells.len().div_ceil(per_tx);

        let (mut drafts, mut too_small) = (Vec::new(), Vec::new());
        for part in 0..count {
            // Even parts, so that the last is not a lone cell below the minimum.
            let part = &cells[part * cells.len() / count..(part + 1) * cells.len() / count];
            match self.drain(part, output.clone()) {
                Ok(draft) => drafts.push(draft),
                Err(error) if error.kind() == ErrorKind::Funds && count > 1 => {
                    too_small.extend_from_slice(part);
                }
                Err(error) => return Err(error),
            }
        }
        Ok((drafts, too_small))
    }

    /// Puts all of `cells` but the fee into `output`.
    fn drain(&self, cells: &[Cell], output: Output) -> Result<Draft> {
        let mut inputs = Inputs::default();
        for cell in cells {
            self.add(&mut inputs, cell.clone())?;
        }
        let fee = self.fee(&inputs, std::slice::from_ref(&output))?;
        let (held, minimum) = (total(cells), min_capacity(&output.0, &output.1));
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
        self.draft(inputs, &[(with_capacity(&output.0, held - fee), output.1)])
    }

    /// An empty change cell, and the fee with it.
    fn change(&self, inputs: &Inputs, output: &Output) -> Result<(CellOutput, u64)> {
        let change = plain_output(&inputs.firsts[0].0.lock, 0);
        let fee = self.fee(inputs, &[output.clone(), (change.clone(), Bytes::new())])?;
        Ok((change, fee))
    }

    fn add(&self, inputs: &mut Inputs<'a>, cell: Cell) -> Result<()> {
        let lock = cell.output.lock();
        let account = self.accounts.iter().find(|account| account.lock == lock);
        let account = account.ok_or_else(|| error!(Refused, "the cell is not this key's"))?;
        inputs.capacity = inputs.capacity.saturating_add(cell.capacity());
        match inputs.firsts.iter().any(|(seen, _)| seen.lock == lock) {
            true => inputs.others.push(cell),
            false => inputs.firsts.push((account, cell)),
        }
        Ok(())
    }

    fn fee(&self, inputs: &Inputs, outputs: &[Output]) -> Result<u64> {
        let (size, limit) = (self.size(inputs, outputs), self.max_size);
        ensure!(
            size <= limit,
            Refused,
            "the transaction would be over the node's limit of {limit} bytes: if it has many \
             inputs, first merge them by sending everything to their own address"
        );
        self.fees.for_size(size, self.min_fee_rate)
    }

    fn size(&self, inputs: &Inputs, outputs: &[Output]) -> usize {
        let frame = self.frame(inputs, outputs).build();
        let witnesses = inputs.firsts.iter();
        let witnesses = witnesses.map(|(account, _)| account.owner.max_lock_field_len());
        frame.data().serialized_size_in_block()
            + witnesses.map(|len| len + WITNESS_OVERHEAD).sum::<usize>()
            + (inputs.firsts.len() + inputs.others.len()) * CellInput::TOTAL_SIZE
    }

    /// The transaction without inputs and witnesses.
    fn frame(&self, inputs: &Inputs, outputs: &[Output]) -> TransactionBuilder {
        let mut deps: Vec<CellDep> = Vec::new();
        let lock_deps = inputs.firsts.iter().map(|(account, _)| &account.code);
        for dep in lock_deps.chain(self.extra_deps) {
            if !deps.contains(dep) {
                deps.push(dep.clone());
            }
        }
        TransactionView::new_advanced_builder()
            .cell_deps(deps)
            .outputs(outputs.iter().map(|(output, _)| output.clone()))
            .outputs_data(outputs.iter().map(|(_, data)| data.clone().into()))
    }

    fn draft(&self, inputs: Inputs, outputs: &[Output]) -> Result<Draft> {
        let frame = self.frame(&inputs, outputs);
        let (accounts, mut cells): (Vec<_>, Vec<_>) = inputs.firsts.into_iter().unzip();
        cells.extend(inputs.others);
        let spent = cells
            .iter()
            .map(|cell| CellInput::new(cell.out_point.clone(), 0));
        let tx = frame.inputs(spent).build();
        let owners: Vec<_> = accounts
            .iter()
            .map(|account| account.owner.clone())
            .collect();
        let draft = Draft::new(&tx, cells, &owners)?;
        // Only now is the size known whose minimum a refusal should name.
        self.fees
            .check(draft.fee(), draft.size(), self.min_fee_rate)?;
        Ok(draft)
    }
}
