//! Guesses an invariant from a few states that have reached its cut. Nothing here is trusted.

use super::invariant::Invariant;
use crate::envelope::definitions::{Definitions, MAX_STEPS};
use crate::envelope::explore::Goal;
use crate::envelope::memory::{Content, Rows, Write, row};
use crate::envelope::state::{INDEX, OFFSET, SLOTS, State};
use crate::envelope::term::{Cond, Origin, Rewriter, Term};

/// The bounds that are tried for a variable, so that sums of variables do not wrap around.
const BOUNDS: [u64; 3] = [1 << 34, 1 << 55, u64::MAX];

struct Guess<'a> {
    samples: &'a [State],
    definitions: &'a Definitions,
    /// The numbers at which the specification's loops end.
    counts: Vec<Term>,
    invariant: Invariant,
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

fn has_junk(term: Term) -> bool {
    !term.variables(Origin::Junk).is_empty()
}

/// The same in every turn of every loop.
fn is_fixed(term: Term) -> bool {
    term.variables(Origin::Loop).is_empty() && !has_junk(term)
}

/// The writes that look like filling in one row of an array, with `row()` for its index.
pub fn rows_written(state: &State) -> Vec<Write> {
    let generalise = |write: &Write| {
        let terms = write.terms();
        let variables = distinct(terms.iter().flat_map(|it| it.variables(Origin::Loop)));
        let (&[index], false) = (&variables[..], terms.into_iter().any(has_junk)) else {
            return None;
        };
        let mut rewriter = Rewriter::substituting([(index, row())]);
        let is_row = index.most() <= MAX_STEPS && !is_fixed(write.place.start);
        is_row.then(|| write.map(|term| rewriter.term(term)))
    };
    state.memory.writes.iter().filter_map(generalise).collect()
}

pub fn guess(
    goal: &impl Goal,
    definitions: &Definitions,
    samples: &[State],
    live: &[usize],
    rows: &[Write],
) -> Invariant {
    let parts = definitions.messages.iter().flat_map(|it| &it.parts);
    let ends = parts
        .filter_map(|part| part.range)
        .flat_map(|(from, to)| [to, from]);
    let ends = ends.filter(|end| end.known().is_none());
    let mut guess = Guess {
        samples,
        definitions,
        counts: distinct(definitions.searches.iter().map(|it| it.count).chain(ends)),
        invariant: Invariant {
            variables: Vec::new(),
            slots: [None; SLOTS],
            writes: Vec::new(),
            rows: Vec::new(),
            facts: Vec::new(),
        },
    };
    // Small counters that always move come first, so that pointers and totals are explained by them.
    let mut live = live.to_vec();
    live.sort_by_key(|&register| {
        let first = samples[0].slots[register];
        let unmoved = samples.iter().filter(|it| it.slots[register] == first);
        (first.most(), unmoved.count())
    });
    for slot in [INDEX, OFFSET].into_iter().chain(live) {
        guess.invariant.slots[slot] = guess.slot(slot);
    }
    let writes = samples[0].memory.writes.iter();
    guess.invariant.writes = writes.filter_map(|&write| guess.write(write)).collect();
    guess.invariant.rows = rows.iter().filter_map(|&it| guess.rows(it)).collect();
    guess.invariant.facts = guess.facts(goal);
    guess.invariant
}

