//! Gives each atom and each list of terms one number, so that comparing words compares numbers.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sum::Sum;
use super::{Fact, Word};

/// A 64-bit value that the normal form does not take apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Atom {
    /// Each is different from all others.
    Unknown,
    Name(Word),
    /// The AND of two or more atoms, each with its rotation.
    Product(Vec<(u32, u32)>),
    And(Word, Word),
    Sum(Rc<Sum>),
    Sbox(Word),
    /// A bit, and the values where it is 1 and 0.
    Choice(Word, Word, Word),
    IsZero(Word),
    Below(Word, Word),
    /// One word of what a call of a black box gives.
    Output(usize, usize),
}

/// `atom.rotate_right(rotation) & mask`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Term {
    pub atom: u32,
    pub rotation: u32,
    pub mask: u64,
}

impl Term {
    pub fn new(atom: Atom, mask: u64) -> Self {
        Self {
            atom: with_store(|store| store.number_atom(atom)),
            rotation: 0,
            mask,
        }
    }

    pub fn masked(mut self, mask: u64) -> Self {
        self.mask &= mask;
        self
    }

    /// The AND of two terms.
    pub fn times(self, other: &Self) -> Self {
        let mut factors = [self.factors(), other.factors()].concat();
        factors.sort_unstable();
        factors.dedup();
        match factors.len() {
            1 => self.masked(other.mask),
            _ => Self::new(Atom::Product(factors), self.mask & other.mask),
        }
    }

    fn factors(self) -> Vec<(u32, u32)> {
        let rotated = |&(atom, rotation): &(u32, u32)| (atom, (rotation + self.rotation) % 64);
        with_store(|store| match &store.atoms[self.atom as usize] {
            Atom::Product(factors) => factors.iter().map(rotated).collect(),
            _ => vec![(self.atom, self.rotation)],
        })
    }
}

#[derive(Default)]
pub struct Store {
    pub atoms: Vec<Atom>,
    atom_numbers: FxHashMap<Atom, u32>,
    /// List n is at index n - 1.
    lists: Vec<Rc<[Term]>>,
    list_numbers: FxHashMap<Rc<[Term]>, u32>,
    /// Words, and the atoms that stand for them.
    pub names: FxHashMap<Word, Word>,
    /// Words that equal a sum, by that sum's width.
    pub sums: FxHashMap<(u32, Word), Rc<Sum>>,
    /// The number of each call of a black box, by its name and input.
    pub calls: FxHashMap<(&'static str, Vec<Word>), usize>,
    pub is_sealed: bool,
    /// What the case at hand assumes. Nothing else in the store depends on it.
    pub are_zero: Vec<Fact>,
}

impl Store {
    pub fn terms(&self, number: u32) -> Rc<[Term]> {
        match number {
            0 => Rc::default(),
            _ => self.lists[number as usize - 1].clone(),
        }
    }

    pub fn number_terms(&mut self, terms: &[Term]) -> u32 {
        if terms.is_empty() {
            return 0;
        }
        if let Some(&number) = self.list_numbers.get(terms) {
            return number;
        }
        let (terms, number) = (Rc::<[Term]>::from(terms), self.lists.len() as u32 + 1);
        self.lists.push(terms.clone());
        self.list_numbers.insert(terms, number);
        number
    }

    fn number_atom(&mut self, atom: Atom) -> u32 {
        let mut push = |atom: &Atom| {
            self.atoms.push(atom.clone());
            self.atoms.len() as u32 - 1
        };
        match atom {
            Atom::Unknown => push(&atom),
            _ => *self.atom_numbers.entry(atom).or_insert_with_key(push),
        }
    }
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::default();
}

pub fn with_store<T>(use_store: impl FnOnce(&mut Store) -> T) -> T {
    STORE.with_borrow_mut(use_store)
}

/// Empties this thread's store. Of the words made so far, only known ones may be used afterwards.
pub fn forget_all() {
    STORE.take();
}
