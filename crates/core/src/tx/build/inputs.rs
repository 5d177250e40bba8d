//! The inputs chosen so far, and the size of a transaction that spends them.

use std::collections::{BTreeSet, HashMap};

use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellDep, CellInput, Script};

use super::Drafter;
use super::owner_cells::OwnerCell;
use crate::asset::dao::{Needs, Terms, terms_for};
use crate::asset::{Asset, spore, top_up};
use crate::cell::{Cell, Output};
use crate::draft::Draft;
use crate::owner::Account;
use crate::system::secp_lock;
use crate::{Result, error};

/// A witness's offset and length, which even an empty one has.
const WITNESS_SLOT: usize = 4 + 4;
/// The header of a `WitnessArgs`.
const WITNESS_TABLE: usize = 16;
const FIELD_LENGTH: usize = 4;
/// The field in which a claim names its deposit's header.
const CLAIM_FIELD: usize = FIELD_LENGTH + 8;

/// The cells are ordered so that those which need a witness come first. Each further input then
/// costs a fixed size.
pub(super) struct Inputs<'a> {
    drafter: &'a Drafter<'a>,
    by_lock: HashMap<&'a Script, &'a Account>,
    /// The cells whose order is fixed, then the first of each other account that signs.
    front: Vec<Cell>,
    others: Vec<Cell>,
    /// The accounts of those cells that sign for themselves.
    signers: Vec<&'a Account>,
    /// The accounts that open the delegated ones.
    openers: Vec<&'a Account>,
    delegate_code: Vec<CellDep>,
    largest_plain: Option<Cell>,
    /// What they are worth, with the earnings of claims.
    pub held: u64,
}

/// The inputs in their final order, and what follows from them.
struct Layout<'a> {
    cells: Vec<Cell>,
    /// With the owners' cells at their end.
    outputs: Vec<Output>,
    signers: Vec<&'a Account>,
    needs: Needs,
}

impl<'a> Inputs<'a> {
    /// Starts with cells that keep their order. DAO cells and Spores must be among these.
    pub fn new(drafter: &'a Drafter<'a>, leading: &[Cell]) -> Result<Self> {
        // Of two accounts with one lock, the first counts.
        let accounts = drafter.accounts.iter().rev();
        let mut inputs = Self {
            drafter,
            by_lock: accounts.map(|it| (&it.lock, it)).collect(),
            front: Vec::new(),
            others: Vec::new(),
            signers: Vec::new(),
            openers: Vec::new(),
            delegate_code: Vec::new(),
            largest_plain: None,
            held: 0,
        };
        for cell in leading {
            let earned = Terms::of(cell, drafter.facts)?.map_or(0, |terms| terms.earned);
            inputs.held = inputs.held.saturating_add(earned);
            inputs.count(cell)?;
            inputs.front.push(cell.clone());
        }
        Ok(inputs)
    }

    pub fn add(&mut self, cell: Cell) -> Result<()> {
        if self.count(&cell)? {
            self.front.push(cell);
        } else {
            self.others.push(cell);
        }
        Ok(())
    }

    /// Returns whether `cell` is the first of an account that signs.
    fn count(&mut self, cell: &Cell) -> Result<bool> {
        self.held = self.held.saturating_add(cell.capacity());
        if cell.is_plain()
            && Some(cell.capacity()) > self.largest_plain.as_ref().map(Cell::capacity)
        {
            self.largest_plain = Some(cell.clone());
        }
        let account = self.by_lock.get(&cell.output.lock()).copied();
        // The draft checks that a payee's asset account is topped up.
        if account.is_none() && top_up::is_account(&cell.output) {
            return Ok(false);
        }
        let account = account.ok_or_else(|| error!(Refused, "the cell is not this key's"))?;
        let Some(opener) = account.opener() else {
            return Ok(add_once(&mut self.signers, account));
        };
        add_once(&mut self.openers, opener);
        if !self.delegate_code.contains(&account.code) {
            self.delegate_code.push(account.code.clone());
        }
        Ok(false)
    }

    /// The lock of the largest plain cell, or else of the first cell. A stranger can put a token or
    /// a deposit under any of the payer's addresses, and must not steer the change that way.
    ///
    /// Change under a time lock or a cheque would be locked anew, so it gets the key's default lock.
    pub fn main_lock(&self) -> Option<Script> {
        let largest = self.largest_plain.as_ref().or(self.front.first());
        let lock = largest?.output.lock();
        let Some(account) = self.by_lock.get(&lock) else {
            return Some(lock);
        };
        let of_key = account.owner.terms().map(|it| secp_lock(it.key));
        Some(of_key.unwrap_or_else(|| account.change_lock().clone()))
    }

    /// Whether any of them is the payer's.
    pub fn has_own(&self) -> bool {
        !self.signers.is_empty() || !self.openers.is_empty()
    }

    /// What is left for `outputs` and the fee, once each owner has a cell again.
    pub fn available(&self, outputs: &[Output]) -> Result<u64> {
        let kept: u64 = self.owner_cells()?.iter().map(|it| it.cost(outputs)).sum();
        Ok(self.held.saturating_sub(kept))
    }

