//! Several nodes as one chain, so that a single honest one among them is enough.
//!
//! Each question goes to all sources side by side. Equal answers are the honest source's answer,
//! and cost no further request. Unequal ones are asked for again once the sources have reached a
//! common block. What a hash proves is taken from any one source.

mod agreement;
mod asking;
mod choice;
mod endpoints;
mod index;
mod ledger;
mod listing;
mod pool;
mod proofs;
mod remembered;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use ckb_sphincs_core::address::Network;

use self::asking::Source;
pub use self::choice::Nodes;
pub use self::endpoints::Endpoints;
use self::proofs::Proven;
pub(crate) use self::proofs::lead_to;
pub use self::remembered::NetworkChoice;
use crate::RpcChain;

/// So many current sources must answer. All that answer must agree.
const QUORUM: usize = 2;

struct AgreedChain {
    sources: Vec<Source>,
    /// The chain that every source must be on. Unless the user chose it, it comes with the name of
    /// the source that answered first.
    network: OnceLock<(Network, Option<String>)>,
    /// How long a source that lags is waited for.
    patience: Duration,
    on_failover: Arc<dyn Fn(&str) + Send + Sync>,
    proven: Mutex<Proven>,
}

impl AgreedChain {
    fn new(chains: Vec<RpcChain>, network: Option<Network>, nodes: &Nodes) -> Self {
        Self {
            sources: chains.into_iter().map(Source::new).collect(),
            network: network.map_or_else(OnceLock::new, |it| (it, None).into()),
            patience: nodes.timeout,
            on_failover: nodes.on_failover.clone(),
            proven: Mutex::default(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
