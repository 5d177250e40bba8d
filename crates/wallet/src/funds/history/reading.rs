//! Reading a history's transactions, with the cells that they spend.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::Accounts;
use crate::cause::Cause;
use crate::view::View;

/// Each input costs a look-up. Of a transaction that only pays the holder, so many are read.
const MAX_SENDERS_INPUTS: usize = 100;
const TRANSACTIONS_AT_A_TIME: usize = 128;
/// Progress is shown after each so many.
const TRANSACTIONS_PER_STEP: usize = 8 * TRANSACTIONS_AT_A_TIME;

/// The cells of one transaction that matter to a holder.
pub(super) struct Touched {
    pub inputs: Vec<Cell>,
    pub has_all_inputs: bool,
    /// All of them if the holder spent. If not, only the holder's and the senders'.
    pub outputs: Vec<Cell>,
}

pub(super) struct Reader<'a> {
    view: View<'a>,
    accounts: &'a Accounts<'a>,
    /// Each transaction that the index lists for the holder, and whether it has been read.
    listed: HashMap<Byte32, bool>,
    /// Whether that is all of the holder's history. If not, any input may be the holder's.
    is_list_whole: bool,
    /// The holder's cells that have been seen made, and not yet spent.
    held: HashMap<OutPoint, Cell>,
}

impl<'a> Reader<'a> {
    pub fn new(
        view: View<'a>,
        accounts: &'a Accounts<'a>,
        listed: impl Iterator<Item = Byte32>,
    ) -> Self {
        Self {
            view,
            accounts,
            listed: listed.map(|hash| (hash, false)).collect(),
            is_list_whole: true,
            held: HashMap::new(),
        }
    }

    /// For a few transactions out of a history that is not listed.
    pub fn with_no_list(view: View<'a>, accounts: &'a Accounts<'a>) -> Self {
        Self {
            is_list_whole: false,
            ..Self::new(view, accounts, std::iter::empty())
        }
    }

    /// Some of the listed transactions, from old to new.
    pub fn read(mut self, hashes: &[Byte32]) -> Result<Vec<Touched>> {
        let mut all = Vec::new();
        let count = hashes.len();
        for hashes in hashes.chunks(TRANSACTIONS_AT_A_TIME) {
            if !all.is_empty() && all.len().is_multiple_of(TRANSACTIONS_PER_STEP) {
                let step = "Reading transactions";
                self.view.progress_of(step, all.len(), count);
            }
            let mut begun = Vec::new();
            let mut wanted = Vec::new();
            let view = self.view;
            view.each_transaction(hashes, |tx| {
                let (inputs, unknown) = self.inputs_of(&tx);
                begun.push((tx, inputs, unknown.len()));
                wanted.extend(unknown);
                Ok(())
            })?;
            let mut found = view.proven_cells(&wanted)?.into_iter();
            for (tx, mut inputs, count) in begun {
                for cell in found.by_ref().take(count) {
                    self.ensure_listed(&cell)?;
                    inputs.push(without_bulk(cell));
                }
                all.push(self.touched(&tx, inputs));
            }
        }
        Ok(all)
    }

    fn is_own(&self, cell: &Cell) -> bool {
        self.accounts.has(&cell.output.lock())
    }

    /// The inputs that are known already, and those that are to be looked up.
    fn inputs_of(&mut self, tx: &TransactionView) -> (Vec<Cell>, Vec<OutPoint>) {
        let mut known = Vec::new();
        let mut unknown = Vec::new();
        // A mining reward's input names no transaction.
        for input in tx.input_pts_iter().filter(|it| !it.tx_hash().is_zero()) {
            match self.held.remove(&input) {
                Some(cell) => known.push(cell),
                None => unknown.push(input),
            }
        }
        let may_be_own = |input: &OutPoint| self.listed.get(&input.tx_hash()) == Some(&false);
        if self.is_list_whole && known.is_empty() && !unknown.iter().any(may_be_own) {
            unknown.truncate(MAX_SENDERS_INPUTS);
        }

        self.listed.insert(tx.hash(), true);
        for cell in Cell::outputs_of(tx) {
            if self.is_own(&cell) {
                self.held.insert(cell.out_point.clone(), without_bulk(cell));
            }
        }
        (known, unknown)
    }

    fn ensure_listed(&self, input: &Cell) -> Result<()> {
        let is_listed = self.listed.contains_key(&input.out_point.tx_hash());
        if !self.is_list_whole || !self.is_own(input) || is_listed {
            return Ok(());
        }
        Err(Cause::PartialIndex {
            node: "the node".into(),
            evidence: format!("it lacks cell {}", out_point_to_text(&input.out_point)),
        }
        .into())
    }

    fn touched(&self, tx: &TransactionView, inputs: Vec<Cell>) -> Touched {
        let has_spent = inputs.iter().any(|cell| self.is_own(cell));
        let payers: HashSet<Script> = inputs.iter().map(|it| it.output.lock()).collect();
        let outputs = Cell::outputs_of(tx)
            .filter(|it| has_spent || self.is_own(it) || payers.contains(&it.output.lock()));
        Touched {
            has_all_inputs: inputs.len() == tx.inputs().len(),
            outputs: outputs.map(without_bulk).collect(),
            inputs,
        }
    }
}

/// A token's amount, and a DAO cell's block, are all that a history needs of the data.
fn without_bulk(mut cell: Cell) -> Cell {
    cell.data.truncate(size_of::<u128>());
    cell.detached()
}
