//! A node's indexer.

use std::collections::BTreeSet;
use std::ops::Range;

use ckb_jsonrpc_types::JsonBytes;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Index, ListedCell, Mention, Search};
use ckb_types::packed::{Byte32, OutPoint, Script};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::RpcChain;
use super::call::Call;
use super::endpoint::if_given;
use super::heights::IndexerTip;
use super::listing::IndexedCell;
use super::pager::Entry;
use super::pages::{Indexed, IndexedTransaction, Page, Paging, SearchKey};

/// Each cell of a lock's size costs whoever makes it thousands of CKB.
const MAX_CELLS_OF_A_SIZE: usize = 10_000;
/// Bounds a listing in which one transaction can have many entries.
const MAX_ENTRIES: usize = 5_000_000;

impl RpcChain {
    /// The indexer's newest block, if that is known to be on the node's own fork.
    pub(crate) fn indexed_height(&self) -> Result<Option<u64>> {
        let tip: Option<IndexerTip> = self.node.call("get_indexer_tip", json!([]))?;
        let Some((number, hash)) = tip.and_then(|it| Some((it.block_number, it.block_hash?)))
        else {
            return Ok(None);
        };
        let method = "get_header_by_number";
        let header: Option<JsonBytes> = self.node.call(method, json!([number, "0x0"]))?;
        let is_on_chain =
            header.is_some() && self.node.header(method, header)?.hash() == hash.into();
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

    /// The permanent cells of some sizes, if one page holds them all. The same request brings the
    /// last of them whole, which shows that the page is complete, and is mostly the code in demand.
    fn few_permanent_cells(&self, sizes: Range<usize>) -> Result<Option<Vec<OutPoint>>> {
        let key = || SearchKey::new(&Search::exact(&permanent_lock()));
        let all = key()?.by_size(sizes.clone());
        let whole = key()?.by_size(sizes).with_data();
        let [page, last] = self.node.together([
            Call::new("get_cells", Paging::new().params(&all, "asc")),
            Call::new("get_cells", Paging::of_at_most(1).params(&whole, "desc")),
        ])?;
        let page: Option<Page<Indexed>> = if_given(page);
        let last: Option<Page<IndexedCell>> = if_given(last);
        let Some((page, mut last)) = page.zip(last) else {
            return Ok(None);
        };
        let cells = Vec::from_iter(page.objects.into_iter().map(|it| it.out_point.into()));
        let last = last.objects.pop().map(Cell::from);
        if cells.last() != last.as_ref().map(|it| &it.out_point) {
            return Ok(None);
        }
        last.iter().for_each(|it| self.keep_if_permanent(it));
        Ok(Some(cells))
    }

    /// A page of one entry for each key.
    fn first_of_each<T: DeserializeOwned>(
        &self,
        method: &'static str,
        keys: &[SearchKey],
    ) -> Result<Vec<Page<T>>> {
        let paging = Paging::of_at_most(1);
        let params = |&key: &_| paging.params(key, "asc");
        self.node.batch(method, &Vec::from_iter(keys), params)
    }
}

impl Index for RpcChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.with_sound_index(|| Ok(self.list_with_hidden(searches)?.into_cells()))
    }

    fn cells_by_size(&self, lock: &Script, sizes: Range<usize>) -> Result<Vec<OutPoint>> {
        if *lock == permanent_lock()
            && let Some(cells) =
                self.with_sound_index(|| self.few_permanent_cells(sizes.clone()))?
        {
            return Ok(cells);
        }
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
        let key = |prefix| {
            let key = SearchKey::new(&Search::prefix(prefix))?.by_type();
            // Any size will do, and the data is not wanted.
            Ok(key.by_size(0..u32::MAX as usize))
        };
        let keys = prefixes.iter().map(key).collect::<Result<Vec<_>>>()?;
        let pages = self.with_sound_index(|| self.first_of_each("get_cells", &keys))?;
        let first = |page: Page<Indexed>| Some(page.objects.into_iter().next()?.out_point.into());
        Ok(pages.into_iter().map(first).collect())
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.with_sound_index(|| {
            let mut are_used = self.screen(searches)?;
            let open = searches.iter().zip(&are_used).filter(|it| *it.1);
            let keys = open.map(|it| SearchKey::new(it.0));
            let keys = keys.collect::<Result<Vec<_>>>()?;
            let pages = self.first_of_each::<IgnoredAny>("get_transactions", &keys)?;
            for (is_used, page) in are_used.iter_mut().filter(|it| **it).zip(pages) {
                *is_used = !page.objects.is_empty();
            }
            Ok(are_used)
        })
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        let key = SearchKey::transactions_of(lock)?;
        let take = |found, newer: Option<&Mention>| self.mention_before(&found, newer);
        self.first_entries(&key, "desc", limit, take)
    }

    /// The indexer goes address by address, and has an entry for each cell that is made or spent.
    fn history_under(&self, prefix: &Script, limit: usize) -> Result<Vec<Mention>> {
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

    fn histories(&self, locks: &[Script], limit: usize) -> Result<Vec<Mention>> {
        let keys = locks.iter().map(SearchKey::transactions_of);
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let mut lists = vec![Vec::new(); keys.len()];
        let mut seen = BTreeSet::new();
        self.page_through(&keys, "desc", Paging::new(), |portion| {
            let list = &mut lists[portion.at];
            if portion.is_first {
                list.clear();
            }
            for found in &portion.entries {
                if seen.len() >= limit {
                    return Ok(false);
                }
                let mention = self.mention_before(found, list.last())?;
                seen.insert(mention.clone());
                list.push(mention);
            }
            Ok(true)
        })?;
        // If it was cut short, it must have its limit, whatever a search that started again lost.
        if seen.len() < limit {
            seen = lists.into_iter().flatten().collect();
        }
        Ok(seen.into_iter().collect())
    }

    fn spends(&self, searches: &[(Script, u64)]) -> Result<Vec<Mention>> {
        self.list_spends(searches)
    }

    fn expect(&self, cells: &[OutPoint]) {
        self.expect_cells(cells);
    }
}