impl Guess<'_> {
    fn variables(&self) -> Vec<Term> {
        self.invariant.variables.iter().map(|it| it.0).collect()
    }

    fn always(&self, holds: impl Fn(&State, &mut Rewriter) -> bool) -> bool {
        let mut newest_first = self.samples.iter().rev();
        newest_first.all(|sample| holds(sample, &mut self.invariant.binder(sample)))
    }

    /// A sample's term, with this cut's variables for those of the cut that it comes from.
    fn restated(&self, sample: &State, term: Term) -> Term {
        let solve = |&(variable, slot): &(Term, usize)| {
            let value = sample.slots[slot];
            match value.variables(Origin::Loop)[..] {
                [old] if is_fixed(value - old) => Some((old, variable - (value - old))),
                _ => None,
            }
        };
        let variables = self.invariant.variables.iter().rev();
        Rewriter::substituting(variables.filter_map(solve)).term(term)
    }

    fn is_own(&self, term: Term) -> bool {
        let (own, used) = (self.variables(), term.variables(Origin::Loop));
        used.iter().all(|it| own.contains(it)) && !has_junk(term)
    }

    /// A term that gives the value that was seen in each sample.
    fn explain(&self, seen: &[Term]) -> Option<Term> {
        if seen.iter().all(|&it| it == seen[0]) && is_fixed(seen[0]) {
            return Some(seen[0]);
        }
        let (first, pairs) = (&self.samples[0], self.samples.iter().zip(seen));
        let mut terms = Vec::from_iter(pairs.clone().map(|(it, &seen)| self.restated(it, seen)));
        for &(variable, slot) in &self.invariant.variables {
            let strides = pairs.clone().filter_map(|(sample, &value)| {
                let steps = (sample.slots[slot] - first.slots[slot]).known()?;
                (value - seen[0]).divided(steps)?.known()
            });
            for stride in strides.chain([1, u64::MAX]) {
                let start = self.restated(first, seen[0] - first.slots[slot] * stride);
                terms.push(start + variable * stride);
            }
            terms.extend(self.totals(variable));
        }
        terms.extend(&self.counts);
        distinct(terms).into_iter().find(|&term| {
            let goals = pairs.clone().rev().map(|(sample, &value)| {
                (sample, value.is(self.invariant.binder(sample).term(term)))
            });
            self.is_own(term)
                && goals.clone().all(|(_, goal)| goal.known() != Some(false))
                && goals.clone().all(|(sample, goal)| sample.path.proves(goal))
        })
    }

    fn totals(&self, index: Term) -> Vec<Term> {
        let sums = self.definitions.sums.iter();
        let sums = sums.filter(|_| index.most() <= MAX_STEPS);
        sums.map(|sum| sum.total.at(index)).collect()
    }

    fn small_counts(&self) -> impl Iterator<Item = Term> {
        (self.counts.iter().copied()).filter(|count| count.most() <= MAX_STEPS)
    }

    fn slot(&mut self, slot: usize) -> Option<Term> {
        let seen = Vec::from_iter(self.samples.iter().map(|it| it.slots[slot]));
        if seen.iter().any(|&it| has_junk(it)) {
            return None;
        }
        self.explain(&seen).or_else(|| {
            let mut bounds = self.small_counts().chain(BOUNDS.map(Term::from));
            let bound =
                bounds.find(|&it| self.always(|s, _| s.path.proves(s.slots[slot].le(it))))?;
            let variable = Term::variable(Origin::Loop, bound.most());
            drop(bounds);
            self.invariant.variables.push((variable, slot));
            Some(variable)
        })
    }

    /// What can be kept of a write of the first sample.
    fn write(&self, write @ Write { place, content }: Write) -> Option<Write> {
        let first = &self.samples[0];
        if place.block == 0 && first.stack_top().le(place.start) != Cond::TRUE {
            return None;
        }
        let restated = write.map(|term| self.restated(first, term));
        let mut contents = vec![restated.content];
        match content {
            Content::Junk => return None,
            Content::Number(_) => {
                place.start.known()?;
                let seen = self
                    .samples
                    .iter()
                    .map(|it| it.memory.number(it.path, place));
                let seen =
                    Option::<Vec<_>>::from_iter(seen.map(|it| (!has_junk(it)).then_some(it)))?;
                let content = Content::Number(self.explain(&seen)?);
                return Some(Write { place, content });
            }
            Content::From(item, offset) => {
                let variables = self.invariant.variables.iter();
                let indices = variables.filter(|it| first.slots[it.1] == item.index);
                contents.extend(indices.map(|it| Content::From(item.list.at(it.0), offset)));
            }
            Content::Zeros | Content::Hashing => {}
        }
        let place = restated.place;
        let mut writes = contents.into_iter().map(|content| Write { place, content });
        writes.find(|write| {
            write.terms().into_iter().all(|term| self.is_own(term))
                && self.always(|it, binder| it.memory.has(it.path, write.map(|it| binder.term(it))))
        })
    }

    /// All rows, or those before a variable, or those from it on.
    fn rows(&self, write: Write) -> Option<Rows> {
        let count = self.small_counts().next()?;
        let indices = self
            .variables()
            .into_iter()
            .filter(|it| it.most() <= MAX_STEPS);
        let parts = indices.flat_map(|index| [(Term::ZERO, index), (index, count)]);
        let mut ranges = [(Term::ZERO, count)].into_iter().chain(parts);
        let (from, to) = ranges.find(|&(from, to)| {
            self.always(|sample, binder| {
                let (from, to) = (binder.term(from), binder.term(to));
                (sample.memory).has_rows(sample.path, Rows { write, from, to })
            })
        })?;
        Some(Rows { write, from, to })
    }

    /// Comparisons of the variables with each other, and with where the loops end.
    fn comparisons(&self) -> Vec<Cond> {
        let mut numbers = Vec::new();
        for write in &self.invariant.writes {
            if let Content::Number(number) = write.content {
                numbers.extend((number.known().is_none() && is_fixed(number)).then_some(number));
            }
        }
        let registers = self.invariant.variables.iter().filter(|it| it.1 != OFFSET);
        let (variables, mut facts) = (Vec::from_iter(registers.map(|it| it.0)), Vec::new());
        for &x in &variables {
            // A counter of keys has nothing to do with the number of witnesses.
            let is_alike = |end: &Term| (end.most() <= MAX_STEPS) == (x.most() <= MAX_STEPS);
            let firsts = self.definitions.searches.iter().map(|it| it.first);
            facts.extend(firsts.filter(is_alike).map(|first| x.le(first)));
            let counts = self.counts.iter().copied().filter(is_alike);
            facts.extend(counts.flat_map(|it| [x.lt(it), x.le(it), x.ge(it)]));
            facts.extend(variables.iter().flat_map(|&y| [x.lt(y), (x + 1).lt(y)]));
            for total in self.totals(x) {
                facts.extend(variables.iter().map(|&y| total.is(y)));
                let limits = numbers.iter().filter(|_| total.most() > MAX_STEPS);
                facts.extend(limits.map(|&number| total.le(number)));
            }
        }
        facts
    }

    fn facts(&self, goal: &impl Goal) -> Vec<Cond> {
        let stated = Vec::from_iter(self.samples.iter().map(|it| it.path.facts()));
        let mut facts = distinct(stated[0].clone());
        facts.retain(|fact| stated.iter().all(|it| it.contains(fact)));
        facts.retain(|fact| is_fixed(fact.choose(1, 0)));

        let state = self.invariant.any_state(&self.samples[0], self.definitions);
        let mut guesses = distinct([goal.milestones(&state), self.comparisons()].concat());
        guesses.retain(|guess| guess.known().is_none());
        for sample in self.samples {
            let mut binder = self.invariant.binder(sample);
            let goals = Vec::from_iter(guesses.iter().map(|&guess| binder.cond(guess)));
            let mut verdicts = sample.path.proves_each(&goals).into_iter();
            guesses.retain(|_| verdicts.next() == Some(true));
        }
        distinct(
            facts
                .into_iter()
                .chain(guesses.into_iter().flat_map(Cond::conjuncts)),
        )
    }
}
