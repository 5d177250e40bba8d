//! `multisig create` and the `tx` commands.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_types::packed::Script;
use serde_json::{Value, json};

use crate::support::user::User;
use crate::support::world::World;
use crate::support::*;

pub const SETS: [&str; 3] = [
    "slh-dsa-sha2-128f",
    "slh-dsa-shake-128f",
    "slh-dsa-sha2-192f",
];

pub fn key_flag(set: &str, seed: u8) -> String {
    let written = ckb_sphincs_core::public_key::encode(key(set, seed).public_key());
    format!(" --public-key {written}")
}

/// A funded mixed-set multisig in `team.json`, whose keys are on a machine with no node.
pub fn team(counts: &str) -> (World, User, Script) {
    let (world, signers) = (World::bare(SETS[0]), User::offline());
    world.deploy(LockKind::AllInOne);
    for (index, set) in SETS.iter().enumerate() {
        signers.save_key(&format!("{index}.key"), &key(set, 7));
    }
    let keys: String = SETS.iter().map(|set| key_flag(set, 7)).collect();
    let made = world.json(&format!("multisig create {counts} --out team.json {keys}"));
    let lock = Network::TESTNET
        .parse_address(made["address"].as_str().unwrap())
        .unwrap();
    world.fund(&lock, 1000 * CKB);
    (world, signers, lock)
}

pub fn build(world: &World, holder: &str, amount: u64, out: &str) -> Value {
    let to = world.address_of(&world.secp);
    world.json(&format!(
        "tx build {holder} --to {to} --amount {amount} --out {out}"
    ))
}

#[test]
fn a_mixed_two_of_three_is_funded_signed_apart_combined_and_spent() {
    let (world, signers, lock) = team("--threshold 2");
    assert_eq!(
        world.address("--multisig team.json"),
        world.address_of(&lock)
    );
    world.fund(&world.secp, 500 * CKB);
    let funding =
        world.json("cc_to_sphincsplus --all --multisig team.json --prikey-file secp.key --yes");
    let built = build(&world, "--multisig team.json", 1200, "pay.json");
    signers.write("pay.json", world.read("pay.json"));

    signers.refuses("tx sign pay.json --key-file 0.key", "pass --yes");
    for index in 0..3 {
        let run = signers
            .run(&format!(
                "tx sign pay.json --key-file {index}.key --out {index}.json --yes"
            ))
            .ok();
        assert_has(
            &run.stderr,
            &format!(
                "to      1200 CKB\n          {}",
                world.address_of(&world.secp)
            ),
        );
        assert_has(
            &run.stdout,
            "Not ready: the transaction has 1 of the 2 signatures",
        );
    }
    world.write("one.json", signers.read("0.json"));
    world.refuses("tx send one.json --yes", "1 of the 2 signatures");
    assert_eq!(
        signers.json("tx combine 0.json 0.json --out same.json")["complete"],
        false
    );
    assert_eq!(
        signers.json("tx combine 0.json 1.json 2.json --out all.json")["complete"],
        true
    );

    world.write("all.json", signers.read("all.json"));
    let sent = world.json("tx send all.json --yes");
    assert_eq!(sent["transactions"][0]["tx_hash"], built["tx_hash"]);
    // The fee allowed for the longest two signatures, and the shortest two were sent.
    assert_eq!(
        sent["transactions"][0]["size"],
        shannons(&built["fee"]) - (35664 - 17088)
    );
    assert_eq!(
        world.json("tx send all.json --yes")["transactions"][0]["resumed"],
        true
    );
    assert_eq!(world.held(&world.secp), [1200 * CKB]);
    assert_eq!(
        world.balance("--multisig team.json"),
        300 * CKB - fee_of(&funding) - fee_of(&sent)
    );
}

#[test]
fn a_token_cell_leaves_a_multisig_even_where_its_code_is_not_recorded() {
    let (world, _, lock) = team("--threshold 1");
    let program = program_exiting_with(0);
    let (token, token_code) = (script_of(&program, &[]), world.code_cell(program));
    let cell = world.issue(typed(&lock, 500 * CKB, &token), "amount".into());
    let lock_code = world.code_cell(embedded(LockKind::AllInOne).binary);
    std::fs::remove_dir_all(world.path("home")).unwrap();

    let line = format!(
        "tx build --multisig team.json --to {} {} --cell-dep {} --out pay.json",
        world.address_of(&world.secp),
        cell_flags("", &cell),
        cell_name(&token_code)
    );
    world
        .run(&format!("{line} --amount 100"))
        .fails(2, "cannot be used with");
    world.json(&format!("{line} {}", cell_flags("sp_", &lock_code)));
    world.save_key("0.key", &key(SETS[0], 7));
    world.text("tx sign pay.json --key-file 0.key --yes");
    let sent = world.json("tx send pay.json --yes");

    let moved = world.cell(&first_output(&sent)).unwrap();
    let capacity = 500 * CKB - fee_of(&sent);
    assert_eq!(moved.output, typed(&world.secp, capacity, &token));
    assert_eq!(moved.data, "amount");
}

