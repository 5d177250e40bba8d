//! Corrupts one instruction of a kernel at a time, and runs that kernel's test in `tests/c/vm/`.

use std::collections::BTreeMap;
use std::ops::Range;

use ckb_sphincs_tests::artifacts::TUNED;
use ckb_sphincs_tests::elf::{Instruction, Program};
use ckb_sphincs_tools::sphincs::ParamSet;
use ckb_testtool::bytes::Bytes;
use ckb_testtool::ckb_script::ScriptVersion;
use ckb_testtool::ckb_script::types::Machine;
use ckb_vm::cost_model::estimate_cycles;
use ckb_vm::instructions::insts::{OP_OR, OP_SLTU};
use ckb_vm::{DefaultMachineBuilder, DefaultMachineRunner, SupportMachine};
use rayon::prelude::*;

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

fn remove(instruction: &mut [u8]) {
    instruction.as_chunks_mut().0.fill(C_NOP);
}

/// Each kernel with a test program and its place there. Of the programs that link a shared
/// kernel this is the last, since SHA-512 serves only n = 24 and 32.
fn kernels(generated: &[String]) -> BTreeMap<String, (Bytes, Range<u64>)> {
    let tested = ParamSet::all().filter(|set| set.name().contains("f-"));
    let programs = tested.map(|set| TUNED.program(set, "backend-test"));
    let mut kernels = BTreeMap::new();
    for file in programs.chain([TUNED.program(ParamSet::DEFAULT, "blake2b-test")]) {
        for (name, code) in Program::parse(&file).functions() {
            kernels.insert(name.to_owned(), (file.clone(), code));
        }
    }
    let wanted = generated.iter().map(|kernel| {
        let found = kernels.remove_entry(&format!("tuned_{kernel}"));
        found.unwrap_or_else(|| panic!("no test program links {kernel}"))
    });
    wanted.collect()
}

/// The carries of `_add_three` in c/tuned/gen/block.py, then all other instructions.
fn split_off_carries(instructions: Vec<Instruction>) -> (Vec<Instruction>, Vec<Instruction>) {
    let mut after_carry = false;
    instructions.into_iter().partition(|instruction| {
        let joins_carries = after_carry && instruction.opcode == OP_OR;
        after_carry = instruction.opcode == OP_SLTU;
        after_carry || joins_carries
    })
}

/// Tries every `stride`th instruction of these kernels. True if the tests notice each.
pub fn all_are_caught(generated: &[String], stride: usize) -> bool {
    let (mut tried, mut unused, mut survived) = (0, 0, 0);
    for (name, (file, code)) in kernels(generated) {
        let instructions = Program::parse(&file).decode(code.clone());
        let (carries, others) = split_off_carries(instructions.expect("valid code"));

        // Passing without any carry shows that they are equivalent, and that a test can pass here.
        let mut without_carries = file.to_vec();
        for carry in &carries {
            remove(&mut without_carries[carry.bytes.clone()]);
        }
        let cycles = run(without_carries, u64::MAX).expect("the carries are unused");

        let chosen: Vec<_> = others.iter().step_by(stride).collect();
        let survives = |instruction: &&&Instruction| {
            let mut mutant = file.to_vec();
            remove(&mut mutant[instruction.bytes.clone()]);
            run(mutant, 2 * cycles).is_some()
        };
        let survivors: Vec<_> = chosen.par_iter().filter(survives).collect();
        println!(
            "{name}: {} removed, {} survived",
            chosen.len(),
            survivors.len()
        );
        for survivor in &survivors {
            println!("  survived: {name}+{:#x}", survivor.address - code.start);
        }
        tried += chosen.len();
        unused += carries.len();
        survived += survivors.len();
    }
    println!("{tried} mutants, {survived} survived; {unused} unused carries are equivalent");
    survived == 0
}
