//! A node's indexer.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint32, Uint64};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Index, ListedCell, Mention, Search};
use ckb_types::H256;
use ckb_types::packed::Script;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::replies::Header;
use super::{PAGE_LEN, RpcChain};

const MAX_CELLS: usize = 1_000_000;

#[derive(Deserialize)]
struct IndexerTip {
    block_number: Uint64,
}

#[derive(Deserialize)]
struct Page<T> {
    objects: Vec<T>,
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
struct IndexedTransaction {
    tx_hash: H256,
    block_number: Uint64,
    tx_index: Uint32,
}

fn search_key(search: &Search) -> Value {
    json!({
        "script": json::Script::from(search.lock.clone()),
        "script_type": "lock",
        "script_search_mode": if search.is_prefix { "prefix" } else { "exact" },
    })
}

impl RpcChain {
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

    fn cells_of(&self, search: &Search) -> Result<Vec<ListedCell>> {
        let key = search_key(search);
        let (mut cells, mut seen, mut cursor) = (Vec::new(), HashSet::new(), None);
        loop {
            let params = json!([key, "asc", Uint32::from(PAGE_LEN as u32), cursor]);
            let page: Page<IndexedCell> = self.node.call("get_cells", params)?;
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
                if search.matches(&cell.output.lock()) {
                    cells.push(ListedCell { cell, reward_block });
                }
            }
            let is_bounded = seen.len() <= MAX_CELLS;
            ensure!(is_bounded, Node, "the address has over {MAX_CELLS} cells");
        }
    }
}

impl Index for RpcChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.wait_for_indexer()?;
        let mut cells = Vec::new();
        for search in searches {
            cells.extend(self.cells_of(search)?);
        }
        Ok(cells)
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.wait_for_indexer()?;
        let mut used = Vec::new();
        for searches in searches.chunks(PAGE_LEN) {
            let params = searches
                .iter()
                .map(|it| json!([search_key(it), "asc", "0x1"]));
            let pages: Vec<Page<IgnoredAny>> =
                self.node.batch("get_transactions", params.collect())?;
            used.extend(pages.iter().map(|page| !page.objects.is_empty()));
        }
        Ok(used)
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.wait_for_indexer()?;
        let (method, mut key) = ("get_transactions", search_key(&Search::exact(lock)));
        key["group_by_transaction"] = true.into();
        let (mut mentions, mut cursor) = (Vec::<Mention>::new(), None);
        while mentions.len() < limit {
            let len = Uint32::from((limit - mentions.len()).min(PAGE_LEN) as u32);
            let page: Page<IndexedTransaction> =
                self.node.call(method, json!([key, "desc", len, cursor]))?;
            if page.objects.is_empty() {
                break;
            }
            cursor = Some(page.last_cursor);
            for found in page.objects {
                let mention = Mention {
                    block: found.block_number.value(),
                    position: found.tx_index.value(),
                    tx_hash: found.tx_hash.into(),
                };
                if mentions.last().is_some_and(|newer| *newer <= mention) {
                    return Err(self.node.garbage(method, "it is not in order"));
                }
                mentions.push(mention);
            }
        }
        Ok(mentions)
    }
}
