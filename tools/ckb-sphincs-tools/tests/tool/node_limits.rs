//! Nodes that limit what they are asked, and addresses with more than fits in a reply.

use std::time::Duration;

use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::{CellState, Index, Pool, Search};
use ckb_types::bytes::Bytes;
use ckb_types::packed::OutPoint;
use serde_json::json;

use crate::support::mock_node::{Fault, MockNode};
use crate::support::world::World;
use crate::support::*;

fn refusal() -> String {
    json!({ "id": null, "error": { "code": -32602, "message": "batch size is too large" } })
        .to_string()
}

#[test]
fn batches_shrink_to_what_the_node_takes_however_it_says_so() {
    let (world, lock) = World::new();
    for _ in 0..12 {
        world.fund(&lock, 100 * CKB);
    }
    let limits: [(usize, fn() -> Fault); 5] = [
        (5, || Fault::Body(refusal().into())),
        (5, || Fault::Body(format!("[{}]", refusal()).into())),
        (5, || Fault::Status(413)),
        (0, || Fault::Status(400)),
        (0, || Fault::Body(refusal().into())),
    ];
    for limit in limits {
        world.node.state().batch_limit = Some(limit);
        let report = world.json("balance --key-file key.json");
        assert_eq!(shannons(&report["spendable"]), 1200 * CKB);
    }
    world.json(&world.transfer("--amount 1000"));
    assert_eq!(world.held(&world.secp), [1000 * CKB]);
}

#[test]
fn a_call_that_fails_only_within_its_batch_is_made_alone() {
    let world = World::funded();
    let mut has_failed = false;
    world.node.on("get_live_cell", move |params, _| {
        match params[2] == true && !std::mem::replace(&mut has_failed, true) {
            true => Fault::Error(-32005, "too many calls in this batch".into()),
            false => Fault::None,
        }
    });
    let report = world.json("balance --key-file key.json");
    assert_eq!(shannons(&report["spendable"]), 1900 * CKB);
}

#[test]
fn a_transaction_that_is_too_large_for_the_server_is_refused_for_good() {
    let world = World::funded();
    let handler = world.node.handler();
    let url = server::start(
        move |request| match request["method"] == "send_transaction" {
            true => Err(Fault::Status(413)),
            false => handler(request),
        },
    );
    // Were the first kept as an attempt, the second would be unsettled.
    for _ in 0..2 {
        world.refuses(
            &world.transfer(&format!("--amount 100 --ckb-rpc {url}")),
            "HTTP 413",
        );
    }
}

#[test]
fn huge_cells_in_data_or_in_type_args_do_not_block_plain_funds() {
    let (world, lock) = World::new();
    let bulk = Bytes::from(vec![1; 170_000]);
    for _ in 0..13 {
        world.issue(output(&lock, 171_000 * CKB), bulk.clone());
        let type_script = script_of(b"token", &bulk);
        world.issue(typed(&lock, 171_000 * CKB, &type_script), Bytes::new());
    }
    world.fund(&lock, 1000 * CKB);
    let report = world.json("balance --key-file key.json --rpc-timeout 300");
    assert_eq!(shannons(&report["spendable"]), 1000 * CKB);
    assert_eq!(shannons(&report["total"]), (26 * 171_000 + 1000) * CKB);
    world.json(&world.transfer("--amount 100 --rpc-timeout 300"));
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn many_searches_share_requests_and_keep_their_order() {
    let node = MockNode::start();
    let locks: Vec<_> = (0..2500u32)
        .map(|it| secp_lock(&it.to_le_bytes()))
        .collect();
    let mut owners = Vec::new();
    for (at, count) in [(0, 3), (1234, 1), (2499, 2)] {
        for _ in 0..count {
            (node.state().chain).issue(output(&locks[at], 100 * CKB), Bytes::new(), &[]);
            owners.push(locks[at].clone());
        }
    }
    let chain = RpcChain::new(&node.url, Duration::from_secs(300)).unwrap();
    // The first listing tests the indexer.
    chain.cells(&[]).unwrap();
    node.state().requests = 0;
    let listed = chain.cells(&Vec::from_iter(locks.iter().map(Search::exact)));
    let found = listed.unwrap().into_iter().map(|it| it.cell.output.lock());
    assert_eq!(Vec::from_iter(found), owners);
    // Three rule out most locks by how they start. One has the first pages, and one the second.
    assert_eq!(node.state().requests, 5);
}

#[test]
fn the_pool_is_asked_only_about_the_doubtful_ones_of_many_cells() {
    let node = MockNode::start();
    let open = OpenLock::deploy(&node.state().chain);
    let issue = |_| open.fund(&node.state().chain, 0, 100 * CKB);
    let mut cells: Vec<_> = (0..120).map(issue).collect();
    cells.push(OutPoint::null());
    let tx = open.spend(&cells[7..8], &[(1, 99 * CKB)]);
    node.state().chain.submit(&tx).unwrap();
    let mut expected = vec![CellState::Live; 121];
    (expected[7], expected[120]) = (CellState::SpentInPool, CellState::Gone);

    let (asked, with_pool) = std::sync::mpsc::channel();
    node.on("get_live_cell", move |params, _| {
        asked.send(params[2] == true).unwrap();
        Fault::None
    });
    let chain = RpcChain::new(&node.url, Duration::from_secs(300)).unwrap();
    let questions_to_pool = || {
        assert_eq!(chain.cell_states(&cells).unwrap(), expected);
        with_pool.try_iter().filter(|it| *it).count()
    };
    assert_eq!(questions_to_pool(), 2);
    node.set(
        "get_transaction",
        "tx_status",
        json!({ "status": "unknown" }),
    );
    assert_eq!(questions_to_pool(), 121);
    node.on("get_raw_tx_pool", |_, _| Fault::Status(403));
    assert_eq!(questions_to_pool(), 121);
}
