//! Faults in the code around the verifiers.

use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::examples::Example;
use super::verifiers::mutation;
use crate::envelope;
use crate::lock::{Lock, Parts};
use crate::program::{Program, Result};

const EXAMPLES: u64 = 40;

/// Whether `ckb-vm` gives the same exit codes and messages for both, on made-up transactions.
fn behave_alike(one: (&Lock, &Parts), other: (&Lock, &Parts)) -> bool {
    (0..EXAMPLES).all(|seed| {
        let example = Example::random(&one.0.sets, seed);
        let expected = example.run(one.0, one.1);
        expected.is_some() && expected == example.run(other.0, other.1)
    })
}

/// Inverts each branch, and replaces each call with success. Some change nothing, such as memcpy's
/// choice between words and bytes. Only those may be proved.
pub fn check_mutants(lock: &Lock, stride: NonZeroUsize) -> Result<()> {
    let parts = &lock.prove_parts()?[0];
    lock.prove_rest(parts)?;
    let program = &mut Program::load(&lock.file, parts.version)?;
    let routines = envelope::routines(program, &parts.kernels).into_values();
    let mut places = Vec::from_iter(routines.flat_map(|it| it.code.into_keys()));
    places.sort_unstable();
    places.dedup();
    let mutate = |pc| Some((pc, lock.patched(pc, &mutation(program, pc)?)));
    let mutants = Vec::from_iter(places.into_iter().filter_map(mutate).step_by(stride.get()));

    let proved = (mutants.par_iter()).filter(|(_, it)| it.prove_rest(parts).is_ok());
    let (name, proved) = (&lock.name, proved.collect::<Vec<_>>());
    let is_wrong = |(_, mutant): &&&(u64, Lock)| !behave_alike((lock, parts), (mutant, parts));
    if let Some((pc, _)) = proved.par_iter().find_any(is_wrong) {
        return Err(format!(
            "{name}: the mutant at {pc:#x} is wrong, and proved"
        ));
    }
    if proved.len() == mutants.len() {
        return Err(format!("{name}: no mutant is refused"));
    }
    println!(
        "{name}: of {} inverted branches and ignored calls around the verifiers, {} are refused, \
         and {} change nothing: {:x?}",
        mutants.len(),
        mutants.len() - proved.len(),
        proved.len(),
        Vec::from_iter(proved.iter().map(|it| it.0))
    );
    Ok(())
}

/// The first lock is built like the others, with no door in it.
pub fn check_back_doors(locks: &[Lock]) -> Result<()> {
    let (harmless, doors) = locks.split_first().expect("at least one");
    let its_parts = &harmless.prove_parts()?[0];
    harmless.prove_rest(its_parts)?;
    for lock in doors {
        let parts = &lock.prove_parts()?[0];
        if !behave_alike((harmless, its_parts), (lock, parts)) {
            return Err(format!("{}: a test finds this back door", lock.path));
        }
        match lock.prove_rest(parts) {
            Ok(()) => return Err(format!("{}: a back door is proved", lock.path)),
            Err(reason) => println!("{} passes its tests, and is refused: {reason}", lock.path),
        }
    }
    Ok(())
}
