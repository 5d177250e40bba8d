//! Several nodes as one chain.

mod agreement;
mod proofs;

use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_node::{EmbeddedChain, Nodes};
use ckb_sphincs_testkit::relay::Relay;
use ckb_sphincs_testkit::{CKB, OpenLock, embedded_node};
use ckb_sphincs_wallet::chain::Chain;
use ckb_types::packed::OutPoint;
use tempfile::TempDir;

/// A chain on which owner 1 has a cell of 1,000 CKB.
fn funded() -> (Arc<EmbeddedChain>, OpenLock, OutPoint) {
    let chain = EmbeddedChain::new();
    let open = OpenLock::deploy(&chain);
    let cell = open.fund(&chain, 1, 1000 * CKB);
    (Arc::new(chain), open, cell)
}

fn relay_to(chain: &Arc<EmbeddedChain>) -> Relay {
    Relay::to(&embedded_node::serve(chain.clone()))
}

fn connect(relays: &[Relay]) -> Arc<dyn Chain + Send + Sync> {
    connect_within(relays, Duration::from_secs(60))
}

fn connect_within(relays: &[Relay], timeout: Duration) -> Arc<dyn Chain + Send + Sync> {
    let mut nodes = Nodes::default();
    nodes.urls = relays.iter().map(|it| it.url.clone()).collect();
    nodes.timeout = timeout;
    nodes.endpoints = Some("".parse().unwrap());
    let home = TempDir::new().unwrap();
    nodes.connect(home.path(), |_| ()).unwrap()
}
