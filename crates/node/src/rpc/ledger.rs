//! Reading blocks, transactions and cells from a node.

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint64};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::{ChainInfo, Ledger};
use ckb_types::H256;
use ckb_types::core::{EpochNumberWithFraction, HeaderView, TransactionView};
use ckb_types::packed::{self, Byte32, CellDep, OutPoint};
use ckb_types::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::replies::{Consensus, Header, LiveCell, Lookup, PoolInfo};
use super::{PAGE_LEN, RpcChain};
use crate::genesis::SystemDeps;

#[derive(Deserialize)]
struct Epoch {
    start_number: Uint64,
    length: Uint64,
}

impl RpcChain {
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
    fn header(&self, method: &str, bytes: Option<JsonBytes>) -> Result<HeaderView> {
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
        let consensus: Consensus = self.node.call("get_consensus", json!([]))?;
        let pool: PoolInfo = self.node.call("tx_pool_info", json!([]))?;
        let mut info = ChainInfo::new(Network(consensus.genesis_hash));
        info.min_fee_rate = pool.min_fee_rate.value();
        // No more than mainnet's limits, so that a node cannot keep the local VM running for ever.
        info.max_tx_size = pool.tx_size_limit.value().min(info.max_tx_size as u64) as usize;
        info.max_cycles = consensus.max_block_cycles.value().min(info.max_cycles);
        info.last_mature_block = self.last_mature_block(consensus.cellbase_maturity.value())?;
        Ok(info)
    }

    fn secp_dep(&self) -> Result<CellDep> {
        Ok(self.system_deps()?.secp.clone())
    }

    fn dao_dep(&self) -> Result<CellDep> {
        Ok(self.system_deps()?.dao.clone())
    }

    fn live_cell(&self, out_point: &OutPoint) -> Result<Option<Cell>> {
        let params = json!([json::OutPoint::from(out_point.clone()), true]);
        let reply: LiveCell = self.node.call("get_live_cell", params)?;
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

    fn transactions(&self, hashes: &[Byte32]) -> Result<Vec<Option<TransactionView>>> {
        let method = "get_transaction";
        let params = hashes.iter().map(|hash| json!([H256::from(hash), "0x0"]));
        let replies: Vec<Option<Lookup>> = self.node.batch(method, params.collect())?;
        let decode = |bytes: JsonBytes| {
            let tx = packed::Transaction::from_slice(bytes.as_bytes());
            tx.map(IntoTransactionView::into_view)
                .map_err(|_| self.node.garbage(method, "it is not a transaction"))
        };
        let found = replies.into_iter().map(|reply| reply?.transaction);
        found.map(|bytes| bytes.map(decode).transpose()).collect()
    }

    fn tip(&self) -> Result<HeaderView> {
        let method = "get_tip_header";
        self.header(method, self.node.call(method, json!(["0x0"]))?)
    }

    fn headers(&self, numbers: &[u64]) -> Result<Vec<HeaderView>> {
        let (method, mut headers) = ("get_header_by_number", Vec::new());
        for numbers in numbers.chunks(PAGE_LEN) {
            let params = numbers.iter().map(|it| json!([Uint64::from(*it), "0x0"]));
            for bytes in self.node.batch(method, params.collect())? {
                headers.push(self.header(method, bytes)?);
            }
        }
        match headers
            .iter()
            .map(HeaderView::number)
            .eq(numbers.iter().copied())
        {
            true => Ok(headers),
            false => Err(self.node.garbage(method, "it is another block")),
        }
    }

    fn inclusion(&self, tx_hash: &Byte32) -> Result<Inclusion> {
        let params = json!([[H256::from(tx_hash)]]);
        let reply: json::TransactionProof = self.node.call("get_transaction_proof", params)?;
        let header = self
            .node
            .call("get_header", json!([reply.block_hash, "0x0"]))?;
        Ok(Inclusion {
            tx_hash: tx_hash.clone(),
            header: self.header("get_header", header)?,
            witnesses_root: reply.witnesses_root.into(),
            index: reply.proof.indices.first().map_or(0, |it| it.value()),
            lemmas: reply.proof.lemmas.into_iter().map(Into::into).collect(),
        })
    }
}
