//! On mainnet, no funds come under code that a secp256k1 key could take away.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_types::packed::Script;
use serde_json::json;

use crate::finding_code::{ADDRESS, add, lock_of, strangers_cell};
use crate::shared_signing::key_flag;
use crate::support::world::World;
use crate::support::*;

const DEFAULT_SET: &str = "sphincs-shake-128f-simple";
const SECP: &str = "--prikey-file secp.key --yes";
const EXPOSED: &str = "neither permanent nor under a quantum-safe lock";

fn address(lock: &Script) -> String {
    Network::MAINNET.address(lock).unwrap()
}

/// With a lock recorded in a secp256k1 key's cell.
fn exposed(set: &str, kind: LockKind) -> World {
    let world = World::on(&Network::MAINNET, set);
    world.fund(&world.secp, 200_000 * CKB);
    add(&world, &strangers_cell(&world, embedded(kind).binary));
    world
}

#[test]
fn exposed_code_gets_no_address_and_no_migration_until_a_permanent_copy_exists() {
    let world = exposed(DEFAULT_SET, SINGLE);
    let lock = lock_of(&world);
    world.write(
        "phrase.txt",
        format!("{}about ", "abandon ".repeat(11)).repeat(3),
    );
    let accounts = format!("accounts --phrase-file phrase.txt --set {DEFAULT_SET} --count 1");
    let cell = world.fund(&world.secp, 500 * CKB);
    for line in [
        ADDRESS.to_owned(),
        format!("{ADDRESS} --deployment {:#x}", lock.code_hash()),
        accounts.clone(),
        format!("migrate --key-file key.json {SECP}"),
        format!("cc_to_sphincsplus --amount 100 --key-file key.json {SECP}"),
        world.to_sphincs(&cell),
    ] {
        let said = world.refuses(&line, EXPOSED).stderr;
        assert_has(&said, "`deploy --permanent --set ");
    }
    for line in [ADDRESS, &accounts] {
        world.refuses(&format!("{line} --offline mainnet"), "need a node");
    }
    for line in ["backup", "backup --offline mainnet", "balance"] {
        for form in ["", "--json"] {
            let shown = world.text(&format!("{line} --key-file key.json {form}"));
            assert!(!shown.contains(&address(&lock)), "{shown}");
        }
    }
    world.refuses(&format!("deployment verify --set {DEFAULT_SET}"), EXPOSED);
    // With neither a node nor a record, nothing shows that the code is safe.
    let sheet = world.text("backup --key-file key.json --offline mainnet --home empty");
    assert!(
        sheet.contains("No address is shown") && !sheet.contains("ckb1"),
        "{sheet}"
    );
    world.refuses(&format!("deploy --trial --again {SECP}"), "not for mainnet");
    world.assert_nothing_sent();

    world.code_cell(embedded(SINGLE).binary);
    assert_eq!(world.address("--key-file key.json"), address(&lock));
    assert_has(&world.text("backup --key-file key.json"), &address(&lock));
    world.json(&world.to_sphincs(&cell));
    // Once that copy is recorded, a machine with no node can tell too.
    world.json(&format!("deploy --permanent {SECP}"));
    assert_eq!(
        world.address("--key-file key.json --offline mainnet"),
        address(&lock)
    );
}

