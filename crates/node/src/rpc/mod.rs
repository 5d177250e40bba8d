//! A CKB node with its indexer.

mod blocks;
mod endpoint;
mod http;
mod index;
mod ledger;
mod listing;
mod pager;
mod pages;
mod pool;
mod pool_spent;
mod probes;
mod proofs;
mod replies;
mod spends;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use ckb_sphincs_core::Result;

use self::endpoint::Endpoint;
use self::probes::Audit;
use self::replies::Consensus;
use crate::genesis::SystemDeps;

/// A node reached over JSON-RPC. Listing cells needs its indexer, and fails if that is found
/// to leave cells out.
///
/// HTTPS trusts Mozilla's roots and the system's, or `SSL_CERT_FILE` and `SSL_CERT_DIR` in place of
/// the system's. `ALL_PROXY` and its kin name an HTTP or SOCKS proxy.
pub struct RpcChain {
    node: Endpoint,
    timeout: Duration,
    system_deps: OnceLock<SystemDeps>,
    consensus: OnceLock<Consensus>,
    /// Whether the indexer is known to list the cells that the pool is spending.
    hides_nothing: AtomicBool,
    audit: Mutex<Audit>,
}

impl RpcChain {
    /// A node at `url`. Each request, and the wait for a lagging indexer, ends after `timeout`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self {
            node: Endpoint::new(url, timeout)?,
            timeout,
            system_deps: OnceLock::new(),
            consensus: OnceLock::new(),
            hides_nothing: AtomicBool::new(false),
            audit: Mutex::default(),
        })
    }

    /// What messages call the node. It holds no credentials.
    pub(crate) fn name(&self) -> String {
        self.node.name()
    }
}
