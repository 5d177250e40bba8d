//! Reading blocks, transactions and cells from a node.

use std::ops::Range;
use std::time::Duration;

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint64};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::{ChainInfo, Ledger, SyncState};
use ckb_types::H256;
use ckb_types::core::{BlockView, EpochNumberWithFraction, HeaderView, TransactionView};
use ckb_types::packed::{self, Byte32, CellDep, OutPoint};
use ckb_types::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::RpcChain;
use super::proofs::MerklePath;
use super::replies::{Consensus, Header, LiveCell, Lookup, PoolInfo};
use crate::genesis::SystemDeps;

/// A node that keeps up can know of a few headers whose blocks it has yet to check.
const MAX_BLOCKS_BEHIND: u64 = 50;

#[derive(Deserialize)]
struct Download {
    ibd: bool,
    best_known_block_number: Uint64,
}

#[derive(Deserialize)]
struct Epoch {
    start_number: Uint64,
    length: Uint64,
}

impl RpcChain {
    pub(super) fn consensus(&self) -> Result<&Consensus> {
        match self.consensus.get() {
            Some(consensus) => Ok(consensus),
            None => self
                .read_consensus()
                .map(|it| self.consensus.get_or_init(|| it)),
        }
    }

    fn read_consensus(&self) -> Result<Consensus> {
        self.node.call("get_consensus", json!([]))
    }

    /// The cell in a reply to `get_live_cell`, which was asked for its data.
    pub(super) fn cell_in(&self, out_point: &OutPoint, reply: LiveCell) -> Result<Option<Cell>> {
        let Some(info) = reply.cell.filter(|_| reply.status == "live") else {
            return Ok(None);
        };
        let data = info
            .data
            .ok_or_else(|| self.node.garbage("get_live_cell", "no data"))?;
        Ok(Some(Cell {
            out_point: out_point.clone(),
            output: info.output.into(),
            data: data.content.into_bytes(),
        }))
    }

    /// The transaction in a reply to `get_transaction`, which was asked for its bytes.
    pub(super) fn transaction_in(&self, reply: Option<Lookup>) -> Result<Option<TransactionView>> {
        let decode = |bytes: JsonBytes| {
            let tx = packed::Transaction::from_slice(bytes.as_bytes());
            tx.map(IntoTransactionView::into_view).map_err(|_| {
                self.node
                    .garbage("get_transaction", "it is not a transaction")
            })
        };
        reply.and_then(|it| it.transaction).map(decode).transpose()
    }

    /// The last block that lies at least `maturity` epochs below the tip.
    fn last_mature_block(&self, maturity: u64) -> Result<u64> {
        let tip: Header = self.node.call("get_tip_header", json!([]))?;
        let (tip_above, tip_below) = as_fraction(tip.epoch.value());
        let (wait_above, wait_below) = as_fraction(maturity);
        if wait_above == 0 {
            return Ok(u64::MAX);
        }
        let Some(above) = (tip_above * wait_below).checked_sub(wait_above * tip_below) else {
            return Ok(0);
        };
        let below = tip_below * wait_below;
        let number = Uint64::from((above / below) as u64);
        let epoch: Epoch = self.node.call("get_epoch_by_number", json!([number]))?;
        let within = above % below * u128::from(epoch.length.value()) / below;
        Ok(epoch.start_number.value().saturating_add(within as u64))
    }

    fn system_deps(&self) -> Result<&SystemDeps> {
        if let Some(deps) = self.system_deps.get() {
            return Ok(deps);
        }
        let method = "get_block_by_number";
        let bytes: JsonBytes = self.node.call(method, json!(["0x0", "0x0"]))?;
        let deps = packed::Block::from_slice(bytes.as_bytes())
            .ok()
            .and_then(|block| SystemDeps::of(&block.into_view_without_reset_header()))
            .ok_or_else(|| self.node.garbage(method, "it is not a genesis block"))?;
        Ok(self.system_deps.get_or_init(|| deps))
    }

