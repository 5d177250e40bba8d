//! Kernels for any CPU, over RustCrypto's constant-time primitives. Tests compare all others
//! with these.

use core::array::from_fn;

#[cfg(feature = "family-haraka")]
use super::HarakaKernel;
use super::{
    Kernel, Kernels, LANES, first,
    keccak::Keccak,
    sha2_rounds::Compress,
    vector::{Blocks, Register, Vector, Word},
};

impl Kernels {
    pub const PORTABLE: Self = Self {
        #[cfg(feature = "family-shake")]
        shake: Kernel::shake::<KeccakCrate>("portable"),
        #[cfg(feature = "family-sha2")]
        sha256: Kernel::sha2::<Sha2Crate<32>>("portable"),
        #[cfg(feature = "family-sha2")]
        sha512: Kernel::sha2::<Sha2Crate<64>>("portable"),
        #[cfg(feature = "family-haraka")]
        haraka: HarakaKernel::new::<Columns>("portable"),
    };
}

/// A vector of one lane.
#[derive(Clone, Copy)]
pub struct Scalar<const BITS: u32>(pub u64);

impl<const BITS: u32> Register for Scalar<BITS> {
    const LANES: usize = 1;

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline]
    fn load(bytes: &[u8]) -> Self {
        match BITS {
            32 => Self::load_halves(bytes),
            _ => Self(u64::from_le_bytes(first(bytes))),
        }
    }

    #[inline]
    fn store(self, bytes: &mut [u8]) {
        let size = BITS as usize / 8;
        bytes[..size].copy_from_slice(&self.0.to_le_bytes()[..size]);
    }
}

#[rustfmt::skip]
impl<const BITS: u32> Word for Scalar<BITS> {
    fn splat(word: u64) -> Self { Self(word & (u64::MAX >> (64 - BITS))) }
    fn xor(self, other: Self) -> Self { Self(self.0 ^ other.0) }
}

#[rustfmt::skip]
impl<const BITS: u32> Vector for Scalar<BITS> {
    const BITS: u32 = BITS;

    fn and(self, other: Self) -> Self { Self(self.0 & other.0) }
    fn not_and(self, other: Self) -> Self { Self(!self.0 & other.0) }
    fn add(self, other: Self) -> Self { Self::splat(self.0.wrapping_add(other.0)) }
    fn shift_left(self, bits: u32) -> Self { Self::splat(self.0 << bits) }
    fn shift_right(self, bits: u32) -> Self { Self(self.0 >> bits) }
    fn load_halves(bytes: &[u8]) -> Self { Self(u32::from_le_bytes(first(bytes)).into()) }
    fn store_halves(self, bytes: &mut [u8]) { Scalar::<32>(self.0).store(bytes) }
}

/// The `keccak` crate, and the last state that it gave.
struct KeccakCrate([Scalar<64>; 25]);

impl Keccak for KeccakCrate {
    type V = Scalar<64>;

    fn new() -> Self {
        Self([Scalar(0); 25])
    }

    fn permute(&mut self, state: &mut [Self::V; 25]) {
        self.head(state);
        *state = self.0;
    }

    #[inline(never)]
    fn head(&mut self, state: &[Self::V; 25]) -> &[Self::V] {
        let mut words = state.map(|word| word.0);
        keccak::f1600(&mut words);
        self.0 = words.map(Scalar);
        &self.0[..4]
    }
}

/// The `sha2` crate, on words of `BITS` bits.
pub struct Sha2Crate<const BITS: u32>;

impl<const BITS: u32> Compress for Sha2Crate<BITS> {
    type V = Scalar<BITS>;

    #[inline(never)]
    fn compress(state: &mut [Self::V; 8], block: &[Self::V; 16]) {
        if BITS == 32 {
            let mut words = state.map(|word| word.0 as u32);
            let bytes = block.map(|word| (word.0 as u32).to_be_bytes());
            sha2::compress256(
                &mut words,
                core::slice::from_ref(bytes.as_flattened().into()),
            );
            *state = words.map(|word| Scalar(word.into()));
        } else {
            let mut words = state.map(|word| word.0);
            let bytes = block.map(|word| word.0.to_be_bytes());
            sha2::compress512(
                &mut words,
                core::slice::from_ref(bytes.as_flattened().into()),
            );
            *state = words.map(Scalar);
        }
    }
}

/// The four columns of a block, in two lanes if a group has them. AES in software costs the same
/// for one block as for several, and two states of Haraka-512 are the eight that the `aes` crate takes.
#[derive(Clone, Copy)]
struct Columns([u32; 4 * BLOCK_LANES]);

const BLOCK_LANES: usize = if LANES > 1 { 2 } else { 1 };

impl Columns {
    /// For each lane, these of the four columns of `self` and then the four of `other`.
    #[inline(always)]
    fn pick(self, other: Self, columns: [usize; 4]) -> Self {
        Self(from_fn(|i| {
            [self, other][columns[i % 4] / 4].0[i / 4 * 4 + columns[i % 4] % 4]
        }))
    }
}

impl Register for Columns {
    const LANES: usize = BLOCK_LANES;

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    fn load(bytes: &[u8]) -> Self {
        Self(from_fn(|i| u32::from_le_bytes(first(&bytes[4 * i..]))))
    }

    fn store(self, bytes: &mut [u8]) {
        bytes[..16 * BLOCK_LANES].copy_from_slice(self.0.map(u32::to_le_bytes).as_flattened());
    }
}

#[rustfmt::skip]
impl Blocks for Columns {
    fn splat(block: [u64; 2]) -> Self { Self(from_fn(|i| (block[i / 2 % 2] >> (i % 2 * 32)) as u32)) }
    fn xor(self, other: Self) -> Self { Self(from_fn(|i| self.0[i] ^ other.0[i])) }
    fn and(self, other: Self) -> Self { Self(from_fn(|i| self.0[i] & other.0[i])) }
    fn low_columns(self, other: Self) -> Self { self.pick(other, [0, 4, 1, 5]) }
    fn high_columns(self, other: Self) -> Self { self.pick(other, [2, 6, 3, 7]) }
    fn low_halves(self, other: Self) -> Self { self.pick(other, [0, 1, 4, 5]) }
    fn high_halves(self, other: Self) -> Self { self.pick(other, [2, 3, 6, 7]) }

    #[inline(never)]
    fn two_rounds<const N: usize>(blocks: &mut [Self; N], keys: &[[u64; 2]]) {
        let mut state = eight_blocks(blocks);
        for keys in keys.as_chunks::<N>().0 {
            aes::hazmat::cipher_round_par(&mut state, &eight_blocks(&keys.map(Self::splat)));
        }
        for (block, pair) in blocks.iter_mut().zip(state.chunks(2)) {
            *block = Self::load([pair[0], pair[1]].map(<[u8; 16]>::from).as_flattened());
        }
    }
}

fn eight_blocks(columns: &[Columns]) -> aes::Block8 {
    let mut bytes = [[0; 16]; 8];
    for (columns, pair) in columns.iter().zip(bytes.chunks_mut(2)) {
        columns.store(pair.as_flattened_mut());
    }
    bytes.map(aes::Block::from).into()
}
