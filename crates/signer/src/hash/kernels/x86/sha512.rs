//! The compression function of SHA-512 on four states at once, with AVX2 (FIPS 180-4, 6.4.2).

use std::arch::x86_64::{
    _mm256_add_epi64 as add, _mm256_and_si256 as and, _mm256_xor_si256 as xor, *,
};

use super::{
    super::portable,
    vector::{align_stack, load256, rotate_left, store256, unroll},
};

/// The first 64 bits after the point of the cube roots of the first 80 primes.
#[rustfmt::skip]
const K: [u64; 80] = [
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
];

#[target_feature(enable = "avx2")]
pub fn compress(states: &mut [[u64; 8]], blocks: &[u8], stride: usize) {
    for (states, blocks) in states.chunks_mut(4).zip(blocks.chunks(4 * stride)) {
        match states.len() {
            1 => portable::sha512(states, blocks, stride),
            _ => compress_lanes(states, blocks, stride),
        }
    }
}

#[target_feature(enable = "avx2")]
fn compress_lanes(states: &mut [[u64; 8]], blocks: &[u8], stride: usize) {
    align_stack();
    // Spare lanes repeat the last.
    let lanes = [0, 1, 2, 3].map(|lane| lane.min(states.len() - 1));
    let blocks = lanes.map(|lane| blocks[lane * stride..][..128].as_chunks::<8>().0);
    let mut schedule = [_mm256_setzero_si256(); 16];
    for (t, word) in schedule.iter_mut().enumerate() {
        *word = load256(blocks.map(|block| u64::from_be_bytes(block[t])));
    }
    let mut start = [_mm256_setzero_si256(); 8];
    for (i, word) in start.iter_mut().enumerate() {
        *word = load256(lanes.map(|lane| states[lane][i]));
    }

    let mut working = start;
    for (pass, constants) in K.as_chunks::<16>().0.iter().enumerate() {
        unroll!(t in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
            if pass > 0 {
                let (x, y) = (schedule[(t + 1) % 16], schedule[(t + 14) % 16]);
                let sigma0 = xor(rotations(x, 1, 8), _mm256_srli_epi64::<7>(x));
                let sigma1 = xor(rotations(y, 19, 61), _mm256_srli_epi64::<6>(y));
                schedule[t] = add(add(schedule[t], sigma0), add(schedule[(t + 9) % 16], sigma1));
            }
            let [a, b, c, d, e, f, g, h] = working;
            let input = add(schedule[t], _mm256_set1_epi64x(constants[t] as i64));
            let choice = xor(g, and(e, xor(f, g)));
            let majority = xor(b, and(xor(a, b), xor(b, c)));
            let sum0 = xor(rotations(a, 28, 34), rotate_left(a, 64 - 39));
            let sum1 = xor(rotations(e, 14, 18), rotate_left(e, 64 - 41));
            let t1 = add(add(h, input), add(choice, sum1));
            working = [add(t1, add(sum0, majority)), a, b, c, add(d, t1), e, f, g];
        });
    }
    for i in 0..8 {
        for (state, word) in states.iter_mut().zip(store256(add(start[i], working[i]))) {
            state[i] = word;
        }
    }
}

/// The XOR of two rotations to the right.
#[inline]
#[target_feature(enable = "avx2")]
fn rotations(words: __m256i, first: i32, second: i32) -> __m256i {
    xor(
        rotate_left(words, 64 - first),
        rotate_left(words, 64 - second),
    )
}
