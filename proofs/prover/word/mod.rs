//! 64-bit words that depend on unknowns, kept in a normal form.
//!
//! A word is a constant XORed with terms, and a term is an atom, rotated and masked. XOR, shifts,
//! rotations and masks only rearrange terms. Any other operation makes an atom.
//!
//! The proofs rest on one rule: **two words that are `==` have the same value, whatever the
//! unknowns are.** The converse may fail, which can refuse good code but not pass bad code.

mod choice;
mod register;
mod sealed;
mod store;
mod sum;
#[cfg(test)]
mod tests;

use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::rc::Rc;

pub use choice::{Fact, choose};
pub use sealed::{black_box, seal_hashes, sealable, sealed_calls};
pub use store::forget_all;
use store::{Atom, Term, with_store};

pub const LOW_HALF: u64 = u32::MAX as u64;
/// AND is multiplied out up to this many products: SHA-2's Ch and Maj are, Keccak's chi is not.
const MAX_PRODUCTS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    /// The number of its list of terms in the store. List 0 is empty.
    terms: u32,
    constant: u64,
}

impl From<u64> for Word {
    fn from(constant: u64) -> Self {
        Self { terms: 0, constant }
    }
}

impl Word {
    pub const ZERO: Self = Self {
        terms: 0,
        constant: 0,
    };

    /// A new word about which nothing is known. It may stand for any result.
    pub fn unknown() -> Self {
        Self::of_atom(Atom::Unknown, u64::MAX)
    }

    pub fn known(self) -> Option<u64> {
        (self.terms == 0).then_some(self.constant)
    }

    pub fn term_count(self) -> usize {
        if self.terms == 0 {
            0
        } else {
            self.terms().len()
        }
    }

    /// Every bit that can be 1.
    pub fn support(self) -> u64 {
        let with_term = |bits, term: &Term| bits | term.mask;
        self.known()
            .unwrap_or_else(|| self.terms().iter().fold(self.constant, with_term))
    }

    /// The XOR of this word rotated right and then masked, once for each pair.
    pub fn moved(self, moves: &[(u32, u64)]) -> Self {
        let move_constant = |sum, &(by, mask)| sum ^ (self.constant.rotate_right(by) & mask);
        let constant = moves.iter().fold(0, move_constant);
        if self.terms == 0 {
            return constant.into();
        }
        let terms = self.terms();
        let moved = moves.iter().flat_map(|&(by, mask)| {
            terms.iter().map(move |term| Term {
                atom: term.atom,
                rotation: (term.rotation + by) % 64,
                mask: term.mask.rotate_right(by) & mask,
            })
        });
        Self::of_terms(moved.collect(), constant)
    }

    pub fn masked(self, mask: u64) -> Self {
        self.moved(&[(0, mask)])
    }

    pub fn rotate_right(self, by: u32) -> Self {
        self.moved(&[(by, u64::MAX)])
    }

    pub fn shift_right(self, by: u32) -> Self {
        self.moved(&[(by, u64::MAX >> by)])
    }

    pub fn shift_left(self, by: u32) -> Self {
        self.moved(&[(64 - by, u64::MAX << by)])
    }

    /// AES's S-box of a byte that is not known. All that matters is that it is a function.
    pub fn substituted(self) -> Self {
        Self::of_atom(Atom::Sbox(self), 0xff)
    }

    /// The same value as one new atom, which any XOR with this result gives from now on. It
    /// keeps the lists of terms short.
    pub fn named(self) -> Self {
        if self.term_count() < 2 {
            return self;
        }
        let name = Self::of_atom(Atom::Name(self), u64::MAX);
        with_store(|store| store.names.insert(self, name));
        name
    }

    /// Runs `case` for the inputs where each of these words is zero, or is not, as its flag says.
    pub fn assuming<T>(are_zero: &[Fact], case: impl FnOnce() -> T) -> T {
        let outer = with_store(|store| std::mem::replace(&mut store.are_zero, are_zero.to_vec()));
        let result = case();
        with_store(|store| store.are_zero = outer);
        result
    }

    /// Whether it is zero, if that is known or the case at hand assumes it.
    fn is_zero(self) -> Option<bool> {
        let assumed = |store: &mut store::Store| {
            let fact = store.are_zero.iter().find(|fact| fact.0 == self);
            fact.map(|fact| fact.1)
        };
        (self.known().map(|number| number == 0)).or_else(|| with_store(assumed))
    }

