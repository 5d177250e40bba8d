//! Chains, nodes and fixtures for testing programs that use the wallet crate.
//!
//! Everything here is for tests, and panics where the libraries would return an error.

#![forbid(unsafe_code)]

pub mod assets;
pub mod browser;
mod chain;
pub mod dev_node;
pub mod embedded_node;
mod fixtures;
pub mod forking;
pub mod mock_node;
pub mod old_homes;
mod open_lock;
pub mod relay;
mod run;
pub mod secp_locks;
pub mod server;
pub mod store;

/// The system scripts' hashes, from a source other than the libraries under test.
pub use ckb_sdk::constants;
pub use ckb_sphincs_node::sample::program_exiting_with;

pub use self::chain::{ChainExt, memory_wallet};
pub use self::fixtures::*;
pub use self::open_lock::OpenLock;
pub use self::run::Run;
