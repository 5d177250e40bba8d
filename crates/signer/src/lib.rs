//! SPHINCS+ round 3.1 and FIPS 205: key generation, signing and verification for 48 parameter
//! sets and the two limited-use sets of draft SP 800-230, chosen at run time. Nothing here knows of CKB.
//!
//! ```
//! use ckb_sphincs_signer::{ParamSet, SecretKey};
//!
//! let set: ParamSet = "slh-dsa-sha2-128f".parse()?;
//! let key = SecretKey::generate(set)?;
//! let signature = key.sign(b"message")?;
//! key.public_key().verify(b"message", &signature)?;
//! # Ok::<(), ckb_sphincs_signer::Error>(())
//! ```
//!
//! Branches and indices depend only on the parameter set and on values that anyone can compute
//! from the finished signature.

#![deny(unsafe_code)]

mod address;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod error;
mod fors;
mod hash;
mod keys;
mod merkle;
mod node;
mod params;
mod progress;
mod scheme;
mod spelling;
mod tasks;
#[cfg(test)]
mod tests;
mod throwaway;
mod wipe;
mod wots;
mod xmss;

pub use error::Error;
pub use keys::{PublicKey, SecretKey};
pub use params::{HashFamily, ParamSet};
pub use progress::{Progress, Watcher, Work};
pub use throwaway::ThrowawayKey;
