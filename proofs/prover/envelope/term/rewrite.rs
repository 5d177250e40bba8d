//! Replaces atoms, from the innermost outwards, and brings the result to normal form again.

use rustc_hash::FxHashMap;

use super::{Atom, Cond, Formula, Origin, Term};

pub struct Rewriter<'a> {
    replace: Box<dyn FnMut(Atom) -> Option<Term> + 'a>,
    atoms: FxHashMap<u32, Term>,
    formulas: FxHashMap<u32, Cond>,
}

impl<'a> Rewriter<'a> {
    /// `replace` sees each variable, and each function once its arguments are rewritten.
    pub fn new(replace: impl FnMut(Atom) -> Option<Term> + 'a) -> Self {
        Self {
            replace: Box::new(replace),
            atoms: FxHashMap::default(),
            formulas: FxHashMap::default(),
        }
    }

    /// Replaces the first of each pair, which is a variable, by the second.
    pub fn substituting(pairs: impl IntoIterator<Item = (Term, Term)>) -> Self {
        let pairs = pairs.into_iter().map(|(old, new)| (old.atom(), new));
        let pairs = FxHashMap::from_iter(pairs);
        Self::new(move |atom| pairs.get(&Some(atom)).copied())
    }

    pub fn term(&mut self, term: Term) -> Term {
        let add = |sum, &(atom, factor): &(u32, u64)| sum + self.atom(atom) * factor;
        term.parts().iter().fold(term.constant.into(), add)
    }

    fn atom(&mut self, number: u32) -> Term {
        if let Some(&term) = self.atoms.get(&number) {
            return term;
        }
        let term = match Atom::numbered(number).0 {
            atom @ Atom::Variable(..) => (self.replace)(atom).unwrap_or_else(|| atom.into()),
            Atom::Apply(function, arguments, max) => {
                let atom = Atom::Apply(function, arguments.map(|it| self.term(it)), max);
                (self.replace)(atom).unwrap_or_else(|| atom.into())
            }
            Atom::Low(term, bits) => self.term(term).low(bits),
            Atom::Shifted(term, by) => self.term(term).shifted(by),
            Atom::Product(x, y) => self.term(x) * self.term(y),
            Atom::Choice(cond, x, y) => {
                let cond = self.cond(cond);
                match cond.known() {
                    Some(holds) => self.term(if holds { x } else { y }),
                    None => cond.choose(self.term(x), self.term(y)),
                }
            }
        };
        self.atoms.insert(number, term);
        term
    }

    pub fn cond(&mut self, cond: Cond) -> Cond {
        let plain = self.formulas.get(&cond.number).copied();
        let plain = plain.unwrap_or_else(|| match cond.formula() {
            Formula::Less(x, y) => self.term(x).lt(self.term(y)),
            Formula::Equal(x, y) => self.term(x).is(self.term(y)),
            Formula::All(all) => Cond::all(all.iter().map(|&it| self.cond(it))),
        });
        self.formulas.insert(cond.number, plain);
        if cond.is_negated { !plain } else { plain }
    }
}

impl Term {
    /// The variables of this origin on which it depends.
    pub fn variables(self, origin: Origin) -> Vec<Self> {
        let mut found = Vec::new();
        if self.known().is_none() {
            Rewriter::new(|atom| {
                if matches!(atom, Atom::Variable(its, ..) if its == origin) {
                    found.push(atom.into());
                }
                None
            })
            .term(self);
        }
        found
    }
}
