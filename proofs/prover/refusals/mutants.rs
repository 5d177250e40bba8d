//! The mutants of tests/mutants/kernels, made in the locks' own bytes: each instruction of each
//! kernel becomes a no-op. They go through the same proof as a lock does.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use ckb_vm::Instruction;
use ckb_vm::instructions::insts::{OP_OR, OP_SLTU};
use ckb_vm::instructions::{extract_opcode, instruction_length};
use rayon::prelude::*;

use super::listing;
use crate::contracts::Kernel;
use crate::lock::Lock;
use crate::program::{Program, Result, VERSIONS};

const EQUIVALENT: &str = include_str!("../../../tests/mutants/equivalent.txt");
const C_NOP: [u8; 2] = [0x01, 0x00];

fn without(lock: &Lock, &(address, instruction): &(u64, Instruction)) -> Lock {
    let size = usize::from(instruction_length(instruction));
    lock.patched(address, &C_NOP.repeat(size / 2))
}

/// Most mutants fail their own kernel's proof, which is quick. The others are judged as a whole
/// lock: one that moves a table is a right kernel for that address, and only the verifier's proof
/// objects.
fn is_proved(lock: &Lock, kernel: Kernel, entry: u64) -> bool {
    let program = &mut Program::load(&lock.file, VERSIONS[0]).expect("the headers are intact");
    let stretch = program.stretch(entry);
    if kernel.prove(program, &stretch).is_err() {
        return false;
    }
    lock.prove_parts().is_ok()
}

#[derive(Default)]
struct Tally {
    refused: usize,
    equivalent: usize,
    carries: usize,
    wrong: usize,
}

/// Mutates the code at `start`, which is the kernel at `entry` or its subroutine.
fn mutate(
    lock: &Lock,
    (kernel, entry): (Kernel, u64),
    (name, start): (&str, u64),
    stride: usize,
    tally: &mut Tally,
) -> Result<()> {
    let program = &mut Program::load(&lock.file, VERSIONS[0])?;
    let code = program.stretch(start).code;
    let mut after_carry = false;
    let (carries, others): (Vec<_>, Vec<_>) =
        (listing(program, code).into_iter()).partition(|&(_, instruction)| {
            let joins_carries = after_carry && extract_opcode(instruction) == OP_OR;
            after_carry = extract_opcode(instruction) == OP_SLTU;
            after_carry || joins_carries
        });
    // Nothing reads the carries. So this shows that other bytes than the lock's can pass too.
    let lean = carries
        .iter()
        .fold(lock.patched(start, &[]), |lean, carry| {
            without(&lean, carry)
        });
    if !carries.is_empty() && !is_proved(&lean, kernel, entry) {
        return Err(format!("{name} is not proved without its carries"));
    }
    tally.carries += carries.len();

    let tried = others.par_iter().step_by(stride);
    let verdicts = tried
        .map(|removed| (removed.0, is_proved(&without(lock, removed), kernel, entry)))
        .collect::<Vec<_>>();
    let refused = verdicts.iter().filter(|verdict| !verdict.1).count();
    println!("{name}: {refused} of {} refused", verdicts.len());
    tally.refused += refused;
    for (address, proved) in verdicts {
        let mutant = format!("tuned_{name}+{:#x}", address - start);
        match (proved, EQUIVALENT.lines().any(|line| line == mutant)) {
            (false, false) => {}
            (true, true) => tally.equivalent += 1,
            (_, listed) => {
                println!("  WRONG: {mutant} (proved: {proved}, listed as equivalent: {listed})");
                tally.wrong += 1;
            }
        }
    }
    Ok(())
}

/// Tries every `stride`th mutant of each kernel, in the first of the locks that has that kernel.
pub fn check(locks: &[Lock], stride: NonZeroUsize) -> Result<()> {
    let (mut done, mut tally) = (BTreeSet::new(), Tally::default());
    for lock in locks {
        if (lock.needed_kernels().iter()).all(|kernel| done.contains(&kernel.to_string())) {
            continue;
        }
        for (kernel, stretch) in lock.prove_kernels(VERSIONS[0])? {
            let entry = stretch.code.start;
            let rounds = stretch
                .subroutines
                .iter()
                .map(|&start| ("keccak_rounds".into(), start));
            for (name, start) in rounds.chain([(kernel.to_string(), entry)]) {
                if done.insert(name.clone()) {
                    mutate(
                        lock,
                        (kernel, entry),
                        (&name, start),
                        stride.get(),
                        &mut tally,
                    )?;
                }
            }
        }
    }
    let Tally {
        refused,
        equivalent,
        carries,
        wrong,
    } = tally;
    println!(
        "{refused} mutants of {} kernels refused; {equivalent} equivalent ones proved",
        done.len()
    );
    println!("the kernels are also proved without their {carries} unused carries");
    match wrong {
        0 => Ok(()),
        _ => Err(format!("the prover is wrong about {wrong} mutants")),
    }
}
