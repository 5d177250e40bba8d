//! Building and signing transactions. Nothing here does I/O.

mod address;
mod amount;
pub(crate) mod build;
mod draft;
mod fee;
pub(crate) mod file;
mod owner;

use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellOutput, OutPoint, Script};
use ckb_types::prelude::*;

pub use self::address::Network;
pub use self::amount::Ckb;
pub use self::draft::Draft;
pub use self::fee::Fees;
pub use self::owner::{Account, Owner};
pub(crate) use self::owner::{secp_lock, witness_with_lock};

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
        Some(Self {
            out_point: OutPoint::new(tx.hash(), index),
            output: tx.outputs().get(index as usize)?,
            data: tx.outputs_data().get(index as usize)?.raw_data(),
        })
    }

    /// Its capacity in shannons.
    pub fn capacity(&self) -> u64 {
        self.output.capacity().into()
    }

    /// Whether it is CKB and nothing more, with no type script and no data.
    pub fn is_plain(&self) -> bool {
        self.output.type_().is_none() && self.data.is_empty()
    }
}

/// Saturates, as capacities from a node or a file can be anything.
pub(crate) fn total<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> u64 {
    let capacities = cells.into_iter().map(Cell::capacity);
    capacities.fold(0, u64::saturating_add)
}

pub(crate) fn plain_output(lock: &Script, capacity: u64) -> CellOutput {
    let output = CellOutput::new_builder().lock(lock.clone());
    output.capacity(capacity).build()
}

pub(crate) fn with_capacity(output: &CellOutput, capacity: u64) -> CellOutput {
    output.clone().as_builder().capacity(capacity).build()
}

/// The least capacity that a cell can have: one CKB for each of its bytes.
pub(crate) fn min_capacity(output: &CellOutput, data: &[u8]) -> u64 {
    let script_len = |script: Script| 33 + script.args().len();
    let type_len = output.type_().to_opt().map_or(0, script_len);
    (8 + script_len(output.lock()) + type_len + data.len()) as u64 * amount::SHANNONS_PER_CKB
}
