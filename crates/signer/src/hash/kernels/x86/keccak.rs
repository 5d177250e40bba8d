//! Keccak-f\[1600\] on four states at once, with AVX2 (FIPS 202, 3.2).

use std::arch::x86_64::{
    _mm256_andnot_si256 as not_and, _mm256_set1_epi64x as splat, _mm256_xor_si256 as xor, *,
};

use super::{
    super::{
        KeccakState, Words,
        keccak_round::{IOTA, RHO, round},
    },
    vector::{align_stack, load256, rotate_left, store256, unroll},
};

/// The first `OUT` words of the permuted states. The last round stands apart from the loop, so
/// that the compiler drops the work for all other words.
#[target_feature(enable = "avx2")]
pub fn permute<const OUT: usize>(input: &KeccakState) -> [Words; OUT] {
    align_stack();
    let mut state = [_mm256_setzero_si256(); 25];
    unroll!(x in [0 1 2 3 4] {
        unroll!(y in [0 1 2 3 4] { state[x + 5 * y] = load256(input[x + 5 * y].0) });
    });
    for &iota in &IOTA[..23] {
        round!(state, iota);
    }
    round!(state, IOTA[23]);
    let mut out = [Words::default(); OUT];
    unroll!(x in [0 1 2 3 4] {
        unroll!(y in [0 1 2 3 4] {
            if let Some(word) = out.get_mut(x + 5 * y) {
                *word = Words(store256(state[x + 5 * y]));
            }
        });
    });
    out
}
