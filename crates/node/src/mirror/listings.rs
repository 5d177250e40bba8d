//! The cells and transactions that some searches find, and what a block does to them.

use std::collections::{BTreeMap, HashMap, HashSet};

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_wallet::chain::{ListedCell, Mention, Search};
use ckb_types::core::BlockView;
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;

/// An out point's bytes, which are quicker to compare.
type Key = [u8; OutPoint::TOTAL_SIZE];

#[derive(Default)]
pub(super) struct Listings(HashMap<Search, Listing>);

#[derive(Default)]
pub(super) struct Listing {
    cells: BTreeMap<Key, ListedCell>,
    /// The newest of its transactions, oldest first and with no gap.
    pub mentions: Vec<Mention>,
    /// Whether there are no older ones.
    pub is_history_whole: bool,
}

impl Listings {
    /// From the cells that the searches have found together.
    pub fn new(searches: &[Search], found: Vec<ListedCell>) -> Self {
        let mut by_lock = HashMap::<Script, Vec<ListedCell>>::new();
        for listed in found {
            let cells = by_lock.entry(listed.cell.output.lock()).or_default();
            cells.push(listed);
        }
        let listing = |search: &Search| {
            let matching = by_lock.iter().filter(|(lock, _)| search.matches(lock));
            let cells = matching.flat_map(|(_, cells)| cells);
            let cells = cells.map(|it| (key_of(&it.cell.out_point), it.clone()));
            Listing {
                cells: cells.collect(),
                ..Listing::default()
            }
        };
        Self(HashMap::from_iter(
            searches.iter().map(|it| (it.clone(), listing(it))),
        ))
    }

    pub fn get(&self, search: &Search) -> Option<&Listing> {
        self.0.get(search)
    }

    pub fn get_mut(&mut self, search: &Search) -> Option<&mut Listing> {
        self.0.get_mut(search)
    }

    /// The cells of these searches, unless one of them is not here.
    pub fn cells(&self, searches: &[Search]) -> Option<Vec<ListedCell>> {
        let mut cells = Vec::new();
        for search in searches {
            cells.extend(self.get(search)?.cells.values().cloned());
        }
        Some(cells)
    }

    /// For each cell, whether a search has found it.
    pub fn have(&self, cells: &[OutPoint]) -> Vec<bool> {
        let filled = Vec::from_iter(self.0.values().filter(|it| !it.cells.is_empty()));
        let has = |key: Key| filled.iter().any(|it| it.cells.contains_key(&key));
        cells.iter().map(key_of).map(has).collect()
    }

    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.0.iter().all(|(search, own)| {
            let other = other.get(search);
            other.is_some_and(|it| it.cells.keys().eq(own.cells.keys()))
        })
    }

    /// The addresses of whose history only a part is here, with fewer than `len` transactions.
    pub fn shorter_than(&self, len: usize) -> Vec<Script> {
        let is_short = |(search, it): &(&Search, &Listing)| {
            !search.is_prefix && !it.is_history_whole && (1..len).contains(&it.mentions.len())
        };
        let short = self.0.iter().filter(is_short);
        short.map(|(search, _)| search.lock.clone()).collect()
    }

    /// Their histories start empty. A listing that already lacked a cell did not see its spend.
    pub fn add(&mut self, new: Self) {
        for (search, Listing { cells, .. }) in new.0 {
            self.0.entry(search).or_insert(Listing {
                cells,
                ..Listing::default()
            });
        }
    }

    /// Returns the hashes of the transactions that have changed anything. The cells come out the
    /// same if they already showed some or all of the block.
    pub fn apply(&mut self, block: &BlockView) -> Vec<Byte32> {
        let codes = HashSet::<Byte32>::from_iter(self.0.keys().map(|it| it.lock.code_hash()));
        let mut touching = Vec::new();
        for (position, tx) in (0..).zip(block.transactions()) {
            let spent = Vec::from_iter(tx.input_pts_iter().map(|it| key_of(&it)));
            let made = Cell::outputs_of(&tx).map(|cell| (cell.output.lock(), cell));
            let made = Vec::from_iter(made.filter(|it| codes.contains(&it.0.code_hash())));
            let reward_block = tx.is_cellbase().then_some(block.number());
            let mut touches_any = false;
            for (search, listing) in &mut self.0 {
                let mut touches = false;
                if !listing.cells.is_empty() {
                    for key in &spent {
                        touches |= listing.cells.remove(key).is_some();
                    }
                }
                for (_, cell) in made.iter().filter(|it| search.matches(&it.0)) {
                    let cell = cell.detached();
                    let key = key_of(&cell.out_point);
                    listing.cells.insert(key, ListedCell { cell, reward_block });
                    touches = true;
                }
                listing.mentions.extend(touches.then(|| Mention {
                    block: block.number(),
                    position,
                    tx_hash: tx.hash(),
                }));
                touches_any |= touches;
            }
            touching.extend(touches_any.then(|| tx.hash()));
        }
        touching
    }
}

fn key_of(cell: &OutPoint) -> Key {
    cell.as_slice().try_into().expect("its size is fixed")
}
