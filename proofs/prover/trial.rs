//! Runs a lock once, to tie its C to the kernels that were proved. This is a test, not a proof.
//!
//! The lock must call each kernel exactly as often as a verification needs it, so it cannot have
//! called something else in its place. And the tables must hold what the proofs took as given.

use ckb_vm::registers::RA;
use ckb_vm::{Bytes, CoreMachine, DefaultMachineBuilder, Memory, RISCV_PAGESIZE, SupportMachine};

use crate::contracts::tables::HARAKA_TABLES;
use crate::contracts::{Kernel, tables};
use crate::program::{Core, Program, Result, Stretch};
use crate::sets::Set;
use crate::spec::haraka::{seeded_keys, standard_keys};
use crate::spec::tweakable::Family;
use crate::spend::Spend;
use crate::word::{Word, known_bytes, plain_bytes};

/// LOCK_ERROR_SIGNATURE in c/ckb/errors.h.
const BAD_SIGNATURE: i8 = 8;
const MAX_STEPS: usize = 100_000_000;

fn holds(core: &mut Core, address: u64, expected: &[u8]) -> bool {
    let found = (core.memory_mut()).load_bytes(address, expected.len() as u64);
    found.is_ok_and(|found| found == expected)
}

fn check_tables(core: &mut Core, (kernel, code): &(Kernel, Stretch), keys: &[Word]) -> Result<()> {
    let keys = plain_bytes(&tables::reorder_keys(keys));
    let mut expected = HARAKA_TABLES
        .iter()
        .chain([&keys])
        .zip(tables::addresses(code)?);
    match expected.find(|&(bytes, address)| !holds(core, address, bytes)) {
        Some((_, address)) => Err(format!("{kernel}: its table at {address:#x} is wrong")),
        None => Ok(()),
    }
}

/// `proved` has every kernel that the set needs.
pub fn run(file: &Bytes, version: u32, set: Set, proved: &[(Kernel, Stretch)]) -> Result<()> {
    let failed = |error| format!("the lock fails in the trial run: {error}");
    let spend = Spend::new(set);
    let expected_calls = spend.calls.clone();
    let is_haraka = set.parameters.hash.family == Family::Haraka;
    let seeded = is_haraka.then(|| seeded_keys(&known_bytes(&spend.seed)));

    let Program {
        core, mut decoder, ..
    } = Program::load(file, version)?;
    let mut machine = DefaultMachineBuilder::new(core)
        .syscall(Box::new(spend))
        .build();
    let stack = machine.initialize_stack(std::iter::empty(), 3 << 20, 1 << 20);
    stack.map_err(failed)?;
    let constants = machine.memory_mut().load_bytes(0, RISCV_PAGESIZE as u64);
    let constants = constants.map_err(failed)?;

    let entries = Vec::from_iter(proved.iter().map(|(_, stretch)| stretch.code.start));
    let mut calls = vec![0; proved.len()];
    machine.set_running(true);
    for _ in 0..MAX_STEPS {
        if !machine.running() {
            break;
        }
        if let Some(i) = entries.iter().position(|entry| entry == machine.pc()) {
            calls[i] += 1;
            match (proved[i].0, calls[i], &seeded) {
                (Kernel::Haraka, 1, _) => {
                    check_tables(machine.inner_mut(), &proved[i], &standard_keys())?
                }
                (Kernel::Chains(_), 1, Some(keys)) => {
                    check_tables(machine.inner_mut(), &proved[i], keys)?
                }
                _ => {}
            }
            // Chains take most of the time, and no count depends on what they give.
            if let Kernel::Chains(_) = proved[i].0 {
                machine.update_pc(machine.registers()[RA]);
                machine.commit_pc();
                continue;
            }
        }
        machine.step(&mut decoder).map_err(failed)?;
    }

    let miscounts = proved.iter().zip(calls).filter_map(|((kernel, _), calls)| {
        let listed = expected_calls.iter().filter(|call| call.0 == *kernel);
        let needed: usize = listed.map(|call| call.1).sum();
        (calls != needed)
            .then(|| format!("{kernel}: the lock calls it {calls} times, not {needed}"))
    });
    let miscounts = Vec::from_iter(miscounts);
    if !miscounts.is_empty() {
        return Err(miscounts.join("\n"));
    }
    if machine.running() || machine.exit_code() != BAD_SIGNATURE {
        return Err("the lock does not refuse the trial run's signature".into());
    }
    if !holds(machine.inner_mut(), 0, &constants) {
        return Err("the lock overwrites the kernels' constants".into());
    }
    let mut readers = proved.iter().filter(|(kernel, _)| kernel.has_tables());
    let keys = seeded.unwrap_or_default();
    readers.try_for_each(|reader| check_tables(machine.inner_mut(), reader, &keys))
}
