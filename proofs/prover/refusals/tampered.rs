//! Locks with a kernel or a table that is not what the C expects.

use ckb_vm::{CoreMachine, Memory};

use super::expect_refusal;
use crate::contracts::Kernel;
use crate::contracts::tables::HARAKA_TABLES;
use crate::lock::Lock;
use crate::program::{Program, Result, VERSIONS};

/// Where c/lock.ld puts the code.
const TEXT: u64 = 0x10000;
const C_RET: [u8; 2] = [0x82, 0x80];

/// Changes one bit of the rows from which C fills Haraka's tables.
fn damage_tables(lock: &Lock) -> Result<()> {
    let Program { mut core, .. } = Program::load(&lock.file, VERSIONS[0])?;
    let text = core.memory_mut().load_bytes(TEXT, lock.file.len() as u64);
    let text = text.map_err(|error| error.to_string())?;
    let first_two = [&HARAKA_TABLES[0][..4], &HARAKA_TABLES[0][8..12]].concat();
    let at = text.windows(8).position(|bytes| bytes == first_two);
    let at = at.ok_or("the rows of the tables are not found")? + 2000;
    match lock
        .patched(TEXT + at as u64, &[text[at] ^ 1])
        .prove_parts()
        .map(drop)
    {
        Err(reason) if reason.contains("a wrong table") => Ok(()),
        verdict => Err(format!("{}, with a wrong table: {verdict:?}", lock.name)),
    }
}

pub fn check(lock: &Lock) -> Result<()> {
    let proved = lock.prove_kernels(VERSIONS[0])?;
    for (kernel, stretch) in &proved {
        let emptied = lock.patched(stretch.code.start, &C_RET);
        expect_refusal(&emptied, &kernel.to_string(), "with it emptied")?;
        if *kernel == Kernel::Haraka {
            damage_tables(lock)?;
            println!("{}: refused with one bit of a table changed", lock.name);
        }
    }
    println!(
        "{}: refused with any of {} kernels emptied",
        lock.name,
        proved.len()
    );
    Ok(())
}