    /// Headers are asked for as bytes, and their hashes are computed here.
    pub(super) fn header(&self, method: &str, bytes: Option<JsonBytes>) -> Result<HeaderView> {
        let header = bytes.and_then(|it| packed::Header::from_slice(it.as_bytes()).ok());
        let header = header.map(IntoHeaderView::into_view);
        header.ok_or_else(|| self.node.garbage(method, "it is not a header"))
    }
}

/// An epoch with its fraction, as numerator and denominator.
fn as_fraction(epoch: u64) -> (u128, u128) {
    let epoch = EpochNumberWithFraction::from_full_value_unchecked(epoch);
    let length = epoch.length().max(1);
    (
        (epoch.number() * length + epoch.index()).into(),
        length.into(),
    )
}

impl Ledger for RpcChain {
    fn info(&self) -> Result<ChainInfo> {
        let consensus = self.read_consensus()?;
        let pool: PoolInfo = self.node.call("tx_pool_info", json!([]))?;
        let mut info = ChainInfo::new(Network(consensus.genesis_hash.clone()));
        info.min_fee_rate = pool.min_fee_rate.value();
        // No more than mainnet's limits, so that a node cannot keep the local VM running for ever.
        info.max_tx_size = pool.tx_size_limit.value().min(info.max_tx_size as u64) as usize;
        info.max_cycles = consensus.max_block_cycles.value().min(info.max_cycles);
        info.last_mature_block = self.last_mature_block(consensus.cellbase_maturity.value())?;
        self.consensus.get_or_init(|| consensus);
        Ok(info)
    }

    fn sync_state(&self) -> Result<Option<SyncState>> {
        if self.consensus()?.is_on_demand() {
            return Ok(None);
        }
        // Public nodes often keep this method to themselves. The tip's age then has to do.
        let download = self.node.call::<Download>("sync_state", json!([]));
        let tip = self.tip()?;
        let behind = |it: &Download| {
            it.best_known_block_number
                .value()
                .saturating_sub(tip.number())
        };
        Ok(Some(SyncState {
            tip_block: tip.number(),
            tip_time: Duration::from_millis(tip.timestamp()),
            is_syncing: download.is_ok_and(|it| it.ibd || behind(&it) > MAX_BLOCKS_BEHIND),
        }))
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(self.system_deps()?.secp.clone())
    }

    fn dao_dep(&self) -> Result<CellDep> {
        Ok(self.system_deps()?.dao.clone())
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        let params = json!([json::OutPoint::from(out_point.clone()), true]);
        self.cell_in(out_point, self.node.call("get_live_cell", params)?)
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let params = |hash: &Byte32| (H256::from(hash), "0x0");
        let replies = self.node.batch("get_transaction", hashes, params)?;
        replies
            .into_iter()
            .map(|it| self.transaction_in(it))
            .collect()
    }

    fn tip(&self) -> Result<HeaderView> {
        let method = "get_tip_header";
        self.header(method, self.node.call(method, json!(["0x0"]))?)
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        let method = "get_header_by_number";
        let params = |number: &u64| (Uint64::from(*number), "0x0");
        let replies = self.node.batch(method, numbers, params)?;
        let headers = replies.into_iter().map(|bytes| self.header(method, bytes));
        let headers = headers.collect::<Result<Vec<_>>>()?;
        let given = headers.iter().map(HeaderView::number);
        if !given.eq(numbers.iter().copied()) {
            return Err(self.node.garbage(method, "it is another block"));
        }
        Ok(headers)
    }

    fn blocks(&self, numbers: Range<u64>) -> Result<Vec<BlockView>> {
        self.read_blocks(numbers)
    }

    fn undone_block(&self, hash: &Byte32) -> Result<Option<BlockView>> {
        self.read_undone_block(hash)
    }

    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        let params = json!([[H256::from(tx_hash)]]);
        let reply: json::TransactionProof = self.node.call("get_transaction_proof", params)?;
        let header = self
            .node
            .call("get_header", json!([reply.block_hash, "0x0"]))?;
        let header = self.header("get_header", header)?;
        Ok(MerklePath(reply).between(tx_hash.clone(), header))
    }
}
