//! The instructions for SHA-256 and SHA-512.

use core::arch::aarch64::*;

use super::{
    super::{
        sha2_rounds::{Compress, K512},
        sha256_streams::Sha256Unit,
        unroll::unroll,
        vector::Register,
    },
    neon::{Sha2Neon, Sha3Neon},
};

// SAFETY, for each block in this file: `detect` has found the features of the type.

impl Sha256Unit for Sha2Neon {
    const STATE: [[usize; 4]; 2] = [[0, 1, 2, 3], [4, 5, 6, 7]];

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        unsafe {
            let (ac_low, ac_high) = (vzip1q_u32(a.0, c.0), vzip2q_u32(a.0, c.0));
            let (bd_low, bd_high) = (vzip1q_u32(b.0, d.0), vzip2q_u32(b.0, d.0));
            [
                Self(vzip1q_u32(ac_low, bd_low)),
                Self(vzip2q_u32(ac_low, bd_low)),
                Self(vzip1q_u32(ac_high, bd_high)),
                Self(vzip2q_u32(ac_high, bd_high)),
            ]
        }
    }

    #[inline(always)]
    fn next_words([a, b, c, d]: [Self; 4]) -> Self {
        Self(unsafe { vsha256su1q_u32(vsha256su0q_u32(a.0, b.0), c.0, d.0) })
    }

    #[inline(always)]
    fn four_rounds([abcd, efgh]: [Self; 2], input: Self) -> [Self; 2] {
        unsafe {
            [
                Self(vsha256hq_u32(abcd.0, efgh.0, input.0)),
                Self(vsha256h2q_u32(efgh.0, abcd.0, input.0)),
            ]
        }
    }
}

/// SHA-512 of two messages that take turns. A register holds two words of one.
pub struct Sha512Streams;

impl Compress for Sha512Streams {
    type V = Sha3Neon;

    #[inline(always)]
    fn compress(state: &mut [Sha3Neon; 8], block: &[Sha3Neon; 16]) {
        Sha3Neon::apart(
            #[inline(always)]
            || unsafe { compress(state, block) },
        );
    }
}

#[target_feature(enable = "sha3")]
fn compress(state: &mut [Sha3Neon; 8], block: &[Sha3Neon; 16]) {
    let zero = vdupq_n_u64(0);
    let (mut states, mut schedules) = ([[zero; 4]; 2], [[zero; 8]; 2]);
    unroll!(I in [0 1 2 3] {
        [states[0][I], states[1][I]] = transpose(state[2 * I].0, state[2 * I + 1].0);
    });
    unroll!(I in [0 1 2 3 4 5 6 7] {
        [schedules[0][I], schedules[1][I]] = transpose(block[2 * I].0, block[2 * I + 1].0);
    });
    for (pass, constants) in K512.as_chunks::<16>().0.iter().enumerate() {
        unroll!(T in [0 1 2 3 4 5 6 7] {
            let constants = vcombine_u64(vcreate_u64(constants[2 * T]), vcreate_u64(constants[2 * T + 1]));
            unroll!(M in [0 1] {
                let w = &mut schedules[M];
                if pass > 0 {
                    let back7 = vextq_u64::<1>(w[(T + 4) % 8], w[(T + 5) % 8]);
                    w[T] = vsha512su1q_u64(vsha512su0q_u64(w[T], w[(T + 1) % 8]), w[(T + 7) % 8], back7);
                }
                states[M] = two_rounds(states[M], vaddq_u64(w[T], constants));
            });
        });
    }
    unroll!(I in [0 1 2 3] {
        let words = transpose(states[0][I], states[1][I]);
        unroll!(J in [0 1] { state[2 * I + J].0 = vaddq_u64(state[2 * I + J].0, words[J]) });
    });
}

#[inline]
#[target_feature(enable = "sha3")]
fn two_rounds([ab, cd, ef, gh]: [uint64x2_t; 4], input: uint64x2_t) -> [uint64x2_t; 4] {
    let sums = vaddq_u64(vextq_u64::<1>(input, input), gh);
    let t1 = vsha512hq_u64(sums, vextq_u64::<1>(ef, gh), vextq_u64::<1>(cd, ef));
    [vsha512h2q_u64(t1, cd, ab), ab, vaddq_u64(cd, t1), ef]
}

#[inline]
#[target_feature(enable = "sha3")]
fn transpose(a: uint64x2_t, b: uint64x2_t) -> [uint64x2_t; 2] {
    [vzip1q_u64(a, b), vzip2q_u64(a, b)]
}
