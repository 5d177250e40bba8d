//! Follows every path from a state, until each ends or reaches the head of a loop.

use ckb_vm::instructions::{extract_opcode, instruction_length, insts};
use ckb_vm::registers::RA;

use super::machine;
use super::state::{State, Step, Stop, refuse};
use super::term::{Atom, Cond, Term};
use crate::program::{Program, Result};

/// The most instructions and forks from one head of a loop to the next ones.
const MAX_STEPS: usize = 20_000;
const MAX_FORKS: usize = 200;

/// What a proof is about: where it ends, and which routines it takes by their contracts.
pub trait Goal {
    /// Whether `take_over` makes the step at this address.
    fn takes_over(&self, pc: Term) -> bool;

    fn take_over(&self, state: &mut State) -> Step;

    fn system_call(&self, _: &mut State) -> Step {
        refuse("it makes a system call")
    }

    /// Whether paths meet here under one invariant.
    fn is_cut(&self, _: &State) -> bool {
        false
    }

    /// Conditions from which an invariant may be made. They are guesses.
    fn milestones(&self, _: &State) -> Vec<Cond> {
        Vec::new()
    }
}

/// Leaves the state as it was if the job stops.
fn whole(state: &mut State, job: impl FnOnce(&mut State) -> Step) -> Step {
    let mut next = state.clone();
    job(&mut next).map(|()| *state = next)
}

fn choose_pc(state: &State) -> Step<Term> {
    if let Some(Atom::Choice(cond, taken, next)) = state.pc.atom() {
        return Ok(if state.decide(cond)? { taken } else { next });
    }
    for target in state.path.values(state.pc).unwrap_or_default() {
        if state.decide(state.pc.is(target))? {
            return Ok(target.into());
        }
    }
    refuse("it may jump anywhere")
}

fn step(program: &mut Program, goal: &impl Goal, state: &mut State) -> Step {
    if goal.takes_over(state.pc) {
        return whole(state, |state| goal.take_over(state));
    }
    let Some(pc) = state.pc.known() else {
        return choose_pc(state).map(|pc| state.pc = pc);
    };
    let instruction = program.decode(pc).map_err(Stop::Refused)?;
    let next = state.pc + u64::from(instruction_length(instruction));
    if extract_opcode(instruction) == insts::OP_ECALL {
        return whole(state, |state| goal.system_call(state)).map(|()| state.pc = next);
    }
    machine::run(program, state, pc, instruction)?;
    if state.slots[RA] == next && state.pc != next {
        state.callers.push(next);
    }
    Ok(())
}

/// Gives the states that reach a cut after one step or more.
pub fn explore(program: &mut Program, goal: &impl Goal, start: State) -> Result<Vec<State>> {
    let (mut open, mut arrivals) = (vec![(start, false)], Vec::new());
    let (mut steps, mut forks, mut near) = (0, 0, 0);
    while let Some((mut state, mut has_moved)) = open.pop() {
        while !(has_moved && goal.is_cut(&state)) {
            near = state.pc.known().unwrap_or(near);
            steps += 1;
            if steps > MAX_STEPS || forks > MAX_FORKS {
                return Err(format!("at {near:#x}, a loop may not end"));
            }
            match step(program, goal, &mut state) {
                Ok(()) => has_moved = true,
                Err(Stop::Fork(cond)) => {
                    forks += 1;
                    let mut other = state.clone();
                    other.assume(!cond);
                    open.push((other, has_moved));
                    state.assume(cond);
                }
                Err(Stop::Ended) => break,
                Err(Stop::Refused(fault)) => return Err(format!("at {near:#x}, {fault}")),
            }
            state.callers.pop_if(|caller| *caller == state.pc);
        }
        if has_moved && goal.is_cut(&state) {
            arrivals.push(state);
        }
    }
    Ok(arrivals)
}
