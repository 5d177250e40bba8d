//! The kernels that compute batches of hash calls, and the choice among them.
//!
//! `shake`, `sha2` and `haraka` lay out the messages, and `keccak`, `keccak_sliced`, `sha2_rounds`
//! and `sha256_streams` compute the primitives, all over the traits of `vector`. A module for each
//! architecture implements those traits, and holds all of the kernels' `unsafe`.

#![cfg_attr(
    not(any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_endian = "little")
    )),
    allow(dead_code, reason = "other CPUs use only some of the primitives")
)]

#[cfg(not(all(target_arch = "arm", target_os = "none", target_endian = "little")))]
pub mod crate_bytes;
#[cfg(feature = "family-haraka")]
mod haraka;
mod keccak;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod keccak_sliced;
mod portable;
mod sha2;
mod sha256_streams;
mod sha2_rounds;
mod shake;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod twice;
mod unroll;
mod vector;

#[cfg(all(feature = "std", target_arch = "aarch64", target_endian = "little"))]
#[allow(unsafe_code)]
mod arm;
#[cfg(all(target_arch = "arm", target_os = "none", target_endian = "little"))]
#[allow(unsafe_code)]
mod thumb;
#[cfg(all(feature = "std", target_arch = "wasm32", target_feature = "simd128"))]
#[allow(unsafe_code)]
mod wasm;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[allow(unsafe_code)]
mod x86;

// What needs no question to the CPU: the key's own hashes, the message's, and all without `std`.
core::cfg_select! {
    all(target_arch = "arm", target_os = "none", target_endian = "little") => {
        pub use thumb::bytes;
        use thumb::{KERNELS as PLAIN, Sha256, Sha512};
    }
    _ => {
        pub use crate_bytes as bytes;
        #[cfg(not(feature = "std"))]
        const PLAIN: Kernels = Kernels::PORTABLE;
        type Sha256 = portable::Sha2Crate<32>;
        type Sha512 = portable::Sha2Crate<64>;
    }
}

#[cfg(feature = "family-haraka")]
pub use self::haraka::{HarakaKey, haraka_padding};
use self::{
    keccak::Keccak,
    sha2_rounds::Compress,
    vector::{Blocks, Register},
};
pub use self::{sha2::Sha2Key, shake::ShakeKey};
use super::{AddressGroup, Batch, Group, Inputs, LANES, Lanes, Node, group::first};

/// Fewer lanes than this would spend too much on setting up each batch.
const MIN_WIDTH: usize = 4;

/// One way to compute batches under a key of type `K`.
pub struct Kernel<K> {
    #[cfg_attr(not(any(test, feature = "bench")), allow(dead_code))]
    pub name: &'static str,
    /// The lanes that keep it busy. It takes any number.
    pub width: usize,
    pub many: fn(&K, Batch),
    /// What is faster on batches of up to `few_lanes`.
    few: fn(&K, Batch),
    few_lanes: usize,
}

impl<K> Clone for Kernel<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Kernel<K> {}

impl<K> Kernel<K> {
    const fn new(name: &'static str, lanes: usize, run: fn(&K, Batch)) -> Self {
        let width = if lanes < MIN_WIDTH { MIN_WIDTH } else { lanes };
        Self {
            name,
            width,
            many: run,
            few: run,
            few_lanes: 0,
        }
    }

    /// Leaves batches of up to `lanes` to `other`.
    const fn or_up_to(mut self, lanes: usize, other: Self) -> Self {
        (self.few, self.few_lanes) = (other.many, lanes);
        self
    }

    #[inline]
    pub fn run(&self, key: &K, batch: Batch) {
        match batch.lanes <= self.few_lanes {
            true => (self.few)(key, batch),
            false => (self.many)(key, batch),
        }
    }
}

impl Kernel<ShakeKey> {
    const fn shake<K: Keccak>(name: &'static str) -> Self {
        Self::new(name, K::V::LANES, shake::run::<K>)
    }
}

impl Kernel<Sha2Key> {
    const fn sha2<C: Compress>(name: &'static str) -> Self {
        Self::new(name, C::V::LANES, sha2::run::<C>)
    }
}

#[cfg(feature = "family-haraka")]
#[derive(Clone, Copy)]
pub struct HarakaKernel {
    pub batches: Kernel<HarakaKey>,
    /// The Haraka-512 permutation of one state.
    pub permute: fn(&HarakaKey, &mut [Node; 2]),
}

#[cfg(feature = "family-haraka")]
impl HarakaKernel {
    const fn new<B: Blocks>(name: &'static str) -> Self {
        Self {
            // A call is so quick that it takes more of them to pay for a batch.
            batches: Kernel::new(name, 2 * MIN_WIDTH, haraka::run::<B>),
            permute: haraka::permute::<B>,
        }
    }

    /// For instructions that take several cycles, and of which several start in one.
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    const fn paired<B: Blocks>(name: &'static str) -> Self {
        let mut kernel = Self::new::<B>(name);
        let width = kernel.batches.width;
        let pairs = Kernel::new(name, width, haraka::run::<twice::Twice<B>>);
        kernel.batches = pairs.or_up_to(B::LANES, kernel.batches);
        kernel
    }
}

#[derive(Clone, Copy)]
pub struct Kernels {
    #[cfg(feature = "family-shake")]
    pub shake: Kernel<ShakeKey>,
    #[cfg(feature = "family-sha2")]
    pub sha256: Kernel<Sha2Key>,
    #[cfg(feature = "family-sha2")]
    pub sha512: Kernel<Sha2Key>,
    #[cfg(feature = "family-haraka")]
    pub haraka: HarakaKernel,
}

#[cfg(not(feature = "std"))]
impl Kernels {
    /// Only `std` can ask a CPU for its extensions.
    pub const fn fastest() -> Self {
        const {
            Self {
                // Its address alone would keep SHA-512 in flash.
                #[cfg(feature = "family-sha2")]
                sha512: if crate::sets::ANY_SHA512 {
                    PLAIN.sha512
                } else {
                    PLAIN.sha256
                },
                ..PLAIN
            }
        }
    }
}

#[cfg(feature = "std")]
impl Kernels {
    /// Choices that this CPU runs, from the portable to the fastest. Each of its kernels is in one.
    pub fn available() -> Vec<Self> {
        #[allow(unused_mut, reason = "other CPUs have one choice")]
        let mut found = vec![Self::PORTABLE];
        #[cfg(target_arch = "x86_64")]
        x86::detect(&mut found);
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        arm::detect(&mut found);
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        found.push(wasm::KERNELS);
        found
    }

    pub fn fastest() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }

    /// The kernels that `set` runs on.
    #[cfg(any(test, feature = "bench"))]
    pub fn names(&self, set: crate::ParamSet) -> String {
        use crate::HashFamily::*;
        let (sha256, sha512) = (self.sha256.name, self.sha512.name);
        match set.hash_family() {
            Shake => self.shake.name.into(),
            Sha2 if set.n() == 16 || sha256 == sha512 => sha256.into(),
            Sha2 => format!("{sha256}, {sha512}"),
            Haraka => self.haraka.batches.name.into(),
        }
    }
}

/// Adds to `found` its last choice as `change` leaves it.
#[cfg(feature = "std")]
fn improve(found: &mut Vec<Kernels>, change: impl FnOnce(&mut Kernels)) {
    let mut kernels = found[found.len() - 1];
    change(&mut kernels);
    found.push(kernels);
}
