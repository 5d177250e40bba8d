//! Faults in the code around the verifiers.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::changes::Change;
use super::examples::Example;
use crate::envelope;
use crate::lock::{Lock, Parts};
use crate::program::{Program, Result, VERSIONS};

const VERSION: u32 = VERSIONS[1];
const EXAMPLES: u64 = 40;

/// Whether `ckb-vm` gives the same exit codes and messages for both, on made-up transactions.
fn behave_alike(one: (&Lock, &Parts), other: (&Lock, &Parts)) -> bool {
    (0..EXAMPLES).all(|seed| {
        let example = Example::random(&one.0.sets, seed);
        let expected = example.run(one.0, one.1);
        expected.is_some() && expected == example.run(other.0, other.1)
    })
}

/// Makes each `Change`. Some alter nothing, such as memcpy's choice between words and bytes. Only
/// those may be proved.
pub fn check_mutants(lock: &Lock, stride: NonZeroUsize) -> Result<()> {
    let (name, parts) = (&lock.name, &lock.prove_parts_under(VERSION)?);
    let program = &mut Program::load(&lock.file, VERSION)?;
    let routines = envelope::routines(program, &parts.kernels).into_values();
    let changes = Change::all(&BTreeMap::from_iter(routines.flat_map(|it| it.code)));
    let changes = changes.into_iter().step_by(stride.get());
    let mutants = Vec::from_iter(changes.map(|it| (it, it.apply(lock, program))));

    // Each thread keeps the solver's answers, which serve for a mutant as far as it is the same.
    Result::<()>::from_iter(rayon::broadcast(|_| lock.prove_rest(parts)))?;
    let proved = (mutants.par_iter().with_max_len(1)).filter(|it| it.1.prove_rest(parts).is_ok());
    let proved: Vec<_> = proved.collect();
    let is_wrong = |(_, mutant): &&&(Change, Lock)| !behave_alike((lock, parts), (mutant, parts));
    if let Some((change, _)) = proved.par_iter().find_any(is_wrong) {
        return Err(format!("{name}: a wrong mutant is proved: {change}"));
    }
    if proved.len() == mutants.len() {
        return Err(format!("{name}: no mutant is refused"));
    }
    println!(
        "{name}: of {} mutants around the verifiers, {} are refused, and {} change nothing",
        mutants.len(),
        mutants.len() - proved.len(),
        proved.len(),
    );
    for (change, _) in proved {
        println!("  {change}");
    }
    Ok(())
}

/// The first lock is built like the others, with no door in it.
pub fn check_back_doors(locks: &[Lock]) -> Result<()> {
    let (harmless, doors) = locks.split_first().expect("at least one");
    let its_parts = &harmless.prove_parts_under(VERSION)?;
    harmless.prove_rest(its_parts)?;
    for lock in doors {
        let parts = &lock.prove_parts_under(VERSION)?;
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
