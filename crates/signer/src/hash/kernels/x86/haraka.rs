//! Haraka v2 on four states at once. A register holds the same AES block of two states, and two
//! such pairs take turns to hide the latency.

use std::arch::x86_64::{
    _mm256_and_si256 as and, _mm256_unpackhi_epi32 as high, _mm256_unpacklo_epi32 as low,
    _mm256_xor_si256 as xor, *,
};

use super::{
    super::{Address, HarakaKeys, HarakaWalk, Node},
    vector::{align_stack, load256, store256, unroll},
};

/// One AES block of two states.
type Blocks = __m256i;

/// The first and the second block of two nodes.
#[inline]
#[target_feature(enable = "avx2")]
fn split(a: [u64; 4], b: [u64; 4]) -> [Blocks; 2] {
    [
        load256([a[0], a[1], b[0], b[1]]),
        load256([a[2], a[3], b[2], b[3]]),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn join(first: Blocks, second: Blocks) -> (Node, Node) {
    let (first, second) = (store256(first), store256(second));
    (
        Node([first[0], first[1], second[0], second[1]]),
        Node([first[2], first[3], second[2], second[3]]),
    )
}

/// The two pairs in a group of `len` states, 1 to 4. A short group runs its last state again.
#[inline]
fn pairs(len: usize) -> [(usize, usize); 2] {
    let at = |i: usize| i.min(len - 1);
    [(0, at(1)), (at(2), at(3))]
}

/// Haraka-512's permutation of both pairs.
macro_rules! permute_512 {
    ($keys:ident, $states:ident) => {
        for keys in $keys.as_chunks::<8>().0 {
            // Key by key, or the keys would crowd the states out of the registers.
            unroll!(b in [0 1 2 3] {
                unroll!(i in [0 1] { $states[i][b] = two_rounds($states[i][b], keys[b], keys[b + 4]) });
            });
            unroll!(i in [0 1] {
                let [a, b, c, d] = $states[i];
                let (ab0, ab1, cd0, cd1) = (low(a, b), high(a, b), low(c, d), high(c, d));
                $states[i] = [high(ab1, cd1), low(cd0, ab0), high(cd0, ab0), low(ab1, cd1)];
            });
        }
    };
}

/// The kernels over the `two_rounds` that is in scope, compiled with its CPU features.
macro_rules! kernels {
    ($features:literal) => {
        #[target_feature(enable = $features)]
        pub fn permute(keys: &HarakaKeys, states: &mut [[Node; 2]]) {
            for group in states.chunks_mut(4) {
                let pairs = pairs(group.len());
                let mut states = [[_mm256_setzero_si256(); 4]; 2];
                unroll!(i in [0 1] {
                    let (a, b) = (group[pairs[i].0], group[pairs[i].1]);
                    let (outer, inner) = (split(a[0].0, b[0].0), split(a[1].0, b[1].0));
                    states[i] = [outer[0], outer[1], inner[0], inner[1]];
                });
                permute_512!(keys, states);
                unroll!(i in [0 1] {
                    let (a, b) = pairs[i];
                    (group[a][0], group[b][0]) = join(states[i][0], states[i][1]);
                    (group[a][1], group[b][1]) = join(states[i][2], states[i][3]);
                });
            }
        }

        #[target_feature(enable = $features)]
        pub fn chains(keys: &HarakaKeys, walk: HarakaWalk, addresses: &[Address], values: &mut [Node]) {
            align_stack();
            let keep = split(walk.keep.0, walk.keep.0);
            // Step by step across all chains, so that no hash waits for the one before.
            for step in 0..walk.steps as u64 {
                let offset = load256([0, step * Address::STEP, 0, step * Address::STEP]);
                for (addresses, values) in addresses.chunks(4).zip(values.chunks_mut(4)) {
                    let pairs = pairs(values.len());
                    let mut inputs = [[offset; 4]; 2];
                    unroll!(i in [0 1] {
                        let (a, b) = pairs[i];
                        let address = split(addresses[a].0, addresses[b].0);
                        let value = split(values[a].0, values[b].0);
                        let position = _mm256_add_epi64(address[1], offset);
                        inputs[i] = [address[0], position, value[0], value[1]];
                    });
                    if walk.masked {
                        // Haraka-256 of the address, in the first two blocks.
                        let mut masks = inputs;
                        for keys in &keys.as_chunks::<4>().0[..5] {
                            unroll!(i in [0 1] {
                                let a = two_rounds(masks[i][0], keys[0], keys[2]);
                                let b = two_rounds(masks[i][1], keys[1], keys[3]);
                                (masks[i][0], masks[i][1]) = (low(a, b), high(a, b));
                            });
                        }
                        unroll!(i in [0 1] {
                            unroll!(b in [0 1] {
                                let mask = and(xor(masks[i][b], inputs[i][b]), keep[b]);
                                inputs[i][b + 2] = xor(inputs[i][b + 2], mask);
                            });
                        });
                    }
                    let mut states = inputs;
                    permute_512!(keys, states);
                    unroll!(i in [0 1] {
                        let mut blocks = states[i];
                        unroll!(b in [0 1 2 3] { blocks[b] = xor(blocks[b], inputs[i][b]) });
                        let first = _mm256_unpackhi_epi64(blocks[0], blocks[1]);
                        let second = _mm256_unpacklo_epi64(blocks[2], blocks[3]);
                        (values[pairs[i].0], values[pairs[i].1]) = join(first, and(second, keep[1]));
                    });
                }
            }
        }
    };
}

/// With AES-NI, which takes half a register at a time.
pub mod aes_ni {
    use super::*;

    #[inline]
    #[target_feature(enable = "aes,avx2")]
    fn two_rounds(blocks: Blocks, first: [u64; 2], second: [u64; 2]) -> Blocks {
        let key = |key: [u64; 2]| _mm_set_epi64x(key[1] as i64, key[0] as i64);
        let rounds = |block| _mm_aesenc_si128(_mm_aesenc_si128(block, key(first)), key(second));
        _mm256_set_m128i(
            rounds(_mm256_extracti128_si256::<1>(blocks)),
            rounds(_mm256_castsi256_si128(blocks)),
        )
    }

    kernels!("aes,avx2");
}

/// With VAES, which takes the whole register.
pub mod vaes {
    use super::*;

    #[inline]
    #[target_feature(enable = "aes,avx2,vaes")]
    fn two_rounds(blocks: Blocks, first: [u64; 2], second: [u64; 2]) -> Blocks {
        let key = |[a, b]: [u64; 2]| load256([a, b, a, b]);
        _mm256_aesenc_epi128(_mm256_aesenc_epi128(blocks, key(first)), key(second))
    }

    kernels!("aes,avx2,vaes");
}
