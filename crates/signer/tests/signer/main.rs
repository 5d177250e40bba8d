//! The signer through its public interface.

mod fips205_crate;
mod interface;
mod limited_use;
mod vectors;

use ckb_sphincs_signer::{ParamSet, SecretKey};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn seeded_bytes(seed: u64, len: usize) -> Vec<u8> {
    ChaCha8Rng::seed_from_u64(seed)
        .random_iter()
        .take(len)
        .collect()
}

fn seeded_key(set: ParamSet, seed: u64) -> SecretKey {
    SecretKey::from_seed(set, &seeded_bytes(seed, 3 * set.n())).unwrap()
}
