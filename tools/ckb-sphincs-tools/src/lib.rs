//! SPHINCS+ keys and signatures, and CKB transactions that use them.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`sphincs`] and [`lock`]: keys, signatures, args, witnesses and signing messages |
//! | `threads` | signing on all cores |
//! | `wallet` | `keyfile`, `tx`, `chain`, `wallet` and `unlocker`, which plugs into ckb-sdk |
//! | `cli` | the `ckb-sphincs-tools` program |
//!
//! All are on by default. A wallet that builds its own transactions needs none of them:
//!
//! ```
//! use ckb_sphincs_tools::lock::{Group, single};
//! use ckb_sphincs_tools::sphincs::{ParamSet, SecretKey};
//! # fn witness_args(lock: &[u8]) -> Vec<u8> {
//! #     let (len, end) = (lock.len() as u32, lock.len() as u32 + 20);
//! #     [[end, 16, end, end, len].map(u32::to_le_bytes).as_flattened(), lock].concat()
//! # }
//! # let tx_hash = [7; 32];
//!
//! let key = SecretKey::generate(ParamSet::DEFAULT)?;
//! let args = single::args(key.public_key()); // of the lock script
//!
//! let placeholder = witness_args(&vec![0; single::lock_field_len(key.set())]);
//! let message = single::message(&Group {
//!     tx_hash: &tx_hash,
//!     witnesses: &[&placeholder],
//!     input_count: 1,
//!     inputs: &[0],
//! })?;
//! let witness = witness_args(&single::lock_field(key.public_key(), &key.sign(&message)?)?);
//! assert_eq!(witness.len(), placeholder.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/wallet.rs` deploys a lock, funds it and spends from it through the `wallet` feature.

#![cfg_attr(not(fuzzing), warn(missing_docs))]
// The file formats and records that only the program uses stay private.
#![cfg_attr(all(feature = "wallet", not(feature = "cli")), allow(dead_code))]

pub mod lock;
pub use ckb_sphincs_signer as sphincs;

#[cfg(feature = "wallet")]
pub mod chain;
#[cfg(feature = "wallet")]
pub mod keyfile;
#[cfg(feature = "wallet")]
pub mod tx;
#[cfg(feature = "wallet")]
pub mod unlocker;
#[cfg(feature = "wallet")]
pub mod wallet;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

/// The private parsers, for the targets in `tests/fuzz/rust/`.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::text::*;
    pub use crate::tx::file::TxFile;
    pub use crate::wallet::multisig::Multisig;
    pub use crate::wallet::records::{load as load_records, read_migration};
}

#[cfg(feature = "wallet")]
mod error;
#[cfg(feature = "wallet")]
mod files;
#[cfg(feature = "wallet")]
mod text;

#[cfg(feature = "wallet")]
pub use error::{Error, ErrorKind, Result};
