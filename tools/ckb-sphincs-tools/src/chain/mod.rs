//! What the wallet needs from a chain: a node over RPC, or a chain in memory.

mod embedded;
mod http;
mod rpc;
pub(crate) mod vm;

use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellDep, OutPoint, Script};

pub use self::embedded::EmbeddedChain;
pub use self::rpc::RpcChain;

use crate::Result;
use crate::tx::{Cell, Network};

/// A chain's identity and limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChainInfo {
    /// Which chain this is.
    pub network: Network,
    /// The pool's lowest fee, in shannons for 1,000 bytes.
    pub min_fee_rate: u64,
    /// The longest transaction that the pool takes.
    pub max_tx_size: usize,
    /// The most cycles that a transaction can use.
    pub max_cycles: u64,
    /// The last block whose mining reward can be spent now.
    pub last_mature_block: u64,
}

/// A cell as an index lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedCell {
    /// The cell.
    pub cell: Cell,
    /// Its block, if it is a mining reward.
    pub reward_block: Option<u64>,
}

/// Whether a cell can be spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellState {
    /// Nothing spends it.
    Live,
    /// A transaction in the pool spends it.
    SpentInPool,
    /// It is spent, or never existed.
    Gone,
}

/// Where a transaction is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TxStatus {
    /// The node does not have it.
    Unknown,
    /// It is in the pool.
    Pending,
    /// It is in the block with this number.
    Committed(u64),
    /// The pool dropped it, for this reason.
    Rejected(String),
}

/// A CKB chain. The wallet checks inputs and code against their hashes, and does not take an
/// implementation's word for them.
pub trait Chain {
    /// The chain's identity and limits.
    fn info(&self) -> Result<ChainInfo>;

    /// The dep group of the default secp256k1 lock.
    fn secp_dep(&self) -> Result<CellDep>;

    /// The committed live cells under exactly this lock, up to the tip.
    fn cells(&self, lock: &Script) -> Result<Vec<ListedCell>>;

    /// A cell, if it is committed and live, whatever the pool holds.
    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>>;

    /// The state of each cell, in order.
    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>>;

    /// Each transaction, in order, if it is committed or in the pool.
    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>>;

    /// Submits a transaction. An error of kind [`Rejected`](crate::ErrorKind::Rejected) is the
    /// node's refusal; after any other, the transaction may have arrived.
    fn send(&self, tx: &TransactionView) -> Result<()>;

    /// Where a transaction is.
    fn status(&self, hash: &Byte32) -> Result<TxStatus>;
}

/// The first output of a genesis block's second transaction is the default lock's dep group.
fn secp_dep_of(genesis: &ckb_types::core::BlockView) -> Option<CellDep> {
    use ckb_types::prelude::*;
    let dep = CellDep::new_builder()
        .out_point(OutPoint::new(genesis.transaction(1)?.hash(), 0))
        .dep_type(ckb_types::core::DepType::DepGroup);
    Some(dep.build())
}
