//! Proves a lock's bytes correct for every input, as docs/design/proofs.md explains.

#[cfg(test)]
mod assembler;
mod contracts;
mod cpu;
mod envelope;
mod lock;
mod machine;
mod program;
mod refusals;
mod sets;
#[path = "../spec/mod.rs"]
mod spec;
mod verifier;
mod word;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use lock::Lock;
use program::Result;
use rayon::prelude::*;

const USAGE: &str = "usage: prove locks (SET FILE)...
       prove verifiers (SET FILE)...
       prove mutants STRIDE (SET FILE)...
       prove tampered (SET FILE)...
       prove verifier-mutants (SET FILE)...
       prove back-doors SET HARMLESS_FILE (SET FAULTY_FILE)...
       prove envelope-mutants STRIDE (SET FILE)...
       prove envelope-doors SET HARMLESS_FILE (SET FAULTY_FILE)...
       prove planted KERNEL SET HARMLESS_FILE FAULTY_FILE";

fn read_locks(pairs: &[&str]) -> Result<Vec<Lock>> {
    match pairs.as_chunks() {
        (pairs @ [_, ..], []) => pairs
            .iter()
            .map(|[set, path]| Lock::read(set, path))
            .collect(),
        _ => Err(USAGE.into()),
    }
}

fn read_stride(stride: &str) -> Result<NonZeroUsize> {
    (stride.parse()).map_err(|_| "STRIDE must be a number above 0".into())
}

fn not_proved(lock: &Lock, reason: &str) -> String {
    format!("NOT PROVED {} in {}\n{reason}", lock.name, lock.path)
}

fn parts_of(lock: &Lock) -> String {
    let kernels = lock.needed_kernels().len();
    match lock.sets.len() {
        1 => format!("its verifier and its {kernels} kernels"),
        verifiers => format!("its {verifiers} verifiers and its {kernels} kernels"),
    }
}

fn prove_whole(lock: &Lock) -> Result<String> {
    let Lock { name, path, .. } = lock;
    let parts = lock
        .prove_parts()
        .map_err(|reason| not_proved(lock, &reason))?;
    // A new thread has a new solver, so the verdict does not depend on which locks came before.
    let prove_rest = || parts.iter().try_for_each(|parts| lock.prove_rest(parts));
    let verdict = std::thread::scope(|scope| scope.spawn(prove_rest).join());
    match verdict.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Ok(()) => Ok(format!("proved {name} in {path}: the whole lock")),
        Err(reason) if lock.sets.is_empty() => Err(not_proved(lock, &reason)),
        Err(reason) => Err(format!(
            "PROVED ONLY IN PART {name} in {path}: {}\n{reason}",
            parts_of(lock)
        )),
    }
}

fn prove_verifiers(lock: &Lock) -> Result<String> {
    let Lock { name, path, .. } = lock;
    if lock.sets.is_empty() {
        return Err(not_proved(lock, "it has no verifier"));
    }
    lock.prove_parts()
        .map_err(|reason| not_proved(lock, &reason))?;
    Ok(format!(
        "proved in part {name} in {path}: {}",
        parts_of(lock)
    ))
}

/// Prints each verdict as it comes.
fn prove_each(locks: &[Lock], prove: fn(&Lock) -> Result<String>) -> Result<()> {
    let fails = |lock: &&Lock| {
        let verdict = prove(lock);
        let (Ok(text) | Err(text)) = &verdict;
        println!("{}", text.replace('\n', "\n  "));
        verdict.is_err()
    };
    match locks.par_iter().with_max_len(1).filter(fails).count() {
        0 => {
            println!("That holds under VM 1 and VM 2. docs/design/proofs.md says what it means.");
            Ok(())
        }
        failed => Err(format!("{failed} of {} locks are not proved", locks.len())),
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["locks", pairs @ ..] => prove_each(&read_locks(pairs)?, prove_whole),
        ["verifiers", pairs @ ..] => prove_each(&read_locks(pairs)?, prove_verifiers),
        ["mutants", stride, pairs @ ..] => {
            refusals::mutants::check(&read_locks(pairs)?, read_stride(stride)?)
        }
        ["envelope-mutants", stride, pairs @ ..] => (read_locks(pairs)?.iter())
            .try_for_each(|lock| refusals::envelopes::check_mutants(lock, read_stride(stride)?)),
        ["envelope-doors", pairs @ ..] => {
            refusals::envelopes::check_back_doors(&read_locks(pairs)?)
        }
        ["tampered", pairs @ ..] => read_locks(pairs)?
            .par_iter()
            .try_for_each(refusals::tampered::check),
        ["verifier-mutants", pairs @ ..] => read_locks(pairs)?
            .iter()
            .try_for_each(refusals::verifiers::check_mutants),
        ["back-doors", pairs @ ..] => refusals::verifiers::check_back_doors(&read_locks(pairs)?),
        ["planted", kernel, set, harmless, faulty] => refusals::planted::check(
            kernel,
            &Lock::read(set, harmless)?,
            &Lock::read(set, faulty)?,
        ),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1);
    let arguments = Vec::from_iter(arguments.map(|it| it.to_string_lossy().into_owned()));
    match run(&Vec::from_iter(arguments.iter().map(String::as_str))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
