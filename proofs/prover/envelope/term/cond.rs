//! Conditions on terms. All comparisons are unsigned.

use std::ops::{BitAnd, BitOr, Not};
use std::rc::Rc;

use super::{Atom, Term, store};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond {
    pub number: u32,
    pub is_negated: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Formula {
    Less(Term, Term),
    Equal(Term, Term),
    All(Rc<[Cond]>),
}

impl From<Formula> for Cond {
    fn from(formula: Formula) -> Self {
        Self {
            number: store::with(|store| store.formulas.number(formula, ())),
            is_negated: false,
        }
    }
}

impl From<bool> for Cond {
    fn from(holds: bool) -> Self {
        Self {
            is_negated: !holds,
            ..Self::TRUE
        }
    }
}

impl Cond {
    pub const TRUE: Self = Self {
        number: 0,
        is_negated: false,
    };

    pub fn known(self) -> Option<bool> {
        (self.number == 0).then_some(!self.is_negated)
    }

    /// What it says, apart from `is_negated`.
    pub fn formula(self) -> Formula {
        store::with(|store| store.formulas.get(self.number).0.clone())
    }

    pub fn conjuncts(self) -> Vec<Self> {
        match self.formula() {
            Formula::All(all) if !self.is_negated => all.to_vec(),
            _ => vec![self],
        }
    }

    pub fn all(conds: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for cond in conds {
            match cond.known() {
                Some(true) => {}
                Some(false) => return cond,
                None => all.extend(cond.conjuncts()),
            }
        }
        match all[..] {
            [] => Self::TRUE,
            [only] => only,
            _ => Formula::All(all.into()).into(),
        }
    }

    pub fn implies(self, other: Self) -> Self {
        !self | other
    }

    pub fn choose(self, if_so: impl Into<Term>, otherwise: impl Into<Term>) -> Term {
        let (mut x, mut y) = (if_so.into(), otherwise.into());
        if self.is_negated {
            (x, y) = (y, x);
        }
        if self.known().is_some() || x == y {
            return x;
        }
        let is_negated = false;
        Atom::Choice(Self { is_negated, ..self }, x, y).into()
    }
}

impl Not for Cond {
    type Output = Self;

    fn not(self) -> Self {
        let is_negated = !self.is_negated;
        Self { is_negated, ..self }
    }
}

impl BitAnd for Cond {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Cond {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !Self::all([!self, !other])
    }
}

impl Term {
    pub fn is(self, other: impl Into<Self>) -> Cond {
        let other = other.into();
        if self.sum == other.sum {
            return (self.constant == other.constant).into();
        }
        if self.most() < other.least() || other.most() < self.least() {
            return false.into();
        }
        if let (Some(Atom::Choice(cond, x, y)), Some(wanted)) = (self.atom(), other.known())
            && let (Some(x), Some(y)) = (x.known(), y.known())
        {
            return (cond & (x == wanted).into()) | (!cond & (y == wanted).into());
        }
        Formula::Equal(self, other).into()
    }

    pub fn lt(self, other: impl Into<Self>) -> Cond {
        let other = other.into();
        if self.most() < other.least() {
            return true.into();
        }
        if self == other || other.most() <= self.least() {
            return false.into();
        }
        if self.sum == other.sum
            && let (Some(x), Some(y)) = (self.exact_range(), other.exact_range())
        {
            return (x.0 < y.0).into();
        }
        Formula::Less(self, other).into()
    }

    pub fn le(self, other: impl Into<Self>) -> Cond {
        !other.into().lt(self)
    }

    pub fn ge(self, other: impl Into<Self>) -> Cond {
        !self.lt(other)
    }
}
