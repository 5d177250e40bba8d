//! A CKB node with its indexer.

mod blocks;
mod call;
mod credentials;
mod endpoint;
mod heights;
mod http;
mod index;
mod kept;
mod ledger;
mod limits;
mod listing;
mod pace;
mod pager;
mod pages;
mod pool;
mod pool_spent;
mod probes;
mod proofs;
mod replies;
mod requests;
mod retry;
mod rows;
mod samples;
mod screening;
mod spends;
mod status;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use ckb_sphincs_core::Result;

use self::endpoint::Endpoint;
pub use self::endpoint::Unavailable;
use self::kept::Kept;
use self::probes::Audit;
use self::replies::Consensus;
use self::status::LastState;
use crate::genesis::SystemDeps;

/// A node reached over JSON-RPC. Listing cells needs its indexer, and fails if that is found
/// to leave cells out.
///
/// It tries again after failures that may pass, and then fails with [`Unavailable`]. It makes at
/// most four requests at once.
///
/// HTTPS trusts Mozilla's roots and the system's, or `SSL_CERT_FILE` and `SSL_CERT_DIR` in place of
/// the system's. `ALL_PROXY` and its kin name an HTTP or SOCKS proxy.
pub struct RpcChain {
    node: Endpoint,
    system_deps: OnceLock<SystemDeps>,
    consensus: OnceLock<Consensus>,
    /// Whether the indexer is known to list the cells that the pool is spending.
    hides_nothing: AtomicBool,
    audit: Mutex<Audit>,
    kept: Mutex<Kept>,
    last_state: Mutex<Option<LastState>>,
}

impl RpcChain {
    /// A node at `url`. Each request, and the wait for a lagging indexer, ends after `timeout`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self {
            node: Endpoint::new(url, timeout)?,
            system_deps: OnceLock::new(),
            consensus: OnceLock::new(),
            hides_nothing: AtomicBool::new(false),
            audit: Mutex::default(),
            kept: Mutex::default(),
            last_state: Mutex::default(),
        })
    }

    /// What messages call the node. It holds no credentials.
    pub(crate) fn name(&self) -> String {
        self.node.name()
    }
}

/// No value here is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
