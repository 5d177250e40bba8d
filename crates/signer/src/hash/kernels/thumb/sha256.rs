//! SHA-256 over the rounds of `sha256.s`.

use core::arch::naked_asm;

use crate::{
    hash::kernels::{
        Batch, first,
        sha2::{self, ADDRESS, Sha2Key},
        sha2_rounds::{Compress, K256},
        vector::{Register, Vector, Word},
    },
    sets::MAX_N,
};

/// The words of input that fit one block after ADRSc.
const MOST_WORDS: usize = 8;

#[repr(u32)]
enum Rounds {
    FirstFour = 0,
    OtherSixty = 1,
    All = 2,
}

// SAFETY: it keeps the calling convention, and touches only its arguments and its own frame.
#[unsafe(naked)]
extern "C" fn rounds(
    working: &mut [Word32; 8],
    block: &[Word32; 16],
    constants: &[u32; 64],
    which: Rounds,
) {
    naked_asm!(include_str!("sha256.s"), options(raw));
}

static CONSTANTS: [u32; 64] = K256;

pub struct Sha256;

impl Compress for Sha256 {
    type V = Word32;

    #[inline(never)]
    fn compress(state: &mut [Word32; 8], block: &[Word32; 16]) {
        let mut working = *state;
        rounds(&mut working, block, &CONSTANTS, Rounds::All);
        for (word, added) in state.iter_mut().zip(working) {
            *word = word.add(added);
        }
    }
}

pub fn run(key: &Sha2Key, batch: Batch) {
    if batch.is_masked() || batch.share() * key.n > 4 * MOST_WORDS {
        any_length(key, batch);
    } else {
        one_block(key, batch);
    }
}

// This and the next have frames of their own, so that only one is on the stack.
#[inline(never)]
fn any_length(key: &Sha2Key, batch: Batch) {
    sha2::any_length::<Sha256>(key, batch);
}

/// Nearly all the work of the simple sets. The first four words of the block stay the same through
/// the batch, and so do their rounds.
#[inline(never)]
fn one_block(key: &Sha2Key, batch: Batch) {
    let words = key.n.clamp(16, MAX_N) / 4;
    let address = sha2::compressed::<Word32>(batch.addresses, 0);
    let mut block = [Word32(0); 16];
    block[..4].copy_from_slice(&address[..4]);
    block[15] = Word32(8 * (64 + ADDRESS + batch.share() * key.n) as u32);
    let mut after_four = key.seeded.map(Word32::splat);
    rounds(&mut after_four, &block, &CONSTANTS, Rounds::FirstFour);

    for output in 0..batch.out.len() {
        let [.., place, mut carried] = sha2::moved(address, batch.along.position(output));
        block[4] = place;
        let mut at = 5;
        for node in batch.input(output) {
            for (i, slot) in block[at..][..words].iter_mut().enumerate() {
                let word = Word32::load(node.at(4, i, 0, 1));
                *slot = carried.xor(word.shift_right(16));
                carried = word.shift_left(16);
            }
            at += words;
        }
        block[at] = carried.xor(Word32(0x8000));

        let mut working = after_four;
        rounds(&mut working, &block, &CONSTANTS, Rounds::OtherSixty);
        let out = &mut batch.out[output];
        for (i, word) in working[..words].iter().enumerate() {
            let sum = word.add(Word32::splat(key.seeded[i]));
            sum.store(out.at_mut(4, i, 0, 1));
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Word32(u32);

#[rustfmt::skip]
impl Register for Word32 {
    const LANES: usize = 1;

    #[inline(always)] fn apart<T>(work: impl FnOnce() -> T) -> T { work() }
    #[inline(always)] fn load(bytes: &[u8]) -> Self { Self(u32::from_le_bytes(first(bytes))) }
    #[inline(always)] fn store(self, bytes: &mut [u8]) { bytes.as_chunks_mut().0[0] = self.0.to_le_bytes() }
}

#[rustfmt::skip]
impl Word for Word32 {
    fn splat(word: u64) -> Self { Self(word as u32) }
    fn xor(self, other: Self) -> Self { Self(self.0 ^ other.0) }
}

#[rustfmt::skip]
impl Vector for Word32 {
    const BITS: u32 = 32;

    fn and(self, other: Self) -> Self { Self(self.0 & other.0) }
    fn not_and(self, other: Self) -> Self { Self(!self.0 & other.0) }
    fn add(self, other: Self) -> Self { Self(self.0.wrapping_add(other.0)) }
    fn shift_left(self, bits: u32) -> Self { Self(self.0 << bits) }
    fn shift_right(self, bits: u32) -> Self { Self(self.0 >> bits) }
}
