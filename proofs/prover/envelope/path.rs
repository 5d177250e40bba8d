//! What is known on one path through the code, and what follows from it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::solver::{Answer, Solver};
use super::term::{Cond, Table, Term};
use crate::program::Result;

/// The most values that an address of a constant, or the target of a jump, may take.
const MAX_VALUES: usize = 16;

/// A list of facts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Path(u32);

/// Answers depend on nothing but the question, so they serve for the next VM and the next lock.
struct Knowledge {
    /// Each path is a shorter one and a fact.
    paths: Table<(Path, Cond)>,
    verdicts: FxHashMap<(Path, Cond), bool>,
    values: FxHashMap<(Path, Term), Option<Vec<u64>>>,
    solver: Option<Solver>,
}

thread_local! {
    static KNOWLEDGE: RefCell<Knowledge> = RefCell::new(Knowledge {
        paths: Table::new([((Path::default(), Cond::TRUE), ())]),
        verdicts: FxHashMap::default(),
        values: FxHashMap::default(),
        solver: None,
    });
}

/// Each thread has its own.
pub fn start_solver() -> Result<()> {
    KNOWLEDGE.with_borrow_mut(|it| {
        if it.solver.is_none() {
            it.solver = Some(Solver::start()?);
        }
        Ok(())
    })
}

impl Path {
    pub fn and(self, cond: Cond) -> Self {
        let add =
            |path, fact| Self(KNOWLEDGE.with_borrow_mut(|it| it.paths.number((path, fact), ())));
        cond.conjuncts().into_iter().fold(self, add)
    }

    pub fn facts(mut self) -> Vec<Cond> {
        let mut facts = Vec::new();
        while self != Self::default() {
            let (shorter, fact) = KNOWLEDGE.with_borrow(|it| it.paths.get(self.0).0);
            facts.push(fact);
            self = shorter;
        }
        facts.reverse();
        facts
    }

    fn find(self, also: Cond, wanted: &[Term]) -> Answer {
        let facts = [self.facts(), vec![also]].concat();
        KNOWLEDGE.with_borrow_mut(|it| {
            let solver = it.solver.as_mut().expect("the solver was started");
            solver.find(&facts, wanted)
        })
    }

    /// The verdict, if it takes no solver. A path is taken to be possible, which only loses proofs.
    fn recall(self, goal: Cond) -> Option<bool> {
        let noted = || KNOWLEDGE.with_borrow(|it| it.verdicts.get(&(self, goal)).copied());
        let stated = || {
            let (facts, parts) = (self.facts(), goal.conjuncts());
            if parts.iter().all(|part| facts.contains(part)) {
                return Some(true);
            }
            (parts.iter().any(|&part| facts.contains(&!part))).then_some(false)
        };
        goal.known().or_else(noted).or_else(stated)
    }

    fn note(self, goal: Cond, verdict: bool) -> bool {
        KNOWLEDGE.with_borrow_mut(|it| it.verdicts.insert((self, goal), verdict));
        verdict
    }

    /// True only if the goal holds wherever the facts do.
    pub fn proves(self, goal: Cond) -> bool {
        let ask = || self.note(goal, matches!(self.find(!goal, &[]), Answer::Impossible));
        self.recall(goal).unwrap_or_else(ask)
    }

    /// The same for many goals, of which one example can refute several.
    pub fn proves_each(self, goals: &[Cond]) -> Vec<bool> {
        loop {
            let mut open = goals.to_vec();
            open.retain(|&goal| self.recall(goal).is_none());
            if open.len() < 2 {
                break;
            }
            let flags = Vec::from_iter(open.iter().map(|goal| goal.choose(1, 0)));
            match self.find(!Cond::all(open.clone()), &flags) {
                Answer::Impossible => open.iter().for_each(|&goal| _ = self.note(goal, true)),
                Answer::Example(flags) if flags.contains(&0) => {
                    let refuted = open.iter().zip(flags).filter(|&(_, flag)| flag == 0);
                    refuted.for_each(|(&goal, _)| _ = self.note(goal, false));
                }
                _ => break,
            }
        }
        goals.iter().map(|&goal| self.proves(goal)).collect()
    }

    /// `simpler` if it is equal, and otherwise `term`.
    pub fn prefer(self, simpler: Term, term: Term) -> Term {
        if self.proves(term.is(simpler)) {
            simpler
        } else {
            term
        }
    }

    /// Every value that the term can have, in order, if there are few.
    pub fn values(self, term: Term) -> Option<Vec<u64>> {
        if let Some(values) = KNOWLEDGE.with_borrow(|it| it.values.get(&(self, term)).cloned()) {
            return values;
        }
        let mut found = Vec::new();
        let values = loop {
            let is_new = Cond::all(found.iter().map(|&value| !term.is(value)));
            match self.find(is_new, &[term]) {
                Answer::Example(value) if found.len() < MAX_VALUES => found.extend(value),
                Answer::Impossible => break Some(found),
                _ => break None,
            }
            found.sort_unstable();
        };
        KNOWLEDGE.with_borrow_mut(|it| it.values.insert((self, term), values.clone()));
        values
    }
}