#[test]
fn funds_under_exposed_code_are_seen_and_spent_and_others_there_are_paid() {
    let world = exposed(DEFAULT_SET, SINGLE);
    let lock = lock_of(&world);
    world.fund(&lock, 100_000 * CKB);
    assert_eq!(world.balance("--key-file key.json"), 100_000 * CKB);
    let other = script_of(&embedded(SINGLE).binary, &[3; 32]);
    let to = address(&other);
    let paid = world.json(&format!(
        "transfer --key-file key.json --to {to} --amount 100 --yes"
    ));
    assert_eq!(world.held(&other), [100 * CKB]);
    assert_eq!(world.held(&lock), [99_900 * CKB - fee_of(&paid)]);
    // Being in use does not make it an address to give out.
    world.refuses(ADDRESS, EXPOSED);
    world.save_key("new.json", &key(DEFAULT_SET, 2));
    for old in [
        "--from-key-file key.json --yes",
        "--from-key-file key.json --out tx.json",
    ] {
        world.refuses(&format!("migrate --key-file new.json {old}"), EXPOSED);
    }

    // Its holder needs no secp256k1 wallet to mend it.
    world.json("deploy --permanent --key-file key.json --yes");
    assert_eq!(world.address("--key-file key.json"), address(&lock));
}

#[test]
fn only_a_released_lock_that_nobody_can_upgrade_makes_a_copy_quantum_safe() {
    let world = exposed(DEFAULT_SET, SINGLE);
    let copy_under =
        |lock: &Script| world.issue(output(lock, 50_000 * CKB), embedded(SINGLE).binary);
    let nervos = Deployment::existing(Network::MAINNET)
        .unwrap()
        .lock_with_args(&[1; 32]);
    for lock in [&nervos, &script_of(b"unknown", &[1; 32])] {
        add(&world, &copy_under(lock));
        world.refuses(ADDRESS, EXPOSED);
        let line = format!("deploy --owner {} {SECP}", address(lock));
        world.refuses(&line, "must be under a released SPHINCS+ lock");
    }
    // This one is found although nobody recorded it.
    let safe = copy_under(&script_of(&embedded(SINGLE).binary, &[1; 32]));
    let shown = world.json(ADDRESS);
    assert_eq!(shown["code"]["out_point"], cell_name(&safe));
    assert_eq!(shown["code"]["quantum_safe_owner"], true);
    // With no record, a stranger's cell is still not chosen unasked.
    world.refuses(&format!("{ADDRESS} --home empty"), "pass --deployment");
}

#[test]
fn an_owner_neither_depends_on_exposed_code_nor_leaves_funds_to_it() {
    let world = exposed(DEFAULT_SET, SINGLE);
    let other = format!("deploy --lock all-in-one {SECP} --owner");
    for owner in ["key.json", &address(&lock_of(&world))] {
        world.refuses(&format!("{other} {owner}"), EXPOSED);
    }
    let cell = first_output(&world.json(&format!("deploy --owner key.json {SECP}")));
    world.json(&format!(
        "cc_to_sphincsplus --amount 100 --key-file key.json {SECP}"
    ));
    let line = format!(
        "deployment reclaim --tx-hash {} --key-file key.json --to {} --yes",
        cell_name(&cell),
        address(&world.secp)
    );
    world.refuses(&line, "freezes 100 CKB in 1 cell");
}

#[test]
fn a_multisig_under_exposed_code_gets_a_file_only_to_spend_with() {
    let set = "slh-dsa-sha2-128f";
    let world = exposed(set, LockKind::AllInOne);
    let config = Config::new(0, 1, vec![world.key.public_key().clone()]).unwrap();
    let lock = script_of(
        &embedded(LockKind::AllInOne).binary,
        &Owner::AllInOne(config).args(),
    );
    let create = format!(
        "multisig create --threshold 1 --out team.json --deployment {:#x}{}",
        lock.code_hash(),
        key_flag(set, 1)
    );
    world.refuses(&create, EXPOSED);
    assert!(!world.path("team.json").exists());

    world.fund(&lock, 500 * CKB);
    assert_eq!(world.json(&create)["address"], json!(null));
    for line in ["multisig show team.json", "backup --multisig team.json"] {
        let shown = world.text(line);
        assert!(
            shown.contains("key 1") && !shown.contains(&address(&lock)),
            "{shown}"
        );
    }
    world.refuses("address --multisig team.json", EXPOSED);
    let to = address(&world.secp);
    world.json(&format!(
        "transfer --multisig team.json --key-file key.json --to {to} --all --yes"
    ));
    assert!(world.held(&lock).is_empty());
}

