//! Asking the indexer for what is not known yet, so that its answer can be kept.
//!
//! An indexer answers as of no block in particular. But an answer that was read between two blocks
//! becomes that of the later one when the blocks in between are applied to it.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_wallet::chain::{Index, ListedCell, Mention, Search};
use ckb_types::core::{BlockView, HeaderView};
use ckb_types::packed::OutPoint;

use super::State;
use super::known::{BySize, drop_outdated, note_use};
use super::listings::Listings;
use crate::RpcChain;

/// An indexer looks for new blocks every two seconds.
const INDEXER_PATIENCE: Duration = Duration::from_secs(3);
const PAUSE_FOR_INDEXER: Duration = Duration::from_millis(20);

/// What the chain did while an answer was read.
struct Meanwhile {
    /// The number of the block before these.
    start: u64,
    blocks: Vec<BlockView>,
}

impl Meanwhile {
    /// Whether the answer may show a block that came and was undone, unseen. It takes two blocks to
    /// undo one.
    fn may_hide_a_fork(&self) -> bool {
        self.blocks.len() > 1
    }
}

impl State {
    /// The cells that the searches find. They are kept too, if they are sure to be right.
    pub(super) fn read_cells(
        &mut self,
        node: &RpcChain,
        searches: &[Search],
    ) -> Result<Vec<ListedCell>> {
        let mut earlier = None::<Listings>;
        loop {
            // Without the pool, the cells that an indexer hides for it cannot be found.
            let had_pool = self.pool.is_some();
            let (cells, meanwhile) = self.read(node, || node.cells(searches))?;
            let Some(meanwhile) = meanwhile.filter(|_| had_pool && self.pool.is_some()) else {
                return Ok(cells);
            };
            let mut listings = Listings::new(searches, cells);
            for listings in earlier.iter_mut().chain([&mut listings]) {
                for block in &meanwhile.blocks {
                    listings.apply(block);
                }
            }
            let cells = listings.cells(searches).expect("it is of these searches");
            // Where blocks come faster than a listing, two listings that agree will do.
            let agrees = |it: &Listings| it.has_same_cells(&listings);
            if !meanwhile.may_hide_a_fork() || earlier.as_ref().is_some_and(agrees) {
                self.known.listings.add(listings);
                self.known.cut_trail();
                return Ok(cells);
            }
            if earlier.replace(listings).is_some() {
                return Ok(cells);
            }
        }
    }

    /// The same for whether each has ever found a cell.
    pub(super) fn read_use(&mut self, node: &RpcChain, searches: &[Search]) -> Result<Vec<bool>> {
        let (answers, meanwhile) = self.read(node, || node.are_used(searches))?;
        if let Some(meanwhile) = meanwhile {
            let mut used = HashMap::from_iter(searches.iter().cloned().zip(answers.clone()));
            // A block that came and went can only have made a search look used.
            used.retain(|_, is_used| !(*is_used && meanwhile.may_hide_a_fork()));
            for block in &meanwhile.blocks {
                note_use(&mut used, block);
            }
            self.known.used.extend(used);
            self.known.cut_trail();
        }
        Ok(answers)
    }

    /// The same for the permanent cells of some sizes.
    pub(super) fn read_permanent(
        &mut self,
        node: &RpcChain,
        sizes: Range<usize>,
    ) -> Result<Vec<OutPoint>> {
        let ask = || node.cells_by_size(&permanent_lock(), sizes.clone());
        let (cells, meanwhile) = self.read(node, ask)?;
        if let Some(meanwhile) = meanwhile.filter(|it| !it.may_hide_a_fork()) {
            let mut by_size = BySize::from([(sizes, cells.clone())]);
            for block in &meanwhile.blocks {
                drop_outdated(&mut by_size, block);
            }
            self.known.permanent.extend(by_size);
            self.known.cut_trail();
        }
        Ok(cells)
    }

    /// The same for the newest `limit` transactions of a search whose cells are kept. `ask` gives
    /// them in any order, and all of them if it gives fewer.
    pub(super) fn read_history(
        &mut self,
        node: &RpcChain,
        search: &Search,
        limit: usize,
        ask: impl FnOnce() -> Result<Vec<Mention>>,
    ) -> Result<Vec<Mention>> {
        let (answer, meanwhile) = self.read(node, ask)?;
        let is_whole = answer.len() < limit;
        // A listing by prefix that is cut short lacks any of them, and not the oldest.
        let meanwhile = meanwhile.filter(|_| is_whole || !search.is_prefix);
        let known = &mut self.known;
        if let Some((meanwhile, listing)) = meanwhile.zip(known.listings.get_mut(search)) {
            let is_older = |it: &Mention| it.block <= meanwhile.start;
            let older = Vec::from_iter(answer.iter().filter(|it| is_older(it)).cloned());
            listing.mentions.retain(|it| !is_older(it));
            listing.mentions.extend_from_slice(&older);
            listing.mentions.sort();
            listing.is_history_whole = is_whole;
            known.add_to_history(older.into_iter().map(|it| it.tx_hash));
            known.cut_trail();
        }
        Ok(answer)
    }

    /// An answer, with what the chain did meanwhile, unless the answer may be of another fork.
    fn read<T>(
        &mut self,
        node: &RpcChain,
        ask: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Option<Meanwhile>)> {
        let start = self.known.trail.back().map(HeaderView::number);
        let start = start.filter(|it| indexer_reaches(node, *it));
        let answer = ask()?;
        let Some(start) = start else {
            return Ok((answer, None));
        };
        let blocks = self.catch_up(node)?;
        Ok((answer, blocks.map(|blocks| Meanwhile { start, blocks })))
    }
}

/// Whether the indexer is on the node's own fork, and soon at this block or past it.
fn indexer_reaches(node: &RpcChain, block: u64) -> bool {
    let start = Instant::now();
    while let Ok(Some(height)) = node.indexed_height() {
        if height >= block || start.elapsed() >= INDEXER_PATIENCE {
            return height >= block;
        }
        std::thread::sleep(PAUSE_FOR_INDEXER);
    }
    false
}
