//! Proves a verifier, from its entry to its result, with the kernels' contracts for their code.
//!
//! The contract holds for `verify(key, message, signature, signature_size)`, called so:
//!
//! - The three pointers are multiples of 8, `sp` is one of 16, and `ra` is even.
//! - The `STACK` bytes below `sp` can be written. They, the arguments and `scratch` lie apart.
//! - The page at address 0 is as it was loaded, and is no part of that stack.
//!
//! The call then returns 1 if `slh_dsa::verify` holds, and 0 if not. It keeps the caller's
//! registers, makes no system call, and writes only to that stack and to `scratch`.

mod kernels;
mod memory;
mod run;
#[cfg(test)]
mod tests;

use std::ops::Range;

use ckb_vm::CoreMachine;
use ckb_vm::registers::{A0, A3, RA, SP, ZERO};

use memory::Memory;
use run::{Run, State};

use crate::contracts::{Kernel, check_kept, tables};
use crate::program::{Program, Result, Stretch};
use crate::sets::Set;
use crate::spec::slh_dsa::{self, Verdict};
use crate::spec::tweakable::Family;
use crate::word::{Fact, Word, forget_all, seal_hashes, split, unknown_bytes};

pub const STACK: u64 = 16384;
const MESSAGE_SIZE: usize = 32;

/// Code that keeps the contract.
pub struct Verifier {
    pub set: Set,
    pub entry: u64,
    /// Haraka's tables, which may hold anything before the call.
    pub scratch: Vec<Range<u64>>,
}

/// Finds and proves a verifier for each set. `kernels` are proved ones of the same program.
pub fn prove(
    program: &mut Program,
    sets: &[Set],
    kernels: &[(Kernel, Stretch)],
) -> Result<Vec<Verifier>> {
    let mut kernels = kernels.to_vec();
    if (sets.iter()).any(|set| set.parameters.hash.family == Family::Shake) {
        kernels.extend(compiled_keccak(program));
    }
    let prove = |&set: &Set| {
        prove_set(program, set, &kernels).map_err(|reason| {
            let id = set.id.map(|id| format!(" of set {id}")).unwrap_or_default();
            let version = program.core.version();
            format!("the verifier{id}, under VM {version}: {reason}")
        })
    };
    let verifiers = sets.iter().map(prove).collect();
    forget_all();
    verifiers
}

/// Upstream's Keccak hashes the message in most SHAKE locks. It keeps the kernel's contract, and
/// its loop has a fixed length, so the kernel's proof runs through it.
fn compiled_keccak(program: &mut Program) -> Option<(Kernel, Stretch)> {
    let mut candidates = program.stretches();
    candidates.retain(|stretch| stretch.length > 300 && stretch.subroutines.is_empty());
    let mut looping = candidates.into_iter().filter(|it| it.loops.len() == 1);
    looping.find_map(|mut stretch| {
        stretch.loops.clear();
        Kernel::Keccak.prove(program, &stretch).ok()?;
        Some((Kernel::Keccak, stretch))
    })
}

/// Where a verifier may start: a `ckb_sphincs_scheme` has the two sizes and then that address.
/// This only guides the search.
pub fn entries(program: &mut Program, set: Set) -> Vec<u64> {
    let sizes = [set.key_size() as u64, set.signature_size() as u64];
    let words = program.executable_words();
    let schemes = words.windows(3).filter(|words| words[..2] == sizes);
    schemes.map(|words| words[2]).collect()
}

fn prove_set(program: &mut Program, set: Set, kernels: &[(Kernel, Stretch)]) -> Result<Verifier> {
    let scratch = scratch(program, kernels)?;
    seal_hashes();
    let inputs = [set.key_size(), MESSAGE_SIZE, set.signature_size()].map(unknown_bytes);
    let [key, message, signature] = &inputs;
    let verdict = slh_dsa::verify(set.parameters, key, message, signature);

    let mut reasons = Vec::new();
    for entry in entries(program, set) {
        let call = called(entry, &inputs, &scratch);
        match returns(program, kernels, call, &verdict) {
            Ok(()) => {
                return Ok(Verifier {
                    set,
                    entry,
                    scratch,
                });
            }
            Err(reason) => reasons.push(format!("from {entry:#x}, {reason}")),
        }
    }
    match reasons.is_empty() {
        true => Err("the file describes none with this set's sizes".into()),
        false => Err(reasons.join("; ")),
    }
}

/// Where Haraka's kernels have their tables. A call of a kernel that looks elsewhere is refused.
fn scratch(program: &mut Program, kernels: &[(Kernel, Stretch)]) -> Result<Vec<Range<u64>>> {
    let Some((_, code)) = kernels.iter().find(|(kernel, _)| kernel.has_tables()) else {
        return Ok(Vec::new());
    };
    let mut ranges = Vec::<Range<u64>>::new();
    for (start, size) in tables::addresses(code)?.into_iter().zip(tables::SIZES) {
        let range = start..start.saturating_add(size as u64);
        let overlaps = |other: &Range<u64>| other.start < range.end && range.start < other.end;
        if !program.is_data(&range) || ranges.iter().any(overlaps) {
            return Err(format!("the table at {start:#x} has no room of its own"));
        }
        ranges.push(range);
    }
    Ok(ranges)
}

/// Every state in which the contract lets a verifier be called with these three arguments.
fn called(entry: u64, inputs: &[Vec<Word>; 3], scratch: &[Range<u64>]) -> State {
    let mut registers = std::array::from_fn(|_| Word::unknown());
    let stack = Word::unknown().masked(!15);
    registers[ZERO] = Word::ZERO;
    registers[RA] = registers[RA].masked(!1);
    registers[SP] = stack + STACK.into();
    registers[A3] = (inputs[2].len() as u64).into();
    let mut memory = Memory::new(stack, scratch);
    memory.move_sp(registers[SP]);
    for (pointer, bytes) in registers[A0..].iter_mut().zip(inputs) {
        *pointer = pointer.masked(!7);
        memory.add_argument(*pointer, bytes);
    }
    State {
        pc: entry.into(),
        registers,
        memory,
    }
}

/// Succeeds only if every path from `call` returns the verdict.
fn returns(
    program: &mut Program,
    kernels: &[(Kernel, Stretch)],
    call: State,
    verdict: &Verdict,
) -> Result<()> {
    let before = call.registers;
    Run::new(program, kernels).each_path(call, |after, facts| {
        check_kept(&before, after)?;
        match after[A0].known() {
            Some(1) if is_valid(verdict, facts) => Ok(()),
            Some(0) if is_invalid(verdict, facts) => Ok(()),
            Some(1) => Err("it may accept an invalid signature".into()),
            Some(0) => Err("it may refuse a valid signature".into()),
            _ => Err("its result may be neither 0 nor 1".into()),
        }
    })
}

/// Each byte of the verdict is part of a word that the path has found to be zero.
fn is_valid(verdict: &Verdict, facts: &[Fact]) -> bool {
    let zero_words = facts.iter().filter(|fact| fact.1);
    let zeros = Vec::from_iter(zero_words.flat_map(|fact| split(fact.0, 8)));
    verdict.iter().all(|byte| zeros.contains(byte))
}

/// The path has found a word that is not zero, and would be if the verdict's bytes were.
fn is_invalid(verdict: &Verdict, facts: &[Fact]) -> bool {
    let is_covered = |byte: &Word| *byte == Word::ZERO || verdict.contains(byte);
    (facts.iter()).any(|&(word, is_zero)| !is_zero && split(word, 8).iter().all(is_covered))
}
