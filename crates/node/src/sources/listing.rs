//! Bringing listings of live cells to one block, and comparing them there.
//!
//! No indexer lists the cells of a given block, and a busy address changes during every long
//! listing. But a listing that was read between two blocks becomes that of the later one when the
//! blocks in between are applied to it. So agreement never waits for a quiet moment.

use std::collections::{BTreeSet, HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::text::{counted, out_point_to_text};
use ckb_sphincs_wallet::chain::{ALWAYS_WHOLE, CellState, Index, Ledger, ListedCell, Pool, Search};
use ckb_types::bytes::Bytes;
use ckb_types::core::{BlockView, HeaderView};
use ckb_types::packed::{OutPoint, Script};

use super::AgreedChain;
use super::agreement::{Round, Wording, disagreement};
use super::asking::Answer;

/// A listing that took more blocks than this, which is about an hour, is compared as it is.
const MAX_BLOCKS: u64 = 400;
/// So many cells that differ are looked for in the pools.
const MAX_HIDDEN: usize = 50_000;

type Listing<'s> = Answer<'s, Vec<ListedCell>>;

impl AgreedChain {
    pub(super) fn agreed_cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.settle(|common| {
            let mut listings = self.ask_all(|chain| chain.cells(searches))?;
            let mut odd = odd_cells(&listings);
            if let Some(start) = common.filter(|_| !odd.is_empty()) {
                let blocks = self.blocks_after(start)?;
                for listing in &mut listings {
                    apply(&blocks, searches, &mut listing.value);
                }
                self.add_hidden(searches, &mut listings)?;
                odd = odd_cells(&listings);
            }
            let Some(cell) = odd.first() else {
                return Ok(Round::Agreed(fullest(listings)));
            };
            let differ = |a: &Vec<_>, b: &Vec<_>| !are_alike(find(a, cell), find(b, cell));
            let words = |it: &Vec<_>| cell_words(cell, find(it, cell).map(|it| &it.cell));
            Ok(Round::Split(disagreement(&listings, differ, words)))
        })
    }

    /// The blocks from `start` to a common tip, or none if no source shows that they lead there.
    fn blocks_after(&self, start: &HeaderView) -> Result<Vec<BlockView>> {
        let tip = self.common_tip()?;
        let count = tip.number().saturating_sub(start.number());
        if !(1..=MAX_BLOCKS).contains(&count) {
            return Ok(Vec::new());
        }
        let blocks = self.blocks_up_to(start.number() + 1, &tip).ok();
        let follow = |blocks: &Vec<BlockView>| blocks[0].parent_hash() == start.hash();
        Ok(blocks.filter(follow).unwrap_or_default())
    }

    /// An indexer can leave out the cells that its pool is spending. A source that says so of a
    /// cell agrees that it is committed and live.
    fn add_hidden(&self, searches: &[Search], listings: &mut [Listing]) -> Result<()> {
        let odd = odd_cells(listings);
        if odd.is_empty() || odd.len() > MAX_HIDDEN {
            return Ok(());
        }
        let states = self.ask_all(|chain| chain.cell_states(&odd))?;
        let is_spending = |node: &str, at: usize| {
            let mut states = states.iter();
            states.any(|it| it.node == node && it.value[at] == CellState::SpentInPool)
        };
        let listed = Vec::from_iter(listings.iter().map(|it| (it.node, by_out_point(it))));
        let is_hidden = |(at, cell): &(usize, &OutPoint)| {
            let mut sources = listed.iter();
            sources.clone().any(|(node, _)| is_spending(node, *at))
                && sources.all(|(node, cells)| cells.contains_key(cell) || is_spending(node, *at))
        };
        let hidden = Vec::from_iter(odd.iter().enumerate().filter(is_hidden).map(|it| it.1));

        let mut cells = Vec::new();
        for out_point in hidden {
            let maker = self.transactions(&[out_point.tx_hash()])?.remove(0);
            let cell = maker.and_then(|tx| Cell::of(&tx, out_point.index().into()));
            let cell = cell.filter(|it| is_sought(searches, it));
            cells.extend(cell.map(|cell| ListedCell {
                cell,
                reward_block: None,
            }));
        }
        for listing in listings {
            change(&mut listing.value, &HashSet::new(), cells.clone());
        }
        Ok(())
    }
}

