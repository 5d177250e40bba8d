//! A CKB node with its indexer.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{self as json, JsonBytes, Status, Uint32, Uint64};
use ckb_types::H256;
use ckb_types::core::{EpochNumberWithFraction, TransactionView};
use ckb_types::packed::{self, Byte32, CellDep, OutPoint, Script};
use ckb_types::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::http::Endpoint;
use super::{CellState, Chain, ChainInfo, ListedCell, TxStatus, secp_dep_of};
use crate::Result;
use crate::error::{ensure, error};
use crate::text::printable;
use crate::tx::{Cell, Network};

const PAGE_LEN: usize = 200;
const MAX_CELLS: usize = 1_000_000;
const ALREADY_IN_POOL: i64 = -1107;
/// The pool's and the verifier's verdicts. Other codes leave open whether the node took it.
const VERDICTS: [std::ops::RangeInclusive<i64>; 2] = [-1199..=-1100, -302..=-301];

/// A node reached over JSON-RPC. Listing cells needs its indexer.
pub struct RpcChain {
    node: Endpoint,
    timeout: Duration,
}

// Replies are read into structs of only the fields used, so that older and newer nodes work.

#[derive(Deserialize)]
struct Consensus {
    genesis_hash: H256,
    cellbase_maturity: Uint64,
    max_block_cycles: Uint64,
}

#[derive(Deserialize)]
struct PoolInfo {
    min_fee_rate: Uint64,
    tx_size_limit: Uint64,
}

#[derive(Deserialize)]
struct Header {
    number: Uint64,
    epoch: Uint64,
}

#[derive(Deserialize)]
struct Epoch {
    start_number: Uint64,
    length: Uint64,
}

#[derive(Deserialize)]
struct IndexerTip {
    block_number: Uint64,
}

#[derive(Deserialize)]
struct Page {
    objects: Vec<IndexedCell>,
    last_cursor: JsonBytes,
}

#[derive(Deserialize)]
struct IndexedCell {
    out_point: json::OutPoint,
    output: json::CellOutput,
    output_data: JsonBytes,
    block_number: Uint64,
    tx_index: Uint32,
}

#[derive(Deserialize)]
struct LiveCell {
    cell: Option<json::CellInfo>,
    status: String,
}

#[derive(Deserialize)]
struct Lookup {
    transaction: Option<JsonBytes>,
    tx_status: json::TxStatus,
}

impl RpcChain {
    /// A node at `url`. Each request, and the wait for a lagging indexer, ends after `timeout`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        let node = Endpoint::new(url, timeout)?;
        Ok(Self { node, timeout })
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

