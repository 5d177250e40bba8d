//! SPHINCS+ round 3.1 and FIPS 205: key generation, signing and verification for 48 parameter
//! sets and the two limited-use sets of draft SP 800-230, chosen at run time. Nothing here knows of CKB.
//!
//! ```
//! # #[cfg(feature = "std")] {
//! use ckb_sphincs_signer::{ParamSet, SecretKey};
//!
//! let set: ParamSet = "slh-dsa-sha2-128f".parse()?;
//! let key = SecretKey::generate(set)?;
//! let signature = key.sign(b"message")?;
//! key.public_key().verify(b"message", &signature)?;
//! # }
//! # Ok::<(), ckb_sphincs_signer::Error>(())
//! ```
//!
//! Without the default feature `std` the crate needs no heap either. It then has [`stream`], for
//! the sets that its features name, such as `slh-dsa-sha2-128s`.
//!
//! Branches and indices depend only on the parameter set and on values that anyone can compute
//! from the finished signature. `src/published.rs` lists those values.

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(
    not(feature = "std"),
    allow(dead_code, unused_imports, reason = "a choice of sets uses a part")
)]
#![deny(unsafe_code)]

mod address;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod error;
mod fors;
mod hash;
#[cfg(feature = "std")]
mod host;
mod merkle;
mod node;
mod params;
#[cfg(feature = "probe")]
#[doc(hidden)]
pub mod probe;
mod published;
mod route;
mod sets;
pub mod stream;
#[cfg(all(test, feature = "std"))]
mod tests;
mod verify;
mod wipe;
mod wots;
mod xmss;

pub use error::Error;
#[cfg(feature = "std")]
pub use host::{Progress, PublicKey, SecretKey, ThrowawayKey, Watcher, Work};
pub use params::{HashFamily, ParamSet};
