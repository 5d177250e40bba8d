//! What the checks need to know from the chain. All of it but the cells is checked by its hash.

use std::collections::{BTreeMap, BTreeSet};

use ckb_types::core::{DepType, HeaderView, ScriptHashType, TransactionView};
use ckb_types::packed::{Byte32, Header, OutPoint, RawTransaction};
use ckb_types::prelude::*;

use super::Refusal;
use crate::asset::token::{Standard, Token};
use crate::asset::{Asset, Facts, Inclusion, dao};
use crate::cell::Cell;
use crate::order::inserted;
use crate::text::counted;
use crate::{Result, ensure};

/// What to fetch before a transaction can be checked. Each thing is named once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wanted {
    /// The hashes of the transactions for [`Evidence::add_parent`].
    pub parents: Vec<Byte32>,
    /// The hashes of the blocks for [`Evidence::add_header`].
    pub headers: Vec<Byte32>,
    /// The hashes of the transactions for [`Evidence::add_proof`]. Without those proofs, the fee
    /// is taken to be the highest that the header deps allow.
    pub proofs: Vec<Byte32>,
    /// The cell deps for [`Evidence::add_code`]. Without them, only tokens under a well-known code
    /// hash are kept from burning.
    pub code: Vec<OutPoint>,
}

impl Wanted {
    pub(super) fn of(tx: &TransactionView, cells: &[Cell], needs_parents: bool) -> Self {
        let mut wanted = Self::default();
        if needs_parents {
            wanted.parents = parents_of(cells);
        }
        let is_claim = |cell: &&Cell| matches!(dao::asset_of(cell), Some(Asset::Withdrawal { .. }));
        let requests = parents_of(cells.iter().filter(is_claim));
        if !requests.is_empty() {
            wanted.headers = distinct(tx.header_deps_iter());
        }
        // Of two blocks, the earlier is the deposit's and the later the request's.
        if wanted.headers.len() > 2 {
            wanted.proofs = requests;
        }
        if cells.iter().any(could_be_unlisted_token) {
            let deps = tx.cell_deps_iter();
            let deps = deps.filter(|dep| dep.dep_type() == DepType::Code.into());
            wanted.code = deps.map(|dep| dep.out_point()).collect();
        }
        wanted
    }
}

fn parents_of<'c>(cells: impl IntoIterator<Item = &'c Cell>) -> Vec<Byte32> {
    distinct(cells.into_iter().map(|cell| cell.out_point.tx_hash()))
}

fn distinct(hashes: impl Iterator<Item = Byte32>) -> Vec<Byte32> {
    Vec::from_iter(inserted::<_, BTreeSet<_>>(hashes))
}

fn could_be_unlisted_token(cell: &Cell) -> bool {
    let script = cell.output.type_().to_opt();
    let script = script.filter(|it| it.hash_type() == ScriptHashType::Type.into());
    Token::could_be_in(cell) && script.is_some_and(|it| Standard::of_script(&it).is_none())
}

/// The cells that a transaction spends, and what proves their worth.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    cells: Vec<Cell>,
    parents: BTreeMap<Byte32, RawTransaction>,
    pub(super) headers: BTreeMap<Byte32, HeaderView>,
    pub(super) facts: Facts,
}

impl Evidence {
    /// From the cells of all the transaction's inputs, in order.
    pub fn new(cells: Vec<Cell>) -> Self {
        Self {
            cells,
            ..Self::default()
        }
    }

    /// From the transactions that made the inputs of `tx`, in any order.
    pub fn from_parents(
        tx: &TransactionView,
        parents: impl IntoIterator<Item = RawTransaction>,
    ) -> Result<Self> {
        let mut evidence = Self::default();
        parents.into_iter().for_each(|it| evidence.add_parent(it));
        let inputs = tx.input_pts_iter().enumerate();
        let cells = inputs.map(|(input, out_point)| evidence.proven(input, &out_point));
        evidence.cells = cells.collect::<Result<_>>()?;
        Ok(evidence)
    }

    /// The cells of the inputs.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Learns a transaction that made an input. Its witnesses are not needed.
    pub fn add_parent(&mut self, parent: RawTransaction) {
        self.parents.insert(parent.calc_tx_hash(), parent);
    }

    /// Learns the header of a header dep.
    pub fn add_header(&mut self, header: Header) {
        let header = header.into_view();
        self.headers.insert(header.hash(), header);
    }

    /// Learns the block in which a withdrawal from the DAO was requested, if the proof holds.
    pub fn add_proof(&mut self, proof: Inclusion) -> Result<()> {
        self.facts.add_inclusion(proof)
    }

    /// Learns of a cell dep. If it holds a token standard's code, its tokens are known as such.
    pub fn add_code(&mut self, cell: &Cell) {
        self.facts.add_token_code(cell);
    }

    /// Fails unless the cells are those of `tx`.
    pub(super) fn check(&self, tx: &TransactionView, needs_parents: bool) -> Result<()> {
        check_cells(tx, &self.cells)?;
        let has_data = tx.outputs().len() == tx.outputs_data().len();
        ensure!(has_data, Input, "outputs and their data differ in number");
        if needs_parents {
            for (input, cell) in self.cells.iter().enumerate() {
                if self.proven(input, &cell.out_point)? != *cell {
                    return Err(Refusal::FalseInput { input }.into());
                }
            }
        }
        Ok(())
    }

    fn proven(&self, input: usize, out_point: &OutPoint) -> Result<Cell> {
        let parent = self.parents.get(&out_point.tx_hash());
        let parent = parent.ok_or(Refusal::UnprovenInput { input })?;
        Ok(Cell::at(parent, out_point.clone()).ok_or(Refusal::FalseInput { input })?)
    }
}

/// Fails unless there is one cell for each input, at the out point that it spends.
pub(crate) fn check_cells(tx: &TransactionView, cells: &[Cell]) -> Result<()> {
    ensure!(
        cells.len() == tx.inputs().len(),
        Input,
        "the transaction has {}, so it needs as many cells, not {}",
        counted(tx.inputs().len(), "input"),
        cells.len()
    );
    for (at, (out_point, cell)) in tx.input_pts_iter().zip(cells).enumerate() {
        let is_spent = out_point == cell.out_point;
        ensure!(is_spent, Input, "cell {at} is not what input {at} spends");
    }
    Ok(())
}
