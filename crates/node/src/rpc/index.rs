//! A node's indexer.

use std::ops::Range;
use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{Uint32, Uint64};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Index, ListedCell, Mention, Search};
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::RpcChain;
use super::pages::{Indexed, Page, Paging, SearchKey};
use super::replies::Header;

/// Each cell of a lock's size costs whoever makes it thousands of CKB.
const MAX_CELLS_OF_A_SIZE: usize = 10_000;

#[derive(Deserialize)]
struct IndexerTip {
    block_number: Uint64,
}

#[derive(Deserialize)]
struct IndexedTransaction {
    tx_hash: H256,
    block_number: Uint64,
    tx_index: Uint32,
}

impl RpcChain {
    /// Without this, a listing could miss the change of a transaction that just committed.
    pub(super) fn wait_for_indexer(&self) -> Result<()> {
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

    /// The first `limit` entries of a search, each as `take` makes it from itself and the last.
    fn first_entries<T: DeserializeOwned, U>(
        &self,
        method: &str,
        (key, order): (&SearchKey, &str),
        limit: usize,
        take: impl Fn(T, Option<&U>) -> Result<U>,
    ) -> Result<Vec<U>> {
        self.wait_for_indexer()?;
        let (mut entries, mut paging) = (Vec::new(), Paging::of_at_most(limit));
        while entries.len() < limit {
            let outcome = (self.node).try_call(method, json!(paging.params(key, order)))?;
            if let Some(shorter) = paging.shortened(&outcome) {
                paging = shorter;
                continue;
            }
            let page: Page<T> = self.node.expect(method, outcome)?;
            if page.objects.is_empty() {
                break;
            }
            paging = paging.after(page.last_cursor, false);
            for found in page.objects {
                entries.push(take(found, entries.last())?);
            }
        }
        entries.truncate(limit);
        Ok(entries)
    }
}

impl Index for RpcChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        Ok(self.list_with_hidden(searches)?.into_cells())
    }

    fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        let key = SearchKey::new(&Search::exact(lock))?.by_size(sizes);
        let take = |found: Indexed, _: Option<&_>| Ok(found.out_point.into());
        self.first_entries("get_cells", (&key, "asc"), MAX_CELLS_OF_A_SIZE, take)
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.wait_for_indexer()?;
        let keys = searches.iter().map(SearchKey::new);
        let (keys, paging) = (keys.collect::<Result<Vec<_>>>()?, Paging::of_at_most(1));
        let params = |&key: &_| paging.params(key, "asc");
        let pages: Vec<Page<IgnoredAny>> =
            (self.node).batch("get_transactions", &Vec::from_iter(&keys), params)?;
        Ok(pages.iter().map(|page| !page.objects.is_empty()).collect())
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        let (method, mut key) = ("get_transactions", SearchKey::new(&Search::exact(lock))?);
        key.group_by_transaction = true;
        let take = |found: IndexedTransaction, newer: Option<&Mention>| {
            let mention = Mention {
                block: found.block_number.value(),
                position: found.tx_index.value(),
                tx_hash: found.tx_hash.into(),
            };
            match newer.is_some_and(|newer| *newer <= mention) {
                true => Err(self.node.garbage(method, "it is not in order")),
                false => Ok(mention),
            }
        };
        self.first_entries(method, (&key, "desc"), limit, take)
    }
}
