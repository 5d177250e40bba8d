//! A node's indexer.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{JsonBytes, Uint64};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Index, ListedCell, Mention, Search};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint, Script};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::RpcChain;
use super::pager::Entry;
use super::pages::{Indexed, IndexedTransaction, Page, Paging, SearchKey};
use super::replies::Header;

/// Each cell of a lock's size costs whoever makes it thousands of CKB.
const MAX_CELLS_OF_A_SIZE: usize = 10_000;
/// Bounds a listing in which one transaction can have many entries.
const MAX_ENTRIES: usize = 5_000_000;

#[derive(Deserialize)]
struct IndexerTip {
    block_number: Uint64,
    block_hash: Option<H256>,
}

impl RpcChain {
    /// Without this, a listing could miss the change of a transaction that just committed, or
    /// all that a partial indexer leaves out.
    pub(super) fn wait_for_indexer(&self) -> Result<()> {
        self.ensure_whole_index(self.catch_up()?)
    }

    /// Waits until the indexer has the node's newest block, and gives that block's number.
    pub(super) fn catch_up(&self) -> Result<u64> {
        let tip: Header = self.node.call("get_tip_header", json!([]))?;
        let tip = tip.number.value();
        let start = Instant::now();
        loop {
            let indexed: Option<IndexerTip> = self.node.call("get_indexer_tip", json!([]))?;
            let indexed = indexed.map(|it| it.block_number.value());
            if indexed >= Some(tip) {
                return Ok(tip);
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

    /// The indexer's newest block, if that is known to be on the node's own fork.
    pub(super) fn indexed_height(&self) -> Result<Option<u64>> {
        let tip: Option<IndexerTip> = self.node.call("get_indexer_tip", json!([]))?;
        let Some((number, hash)) = tip.and_then(|it| Some((it.block_number, it.block_hash?)))
        else {
            return Ok(None);
        };
        let method = "get_header_by_number";
        let header: Option<JsonBytes> = self.node.call(method, json!([number, "0x0"]))?;
        let is_on_chain = header.is_some() && self.header(method, header)?.hash() == hash.into();
        Ok(is_on_chain.then_some(number.value()))
    }

    /// An entry of a listing that goes from new to old, and has come as far as `newer`.
    pub(super) fn mention_before(
        &self,
        found: &IndexedTransaction,
        newer: Option<&Mention>,
    ) -> Result<Mention> {
        let mention = Mention {
            block: found.block_number.value(),
            position: found.tx_index.value(),
            tx_hash: found.tx_hash.clone().into(),
        };
        if newer.is_some_and(|newer| *newer <= mention) {
            return Err(self.node.garbage("get_transactions", "it is not in order"));
        }
        Ok(mention)
    }

    /// The first `limit` entries of a search, each as `take` makes it from itself and the last.
    fn first_entries<T: Entry, U>(
        &self,
        key: &SearchKey,
        order: &str,
        limit: usize,
        take: impl Fn(T, Option<&U>) -> Result<U>,
    ) -> Result<Vec<U>> {
        self.wait_for_indexer()?;
        let mut entries = Vec::new();
        let keys = std::slice::from_ref(key);
        self.page_through(keys, order, Paging::of_at_most(limit), |portion| {
            if portion.is_first {
                entries.clear();
            }
            for found in portion.entries {
                entries.push(take(found, entries.last())?);
            }
            Ok(entries.len() < limit)
        })?;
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
        self.first_entries(&key, "asc", MAX_CELLS_OF_A_SIZE, take)
    }

    fn cells_of_type(&self, script: &Script, limit: usize) -> Result<Vec<OutPoint>> {
        let key = SearchKey::new(&Search::exact(script))?.by_type();
        let take = |found: Indexed, _: Option<&_>| Ok(found.out_point.into());
        self.first_entries(&key, "asc", limit, take)
    }

    fn first_of_type(&self, script: &Script, limit: usize) -> Result<Vec<Byte32>> {
        let key = SearchKey::transactions_of(script)?.by_type();
        let take = |found: IndexedTransaction, _: Option<&_>| Ok(found.tx_hash.into());
        self.first_entries(&key, "asc", limit, take)
    }

    fn one_of_each_type(&self, prefixes: &[Script]) -> Result<Vec<Option<OutPoint>>> {
        self.wait_for_indexer()?;
        let key = |prefix| {
            let key = SearchKey::new(&Search::prefix(prefix))?.by_type();
            // Any size will do, and the data is not wanted.
            Ok(key.by_size(0..u32::MAX as usize))
        };
        let keys = prefixes.iter().map(key).collect::<Result<Vec<_>>>()?;
        let keys = Vec::from_iter(&keys);
        let paging = Paging::of_at_most(1);
        let params = |&key: &_| paging.params(key, "asc");
        let pages: Vec<Page<Indexed>> = self.node.batch("get_cells", &keys, params)?;
        let first = |page: Page<Indexed>| Some(page.objects.into_iter().next()?.out_point.into());
        Ok(pages.into_iter().map(first).collect())
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.wait_for_indexer()?;
        let keys = searches.iter().map(SearchKey::new);
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let keys = Vec::from_iter(&keys);
        let paging = Paging::of_at_most(1);
        let params = |&key: &_| paging.params(key, "asc");
        let pages: Vec<Page<IgnoredAny>> = self.node.batch("get_transactions", &keys, params)?;
        Ok(pages.iter().map(|page| !page.objects.is_empty()).collect())
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        let key = SearchKey::transactions_of(lock)?;
        let take = |found, newer: Option<&Mention>| self.mention_before(&found, newer);
        self.first_entries(&key, "desc", limit, take)
    }

    /// The indexer goes address by address, and has an entry for each cell that is made or spent.
    fn history_under(&self, prefix: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.wait_for_indexer()?;
        let keys = [SearchKey::new(&Search::prefix(prefix))?];
        let mut mentions = BTreeSet::new();
        let mut entries = 0;
        self.page_through(&keys, "asc", Paging::new(), |portion| {
            if portion.is_first {
                mentions.clear();
            }
            entries += portion.entries.len();
            ensure!(
                entries <= MAX_ENTRIES,
                Refused,
                "over {MAX_ENTRIES} cells were made or spent at these addresses"
            );
            for found in &portion.entries {
                mentions.insert(self.mention_before(found, None)?);
            }
            Ok(mentions.len() < limit)
        })?;
        Ok(mentions.into_iter().collect())
    }

    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        self.list_spends(searches)
    }

    fn expect(&self, cells: &[OutPoint]) {
        self.expect_cells(cells);
    }
}