    fn terms(self) -> Rc<[Term]> {
        with_store(|store| store.terms(self.terms))
    }

    fn of_atom(atom: Atom, mask: u64) -> Self {
        Self::of_terms(vec![Term::new(atom, mask)], 0)
    }

    fn of_terms(mut terms: Vec<Term>, constant: u64) -> Self {
        terms.sort_by_key(|term| (term.atom, term.rotation));
        terms.dedup_by(|next, kept| {
            let alike = (next.atom, next.rotation) == (kept.atom, kept.rotation);
            if alike {
                kept.mask ^= next.mask;
            }
            alike
        });
        terms.retain(|term| term.mask != 0);
        let terms = with_store(|store| store.number_terms(&terms));
        Self { terms, constant }
    }
}

impl BitXor for Word {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        let constant = self.constant ^ other.constant;
        let result = match (self.terms, other.terms) {
            (0, 0) => return constant.into(),
            (0, terms) | (terms, 0) => Self { terms, constant },
            _ => Self::of_terms([self.terms(), other.terms()].concat(), constant),
        };
        with_store(|store| store.names.get(&result).copied()).unwrap_or(result)
    }
}

impl BitAnd for Word {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        match (self.known(), other.known()) {
            (Some(mask), _) => return other.masked(mask),
            (_, Some(mask @ 0..8)) => return self.misalignment().unwrap_or(self).masked(mask),
            (_, Some(mask)) => return self.masked(mask),
            _ => {}
        }
        let (left, right) = (self.terms(), other.terms());
        let pairs = left.iter().flat_map(|x| right.iter().map(move |y| (x, y)));
        let pairs = pairs.filter(|(x, y)| x.mask & y.mask != 0);
        if pairs.clone().nth(MAX_PRODUCTS).is_some() {
            let atom = Atom::And(self.min(other), self.max(other));
            return Self::of_atom(atom, self.support() & other.support());
        }
        // (L ^ c) & (R ^ d) = (L & R) ^ (L & d) ^ (R & c) ^ (c & d)
        let mut terms: Vec<_> = pairs.map(|(x, y)| x.times(y)).collect();
        terms.extend(left.iter().map(|term| term.masked(other.constant)));
        terms.extend(right.iter().map(|term| term.masked(self.constant)));
        Self::of_terms(terms, self.constant & other.constant)
    }
}

impl BitOr for Word {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self ^ other ^ (self & other)
    }
}

impl Not for Word {
    type Output = Self;

    fn not(self) -> Self {
        self ^ u64::MAX.into()
    }
}

/// A little-endian word from at most 8 bytes. A byte is a word below 256.
pub fn join(bytes: &[Word]) -> Word {
    let placed = (0..).zip(bytes).map(|(i, byte)| byte.shift_left(8 * i));
    placed.fold(Word::ZERO, BitXor::bitxor)
}

/// The lowest `size` bytes of a word, little endian.
pub fn split(word: Word, size: usize) -> Vec<Word> {
    Vec::from_iter((0..size as u32).map(|i| word.moved(&[(8 * i, 0xff)])))
}

pub fn to_words(bytes: &[Word]) -> Vec<Word> {
    bytes.chunks(8).map(join).collect()
}

pub fn to_bytes(words: &[Word]) -> Vec<Word> {
    words.iter().flat_map(|&word| split(word, 8)).collect()
}

/// `size` is a multiple of 8.
pub fn unknown_bytes(size: usize) -> Vec<Word> {
    to_bytes(&Vec::from_iter((0..size / 8).map(|_| Word::unknown())))
}

pub fn known_bytes(bytes: &[u8]) -> Vec<Word> {
    bytes.iter().map(|&byte| u64::from(byte).into()).collect()
}

/// The way back from `known_bytes`.
pub fn plain_bytes(bytes: &[Word]) -> Vec<u8> {
    let plain = |byte: &Word| u8::try_from(byte.known().expect("known")).expect("a byte");
    bytes.iter().map(plain).collect()
}

/// As long as the shorter of the two.
pub fn xor_all(left: &[Word], right: &[Word]) -> Vec<Word> {
    left.iter().zip(right).map(|(&x, &y)| x ^ y).collect()
}
