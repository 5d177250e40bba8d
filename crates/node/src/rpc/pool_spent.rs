//! The cells that an indexer hides. With `index_tx_pool = true` it leaves out those that the pool
//! is spending, and no method tells whether that is set. They are found from the pool's side.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use ckb_jsonrpc_types as json;
use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::chain::Search;
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};

use super::RpcChain;
use super::endpoint::Outcome;
use super::listing::Listing;
use super::pages::{Indexed, Page, Paging, SearchKey};
use super::replies::{LiveCell, Lookup};

/// A pool with more transactions is read only if so many of them suggest that cells are hidden.
const SAMPLE_LEN: usize = 8;
const SAMPLE_PAGE_LEN: usize = 50;
/// How much of the pool is read.
const MAX_TRANSACTIONS: usize = 2000;
const MAX_INPUTS: usize = 50_000;
/// How often to list, while blocks keep taking hidden cells away.
const MAX_LISTINGS: usize = 3;

/// The cells that the pool has been seen to spend, each with the search that it matches.
#[derive(Default)]
struct Spent {
    transactions: HashSet<H256>,
    cells: Vec<(usize, OutPoint)>,
}

impl RpcChain {
    /// What the indexer lists, and what it hides.
    pub(super) fn list_with_hidden(&self, searches: &[Search]) -> Result<Listing> {
        let mut listings = 0;
        loop {
            // Before the listing for what commits during it, and after it for what arrives.
            let mut spent = Spent::default();
            self.read_pool(searches, &mut spent)?;
            self.wait_for_indexer()?;
            let mut listing = self.list(searches)?;
            self.read_pool(searches, &mut spent)?;

            let mut hidden = spent.cells;
            let mut distinct = HashSet::new();
            hidden.retain(|(at, cell)| !listing.has(*at, cell));
            hidden.retain(|it| distinct.insert(it.clone()));
            let mut are_all_live = true;
            let params = |(_, it): &(_, OutPoint)| (json::OutPoint::from(it.clone()), true);
            let take = |(at, it): &(usize, OutPoint), reply| {
                match self.cell_in(it, reply)? {
                    Some(cell) => listing.add(*at, cell, None),
                    // Its spender is committed, and the listing may be too old for the change.
                    None => are_all_live = false,
                }
                Ok(())
            };
            self.node
                .each_result("get_live_cell", &hidden, params, take)?;
            listings += 1;
            if are_all_live || listings == MAX_LISTINGS {
                return Ok(listing);
            }
        }
    }

    fn read_pool(&self, searches: &[Search], spent: &mut Spent) -> Result<()> {
        if self.hides_nothing.load(Relaxed) {
            return Ok(());
        }
        let mut hashes = self.pool_hashes().unwrap_or_default();
        hashes.truncate(MAX_TRANSACTIONS);
        hashes.retain(|hash| spent.transactions.insert(hash.clone()));
        if hashes.len() > SAMPLE_LEN && self.lists_most_inputs(&hashes[..SAMPLE_LEN])? {
            self.hides_nothing.store(true, Relaxed);
            return Ok(());
        }
        self.each_live_input(&hashes, usize::MAX, |out_point, lock| {
            for (at, search) in searches.iter().enumerate() {
                if search.matches(&lock) {
                    spent.cells.push((at, out_point.clone()));
                }
            }
        })
    }

    /// Most and not all, as a cell can be beyond its first page. Not just one, as an indexer that
    /// hides cells can miss those of a replacement.
    fn lists_most_inputs(&self, hashes: &[H256]) -> Result<bool> {
        let mut samples = Vec::new();
        self.each_live_input(hashes, 1, |out_point, lock| {
            if let Ok(key) = SearchKey::new(&Search::exact(&lock)) {
                samples.push((json::OutPoint::from(out_point.clone()), key));
            }
        })?;
        let paging = Paging::of_at_most(SAMPLE_PAGE_LEN);
        let mut listed = 0;
        let samples: Vec<_> = samples.iter().map(|(cell, key)| (cell, key)).collect();
        self.node.each_outcome(
            "get_cells",
            &samples,
            |&(_, key)| paging.params(key, "desc"),
            |&(cell, _), outcome: Outcome<Page<Indexed>>| {
                if let Outcome::Done(page) = outcome
                    && page.objects.iter().any(|it| it.out_point == *cell)
                {
                    listed += 1;
                }
                Ok(())
            },
        )?;
        Ok(listed * 2 > samples.len())
    }

    /// Hands over the committed cells among the first `count` inputs of each transaction.
    fn each_live_input(
        &self,
        hashes: &[H256],
        count: usize,
        mut take: impl FnMut(&OutPoint, Script),
    ) -> Result<()> {
        let mut inputs = Vec::new();
        let params = |hash: &H256| (hash.clone(), "0x0");
        let take_inputs = |_: &H256, it: Option<Lookup>| {
            if let Some(tx) = self.transaction_in(it)? {
                let room = count.min(MAX_INPUTS - inputs.len());
                inputs.extend(tx.input_pts_iter().take(room).map(json::OutPoint::from));
            }
            Ok(())
        };
        self.node
            .each_result("get_transaction", hashes, params, take_inputs)?;

        let params = |out_point: &json::OutPoint| (out_point.clone(), false);
        let take_live = |input: &json::OutPoint, it: LiveCell| {
            if let Some(cell) = it.cell.filter(|_| it.status == "live") {
                take(&input.clone().into(), cell.output.lock.into());
            }
            Ok(())
        };
        self.node
            .each_result("get_live_cell", &inputs, params, take_live)
    }
}
