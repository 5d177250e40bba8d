//! Faults in a verifier's compiled C. `ckb-vm` itself says what a faulty one does with a signature.

use std::collections::{BTreeMap, BTreeSet};

use ckb_sphincs_signer::{ParamSet, SecretKey};
use ckb_vm::registers::{A0, A3, SP};
use ckb_vm::{CoreMachine, DefaultMachineBuilder, Memory};
use rayon::prelude::*;

use super::changes::Change;
use crate::lock::Lock;
use crate::program::{Program, Result, VERSIONS};
use crate::verifier;

const VERSION: u32 = VERSIONS[1];
/// Each argument starts at a multiple of this above the first, and the stack is above them all.
const ROOM: u64 = 0x1_0000;
const ARGUMENTS: u64 = 0x30_0000;
const MAX_STEPS: usize = 100_000_000;

/// A key, a message and a signature.
type Signed = [Vec<u8>; 3];

fn sign(lock: &Lock) -> Result<Signed> {
    let sign = || -> std::result::Result<_, Box<dyn std::error::Error>> {
        let set: ParamSet = lock.name.parse()?;
        let secret = SecretKey::from_seed(set, &vec![7; 3 * lock.sets[0].parameters.hash.n])?;
        let (key, message) = (secret.public_key().as_bytes(), Vec::from_iter(1..=32));
        let signature = secret.sign_deterministic(&message)?;
        Ok([key.to_vec(), message, signature])
    };
    sign().map_err(|error| error.to_string())
}

/// What the verifier at `entry` returns, if it does. `visit` sees each program counter.
fn run(lock: &Lock, entry: u64, signed: &Signed, mut visit: impl FnMut(u64)) -> Option<u64> {
    let mut program = Program::load(&lock.file, VERSION).ok()?;
    let mut machine = DefaultMachineBuilder::new(program.core).build();
    for (i, bytes) in signed.iter().enumerate() {
        let address = ARGUMENTS + i as u64 * ROOM;
        machine.memory_mut().store_bytes(address, bytes).ok()?;
        machine.set_register(A0 + i, address);
    }
    machine.set_register(A3, signed[2].len() as u64);
    machine.set_register(SP, ARGUMENTS + 4 * ROOM);
    machine.update_pc(entry);
    machine.commit_pc();
    for _ in 0..MAX_STEPS {
        match *machine.pc() {
            0 => return Some(machine.registers()[A0]),
            pc => visit(pc),
        }
        machine.step(&mut program.decoder).ok()?;
    }
    None
}

/// Whether it accepts the signature, and refuses it with its last bit changed.
fn passes_tests(lock: &Lock, entry: u64, signed: &Signed) -> bool {
    let mut damaged = signed.clone();
    *damaged[2].last_mut().expect("a signature") ^= 1;
    run(lock, entry, signed, drop) == Some(1) && run(lock, entry, &damaged, drop) == Some(0)
}

/// Mutates each branch and call that a verification reaches outside the kernels. Some change
/// nothing, such as memcpy's choice between words and bytes. Only those may be proved.
pub fn check_mutants(lock: &Lock) -> Result<()> {
    let kernels = lock.prove_kernels(VERSION)?;
    let prove = |lock: &Lock| {
        verifier::prove(
            &mut Program::load(&lock.file, VERSION)?,
            &lock.sets,
            &kernels,
        )
    };
    let (entry, signed) = (prove(lock)?[0].entry, sign(lock)?);
    let mut damaged = signed.clone();
    damaged[1][0] ^= 1;

    let program = &mut Program::load(&lock.file, VERSION)?;
    let (generated, mut reached) = (program.generated_code(), BTreeSet::new());
    for input in [&signed, &damaged] {
        run(lock, entry, input, |pc| {
            if !generated.iter().any(|stretch| stretch.code.contains(&pc)) {
                reached.insert(pc);
            }
        });
    }
    let decode = |pc| Some((pc, program.decode_unfused(pc)?));
    let changes = Change::all(&BTreeMap::from_iter(reached.into_iter().filter_map(decode)));
    let mutants = Vec::from_iter(changes.into_iter().map(|it| (it, it.apply(lock, program))));
    let proved = mutants.par_iter().filter(|(_, it)| prove(it).is_ok());
    let proved: Vec<_> = proved
        .map(|(change, mutant)| (change, passes_tests(mutant, entry, &signed)))
        .collect();
    if let Some((change, _)) = proved.iter().find(|(_, passes)| !passes) {
        return Err(format!("{}: a wrong mutant is proved: {change}", lock.name));
    }
    if proved.len() == mutants.len() {
        return Err(format!("{}: no mutant is refused", lock.name));
    }
    println!(
        "{}: of {} mutants of the verifier, {} are refused, and {} change nothing",
        lock.name,
        mutants.len(),
        mutants.len() - proved.len(),
        proved.len()
    );
    Ok(())
}

/// The first lock is built like the others, with no door in it.
pub fn check_back_doors(locks: &[Lock]) -> Result<()> {
    let (harmless, doors) = locks.split_first().expect("at least one");
    let prove = |lock: &Lock| {
        let (program, kernels) = (
            Program::load(&lock.file, VERSION),
            lock.prove_kernels(VERSION)?,
        );
        Ok::<_, String>(verifier::prove(&mut program?, &lock.sets, &kernels))
    };
    prove(harmless)??;
    let signed = sign(harmless)?;
    for lock in doors {
        let entries = verifier::entries(&mut Program::load(&lock.file, VERSION)?, lock.sets[0]);
        if !(entries.iter()).any(|&entry| passes_tests(lock, entry, &signed)) {
            return Err(format!("{}: a test finds this back door", lock.path));
        }
        match prove(lock)? {
            Ok(_) => return Err(format!("{}: a back door is proved", lock.path)),
            Err(reason) => println!("{} passes its tests, and is refused: {reason}", lock.path),
        }
    }
    Ok(())
}
