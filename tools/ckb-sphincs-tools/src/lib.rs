//! The `ckb-sphincs-tools` program, a ckb-sdk unlocker, and the library of the first release.
//!
//! New code should use the crates that this one is built on: `ckb-sphincs-signer`,
//! `ckb-sphincs-core`, `ckb-sphincs-wallet` and `ckb-sphincs-node`. The modules here keep programs
//! of the first release working. Their `Wallet` has no journal.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`sphincs`] and [`lock`]: keys, signatures, args, witnesses and signing messages |
//! | `threads` | signing on all cores |
//! | `wallet` | `keyfile`, `tx`, `chain`, `wallet` and `unlocker`, which plugs into ckb-sdk |
//! | `cli` | the `ckb-sphincs-tools` program |
//!
//! All are on by default.

#![warn(missing_docs)]

#[cfg(feature = "wallet")]
mod released;
#[cfg(feature = "wallet")]
pub mod unlocker;

pub use ckb_sphincs_core::{lock, sphincs};
#[cfg(feature = "wallet")]
pub use released::{Error, ErrorKind, Result, chain, keyfile, tx, wallet};

#[cfg(all(doctest, feature = "wallet"))]
#[doc = include_str!("../../../docs/reference/libraries.md")]
struct ExamplesInTheDocs;
