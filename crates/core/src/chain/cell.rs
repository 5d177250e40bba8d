//! Cells, and what they must hold.

use ckb_types::bytes::Bytes;
use ckb_types::core::{DepType, ScriptHashType, TransactionView};
use ckb_types::packed::{CellDep, CellOutput, OutPoint, RawTransaction, Script};
use ckb_types::prelude::*;

use crate::amount::SHANNONS_PER_CKB;

/// A cell that is yet to be made: its capacity and scripts, and its data.
pub type Output = (CellOutput, Bytes);

/// A cell and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The transaction and index that made it.
    pub out_point: OutPoint,
    /// Its capacity and scripts.
    pub output: CellOutput,
    /// Its data.
    pub data: Bytes,
}

impl Cell {
    /// Output number `index` of a transaction.
    pub fn of(tx: &TransactionView, index: u32) -> Option<Self> {
        Self::at(&tx.data().raw(), OutPoint::new(tx.hash(), index))
    }

    /// The cell at `out_point`, whose hash the caller knows to be that of `parent`.
    pub(crate) fn at(parent: &RawTransaction, out_point: OutPoint) -> Option<Self> {
        let index: usize = out_point.index().into();
        Some(Self {
            output: parent.outputs().get(index)?,
            data: parent.outputs_data().get(index)?.raw_data(),
            out_point,
        })
    }

    /// All outputs of a transaction.
    pub fn outputs_of(tx: &TransactionView) -> impl Iterator<Item = Self> {
        (0..).map_while(|index| Self::of(tx, index))
    }

    /// A copy that does not keep its whole transaction in memory.
    pub fn detached(&self) -> Self {
        Self {
            out_point: self.out_point.clone(),
            output: self.output.as_reader().to_entity(),
            data: self.data.to_vec().into(),
        }
    }

    /// Its capacity in shannons.
    pub fn capacity(&self) -> u64 {
        self.output.capacity().into()
    }

    /// Whether it is CKB and nothing more, with no type script and no data.
    pub fn is_plain(&self) -> bool {
        self.output.type_().is_none() && self.data.is_empty()
    }

    /// Whether it holds the code that `script` names.
    pub fn provides(&self, script: &Script) -> bool {
        let name = if script.hash_type() == ScriptHashType::Type.into() {
            self.output.type_().to_opt().map(|it| it.calc_script_hash())
        } else {
            Some(CellOutput::calc_data_hash(&self.data))
        };
        name == Some(script.code_hash())
    }

    /// This cell as code for a transaction.
    pub fn as_dep(&self) -> CellDep {
        let dep = CellDep::new_builder().out_point(self.out_point.clone());
        dep.build()
    }
}

/// The capacity of some cells. It saturates, as capacities from a node or a file can be anything.
pub fn total<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> u64 {
    let capacities = cells.into_iter().map(Cell::capacity);
    capacities.fold(0, u64::saturating_add)
}

/// Whether a script's hash type is a value that the protocol has. Molecule takes any byte, and the
/// conversion to JSON panics on the others.
pub fn is_valid_script(script: &Script) -> bool {
    ScriptHashType::try_from(script.hash_type()).is_ok()
}

/// The same for all scripts and dep types of a transaction, whose outputs must each have data. No
/// node has or takes any other.
pub fn is_well_formed(tx: &TransactionView) -> bool {
    let scripts = |it: CellOutput| it.type_().to_opt().into_iter().chain([it.lock()]);
    tx.outputs().len() == tx.outputs_data().len()
        && (tx.outputs().into_iter().flat_map(scripts)).all(|it| is_valid_script(&it))
        && (tx.cell_deps_iter()).all(|dep| DepType::try_from(dep.dep_type()).is_ok())
}

/// An output with no type script.
pub fn plain_output(lock: &Script, capacity: u64) -> CellOutput {
    let output = CellOutput::new_builder().lock(lock.clone());
    output.capacity(capacity).build()
}

/// The same output with another capacity.
pub fn with_capacity(output: &CellOutput, capacity: u64) -> CellOutput {
    output.clone().as_builder().capacity(capacity).build()
}

/// The least capacity that a cell can have: one CKB for each of its bytes.
pub fn min_capacity(output: &CellOutput, data: &[u8]) -> u64 {
    let script_len = |script: Script| 33 + script.args().len();
    let type_len = output.type_().to_opt().map_or(0, script_len);
    (8 + script_len(output.lock()) + type_len + data.len()) as u64 * SHANNONS_PER_CKB
}

/// The smallest cell with these scripts and this data.
pub fn smallest(lock: &Script, type_script: Option<Script>, data: Bytes) -> Output {
    let output = plain_output(lock, 0)
        .as_builder()
        .type_(type_script)
        .build();
    (with_capacity(&output, min_capacity(&output, &data)), data)
}
