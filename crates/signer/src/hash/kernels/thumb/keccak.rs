//! Keccak over the rounds of `keccak.s`. A lane is held as its even and its odd bits, so that
//! rotating it is rotating two words of 32 bits.

use core::arch::naked_asm;

use crate::hash::kernels::{
    first,
    keccak::{IOTA, Keccak},
    vector::{Register, Word},
};

/// `result` must have room for 25 lanes if it is to be `whole`, and else for four.
// SAFETY: it keeps the calling convention, and touches only its arguments and its own frame.
#[unsafe(naked)]
unsafe extern "C" fn rounds(
    state: *const Lane,
    result: *mut Lane,
    constants: &[Lane; 24],
    whole: bool,
) {
    naked_asm!(include_str!("keccak.s"), options(raw));
}

static CONSTANTS: [Lane; 24] = {
    let (mut lanes, mut round) = ([Lane::new(0); 24], 0);
    while round < 24 {
        lanes[round] = Lane::new(IOTA[round]);
        round += 1;
    }
    lanes
};

/// The first lanes of the last result.
pub struct Interleaved([Lane; 4]);

impl Keccak for Interleaved {
    type V = Lane;

    fn new() -> Self {
        Self([Lane::splat(0); 4])
    }

    fn permute(&mut self, state: &mut [Lane; 25]) {
        let state = state.as_mut_ptr();
        // SAFETY: there are 25 lanes, and all are read before any is written.
        unsafe { rounds(state, state, &CONSTANTS, true) }
    }

    fn head(&mut self, state: &[Lane; 25]) -> &[Lane] {
        // SAFETY: it reads 25 lanes and writes four.
        unsafe { rounds(state.as_ptr(), self.0.as_mut_ptr(), &CONSTANTS, false) };
        &self.0
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Lane {
    even: u32,
    odd: u32,
}

impl Lane {
    #[inline(always)]
    const fn new(word: u64) -> Self {
        let (low, high) = (unzip(word as u32), unzip((word >> 32) as u32));
        Self {
            even: low & 0xffff | high << 16,
            odd: low >> 16 | high & 0xffff_0000,
        }
    }

    #[inline(always)]
    fn word(self) -> u64 {
        let low = zip(self.even & 0xffff | self.odd << 16);
        let high = zip(self.even >> 16 | self.odd & 0xffff_0000);
        u64::from(high) << 32 | u64::from(low)
    }
}

/// Moves the even bits to the low half, and the odd bits to the high half.
#[inline]
const fn unzip(word: u32) -> u32 {
    let word = swap_bits(swap_bits(word, 0x2222_2222, 1), 0x0c0c_0c0c, 2);
    swap_bits(swap_bits(word, 0x00f0_00f0, 4), 0x0000_ff00, 8)
}

#[inline]
const fn zip(word: u32) -> u32 {
    let word = swap_bits(swap_bits(word, 0x0000_ff00, 8), 0x00f0_00f0, 4);
    swap_bits(swap_bits(word, 0x0c0c_0c0c, 2), 0x2222_2222, 1)
}

/// Swaps the bits in `mask` with those `distance` above them.
#[inline(always)]
const fn swap_bits(word: u32, mask: u32, distance: u32) -> u32 {
    let differing = (word ^ word >> distance) & mask;
    word ^ differing ^ differing << distance
}

#[rustfmt::skip]
impl Register for Lane {
    const LANES: usize = 1;

    #[inline(always)] fn apart<T>(work: impl FnOnce() -> T) -> T { work() }
    #[inline(always)] fn load(bytes: &[u8]) -> Self { Self::new(u64::from_le_bytes(first(bytes))) }
    #[inline(always)] fn store(self, bytes: &mut [u8]) { bytes.as_chunks_mut().0[0] = self.word().to_le_bytes() }
}

impl Word for Lane {
    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self::new(word)
    }

    fn xor(self, other: Self) -> Self {
        Self {
            even: self.even ^ other.even,
            odd: self.odd ^ other.odd,
        }
    }
}
