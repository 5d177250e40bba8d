//! Nodes that are behind, and indexers that hide what the pool is spending.

use std::time::{Duration, UNIX_EPOCH};

use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::Index;
use ckb_types::packed::Script;
use serde_json::{Value, json};

use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

const BALANCE: &str = "balance --key-file key.json";

/// Makes the chain one with miners, whose newest block is so many minutes old.
pub fn set_tip_age(world: &World, minutes: u64) {
    world.node.set("get_consensus", "id", json!("ckb_staging"));
    let now = UNIX_EPOCH.elapsed().unwrap();
    world.node.state().tip_time = now - Duration::from_secs(60 * minutes);
}

fn stale_node(world: &World, line: &str) -> Value {
    let run = world.run(&format!("{line} --json --allow-stale-node"));
    let has_warned = run.stderr.contains("may be out of date");
    let report = run.json()["stale_node"].take();
    assert_eq!(has_warned, !report.is_null());
    report
}

#[test]
fn an_old_tip_is_reported_unless_the_chain_mines_on_demand() {
    let world = World::funded();
    assert_eq!(stale_node(&world, BALANCE), Value::Null);
    set_tip_age(&world, 50);
    assert_eq!(stale_node(&world, BALANCE), Value::Null);
    set_tip_age(&world, 70);
    assert_eq!(stale_node(&world, BALANCE)["syncing"], false);

    world.node.state().tip_time = Duration::from_secs(1_700_000_000);
    let expected =
        json!({ "syncing": false, "tip_block": 1050, "tip_time": "2023-11-14T22:13:20Z" });
    for line in [BALANCE, "deployment list", "address --key-file key.json"] {
        assert_eq!(stale_node(&world, line), expected);
    }
    let said = world.refuses(BALANCE, "--allow-stale-node").stderr;
    assert_has(
        &said,
        "its newest block, 1050, is from 2023-11-14T22:13:20Z",
    );
}

#[test]
fn a_stale_node_is_not_asked_what_is_there_or_absent() {
    let world = World::funded();
    world.json(&world.transfer("--amount 100 --id paid"));
    set_tip_age(&world, 70);
    for line in [
        BALANCE,
        &format!("balance --address {}", world.address_of(&world.secp)),
        "history --key-file key.json",
        "dao list --key-file key.json",
        "tx status --id other",
    ] {
        let refusal = world.refuses(line, "--allow-stale-node");
        assert!(!refusal.stderr.contains("warning"), "{}", refusal.stderr);
    }
    let paid = world.run("tx status --id paid --json");
    assert_has(&paid.stderr, "may be out of date");
    assert_eq!(paid.json()["status"], "committed");
}

#[test]
fn a_node_that_says_that_it_is_syncing_is_believed_and_need_not_say() {
    let world = World::funded();
    set_tip_age(&world, 0);
    for (field, value) in [
        ("ibd", json!(true)),
        ("best_known_block_number", json!("0x1000")),
    ] {
        world.node.set("sync_state", field, value);
        assert_eq!(stale_node(&world, BALANCE)["syncing"], true);
    }
    world.node.on("sync_state", |_, _| Fault::Status(403));
    assert_eq!(stale_node(&world, BALANCE), Value::Null);
}

