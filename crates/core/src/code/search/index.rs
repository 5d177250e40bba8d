//! What a search asks of the chain.

use std::ops::Range;

use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

use crate::Result;
use crate::cell::Cell;
use crate::deployment::Deployment;

/// A node with an indexer. Its methods are `async`, as a browser cannot block.
#[expect(async_fn_in_trait, reason = "a search stays on one thread")]
pub trait CodeIndex {
    /// A cell, if it is committed and live, whatever the pool holds.
    async fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>>;

    /// Whether neither a block nor the pool spends a cell.
    async fn is_unspent(&self, out_point: &OutPoint) -> Result<bool>;

    /// The transaction with this hash. If there is none, the error's kind is `Input`.
    async fn transaction(&self, hash: &Byte32) -> Result<TransactionView>;

    /// The newest `limit` transactions that made or spent a cell under `lock`, newest first.
    async fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Byte32>>;

    /// The live cells under exactly `lock` whose data has one of these sizes.
    async fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>>;

    /// The same under every lock that runs `code`. Cells of other sizes may be among them.
    async fn cells_under(&self, code: &Deployment, sizes: Range<usize>) -> Result<Vec<OutPoint>>;

    /// A live cell with exactly this type script.
    async fn cell_of_type(&self, script: &Script) -> Result<Option<OutPoint>>;

    /// The dep of the secp256k1 lock, whose megabyte is not worth reading.
    async fn secp_dep(&self) -> Result<CellDep>;
}
