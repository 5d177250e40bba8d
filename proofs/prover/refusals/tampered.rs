//! Locks whose kernels are intact, but not used as the proofs assume. Each goes through all that
//! `make prove` does.

use ckb_vm::instructions::insts::OP_JAL;
use ckb_vm::instructions::{Utype, extract_opcode};
use ckb_vm::{CoreMachine, Instruction, Memory};
use rayon::prelude::*;

use super::{expect_refusal, listing};
use crate::contracts::Kernel;
use crate::lock::Lock;
use crate::program::{Program, Result, Stretch, VERSIONS};
use crate::trial::HARAKA_TABLES;

/// Where c/lock.ld puts the code.
const TEXT: u64 = 0x10000;
const C_RET: [u8; 2] = [0x82, 0x80];
const NO_INSTRUCTION: [u8; 4] = [0; 4];

fn jal(rd: usize, offset: u64) -> [u8; 4] {
    let bits = |from: u32, count: u32| (offset >> from) as u32 & ((1 << count) - 1);
    let immediate = bits(20, 1) << 19 | bits(1, 10) << 9 | bits(11, 1) << 8 | bits(12, 8);
    (immediate << 12 | (rd as u32) << 7 | 0x6f).to_le_bytes()
}

/// Sends each direct call of a kernel, in turn, to a bare `ret`. The trial run must notice, unless
/// it never gets there. Says for each call whether it does.
fn redirect_calls(lock: &Lock, kernel: Kernel, stretch: &Stretch) -> Result<Vec<bool>> {
    let program = &mut Program::load(&lock.file, VERSIONS[0])?;
    let mut calls = listing(program, TEXT..u64::MAX);
    calls.retain(|&(pc, call)| {
        let target = pc.wrapping_add_signed(Utype(call).immediate_s().into());
        extract_opcode(call) == OP_JAL && target == stretch.code.start
    });
    let ret = stretch.code.end - C_RET.len() as u64;
    let redirect = |&(pc, call): &(u64, Instruction)| {
        let tampered = lock.patched(pc, &jal(Utype(call).rd(), ret.wrapping_sub(pc)));
        let what = format!("with the call at {pc:#x} redirected");
        match expect_refusal(&tampered, &kernel.to_string(), &what) {
            Ok(_) => Ok(true),
            Err(_) if lock.patched(pc, &NO_INSTRUCTION).prove().is_ok() => Ok(false),
            Err(error) => Err(error),
        }
    };
    let noticed: Vec<_> = calls.par_iter().map(redirect).collect::<Result<_>>()?;
    if !noticed.contains(&true) {
        return Err(format!("{}: no call of {kernel} is found", lock.name));
    }
    Ok(noticed)
}

/// Changes one bit of the rows from which C fills Haraka's tables.
fn damage_tables(lock: &Lock) -> Result<()> {
    let Program { mut core, .. } = Program::load(&lock.file, VERSIONS[0])?;
    let text = core.memory_mut().load_bytes(TEXT, lock.file.len() as u64);
    let text = text.map_err(|error| error.to_string())?;
    let first_two = [&HARAKA_TABLES[0][..4], &HARAKA_TABLES[0][8..12]].concat();
    let at = text.windows(8).position(|bytes| bytes == first_two);
    let at = at.ok_or("the rows of the tables are not found")? + 2000;
    let tampered = lock.patched(TEXT + at as u64, &[text[at] ^ 1]);
    expect_refusal(&tampered, "haraka", "with a wrong table").map(drop)
}

pub fn check(locks: &[Lock]) -> Result<()> {
    for lock in locks {
        lock.prove()?;
        let (proved, mut calls) = (lock.prove_kernels(VERSIONS[0])?, Vec::new());
        for (kernel, stretch) in &proved {
            let emptied = lock.patched(stretch.code.start, &C_RET);
            expect_refusal(&emptied, &kernel.to_string(), "with it emptied")?;
            calls.extend(redirect_calls(lock, *kernel, stretch)?);
            if *kernel == Kernel::Haraka {
                damage_tables(lock)?;
                println!("{}: refused with one bit of a table changed", lock.name);
            }
        }
        let reached = calls.iter().filter(|&&reached| reached).count();
        println!(
            "{}: refused with any of {} kernels emptied or {reached} calls redirected; \
             the trial run does not reach {} more",
            lock.name,
            proved.len(),
            calls.len() - reached
        );
    }
    Ok(())
}
