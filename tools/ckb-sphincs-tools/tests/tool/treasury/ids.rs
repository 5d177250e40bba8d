//! What a script sees of `--id`, `--no-wait` and `tx status`.

use serde_json::{Value, json};

use crate::home_folder::flipped;
use crate::support::world::World;
use crate::support::*;

#[test]
fn a_payment_is_submitted_asked_about_and_run_again() {
    let world = World::funded();
    world.node.state().paused = true;
    let line = world.transfer("--amount 500 --id w-1");
    assert_eq!(
        world.json(&format!("{line} --dry-run"))["status"],
        "dry_run"
    );
    let new_home = world.run("tx status --id w-1 --json");
    assert_eq!(new_home.code, Some(3));
    assert_has(&new_home.stdout, "in_doubt");
    assert_has(&new_home.stdout, "tx account --key-file");
    world.text("tx account --key-file key.json");
    for (flags, message, status) in [
        ("", "no payment has id \"w-1\"", json!("unused")),
        ("--ckb-rpc node:8114", "", json!(null)),
    ] {
        let run = world.refuses(&format!("tx status --id w-1 --json {flags}"), message);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(report["status"], status);
    }
    let first = world.json(&format!("{line} --no-wait"));
    let hash = &first["transactions"][0]["tx_hash"];
    assert_eq!(
        (&first["status"], &first["id"]),
        (&json!("submitted"), &json!("w-1"))
    );
    assert_has(
        &world.text(&world.transfer("--amount 500 --id w-2 --no-wait")),
        "Submitted 0x",
    );
    assert_eq!(
        world.json("tx status --id w-1"),
        json!({ "status": "submitted", "tx_hash": hash, "block": null, "depth": 0, "id": "w-1" })
    );
    let late = world
        .run(&format!("{line} --timeout 0 --json"))
        .fails(3, "0 of 1 confirmations");
    let late: Value = serde_json::from_str(&late.stdout).unwrap();
    assert_eq!(&late["error"]["tx_hash"], hash);

    world.node.mine();
    let again = world.json(&format!("{line} --confirmations 24"));
    let row = &again["transactions"][0];
    assert_eq!(
        (&again["status"], &row["tx_hash"], &row["resumed"]),
        (&json!("committed"), hash, &json!(true))
    );
    assert_eq!(&world.json(&format!("{line} --dry-run"))["earlier"], hash);
    let by_hash = world.json(&format!("tx status --tx-hash {}", hash.as_str().unwrap()));
    assert_eq!(
        (&by_hash["id"], &by_hash["depth"]),
        (&json!("w-1"), &row["depth"])
    );
    world.refuses(
        &world.transfer("--amount 501 --id w-1"),
        "other recipients or amounts",
    );
    assert_eq!(world.held(&world.secp), [500 * CKB; 2]);
    assert_has(
        &world.text(&format!("tx status --tx-hash {}", "ab".repeat(32))),
        "Unknown 0xabab",
    );
}

#[test]
fn exit_3_names_the_transaction_with_no_new_flag_too() {
    let world = World::funded();
    world.node.state().paused = true;
    for _ in 0..2 {
        let run = world.run(&world.transfer("--amount 100 --timeout 0 --json"));
        let report: Value = serde_json::from_str(&run.fails(3, "still may be").stdout).unwrap();
        assert_eq!(
            report["error"]["tx_hash"],
            format!("{:#x}", world.node.state().offered[0])
        );
    }
}

#[test]
fn a_higher_fee_replaces_a_payment_and_a_lost_one_is_sent_again() {
    let world = World::funded();
    world.node.state().paused = true;
    let line = world.transfer("--amount 100 --id a --no-wait");
    let hash = |report: Value| report["transactions"][0]["tx_hash"].clone();
    let first = hash(world.json(&line));
    let second = hash(world.json(&format!("{line} --fee-rate 5000")));
    assert_ne!(first, second);
    assert_eq!(world.json("tx status --id a")["tx_hash"], second);
    let replaced = world.json(&format!("tx status --tx-hash {}", first.as_str().unwrap()));
    assert_eq!(
        (&replaced["status"], &replaced["rival"]),
        (&json!("replaced"), &second)
    );
    world.node.state().chain.clear_pool();
    assert_has(&world.text("tx status --id a"), "Dropped");
    assert_eq!(hash(world.json(&line)), second);
    world.node.mine();
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_damaged_record_or_an_id_with_a_stray_character_pays_nothing() {
    let world = World::funded();
    let line = world.transfer("--amount 100");
    world.json(&format!("{line} --id a"));
    for id in ["", "a\r", " a", &"a".repeat(201)] {
        let mut command = world.command(&line);
        Run::of(command.args(["--id", id])).fails(2, "an id has");
    }
    let good = std::fs::read(world.database()).unwrap();
    let attempt = world.node.state().offered[0].raw_data();
    for damaged in [flipped(&good, &attempt), Vec::new()] {
        std::fs::write(world.database(), damaged).unwrap();
        world.run(&format!("{line} --id a")).fails(3, "is damaged");
    }
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

#[test]
fn a_dearer_file_under_the_same_id_replaces_one_in_the_pool() {
    let world = World::funded();
    world.node.state().paused = true;
    let to = world.address_of(&world.secp);
    let sent = [("a.json", 1000), ("b.json", 5000)].map(|(file, rate)| {
        world.json(&format!(
            "tx build --key-file key.json --to {to} --amount 100 --id a --fee-rate {rate} --out {file}"
        ));
        world.json(&format!("tx sign {file} --key-file key.json --yes"));
        world.json(&format!("tx send {file} --no-wait --yes"))["transactions"][0]["tx_hash"].take()
    });
    assert_ne!(sent[0], sent[1]);
    world.node.mine();
    assert_eq!(world.json("tx status --id a")["tx_hash"], sent[1]);
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}
