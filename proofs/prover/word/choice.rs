//! Comparisons, and words that are one of two according to a bit.

use super::Word;
use super::store::{Atom, with_store};

/// What a case takes as given: that this word is zero, or that it is not.
pub type Fact = (Word, bool);

impl Word {
    /// `if_one` if `self` is 1, and `otherwise` if not.
    pub fn choice(self, if_one: Self, otherwise: Self) -> Self {
        match self.known() {
            Some(1) => if_one,
            Some(_) => otherwise,
            None if if_one == otherwise => if_one,
            None if self.support() != 1 => Self::unknown(),
            None if self.constant == 1 => (self ^ 1.into()).choice(otherwise, if_one),
            None => Self::of_atom(
                Atom::Choice(self, if_one, otherwise),
                if_one.support() | otherwise.support(),
            ),
        }
    }

    /// If this is a choice plus a constant: its bit, and its values where that is 1 and 0.
    pub fn cases(self) -> Option<(Self, [Self; 2])> {
        let (base, offset) = self.base_and_offset();
        let Atom::Choice(bit, if_one, otherwise) = base.first_atom()? else {
            return None;
        };
        (base == bit.choice(if_one, otherwise))
            .then(|| (bit, [if_one, otherwise].map(|case| case + offset.into())))
    }

    /// 1 if the two are equal, and 0 if not.
    pub fn equals(self, other: Self) -> Self {
        let difference = self ^ other;
        let decided = (difference.is_zero())
            .or_else(|| self.offset_from(other).map(|offset| offset == 0))
            .or_else(|| {
                let (left, right) = difference.as_subtraction()?;
                (left ^ right).is_zero().filter(|&are_equal| !are_equal)
            });
        match decided {
            Some(are_equal) => u64::from(are_equal).into(),
            None if difference.support() == 1 => difference ^ 1.into(),
            None => Self::of_atom(Atom::IsZero(difference), 1),
        }
    }

    /// 1 if `self` is the smaller, unsigned, and 0 if not.
    pub fn is_below(self, other: Self) -> Self {
        match (self.known(), other.known()) {
            (Some(left), Some(right)) => u64::from(left < right).into(),
            (Some(0), _) => other.equals(Self::ZERO) ^ 1.into(),
            (_, Some(1)) => self.equals(Self::ZERO),
            _ => Self::of_atom(Atom::Below(self, other), 1),
        }
    }

    /// If this bit says whether a word is zero, that word.
    pub fn tested(self) -> Option<Self> {
        let Atom::IsZero(word) = self.first_atom()? else {
            return None;
        };
        (self == Self::of_atom(Atom::IsZero(word), 1)).then_some(word)
    }

    /// What holds where this bit is 1, and what holds where it is 0.
    pub fn facts(self) -> [Fact; 2] {
        match self.tested() {
            Some(word) => [(word, true), (word, false)],
            None => [(self, false), (self, true)],
        }
    }

    fn first_atom(self) -> Option<Atom> {
        let atom = self.terms().first()?.atom;
        Some(with_store(|store| store.atoms[atom as usize].clone()))
    }
}

/// One of two strings of the same length, byte by byte.
pub fn choose(bit: Word, if_one: &[Word], otherwise: &[Word]) -> Vec<Word> {
    let pairs = if_one.iter().zip(otherwise);
    pairs.map(|(&x, &y)| bit.choice(x, y)).collect()
}
