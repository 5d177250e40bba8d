//! The cells that an indexer hides. With `index_tx_pool = true` it leaves out those that the pool
//! is spending, and no method tells whether that is set. They are found from the pool's side.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use ckb_jsonrpc_types as json;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::Search;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::endpoint::Outcome;
use super::listing::Listing;
use super::pages::{Indexed, Page, Paging, SearchKey};
use super::replies::LiveCell;
use super::{RpcChain, lock};

/// A pool with more transactions is read only if so many of them suggest that cells are hidden.
const SAMPLE_LEN: usize = 8;
const SAMPLE_PAGE_LEN: usize = 50;
/// How much of the pool is read.
const MAX_TRANSACTIONS: usize = 2000;
const MAX_INPUTS: usize = 50_000;
/// How often to list, while blocks keep taking hidden cells away.
const MAX_LISTINGS: usize = 3;

/// The inputs of some transactions that were in the pool.
#[derive(Default)]
struct Inputs {
    /// Those that are committed and live, or were when they were first seen, with their locks.
    live: Vec<(OutPoint, Script)>,
    others: Vec<OutPoint>,
    /// Whether one of the transactions has left the pool unread.
    lacks_some: bool,
}

impl RpcChain {
    /// What the indexer lists, and what it hides.
    pub(super) fn list_with_hidden(&self, searches: &[Search]) -> Result<Listing> {
        let mut listings = 0;
        loop {
            // Before the listing for what commits during it, and after it for what arrives.
            let mut pool = Vec::new();
            let may_hide = !self.hides_nothing.load(Relaxed);
            let mut listing = self.list(searches, may_hide.then_some(&mut pool))?;
            listings += 1;
            if self.add_hidden(searches, pool, &mut listing)? || listings == MAX_LISTINGS {
                return Ok(listing);
            }
            self.node.begin_listing();
        }
    }

    /// Returns false if a hidden cell has been spent, as the listing may be too old for the change.
    fn add_hidden(
        &self,
        searches: &[Search],
        mut pool: Vec<Byte32>,
        listing: &mut Listing,
    ) -> Result<bool> {
        let mut in_pool = HashSet::new();
        pool.retain(|hash| in_pool.insert(hash.clone()));
        pool.truncate(MAX_TRANSACTIONS);
        if pool.len() > SAMPLE_LEN && self.lists_most_inputs(&pool[..SAMPLE_LEN])? {
            self.hides_nothing.store(true, Relaxed);
            return Ok(true);
        }
        let unlisted = |cell: &OutPoint, lock: &Script| {
            let is_missed = |at: &usize| searches[*at].matches(lock) && !listing.has(*at, cell);
            Vec::from_iter((0..searches.len()).filter(is_missed))
        };
        let mut inputs = self.inputs_of(&pool, usize::MAX)?;
        inputs.others.retain(|it| !in_pool.contains(&it.tx_hash()));
        let spent = self.locks_of(&inputs.others)?;
        let mut is_current =
            !inputs.lacks_some && spent.iter().all(|(it, lock)| unlisted(it, lock).is_empty());

        let mut hidden = Vec::new();
        for (cell, lock) in &inputs.live {
            hidden.extend(
                unlisted(cell, lock)
                    .into_iter()
                    .map(|at| (at, cell.clone())),
            );
        }
        let params = |(_, it): &(_, OutPoint)| (json::OutPoint::from(it.clone()), true);
        let take = |(at, it): &(usize, OutPoint), reply| {
            match self.cell_in(it, reply)? {
                Some(cell) => listing.add(*at, cell, None),
                None => is_current = false,
            }
            Ok(())
        };
        self.node
            .each_result("get_live_cell", &hidden, params, take)?;
        Ok(is_current)
    }

    /// The locks of cells that are spent, from the transactions that made them.
    fn locks_of(&self, cells: &[OutPoint]) -> Result<Vec<(OutPoint, Script)>> {
        let wanted = HashSet::<_>::from_iter(cells);
        let makers = HashSet::<_>::from_iter(cells.iter().map(OutPoint::tx_hash));
        let makers = Vec::from_iter(makers.into_iter().take(MAX_TRANSACTIONS));
        let mut locks = Vec::new();
        self.each_content(&makers, |tx| {
            let made = tx.iter().flat_map(Cell::outputs_of);
            let made = made.filter(|it| wanted.contains(&it.out_point));
            locks.extend(made.map(|it| (it.out_point, it.output.lock())));
        })?;
        Ok(locks)
    }

    /// Most and not all, as a cell can be beyond its first page. Not just one, as an indexer that
    /// hides cells can miss those of a replacement.
    fn lists_most_inputs(&self, hashes: &[Byte32]) -> Result<bool> {
        let mut samples = Vec::new();
        for (cell, lock) in self.inputs_of(hashes, 1)?.live {
            if let Ok(key) = SearchKey::new(&Search::exact(&lock)) {
                samples.push((json::OutPoint::from(cell), key));
            }
        }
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

    /// The first `count` inputs of each transaction.
    fn inputs_of(&self, hashes: &[Byte32], count: usize) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        let mut cells = Vec::new();
        self.each_content(hashes, |tx| match tx {
            Some(tx) => {
                let room = count.min(MAX_INPUTS - cells.len());
                cells.extend(tx.input_pts_iter().take(room));
            }
            None => inputs.lacks_some = true,
        })?;
        let mut distinct = HashSet::new();
        cells.retain(|it| distinct.insert(it.clone()));
        let known = |cell: &OutPoint| Some((cell.clone(), lock(&self.kept).lock_of(cell)?));
        inputs.live = cells.iter().filter_map(known).collect();
        let known = HashSet::<_>::from_iter(inputs.live.iter().map(|it| &it.0));
        cells.retain(|it| !known.contains(it));

        let params = |it: &OutPoint| (json::OutPoint::from(it.clone()), false);
        let take = |input: &OutPoint, reply: LiveCell| {
            match reply.cell.filter(|_| reply.status == "live") {
                Some(cell) => {
                    let script = Script::from(cell.output.lock);
                    lock(&self.kept).add_lock(input, &script);
                    inputs.live.push((input.clone(), script));
                }
                None => inputs.others.push(input.clone()),
            }
            Ok(())
        };
        self.node
            .each_result("get_live_cell", &cells, params, take)?;
        Ok(inputs)
    }
}
