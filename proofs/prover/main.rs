//! Proves a lock's bytes correct for every input, as docs/design/proofs.md explains.

#[cfg(test)]
mod assembler;
mod contracts;
mod cpu;
mod lock;
mod machine;
mod program;
mod refusals;
mod sets;
#[path = "../spec/mod.rs"]
mod spec;
mod spend;
mod trial;
mod verifier;
mod word;

use std::collections::BTreeSet;
use std::process::ExitCode;

use lock::Lock;
use program::Result;
use rayon::prelude::*;

const USAGE: &str = "usage: prove locks (SET FILE)...
       prove mutants STRIDE (SET FILE)...
       prove tampered (SET FILE)...
       prove verifier-mutants (SET FILE)...
       prove back-doors SET HARMLESS_FILE (SET FAULTY_FILE)...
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

fn prove_locks(locks: &[Lock]) -> Result<()> {
    let verdicts: Vec<_> = locks.par_iter().map(Lock::prove).collect();
    let (mut kinds, mut copies, mut refused) = (BTreeSet::new(), 0, 0);
    for (lock, verdict) in locks.iter().zip(verdicts) {
        if let Err(faults) = verdict {
            println!(
                "NOT PROVED {} in {}\n  {}",
                lock.name,
                lock.path,
                faults.replace('\n', "\n  ")
            );
            refused += 1;
        } else {
            let names = Vec::from_iter(lock.needed_kernels().iter().map(ToString::to_string));
            println!(
                "proved in part {} in {}: the verifier, and {}",
                lock.name,
                lock.path,
                names.join(" ")
            );
            copies += names.len();
            kinds.extend(names);
        }
    }
    if refused > 0 {
        return Err(format!("{refused} of {} locks are not proved", locks.len()));
    }
    let kinds = kinds.len();
    let verifiers: usize = locks.iter().map(|lock| lock.sets.len()).sum();
    println!(
        "{verifiers} verifiers, and {copies} kernels of {kinds} kinds, are proved for every input, under VM 1 and VM 2."
    );
    println!("That does not cover the code that reads the transaction: see docs/design/proofs.md.");
    Ok(())
}

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["locks", pairs @ ..] => prove_locks(&read_locks(pairs)?),
        ["mutants", stride, pairs @ ..] => {
            let stride = stride
                .parse()
                .map_err(|_| "STRIDE must be a number above 0")?;
            refusals::mutants::check(&read_locks(pairs)?, stride)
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
