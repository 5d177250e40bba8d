//! Kernels for a bare ARM core, in the instructions that even a Cortex-M0 has.
//!
//! The message's hashes run on them too, so that flash holds each primitive once.

pub mod bytes;
mod keccak;
mod sha256;
mod sha512;

pub use self::{sha256::Sha256, sha512::Sha512};
use super::{Kernel, Kernels};

pub const KERNELS: Kernels = Kernels {
    #[cfg(feature = "family-shake")]
    shake: Kernel::shake::<keccak::Interleaved>("Thumb"),
    #[cfg(feature = "family-sha2")]
    sha256: Kernel::new("Thumb", 1, sha256::run),
    #[cfg(feature = "family-sha2")]
    sha512: Kernel::sha2::<Sha512>("Thumb"),
    #[cfg(feature = "family-haraka")]
    haraka: Kernels::PORTABLE.haraka,
};
