//! What the kernels share. Loads and stores take values, not pointers, and so need no `unsafe`.

use std::arch::x86_64::*;

pub(super) use super::super::unroll::unroll;

#[inline]
#[target_feature(enable = "avx2")]
pub fn load256(words: [u64; 4]) -> __m256i {
    _mm256_set_epi64x(
        words[3] as i64,
        words[2] as i64,
        words[1] as i64,
        words[0] as i64,
    )
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn store256(vector: __m256i) -> [u64; 4] {
    [
        _mm256_extract_epi64::<0>(vector) as u64,
        _mm256_extract_epi64::<1>(vector) as u64,
        _mm256_extract_epi64::<2>(vector) as u64,
        _mm256_extract_epi64::<3>(vector) as u64,
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn rotate_left(words: __m256i, bits: i32) -> __m256i {
    _mm256_or_si256(
        _mm256_sll_epi64(words, _mm_cvtsi32_si128(bits)),
        _mm256_srl_epi64(words, _mm_cvtsi32_si128(64 - bits)),
    )
}

/// Gives the caller a 32-byte aligned frame. Else half of its spills can straddle two cache lines.
#[inline(always)]
pub fn align_stack() {
    std::hint::black_box(&mut super::super::Words::default());
}
