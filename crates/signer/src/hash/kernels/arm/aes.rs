//! The instructions for AES.

use core::{arch::aarch64::*, mem::transmute};

use super::super::vector::{Blocks, operations, register};

#[derive(Clone, Copy)]
pub struct Aes(uint32x4_t);

register!([] Aes, lanes: 1, needs: "aes");

// SAFETY, for each block: `detect` has found the instructions.
impl Blocks for Aes {
    #[inline(always)]
    fn splat(block: [u64; 2]) -> Self {
        Self(unsafe { transmute::<[u64; 2], uint32x4_t>(block) })
    }

    operations! {
        xor(a, b) => veorq_u32(a, b);
        and(a, b) => vandq_u32(a, b);
        low_columns(a, b) => vzip1q_u32(a, b);
        high_columns(a, b) => vzip2q_u32(a, b);
        low_halves(a, b) => vcombine_u32(vget_low_u32(a), vget_low_u32(b));
        high_halves(a, b) => vcombine_u32(vget_high_u32(a), vget_high_u32(b));
    }

    #[inline(always)]
    fn two_rounds<const N: usize>(blocks: &mut [Self; N], keys: &[[u64; 2]]) {
        // ARM's round adds its key first, and Haraka's last.
        for i in 0..N {
            let once = blocks[i].round(Self::splat([0; 2]));
            blocks[i] = once
                .round(Self::splat(keys[i]))
                .xor(Self::splat(keys[N + i]));
        }
    }
}

impl Aes {
    operations! {
        round(block, key) => vreinterpretq_u32_u8(vaesmcq_u8(vaeseq_u8(
            vreinterpretq_u8_u32(block),
            vreinterpretq_u8_u32(key),
        )));
    }
}