#[test]
fn nervos_lock_is_not_offered_beside_ours_or_in_its_place() {
    let set = "slh-dsa-sha2-128s";
    let world = World::on(&Network::MAINNET, set);
    assert_eq!(
        world.json("balance --key-file key.json")["addresses"],
        json!([])
    );
    world.fund(&world.secp, 100_000 * CKB);
    let deployed = world.json(&format!("deploy --permanent --set {set} {SECP}"));
    let ours = &deployed["deployment"]["code_hash"];
    assert_eq!(&world.json(ADDRESS)["script"]["code_hash"], ours);
    for line in ["balance", "backup", "backup --offline mainnet"] {
        let shown = world.text(&format!("{line} --key-file key.json"));
        assert!(
            shown.contains("ckb1") && !shown.contains("Nervos"),
            "{shown}"
        );
    }
    let asked = world.json(&format!("{ADDRESS} --offline mainnet --lock all-in-one"));
    assert_eq!(asked["upgradable"], true);

    // Nor is it what the kind of lock means, once ours of that kind is on the chain.
    let code = embedded(LockKind::AllInOne).binary;
    world.code_cell(code.clone());
    let line = format!("{ADDRESS} --lock all-in-one");
    let listed = world.refuses(&line, "several deployments").stderr;
    assert_has(
        &listed,
        &format!("{:#x}", script_of(&code, &[]).code_hash())[..10],
    );
}

#[test]
fn code_that_is_not_released_receives_only_where_it_is_named() {
    let set = "slh-dsa-sha2-128f";
    let world = World::on(&Network::MAINNET, set);
    world.fund(&world.secp, 10_000 * CKB);
    let released = embedded(LockKind::AllInOne).binary;
    let altered = [&released[..], &[0]].concat();
    let cell = cell_name(&world.code_cell(altered.clone().into()));
    world.json(&format!(
        "deployment add --lock all-in-one --tx-hash {cell}"
    ));
    let code_hash = format!("{:#x}", script_of(&altered, &[]).code_hash());
    let convert = format!("cc_to_sphincsplus --amount 500 --key-file key.json {SECP}");
    for line in [
        ADDRESS,
        &format!("{ADDRESS} --offline mainnet"),
        &format!("migrate --key-file key.json {SECP}"),
        &convert,
    ] {
        world.refuses(line, &format!("pass --deployment {code_hash}"));
    }
    let create = format!(
        "multisig create --threshold 1 --out team.json{}",
        key_flag(set, 1)
    );
    world.refuses(&create, "several deployments");
    assert!(!world.text("balance --key-file key.json").contains("ckb1"));
    world.assert_nothing_sent();

    world.json(&format!("{convert} --deployment {code_hash}"));
    let payee = secp_lock(&[5; 20]);
    let to = address(&payee);
    world.json(&format!(
        "transfer --key-file key.json --to {to} --amount 100 --yes"
    ));
    assert_eq!(world.held(&payee), [100 * CKB]);

    let ours = format!("{:#x}", world.deploy(LockKind::AllInOne).code_hash());
    assert_eq!(world.json(ADDRESS)["script"]["code_hash"], ours);
}

#[test]
fn a_signer_with_no_node_checks_a_multisigs_address_but_gives_none_out() {
    let set = "slh-dsa-sha2-128f";
    let world = World::on(&Network::MAINNET, set);
    world.code_cell(embedded(LockKind::AllInOne).binary);
    let create = "multisig create --threshold 1 --out team.json";
    let made = world.json(&(create.to_owned() + &key_flag(set, 1)));
    let shown = world.json("multisig show team.json");
    assert!(made["address"].is_string() && shown["address"] == made["address"]);
    world.refuses(
        "address --multisig team.json --offline mainnet",
        "need a node",
    );
}
