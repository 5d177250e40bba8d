//! The hash functions that make secrets, written plainly and apart from the signer's.

use std::array::from_fn;

use ckb_sphincs_signer::{
    HashFamily, ParamSet,
    probe::{self, Variant},
};
use sha2::{Digest, Sha256, Sha512};
use sha3::{
    Shake256,
    digest::{ExtendableOutput, Update},
};

#[path = "../../../../crates/signer/src/hash/haraka_constants.rs"]
mod haraka_constants;

/// ADRS, as eight big-endian words.
pub type Address = [u32; 8];

pub struct Model<'a> {
    set: ParamSet,
    pk_seed: &'a [u8],
    haraka: Haraka,
}

impl<'a> Model<'a> {
    pub fn new(set: ParamSet, pk_seed: &'a [u8]) -> Self {
        let plain = Haraka(haraka_constants::ROUND_CONSTANTS.map(u128::to_le_bytes));
        let keys = plain.sponge(pk_seed, 640);
        Self {
            set,
            pk_seed,
            haraka: Haraka(from_fn(|i| keys.as_chunks().0[i])),
        }
    }

    pub fn prf(&self, address: Address, input: &[u8]) -> Vec<u8> {
        let (n, address) = (self.set.n(), self.bytes_of(address));
        let mut hash = match self.set.hash_family() {
            HashFamily::Shake => shake(&[self.pk_seed, &address, input].concat(), n),
            HashFamily::Sha2 => {
                Sha256::digest([self.pk_seed, &[0; 64][n..], &address, input].concat()).to_vec()
            }
            HashFamily::Haraka => self.haraka.hash_512(&[&address, input].concat()),
        };
        hash.truncate(n);
        hash
    }

    pub fn f(&self, address: Address, input: &[u8]) -> Vec<u8> {
        if probe::definition(self.set).variant != Variant::Robust {
            return self.prf(address, input);
        }
        let bytes = self.bytes_of(address);
        let mask = match self.set.hash_family() {
            HashFamily::Shake => shake(&[self.pk_seed, &bytes].concat(), 32),
            HashFamily::Sha2 => Sha256::digest([self.pk_seed, &bytes, &[0; 4]].concat()).to_vec(),
            HashFamily::Haraka => self.haraka.hash_256(&bytes),
        };
        self.prf(address, &xor(input, &mask))
    }

    /// R, and the states of PRF_msg that must stay as secret as SK.prf.
    pub fn prf_msg(&self, sk_prf: &[u8], input: &[u8]) -> (Vec<u8>, Vec<Vec<u8>>) {
        let (n, keyed) = (self.set.n(), [sk_prf, input].concat());
        let mut state = match self.set.hash_family() {
            HashFamily::Shake => shake(&keyed, 136),
            HashFamily::Haraka => self.haraka.sponge(&keyed, 32),
            HashFamily::Sha2 => return self.hmac(sk_prf, input),
        };
        // A sponge can be run backwards from its whole state.
        let rest = state.split_off(n);
        (state, vec![rest])
    }

    fn hmac(&self, key: &[u8], input: &[u8]) -> (Vec<u8>, Vec<Vec<u8>>) {
        let n = self.set.n();
        let (mut hash, mut states) = (input.to_vec(), Vec::new());
        for pad in [0x36, 0x5c] {
            let mut block = vec![pad; if n == 16 { 64 } else { 128 }];
            block[..n].copy_from_slice(&xor(key, &[pad; 32]));
            states.extend([block[..n].to_vec(), sha2_state_after(&block)]);
            hash = self.sha2(&[block, hash].concat());
        }
        (hash[..n].to_vec(), states)
    }

    /// At least 64 bytes of H_msg.
    pub fn h_msg(&self, r: &[u8], pk_root: &[u8], message: &[u8]) -> Vec<u8> {
        let all = [r, self.pk_seed, pk_root, message].concat();
        match self.set.hash_family() {
            HashFamily::Shake => shake(&all, 64),
            HashFamily::Haraka => self.haraka.sponge(&[r, pk_root, message].concat(), 64),
            HashFamily::Sha2 => {
                let seed = [r, self.pk_seed, &self.sha2(&all)].concat();
                let block = |counter| self.sha2(&[&seed[..], &[0, 0, 0, counter]].concat());
                [block(0), block(1)].concat()
            }
        }
    }

