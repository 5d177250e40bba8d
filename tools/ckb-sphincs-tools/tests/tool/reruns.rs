//! The same command again, after a run that could not tell whether it had paid.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

/// As a node does that lags behind the one which answered before.
fn forget_first_offer(world: &World) {
    let attempt = json!(format!("{:#x}", world.node.state().offered[0]));
    world.node.on("get_transaction", move |params, reply| {
        if params[0] == attempt {
            *reply = json!({ "transaction": null, "tx_status": { "status": "unknown" } });
        }
        Fault::None
    });
}

#[test]
fn a_rerun_never_pays_twice() {
    let world = World::funded();
    let line = world.transfer("--amount 100 --timeout 0");
    world.node.state().paused = true;
    world.run(&line).fails(3, "still may be");
    world.run(&line).fails(3, "still may be");
    world.node.mine();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.node.state().offered.len(), 1);
    assert_eq!(world.held(&world.secp), [100 * CKB]);

    // Once the user has been told, the same command is a new payment.
    world.node.state().paused = false;
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], false);
    assert_eq!(world.held(&world.secp), [100 * CKB; 2]);
}

#[test]
fn a_rerun_does_not_pay_again_where_one_node_lags_behind_another() {
    let world = World::funded();
    let line = world.transfer("--amount 100 --timeout 0");
    world.node.state().paused = true;
    world.run(&line).fails(3, "still may be");
    world.node.mine();

    forget_first_offer(&world);
    world.run(&line).fails(3, "does not know the attempt");
    world.node.behave();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.node.state().offered.len(), 1);
}

