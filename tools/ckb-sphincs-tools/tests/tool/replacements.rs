//! Payments that conflict with another transaction, or with an earlier attempt of their own.

use std::sync::{Arc, Mutex};

use ckb_sphincs_wallet::chain::{Pool, TxStatus};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::prelude::*;
use serde_json::{Value, json};

use crate::node_states::set_tip_age;
use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

/// Runs `line` until its transaction is in the pool, and returns that.
fn stuck(world: &World, line: &str) -> TransactionView {
    world.node.state().paused = true;
    (world.run(&format!("{line} --timeout 0"))).fails(3, "is not known to be committed");
    world.node.state().pool().last().unwrap().clone()
}

/// A transaction of the same key on another machine, which the node has yet to see.
fn held_back(world: &World, line: &str) -> TransactionView {
    world.forget(&stuck(world, line).hash());
    world.node.state().take_pooled()
}

/// A URL for the node, where `before` happens just ahead of the first send and `after` just past it.
fn around_send(world: &Arc<World>, before: Step, after: Step) -> String {
    let (world, steps) = (world.clone(), Mutex::new(Some((before, after))));
    server::start(move |request| {
        let is_send = request["method"] == "send_transaction";
        let Some((before, after)) = steps.lock().unwrap().take_if(|_| is_send) else {
            return world.node.handler()(request);
        };
        before(&world);
        let reply = world.node.handler()(request);
        after(&world);
        reply
    })
}

type Step = Box<dyn FnOnce(&World) + Send>;

fn nothing() -> Step {
    Box::new(|_| ())
}

/// A miner elsewhere has `tx`, and not what the pool has.
fn commit_instead(tx: TransactionView) -> Step {
    Box::new(move |world| {
        world.node.state().chain.clear_pool();
        world.node.state().chain.commit(&tx).unwrap();
    })
}

fn hash_in(report: &Value) -> ckb_types::packed::Byte32 {
    first_output(report).tx_hash()
}

#[test]
fn a_higher_fee_replaces_a_transfer_a_conversion_and_a_sweep() {
    let (world, lock) = World::new();
    let cells = [1000, 900, 800, 700].map(|it| world.fund(&lock, it * CKB));
    world.node.state().hides_pool_inputs = true;
    let lines = [
        world.transfer("--amount 100"),
        world.to_secp(&cells[1]),
        world.transfer("--all"),
    ];
    for (earlier, line) in lines.iter().enumerate() {
        let first = stuck(&world, line);
        let same = world.run(&format!("{line} --fee-rate 1000 --timeout 0"));
        same.fails(3, "with a higher --fee-rate");
        world.node.state().paused = false;
        let report = world.json(&format!("{line} --fee-rate 1001"));
        let size = report["transactions"][0]["size"].as_u64().unwrap();
        assert_eq!(fee_of(&report), size + (size * 3).div_ceil(2));
        let status = world.node.state().chain.status(&first.hash()).unwrap();
        assert!(matches!(status, TxStatus::Rejected(_)));
        assert_eq!(world.held(&world.secp).len(), earlier + 1);
    }
    assert!(world.held(&lock).is_empty());
}

#[test]
fn an_exact_fee_is_not_raised_and_no_fee_passes_the_cap() {
    let world = World::funded();
    let line = world.transfer("--amount 100");
    stuck(&world, &line);
    world.node.state().paused = false;
    let run = |flags: &str| world.run(&format!("{line} {flags}"));
    run("--fee 20000").fails(3, "only for a fee of at least");
    run("--fee-rate 1001 --max-fee 30000").fails(3, "over the cap");
    run("--fee-rate 9000 --max-fee 30000").fails(3, "over the cap");
    assert_eq!(fee_of(&run("--fee 50000 --json").json()), 50_000);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_node_that_replaces_nothing_is_sent_nothing() {
    let world = World::funded();
    world.node.state().chain.set_replacement(false);
    stuck(&world, &world.transfer("--amount 100"));
    let line = world.transfer("--amount 100 --fee-rate 9000 --timeout 0");
    world.run(&line).fails(3, "does not replace it");
    world.node.mine();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.node.state().offered.len(), 1);
}

#[test]
fn a_replaced_attempt_that_commits_after_all_is_the_payment() {
    let world = Arc::new(World::funded());
    let line = world.transfer("--amount 100");
    for (earlier, is_before) in [true, false].into_iter().enumerate() {
        let first = stuck(&world, &line);
        let url = match is_before {
            true => around_send(&world, commit_instead(first.clone()), nothing()),
            false => around_send(&world, nothing(), commit_instead(first.clone())),
        };
        let report = world.json(&format!("{line} --fee-rate 9000 --ckb-rpc {url}"));
        assert_eq!(hash_in(&report), first.hash());
        assert_eq!(world.held(&world.secp), vec![100 * CKB; earlier + 1]);
    }
}

#[test]
fn a_sweep_is_not_done_when_a_smaller_attempt_wins() {
    let (world, lock) = World::new();
    let (world, line) = (Arc::new(world), |it: &World| it.transfer("--all"));
    world.fund(&lock, 1000 * CKB);
    let first = stuck(&world, &line(&world));
    world.fund(&lock, 500 * CKB);
    let url = around_send(&world, nothing(), commit_instead(first));
    let rerun = format!("{} --fee-rate 9000 --ckb-rpc {url}", line(&world));
    world.run(&rerun).fails(3, "left cells behind");
    world.node.state().paused = false;
    world.json(&rerun);
    assert!(world.held(&lock).is_empty());
}