#[test]
fn a_stale_node_plans_and_sends_only_with_the_flag_and_still_reports_a_commit() {
    let world = World::funded();
    let to = world.address_of(&world.secp);
    let build = format!("tx build --key-file key.json --to {to} --amount 200 --out");
    world.text(&format!("{build} pay.json"));
    world.text("tx sign pay.json --key-file key.json --yes");

    set_tip_age(&world, 30 * 24 * 60);
    let line = world.transfer("--amount 100 --timeout 0");
    for line in [
        &line,
        &format!("{build} new.json"),
        "tx send pay.json --yes",
    ] {
        world.refuses(line, "--allow-stale-node");
    }
    world.assert_nothing_sent();

    world.node.state().paused = true;
    (world.run(&format!("{line} --allow-stale-node"))).fails(3, "still may be");
    world.node.mine();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_node_that_falls_behind_before_the_send_gets_nothing() {
    let world = World::funded();
    set_tip_age(&world, 0);
    let (listed, is_listed) = std::sync::mpsc::channel();
    world.node.on("get_cells", move |_, _| {
        listed.send(()).unwrap();
        Fault::None
    });
    world.node.on("sync_state", move |_, reply| {
        reply["ibd"] = is_listed.try_recv().is_ok().into();
        Fault::None
    });
    world.refuses(&world.transfer("--amount 100"), "still syncing");
    world.assert_nothing_sent();
}

/// The only cell, of 1,000 CKB, is being spent and is hidden.
fn with_hidden_cell() -> (World, Script) {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    world.node.state().hides_pool_inputs = true;
    world.node.state().paused = true;
    (world.run(&world.transfer("--amount 100 --timeout 0"))).fails(3, "still may be");
    (world, lock)
}

#[test]
fn cells_that_the_indexer_hides_are_counted_and_their_change_is_waited_for() {
    let (world, _) = with_hidden_cell();
    let report = world.json(BALANCE);
    assert_eq!(shannons(&report["total"]), 1000 * CKB);
    assert_eq!(report["addresses"][0]["left"][0]["reason"], "being_spent");

    let line = world.transfer("--amount 200 --timeout 0");
    let first = world.node.state().offered[0].clone();
    let planned = world.json(&format!("{line} --dry-run"));
    let input = &planned["transactions"][0]["inputs"][0]["out_point"];
    assert_eq!(*input, format!("{first:#x}:1"));
    // Only change that is on record can be spent before its block.
    world.forget(&first);
    world.refuses(&line, "still being spent");
}

#[test]
fn a_hidden_cell_that_is_spent_during_the_listing_gives_way_to_its_change() {
    let (world, lock) = with_hidden_cell();
    let (handler, (listed, is_listed)) = (world.node.handler(), std::sync::mpsc::sync_channel(0));
    let url = server::start(move |request| {
        let reply = handler(request);
        // The second send returns once the block is mined.
        if relay::has_call(request, "get_cells") {
            let _ = listed.send(()).and_then(|()| listed.send(()));
        }
        reply
    });
    let cells = std::thread::scope(|scope| {
        let chain = RpcChain::new(&url, Duration::from_secs(300)).unwrap();
        let listing = scope.spawn(move || chain.cells_of(&lock).unwrap());
        is_listed.recv().unwrap();
        world.node.mine();
        drop(is_listed);
        listing.join().unwrap()
    });
    assert_eq!(cells.len(), 1);
    assert_eq!(cells[0].cell.capacity() / CKB, 899);
}

#[test]
fn a_busy_pool_is_read_only_if_the_indexer_hides_cells() {
    let (world, _) = World::new();
    let open = OpenLock::deploy(&world.node.state().chain);
    for owner in 0..=30 {
        let cell = world.fund(&open.lock(owner), 100 * CKB);
        let tx = open.spend(&[cell], &[(31, 99 * CKB)]);
        world.node.state().chain.submit(&tx).unwrap();
    }
    let lock = open.lock(30);
    let (read, reads) = std::sync::mpsc::channel();
    world.node.on("get_transaction", move |_, _| {
        read.send(()).unwrap();
        Fault::None
    });
    for (hides, transactions_read) in [(false, 8), (true, 31)] {
        world.node.state().hides_pool_inputs = hides;
        let chain = RpcChain::new(&world.node.url, Duration::from_secs(300)).unwrap();
        // The first listing tests the indexer.
        chain.are_used(&[]).unwrap();
        reads.try_iter().for_each(drop);
        assert_eq!(chain.cells_of(&lock).unwrap().len(), 1);
        assert_eq!(reads.try_iter().count(), transactions_read);
    }
}
