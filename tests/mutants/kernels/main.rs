//! Corrupts one instruction of a kernel at a time, and runs that kernel's test in `tests/c/vm/`.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::ops::Range;

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::TUNED;
use ckb_sphincs_tests::elf::{Instruction, Program};
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_script::ScriptVersion;
use ckb_testtool::ckb_script::types::Machine;
use ckb_vm::cost_model::estimate_cycles;
use ckb_vm::instructions::insts::{OP_OR, OP_SLTU};
use ckb_vm::{DefaultMachineBuilder, DefaultMachineRunner, SupportMachine};
use clap::Parser;
use rayon::prelude::*;

const EQUIVALENT: &str = include_str!("../equivalent.txt");
const C_NOP: [u8; 2] = [0x01, 0x00];

/// The cycles of a test program that passes. One that fails calls `debug`, which faults here.
fn run(program: Vec<u8>, max_cycles: u64) -> Option<u64> {
    let core = ScriptVersion::V2.init_core_machine(max_cycles);
    let builder = DefaultMachineBuilder::new(core);
    let mut machine = Machine::new(
        builder
            .instruction_cycle_func(Box::new(estimate_cycles))
            .build(),
    );
    let loaded = machine.load_program(&program.into(), std::iter::empty());
    loaded.expect("a program");
    (machine.run() == Ok(0)).then(|| machine.machine().cycles())
}

fn without(file: &[u8], instructions: &[Instruction]) -> Vec<u8> {
    let mut mutant = file.to_vec();
    for instruction in instructions {
        mutant[instruction.bytes.clone()]
            .as_chunks_mut()
            .0
            .fill(C_NOP);
    }
    mutant
}

/// A test program, and the addresses of one kernel in it.
type Site = (Bytes, Range<u64>);

/// For each function, the test programs that link it. Those with a large n come first, since they
/// use most of the shared kernels.
fn sites() -> HashMap<String, Vec<Site>> {
    let fast = ParamSet::all().filter(|set| set.name().contains("f-"));
    let tested = ParamSet::limited_use().chain(fast);
    let programs = tested.map(|set| TUNED.program(set, "backend-test"));
    let mut sites = HashMap::<_, Vec<_>>::new();
    for file in programs.chain([TUNED.program(ParamSet::DEFAULT, "blake2b-test")]) {
        for (name, code) in Program::parse(&file).functions() {
            let known = sites.entry(name.to_owned()).or_default();
            known.insert(0, (file.clone(), code));
        }
    }
    sites
}

/// The carries of `add3` in c/tuned/gen/fusion.py, then all other instructions.
fn split_off_carries(instructions: Vec<Instruction>) -> (Vec<Instruction>, Vec<Instruction>) {
    let mut after_carry = false;
    instructions.into_iter().partition(|instruction| {
        let joins_carries = after_carry && instruction.opcode == OP_OR;
        after_carry = instruction.opcode == OP_SLTU;
        after_carry || joins_carries
    })
}

/// One kernel in one test program.
struct Subject {
    file: Bytes,
    instructions: Vec<Instruction>,
    carries: usize,
    cycles: u64,
}

impl Subject {
    fn new((file, code): &Site) -> Self {
        let instructions = Program::parse(file).decode(code.clone());
        let (carries, instructions) = split_off_carries(instructions.expect("valid code"));
        // Passing without any carry shows that they are equivalent, and that a test can pass here.
        let cycles = run(without(file, &carries), u64::MAX).expect("the carries are unused");
        Self {
            file: file.clone(),
            instructions,
            carries: carries.len(),
            cycles,
        }
    }

    fn passes_without(&self, index: usize) -> bool {
        let mutant = without(&self.file, &self.instructions[index..=index]);
        run(mutant, 2 * self.cycles).is_some()
    }
}

/// Tries every `stride`th instruction of these kernels. True if the tests notice each.
fn all_are_caught(kernels: &[String], stride: usize) -> bool {
    let sites = sites();
    let (mut tried, mut carries, mut survived) = (0, 0, 0);
    for kernel in kernels {
        let mut subjects = sites[&format!("tuned_{kernel}")].iter().map(Subject::new);
        let first = subjects.next().expect("a test program");
        let mut alive = Vec::from_iter((0..first.instructions.len()).step_by(stride));
        let count = alive.len();

        let survivors = |subject: &Subject, alive: Vec<usize>| {
            let alive = alive.into_par_iter();
            alive
                .filter(|&index| subject.passes_without(index))
                .collect()
        };
        alive = survivors(&first, alive);
        while !alive.is_empty()
            && let Some(subject) = subjects.next()
        {
            alive = survivors(&subject, alive);
        }

        println!("{kernel}: {} of {count} caught", count - alive.len());
        for index in alive {
            let offset = first.instructions[index].address - first.instructions[0].address;
            let name = format!("tuned_{kernel}+{offset:#x}");
            if EQUIVALENT.lines().any(|line| line == name) {
                println!("  equivalent: {name}");
            } else {
                println!("  SURVIVED: {name}");
                survived += 1;
            }
        }
        tried += count;
        carries += first.carries;
    }
    println!("{tried} mutants, {survived} survived; {carries} unused carries were left out");
    survived == 0
}

/// Removes every STRIDEth instruction of these kernels in turn; their tests must notice.
#[derive(Parser)]
struct Arguments {
    stride: NonZeroUsize,
    kernels: Vec<String>,
}

fn main() -> Result<(), &'static str> {
    let Arguments { stride, kernels } = Arguments::parse();
    if !all_are_caught(&kernels, stride.get()) {
        return Err("a kernel's test missed a mutant");
    }
    Ok(())
}
