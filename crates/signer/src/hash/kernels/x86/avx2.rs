//! Vectors of 256 bits.

use core::arch::{asm, x86_64::*};

use super::super::{
    first,
    keccak_sliced::Shuffle,
    vector::{Vector, Word, operations, register},
};

#[derive(Clone, Copy)]
pub struct Avx2<const BITS: u32>(__m256i);

register!([const BITS: u32] Avx2<BITS>, lanes: 256 / BITS as usize, needs: "avx2");

// SAFETY, for each block in this file: `detect` has found AVX2.

impl<const BITS: u32> Word for Avx2<BITS> {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(match BITS {
            32 => unsafe { _mm256_set1_epi32(word as i32) },
            _ => unsafe { _mm256_set1_epi64x(word as i64) },
        })
    }

    operations! {
        xor(a, b) => _mm256_xor_si256(a, b);
    }
}

impl<const BITS: u32> Vector for Avx2<BITS> {
    const BITS: u32 = BITS;

    operations! {
        and(a, b) => _mm256_and_si256(a, b);
        not_and(a, b) => _mm256_andnot_si256(a, b);
        add(a, b) => if BITS == 32 { _mm256_add_epi32(a, b) } else { _mm256_add_epi64(a, b) };
        shift_left(a; bits) => match BITS {
            32 => _mm256_sllv_epi32(a, Self::splat(bits.into()).0),
            _ => _mm256_sllv_epi64(a, Self::splat(bits.into()).0),
        };
        shift_right(a; bits) => match BITS {
            32 => _mm256_srlv_epi32(a, Self::splat(bits.into()).0),
            _ => _mm256_srlv_epi64(a, Self::splat(bits.into()).0),
        };
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        Self(unsafe {
            _mm256_cvtepu32_epi64(core::mem::transmute::<[u8; 16], __m128i>(first(bytes)))
        })
    }

    #[inline(always)]
    fn store_halves(self, bytes: &mut [u8]) {
        bytes[..16].copy_from_slice(&unsafe {
            let halves =
                _mm256_permutevar8x32_epi32(self.0, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
            core::mem::transmute::<__m128i, [u8; 16]>(_mm256_castsi256_si128(halves))
        });
    }
}

impl Shuffle for Avx2<64> {
    #[inline(always)]
    fn shuffle(self, from: [u8; 16]) -> Self {
        Self(unsafe {
            let from = core::mem::transmute::<[[u8; 16]; 2], __m256i>([from; 2]);
            _mm256_shuffle_epi8(self.0, from)
        })
    }

    #[inline(always)]
    fn settled(self) -> Self {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn in_register(mut value: __m256i) -> __m256i {
            // SAFETY: it has no instruction.
            unsafe {
                asm!("/* {} */", inout(ymm_reg) value, options(nomem, nostack, preserves_flags))
            };
            value
        }
        Self(unsafe { in_register(self.0) })
    }
}
