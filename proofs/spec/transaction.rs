//! A transaction as a lock sees it, through the system calls of ckb-script 1.2's `src/syscalls/`.
//!
//! It is lists of items, and each item is bytes. All are unknown, and no list says anything about
//! another, so this model has more transactions than the chain can have.
//!
//! The only bounds are those of the encoding. Molecule has 32 bits for the size of a transaction,
//! and of a cell's data. An input takes 44 bytes, so there are fewer than 2^27, and no message
//! reaches 2^61 bytes.

use crate::envelope::term::{Cond, Function, Term};

pub const EXIT: u64 = 93;
const LOAD_SCRIPT: u64 = 2052;
const LOAD_TX_HASH: u64 = 2061;
const LOAD_CELL: u64 = 2071;
const LOAD_HEADER: u64 = 2072;
const LOAD_INPUT: u64 = 2073;
const LOAD_WITNESS: u64 = 2074;
const LOAD_CELL_BY_FIELD: u64 = 2081;
const LOAD_INPUT_BY_FIELD: u64 = 2083;
const LOAD_CELL_DATA: u64 = 2092;

const INPUT: u64 = 1;
const HEADER_DEP: u64 = 4;
const GROUP_INPUT: u64 = 1 << 56 | INPUT;
const LOCK_HASH: u64 = 3;
const SINCE: u64 = 1;

const INDEX_OUT_OF_BOUND: u64 = 1;
const ITEM_MISSING: u64 = 2;

const MAX: u64 = u32::MAX as u64;
/// A Script is a table of three fields: its header, `code_hash`, `hash_type` and the args' length
/// come before the args.
pub const ARGS_OFFSET: u64 = 16 + 32 + 1 + 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum List {
    /// The running script. This list and the next have one item.
    Script,
    TxHash,
    Witnesses,
    /// For each input: its CellInput, its CellOutput, its data and the hash of its lock.
    Inputs,
    Cells,
    CellData,
    LockHashes,
    /// The node has found each of these headers before it runs a script.
    HeaderDeps,
    /// The witnesses of the group's inputs. A group is in the order of the inputs, so the inputs
    /// that have a witness come first.
    GroupWitnesses,
    /// For each input of the group: its `since`, and the header of its block.
    GroupSinces,
    GroupHeaders,
    /// No system call gives these: the digests that a rule defines, and bytes within a hash.
    Digests,
    Stream,
    Chain,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Item {
    pub list: List,
    pub index: Term,
}

/// A stretch of an item.
#[derive(Clone, Copy, PartialEq)]
pub struct Bytes {
    pub item: Item,
    pub start: Term,
    pub size: Term,
}

/// What a load asks for, by its a7, a4, a5 and a3. No other call is modelled.
pub fn requested(
    number: u64,
    source: Option<u64>,
    field: Option<u64>,
    index: Term,
) -> Option<Item> {
    let list = match (number, source, field) {
        (LOAD_SCRIPT, ..) => return Some(List::Script.at(0)),
        (LOAD_TX_HASH, ..) => return Some(List::TxHash.at(0)),
        (LOAD_WITNESS, Some(INPUT), _) => List::Witnesses,
        (LOAD_INPUT, Some(INPUT), _) => List::Inputs,
        (LOAD_CELL, Some(INPUT), _) => List::Cells,
        (LOAD_CELL_DATA, Some(INPUT), _) => List::CellData,
        (LOAD_CELL_BY_FIELD, Some(INPUT), Some(LOCK_HASH)) => List::LockHashes,
        (LOAD_HEADER, Some(HEADER_DEP), _) => List::HeaderDeps,
        (LOAD_WITNESS, Some(GROUP_INPUT), _) => List::GroupWitnesses,
        (LOAD_INPUT_BY_FIELD, Some(GROUP_INPUT), Some(SINCE)) => List::GroupSinces,
        (LOAD_HEADER, Some(GROUP_INPUT), _) => List::GroupHeaders,
        _ => return None,
    };
    Some(list.at(index))
}

pub fn first_witness() -> Item {
    List::GroupWitnesses.at(0)
}

pub fn args() -> Bytes {
    let script = List::Script.at(0);
    script.span(ARGS_OFFSET, script.size())
}

impl List {
    pub fn at(self, index: impl Into<Term>) -> Item {
        let index = index.into();
        Item { list: self, index }
    }

    fn unknown(self, function: Function, index: Term, offset: Term, max: u64) -> Term {
        Term::apply(function, &[(self as u64).into(), index, offset], max)
    }

    /// A lock runs only for a group that has an input.
    pub fn count(self) -> Term {
        let count = |list: Self| list.unknown(Function::Count, Term::ZERO, Term::ZERO, MAX);
        match self {
            Self::Script | Self::TxHash => 1.into(),
            Self::Inputs | Self::Cells | Self::CellData | Self::LockHashes => {
                count(Self::Inputs) + 1
            }
            Self::GroupSinces | Self::GroupHeaders => count(Self::GroupSinces) + 1,
            _ => count(self),
        }
    }
}

impl Item {
    pub fn size(self) -> Term {
        let unknown = (self.list).unknown(Function::Size, self.index, Term::ZERO, MAX);
        match self.list {
            List::Script => unknown + ARGS_OFFSET,
            List::TxHash | List::LockHashes | List::Digests => 32.into(),
            List::Inputs => 44.into(),
            List::GroupSinces => 8.into(),
            List::HeaderDeps | List::GroupHeaders => 208.into(),
            _ => unknown,
        }
    }

    pub fn byte(self, offset: Term) -> Term {
        self.list.unknown(Function::Byte, self.index, offset, 255)
    }

    /// The little-endian number of so many bytes at this offset. The solver is not told what a
    /// witness's lengths are made of: that would only rule out cases, and it slows the solver down.
    pub fn number(self, offset: impl Into<Term>, size: u64) -> Term {
        let offset = offset.into();
        if (self.list, size) == (List::GroupWitnesses, 4) {
            return self.list.unknown(Function::Length, self.index, offset, MAX);
        }
        Term::from_bytes((0..size).map(|i| self.byte(offset + i)))
    }

    pub fn span(self, start: impl Into<Term>, end: impl Into<Term>) -> Bytes {
        let start = start.into();
        let size = end.into() - start;
        Bytes {
            item: self,
            start,
            size,
        }
    }

    pub fn whole(self) -> Bytes {
        self.span(0, self.size())
    }

    pub fn exists(self) -> Cond {
        self.index.lt(self.list.count())
    }

    /// An input's header is given only if its block is a header dep.
    pub fn is_missing(self) -> Cond {
        let has_header = (self.list).unknown(Function::HasHeader, self.index, Term::ZERO, 1);
        has_header.is(0) & (self.list == List::GroupHeaders).into()
    }

    /// When a load writes nothing, and what it then returns. The first that holds counts.
    pub fn failures(self) -> [(Cond, u64); 2] {
        [
            (!self.exists(), INDEX_OUT_OF_BOUND),
            (self.is_missing(), ITEM_MISSING),
        ]
    }

    /// Any other load returns 0. It takes its offset from a2 and its room from the word at a1. It
    /// writes the first of these numbers there, and then as many bytes at a0 as the second says.
    pub fn partial_load(self, offset: Term, room: Term) -> (Term, Term) {
        let rest = offset.le(self.size()).choose(self.size() - offset, 0);
        (rest, room.min(rest))
    }
}
