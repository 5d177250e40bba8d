//! The operation count of a verification: its calls of each primitive, times the register-only
//! operations of a general-purpose implementation of that primitive.

use ckb_sphincs_signer::{HashFamily, ParamSet};

use crate::host;

const KECCAK_F: usize = 3120;
const SHA_256_BLOCK: usize = 2168;
const SHA_512_BLOCK: usize = 2840;
/// An estimate, for byte-wide tables.
const HARAKA_512: usize = 3040;
const HARAKA_256: usize = HARAKA_512 / 2;

fn sponge(rate: usize, cost: usize, input: usize, output: usize) -> usize {
    (input / rate + output.div_ceil(rate)) * cost
}

fn shake(input: usize, output: usize) -> usize {
    sponge(136, KECCAK_F, input, output)
}

fn haraka_s(input: usize, output: usize) -> usize {
    sponge(32, HARAKA_512, input, output)
}

#[derive(Clone, Copy)]
struct Sha2 {
    digest: usize,
    block_cost: usize,
}

impl Sha2 {
    fn new(wide: bool) -> Self {
        let (digest, block_cost) = if wide {
            (64, SHA_512_BLOCK)
        } else {
            (32, SHA_256_BLOCK)
        };
        Self { digest, block_cost }
    }

    fn hash(self, input: usize) -> usize {
        (input + 1 + self.digest / 4).div_ceil(2 * self.digest) * self.block_cost
    }

    fn mgf1(self, seed: usize, output: usize) -> usize {
        output.div_ceil(self.digest) * self.hash(seed + 4)
    }
}

fn thash(set: ParamSet, nodes: usize) -> usize {
    let (n, data) = (set.n(), nodes * set.n());
    let sha = Sha2::new(n > 16 && nodes > 1);
    let (hash, mask) = match set.hash_family() {
        HashFamily::Shake => (shake(n + 32 + data, n), shake(n + 32, data)),
        HashFamily::Sha2 => (sha.hash(22 + data), sha.mgf1(n + 22, data)),
        HashFamily::Haraka if nodes == 1 => (HARAKA_512, HARAKA_256),
        HashFamily::Haraka => (haraka_s(32 + data, n), haraka_s(32, data)),
    };
    hash + if set.name().ends_with("robust") {
        mask
    } else {
        0
    }
}

/// Preparing the key and hashing the message.
fn set_up(set: ParamSet, message: usize) -> usize {
    let n = set.n();
    let sha = Sha2::new(n > 16);
    // The digest has 21 to 49 bytes. What counts is whether it has more than 32.
    let is_short = set.is_limited_use() || set.name().contains("128s");
    let digest = if is_short { 32 } else { 49 };
    match set.hash_family() {
        HashFamily::Shake => shake(3 * n + message, digest),
        HashFamily::Haraka => haraka_s(n, 640) + haraka_s(2 * n + message, digest),
        HashFamily::Sha2 => {
            let seeds = SHA_256_BLOCK + if n > 16 { SHA_512_BLOCK } else { 0 };
            seeds + sha.hash(3 * n + message) + sha.mgf1(2 * n + sha.digest, digest)
        }
    }
}

pub fn count(set: ParamSet, key: &[u8], message: &[u8], signature: &[u8]) -> u64 {
    let calls = host::verify(set, key, message, signature).thash_calls;
    let hashing = calls.iter().zip(1..);
    let hashing = hashing.map(|(calls, nodes)| calls * thash(set, nodes) as u64);
    hashing.sum::<u64>() + set_up(set, message.len()) as u64
}
