//! The inputs chosen so far, and the size of a transaction that spends them.

use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::{CellDep, CellInput, Script};

use super::Drafter;
use crate::asset::dao::{Needs, terms_for};
use crate::asset::{spore, top_up};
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
    /// The cells whose order is fixed, then the first of each other account.
    front: Vec<Cell>,
    others: Vec<Cell>,
    /// Each account that is spent from, with the position of its first cell.
    accounts: Vec<(&'a Account, usize)>,
    largest_plain: Option<Cell>,
    dao: Needs,
    /// What they are worth, with the earnings of claims.
    pub held: u64,
}

impl<'a> Inputs<'a> {
    /// Starts with cells that keep their positions. DAO cells and Spores must be among these.
    pub fn new(drafter: &'a Drafter<'a>, leading: &[Cell]) -> Result<Self> {
        let dao = Needs::of(leading, drafter.facts)?;
        let mut inputs = Self {
            drafter,
            front: Vec::new(),
            others: Vec::new(),
            accounts: Vec::new(),
            largest_plain: None,
            held: dao.earned,
            dao,
        };
        for cell in leading {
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

    /// Returns whether `cell` is the first of its account.
    fn count(&mut self, cell: &Cell) -> Result<bool> {
        let lock = cell.output.lock();
        self.held = self.held.saturating_add(cell.capacity());
        if cell.is_plain()
            && Some(cell.capacity()) > self.largest_plain.as_ref().map(Cell::capacity)
        {
            self.largest_plain = Some(cell.clone());
        }
        if self.accounts.iter().any(|(seen, _)| seen.lock == lock) {
            return Ok(false);
        }
        let account = self.drafter.accounts.iter().find(|it| it.lock == lock);
        // The draft checks that a payee's asset account is topped up.
        if account.is_none() && top_up::is_account(&cell.output) {
            return Ok(false);
        }
        let account = account.ok_or_else(|| error!(Refused, "the cell is not this key's"))?;
        self.accounts.push((account, self.front.len()));
        Ok(true)
    }

    /// The lock of the largest plain cell, or else of the first cell. A stranger can put a token or
    /// a deposit under any of the payer's addresses, and must not steer the change that way.
    ///
    /// Change under a time lock or a cheque would be locked anew, so it gets the key's default lock.
    pub fn main_lock(&self) -> Option<Script> {
        let largest = self.largest_plain.as_ref().or(self.front.first());
        let lock = largest?.output.lock();
        let account = self.accounts.iter().find(|(it, _)| it.lock == lock);
        let terms = account.and_then(|(it, _)| it.owner.terms());
        Some(terms.map_or(lock, |it| secp_lock(it.key)))
    }

    pub fn account_count(&self) -> usize {
        self.accounts.len()
    }

    pub fn size(&self, outputs: &[Output]) -> usize {
        let frame = self.frame(outputs).build().data();
        let inputs = (self.front.len() + self.others.len()) * CellInput::TOTAL_SIZE;
        frame.serialized_size_in_block() + inputs + self.witnesses_size(outputs)
    }

    fn witnesses_size(&self, outputs: &[Output]) -> usize {
        let signed = self.accounts.iter().map(|(_, at)| *at);
        let claimed = self.dao.claims.iter().map(|claim| claim.input);
        let mut filled: Vec<usize> = signed.chain(claimed).collect();
        filled.sort_unstable();
        filled.dedup();
        let lock_fields = self.accounts.iter();
        let lock_fields = lock_fields.map(|(it, _)| FIELD_LENGTH + it.owner.max_lock_field_len());
        let outputs = Vec::from_iter(outputs.iter().map(|(output, _)| output.clone()));
        let cobuild = spore::witness(&self.front, &outputs);
        let count = match cobuild {
            Some(_) => self.front.len() + self.others.len() + 1,
            None => filled.last().map_or(0, |last| last + 1),
        };
        count * WITNESS_SLOT
            + cobuild.map_or(0, |witness| witness.len())
            + filled.len() * WITNESS_TABLE
            + lock_fields.sum::<usize>()
            + self.dao.claims.len() * CLAIM_FIELD
    }

    /// The transaction without inputs and witnesses.
    fn frame(&self, outputs: &[Output]) -> TransactionBuilder {
        let mut deps: Vec<CellDep> = Vec::new();
        let lock_deps = self.accounts.iter().map(|(account, _)| &account.code);
        for dep in lock_deps.chain(self.drafter.extra_deps) {
            if !deps.contains(dep) {
                deps.push(dep.clone());
            }
        }
        TransactionView::new_advanced_builder()
            .cell_deps(deps)
            .header_deps(self.dao.header_deps.clone())
            .outputs(outputs.iter().map(|(output, _)| output.clone()))
            .outputs_data(outputs.iter().map(|(_, data)| data.clone().into()))
    }

    pub fn into_draft(self, outputs: &[Output]) -> Result<Draft> {
        let frame = self.frame(outputs);
        let cells = [self.front, self.others].concat();
        let owners: Vec<_> = self.accounts.iter().map(|it| it.0.owner.clone()).collect();
        let spent = cells.iter().enumerate().map(|(at, cell)| {
            let since = self.dao.since(at, terms_for(cell, &owners));
            CellInput::new(cell.out_point.clone(), since)
        });
        let tx = frame.inputs(spent).build();
        let draft = Draft::new(&tx, cells, &owners, self.drafter.facts)?;
        // Only now is the size known whose minimum a refusal should name.
        let Drafter { fees, limits, .. } = self.drafter;
        fees.check(draft.fee(), draft.size(), limits.min_fee_rate)?;
        Ok(draft)
    }
}
