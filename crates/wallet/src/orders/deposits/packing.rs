//! Which deposits go into which transaction of a sweep.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::cell::Cell;
use ckb_types::packed::{Byte32, CellDep, CellInput, Script};

use crate::funds::Reason;

/// xUDT fails past 2,048 inputs.
const MAX_CELLS: usize = 2000;
/// Each token's script reads all inputs.
const MAX_TOKENS: usize = 16;
/// A transaction file holds the parent of each input, and their senders choose how large those are.
const MAX_PARENTS_LEN: usize = 12 << 20;
/// An output's offsets and the length of its data.
const OUTPUT_FRAME_LEN: usize = 12;

/// A cell that is to move.
pub(super) struct Lot {
    pub cell: Cell,
    /// Whether it needs no code cell that a stranger could spend, and so void its transaction.
    pub is_steady: bool,
}

impl Lot {
    pub fn plain(cell: Cell) -> Self {
        Self {
            cell,
            is_steady: true,
        }
    }
}

/// What is in one transaction so far.
#[derive(Default)]
struct Load {
    cells: Vec<Cell>,
    is_steady: bool,
    len: usize,
    tokens: HashSet<Script>,
    parents: HashSet<Byte32>,
    parents_len: usize,
}

/// The bytes that a transaction has for its deposits, and what those take.
struct Scale<'a> {
    room: usize,
    payee_args_len: usize,
    parent_lens: &'a HashMap<Byte32, usize>,
}

impl Load {
    /// Gives the lot back if there is no room for it.
    fn add(&mut self, lot: Lot, scale: &Scale) -> Option<Lot> {
        let cell = &lot.cell;
        let token = cell.output.type_().to_opt();
        let is_new_token = token.as_ref().is_some_and(|it| !self.tokens.contains(it));
        let mut len = self.len + CellInput::TOTAL_SIZE;
        let output_len = cell.output.total_size() + scale.payee_args_len + OUTPUT_FRAME_LEN;
        if is_new_token {
            len += CellDep::TOTAL_SIZE + output_len + size_of::<u128>();
        }
        // A cell with data after its amount is not merged with the others.
        if cell.data.len() > size_of::<u128>() {
            len += output_len + cell.data.len();
        }
        let parent = cell.out_point.tx_hash();
        let mut parents_len = self.parents_len;
        if !self.parents.contains(&parent) {
            parents_len += scale.parent_lens[&parent];
        }
        let fits = (self.cells.is_empty() || self.is_steady == lot.is_steady)
            && self.cells.len() < MAX_CELLS
            && self.tokens.len() + usize::from(is_new_token) <= MAX_TOKENS
            && len <= scale.room
            && parents_len <= MAX_PARENTS_LEN;
        if !fits {
            return Some(lot);
        }
        self.len = len;
        self.parents_len = parents_len;
        self.is_steady = lot.is_steady;
        self.tokens.extend(token);
        self.parents.insert(parent);
        self.cells.push(lot.cell);
        None
    }
}

/// The cells of each transaction. The largest plain cells go first and the lots that are not steady
/// last, apart from all others. A cell that fits in no transaction goes to `left`.
pub(super) fn pack(
    mut lots: Vec<Lot>,
    room: usize,
    payee_args_len: usize,
    parent_lens: &HashMap<Byte32, usize>,
    left: &mut Vec<(Cell, Reason)>,
) -> Vec<Vec<Cell>> {
    let scale = Scale {
        room,
        payee_args_len,
        parent_lens,
    };
    lots.sort_by_cached_key(|Lot { cell, is_steady }| {
        (
            !is_steady,
            Reverse(cell.is_plain().then(|| cell.capacity())),
        )
    });
    let mut loads = vec![Load::default()];
    for lot in lots {
        let last = loads.last_mut().expect("there is a first one");
        let Some(lot) = last.add(lot, &scale) else {
            continue;
        };
        let mut next = Load::default();
        match next.add(lot, &scale) {
            None => loads.push(next),
            Some(lot) => left.push((lot.cell, Reason::Refused)),
        }
    }
    loads.into_iter().map(|load| load.cells).collect()
}
