//! Two relays before a real node that keeps mining.

use std::sync::{Arc, Mutex};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::Nodes;
use serde_json::json;
use tempfile::TempDir;

use crate::sources::choice::Newcomer;
use crate::sources::lies;
use crate::sources::stage::Stage;
use crate::support::dev_node::{Caller, DevNode, RICH_KEY, wait_until};
use crate::support::relay::Relay;
use crate::support::*;

#[test]
#[ignore = "needs a node: make test-node"]
fn the_readmes_walk_through_needs_no_node_of_ones_own() {
    let user = Newcomer::on(Stage::real());
    user.stage.write("rich.key", RICH_KEY);
    let to = Network::TESTNET.address(&secp_lock(&[4; 20])).unwrap();
    let set = "--set slh-dsa-sha2-128s";
    for line in [
        &format!("gen-key new.json {set} --plaintext"),
        &format!("deploy --network testnet --permanent {set} --prikey-file rich.key --yes"),
        "backup --key-file new.json",
        "migrate --key-file new.json --prikey-file rich.key --dao --yes",
        "balance --key-file new.json",
        &format!("transfer --key-file new.json --to {to} --amount 100 --yes"),
    ] {
        user.run(line).ok();
    }
    assert_eq!(user.stage.payments(), 1);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_miner_who_is_paid_during_every_listing_is_listed_at_one_block() {
    let node = DevNode::without_miner(&[]);
    let miner = secp_lock(&[0xee; 20]);
    let caller = Caller::new(&node.url);
    // The first reward comes in block 12.
    (0..13).for_each(|_| mine(&caller));
    let relays = [Relay::to(&node.url), Relay::to(&node.url)];
    // The sources take turns. Each lists one page, and then the miner is paid again.
    let caller = Arc::new(Mutex::new(caller));
    for relay in &relays {
        let caller = caller.clone();
        relay.on("get_cells", move |call| {
            if !call.params[3].is_null() {
                return Ok(json!({ "objects": [], "last_cursor": "0x" }));
            }
            let caller = caller.lock().unwrap();
            let page = call.forward();
            mine(&caller);
            page
        });
    }

    let mut nodes = Nodes::default();
    nodes.urls = relays.iter().map(|it| it.url.clone()).collect();
    let home = TempDir::new().unwrap();
    let listed = nodes.connect(home.path(), |_| ()).unwrap().cells_of(&miner);
    assert_eq!(listed.unwrap(), node.chain.cells_of(&miner).unwrap());
}

#[test]
#[ignore = "needs a node: make test-node"]
fn hidden_cells_and_an_old_tip_stop_the_command() {
    let stage = Stage::real();
    for lie in [
        lies::hide_a_cell,
        lies::hide_the_code,
        lies::replay_an_old_tip,
    ] {
        lie(&stage);
        stage.behave();
    }
}

#[test]
#[ignore = "needs a node: make test-node"]
fn an_invented_commit_is_not_reported() {
    lies::invent_a_commit(&Stage::real());
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_refusal_or_one_source_alone_settles_nothing() {
    let stage = Stage::real();
    lies::refuse_and_pass_on(&stage);
    stage.behave();
    lies::speak_alone(&stage);
}

/// Makes a block and waits for the indexer. A node can offer the same block twice.
fn mine(node: &Caller) {
    let tip = || node.call("get_tip_block_number", json!([]));
    let before = tip();
    wait_until("there is a new block", || {
        node.call("generate_block", json!([]));
        tip() != before
    });
    wait_until("it is indexed", || {
        node.call("get_indexer_tip", json!([]))["block_number"] == tip()
    });
}
