//! Proves a goal for loops of any length.
//!
//! Each *cut* has an invariant. From any state that it describes, every path must end well, or
//! reach a cut whose invariant describes it. Invariants are guessed, and weakened until that holds.

mod guess;
mod invariant;
mod termination;

use invariant::Invariant;

use super::definitions::Definitions;
use super::explore::{Goal, explore};
use super::flow::is_live;
use super::memory::Write;
use super::state::State;
use crate::cpu::REGISTERS;
use crate::program::{Program, Result};

/// Far above what the locks need.
const MAX_CUTS: usize = 60;
const MAX_SAMPLES: usize = 12;
const MAX_ROWS: usize = 12;

/// The head of a loop, for one chain of callers and one phase of hashing.
struct Cut {
    /// The states from which its invariant is guessed.
    samples: Vec<State>,
    live: Vec<usize>,
    invariant: Invariant,
    /// Any state that the invariant describes, and where it leads.
    run: Option<(State, Vec<State>)>,
}

impl Cut {
    fn pc(&self) -> u64 {
        self.samples[0].pc.constant()
    }

    fn is_at(&self, state: &State) -> bool {
        let own = &self.samples[0];
        (own.pc, own.phase, &own.callers) == (state.pc, state.phase, &state.callers)
    }

    fn varies(&self, slot: usize) -> bool {
        self.invariant.variables.iter().any(|it| it.1 == slot)
    }
}

struct Induction<'a, G> {
    program: &'a mut Program,
    goal: &'a G,
    definitions: &'a Definitions,
    cuts: Vec<Cut>,
    /// The fields of arrays that loops were seen to fill.
    rows: Vec<Write>,
}

pub fn prove(
    program: &mut Program,
    goal: &impl Goal,
    definitions: &Definitions,
    start: State,
) -> Result<()> {
    let entries = explore(program, goal, start)?;
    let mut induction = Induction {
        program,
        goal,
        definitions,
        cuts: Vec::new(),
        rows: Vec::new(),
    };
    // A guess may also be stronger than the one before it, so all is checked again until nothing
    // changes.
    loop {
        let runs = induction.cuts.iter().filter_map(|cut| cut.run.as_ref());
        let arrivals = Vec::from_iter(entries.iter().chain(runs.flat_map(|run| &run.1)).cloned());
        let mut has_changed = false;
        for arrival in &arrivals {
            has_changed |= induction.admit(arrival)?;
        }
        while let Some(cut) = induction.cuts.iter().position(|cut| cut.run.is_none()) {
            has_changed = true;
            induction.run(cut)?;
        }
        if !has_changed {
            return termination::check(&induction.cuts);
        }
    }
}

impl<G: Goal> Induction<'_, G> {
    /// Guesses again unless the state's cut describes it, and says whether it did.
    fn admit(&mut self, state: &State) -> Result<bool> {
        let (found, pc) = (
            self.cuts.iter().position(|it| it.is_at(state)),
            state.pc.constant(),
        );
        let (mut samples, live) = match found.map(|it| &self.cuts[it]) {
            Some(cut) if cut.invariant.describes(state) => return Ok(false),
            Some(cut) => (cut.samples.clone(), cut.live.clone()),
            None => {
                let live = (0..REGISTERS).filter(|&it| is_live(self.program, pc, it));
                (Vec::new(), live.collect())
            }
        };
        samples.push(state.clone());
        if samples.len() > MAX_SAMPLES || self.cuts.len() > MAX_CUTS || self.rows.len() > MAX_ROWS {
            return Err(format!("at {pc:#x}, no invariant is found for a loop"));
        }
        let cut = Cut {
            invariant: guess::guess(self.goal, self.definitions, &samples, &live, &self.rows),
            samples,
            live,
            run: None,
        };
        match found {
            Some(found) => self.cuts[found] = cut,
            None => self.cuts.push(cut),
        }
        Ok(true)
    }

    fn run(&mut self, index: usize) -> Result<()> {
        let cut = &self.cuts[index];
        let start = cut.invariant.any_state(&cut.samples[0], self.definitions);
        let arrivals = explore(self.program, self.goal, start.clone())?;
        let (again, onward): (Vec<_>, Vec<_>) = arrivals.iter().partition(|it| cut.is_at(it));

        let known = self.rows.len();
        for write in again.iter().flat_map(|it| guess::rows_written(it)) {
            if (self.rows.iter()).all(|it| it.place.start != write.place.start) {
                self.rows.push(write);
            }
        }
        if self.rows.len() > known {
            // The samples so far have forgotten the array.
            self.cuts.clear();
            return Ok(());
        }
        self.cuts[index].run = Some((start, arrivals.clone()));
        for state in again {
            self.admit(state)?;
        }
        // Later cuts wait until this one has settled.
        if self.cuts[index].run.is_some() {
            for state in onward {
                self.admit(state)?;
            }
        }
        Ok(())
    }
}
