//! The formats and rules of the SPHINCS+ locks for CKB. Nothing here does I/O or reads a clock,
//! and the crate builds for `wasm32-unknown-unknown` with the feature `js`.
//!
//! | To | Use |
//! |---|---|
//! | make and keep keys | [`sphincs`], [`phrase`], [`keyfile`], [`public_key`] |
//! | find an address | [`owner`], [`deployment`], [`releases`], [`provenance`], [`address`] |
//! | check and sign a transaction that other code built | [`spend`], [`check`] |
//! | build, review and sign one | [`build`], [`draft`], [`review`], [`report`], [`tx_file`] |
//! | prove that an address is yours | [`message`] |
//! | give a wallet library in any language what it needs | [`sdk`] |
//! | write a signer of your own, with no checks | [`lock`] |
//!
//! ```
//! use ckb_sphincs_core::check::{Checker, Evidence, Intent, Refusal};
//! use ckb_sphincs_core::sphincs::{ParamSet, SecretKey};
//! use ckb_sphincs_core::{address::Network, owner::Owner, spend};
//! # use ckb_sphincs_core::{cell::plain_output, system::{script, secp_lock}};
//! # use ckb_types::{H256, bytes::Bytes, core::{ScriptHashType, TransactionBuilder}, packed::*};
//!
//! let key = SecretKey::generate(ParamSet::DEFAULT)?;
//! let owner = Owner::Single(key.public_key().clone());
//! # let paying = |lock: &Script, ckb: u64| {
//! #     let output = plain_output(lock, ckb * 100_000_000);
//! #     TransactionBuilder::default().output(output).output_data(Bytes::new())
//! # };
//! # let parent = paying(&script(&H256([1; 32]), ScriptHashType::Data1, &owner.args()), 9000).build();
//! # let input = CellInput::new(OutPoint::new(parent.hash(), 0), 0);
//! # let tx = paying(&secp_lock([2; 20]), 100).input(input).build();
//! let checker = Checker::new(owner, Network::TESTNET);
//!
//! // `tx` pays 100 CKB from a cell of 9,000 that `parent` made, and has no change.
//! let evidence = Evidence::from_parents(&tx, [parent.data().raw()])?;
//! println!("{}", checker.review(&tx, &evidence)?);
//! let signed = spend::sign(&tx, &[0], &checker, &[&key], &evidence, &Intent::default());
//! assert!(matches!(signed.unwrap_err().cause(), Some(Refusal::FeeOverCap { .. })));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod cause;
mod chain;
pub mod check;
mod checksummed;
mod code;
mod error;
pub mod format;
mod holders;
mod keys;
mod locks;
mod order;
mod random;
pub mod report;
pub mod sdk;
pub mod text;
mod tx;
mod unicode;

pub use cause::Cause;
pub use ckb_sphincs_signer as sphincs;
pub use error::{Error, ErrorKind, Result};
pub use random::random_bytes;

// The folders group the source. Each module in them has its one public path here.
pub use chain::{address, amount, cell, delay, since, system};
pub use code::{deployment, provenance, registry, releases, search};
pub use holders::{account_list, any_list, deposit_list, message, multisig, vault};
pub use keys::{keyfile, phrase, public_key, signer};
pub use locks::{lock, owner};
pub use tx::{asset, build, delegated, draft, fee, memo, review, spend, tx_file};
