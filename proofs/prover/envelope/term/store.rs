//! Keeps each distinct term once, so that a term is small and equal ones compare equal.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Atom, Formula};

/// Multiples of atoms, in the order of the atoms' numbers. No factor is zero.
pub type Parts = Rc<[(u32, u64)]>;
/// The least and the greatest value.
pub type Bounds = (i128, i128);

/// Numbers each key, and keeps a note beside it.
pub struct Table<K, Note = ()> {
    entries: Vec<(K, Note)>,
    numbers: FxHashMap<K, u32>,
}

impl<K: Clone + Eq + Hash, Note> Table<K, Note> {
    pub fn new(first: impl IntoIterator<Item = (K, Note)>) -> Self {
        let mut table = Self {
            entries: Vec::new(),
            numbers: FxHashMap::default(),
        };
        for (key, note) in first {
            table.number(key, note);
        }
        table
    }

    pub fn number(&mut self, key: K, note: Note) -> u32 {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.entries.push((key.clone(), note));
            self.entries.len() as u32 - 1
        })
    }

    pub fn get(&self, number: u32) -> &(K, Note) {
        &self.entries[number as usize]
    }
}

pub struct Store {
    pub atoms: Table<Atom, (u64, u64)>,
    /// A sum has no bounds if they do not fit.
    pub sums: Table<Parts, Option<Bounds>>,
    pub formulas: Table<Formula>,
    pub variables: u32,
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::new(Store {
        atoms: Table::new([]),
        sums: Table::new([(Parts::default(), Some((0, 0)))]),
        formulas: Table::new([(Formula::All(Rc::default()), ())]),
        variables: 0,
    });
}

pub fn with<T>(job: impl FnOnce(&mut Store) -> T) -> T {
    STORE.with_borrow_mut(job)
}

impl Store {
    pub fn sum(&mut self, parts: Parts) -> u32 {
        let add = |(low, high): Bounds, &(atom, factor): &(u32, u64)| {
            let (least, most) = self.atoms.get(atom).1;
            let [x, y] = [least, most].map(|end| i128::from(end) * i128::from(factor as i64));
            let bounds = (low.checked_add(x.min(y))?, high.checked_add(x.max(y))?);
            (bounds.0 > -(1 << 100) && bounds.1 < 1 << 100).then_some(bounds)
        };
        let bounds = parts.iter().try_fold((0, 0), add);
        self.sums.number(parts, bounds)
    }
}
