//! The primitives under the hash functions, and the choice of code for each.
//!
//! `portable` calls RustCrypto and runs everywhere. The other kernels are safe Rust too, but only
//! for a CPU that has their instructions, so calling them takes the `unsafe` of `x86::detect`.
//!
//! The `keccak` crate has AVX2 lanes too from version 0.2, but it transposes the states on every
//! call and computes all 25 words, which makes a step along a chain about a third slower.

#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "wasm32", target_feature = "simd128")
))]
mod keccak_round;
mod portable;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "wasm32", target_feature = "simd128")
))]
mod unroll;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::{array::from_fn, ops::BitXor};

use super::{Address, LANES, Node};

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
pub use portable::sha256;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub use wasm::sha256;

/// The same 64-bit word of each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Words(pub [u64; LANES]);

impl BitXor for Words {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] ^ other.0[lane]))
    }
}

pub type KeccakState = [Words; 25];

/// The 40 AES round keys of Haraka.
pub type HarakaKeys = [[u64; 2]; 40];

/// Takes the state after the block of PK.seed, n, the addresses, the steps and the values.
pub type Sha256Chains = fn(&[u32; 8], usize, &[Address], usize, &mut [Node]);

/// [`sha256`] is not a choice at run time: the `sha2` crate picks SHA-NI by itself.
#[derive(Clone, Copy)]
pub struct Kernels {
    /// Keccak-f\[1600\] on the given number of lanes. The others may be left in any state.
    pub keccak: fn(&mut KeccakState, usize),
    /// The first four words that `keccak` gives, which cost less than all.
    pub keccak_head: fn(&KeccakState, usize) -> [Words; 4],
    /// Steps along SHA-256 chains with no masks, where that is faster than block by block.
    pub sha256_chains: Option<Sha256Chains>,
    /// Compresses a block into each state. The blocks start the given number of bytes apart.
    pub sha512: fn(&mut [[u64; 8]], &[u8], usize),
    /// The Haraka-512 permutation of each state.
    pub haraka_permute: fn(&HarakaKeys, &mut [[Node; 2]]),
    /// Steps along Haraka chains.
    pub haraka_chains: fn(&HarakaKeys, HarakaWalk, &[Address], &mut [Node]),
}

/// How to walk a Haraka chain.
#[derive(Clone, Copy)]
pub struct HarakaWalk {
    pub steps: usize,
    /// Whether to XOR Haraka-256(ADRS) into each input.
    pub masked: bool,
    /// Ones in the first n bytes.
    pub keep: Node,
}

impl Kernels {
    /// Every choice that this CPU runs, from the portable to the fastest.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut, reason = "other CPUs have one choice")]
        let mut found = vec![Self::PORTABLE];
        #[cfg(target_arch = "x86_64")]
        x86::detect(Self::PORTABLE, &mut found);
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        found.push(Self::WASM);
        found
    }

    pub fn fastest() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }
}
