//! What is batched, what runs side by side, and what is kept.

use std::time::Duration;

use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_testkit::{CKB, ChainExt, output, secp_lock};
use ckb_sphincs_wallet::chain::{CellState, Index, Ledger, Pool, Search};
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;
use ckb_types::prelude::*;

use crate::endpoints::Scene;

#[test]
fn a_transaction_is_fetched_once_and_still_seen_to_go() {
    let scene = Scene::new();
    let (rpc, payment) = (scene.connect(), scene.payment());
    scene.chain.pause();
    scene.chain.submit(&payment).unwrap();
    let hashes = [payment.hash()];
    rpc.cells_of(&scene.open.lock(1)).unwrap();
    for _ in 0..2 {
        assert_eq!(rpc.transactions(&hashes).unwrap(), [Some(payment.clone())]);
    }
    scene.chain.remove(&payment.hash());
    assert_eq!(rpc.transactions(&hashes).unwrap(), [None]);
    let traffic = scene.relay.take_traffic();
    let lookups = traffic.params_of("get_transaction").into_iter();
    assert_eq!(lookups.filter(|it| it[1] == "0x0").count(), 1);
}

#[test]
fn a_header_is_fetched_once_unless_its_block_is_another() {
    let scene = Scene::new();
    let rpc = scene.connect();
    let top = scene.chain.tip().unwrap().number();
    let numbers = [top, top - 1, top];
    for _ in 0..2 {
        let headers = rpc.headers(&numbers).unwrap();
        assert_eq!(headers, scene.chain.headers(&numbers).unwrap());
    }
    assert!(rpc.inclusion(&scene.cells[2].tx_hash()).unwrap().is_proof());
    let traffic = scene.relay.take_traffic();
    assert_eq!(traffic.params_of("get_header_by_number").len(), 2);
    assert!(traffic.params_of("get_header").is_empty());

    let fork = scene.chain.behind(1);
    fork.mine(1);
    let other = fork.tip().unwrap();
    assert_ne!(other, scene.chain.tip().unwrap());
    let (hash, bytes) = (other.hash(), other.data().as_bytes());
    (scene.relay).on("get_block_hash", move |_| Ok(format!("{hash:#x}").into()));
    (scene.relay).on("get_header_by_number", move |_| {
        Ok(format!("0x{}", hex::encode(&bytes)).into())
    });
    assert_eq!(rpc.headers(&[top]).unwrap(), [other]);
}

#[test]
fn permanent_code_is_found_in_one_request_and_kept_but_no_other_cell_is() {
    let scene = Scene::new();
    let cell = output(&permanent_lock(), 5000 * CKB);
    let code = scene.chain.issue(cell, vec![7; 1234].into(), &[]);
    let rpc = scene.connect();
    rpc.are_used(&[]).unwrap();
    scene.relay.take_traffic();
    let found = rpc.cells_by_size(&permanent_lock(), 1234..1235).unwrap();
    assert_eq!(found, std::slice::from_ref(&code));
    assert_eq!(
        rpc.live_cell(&code).unwrap(),
        scene.chain.live_cell(&code).unwrap()
    );
    assert_eq!(rpc.cell_states(&found).unwrap(), [CellState::Live]);
    assert_eq!(scene.relay.take_traffic().requests(), 1);

    assert!(rpc.live_cell(&scene.cells[0]).unwrap().is_some());
    scene.chain.submit(&scene.payment()).unwrap();
    assert_eq!(rpc.live_cell(&scene.cells[0]).unwrap(), None);
}

#[test]
fn long_work_takes_at_most_four_requests_at_once() {
    let scene = Scene::new();
    scene.relay.delay(Duration::from_millis(300));
    let hashes = vec![scene.cells[0].tx_hash(); 1500];
    let rpc = scene.connect();
    std::thread::scope(|scope| {
        for part in hashes.chunks(750) {
            scope.spawn(|| rpc.statuses(part).unwrap());
        }
    });
    let traffic = scene.relay.take_traffic();
    assert_eq!(traffic.requests(), 8);
    assert!((2..=4).contains(&traffic.most_at_once()), "{traffic}");
}

#[test]
fn locks_that_start_as_no_used_one_does_are_ruled_out_together() {
    let scene = Scene::new();
    // The args of the first 1,000 have one of 10 first bytes. Nobody has used the others' code.
    let args = |at: u32| [[(at % 10) as u8; 16].as_slice(), &at.to_le_bytes()].concat();
    let unused = |at| {
        Script::new_builder()
            .code_hash([9; 32])
            .args(Bytes::from(args(at)))
    };
    let mut locks = Vec::from_iter((0..1000).map(|at| secp_lock(&args(at))));
    locks.extend((0..1000).map(|at| unused(at).build()));
    for at in [3, 993, 507] {
        (scene.chain).issue(output(&locks[at], 100 * CKB), Bytes::new(), &[]);
    }
    let searches = Vec::from_iter(locks.iter().map(Search::exact));
    let rpc = scene.connect();
    rpc.are_used(&[]).unwrap();
    scene.relay.take_traffic();

    let expected = Vec::from_iter((0..2000).map(|at| [3, 993, 507].contains(&at)));
    assert_eq!(rpc.are_used(&searches).unwrap(), expected);
    let traffic = scene.relay.take_traffic();
    assert_eq!(traffic.params_of("get_transactions").len(), 2 + 10 + 200);
    assert_eq!(
        rpc.cells(&searches).unwrap(),
        scene.chain.cells(&searches).unwrap()
    );
}

#[test]
fn the_histories_of_many_locks_share_their_requests() {
    let scene = Scene::new();
    scene.chain.submit(&scene.payment()).unwrap();
    let locks = Vec::from_iter((0..50).map(|owner| scene.open.lock(owner)));
    let rpc = scene.connect();
    rpc.are_used(&[]).unwrap();
    scene.relay.take_traffic();
    let hashes = |index: &dyn Index, limit| {
        let mentions = index.histories(&locks, limit).unwrap();
        Vec::from_iter(mentions.into_iter().map(|it| it.tx_hash))
    };
    assert_eq!(hashes(&rpc, 100), hashes(&*scene.chain, 100));
    assert_eq!(scene.relay.take_traffic().requests(), 2);
    assert_eq!((hashes(&rpc, 100).len(), hashes(&rpc, 2).len()), (4, 2));
}

#[test]
fn statuses_come_with_their_tip_unless_a_block_comes_between() {
    let scene = Scene::new();
    let rpc = scene.connect();
    let hashes = [scene.cells[0].tx_hash(), scene.payment().hash()];
    let expected = (
        scene.chain.statuses(&hashes).unwrap(),
        scene.chain.tip().unwrap(),
    );
    assert_eq!(rpc.statuses_at_tip(&hashes).unwrap(), Some(expected));
    assert_eq!(scene.relay.take_traffic().requests(), 1);
    let chain = scene.chain.clone();
    (scene.relay).edit("get_transaction", move |_, _| chain.mine(1));
    assert_eq!(rpc.statuses_at_tip(&hashes).unwrap(), None);
}
