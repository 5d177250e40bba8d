//! Paging through the cells of many searches at once, in bounded memory.

use std::collections::HashSet;

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint32, Uint64};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::chain::{ALWAYS_WHOLE, ListedCell, Search};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;
use serde::Deserialize;

use super::RpcChain;
use super::pager::{Anchor, Entry, Portion, Searches};
use super::pages::{Paging, SearchKey};

const MAX_CELLS: usize = 1_000_000;
/// Anyone can send large cells to an address. So many bytes of them are kept whole.
const MAX_BULK: usize = 64 << 20;

#[derive(Deserialize)]
pub(super) struct IndexedCell {
    out_point: json::OutPoint,
    output: json::CellOutput,
    output_data: JsonBytes,
    block_number: Uint64,
    tx_index: Uint32,
}

impl From<IndexedCell> for Cell {
    fn from(found: IndexedCell) -> Self {
        Self {
            out_point: found.out_point.into(),
            output: found.output.into(),
            data: found.output_data.into_bytes(),
        }
    }
}

impl Entry for IndexedCell {
    const METHOD: &str = "get_cells";

    fn anchor(&self) -> Anchor {
        Anchor::Cell(self.out_point.clone().into())
    }

    fn bulk(&self) -> usize {
        let type_args = self.output.type_.as_ref().map_or(0, |it| it.args.len());
        self.output.lock.args.len() + type_args + self.output_data.len()
    }
}

/// The cells that each of some searches has found.
pub(super) struct Listing {
    found: Vec<Vec<ListedCell>>,
    seen: Vec<HashSet<OutPoint>>,
    bulk_left: usize,
}

impl Listing {
    fn new(searches: usize, bulk_left: usize) -> Self {
        Self {
            found: vec![Vec::new(); searches],
            seen: vec![HashSet::new(); searches],
            bulk_left,
        }
    }

    pub fn has(&self, search: usize, out_point: &OutPoint) -> bool {
        self.seen[search].contains(out_point)
    }

    pub fn add(&mut self, search: usize, mut cell: Cell, reward_block: Option<u64>) {
        let len = len_of(&cell);
        if len > ALWAYS_WHOLE {
            match self.bulk_left.checked_sub(len) {
                Some(left) => self.bulk_left = left,
                None => cell = abridged(cell),
            }
        }
        self.found[search].push(ListedCell { cell, reward_block });
    }

    pub fn into_cells(self) -> Vec<ListedCell> {
        self.found.into_iter().flatten().collect()
    }
}

impl RpcChain {
    /// `pool` gets what is in the pool before the listing and after it.
    pub(super) fn list(
        &self,
        searches: &[Search],
        pool: Option<&mut Vec<Byte32>>,
    ) -> Result<Listing> {
        let is_open = self.screen(searches)?;
        let asked = Vec::from_iter((0..searches.len()).filter(|at| is_open[*at]));
        let keys = asked.iter().map(|at| SearchKey::new(&searches[*at]));
        let pages = Searches {
            keys: &keys.collect::<Result<Vec<_>>>()?,
            order: "asc",
            first: &Paging::new(),
        };
        let mut listing = Listing::new(searches.len(), MAX_BULK);
        let mut count = 0;
        self.read_pages(pages, pool, |mut portion: Portion<IndexedCell>| {
            portion.at = asked[portion.at];
            let at = portion.at;
            if portion.is_first {
                count -= std::mem::take(&mut listing.seen[at]).len();
                listing.found[at].clear();
            }
            count += portion.entries.len();
            ensure!(count <= MAX_CELLS, Node, "there are over {MAX_CELLS} cells");
            self.take_cells(&mut listing, &searches[at], portion)?;
            Ok(true)
        })?;
        Ok(listing)
    }

    fn take_cells(
        &self,
        listing: &mut Listing,
        search: &Search,
        Portion { at, entries, .. }: Portion<IndexedCell>,
    ) -> Result<()> {
        for found in entries {
            let block = found.block_number.value();
            let reward_block = (found.tx_index.value() == 0 && block > 0).then_some(block);
            let cell = Cell::from(found);
            if !listing.seen[at].insert(cell.out_point.clone()) {
                return Err(self.node.garbage("get_cells", "it lists a cell twice"));
            }
            // An old indexer ignores the search mode and matches by prefix.
            if search.matches(&cell.output.lock()) {
                listing.add(at, cell, reward_block);
            }
        }
        Ok(())
    }
}

fn len_of(cell: &Cell) -> usize {
    cell.output.as_slice().len() + cell.data.len()
}

/// A copy with only the start of its data and args. It keeps its capacity, and stays as unfit for
/// a plain payment as it was.
fn abridged(cell: Cell) -> Cell {
    let start = |bytes: &[u8]| Bytes::copy_from_slice(&bytes[..bytes.len().min(ALWAYS_WHOLE)]);
    let cut = |script: Script| {
        let args = start(&script.args().raw_data());
        script.as_builder().args(args).build()
    };
    let lock = cell.output.lock();
    let type_script = cell.output.type_().to_opt();
    let output = cell.output.as_builder().lock(cut(lock));
    Cell {
        out_point: cell.out_point,
        output: output.type_(type_script.map(cut)).build(),
        data: start(&cell.data),
    }
}

#[cfg(test)]
mod tests {
    use ckb_sphincs_core::cell::smallest;

    use super::*;

    fn cell(type_args_len: Option<usize>, data_len: usize) -> Cell {
        let script = |len| {
            Script::new_builder()
                .args(Bytes::from(vec![7; len]))
                .build()
        };
        let data = vec![9; data_len].into();
        let (output, data) = smallest(&script(32), type_args_len.map(script), data);
        Cell {
            out_point: OutPoint::null(),
            output,
            data,
        }
    }

    #[test]
    fn past_the_limit_large_cells_keep_their_capacity_and_little_else() {
        let cells = [
            cell(None, 170_000),
            cell(None, 170_000),
            cell(Some(170_000), 0),
            cell(Some(32), 16),
            cell(None, 0),
        ];
        let mut listing = Listing::new(1, 200_000);
        cells.iter().for_each(|it| listing.add(0, it.clone(), None));
        for (at, (ListedCell { cell, .. }, given)) in
            listing.into_cells().iter().zip(&cells).enumerate()
        {
            let is_cut = at == 1 || at == 2;
            assert_eq!(cell != given, is_cut);
            assert!(!is_cut || len_of(cell) < 2 * ALWAYS_WHOLE);
            assert_eq!(cell.capacity(), given.capacity());
            assert_eq!(cell.output.lock(), given.output.lock());
            assert_eq!(cell.is_plain(), given.is_plain());
        }
    }
}
