//! What the wallet needs from a chain: a node over RPC, or a chain in memory.

use std::time::Duration;

use ckb_sphincs_node as node;
use ckb_sphincs_wallet::chain::{Admission, Index, Ledger, Pool, Search};
pub use ckb_sphincs_wallet::chain::{CellState, ListedCell, TxStatus};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, CellDep, CellOutput, OutPoint, Script};

use super::tx::{Cell, Network};
use super::{Error, Result};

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

/// A node reached over JSON-RPC. Listing cells needs its indexer.
pub struct RpcChain(node::RpcChain);

impl RpcChain {
    /// A node at `url`. Each request, and the wait for a lagging indexer, ends after `timeout`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self(node::RpcChain::new(url, timeout)?))
    }
}

/// A dev chain in memory, for demos and tests.
#[derive(Clone, Default)]
pub struct EmbeddedChain(node::EmbeddedChain);

impl EmbeddedChain {
    /// A chain with only its genesis block.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a cell out of nothing, as if a transaction with the cell deps `deps` had made it.
    pub fn issue(&self, output: CellOutput, data: Bytes, deps: &[CellDep]) -> OutPoint {
        self.0.issue(output, data, deps)
    }
}

macro_rules! forward_chain {
    ($adapter:ty) => {
        impl Chain for $adapter {
            fn info(&self) -> Result<ChainInfo> {
                let info = self.0.info()?;
                Ok(ChainInfo {
                    network: Network(info.network.0),
                    min_fee_rate: info.min_fee_rate,
                    max_tx_size: info.max_tx_size,
                    max_cycles: info.max_cycles,
                    last_mature_block: info.last_mature_block,
                })
            }

            fn secp_dep(&self) -> Result<CellDep> {
                Ok(self.0.secp_dep()?)
            }

            fn cells(&self, lock: &Script) -> Result<Vec<ListedCell>> {
                Ok(self.0.cells(&[Search::exact(lock)])?)
            }

            fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
                Ok(self.0.live_cell(out_point)?)
            }

            fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
                Ok(self.0.cell_states(out_points)?)
            }

            fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
                Ok(self.0.transactions(hashes)?)
            }

            fn send(&self, tx: &TransactionView) -> Result<()> {
                match self.0.send(tx)? {
                    Admission::Refused(error) => Err(error.into()),
                    Admission::Contested(inner) => Err(Error {
                        inner,
                        is_contested: true,
                    }),
                    _ => Ok(()),
                }
            }

            fn status(&self, hash: &Byte32) -> Result<TxStatus> {
                Ok(self.0.status(hash)?)
            }
        }
    };
}

forward_chain!(RpcChain);
forward_chain!(EmbeddedChain);
