//! Nodes that hang, lose messages, talk nonsense or lie.

use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::packed;
use ckb_types::prelude::*;
use serde_json::{Value, json};

use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

#[test]
fn a_node_that_hangs_is_given_up_on() {
    let world = World::funded();
    world.node.on("get_cells", |_, _| Fault::Hang);
    world.refuses(
        &world.transfer("--amount 100 --rpc-timeout 2"),
        "did not answer get_cells",
    );
    world.node.on("get_cells", |_, _| Fault::Stall);
    world.refuses(&world.transfer("--amount 100 --rpc-timeout 2"), "timed out");
    world.assert_nothing_sent();
}

#[test]
fn garbage_in_any_reply_is_an_error_and_never_reaches_the_terminal() {
    let world = World::funded();
    let bodies = [
        "<html>\u{1b}[2J",
        "",
        "[]",
        r#"{"id":0,"result":"\u001b[2J"}"#,
        r#"{"id":7,"result":null}"#,
        r#"{"id":0,"error":{"code":1,"message":"\u001b[2J\nCommitted"}}"#,
    ];
    let methods = [
        "get_consensus",
        "tx_pool_info",
        "get_tip_header",
        "get_indexer_tip",
        "get_cells",
        "get_live_cell",
        "get_transaction",
    ];
    for method in methods {
        for body in bodies {
            world.node.on(method, move |_, _| Fault::Body(body.into()));
            let run = world.refuses(&world.transfer("--amount 100"), method);
            assert!(!run.stderr.contains('\u{1b}') && !run.stderr.contains("\nCommitted"));
        }
        world.node.behave();
    }
    world
        .node
        .on("get_cells", |_, _| Fault::Body(vec![b' '; (8 << 20) + 1]));
    world.refuses("balance --key-file key.json", "over 8 MiB");
    world.node.behave();
    world
        .node
        .set("get_cells", "last_cursor", json!("0x0000000000000000"));
    world.refuses("balance --key-file key.json", "lists a cell twice");
    world.assert_nothing_sent();
}

#[test]
fn a_missing_or_lagging_indexer_is_named() {
    let world = World::funded();
    world.node.on("get_indexer_tip", |_, _| {
        Fault::Error(-32601, "Method not found".into())
    });
    world.refuses("balance --key-file key.json", "ckb run --indexer");
    world
        .node
        .set("get_indexer_tip", "block_number", json!("0x5"));
    world.refuses(
        "balance --key-file key.json --rpc-timeout 2",
        "indexer is at block 5 of 1050",
    );
}

#[test]
fn a_nodes_url_is_checked_and_its_secrets_are_not_shown() {
    let world = World::funded();
    world.refuses(
        "deployment list --ckb-rpc localhost:1",
        "starts with http://",
    );
    world.node.on("get_consensus", |_, _| Fault::Close);
    let url = world.node.url.replace("//", "//me:hunter2@") + "/hunter2";
    let run = world.refuses(
        &format!("deployment list --ckb-rpc {url}"),
        "did not answer",
    );
    assert!(!run.stderr.contains("hunter2"));
}

#[test]
fn a_cell_that_does_not_match_its_transaction_hash_is_refused() {
    let world = World::funded();
    // Were this believed, the other 800 CKB would go to the miner.
    world.node.on("get_cells", |_, page| {
        for cell in page["objects"].as_array_mut().unwrap() {
            cell["output"]["capacity"] = json!(format!("{:#x}", 200 * CKB));
        }
        Fault::None
    });
    for flags in ["--amount 100", "--all"] {
        world.refuses(
            &world.transfer(flags),
            "does not match its transaction hash",
        );
    }

    let cell = world.fund(&world.secp, 1000 * CKB);
    let real = world
        .node
        .state()
        .chain
        .transactions(&[cell.tx_hash()])
        .unwrap()
        .remove(0)
        .unwrap();
    let forged = real
        .as_advanced_builder()
        .set_outputs(vec![output(&world.secp, 100 * CKB)])
        .build();
    let forged: packed::Transaction = forged.data();
    world.node.set(
        "get_transaction",
        "transaction",
        json!(format!("0x{}", hex::encode(forged.as_slice()))),
    );
    world.refuses(&world.to_sphincs(&cell), "does not match its hash");
    world.assert_nothing_sent();
}

#[test]
fn a_nodes_absurd_minimum_fee_is_refused() {
    let world = World::funded();
    world
        .node
        .set("tx_pool_info", "min_fee_rate", json!("0xffffffff"));
    world.refuses(&world.transfer("--amount 100"), "over the cap");
    world.assert_nothing_sent();
}

#[test]
fn a_send_that_took_effect_is_a_success_whatever_the_reply() {
    let world = World::funded();
    let replies: [fn() -> Fault; 4] = [
        || Fault::Close,
        || Fault::Hang,
        || Fault::Body("garbage".into()),
        // What a node says of a transaction that it has already committed.
        || Fault::Error(-301, "Unknown(OutPoint)".into()),
    ];
    for (earlier, reply) in replies.into_iter().enumerate() {
        world.node.on("send_transaction", move |_, _| reply());
        let report = world.json(&world.transfer("--amount 100 --rpc-timeout 3"));
        assert_eq!(report["transactions"][0]["resumed"], false);
        assert_eq!(world.held(&world.secp), vec![100 * CKB; earlier + 1]);
    }
}

#[test]
fn a_send_that_was_lost_is_repeated() {
    let world = World::funded();
    world.node.state().offers_to_lose = 1;
    world.json(&world.transfer("--amount 100"));
    let offered = world.node.state().offered.clone();
    assert!(offered.len() == 2 && offered[0] == offered[1]);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_transaction_that_never_commits_is_never_a_success() {
    let world = World::funded();
    world.node.state().paused = true;
    let run = world
        .run(&world.transfer("--amount 100 --timeout 1 --json"))
        .fails(3, "still may be");
    assert_eq!(
        serde_json::from_str::<Value>(&run.stdout).unwrap()["error"]["kind"],
        "unsettled"
    );

    let line = world.transfer("--amount 200 --timeout 1");
    let world = std::sync::Arc::new(world);
    let shared = world.clone();
    let url = server::start(move |request| {
        let reply = shared.node.handler()(request);
        if request["method"] == "send_transaction" {
            let state = shared.node.state();
            state.chain.evict(state.offered.last().unwrap(), "Expiry");
        }
        reply
    });
    // It was relayed before it was dropped, so this is no final failure either.
    let run = world.run(&format!("{line} --ckb-rpc {url}"));
    run.fails(3, "the node dropped it (Expiry)");
}
