//! The routines that are proved once, for all arguments, and then taken by their contracts.

mod copying;
pub mod hashing;

use std::collections::BTreeMap;

use ckb_vm::RISCV_MAX_MEMORY;
use ckb_vm::registers::{RA, ZERO};

use super::flow::Routine;
use super::memory::Block;
use super::state::{State, kept};
use super::term::{Origin, Term, forget_variables};
use crate::program::{Program, Result};

const MEMORY: u64 = RISCV_MAX_MEMORY as u64;

/// The entries of the BLAKE2b kernels, which are proved.
#[derive(Clone, Copy, Default)]
pub struct Kernels {
    pub block: Option<u64>,
    pub zeros: Option<u64>,
}

fn given(max: u64) -> Term {
    Term::variable(Origin::Given, max)
}

fn block(base: Term, size: impl Into<Term>, is_writable: bool) -> Block {
    Block {
        base,
        size: size.into(),
        is_writable,
    }
}

/// Any call that `State::call` admits, with so many bytes of stack and with these other blocks.
fn any_call(entry: u64, frame: u64, blocks: &[Block]) -> State {
    let stack = block(given(MEMORY / 16) * 16, frame, true);
    let mut state = State::new(entry, stack.base + frame, &[&[stack], blocks].concat());
    let sp = state.slots[ckb_vm::registers::SP];
    for register in kept().filter(|&it| it != ZERO) {
        state.slots[register] = given(u64::MAX);
    }
    state.slots[ckb_vm::registers::SP] = sp;
    state.slots[RA] = given(u64::MAX / 2) * 2;
    state
}

/// Takes each routine that calls a BLAKE2b kernel for a step of hashing. `prove` checks that.
pub fn jobs(routines: &BTreeMap<u64, Routine>, kernels: Kernels) -> BTreeMap<u64, hashing::Job> {
    let job = |(&entry, routine): (&u64, &Routine)| {
        let calls = |kernel: Option<u64>| kernel.is_some_and(|it| routine.callees.contains(&it));
        match (calls(kernels.block), calls(kernels.zeros)) {
            (_, true) => Some((entry, hashing::Job::Zeros)),
            (true, _) if routine.heads.is_empty() => Some((entry, hashing::Job::Finish)),
            (true, _) => Some((entry, hashing::Job::Update)),
            _ => None,
        }
    };
    routines.iter().filter_map(job).collect()
}

/// Proves that each of these routines keeps the contract of its job.
pub fn prove(
    program: &mut Program,
    routines: &BTreeMap<u64, Routine>,
    kernels: Kernels,
    jobs: &BTreeMap<u64, hashing::Job>,
) -> Result<()> {
    let mut helpers = BTreeMap::new();
    for (&entry, &job) in jobs {
        let routine = &routines[&entry];
        let helper = match job {
            hashing::Job::Update => copying::Job::Copy,
            _ => copying::Job::Clear,
        };
        for &callee in routine
            .callees
            .iter()
            .filter(|it| routines.contains_key(it))
        {
            if helpers.insert(callee, helper) != Some(helper) {
                let proved = copying::prove(program, callee, helper);
                proved.map_err(|fault| format!("{helper}: {fault}"))?;
            }
        }
        forget_variables();
        let proved = hashing::prove(program, entry, job, &routine.heads, kernels, &helpers);
        proved.map_err(|fault| format!("hashing: {fault}"))?;
    }
    Ok(())
}
