//! AES on one, two or four blocks in a register.

use core::arch::x86_64::*;

use super::super::vector::{Blocks, operations, register};

macro_rules! blocks {
    (
        $name:ident($raw:ty), $features:literal, $broadcast:path, $round:path, $xor:path, $and:path,
        $low32:path, $high32:path, $low64:path, $high64:path
    ) => {
        #[derive(Clone, Copy)]
        pub struct $name($raw);

        register!([] $name, lanes: size_of::<$raw>() / 16, needs: $features);

        // SAFETY, for each block: `detect` has found the features.
        impl Blocks for $name {
            #[inline(always)]
            fn splat([low, high]: [u64; 2]) -> Self {
                Self(unsafe { $broadcast(_mm_set_epi64x(high as i64, low as i64)) })
            }

            operations! {
                xor(a, b) => $xor(a, b);
                and(a, b) => $and(a, b);
                low_columns(a, b) => $low32(a, b);
                high_columns(a, b) => $high32(a, b);
                low_halves(a, b) => $low64(a, b);
                high_halves(a, b) => $high64(a, b);
            }

            #[inline(always)]
            fn two_rounds<const N: usize>(blocks: &mut [Self; N], keys: &[[u64; 2]]) {
                for i in 0..N {
                    let (first, second) = (Self::splat(keys[i]), Self::splat(keys[N + i]));
                    blocks[i].0 = unsafe { $round($round(blocks[i].0, first.0), second.0) };
                }
            }
        }
    };
}

blocks! {
    AesNi(__m128i), "aes", core::convert::identity, _mm_aesenc_si128, _mm_xor_si128, _mm_and_si128,
    _mm_unpacklo_epi32, _mm_unpackhi_epi32, _mm_unpacklo_epi64, _mm_unpackhi_epi64
}

blocks! {
    Vaes256(__m256i), "aes,avx2,vaes", _mm256_broadcastsi128_si256, _mm256_aesenc_epi128,
    _mm256_xor_si256, _mm256_and_si256,
    _mm256_unpacklo_epi32, _mm256_unpackhi_epi32, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64
}

blocks! {
    Vaes512(__m512i), "aes,avx512f,vaes", _mm512_broadcast_i32x4, _mm512_aesenc_epi128,
    _mm512_xor_si512, _mm512_and_si512,
    _mm512_unpacklo_epi32, _mm512_unpackhi_epi32, _mm512_unpacklo_epi64, _mm512_unpackhi_epi64
}
