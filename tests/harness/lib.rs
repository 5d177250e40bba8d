//! Builds transactions under the locks and runs them in CKB-VM.
//!
//! The formats and signing messages here are written from their specification, apart from both
//! the C and `crates/core`, so that a test compares two implementations. Only the signer is shared.

pub mod artifacts;
pub mod cases;
pub mod delegate;
pub mod differential;
pub mod elf;
pub mod exit;
pub mod host;
pub mod limited_use;
pub mod message;
pub mod model;
pub mod multisig;
pub mod operations;
pub mod single_key;
pub mod stack;
pub mod transaction;
pub mod vm;

use ckb_sphincs_signer::{ParamSet, ThrowawayKey};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Above this a node queues a transaction as "large".
pub const CYCLE_BUDGET: u64 = 70_000_000;

/// The size of the locks' streaming buffer.
pub const CHUNK: usize = 32_768;

pub fn seeded_rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn seeded_bytes(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    seeded_rng(seed).fill_bytes(&mut bytes);
    bytes
}

/// An ordinary key, but for the limited-use sets, whose real keys take too long to make.
pub fn seeded_key(set: ParamSet, seed: u64) -> ThrowawayKey {
    ThrowawayKey::from_seed(set, &seeded_bytes(seed, 3 * set.n())).expect("a seed of 3n bytes")
}

pub fn named_set(name: &str) -> ParamSet {
    name.parse().expect("a known set")
}
