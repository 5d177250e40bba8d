//! `memcpy`, and `memset` with zeros, for up to one block. Each size and alignment is run in full.

use std::fmt;

use ckb_vm::registers::{A0, A1, A2, RA};

use super::{MEMORY, any_call, block, given};
use crate::envelope::explore::{Goal, explore};
use crate::envelope::memory::{Content, Place};
use crate::envelope::state::{State, Step, Stop, ensure, refuse};
use crate::envelope::term::{Term, forget_variables};
use crate::program::{Program, Result};
use crate::spec::transaction::List;

const MAX_SIZE: u64 = 128;
const FRAME: u64 = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Copy,
    Clear,
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Copy => "memcpy",
            Self::Clear => "memset",
        })
    }
}

/// The contract.
pub fn apply(job: Job, state: &mut State) -> Step {
    let [out, from, size] = [A0, A1, A2].map(|it| state.slots[it]);
    state.require(size.le(MAX_SIZE), "it may copy or clear too much")?;
    let content = if job == Job::Copy {
        state.call(FRAME, &[(from, size)], &[(out, size)])?;
        match (state.memory).source(state.path, state.readable((from, size))?) {
            Some((item, offset)) => Content::From(item, offset),
            None => return refuse("it may copy something else than its input"),
        }
    } else {
        state.require(from.is(0), "it may pad with something else than zeros")?;
        state.call(FRAME, &[], &[(out, size)])?;
        Content::Zeros
    };
    state.memory.write(state.writable((out, size))?, content);
    state.leave();
    Ok(())
}

struct Call {
    entry: State,
    size: u64,
    result: Content,
}

impl Goal for Call {
    fn takes_over(&self, pc: Term) -> bool {
        pc == self.entry.slots[RA]
    }

    fn take_over(&self, state: &mut State) -> Step {
        state.require_kept(&self.entry)?;
        for i in 0..self.size {
            let byte = state.load(self.entry.slots[A0] + i, 1)?;
            let is_right = state.path.proves(byte.is(self.result.byte(i.into())));
            ensure(is_right, "its result may be wrong")?;
        }
        Err(Stop::Ended)
    }
}

pub fn prove(program: &mut Program, entry: u64, job: Job) -> Result<()> {
    // What each pointer may leave over, when it is divided by these.
    let (outs, froms) = if job == Job::Copy { (4, 4) } else { (8, 1) };
    for (size, case) in (0..=MAX_SIZE).flat_map(|size| (0..outs * froms).map(move |it| (size, it)))
    {
        forget_variables();
        let out = block(given(MEMORY) * outs + case % outs, size, true);
        let from = block(given(MEMORY) * froms + case / outs, size, false);
        let (blocks, argument, result) = match job {
            Job::Copy => (
                vec![out, from],
                from.base,
                Content::From(List::Stream.at(0), Term::ZERO),
            ),
            Job::Clear => (vec![out], Term::ZERO, Content::Zeros),
        };
        let mut state = any_call(entry, FRAME, &blocks);
        state.slots[A0..=A2].copy_from_slice(&[out.base, argument, size.into()]);
        if job == Job::Copy {
            let (start, size) = (Term::ZERO, from.size);
            state.memory.write(
                Place {
                    block: 2,
                    start,
                    size,
                },
                result,
            );
        }
        let entry = state.clone();
        explore(
            program,
            &Call {
                entry,
                size,
                result,
            },
            state,
        )?;
    }
    Ok(())
}
