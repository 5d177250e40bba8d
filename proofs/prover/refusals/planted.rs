//! Faults that only one 32-bit value sets off. plant.awk puts them into a kernel's assembly.
//!
//! The twin of each faulty lock has the same extra instructions, which undo their own damage.

use ckb_vm::instructions::execute;
use ckb_vm::registers::{A0, A4, A5, GP, RA, SP};
use ckb_vm::{CoreMachine, DefaultMachine, DefaultMachineBuilder, Instruction, Memory};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::expect_refusal;
use crate::contracts::tables::HARAKA_TABLES;
use crate::contracts::{Kernel, tables};
use crate::lock::Lock;
use crate::program::{Core, Program, Result, VERSIONS};

const RANDOM_TESTS: usize = 10_000;
/// Each byte of the value that sets a fault off.
const TRIGGER: u8 = 0x5a;

/// Five pointers, each to so many bytes, and after them the one start of a chain.
const ROOM: usize = 200;
const ARGUMENTS: u64 = 0x30_0000;
const START: u64 = ARGUMENTS + 5 * ROOM as u64;
const STACK: u64 = 0x3f_0000;

/// Calls one kernel of a lock in ckb-vm, on plain numbers.
struct Runner {
    kernel: Kernel,
    entry: u64,
    machine: DefaultMachine<Core>,
    /// By address, to spare the decoder.
    instructions: Vec<Option<Instruction>>,
}

impl Runner {
    fn new(lock: &Lock, kernel: Kernel, entry: u64) -> Result<Self> {
        let mut program = Program::load(&lock.file, VERSIONS[1])?;
        if kernel.has_tables() {
            let addresses = tables::addresses(&program.stretch(entry))?;
            for (address, table) in addresses.into_iter().zip(&*HARAKA_TABLES) {
                let stored = program.core.memory_mut().store_bytes(address, table);
                stored.map_err(|error| error.to_string())?;
            }
        }
        let instructions = (0..1 << 18).map(|pc| program.decode(pc).ok()).collect();
        let machine = DefaultMachineBuilder::new(program.core).build();
        Ok(Self {
            kernel,
            entry,
            machine,
            instructions,
        })
    }

    /// What the arguments hold afterwards, and two registers that must be kept.
    fn call(&mut self, bytes: &[u8], start: u64) -> Option<(ckb_vm::Bytes, [u64; 2])> {
        let machine = &mut self.machine;
        machine.memory_mut().store_bytes(ARGUMENTS, bytes).ok()?;
        for i in 0..5 {
            machine.set_register(A0 + i, ARGUMENTS + (i * ROOM) as u64);
        }
        match self.kernel {
            Kernel::Chains(hash) => {
                // The last three steps at most, to keep the tests short.
                let start = hash.w - 4 + start % 4;
                machine.memory_mut().store32(&START, &start).ok()?;
                machine.set_register(A4, START);
            }
            Kernel::Path(_) => machine.set_register(A4, start >> 32),
            _ => {}
        }
        for (register, value) in [(A5, 1), (SP, STACK), (GP, 0), (RA, 0)] {
            machine.set_register(register, value);
        }
        machine.update_pc(self.entry);
        machine.commit_pc();
        while *machine.pc() != 0 {
            execute((*self.instructions.get(*machine.pc() as usize)?)?, machine).ok()?;
        }
        let after = machine
            .memory_mut()
            .load_bytes(ARGUMENTS, bytes.len() as u64);
        Some((
            after.ok()?,
            [SP, GP].map(|register| machine.registers()[register]),
        ))
    }
}

pub fn check(name: &str, harmless: &Lock, faulty: &Lock) -> Result<()> {
    let faults = expect_refusal(faulty, name, "with a planted fault")?;

    // The two files have the same layout.
    let mut proved = harmless.prove_kernels(VERSIONS[1])?.into_iter();
    let (kernel, stretch) = proved
        .find(|(kernel, _)| kernel.to_string() == name)
        .expect("named");
    let mut good = Runner::new(harmless, kernel, stretch.code.start)?;
    let mut bad = Runner::new(faulty, kernel, stretch.code.start)?;
    let mut differ = |bytes: &[u8], start| {
        let expected = good.call(bytes, start).expect("a proved kernel returns");
        bad.call(bytes, start) != Some(expected)
    };
    if !differ(&[TRIGGER; 5 * ROOM], 0) {
        return Err(format!("{name}: the planted fault changes nothing"));
    }
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..RANDOM_TESTS {
        let mut bytes = [0; 5 * ROOM];
        random.fill(&mut bytes[..]);
        if differ(&bytes, random.random()) {
            return Err(format!("{name}: a random test finds the planted fault"));
        }
    }
    println!("passes {RANDOM_TESTS} random tests, and is refused: {faults}");
    Ok(())
}
