//! Reading blocks, transactions and cells from a node.

use std::ops::Range;

use ckb_jsonrpc_types::{self as json, JsonBytes};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::{ChainInfo, Ledger, SyncState};
use ckb_types::H256;
use ckb_types::core::{BlockView, HeaderView, TransactionView};
use ckb_types::packed::{self, Byte32, CellDep, OutPoint};
use ckb_types::prelude::*;
use serde_json::json;

use super::RpcChain;
use super::proofs::MerklePath;
use super::replies::{LiveCell, Lookup};
use crate::genesis::SystemDeps;

impl RpcChain {
    /// The cell in a reply to `get_live_cell`, which was asked for its data.
    pub(super) fn cell_in(&self, out_point: &OutPoint, reply: LiveCell) -> Result<Option<Cell>> {
        let Some(info) = reply.cell.filter(|_| reply.status == "live") else {
            return Ok(None);
        };
        let data = info
            .data
            .ok_or_else(|| self.node.garbage("get_live_cell", "no data"))?;
        let cell = Cell {
            out_point: out_point.clone(),
            output: info.output.into(),
            data: data.content.into_bytes(),
        };
        self.keep_if_permanent(&cell);
        Ok(Some(cell))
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
}

impl Ledger for RpcChain {
    fn info(&self) -> Result<ChainInfo> {
        self.read_info()
    }

    fn sync_state(&self) -> Result<Option<SyncState>> {
        if self.consensus()?.is_on_demand() {
            return Ok(None);
        }
        self.read_sync_state().map(Some)
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(self.system_deps()?.secp.clone())
    }

    fn dao_dep(&self) -> Result<CellDep> {
        Ok(self.system_deps()?.dao.clone())
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        if let Some(cell) = self.permanent_cell(out_point) {
            return Ok(Some(cell));
        }
        let params = json!([json::OutPoint::from(out_point.clone()), true]);
        self.cell_in(out_point, self.node.call("get_live_cell", params)?)
    }

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let mut found = Vec::with_capacity(hashes.len());
        self.each_transaction(hashes, |tx| found.push(tx))?;
        Ok(found)
    }

    fn tip(&self) -> Result<HeaderView> {
        self.node.tip()
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        self.headers_by_number(numbers)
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
        let header = self.header_by_hash(&reply.block_hash)?;
        Ok(MerklePath(reply).between(tx_hash.clone(), header))
    }
}
