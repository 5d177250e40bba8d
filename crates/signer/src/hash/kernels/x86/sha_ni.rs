//! The SHA extensions. They have no AVX encoding, so all around them keeps to SSE.

use core::arch::{asm, x86_64::*};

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

    // The compiler keeps assembly in its order. It would move intrinsics far apart in some builds,
    // and then run out of registers.

    #[inline(always)]
    fn next_words([mut a, b, c, d]: [Self; 4]) -> Self {
        unsafe {
            asm!(
                "sha256msg1 {a}, {b}",
                "paddd {a}, {back7}",
                "sha256msg2 {a}, {d}",
                a = inout(xmm_reg) a.0,
                b = in(xmm_reg) b.0,
                back7 = in(xmm_reg) _mm_alignr_epi8::<4>(d.0, c.0),
                d = in(xmm_reg) d.0,
                options(nomem, nostack, preserves_flags),
            );
        }
        a
    }

    #[inline(always)]
    fn four_rounds([mut abef, mut cdgh]: [Self; 2], input: Self) -> [Self; 2] {
        // After two rounds, the old a, b, e and f are the new c, d, g and h.
        unsafe {
            asm!(
                "sha256rnds2 {cdgh}, {abef}",
                "pshufd xmm0, xmm0, 0xee",
                "sha256rnds2 {abef}, {cdgh}",
                abef = inout(xmm_reg) abef.0,
                cdgh = inout(xmm_reg) cdgh.0,
                inout("xmm0") input.0 => _,
                options(nomem, nostack, preserves_flags),
            );
        }
        [abef, cdgh]
    }
}
