//! What the specification builds on: searches, running sums, hashes and the verifier.
//!
//! The solver gets no quantifier. It sees a search or a sum as an unknown function, and is told
//! what the definition says about the few indices at which a loop stands.

use std::rc::Rc;

use super::term::{Cond, Function, Term};
use crate::spec::transaction::{Bytes, List};

/// A part of what is hashed.
#[derive(Clone, Copy)]
pub enum Piece {
    Bytes(Bytes),
    Zeros(Term),
    /// A little-endian number, cut to so many bytes.
    Number(Term, u32),
}

impl Piece {
    pub fn size(self) -> Term {
        match self {
            Self::Bytes(bytes) => bytes.size,
            Self::Zeros(size) => size,
            Self::Number(_, size) => u64::from(size).into(),
        }
    }
}

/// One piece or more, for each index in a range, or just once.
#[derive(Clone)]
pub struct Part {
    pub range: Option<(Term, Term)>,
    pub pieces: Rc<dyn Fn(Term) -> Vec<Piece>>,
}

pub fn once(pieces: Vec<Piece>) -> Part {
    let pieces = Rc::new(move |_| pieces.clone());
    Part {
        range: None,
        pieces,
    }
}

pub fn each(
    from: impl Into<Term>,
    to: Term,
    pieces: impl Fn(Term) -> Vec<Piece> + 'static,
) -> Part {
    Part {
        range: Some((from.into(), to)),
        pieces: Rc::new(pieces),
    }
}

pub struct Message {
    pub personal: &'static [u8; 16],
    pub parts: Vec<Part>,
}

pub struct Search {
    pub count: Term,
    pub first: Term,
    pub test: Box<dyn Fn(Term) -> Cond>,
}

/// A total that grows by a step for each index.
#[derive(Clone, Copy)]
pub struct Total {
    number: u64,
    max: u64,
}

impl Total {
    /// The total before the step of this index, which is at most `MAX_STEPS`.
    pub fn at(self, index: Term) -> Term {
        Term::apply(Function::Sum, &[self.number.into(), index], self.max)
    }
}

pub struct Sum {
    pub total: Total,
    pub start: u64,
    /// Takes the index and the total so far.
    pub step: Box<dyn Fn(Term, Term) -> Term>,
}

pub const MAX_STEPS: u64 = 255;

#[derive(Default)]
pub struct Definitions {
    pub searches: Vec<Search>,
    pub sums: Vec<Sum>,
    /// In the order in which the lock hashes them.
    pub messages: Vec<Message>,
}

/// Whether the lock's `set`th verifier accepts. The key and the signature start at these offsets
/// of the group's first witness, and the message is a digest.
pub fn verifies(set: Term, key: Term, message: Bytes, signature: Term) -> Cond {
    assert!(message == List::Digests.at(message.item.index).whole());
    let arguments = [set, key, message.item.index, signature];
    Term::apply(Function::Verifies, &arguments, 1).is(1)
}

impl Definitions {
    /// The first index below `count` that passes the test, or else `count`.
    pub fn first(&mut self, count: Term, test: impl Fn(Term) -> Cond + 'static) -> Term {
        let number = self.searches.len() as u64;
        let first = Term::apply(Function::First, &[number.into()], count.most());
        let test = Box::new(test);
        self.searches.push(Search { count, first, test });
        first
    }

    pub fn any(&mut self, count: Term, test: impl Fn(Term) -> Cond + 'static) -> Cond {
        self.first(count, test).lt(count)
    }

    pub fn all(&mut self, count: Term, test: impl Fn(Term) -> Cond + 'static) -> Cond {
        !self.any(count, move |index| !test(index))
    }

    pub fn sum(&mut self, start: u64, step: impl Fn(Term, Term) -> Term + 'static) -> Total {
        let longest = step(Term::junk(), Term::junk()).most();
        let total = Total {
            number: self.sums.len() as u64,
            max: longest.saturating_mul(MAX_STEPS).saturating_add(start),
        };
        let step = Box::new(step);
        self.sums.push(Sum { total, start, step });
        total
    }

    /// BLAKE2b-256.
    pub fn hash(&mut self, personal: &'static [u8; 16], parts: Vec<Part>) -> Bytes {
        self.messages.push(Message { personal, parts });
        List::Digests.at(self.messages.len() as u64 - 1).whole()
    }

    /// What the definitions say whatever the index.
    pub fn facts(&self) -> Cond {
        let searches = self.searches.iter().map(|it| it.first.le(it.count));
        let sums = (self.sums.iter()).map(|it| it.total.at(Term::ZERO).is(it.start));
        Cond::all(searches.chain(sums))
    }

    /// What they say about this index. Those whose indices are all small say nothing of a large one.
    pub fn facts_at(&self, index: Term) -> Cond {
        let is_small = index.most() <= MAX_STEPS;
        let searches = self.searches.iter();
        let searches = searches.filter(|it| is_small || it.count.most() > MAX_STEPS);
        let searches = searches.map(|Search { count, first, test }| {
            let is_found = index.is(*first) & index.lt(*count);
            index.lt(*first).implies(!test(index)) & is_found.implies(test(index))
        });
        let sums = self.sums.iter().filter(|_| is_small).map(|sum| {
            let so_far = sum.total.at(index);
            let next = so_far + (sum.step)(index, so_far);
            (index.lt(MAX_STEPS)).implies(sum.total.at(index + 1).is(next))
        });
        Cond::all(searches.chain(sums))
    }
}
