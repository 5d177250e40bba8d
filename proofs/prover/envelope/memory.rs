//! Memory as a list of writes, whose places and sizes may be unknown. What was never written is
//! junk.

use std::rc::Rc;

use super::path::Path;
use super::term::{Atom, Cond, Origin, Rewriter, Term};
use crate::spec::transaction::Item;

/// Memory that a proof may use. Blocks do not overlap, and the first is the stack.
#[derive(Clone, Copy)]
pub struct Block {
    pub base: Term,
    pub size: Term,
    pub is_writable: bool,
}

/// Bytes that are known to lie within a block.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub block: usize,
    pub start: Term,
    pub size: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// Little endian, in a place of a known size that it fits.
    Number(Term),
    /// The item's bytes from this offset.
    From(Item, Term),
    Zeros,
    Junk,
    /// The state of the hash that is under way. It reads as junk.
    Hashing,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Write {
    pub place: Place,
    pub content: Content,
}

/// A field of an array: `write` has been made for each `row()` from `from` up to `to`.
#[derive(Clone, Copy, PartialEq)]
pub struct Rows {
    pub write: Write,
    pub from: Term,
    pub to: Term,
}

/// Stands for the index in `Rows`. No other variable has the number 0.
pub fn row() -> Term {
    Atom::Variable(Origin::Given, 0, u64::MAX).into()
}

#[derive(Clone)]
pub struct Memory {
    pub blocks: Rc<[Block]>,
    /// From the oldest to the newest.
    pub writes: Vec<Write>,
    /// Older than all writes.
    pub rows: Vec<Rows>,
}

impl Place {
    pub fn end(self) -> Term {
        self.start + self.size
    }

    pub fn is_apart(self, other: Self) -> Cond {
        if self.block != other.block {
            return Cond::TRUE;
        }
        self.end().le(other.start) | other.end().le(self.start)
    }

    fn covers(self, other: Self) -> Cond {
        if self.block != other.block {
            return false.into();
        }
        self.start.le(other.start) & other.end().le(self.end())
    }
}

impl Content {
    pub fn byte(self, index: Term) -> Term {
        match (self, index.known()) {
            (Self::Number(number), Some(index @ 0..8)) => number.bits(8 * index as u32, 8),
            (Self::Number(number), _) => (0..8).fold(Term::ZERO, |others, i| {
                index.is(u64::from(i)).choose(number.bits(8 * i, 8), others)
            }),
            (Self::From(item, offset), _) => item.byte(offset + index),
            (Self::Zeros, _) => Term::ZERO,
            (Self::Junk | Self::Hashing, _) => Term::variable(Origin::Junk, 255),
        }
    }
}

impl Write {
    pub fn map(self, mut change: impl FnMut(Term) -> Term) -> Self {
        let (start, size) = (change(self.place.start), change(self.place.size));
        let content = match self.content {
            Content::Number(number) => Content::Number(change(number)),
            Content::From(item, offset) => {
                Content::From(item.list.at(change(item.index)), change(offset))
            }
            other => other,
        };
        let block = self.place.block;
        let place = Place { block, start, size };
        Self { place, content }
    }

    pub fn terms(self) -> Vec<Term> {
        let mut terms = Vec::new();
        self.map(|term| {
            terms.push(term);
            term
        });
        terms
    }

    pub fn at_row(self, index: Term) -> Self {
        let mut rewriter = Rewriter::substituting([(row(), index)]);
        self.map(|term| rewriter.term(term))
    }
}

impl Rows {
    /// The row that covers this place, if there is one.
    fn covering(self, path: Path, place: Place) -> Option<Write> {
        let [first, second] = [0, 1].map(|i| self.write.at_row(i.into()).place.start);
        let index = (place.start - first).divided((second - first).known()?)?;
        let write = self.write.at_row(index);
        let is_made = self.from.le(index) & index.lt(self.to);
        path.proves(write.place.covers(place) & is_made)
            .then_some(write)
    }
}

/// The byte at this offset of a block, given what `Memory::visible` gives for a place around it.
fn byte_in(visible: &[Write], offset: Term) -> Term {
    let byte = |write: &Write| write.content.byte(offset - write.place.start);
    let over = |below, write: &Write| {
        let is_inside = write.place.start.le(offset) & offset.lt(write.place.end());
        is_inside.choose(byte(write), below)
    };
    visible[1..].iter().fold(byte(&visible[0]), over)
}

impl Memory {
    pub fn new(blocks: &[Block]) -> Self {
        Self {
            blocks: blocks.into(),
            writes: Vec::new(),
            rows: Vec::new(),
        }
    }

