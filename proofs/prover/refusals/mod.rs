//! Shows that the prover can fail. No proof relies on anything here.

mod changes;
pub mod envelopes;
pub mod examples;
pub mod mutants;
pub mod planted;
pub mod tampered;
pub mod verifiers;

use std::ops::Range;

use ckb_vm::Instruction;
use ckb_vm::instructions::instruction_length;

use crate::lock::Lock;
use crate::program::{Program, Result};

/// Each instruction and its address, unfused, as far as they can be decoded.
fn listing(program: &mut Program, code: Range<u64>) -> Vec<(u64, Instruction)> {
    let (mut listing, mut pc) = (Vec::new(), code.start);
    while let Some(instruction) = program.decode_unfused(pc).filter(|_| pc < code.end) {
        listing.push((pc, instruction));
        pc += u64::from(instruction_length(instruction));
    }
    listing
}

fn names(faults: &str, kernel: &str) -> bool {
    faults
        .lines()
        .any(|line| line.starts_with(&format!("{kernel}:")))
}

/// The lock must be refused, with this kernel's name.
fn expect_refusal(lock: &Lock, kernel: &str, what: &str) -> Result<String> {
    match lock.prove_parts().map(drop) {
        Err(faults) if names(&faults, kernel) => Ok(faults),
        verdict => Err(format!(
            "{}, {what}: {kernel} is not refused: {verdict:?}",
            lock.name
        )),
    }
}