pub(super) fn cell_words(out_point: &OutPoint, cell: Option<&Cell>) -> Wording {
    let claim = cell.map_or("there is no such live cell".into(), |cell| {
        let data = counted(cell.data.len(), "byte");
        format!("it is live, with {} and {data}", Ckb(cell.capacity()))
    });
    (format!("cell {}", out_point_to_text(out_point)), claim)
}

fn apply(blocks: &[BlockView], searches: &[Search], listing: &mut Vec<ListedCell>) {
    let mut spent = HashSet::new();
    let mut made = Vec::new();
    for block in blocks {
        for tx in block.transactions() {
            spent.extend(tx.input_pts_iter());
            let reward_block = tx.is_cellbase().then_some(block.number());
            let cells = Cell::outputs_of(&tx).filter(|it| is_sought(searches, it));
            made.extend(cells.map(|cell| ListedCell { cell, reward_block }));
        }
    }
    change(listing, &spent, made);
}

/// Puts the cells that were `made` in place of any that the listing has for them.
fn change(listing: &mut Vec<ListedCell>, spent: &HashSet<OutPoint>, made: Vec<ListedCell>) {
    let replaced = HashSet::<&OutPoint>::from_iter(made.iter().map(|it| &it.cell.out_point));
    listing.retain(|it| !replaced.contains(&it.cell.out_point));
    listing.extend(made);
    listing.retain(|it| !spent.contains(&it.cell.out_point));
}

fn is_sought(searches: &[Search], cell: &Cell) -> bool {
    let lock = cell.output.lock();
    searches.iter().any(|search| search.matches(&lock))
}

fn find<'l>(listing: &'l [ListedCell], cell: &OutPoint) -> Option<&'l ListedCell> {
    listing.iter().find(|it| it.cell.out_point == *cell)
}

fn by_out_point<'l>(listing: &'l Listing) -> HashMap<&'l OutPoint, &'l ListedCell> {
    let cells = listing.value.iter();
    cells.map(|it| (&it.cell.out_point, it)).collect()
}

/// The cells that some listing lacks, or shows otherwise.
fn odd_cells(listings: &[Listing]) -> Vec<OutPoint> {
    let mut odd = BTreeSet::new();
    for other in listings.iter().map(by_out_point) {
        for listed in listings.iter().flat_map(|it| &it.value) {
            let cell = &listed.cell.out_point;
            if !are_alike(Some(listed), other.get(cell).copied()) {
                odd.insert(cell);
            }
        }
    }
    odd.into_iter().cloned().collect()
}

/// Whether both show one cell. Either may have cut its data and args short.
fn are_alike(a: Option<&ListedCell>, b: Option<&ListedCell>) -> bool {
    let (Some(a), Some(b)) = (a, b) else {
        return a.is_none() && b.is_none();
    };
    let is_cut_of =
        |cut: &Bytes, whole: &Bytes| cut.len() == ALWAYS_WHOLE && whole.starts_with(cut);
    let bytes = |a: &Bytes, b: &Bytes| a == b || is_cut_of(a, b) || is_cut_of(b, a);
    let scripts = |a: Script, b: Script| {
        (a.code_hash(), a.hash_type()) == (b.code_hash(), b.hash_type())
            && bytes(&a.args().raw_data(), &b.args().raw_data())
    };
    let types = match [a, b].map(|it| it.cell.output.type_().to_opt()) {
        [Some(a), Some(b)] => scripts(a, b),
        [a, b] => a == b,
    };
    types
        && (a.cell.capacity(), a.reward_block) == (b.cell.capacity(), b.reward_block)
        && scripts(a.cell.output.lock(), b.cell.output.lock())
        && bytes(&a.cell.data, &b.cell.data)
}

/// One of some listings that are alike, with the longest copy of each cell.
fn fullest(mut listings: Vec<Listing>) -> Vec<ListedCell> {
    let len = |it: &ListedCell| it.cell.output.total_size() + it.cell.data.len();
    let mut cells = listings.remove(0).value;
    for other in listings.iter().map(by_out_point) {
        for listed in &mut cells {
            let copy = other[&listed.cell.out_point];
            if len(copy) > len(listed) {
                *listed = copy.clone();
            }
        }
    }
    cells
}
