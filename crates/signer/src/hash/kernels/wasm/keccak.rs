//! Keccak-f\[1600\] on two states at once (FIPS 202, 3.2).

use std::arch::wasm32::{i64x2_splat as splat, v128_xor as xor, *};

use super::super::{
    KeccakState, Words,
    keccak_round::{IOTA, RHO, round},
    unroll::unroll,
};

/// The first `OUT` words of the first `lanes` permuted states. The last round stands apart from
/// the loop, so that the compiler drops the work for all other words.
pub fn permute<const OUT: usize>(input: &KeccakState, lanes: usize) -> [Words; OUT] {
    let mut out = [Words::default(); OUT];
    for pair in 0..lanes.div_ceil(2).min(2) {
        let mut state = [splat(0); 25];
        unroll!(x in [0 1 2 3 4] {
            unroll!(y in [0 1 2 3 4] {
                let [low, high] = input[x + 5 * y].0.as_chunks().0[pair];
                state[x + 5 * y] = u64x2(low, high);
            });
        });
        for &iota in &IOTA[..23] {
            round!(state, iota);
        }
        round!(state, IOTA[23]);
        unroll!(x in [0 1 2 3 4] {
            unroll!(y in [0 1 2 3 4] {
                if let Some(words) = out.get_mut(x + 5 * y) {
                    let vector = state[x + 5 * y];
                    words.0.as_chunks_mut().0[pair] =
                        [u64x2_extract_lane::<0>(vector), u64x2_extract_lane::<1>(vector)];
                }
            });
        });
    }
    out
}

#[inline(always)]
fn not_and(inverted: v128, other: v128) -> v128 {
    v128_andnot(other, inverted)
}

#[inline(always)]
fn rotate_left(words: v128, bits: i32) -> v128 {
    let bits = bits as u32;
    v128_or(u64x2_shl(words, bits), u64x2_shr(words, 64 - bits))
}
