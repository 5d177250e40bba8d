//! Keccak-f\[1600\] on four states at once, with AVX2 (FIPS 202, 3.2).

use std::arch::x86_64::{_mm256_xor_si256 as xor, *};

use super::{
    super::{KeccakState, Words},
    vector::{align_stack, load256, rotate_left, store256, unroll},
};

/// ι's constants, from the shift register of algorithm 5.
const IOTA: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 24 * 7 {
        constants[step / 7] |= (register as u64 & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};

/// ρ's rotation of the word at x + 5y, from algorithm 2.
const RHO: [i32; 25] = {
    let (mut offsets, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// One round on `$state`, the word at (x, y) being at x + 5y. As a function it would not be inlined.
macro_rules! round {
    ($state:ident, $iota:expr) => {
        let before = $state;
        let mut parities = [_mm256_setzero_si256(); 5];
        unroll!(x in [0 1 2 3 4] {
            unroll!(y in [0 1 2 3 4] { parities[x] = xor(parities[x], before[x + 5 * y]) });
        });
        let mut theta = parities;
        unroll!(x in [0 1 2 3 4] {
            theta[x] = xor(parities[(x + 4) % 5], rotate_left(parities[(x + 1) % 5], 1));
        });
        unroll!(y in [0 1 2 3 4] {
            let mut row = theta;
            unroll!(x in [0 1 2 3 4] {
                let source = (x + 3 * y) % 5 + 5 * x;
                row[x] = rotate_left(xor(before[source], theta[source % 5]), RHO[source]);
            });
            unroll!(x in [0 1 2 3 4] {
                let chi = _mm256_andnot_si256(row[(x + 1) % 5], row[(x + 2) % 5]);
                $state[x + 5 * y] = xor(row[x], chi);
            });
        });
        $state[0] = xor($state[0], _mm256_set1_epi64x($iota as i64));
    };
}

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
