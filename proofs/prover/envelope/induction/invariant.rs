//! What holds each time that the code reaches a cut.

use crate::envelope::definitions::Definitions;
use crate::envelope::memory::{Rows, Write};
use crate::envelope::path::Path;
use crate::envelope::state::{SLOTS, State};
use crate::envelope::term::{Cond, Rewriter, Term};

/// It describes each state that it gives for some values of its variables.
#[derive(Clone)]
pub struct Invariant {
    /// Each variable, and the slot whose value it is.
    pub variables: Vec<(Term, usize)>,
    /// Nothing is known of a slot that has no term.
    pub slots: [Option<Term>; SLOTS],
    pub writes: Vec<Write>,
    pub rows: Vec<Rows>,
    pub facts: Vec<Cond>,
}

impl Invariant {
    /// Gives the variables the values that they have in this state.
    pub fn binder(&self, state: &State) -> Rewriter<'static> {
        let pairs = self.variables.iter();
        Rewriter::substituting(pairs.map(|&(variable, slot)| (variable, state.slots[slot])))
    }

    pub fn describes(&self, state: &State) -> bool {
        let (mut binder, path) = (self.binder(state), state.path);
        let variables = self.variables.iter();
        let mut goals =
            Vec::from_iter(variables.map(|&(it, slot)| state.slots[slot].le(it.most())));
        for (term, value) in self.slots.iter().zip(state.slots) {
            goals.extend(term.map(|term| value.is(binder.term(term))));
        }
        goals.extend(self.facts.iter().map(|&fact| binder.cond(fact)));
        let stated = path.facts();
        goals.retain(|goal| !stated.contains(goal));

        path.proves(Cond::all(goals))
            && (self.writes.iter()).all(|it| state.memory.has(path, it.map(|it| binder.term(it))))
            && self.rows.iter().all(|&Rows { write, from, to }| {
                let (from, to) = (binder.term(from), binder.term(to));
                let write = write.map(|it| binder.term(it));
                state.memory.has_rows(path, Rows { write, from, to })
            })
    }

    /// Any state that it describes, at the same cut as `sample`.
    pub fn any_state(&self, sample: &State, definitions: &Definitions) -> State {
        let mut state = sample.clone();
        state.slots = self.slots.map(|term| term.unwrap_or_else(Term::junk));
        state.memory.writes = self.writes.clone();
        state.memory.rows = self.rows.clone();
        state.path = Path::default().and(Cond::all(self.facts.clone()));
        for &(variable, _) in &self.variables {
            state.assume(definitions.facts_at(variable));
        }
        state
    }
}
