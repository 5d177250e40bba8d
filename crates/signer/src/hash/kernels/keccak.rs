//! Keccak-f\[1600\] on vectors of any width (FIPS 202, 3.2).

use super::{
    unroll::unroll,
    vector::{Vector, Word},
};

/// ι's constants, from the shift register of algorithm 5.
pub const IOTA: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 24 * 7 {
        constants[step / 7] |= (register as u64 & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};

/// ρ's rotation of the word at x + 5y, from algorithm 2.
pub const RHO: [u32; 25] = {
    let (mut offsets, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// A way to compute the permutation, with its room to work in. The word at (x, y) is at x + 5y.
pub trait Keccak {
    type V: Word;

    fn new() -> Self;

    fn permute(&mut self, state: &mut [Self::V; 25]);

    /// The first four words that [`Self::permute`] gives, which may cost less than all.
    fn head(&mut self, state: &[Self::V; 25]) -> &[Self::V];
}

/// The permutation on whole words, which suits vectors that can rotate them.
pub struct KeccakRounds<V>([V; 4]);

impl<V: Vector> Keccak for KeccakRounds<V> {
    type V = V;

    #[inline(always)]
    fn new() -> Self {
        Self([V::splat(0); 4])
    }

    #[inline(always)]
    fn permute(&mut self, state: &mut [V; 25]) {
        V::apart(
            #[inline(always)]
            || *state = rounds(*state, &IOTA),
        );
    }

    #[inline(always)]
    fn head(&mut self, state: &[V; 25]) -> &[V] {
        V::apart(
            #[inline(always)]
            || {
                // With the last round out of the loop, the compiler drops its unused words.
                let [a, b, c, d, ..] = round(rounds(*state, &IOTA[..23]), IOTA[23]);
                self.0 = [a, b, c, d];
            },
        );
        &self.0
    }
}

#[inline(always)]
fn rounds<V: Vector>(mut state: [V; 25], constants: &[u64]) -> [V; 25] {
    for &iota in constants {
        state = round(state, iota);
    }
    state
}

#[inline(always)]
fn round<V: Vector>(before: [V; 25], iota: u64) -> [V; 25] {
    let mut state = before;
    let mut parities = [before[0]; 5];
    unroll!(X in [0 1 2 3 4] {
        let upper = before[X].xor3(before[X + 5], before[X + 10]);
        parities[X] = upper.xor3(before[X + 15], before[X + 20]);
    });
    let mut rotated = parities;
    unroll!(X in [0 1 2 3 4] { rotated[X] = parities[(X + 1) % 5].rotate_right(63) });
    unroll!(Y in [0 1 2 3 4] {
        let mut row = parities;
        unroll!(X in [0 1 2 3 4] {
            const COLUMN: usize = (X + 3 * Y) % 5;
            let word = before[COLUMN + 5 * X].theta(parities[(COLUMN + 4) % 5], rotated[COLUMN]);
            row[X] = match const { RHO[COLUMN + 5 * X] } {
                0 => word,
                bits => word.rotate_right(64 - bits),
            };
        });
        unroll!(X in [0 1 2 3 4] {
            state[X + 5 * Y] = row[X].chi(row[(X + 1) % 5], row[(X + 2) % 5]);
        });
    });
    state[0] = state[0].xor(V::splat(iota));
    state
}
