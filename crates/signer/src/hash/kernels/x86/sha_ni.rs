//! The SHA extensions. They have no AVX encoding, so all around them keeps to SSE.

use std::arch::x86_64::*;

use super::super::{
    sha256_streams::Sha256Unit,
    vector::{Vector, Word, operations, register},
};

#[derive(Clone, Copy)]
pub struct ShaNi(__m128i);

register!([] ShaNi, lanes: 4, needs: "sha,ssse3");

// SAFETY, for each block in this file: `detect` has found the SHA extensions and SSSE3.

impl Word for ShaNi {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(unsafe { _mm_set1_epi32(word as i32) })
    }

    operations! {
        xor(a, b) => _mm_xor_si128(a, b);
    }
}

impl Vector for ShaNi {
    const BITS: u32 = 32;

    operations! {
        and(a, b) => _mm_and_si128(a, b);
        not_and(a, b) => _mm_andnot_si128(a, b);
        add(a, b) => _mm_add_epi32(a, b);
        shift_left(a; bits) => _mm_sll_epi32(a, _mm_cvtsi32_si128(bits as i32));
        shift_right(a; bits) => _mm_srl_epi32(a, _mm_cvtsi32_si128(bits as i32));
    }
}

impl Sha256Unit for ShaNi {
    const STATE: [[usize; 4]; 2] = [[5, 4, 1, 0], [7, 6, 3, 2]];

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        unsafe {
            let (ab_low, ab_high) = (_mm_unpacklo_epi32(a.0, b.0), _mm_unpackhi_epi32(a.0, b.0));
            let (cd_low, cd_high) = (_mm_unpacklo_epi32(c.0, d.0), _mm_unpackhi_epi32(c.0, d.0));
            [
                Self(_mm_unpacklo_epi64(ab_low, cd_low)),
                Self(_mm_unpackhi_epi64(ab_low, cd_low)),
                Self(_mm_unpacklo_epi64(ab_high, cd_high)),
                Self(_mm_unpackhi_epi64(ab_high, cd_high)),
            ]
        }
    }

    #[inline(always)]
    fn next_words([a, b, c, d]: [Self; 4]) -> Self {
        Self(unsafe {
            let sum = _mm_add_epi32(
                _mm_sha256msg1_epu32(a.0, b.0),
                _mm_alignr_epi8::<4>(d.0, c.0),
            );
            _mm_sha256msg2_epu32(sum, d.0)
        })
    }

    #[inline(always)]
    fn four_rounds([abef, cdgh]: [Self; 2], input: Self) -> [Self; 2] {
        unsafe {
            // After two rounds, the old a, b, e and f are the new c, d, g and h.
            let middle = _mm_sha256rnds2_epu32(cdgh.0, abef.0, input.0);
            let last = _mm_sha256rnds2_epu32(abef.0, middle, _mm_unpackhi_epi64(input.0, input.0));
            [Self(last), Self(middle)]
        }
    }
}
