//! The set that a person gets, the one that a script keeps, and the lock that is deployed for each.

#![cfg(target_os = "linux")]

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;

use crate::shared_signing::key_flag;
use crate::support::screen::converse;
use crate::support::world::World;
use crate::support::*;
use crate::terminal::{asked_index, shown_phrase};

const STANDARD: &str = "slh-dsa-sha2-128s";
const SCRIPTS: &str = "sphincs-shake-128f-simple";
const DEPLOY: &str = "deploy --permanent --prikey-file secp.key";

#[test]
fn a_deploy_after_gen_key_in_a_terminal_is_of_that_keys_lock_or_of_none() {
    let world = World::on(&Network::TESTNET, SCRIPTS);
    world.fund(&world.secp, 100_000 * CKB);
    std::fs::remove_file(world.path("key.json")).unwrap();
    assert_has(&converse(&world, DEPLOY, &[], 1), "name the lock to deploy");
    let unchanged = world.run(&format!("{DEPLOY} --dry-run")).ok();
    assert_has(&unchanged.stderr, SCRIPTS);

    let (mut screen, words) = shown_phrase(&world);
    for _ in 0..3 {
        let index = asked_index(&mut screen);
        screen.enter(&words[index]);
    }
    assert_has(&screen.exits(0), &format!("Public key: {STANDARD}:key1"));
    world.refuses(&format!("{DEPLOY} --yes"), &format!("--set {STANDARD}"));
    world.assert_nothing_sent();

    assert_has(
        &converse(&world, DEPLOY, &[("Send? [y/N] ", "y")], 0),
        "Committed",
    );
    let listed = &world.json("deployment list")["deployments"][0];
    assert!(listed["set"] == STANDARD && listed["release"] == "current");
    world.json("migrate --key-file key.json --prikey-file secp.key --yes");
    world.json(&world.transfer("--amount 100"));
    assert_eq!(world.held(&world.secp), [100 * CKB]);

    assert_eq!(world.json("gen-key other.json --plaintext")["set"], SCRIPTS);
    assert_has(&world.run(&format!("{DEPLOY} --dry-run")).stderr, SCRIPTS);
    let both = format!("--set {STANDARD} or --set {SCRIPTS}");
    assert_has(&converse(&world, DEPLOY, &[], 1), &both);
}

#[test]
fn a_script_whose_only_key_is_of_another_set_pays_for_no_default_lock() {
    let world = World::bare(SCRIPTS);
    world.fund(&world.secp, 100_000 * CKB);
    world.json("gen-key other.json --plaintext --set slh-dsa-sha2-128f");
    world.refuses(&format!("{DEPLOY} --yes"), "--set slh-dsa-sha2-128f");
    world.assert_nothing_sent();
}

#[test]
fn the_lock_that_nobody_names_is_the_owners_or_else_the_payers() {
    let world = World::bare(STANDARD);
    world.fund(&world.secp, 500_000 * CKB);
    world.save_key("scripts.json", &key(SCRIPTS, 2));
    let code = world.deploy(LockKind::AllInOne);
    let paying = code.lock(&Owner::forms_of(world.key.public_key())[1]);
    world.fund(&paying, 500_000 * CKB);
    let create = "multisig create --threshold 1 --out team.json";
    world.json(&(create.to_owned() + &key_flag(STANDARD, 1)));
    let of_standard = format!("The single-key lock, {STANDARD}");
    let of_scripts = format!("The single-key lock, {SCRIPTS}");
    let secp = "--prikey-file secp.key";
    for (flags, lock) in [
        ("--permanent --key-file key.json".into(), &*of_standard),
        (format!("--owner key.json {secp}"), &of_standard),
        (
            "--owner scripts.json --key-file key.json".into(),
            &of_scripts,
        ),
        (format!("--owner team.json {secp}"), "The all-in-one lock"),
        (
            format!("--owner {} {secp}", world.address_of(&paying)),
            "The all-in-one lock",
        ),
    ] {
        let run = world.run(&format!("deploy {flags} --again --dry-run")).ok();
        assert_has(&run.stderr, lock);
    }
}