#[test]
fn the_sender_of_a_file_judges_its_destination_too() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    let unknown = script_of(b"some lock", &[]);
    world.json(&format!(
        "tx build --key-file key.json --to {} --amount 100 --allow-unknown-lock --out pay.json",
        world.address_of(&unknown)
    ));
    world.text("tx sign pay.json --key-file key.json --yes");
    world.refuses("tx send pay.json --yes", "--allow-unknown-lock");
    world.json("tx send pay.json --yes --allow-unknown-lock");
    assert_eq!(world.held(&unknown), [100 * CKB]);
}

#[test]
fn a_required_key_cannot_be_left_out_and_a_stranger_cannot_sign() {
    let (world, signers, _) = team("--threshold 2 --required 1");
    build(&world, "--multisig team.json", 100, "pay.json");
    signers.write("pay.json", world.read("pay.json"));
    world.refuses(
        "tx sign pay.json --key-file key.json --yes",
        "not one of the signers",
    );
    signers.text("tx sign pay.json --key-file 1.key --yes");
    assert_has(
        &signers.text("tx sign pay.json --key-file 2.key --yes"),
        "key 1 is required",
    );
    signers.text("tx sign pay.json --key-file 0.key --yes");
    world.write("pay.json", signers.read("pay.json"));
    world.json("tx send pay.json --yes");
    assert_eq!(world.held(&world.secp), [100 * CKB]);

    world.write(
        "edited.json",
        world
            .read("team.json")
            .replace("\"required\": 1", "\"required\": 0"),
    );
    world.refuses("address --multisig edited.json", "do not give its address");
}

#[test]
fn multisigs_that_could_not_be_spent_are_not_created() {
    let world = World::bare(SETS[0]);
    let create = |threshold: usize, keys: &str| {
        format!("multisig create --threshold {threshold} --out team.json {keys}")
    };
    let mixed = key_flag(SETS[0], 1) + &key_flag(SETS[1], 1);
    world.refuses(&create(2, &mixed), "no deployment");
    world.deploy(LockKind::AllInOne);
    world.refuses(
        &create(2, &(mixed.clone() + &key_flag(SETS[0], 1))),
        "keys 1 and 3 are the same",
    );
    world.refuses(&create(3, &mixed), "is impossible");
    world.refuses(
        &create(1, &key_flag("sphincs-sha2-128f-simple", 1)),
        "only the FIPS 205 sets",
    );
    let large: String = (0..11)
        .map(|seed| key_flag("slh-dsa-sha2-256f", seed))
        .collect();
    world.refuses(&create(11, &large), "do not fit in a transaction");

    world
        .node
        .set("get_consensus", "genesis_hash", json!(Network::TESTNET.0));
    world.refuses(&create(1, &mixed), "cannot verify keys of different sets");
    world
        .node
        .set("get_consensus", "genesis_hash", json!(Network::MAINNET.0));
    // This project's permanent lock is taken in place of one that can be upgraded.
    let made = world.json(&create(1, &mixed));
    assert_eq!(made["code"]["build"], "released");
    std::fs::remove_file(world.path("team.json")).unwrap();
    world.node.set("get_cells", "objects", json!([]));
    world.refuses(&create(1, &mixed), "UPGRADABLE");
    assert!(!world.path("team.json").exists());
    world.node.behave();
    world.json(&create(10, &large));
    world.refuses(&create(2, &mixed), "is not overwritten");
}

#[test]
fn a_file_never_replaces_a_transaction_in_the_pool() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    build(&world, "--key-file key.json", 100, "first.json");
    build(
        &world,
        "--key-file key.json --home elsewhere",
        200,
        "second.json",
    );
    for name in ["first.json", "second.json"] {
        world.text(&format!("tx sign {name} --key-file key.json --yes"));
    }
    world.node.state().paused = true;
    world
        .run("tx send first.json --yes --timeout 0")
        .fails(3, "still may be");
    world.refuses(
        "tx send second.json --yes",
        "another transaction spends cell",
    );
    world
        .run("tx send first.json --yes --timeout 0")
        .fails(3, "still may be");
    world.node.mine();
    assert_eq!(world.held(&world.secp), [100 * CKB]);
}

/// Files that version 0.1.0 wrote. They must open in every release.
#[test]
fn released_transaction_multisig_and_record_files_still_open() {
    let released = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tool/released");
    let (world, read) = (World::bare(SETS[0]), |name: &str| {
        read_json(released.join(name))
    });
    world.write("pay.json", read("transaction.json").to_string());
    let shown = world.json("tx show pay.json");
    assert_eq!(shown["outputs"][0]["capacity"], (250 * CKB).to_string());
    let signed: Vec<_> = shown["signers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["signed"] == true)
        .collect();
    assert_eq!(signed, [true, false, false]);

    let (multisig, record) = (read("multisig.json"), read("deployment.json"));
    let folder = format!(
        "home/{}/deployments",
        record["genesis_hash"].as_str().unwrap()
    );
    std::fs::create_dir_all(world.path(&folder)).unwrap();
    world.write(&format!("{folder}/record.json"), record.to_string());
    world.write("team.json", multisig.to_string());
    world.node.set(
        "get_consensus",
        "genesis_hash",
        record["genesis_hash"].clone(),
    );
    assert_eq!(
        world.json("balance --multisig team.json")["addresses"][0]["address"],
        multisig["address"]
    );
}
