//! A CKB node with its indexer.

mod http;
mod index;
mod ledger;
mod pool;
mod replies;

use std::sync::OnceLock;
use std::time::Duration;

use ckb_sphincs_core::Result;

use self::http::Endpoint;
use crate::genesis::SystemDeps;

const PAGE_LEN: usize = 200;

/// A node reached over JSON-RPC. Listing cells needs its indexer.
pub struct RpcChain {
    node: Endpoint,
    timeout: Duration,
    system_deps: OnceLock<SystemDeps>,
}

impl RpcChain {
    /// A node at `url`. Each request, and the wait for a lagging indexer, ends after `timeout`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self {
            node: Endpoint::new(url, timeout)?,
            timeout,
            system_deps: OnceLock::new(),
        })
    }
}
