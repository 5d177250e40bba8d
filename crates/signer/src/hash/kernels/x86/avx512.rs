//! Vectors of 512 bits, which rotate and compute any function of three bits in one instruction.

use core::arch::x86_64::*;

use super::super::{
    first,
    vector::{Vector, Word, operations, register},
};

#[derive(Clone, Copy)]
pub struct Avx512<const BITS: u32>(__m512i);

register!([const BITS: u32] Avx512<BITS>, lanes: 512 / BITS as usize, needs: "avx512f");

/// The truth tables of the three operands. An expression in them is its own table.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

// SAFETY, for each block in this file: `detect` has found AVX-512F.

impl<const BITS: u32> Word for Avx512<BITS> {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(match BITS {
            32 => unsafe { _mm512_set1_epi32(word as i32) },
            _ => unsafe { _mm512_set1_epi64(word as i64) },
        })
    }

    operations! {
        xor(a, b) => _mm512_xor_si512(a, b);
    }
}

impl<const BITS: u32> Vector for Avx512<BITS> {
    const BITS: u32 = BITS;

    operations! {
        and(a, b) => _mm512_and_si512(a, b);
        not_and(a, b) => _mm512_andnot_si512(a, b);
        add(a, b) => if BITS == 32 { _mm512_add_epi32(a, b) } else { _mm512_add_epi64(a, b) };
        shift_left(a; bits) => match BITS {
            32 => _mm512_sllv_epi32(a, Self::splat(bits.into()).0),
            _ => _mm512_sllv_epi64(a, Self::splat(bits.into()).0),
        };
        shift_right(a; bits) => match BITS {
            32 => _mm512_srlv_epi32(a, Self::splat(bits.into()).0),
            _ => _mm512_srlv_epi64(a, Self::splat(bits.into()).0),
        };
        rotate_right(a; bits) => match BITS {
            32 => _mm512_rorv_epi32(a, Self::splat(bits.into()).0),
            _ => _mm512_rorv_epi64(a, Self::splat(bits.into()).0),
        };
        xor3(a, b, c) => _mm512_ternarylogic_epi32::<{ A ^ B ^ C }>(a, b, c);
        theta(a, b, c) => _mm512_ternarylogic_epi32::<{ A ^ B ^ C }>(a, b, c);
        chi(a, b, c) => _mm512_ternarylogic_epi32::<{ A ^ (!B & C) }>(a, b, c);
        choose(a, b, c) => _mm512_ternarylogic_epi32::<{ (A & B) | (!A & C) }>(a, b, c);
        majority(a, b, c) => _mm512_ternarylogic_epi32::<{ (A & B) | (C & (A | B)) }>(a, b, c);
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        Self(unsafe {
            _mm512_cvtepu32_epi64(core::mem::transmute::<[u8; 32], __m256i>(first(bytes)))
        })
    }

    #[inline(always)]
    fn store_halves(self, bytes: &mut [u8]) {
        let halves =
            unsafe { core::mem::transmute::<__m256i, [u8; 32]>(_mm512_cvtepi64_epi32(self.0)) };
        bytes[..32].copy_from_slice(&halves);
    }
}
