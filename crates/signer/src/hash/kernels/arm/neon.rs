//! Vectors of 128 bits, with and without the extensions.

use core::{arch::aarch64::*, mem::transmute};

use super::super::{
    first,
    vector::{Vector, Word, operations, register},
};

// SAFETY, for each block in this file: `detect` has found the features of the type.

macro_rules! words_32 {
    ($name:ident, $features:literal) => {
        #[derive(Clone, Copy)]
        pub struct $name(pub(super) uint32x4_t);

        register!([] $name, lanes: 4, needs: $features);

        impl Word for $name {
            #[inline(always)]
            fn splat(word: u64) -> Self {
                Self(unsafe { vdupq_n_u32(word as u32) })
            }

            operations! {
                xor(a, b) => veorq_u32(a, b);
            }
        }

        impl Vector for $name {
            const BITS: u32 = 32;

            operations! {
                and(a, b) => vandq_u32(a, b);
                not_and(a, b) => vbicq_u32(b, a);
                add(a, b) => vaddq_u32(a, b);
                shift_left(a; bits) => vshlq_u32(a, vdupq_n_s32(bits as i32));
                shift_right(a; bits) => vshlq_u32(a, vdupq_n_s32(-(bits as i32)));
                // As a sum, the second shift and the joining are one instruction.
                rotate_right(a; bits) =>
                    vaddq_u32(Self(a).shift_left(32 - bits).0, Self(a).shift_right(bits).0);
                choose(a, b, c) => vbslq_u32(a, b, c);
                majority(a, b, c) => vbslq_u32(veorq_u32(a, b), c, b);
            }
        }
    };
}

macro_rules! words_64 {
    ($name:ident, $features:literal, $($more:tt)*) => {
        #[derive(Clone, Copy)]
        pub struct $name(pub(super) uint64x2_t);

        register!([] $name, lanes: 2, needs: $features);

        impl Word for $name {
            #[inline(always)]
            fn splat(word: u64) -> Self {
                Self(unsafe { vdupq_n_u64(word) })
            }

            operations! {
                xor(a, b) => veorq_u64(a, b);
            }
        }

        impl Vector for $name {
            const BITS: u32 = 64;

            operations! {
                and(a, b) => vandq_u64(a, b);
                not_and(a, b) => vbicq_u64(b, a);
                add(a, b) => vaddq_u64(a, b);
                shift_left(a; bits) => vshlq_u64(a, vdupq_n_s64(bits.into()));
                shift_right(a; bits) => vshlq_u64(a, vdupq_n_s64(-i64::from(bits)));
                rotate_right(a; bits) =>
                    vorrq_u64(Self(a).shift_left(64 - bits).0, Self(a).shift_right(bits).0);
                choose(a, b, c) => vbslq_u64(a, b, c);
                majority(a, b, c) => vbslq_u64(veorq_u64(a, b), c, b);
                $($more)*
            }

            #[inline(always)]
            fn load_halves(bytes: &[u8]) -> Self {
                Self(unsafe { vmovl_u32(transmute::<[u8; 8], uint32x2_t>(first(bytes))) })
            }

            #[inline(always)]
            fn store_halves(self, bytes: &mut [u8]) {
                let halves = unsafe { transmute::<uint32x2_t, [u8; 8]>(vmovn_u64(self.0)) };
                bytes[..8].copy_from_slice(&halves);
            }
        }
    };
}

words_32!(Neon32, "neon");
words_32!(Sha2Neon, "sha2");
words_64!(Neon64, "neon",);
// The compiler finds RAX1 and XAR by itself, in a rotation before or after an XOR.
words_64! {
    Sha3Neon, "sha3",
    xor3(a, b, c) => veor3q_u64(a, b, c);
    chi(a, b, c) => vbcaxq_u64(a, c, b);
}
