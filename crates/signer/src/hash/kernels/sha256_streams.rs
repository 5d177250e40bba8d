//! SHA-256 on a CPU's own instructions for it. Those work on one message and each waits for the
//! last, so two messages take turns.

use core::marker::PhantomData;

use super::{
    sha2_rounds::{Compress, K256},
    unroll::unroll,
    vector::{Register, Vector},
};

/// Four 32-bit words of one message, and the instructions on them.
pub trait Sha256Unit: Vector {
    /// The words of the state that each of its two registers holds.
    const STATE: [[usize; 4]; 2];

    fn transpose(rows: [Self; 4]) -> [Self; 4];
    /// The four words of the schedule that follow these sixteen.
    fn next_words(words: [Self; 4]) -> Self;
    /// `input` is the schedule's words plus the constants.
    fn four_rounds(state: [Self; 2], input: Self) -> [Self; 2];
}

static CONSTANTS: [[u8; 4]; 64] = {
    let (mut bytes, mut t) = ([[0; 4]; 64], 0);
    while t < 64 {
        bytes[t] = K256[t].to_le_bytes();
        t += 1;
    }
    bytes
};

pub struct Sha256Streams<U>(PhantomData<U>);

impl<U: Sha256Unit> Compress for Sha256Streams<U> {
    type V = U;

    #[inline(always)]
    fn compress(state: &mut [U; 8], block: &[U; 16]) {
        U::apart(
            #[inline(always)]
            || {
                let (mut halves, mut words) = ([[state[0]; 4]; 2], [[state[0]; 4]; 4]);
                unroll!(I in [0 1] {
                    let [a, b, c, d] = U::STATE[I];
                    halves[I] = U::transpose([state[a], state[b], state[c], state[d]]);
                });
                unroll!(I in [0 1 2 3] { words[I] = U::transpose(block.as_chunks().0[I]) });
                for first in [0, 2] {
                    two_messages(&mut halves, &words, first);
                }
                unroll!(I in [0 1] {
                    let rows = U::transpose(halves[I]);
                    unroll!(J in [0 1 2 3] {
                        state[U::STATE[I][J]] = state[U::STATE[I][J]].add(rows[J]);
                    });
                });
            },
        );
    }
}

/// The 64 rounds of the messages `first` and `first + 1`.
#[inline(always)]
fn two_messages<U: Sha256Unit>(halves: &mut [[U; 4]; 2], words: &[[U; 4]; 4], first: usize) {
    let (mut states, mut schedules) = ([[halves[0][0]; 2]; 2], [words[0]; 2]);
    unroll!(M in [0 1] {
        unroll!(I in [0 1] { states[M][I] = halves[I][first + M] });
        unroll!(I in [0 1 2 3] { schedules[M][I] = words[I][first + M] });
    });
    unroll!(T in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
        let constants = <U as Register>::load(CONSTANTS[4 * T..].as_flattened());
        unroll!(M in [0 1] {
            let w = &mut schedules[M];
            if let 4.. = T {
                w[T % 4] = U::next_words([w[T % 4], w[(T + 1) % 4], w[(T + 2) % 4], w[(T + 3) % 4]]);
            }
            states[M] = U::four_rounds(states[M], w[T % 4].add(constants));
        });
    });
    unroll!(M in [0 1] {
        unroll!(I in [0 1] { halves[I][first + M] = states[M][I] });
    });
}
