//! Exact values for signing messages, fees, coin selection and key files.
//!
//! `make mutate-rust` builds and runs this once for each mutant. So it needs neither the program
//! nor the VM, and stays quick without optimisation.

mod configs;
mod fees;
mod holdings;
mod ledger;
mod messages;
mod payments;
mod phrases;
mod stored_keys;
mod sweeps;

use ckb_sphincs_tools::sphincs::{ParamSet, PublicKey};
use ckb_sphincs_tools::{ErrorKind, Result};

const CKB: u64 = 100_000_000;

/// A key that nobody holds, which costs nothing to make.
fn public_key(set: &str, byte: u8) -> PublicKey {
    let set: ParamSet = set.parse().unwrap();
    PublicKey::from_bytes(set, &vec![byte; set.public_key_len()]).unwrap()
}

fn blake2b(personalisation: &str, bytes: &[u8]) -> [u8; 32] {
    let mut params = blake2b_simd::Params::new();
    params.hash_length(32).personal(personalisation.as_bytes());
    params.hash(bytes).as_bytes().try_into().unwrap()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: ErrorKind, expected: &str) {
    let Err(error) = result else {
        panic!("succeeded, and should have failed with {expected:?}");
    };
    assert!(error.to_string().contains(expected), "{error}");
    assert_eq!(error.kind(), kind, "{error}");
}
