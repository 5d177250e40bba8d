//! The compression functions of SHA-256 and SHA-512 on vectors of any width (FIPS 180-4, 6.2.2
//! and 6.4.2). The size of a vector's words decides which of the two it computes.

use core::marker::PhantomData;

use super::{unroll::unroll, vector::Vector};

/// The first 64 bits after the point of the cube roots of the first 80 primes.
#[rustfmt::skip]
pub const K512: [u64; 80] = [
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

/// The first 32 bits of the first 64 of those.
pub const K256: [u32; 64] = {
    let (mut constants, mut t) = ([0; 64], 0);
    while t < 64 {
        constants[t] = (K512[t] >> 32) as u32;
        t += 1;
    }
    constants
};

/// SHA-512's first state. SHA-256's is the upper half of each word.
#[rustfmt::skip]
pub const INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

/// A way to compute a compression function.
pub trait Compress {
    type V: Vector;

    fn compress(state: &mut [Self::V; 8], block: &[Self::V; 16]);

    /// [`Self::compress`] within the caller, where that lets the compiler fold the words that are
    /// constant and lift those that never change out of a loop.
    #[inline(always)]
    fn compress_inline(state: &mut [Self::V; 8], block: &[Self::V; 16]) {
        Self::compress(state, block);
    }
}

/// A compression function in plain vector operations. Its inline form lays out `UNROLLED` passes
/// of 16 rounds and loops over the rest, or with 0 is a call.
pub struct Sha2Rounds<V, const UNROLLED: usize>(PhantomData<V>);

impl<V: Vector, const UNROLLED: usize> Compress for Sha2Rounds<V, UNROLLED> {
    type V = V;

    #[inline(always)]
    fn compress(state: &mut [V; 8], block: &[V; 16]) {
        V::apart(
            #[inline(always)]
            || passes::<V, 1>(state, *block),
        );
    }

    #[inline(always)]
    fn compress_inline(state: &mut [V; 8], block: &[V; 16]) {
        if const { UNROLLED == 0 } {
            Self::compress(state, block);
        } else {
            passes::<V, UNROLLED>(state, *block);
        }
    }
}

#[inline(always)]
fn passes<V: Vector, const UNROLLED: usize>(state: &mut [V; 8], mut schedule: [V; 16]) {
    let mut working = *state;
    pass::<V, true>(&mut working, &mut schedule, 0);
    unroll!(PASS in [1 2 3] {
        if const { PASS < UNROLLED } {
            pass::<V, false>(&mut working, &mut schedule, PASS);
        }
    });
    if const { UNROLLED < 4 } {
        for number in UNROLLED..if V::BITS == 32 { 4 } else { 5 } {
            pass::<V, false>(&mut working, &mut schedule, number);
        }
    }
    unroll!(I in [0 1 2 3 4 5 6 7] { state[I] = state[I].add(working[I]) });
}

/// Sixteen rounds, with their words of the schedule unless those are the block's own.
#[inline(always)]
fn pass<V: Vector, const FIRST: bool>(working: &mut [V; 8], w: &mut [V; 16], number: usize) {
    unroll!(T in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
        if const { !FIRST } {
            w[T] = next_word(w[T], w[(T + 1) % 16], w[(T + 9) % 16], w[(T + 14) % 16]);
        }
        let constant = match V::BITS {
            32 => K256.as_chunks::<16>().0[number][T].into(),
            _ => K512.as_chunks::<16>().0[number][T],
        };
        round(working, w[T].add(V::splat(constant)));
    });
}

/// The word of the schedule that follows those 16, 15, 7 and 2 places back.
#[inline(always)]
pub fn next_word<V: Vector>(back16: V, back15: V, back7: V, back2: V) -> V {
    let ([a, b, c], [d, e, f]) = match V::BITS {
        32 => ([7, 18, 3], [17, 19, 10]),
        _ => ([1, 8, 7], [19, 61, 6]),
    };
    let sigma0 = back15
        .rotate_right(a)
        .xor3(back15.rotate_right(b), back15.shift_right(c));
    let sigma1 = back2
        .rotate_right(d)
        .xor3(back2.rotate_right(e), back2.shift_right(f));
    back16.add(sigma0).add(back7).add(sigma1)
}

#[inline(always)]
pub fn round<V: Vector>(working: &mut [V; 8], input: V) {
    let [a, b, c, d, e, f, g, h] = *working;
    let (sum0, sum1) = match V::BITS {
        32 => (sum(a, [2, 13, 22]), sum(e, [6, 11, 25])),
        _ => (sum(a, [28, 34, 39]), sum(e, [14, 18, 41])),
    };
    let t1 = h.add(input).add(e.choose(f, g)).add(sum1);
    *working = [
        t1.add(sum0.add(a.majority(b, c))),
        a,
        b,
        c,
        d.add(t1),
        e,
        f,
        g,
    ];
}

#[inline(always)]
fn sum<V: Vector>(word: V, [a, b, c]: [u32; 3]) -> V {
    word.rotate_right(a)
        .xor3(word.rotate_right(b), word.rotate_right(c))
}
