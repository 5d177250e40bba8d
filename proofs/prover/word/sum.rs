//! Addition. Nested sums are flattened and sorted, so the order of adding does not matter.
//!
//! The low half of a 64-bit sum is the 32-bit sum of the low halves, and is kept as that. So
//! SHA-256's words stay the same whatever a kernel leaves in the upper halves of its registers.

use std::ops::{Add, Sub};
use std::rc::Rc;

use super::store::{Atom, with_store};
use super::{LOW_HALF, Word};

/// The constant, plus each word times its factor, modulo 2^bits.
#[derive(PartialEq, Eq, Hash)]
pub struct Sum {
    pub bits: u32,
    pub constant: u64,
    pub parts: Vec<(Word, u64)>,
}

fn mask_of(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

impl Sum {
    /// The lowest `bits` bits of a word, as a sum.
    fn of_word(bits: u32, word: Word) -> Rc<Self> {
        let word = word.masked(mask_of(bits));
        with_store(|store| store.sums.get(&(bits, word)).cloned()).unwrap_or_else(|| {
            Rc::new(Self {
                bits,
                constant: word.known().unwrap_or(0),
                parts: Vec::from_iter(word.known().is_none().then_some((word, 1))),
            })
        })
    }

    fn new(bits: u32, addends: &[(Word, u64)]) -> Rc<Self> {
        let (mut constant, mut parts) = (0u64, Vec::new());
        for &(word, factor) in addends {
            let inner = Self::of_word(bits, word);
            let scaled = |number: u64| number.wrapping_mul(factor) & mask_of(bits);
            constant = constant.wrapping_add(scaled(inner.constant)) & mask_of(bits);
            parts.extend(inner.parts.iter().map(|&(part, by)| (part, scaled(by))));
        }
        parts.sort_by_key(|part| part.0);
        parts.dedup_by(|next, kept| {
            if next.0 == kept.0 {
                kept.1 = kept.1.wrapping_add(next.1) & mask_of(bits);
            }
            next.0 == kept.0
        });
        parts.retain(|part| part.1 != 0);
        Rc::new(Self {
            bits,
            constant,
            parts,
        })
    }

    /// Its value, if that needs no atom.
    fn plain(&self) -> Option<Word> {
        match self.parts[..] {
            [] => Some(self.constant.into()),
            [(word, 1)] if self.constant == 0 => Some(word),
            _ => None,
        }
    }

    /// Notes that `word` equals this sum.
    fn explain(self: Rc<Self>, word: Word) -> Word {
        with_store(|store| store.sums.insert((self.bits, word), self));
        word
    }
}

impl Word {
    /// The sum of each word times its factor, modulo 2^bits. `bits` is 32 or 64.
    pub fn weighted_sum(bits: u32, addends: &[(Self, u64)]) -> Self {
        let add_known = |total: u64, &(word, factor): &(Self, u64)| {
            Some(total.wrapping_add(word.known()?.wrapping_mul(factor)))
        };
        if let Some(total) = addends.iter().try_fold(0, add_known) {
            return (total & mask_of(bits)).into();
        }
        let sum = Sum::new(bits, addends);
        sum.plain().unwrap_or_else(|| {
            let atom = Atom::Sum(sum.clone());
            sum.explain(match bits {
                32 => Self::of_atom(atom, LOW_HALF),
                _ => Self::of_atom(atom, !LOW_HALF) ^ Self::weighted_sum(32, addends),
            })
        })
    }

    pub fn sum(bits: u32, words: &[Self]) -> Self {
        Self::weighted_sum(bits, &Vec::from_iter(words.iter().map(|&word| (word, 1))))
    }

    /// XOR. If the two provably share no bit, later sums take the result as their sum.
    pub fn xor_disjoint(self, other: Self, bits: u32) -> Self {
        let result = self ^ other;
        let fits = result.support() <= mask_of(bits);
        if fits && result.known().is_none() && self & other == Self::ZERO {
            Sum::new(bits, &[(self, 1), (other, 1)]).explain(result);
            Sum::new(32, &[(self, 1), (other, 1)]).explain(result.masked(LOW_HALF));
        }
        result
    }

    /// A word and a constant whose sum this is. For a known word the first is zero.
    pub fn base_and_offset(self) -> (Self, u64) {
        if let Some(number) = self.known() {
            return (Self::ZERO, number);
        }
        with_store(|store| match store.sums.get(&(64, self)) {
            Some(sum) if matches!(sum.parts[..], [(_, 1)]) => (sum.parts[0].0, sum.constant),
            _ => (self, 0),
        })
    }

    /// `self mod 8`, if this is a constant plus multiples of 8.
    pub(super) fn misalignment(self) -> Option<Self> {
        let sum = with_store(|store| store.sums.get(&(64, self)).cloned())?;
        let are_aligned = sum.parts.iter().all(|part| part.0.support() & 7 == 0);
        are_aligned.then(|| (sum.constant & 7).into())
    }

    /// Two words of 32 bits, if the low half of this word is one of them minus the other.
    pub(super) fn as_subtraction(self) -> Option<(Self, Self)> {
        let sum = Sum::of_word(32, self);
        match (sum.constant, &sum.parts[..]) {
            (0, &[(x, 1), (y, LOW_HALF)] | &[(x, LOW_HALF), (y, 1)]) => Some((x, y)),
            _ => None,
        }
    }

    /// `self - base`, if that is a constant.
    pub fn offset_from(self, base: Self) -> Option<u64> {
        let (whole, base) = (Sum::of_word(64, self), Sum::of_word(64, base));
        (whole.parts == base.parts).then(|| whole.constant.wrapping_sub(base.constant))
    }
}

impl Add for Word {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if let (Some(left), Some(right)) = (self.known(), other.known()) {
            return left.wrapping_add(right).into();
        }
        // Joining two halves carries nothing.
        let are_halves = |low: u64, high: u64| low & !LOW_HALF == 0 && high & LOW_HALF == 0;
        let (left, right) = (self.support(), other.support());
        if are_halves(left, right) || are_halves(right, left) {
            return self ^ other;
        }
        // Nor does joining the fields of an index. The sums within a hash must stay sums.
        if left & right == 0 && left | right <= LOW_HALF && with_store(|store| store.is_sealed) {
            return self ^ other;
        }
        Self::sum(64, &[self, other])
    }
}

impl Sub for Word {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::weighted_sum(64, &[(self, 1), (other, u64::MAX)])
    }
}
