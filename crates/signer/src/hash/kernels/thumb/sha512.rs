//! SHA-512 as one loop. Only H and T of the larger sets use it, so it is small rather than fast.

use crate::hash::kernels::{
    portable::Scalar,
    sha2_rounds::{Compress, K512, next_word, round},
    vector::{Vector, Word},
};

pub struct Sha512;

impl Compress for Sha512 {
    type V = Scalar<64>;

    #[inline(never)]
    fn compress(state: &mut [Self::V; 8], block: &[Self::V; 16]) {
        let (mut working, mut w) = (*state, *block);
        for (t, &constant) in K512.iter().enumerate() {
            if t >= 16 {
                w[t % 16] = next_word(
                    w[t % 16],
                    w[(t + 1) % 16],
                    w[(t + 9) % 16],
                    w[(t + 14) % 16],
                );
            }
            round(&mut working, w[t % 16].add(Scalar::splat(constant)));
        }
        for (word, added) in state.iter_mut().zip(working) {
            *word = word.add(added);
        }
    }
}
