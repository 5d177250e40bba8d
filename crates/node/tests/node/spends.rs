//! Listing the spends of some locks.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_node::{EmbeddedChain, RpcChain};
use ckb_sphincs_testkit::dev_node::Caller;
use ckb_sphincs_testkit::mock_node::{Fault, MockNode};
use ckb_sphincs_testkit::{CKB, ChainExt, OpenLock, assert_fails, embedded_node, server};
use ckb_sphincs_wallet::chain::{Index, Ledger, ListedCell, Mention, Pool, Search};
use ckb_types::packed::{Byte32, OutPoint, Script};

const TIMEOUT: Duration = Duration::from_secs(300);

/// An index with only the methods that have no default.
struct Bare<'a>(&'a EmbeddedChain);

impl Index for Bare<'_> {
    fn cells(&self, searches: &[Search]) -> Result<Vec<ListedCell>> {
        self.0.cells(searches)
    }

    fn are_used(&self, searches: &[Search]) -> Result<Vec<bool>> {
        self.0.are_used(searches)
    }

    fn history(&self, lock: &Script, limit: usize) -> Result<Vec<Mention>> {
        self.0.history(lock, limit)
    }
}

fn hashes(mentions: Result<Vec<Mention>>) -> Vec<Byte32> {
    mentions.unwrap().into_iter().map(|it| it.tx_hash).collect()
}

#[test]
fn spends_come_oldest_first_and_once_from_each_locks_own_block() {
    let chain = Arc::new(EmbeddedChain::new());
    let open = OpenLock::deploy(&chain);
    let mut cells = [1, 2].map(|owner| open.fund(&chain, owner, 1000 * CKB));
    let first_block = chain.tip().unwrap().number() + 1;
    // Over several pages, each a block that spends from both locks.
    let mut all = Vec::new();
    for step in 1..=100 {
        let tx = open.spend(&cells, &[(1, (1000 - step) * CKB), (2, 1000 * CKB)]);
        chain.submit(&tx).unwrap();
        cells = [0, 1].map(|index| OutPoint::new(tx.hash(), index));
        all.push(tx.hash());
    }
    let gift = open.fund(&chain, 1, 100 * CKB).tx_hash();

    let rpc = RpcChain::new(&embedded_node::serve(chain.clone()), TIMEOUT).unwrap();
    for (one, other) in [(0, 0), (99, 3), (68, 100), (69, 100), (100, 100)] {
        let searches = [(1, one), (2, other), (3, 0)];
        let searches = searches.map(|(owner, skipped)| (open.lock(owner), first_block + skipped));
        let expected = &all[one.min(other) as usize..];
        assert_eq!(hashes(chain.spends(&searches)), expected);
        assert_eq!(hashes(rpc.spends(&searches)), expected);
        let with_gift = [expected, std::slice::from_ref(&gift)].concat();
        assert_eq!(hashes(Bare(&chain).spends(&searches)), with_gift);
    }
}

#[test]
fn when_nothing_is_new_all_locks_share_one_request() {
    let chain = Arc::new(EmbeddedChain::new());
    let open = OpenLock::deploy(&chain);
    for owner in [[1; 40], [2; 40]].concat() {
        open.fund(&chain, owner, 100 * CKB);
    }
    let next_block = chain.tip().unwrap().number() + 1;
    let node = Caller::new(&embedded_node::serve(chain));
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    let url = server::start(move |request| {
        counted.fetch_add(1, SeqCst);
        Ok(node.post(request))
    });

    let searches = Vec::from_iter((0..50).map(|owner| (open.lock(owner), next_block)));
    let rpc = RpcChain::new(&url, TIMEOUT).unwrap();
    // The first listing tests the indexer.
    rpc.spends(&[]).unwrap();
    requests.store(0, SeqCst);
    assert_eq!(rpc.spends(&searches).unwrap(), []);
    assert_eq!(requests.load(SeqCst), 1);
}

#[test]
fn an_indexer_that_repeats_a_page_is_not_followed_for_ever() {
    let node = MockNode::start();
    let open = OpenLock::deploy(&node.state().chain);
    open.fund(&node.state().chain, 1, 100 * CKB);
    node.set("get_transactions", "last_cursor", "0xff".into());
    let rpc = RpcChain::new(&node.url, TIMEOUT).unwrap();
    assert_fails(rpc.spends(&[(open.lock(1), 0)]), "not in order");
}

#[test]
fn a_pool_that_the_node_does_not_show_is_not_taken_for_empty() {
    let node = MockNode::start();
    let rpc = RpcChain::new(&node.url, TIMEOUT).unwrap();
    assert_eq!(rpc.pooled().unwrap(), Some(Vec::new()));
    node.on("get_raw_tx_pool", |_, _| Fault::Status(403));
    assert_eq!(rpc.pooled().unwrap(), None);
}
