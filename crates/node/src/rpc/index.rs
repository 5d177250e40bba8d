//! A node's indexer.

use std::time::{Duration, Instant};

use ckb_jsonrpc_types::{Uint32, Uint64};
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{Index, ListedCell, Mention, Search};
use ckb_types::H256;
use ckb_types::packed::Script;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::RpcChain;
use super::pages::{Page, Paging, SearchKey};
use super::replies::Header;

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
}

impl Index for RpcChain {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        Ok(self.list_with_hidden(searches)?.into_cells())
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
        self.wait_for_indexer()?;
        let (method, mut key) = ("get_transactions", SearchKey::new(&Search::exact(lock))?);
        key.group_by_transaction = true;
        let (mut mentions, mut paging) = (Vec::<Mention>::new(), Paging::of_at_most(limit));
        while mentions.len() < limit {
            let outcome = (self.node).try_call(method, json!(paging.params(&key, "desc")))?;
            if let Some(shorter) = paging.shortened(&outcome) {
                paging = shorter;
                continue;
            }
            let page: Page<IndexedTransaction> = self.node.expect(method, outcome)?;
            if page.objects.is_empty() {
                break;
            }
            paging = paging.after(page.last_cursor, false);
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
        mentions.truncate(limit);
        Ok(mentions)
    }
}