#[test]
fn a_cell_whose_maker_is_in_no_block_is_not_called_spent() {
    let world = World::funded();
    let line = world.transfer("--amount 100 --timeout 0");
    world.node.state().paused = true;
    world.run(&line).fails(3, "still may be");
    world.node.mine();

    // A reorganisation has undone both the attempt and what it spends, and may bring both back.
    world.node.on("get_transaction", |_, reply| {
        *reply = json!({ "transaction": null, "tx_status": { "status": "unknown" } });
        Fault::None
    });
    world.run(&line).fails(3, "which is in no block now");
    world.node.behave();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_refusal_is_final_only_without_an_earlier_attempt() {
    let world = World::funded();
    let line = world.transfer("--amount 100 --timeout 0");
    world.node.state().paused = true;
    let refuse_sends = || {
        world.node.on("send_transaction", |_, _| {
            Fault::Error(-1106, "Full".into())
        });
        world.node.on("get_transaction", |params, reply| {
            if params[1] == "0x1" {
                reply["tx_status"] = json!({ "status": "unknown" });
            }
            Fault::None
        });
    };
    refuse_sends();
    // Were the first one kept as an attempt, the second would be unsettled.
    for _ in 0..2 {
        world.refuses(&line, "Full");
        world.node.state().chain.clear_pool();
    }

    world.node.behave();
    world.run(&line).fails(3, "still may be");
    world.node.state().chain.clear_pool();
    refuse_sends();
    world.run(&line).fails(3, "still may be: it was not taken");
}

#[test]
fn a_rerun_conflicts_with_an_attempt_that_the_node_forgot() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    world.node.state().paused = true;
    world
        .run(&world.transfer("--amount 100 --timeout 0"))
        .fails(3, "still may be");
    let forgotten = world.node.state().take_pooled();

    // Coin selection alone would now take this cell, and both attempts could commit.
    world.fund(&lock, 5000 * CKB);
    world.node.state().paused = false;
    world.json(&world.transfer("--amount 100 --fee-rate 2000"));
    assert_fails(world.node.state().chain.commit(&forgotten), "not live");
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_rerun_of_a_conversion_or_a_sweep_reports_the_first_runs_commit() {
    let (world, lock) = World::new();
    world.node.state().paused = true;
    let cell = world.fund(&world.secp, 500 * CKB);
    for line in [world.to_sphincs(&cell), world.transfer("--all")] {
        world
            .run(&format!("{line} --timeout 0"))
            .fails(3, "still may be");
        world.node.mine();
        assert_has(&world.text(&line), "An earlier run already sent this");
    }
    assert_eq!(
        (world.held(&lock).len(), world.node.state().offered.len()),
        (0, 2)
    );
    world.refuses(&world.to_sphincs(&cell), "already spent");
}

#[test]
fn a_rerun_that_cannot_look_the_attempt_up_is_still_unsettled() {
    let (world, lock) = World::new();
    world.node.state().paused = true;
    let line = world.to_secp(&world.fund(&lock, 1000 * CKB)) + " --timeout 0";
    world.run(&line).fails(3, "still may be");
    for method in ["get_transaction", "get_live_cell"] {
        world.node.on(method, |_, _| Fault::Close);
        world.run(&line).fails(3, "cannot be looked up");
        world.node.behave();
        // Its cells are asked about only once the node has lost it.
        world.node.state().chain.clear_pool();
    }
}

#[test]
fn an_attempt_that_failed_before_its_send_is_forgotten() {
    let world = World::funded();
    let line = world.transfer("--amount 100");
    let lookups = Arc::new(AtomicUsize::new(0));
    let counted = lookups.clone();
    world.node.on("get_live_cell", move |_, _| {
        counted.fetch_add(1, Relaxed);
        Fault::None
    });
    world.json(&format!("{line} --dry-run"));

    // The node fails at the last look at the cells, which a dry run does not take.
    let mut left = lookups.load(Relaxed);
    world.node.on("get_live_cell", move |_, _| {
        let Some(fewer) = left.checked_sub(1) else {
            return Fault::Close;
        };
        left = fewer;
        Fault::None
    });
    assert_has(&world.refuses(&line, "did not answer").stderr, "Sending 0x");
    world.assert_nothing_sent();
    world.node.behave();
    assert_eq!(world.json("tx list")["payments"], json!([]));
}

#[test]
fn a_sweep_that_fails_on_its_rerun_names_the_first_runs_commit() {
    let (world, _) = World::new();
    world.fund(&world.secp, 500 * CKB);
    let line = "cc_to_sphincsplus --all --key-file key.json --prikey-file secp.key --yes";
    world.node.state().paused = true;
    world
        .run(&format!("{line} --timeout 0"))
        .fails(3, "still may be");
    world.node.mine();

    world.fund(&world.secp, 61 * CKB);
    let committed = world.node.state().offered[0].clone();
    world.refuses(line, &format!("{committed:#x} is committed"));
}

#[test]
fn a_resent_file_is_not_blamed_on_another_transaction() {
    let world = World::funded();
    let to = world.address_of(&world.secp);
    world.text(&format!(
        "tx build --key-file key.json --to {to} --amount 100 --out pay.json"
    ));
    world.text("tx sign pay.json --key-file key.json --yes");
    world.text("tx send pay.json --yes");

    // One node has the spend, and the next does not know the transaction.
    forget_first_offer(&world);
    let send_again = |code| {
        let run = world.run("tx send pay.json --yes --timeout 0");
        let said = run.fails(code, "look it up in an explorer").stderr;
        assert!(!said.contains("another transaction"));
    };
    send_again(3);
    let sent = world.node.state().offered[0].clone();
    world.forget(&sent);
    send_again(1);
}

#[test]
fn a_deploy_whose_unrecorded_cell_was_spent_names_the_way_out() {
    let world = World::bare("sphincs-shake-128f-simple");
    world.fund(&world.secp, 1_000_000 * CKB);
    let line = "deploy --trial --prikey-file secp.key --yes --timeout 0";
    world.node.state().paused = true;
    world.run(line).fails(3, "still may be");
    world.node.mine();
    world.node.state().paused = false;

    world.node.on("get_live_cell", |_, reply| {
        *reply = json!({ "cell": null, "status": "unknown" });
        Fault::None
    });
    let said = world.refuses(line, "to deploy another copy").stderr;
    let (_, way_out) = said.split_once("first run `").unwrap();
    world.text(way_out.split_once('`').unwrap().0);
    world.node.behave();
    assert_eq!(world.json(line)["transactions"][0]["resumed"], false);
}

#[cfg(target_os = "linux")]
#[test]
fn a_commit_that_cannot_be_reported_is_reported_by_the_rerun() {
    let world = World::funded();
    let line = world.transfer("--amount 100");
    let full = std::fs::File::create("/dev/full").unwrap();
    Run::of(world.command(&line).stdout(full)).fails(3, "is committed, but cannot write");
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_sweep_that_fails_halfway_says_how_far_it_got() {
    let world = World::funded();
    // Room for one input.
    let limit = json!(format!("{:#x}", 17_410));
    world.node.set("tx_pool_info", "tx_size_limit", limit);
    let sends = Arc::new(AtomicUsize::new(0));
    let counted = sends.clone();
    world.node.on("send_transaction", move |_, _| {
        counted.fetch_add(1, Relaxed);
        Fault::None
    });
    world
        .node
        .on("get_transaction", move |_, _| match sends.load(Relaxed) {
            0 | 1 => Fault::None,
            _ => Fault::Close,
        });
    let run = world.run(&world.transfer("--all --timeout 0"));
    run.fails(3, "1 of 2 transactions are committed");
}
