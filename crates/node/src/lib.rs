//! The world outside a [`Wallet`]: a node over JSON-RPC, a chain in memory, the home folder and the
//! system's clock.
//!
//! [`Nodes::open`] puts them together. `cargo run --example wallet`, in the repository, runs a whole
//! program.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod clock;
mod embedded;
pub mod files;
mod genesis;
pub mod key_files;
pub mod lists;
mod mirror;
mod rpc;
mod sources;
mod store;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::Wallet;

pub use self::clock::SystemClock;
pub use self::embedded::{EmbeddedChain, sample};
pub use self::mirror::Mirror;
pub use self::rpc::{RpcChain, Unavailable};
pub use self::sources::{Endpoints, NetworkChoice, Nodes};
pub use self::store::{Home, MemoryStore, Problem as StoreProblem, StoreError};

/// A wallet on the node at `url`, which keeps its deployments and its journal in the folder `home`.
/// Each request to the node ends after `timeout`.
pub fn open(url: &str, timeout: Duration, home: &Path) -> Result<Wallet<'static>> {
    let chain = Arc::new(RpcChain::new(url, timeout)?);
    Wallet::new(chain, Home::new(home), SystemClock::new())
}