    /// Without this, a listing could miss the change of a transaction that just committed.
    fn wait_for_indexer(&self) -> Result<()> {
        let tip: Header = self.node.call("get_tip_header", json!([]))?;
        let start = Instant::now();
        loop {
            let indexed: Option<IndexerTip> = self.node.call("get_indexer_tip", json!([]))?;
            let (tip, indexed) = (tip.number.value(), indexed.map(|t| t.block_number.value()));
            if indexed >= Some(tip) {
                return Ok(());
            }
            ensure!(
                start.elapsed() < self.timeout,
                Node,
                "the node's indexer is at block {} of {tip}: let it catch up",
                indexed.unwrap_or(0)
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn are_live(&self, out_points: &[&OutPoint], with_pool: bool) -> Result<Vec<bool>> {
        let mut live = Vec::new();
        for chunk in out_points.chunks(PAGE_LEN) {
            let params = chunk.iter().map(|&out_point| {
                json!([json::OutPoint::from(out_point.clone()), false, with_pool])
            });
            let replies: Vec<LiveCell> = self.node.batch("get_live_cell", params.collect())?;
            live.extend(replies.iter().map(|reply| reply.status == "live"));
        }
        Ok(live)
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

impl Chain for RpcChain {
    fn info(&self) -> Result<ChainInfo> {
        let consensus: Consensus = self.node.call("get_consensus", json!([]))?;
        let pool: PoolInfo = self.node.call("tx_pool_info", json!([]))?;
        Ok(ChainInfo {
            network: Network(consensus.genesis_hash),
            min_fee_rate: pool.min_fee_rate.value(),
            max_tx_size: pool.tx_size_limit.value().min(512_000) as usize,
            // Mainnet's limit, so that a node cannot keep the local VM running for ever.
            max_cycles: consensus.max_block_cycles.value().min(3_500_000_000),
            last_mature_block: self.last_mature_block(consensus.cellbase_maturity.value())?,
        })
    }

    fn secp_dep(&self) -> Result<CellDep> {
        let method = "get_block_by_number";
        let bytes: JsonBytes = self.node.call(method, json!(["0x0", "0x0"]))?;
        packed::Block::from_slice(bytes.as_bytes())
            .ok()
            .and_then(|block| secp_dep_of(&block.into_view_without_reset_header()))
            .ok_or_else(|| self.node.garbage(method, "it is not a genesis block"))
    }

    fn cells(&self, lock: &Script) -> Result<Vec<ListedCell>> {
        self.wait_for_indexer()?;
        let search = json!({
            "script": json::Script::from(lock.clone()),
            "script_type": "lock",
            "script_search_mode": "exact",
        });
        let (mut cells, mut seen, mut cursor) = (Vec::new(), HashSet::new(), None);
        loop {
            let params = json!([search, "asc", Uint32::from(PAGE_LEN as u32), cursor]);
            let page: Page = self.node.call("get_cells", params)?;
            if page.objects.is_empty() {
                return Ok(cells);
            }
            cursor = Some(page.last_cursor);
            for found in page.objects {
                let cell = Cell {
                    out_point: found.out_point.into(),
                    output: found.output.into(),
                    data: found.output_data.into_bytes(),
                };
                if !seen.insert(cell.out_point.clone()) {
                    return Err(self.node.garbage("get_cells", "it lists a cell twice"));
                }
                let block = found.block_number.value();
                let reward_block = (found.tx_index.value() == 0 && block > 0).then_some(block);
                // An old indexer ignores the search mode and matches by prefix.
                if cell.output.lock() == *lock {
                    cells.push(ListedCell { cell, reward_block });
                }
            }
            let is_bounded = seen.len() <= MAX_CELLS;
            ensure!(is_bounded, Node, "the address has over {MAX_CELLS} cells");
        }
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

    fn cell_states(&self, out_points: &[OutPoint]) -> Result<Vec<CellState>> {
        let free = self.are_live(&out_points.iter().collect::<Vec<_>>(), true)?;
        let taken = out_points.iter().zip(&free).filter(|(_, free)| !**free);
        let taken: Vec<_> = taken.map(|(out_point, _)| out_point).collect();
        let mut on_chain = self.are_live(&taken, false)?.into_iter();
        let states = free.into_iter().map(|free| match free {
            true => CellState::Live,
            false if on_chain.next() == Some(true) => CellState::SpentInPool,
            false => CellState::Gone,
        });
        Ok(states.collect())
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

    fn send(&self, tx: &TransactionView) -> Result<()> {
        let params = json!([json::Transaction::from(tx.data()), "passthrough"]);
        let refusal = match self.node.try_call::<H256>("send_transaction", params)? {
            Err(refusal) if refusal.code != ALREADY_IN_POOL => refusal,
            _ => return Ok(()),
        };
        let reason = printable(refusal.message);
        match VERDICTS.iter().any(|codes| codes.contains(&refusal.code)) {
            true => Err(error!(
                Rejected,
                "the node rejected the transaction: {reason}"
            )),
            false => Err(error!(
                Node,
                "the node failed to take the transaction: {reason}"
            )),
        }
    }

    fn status(&self, hash: &Byte32) -> Result<TxStatus> {
        let method = "get_transaction";
        let reply: Option<Lookup> = self.node.call(method, json!([H256::from(hash), "0x1"]))?;
        let Some(Lookup { tx_status, .. }) = reply else {
            return Ok(TxStatus::Unknown);
        };
        Ok(match tx_status.status {
            Status::Unknown => TxStatus::Unknown,
            Status::Pending | Status::Proposed => TxStatus::Pending,
            Status::Rejected => TxStatus::Rejected(printable(tx_status.reason.unwrap_or_default())),
            Status::Committed => match tx_status.block_number {
                Some(block) => TxStatus::Committed(block.value()),
                None => return Err(self.node.garbage(method, "committed, but in no block")),
            },
        })
    }
}
