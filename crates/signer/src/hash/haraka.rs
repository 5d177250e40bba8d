//! The Haraka sets of SPHINCS+ round 3.1. PK.seed enters through the round keys.
//!
//! PRF and F are Haraka-512(ADRS ‖ input ‖ zeros). H and T are HarakaS(ADRS ‖ input), a sponge
//! over the same permutation. The robust sets first XOR Haraka-256(ADRS) into the input of F, and
//! HarakaS(ADRS) into that of H and T.

use super::{
    Batch, Family, Kernels, Message, Node,
    haraka_constants::ROUND_CONSTANTS,
    kernels::{HarakaKernel, HarakaKey, haraka_padding},
};

pub struct Haraka {
    key: HarakaKey,
    kernel: HarakaKernel,
}

impl Haraka {
    pub fn new(pk_seed: &[u8], kernels: Kernels) -> Self {
        let mut haraka = Self {
            key: HarakaKey {
                rounds: ROUND_CONSTANTS.map(|constant| [constant as u64, (constant >> 64) as u64]),
                words: pk_seed.len() / 8,
            },
            kernel: kernels.haraka,
        };
        let mut bytes = [[[0; 8]; 2]; 40];
        haraka.sponge(&[pk_seed], bytes.as_flattened_mut().as_flattened_mut());
        haraka.key.rounds = bytes.map(|key| key.map(u64::from_le_bytes));
        haraka
    }

    /// HarakaS of any bytes. The first node of the state takes the input.
    fn sponge(&self, parts: &[&[u8]], out: &mut [u8]) {
        let (mut state, mut used) = ([Node::default(); 2], 0);
        for &byte in parts.iter().copied().flatten() {
            state[0].0[used / 8] ^= u64::from(byte) << (used % 8 * 8);
            used = (used + 1) % 32;
            if used == 0 {
                (self.kernel.permute)(&self.key, &mut state);
            }
        }
        state[0] = state[0] ^ haraka_padding(used);
        for chunk in out.chunks_mut(32) {
            (self.kernel.permute)(&self.key, &mut state);
            chunk.copy_from_slice(&state[0].to_bytes()[..chunk.len()]);
        }
    }
}

impl Family for Haraka {
    fn width(&self) -> usize {
        self.kernel.batches.width
    }

    fn run(&self, batch: Batch) {
        self.kernel.batches.run(&self.key, batch);
    }

    /// HarakaS(SK.prf ‖ opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        self.sponge(&[sk_prf, opt_rand, message[0], message[1]], out);
    }

    /// HarakaS(R ‖ PK.root ‖ M)
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        self.sponge(&[randomizer, pk_root, message[0], message[1]], out);
    }
}