    pub fn size(&self, outputs: &[Output]) -> Result<usize> {
        let layout = self.layout(outputs)?;
        let frame = self.frame(&layout).build().data();
        let inputs = layout.cells.len() * CellInput::TOTAL_SIZE;
        Ok(frame.serialized_size_in_block() + inputs + layout.witnesses_size())
    }

    fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.front.iter().chain(&self.others)
    }

    fn owner_cells(&self) -> Result<Vec<OwnerCell<'a>>> {
        let find = |it: &&'a Account| OwnerCell::find(it, self.cells(), self.drafter.owner_cells);
        self.openers.iter().map(find).collect()
    }

    /// The owners' cells go first, where the delegate lock finds them at once. They give way only
    /// to cells that must have the index of their outputs.
    fn layout(&self, outputs: &[Output]) -> Result<Layout<'a>> {
        let facts = self.drafter.facts;
        let owners = self.owner_cells()?;
        let is_owners = |cell: &&Cell| owners.iter().any(|it| it.cell.out_point == cell.out_point);
        let mut cells = Vec::from_iter(self.cells().filter(|it| !is_owners(it)).cloned());
        let keeps_index =
            |it: &Cell| matches!(Asset::of(it, facts), Asset::Deposit | Asset::Unknown);
        let at = cells.iter().take_while(|it| keeps_index(it)).count();
        cells.splice(at..at, owners.iter().map(|it| it.cell.clone()));

        let mut signers = self.signers.clone();
        for owner in &owners {
            add_once(&mut signers, owner.account);
        }
        let remade = owners.iter().filter_map(|it| it.remade(outputs));
        Ok(Layout {
            needs: Needs::of(&cells, facts)?,
            outputs: outputs.iter().cloned().chain(remade).collect(),
            signers,
            cells,
        })
    }

    /// The transaction without inputs and witnesses.
    fn frame(&self, layout: &Layout) -> TransactionBuilder {
        let mut deps: Vec<CellDep> = Vec::new();
        let lock_deps = layout.signers.iter().map(|account| &account.code);
        let lock_deps = lock_deps.chain(&self.delegate_code);
        for dep in lock_deps.chain(self.drafter.extra_deps) {
            if !deps.contains(dep) {
                deps.push(dep.clone());
            }
        }
        let outputs = &layout.outputs;
        TransactionView::new_advanced_builder()
            .cell_deps(deps)
            .header_deps(layout.needs.header_deps.clone())
            .outputs(outputs.iter().map(|(output, _)| output.clone()))
            .outputs_data(outputs.iter().map(|(_, data)| data.clone().into()))
    }

    pub fn into_draft(self, outputs: &[Output]) -> Result<Draft> {
        let layout = self.layout(outputs)?;
        let owners: Vec<_> = layout.signers.iter().map(|it| it.owner.clone()).collect();
        let spent = layout.cells.iter().enumerate().map(|(at, cell)| {
            let since = layout.needs.since(at, terms_for(cell, &owners));
            CellInput::new(cell.out_point.clone(), since)
        });
        let tx = self.frame(&layout).inputs(spent).build();
        let mut draft = Draft::new(&tx, layout.cells, &owners, self.drafter.facts)?;
        // The caller has named each of these accounts.
        draft.allow_delegated(|_| true);
        let accounts = self.drafter.accounts.iter();
        for vault in accounts.filter(|it| it.opener().is_some() && *it.change_lock() == it.lock) {
            draft.confirm_vault(&vault.lock);
        }
        // Only now is the size known whose minimum a refusal should name.
        let Drafter { fees, limits, .. } = self.drafter;
        fees.check(draft.fee(), draft.size(), limits.min_fee_rate)?;
        Ok(draft)
    }
}

impl Layout<'_> {
    fn witnesses_size(&self) -> usize {
        let first_of = |account: &&Account| {
            let mut cells = self.cells.iter();
            cells.position(|cell| cell.output.lock() == account.lock)
        };
        let claims = &self.needs.claims;
        let signed = self.signers.iter().filter_map(first_of);
        let filled = BTreeSet::from_iter(signed.chain(claims.iter().map(|claim| claim.input)));
        let lock_fields = self.signers.iter();
        let lock_fields = lock_fields.map(|it| FIELD_LENGTH + it.owner.max_lock_field_len());
        let outputs = Vec::from_iter(self.outputs.iter().map(|(output, _)| output.clone()));
        let cobuild = spore::witness(&self.cells, &outputs);
        let count = match cobuild {
            Some(_) => self.cells.len() + 1,
            None => filled.last().map_or(0, |last| last + 1),
        };
        count * WITNESS_SLOT
            + cobuild.map_or(0, |witness| witness.len())
            + filled.len() * WITNESS_TABLE
            + lock_fields.sum::<usize>()
            + claims.len() * CLAIM_FIELD
    }
}

/// Returns whether it was new.
fn add_once<'a>(accounts: &mut Vec<&'a Account>, account: &'a Account) -> bool {
    let is_new = accounts.iter().all(|it| it.lock != account.lock);
    if is_new {
        accounts.push(account);
    }
    is_new
}