#[test]
fn a_sweep_in_several_parts_replaces_its_attempt_with_the_first() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    let first = stuck(&world, &world.transfer("--all"));
    for _ in 0..3 {
        world.fund(&lock, 500 * CKB);
    }
    // Room for one input.
    let limit = json!(format!("{:#x}", 17_410));
    world.node.set("tx_pool_info", "tx_size_limit", limit);
    world.node.state().hides_pool_inputs = true;
    world.node.state().paused = false;
    let report = world.json(&world.transfer("--all --fee-rate 1001"));
    let input = cell_name(&first.input_pts_iter().next().unwrap());
    assert_eq!(report["transactions"][0]["inputs"][0]["out_point"], input);
    assert_eq!(world.held(&world.secp).len(), 4);
}

#[test]
fn a_replacement_never_pushes_another_payment_out() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    stuck(&world, &world.transfer("--all"));
    let other = held_back(&world, &world.to_secp(&world.fund(&lock, 500 * CKB)));

    // The other payment arrives after the plan, when the replacement's inputs are proved.
    let (world, other) = (Arc::new(world), Mutex::new(Some(other)));
    let (shared, is_listed) = (world.clone(), Mutex::new(false));
    let url = server::start(move |request| {
        let mut is_listed = is_listed.lock().unwrap();
        let (text, code) = (request.to_string(), format!("{:x}", lock.code_hash()));
        *is_listed |= text.contains("get_cells") && text.contains(&code);
        let is_for_inputs = *is_listed && relay::has_call(request, "get_transaction");
        let other = other.lock().unwrap().take_if(|_| is_for_inputs);
        if let Some(other) = other {
            shared.node.state().chain.submit(&other).unwrap();
        }
        shared.node.handler()(request)
    });
    let line = world.transfer(&format!(
        "--all --fee-rate 90000 --timeout 0 --ckb-rpc {url}"
    ));
    world.run(&line).fails(3, "another transaction spends cell");
    assert_eq!(world.node.state().pool().len(), 2);
}

/// A payment that the node has refused for a sweep that came just before it, and its command.
fn contested(never_replaces: bool) -> (Arc<World>, String, TransactionView) {
    let world = Arc::new(World::funded());
    world.node.state().chain.set_replacement(!never_replaces);
    let line = world.transfer("--amount 100");
    let own = world.address("--key-file key.json");
    let sweep = held_back(
        &world,
        &format!("transfer --key-file key.json --to {own} --all --yes"),
    );
    let payment = held_back(&world, &line);
    let arrive: Step = Box::new(move |world| world.node.state().chain.submit(&sweep).unwrap());
    let url = around_send(&world, arrive, nothing());
    (world.run(&format!("{line} --ckb-rpc {url}"))).fails(3, "can take such a transaction back");
    (world, line + " --timeout 0", payment)
}

#[test]
fn a_payment_refused_for_a_conflict_is_found_if_it_commits_all_the_same() {
    for never_replaces in [false, true] {
        let (world, line, payment) = contested(never_replaces);
        world.run(&line).fails(3, "another transaction is spending");
        commit_instead(payment.clone())(&world);
        assert_eq!(hash_in(&world.json(&line)), payment.hash());
        assert_eq!(world.held(&world.secp), [100 * CKB]);
    }
}

#[test]
fn a_payment_that_lost_its_cell_is_made_anew_once_the_winner_is_buried() {
    let (world, line, payment) = contested(false);
    world.node.mine();
    world.node.state().paused = false;

    set_tip_age(&world, 100);
    world.run(&line).fails(3, "--allow-stale-node");
    set_tip_age(&world, 0);
    world.node.on("get_transactions", |_, page| {
        if let Some(newest) = page["objects"].get_mut(0) {
            newest["block_number"] = json!(format!("{:#x}", 1050 - 23));
        }
        Fault::None
    });
    world.run(&line).fails(3, "has just spent its cell");

    world.node.behave();
    set_tip_age(&world, 0);
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], false);
    assert_fails(world.node.state().chain.commit(&payment), "not live");
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_node_cannot_invent_the_transaction_that_took_the_cell() {
    let world = World::funded();
    let line = world.transfer("--amount 100");
    let attempt = stuck(&world, &line);
    world.node.mine();
    world.node.state().paused = false;

    // The node hides the commit, and shows the same inputs and signature with another output.
    let invented = attempt.as_advanced_builder().output(output(&world.secp, 0));
    let invented = invented.output_data(Bytes::new()).build();
    let [hidden, shown] = [&attempt, &invented].map(|tx| json!(format!("{:#x}", tx.hash())));
    let listed = shown.clone();
    world.node.on("get_transactions", move |_, page| {
        if let Some(newest) = page["objects"].get_mut(0) {
            newest["tx_hash"] = listed.clone();
        }
        Fault::None
    });
    world.node.on("get_transaction", move |params, reply| {
        if params[0] == hidden {
            *reply = json!({ "transaction": null, "tx_status": { "status": "unknown" } });
        } else if params[0] == shown {
            reply["transaction"] = format!("0x{}", hex::encode(invented.data().as_slice())).into();
        }
        Fault::None
    });
    world.run(&line).fails(3, "does not know the attempt");
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}