    fn sha2(&self, input: &[u8]) -> Vec<u8> {
        match self.set.n() {
            16 => Sha256::digest(input).to_vec(),
            _ => Sha512::digest(input).to_vec(),
        }
    }

    fn bytes_of(&self, address: Address) -> Vec<u8> {
        let bytes = address.map(u32::to_be_bytes).concat();
        match self.set.hash_family() {
            HashFamily::Sha2 => [&bytes[3..4], &bytes[8..16], &bytes[19..]].concat(),
            _ => bytes,
        }
    }
}

fn xor(first: &[u8], second: &[u8]) -> Vec<u8> {
    first.iter().zip(second).map(|(a, b)| a ^ b).collect()
}

fn shake(input: &[u8], len: usize) -> Vec<u8> {
    let mut output = vec![0; len];
    let hasher = Shake256::default().chain(input);
    hasher.finalize_xof_into(&mut output);
    output
}

/// The state of SHA-256 after a block of 64 bytes, or of SHA-512 after one of 128.
fn sha2_state_after(block: &[u8]) -> Vec<u8> {
    let mut state: [u64; 8] = [
        0x6a09_e667_f3bc_c908,
        0xbb67_ae85_84ca_a73b,
        0x3c6e_f372_fe94_f82b,
        0xa54f_f53a_5f1d_36f1,
        0x510e_527f_ade6_82d1,
        0x9b05_688c_2b3e_6c1f,
        0x1f83_d9ab_fb41_bd6b,
        0x5be0_cd19_137e_2179,
    ];
    if block.len() == 128 {
        sha2::compress512(&mut state, std::slice::from_ref(block.into()));
        return state.map(u64::to_be_bytes).concat();
    }
    let mut state = state.map(|word| (word >> 32) as u32);
    sha2::compress256(&mut state, std::slice::from_ref(block.into()));
    state.map(u32::to_be_bytes).concat()
}

/// Haraka v2 under these round keys.
struct Haraka([[u8; 16]; 40]);

impl Haraka {
    /// The permutation of 32 or 64 bytes, each of whose rounds ends with the columns in `order`.
    fn permute(&self, input: &[u8], order: &[usize]) -> Vec<u8> {
        let (mut state, mut keys) = (input.to_vec(), self.0.iter());
        for _ in 0..5 {
            for _ in 0..2 {
                for (block, key) in state.chunks_mut(16).zip(&mut keys) {
                    aes::hazmat::cipher_round(block.into(), key.into());
                }
            }
            let columns = state.as_chunks::<4>().0;
            state = Vec::from_iter(order.iter().map(|&i| columns[i])).into_flattened();
        }
        state
    }

    fn permute_512(&self, input: &[u8]) -> Vec<u8> {
        let order = [3, 11, 7, 15, 8, 0, 12, 4, 9, 1, 13, 5, 2, 10, 6, 14];
        self.permute(input, &order)
    }

    fn hash_256(&self, input: &[u8]) -> Vec<u8> {
        xor(input, &self.permute(input, &[0, 4, 1, 5, 2, 6, 3, 7]))
    }

    fn hash_512(&self, input: &[u8]) -> Vec<u8> {
        let mut input = input.to_vec();
        input.resize(64, 0);
        let sum = xor(&input, &self.permute_512(&input));
        [&sum[8..16], &sum[24..40], &sum[48..56]].concat()
    }

    fn sponge(&self, input: &[u8], len: usize) -> Vec<u8> {
        let mut padded = [input, &[0x1f]].concat();
        padded.resize(padded.len().next_multiple_of(32), 0);
        *padded.last_mut().unwrap() |= 0x80;
        let mut state = vec![0; 64];
        for block in padded.chunks(32) {
            state = self.permute_512(&xor(&state, &[block, &[0; 32]].concat()));
        }
        let mut output = Vec::new();
        while output.len() < len {
            output.extend_from_slice(&state[..32]);
            state = self.permute_512(&state);
        }
        output
    }
}