    fn is_inside(&self, place: Place) -> Cond {
        let room = self.blocks[place.block].size;
        place.start.le(room) & place.size.le(room - place.start)
    }

    pub fn locate(&self, path: Path, address: Term, size: Term) -> Option<Place> {
        let mut places = (self.blocks.iter().enumerate()).map(|(block, it)| Place {
            block,
            start: address - it.base,
            size,
        });
        let plain = (places.clone()).find(|&place| self.is_inside(place) == Cond::TRUE);
        plain.or_else(|| places.find(|&place| path.proves(self.is_inside(place))))
    }

    pub fn write(&mut self, place: Place, content: Content) {
        (self.writes).retain(|old| place.covers(old.place) != Cond::TRUE);
        self.writes.push(Write { place, content });
    }

    /// One write that covers the place, and then each later one that may touch it.
    fn visible(&self, path: Path, place: Place) -> Vec<Write> {
        let mut visible = Vec::new();
        let mut writes = self.writes.iter().rev().copied();
        let covering = writes.find(|write| {
            let is_apart = write.place.is_apart(place);
            if is_apart == Cond::TRUE {
                return false;
            }
            let covers = path.proves(write.place.covers(place));
            visible.extend((!covers && !path.proves(is_apart)).then_some(*write));
            covers
        });
        let in_rows = || self.rows.iter().find_map(|it| it.covering(path, place));
        let content = Content::Junk;
        visible.push((covering.or_else(in_rows)).unwrap_or(Write { place, content }));
        visible.reverse();
        visible
    }

    /// The little-endian number in a place of up to 8 bytes.
    pub fn number(&self, path: Path, place: Place) -> Term {
        let size = place.size.known().expect("a number has a known size");
        let visible = self.visible(path, place);
        let (covering, is_whole) = (visible[0], visible.len() == 1);
        let skipped = place.start - covering.place.start;
        match covering.content {
            Content::Number(number) if is_whole && covering.place == place => number,
            Content::Number(number) if is_whole && skipped == Term::ZERO => {
                number.low(8 * size as u32)
            }
            Content::From(item, offset) if is_whole => item.number(offset + skipped, size),
            Content::Junk if is_whole => Term::variable(Origin::Junk, u64::MAX >> (64 - 8 * size)),
            _ => Term::from_bytes((0..size).map(|i| byte_in(&visible, place.start + i))),
        }
    }

    /// The item and the offset from which all of this place was loaded.
    pub fn source(&self, path: Path, place: Place) -> Option<(Item, Term)> {
        match self.visible(path, place)[..] {
            [
                Write {
                    content: Content::From(item, offset),
                    place: its,
                },
            ] => Some((item, offset + place.start - its.start)),
            _ => None,
        }
    }

    /// Whether each byte of the place is the one that `expected` gives for its index.
    pub fn has_bytes(&self, path: Path, place: Place, expected: impl Fn(Term) -> Term) -> bool {
        let visible = self.visible(path, place);
        let is_right = |i| byte_in(&visible, place.start + i).is(expected(i));
        if let Some(size @ ..=32) = place.size.known() {
            return path.proves(Cond::all((0..size).map(|i| is_right(i.into()))));
        }
        let index = Term::variable(Origin::Given, place.size.most());
        path.proves(index.lt(place.size).implies(is_right(index)))
    }

    /// Whether memory is as it would be after this write.
    pub fn has(&self, path: Path, write @ Write { place, content }: Write) -> bool {
        if !path.proves(self.is_inside(place)) {
            return false;
        }
        match content {
            Content::Number(number) => path.proves(self.number(path, place).is(number)),
            _ if self.visible(path, place) == [write] => true,
            Content::Hashing => false,
            _ => self.has_bytes(path, place, |i| content.byte(i)),
        }
    }

    pub fn has_rows(&self, path: Path, rows @ Rows { write, from, to }: Rows) -> bool {
        let below = Term::variable(Origin::Given, to.most().saturating_sub(1));
        let is_untouched =
            |new: &Write| new.place.is_apart(write.at_row(below).place) == Cond::TRUE;
        if self.rows.contains(&rows) && self.writes.iter().all(is_untouched) {
            return true;
        }
        // The last row may be new, and the others old.
        let others = from.le(below) & (below + 1).lt(to);
        let cases = [(from.lt(to), to - 1), (others, below)];
        cases.into_iter().all(|(case, index)| {
            path.proves(!case) || self.has(path.and(case), write.at_row(index))
        })
    }
}
