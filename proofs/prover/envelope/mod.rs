//! Proves all of a lock but its kernels and verifiers: for every transaction, it exits with the
//! code that `spec::locks` gives.

pub mod definitions;
mod explore;
pub mod flow;
mod induction;
mod machine;
mod memory;
mod path;
mod routines;
mod solver;
mod state;
mod stream;
pub mod term;
mod whole;

use std::collections::BTreeMap;
use std::ops::Range;

use ckb_vm::registers::SP;
use ckb_vm::{CoreMachine, RISCV_MAX_MEMORY, SupportMachine};

use crate::contracts::Kernel;
use crate::lock::Lock;
use crate::program::{Program, Result, Stretch};
use crate::spec::locks::Rule;
use crate::verifier::Verifier;
use flow::Routine;
use memory::Block;
use routines::Kernels;
use state::{State, span};
use term::{Term, forget_variables};
use whole::Whole;

/// As ckb-vm lays it out: the last quarter of memory.
const STACK: Range<u64> = RISCV_MAX_MEMORY as u64 / 4 * 3..RISCV_MAX_MEMORY as u64;

/// The stack, and the file's writable segment if it has one.
fn blocks(lock: &Lock, program: &mut Program) -> Result<Vec<Block>> {
    let elf = ckb_vm::elf::parse_elf::<u64>(&lock.file, program.core.version());
    let actions = elf.map_err(|error| error.to_string())?.actions;
    let data = actions.iter().find(|action| action.flags == 0);
    let data = data.map(|it| it.addr + it.offset_from_addr..it.addr + it.size);
    let ranges = Vec::from_iter([STACK].into_iter().chain(data.clone()));
    if data.is_some_and(|it| it.end > STACK.start) || !ranges.iter().all(|it| program.is_data(it)) {
        return Err("its data or its stack overlaps something else".into());
    }
    let block = |(base, size)| Block {
        base,
        size,
        is_writable: true,
    };
    Ok(ranges.iter().map(span).map(block).collect())
}

/// The code that this proof runs, as far as direct calls lead to it.
pub fn routines(program: &mut Program, kernels: &[(Kernel, Stretch)]) -> BTreeMap<u64, Routine> {
    let kernels = Vec::from_iter(kernels.iter().map(|it| it.1.code.start));
    flow::routines(program, *program.core.pc(), &kernels)
}

/// `kernels` and `verifiers` are proved already. There is a verifier for each of the lock's sets.
pub fn prove(
    lock: &Lock,
    version: u32,
    kernels: &[(Kernel, Stretch)],
    verifiers: &[Verifier],
) -> Result<()> {
    path::start_solver()?;
    let program = &mut Program::load(&lock.file, version)?;
    let blocks = blocks(lock, program)?;
    let stack_size = STACK.end - STACK.start;
    let stack = (program.core).initialize_stack(std::iter::empty(), STACK.start, stack_size);
    stack.map_err(|error| error.to_string())?;
    let (entry, sp) = (*program.core.pc(), program.core.registers()[SP]);

    let entry_of = |kernel| Some(kernels.iter().find(|it| it.0 == kernel)?.1.code.start);
    let blake2b = Kernels {
        block: entry_of(Kernel::Blake2b),
        zeros: entry_of(Kernel::Blake2bZeros),
    };
    let routines = routines(program, kernels);
    let hashing = &routines::jobs(&routines, blake2b);

    forget_variables();
    let rule = &Rule::of(&lock.sets);
    let whole = Whole {
        rule,
        heads: routines.values().flat_map(|it| it.heads.clone()).collect(),
        hashing,
        verifiers,
    };
    let cases = [rule.case, !rule.case].into_iter();
    for case in cases.filter(|case| case.known() != Some(false)) {
        let mut start = State::new(entry, sp.into(), &blocks);
        start.assume(case & rule.definitions.facts() & rule.definitions.facts_at(Term::ZERO));
        let proved = induction::prove(program, &whole, &rule.definitions, start);
        proved.map_err(|fault| format!("transaction: {fault}"))?;
    }
    routines::prove(program, &routines, blake2b, hashing)
}
