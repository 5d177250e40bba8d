//! The formats and rules of the SPHINCS+ locks for CKB. Nothing here does I/O or reads a clock,
//! and the crate builds for `wasm32-unknown-unknown` with the feature `js`.
//!
//! | To | Use |
//! |---|---|
//! | make and keep keys | [`sphincs`], [`phrase`], [`keyfile`], [`public_key`] |
//! | find an address | [`owner`], [`deployment`], [`releases`], [`provenance`], [`address`] |
//! | sign a transaction that other code built | [`spend`], or [`lock`] for plain bytes |
//! | build, review and sign one | [`build`], [`draft`], [`review`], [`tx_file`] |
//! | prove that an address is yours | [`message`] |
//! | give a wallet library in any language what it needs | [`sdk`] |
//!
//! ```
//! use ckb_sphincs_core::lock::{Group, single};
//! use ckb_sphincs_core::sphincs::{ParamSet, SecretKey};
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

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod cause;
mod chain;
mod code;
mod error;
pub mod format;
mod holders;
mod keys;
mod locks;
mod order;
mod random;
pub mod sdk;
pub mod text;
mod tx;
mod unicode;

pub use cause::Cause;
pub use ckb_sphincs_signer as sphincs;
pub use error::{Error, ErrorKind, Result};
pub use random::random_bytes;

// The folders group the source. Each module in them has its one public path here.
pub use chain::{address, amount, cell, since, system};
pub use code::{deployment, provenance, registry, releases};
pub use holders::{account_list, message, multisig};
pub use keys::{keyfile, phrase, public_key, signer};
pub use locks::{lock, owner};
pub use tx::{asset, build, draft, fee, memo, review, spend, tx_file};
