//! Vectors of 128 bits, as words and as a block of AES.

use core::arch::wasm32::*;

use super::{
    super::{
        first,
        vector::{Blocks, Vector, Word, operations, register},
    },
    aes::TABLES,
};

#[derive(Clone, Copy)]
pub struct Simd<const BITS: u32>(v128);

register!([const BITS: u32] Simd<BITS>, lanes: 128 / BITS as usize);

impl<const BITS: u32> Word for Simd<BITS> {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(if BITS == 32 {
            u32x4_splat(word as u32)
        } else {
            u64x2_splat(word)
        })
    }

    operations! {
        xor(a, b) => v128_xor(a, b);
    }
}

impl<const BITS: u32> Vector for Simd<BITS> {
    const BITS: u32 = BITS;

    operations! {
        and(a, b) => v128_and(a, b);
        not_and(a, b) => v128_andnot(b, a);
        add(a, b) => if BITS == 32 { u32x4_add(a, b) } else { u64x2_add(a, b) };
        shift_left(a; bits) => if BITS == 32 { u32x4_shl(a, bits) } else { u64x2_shl(a, bits) };
        shift_right(a; bits) => if BITS == 32 { u32x4_shr(a, bits) } else { u64x2_shr(a, bits) };
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        Self(u64x2_extend_low_u32x4(u64x2_splat(u64::from_le_bytes(
            first(bytes),
        ))))
    }

    #[inline(always)]
    fn store_halves(self, bytes: &mut [u8]) {
        let halves = u64x2_extract_lane::<0>(u32x4_shuffle::<0, 2, 0, 2>(self.0, self.0));
        bytes[..8].copy_from_slice(&halves.to_le_bytes());
    }
}

#[derive(Clone, Copy)]
pub struct Block(v128);

register!([] Block, lanes: 1);

impl Blocks for Block {
    #[inline(always)]
    fn splat([low, high]: [u64; 2]) -> Self {
        Self(u64x2(low, high))
    }

    operations! {
        xor(a, b) => v128_xor(a, b);
        and(a, b) => v128_and(a, b);
        low_columns(a, b) => u32x4_shuffle::<0, 4, 1, 5>(a, b);
        high_columns(a, b) => u32x4_shuffle::<2, 6, 3, 7>(a, b);
        low_halves(a, b) => u64x2_shuffle::<0, 2>(a, b);
        high_halves(a, b) => u64x2_shuffle::<1, 3>(a, b);
    }

    #[inline(always)]
    fn two_rounds<const N: usize>(blocks: &mut [Self; N], keys: &[[u64; 2]]) {
        let tables = core::hint::black_box(&TABLES);
        for keys in keys.as_chunks::<N>().0 {
            for (block, &key) in blocks.iter_mut().zip(keys) {
                block.0 = tables.round(block.0, Self::splat(key).0);
            }
        }
    }
}
