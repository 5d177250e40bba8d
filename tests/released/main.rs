//! Every public item of the release ffae296, used as a program of that time would use it.
//!
//! These files compile and pass against that commit too. Add to them, and never adapt them: a
//! change that needs an edit here breaks somebody's program.

mod example;
mod keys;
mod locks;
mod own_chain;
mod values;
mod wallet;

use std::fmt::Debug;

use ckb_sphincs_tools::sphincs::{ParamSet, SecretKey};

const CKB: u64 = 100_000_000;

fn key(set: &str, seed: u8) -> SecretKey {
    let set: ParamSet = set.parse().unwrap();
    SecretKey::from_seed(set, &vec![seed; 3 * set.n()]).unwrap()
}

/// The traits that a program may rely on for a plain value.
fn is_value<T: Clone + Debug + Eq + Send + Sync>(value: &T) {
    assert_eq!(value.clone(), *value);
}

fn is_error<E: std::error::Error + Clone + Send + Sync + 'static>(error: &E) {
    assert!(!error.to_string().is_empty());
}

#[test]
fn the_example_of_that_release_runs() {
    example::main().unwrap();
}

/// The program's entry point was public, though hidden from the docs.
const _: fn() -> std::process::ExitCode = ckb_sphincs_tools::cli::main;
