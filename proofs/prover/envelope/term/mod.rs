//! 64-bit words that depend on the transaction: sums of multiples of *atoms*, modulo 2^64.
//!
//! Lengths and addresses stay linear in this form, so the solver needs only integer arithmetic.

mod bits;
mod cond;
mod register;
mod rewrite;
mod store;
#[cfg(test)]
mod tests;

use std::ops::{Add, Mul, Sub};

pub use cond::{Cond, Formula};
pub use rewrite::Rewriter;
pub use store::{Bounds, Parts, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Term {
    sum: u32,
    constant: u64,
}

/// Where a variable comes from. This only guides the guessing of invariants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An argument of the routine that is being proved.
    Given,
    /// A value that changes from one turn of a loop to the next.
    Loop,
    /// A value about which nothing is known.
    Junk,
}

/// What the solver knows only through facts. The first argument names a list or a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Count,
    Size,
    Byte,
    Length,
    HasHeader,
    First,
    Sum,
    Verifies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// Its origin, its number and its greatest value.
    Variable(Origin, u32, u64),
    /// A function, its arguments and its greatest value.
    Apply(Function, [Term; 4], u64),
    /// So many of the lowest bits.
    Low(Term, u32),
    /// Shifted right by so many bits.
    Shifted(Term, u32),
    Choice(Cond, Term, Term),
    Product(Term, Term),
}

impl Atom {
    pub fn numbered(number: u32) -> (Self, (u64, u64)) {
        store::with(|store| *store.atoms.get(number))
    }

    fn range(self) -> (u64, u64) {
        match self {
            Self::Variable(.., max) | Self::Apply(.., max) => (0, max),
            Self::Low(_, bits) => (0, bits::ones(bits)),
            Self::Shifted(term, by) => (term.least() >> by, term.most() >> by),
            Self::Product(x, y) => (0, x.most().saturating_mul(y.most())),
            Self::Choice(cond, x, y) => {
                let most = if cond == x.lt(y) || cond == x.le(y) {
                    x.most().min(y.most())
                } else {
                    x.most().max(y.most())
                };
                (x.least().min(y.least()), most)
            }
        }
    }
}

impl From<Atom> for Term {
    fn from(atom: Atom) -> Self {
        let range = atom.range();
        if range.0 == range.1 {
            return range.0.into();
        }
        let number = store::with(|store| store.atoms.number(atom, range));
        Self::of([(number, 1)], 0)
    }
}

impl From<u64> for Term {
    fn from(constant: u64) -> Self {
        Self { sum: 0, constant }
    }
}

/// Starts a proof. Equal proofs then have equal variables, and share the solver's answers.
pub fn forget_variables() {
    store::with(|store| store.variables = 0);
}

impl Term {
    pub const ZERO: Self = Self {
        sum: 0,
        constant: 0,
    };

    fn of(parts: impl IntoIterator<Item = (u32, u64)>, constant: u64) -> Self {
        let parts = parts.into_iter().filter(|&(_, factor)| factor != 0);
        let parts = Parts::from_iter(parts);
        let sum = store::with(|store| store.sum(parts));
        Self { sum, constant }
    }

    pub fn variable(origin: Origin, max: u64) -> Self {
        let number = store::with(|store| {
            store.variables += 1;
            store.variables
        });
        Atom::Variable(origin, number, max).into()
    }

    pub fn junk() -> Self {
        Self::variable(Origin::Junk, u64::MAX)
    }

    pub fn apply(function: Function, given: &[Self], max: u64) -> Self {
        let mut arguments = [Self::ZERO; 4];
        arguments[..given.len()].copy_from_slice(given);
        Atom::Apply(function, arguments, max).into()
    }

    pub fn known(self) -> Option<u64> {
        (self.sum == 0).then_some(self.constant)
    }

    pub fn parts(self) -> Parts {
        store::with(|store| store.sums.get(self.sum).0.clone())
    }

    pub fn constant(self) -> u64 {
        self.constant
    }

    /// The atom that this is, if it is just one.
    pub fn atom(self) -> Option<Atom> {
        match (&*self.parts(), self.constant) {
            (&[(atom, 1)], 0) => Some(Atom::numbered(atom).0),
            _ => None,
        }
    }

    /// The bounds of the sum before it wraps around, with signed factors and an unsigned constant.
    pub fn bounds(self) -> Option<Bounds> {
        let constant = i128::from(self.constant);
        if self.sum == 0 {
            return Some((constant, constant));
        }
        let (low, high) = store::with(|store| store.sums.get(self.sum).1)?;
        Some((low + constant, high + constant))
    }

    /// The least and the greatest value, if the sum wraps around equally often for all values.
    fn exact_range(self) -> Option<(u64, u64)> {
        let (low, high) = self.bounds()?;
        (low >> 64 == high >> 64).then_some((low as u64, high as u64))
    }

    pub fn least(self) -> u64 {
        self.exact_range().map_or(0, |range| range.0)
    }

    pub fn most(self) -> u64 {
        self.exact_range().map_or(u64::MAX, |range| range.1)
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.lt(other).choose(self, other)
    }

    /// A term that gives this one when it is multiplied by `divisor`, if that is plain to see.
    pub fn divided(self, divisor: u64) -> Option<Self> {
        let divide = |number: u64| {
            let quotient = (number as i64).checked_div(divisor as i64)? as u64;
            (quotient.wrapping_mul(divisor) == number).then_some(quotient)
        };
        let parts = self.parts();
        let parts = parts.iter().map(|&(atom, by)| Some((atom, divide(by)?)));
        Some(Self::of(
            parts.collect::<Option<Vec<_>>>()?,
            divide(self.constant)?,
        ))
    }

    fn scaled(self, by: u64) -> Self {
        let constant = self.constant.wrapping_mul(by);
        if self.sum == 0 || by == 1 {
            return Self { constant, ..self };
        }
        let scale = |&(atom, factor): &(u32, u64)| (atom, factor.wrapping_mul(by));
        Self::of(self.parts().iter().map(scale), constant)
    }
}

impl<T: Into<Term>> Add<T> for Term {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let constant = self.constant.wrapping_add(other.constant);
        if self.sum == 0 || other.sum == 0 {
            let sum = self.sum.max(other.sum);
            return Self { sum, constant };
        }
        let mut parts = [&self.parts()[..], &other.parts()[..]].concat();
        parts.sort_unstable();
        let total = |same: &[(u32, u64)]| {
            let factors = same.iter().map(|part| part.1);
            (same[0].0, factors.fold(0, u64::wrapping_add))
        };
        Self::of(parts.chunk_by(|x, y| x.0 == y.0).map(total), constant)
    }
}

impl<T: Into<Term>> Sub<T> for Term {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        let other = other.into();
        if self.sum == other.sum {
            return self.constant.wrapping_sub(other.constant).into();
        }
        self.add(other.scaled(u64::MAX))
    }
}

impl<T: Into<Term>> Mul<T> for Term {
    type Output = Self;

    /// The solver knows only that a product with zero is zero, so each is brought to one form.
    fn mul(self, other: T) -> Self {
        let other = other.into();
        for (x, y) in [(self, other), (other, self)] {
            if let Some(by) = y.known() {
                return x.scaled(by);
            }
        }
        for (x, y) in [(self, other), (other, self)] {
            if let Some(Atom::Choice(cond, one, another)) = x.atom() {
                return cond.choose(one * y, another * y);
            }
        }
        let mut factors = [self, other];
        factors.sort_by_key(|factor| (factor.sum, factor.constant));
        Atom::Product(factors[0], factors[1]).into()
    }
}
