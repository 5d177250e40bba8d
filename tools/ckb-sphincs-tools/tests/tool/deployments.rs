//! `deploy`, `deployment` and the rehearsal, against a mock node.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_wallet::LockCode;
use ckb_sphincs_wallet::store::ChangeSet;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellInput, CellOutput, OutPoint, Script};
use serde_json::json;

use crate::support::world::World;
use crate::support::*;

const DEFAULT_SET: &str = "sphincs-shake-128f-simple";
const DEPLOY: &str = "deploy --trial --prikey-file secp.key --yes";
const PERMANENT: &str = "deploy --permanent --prikey-file secp.key --yes";

#[test]
fn deploy_shows_its_cost_and_records_the_code_once() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 1_000_000 * CKB);
    let binary = embedded(SINGLE).binary;
    let cost = binary.len() as u64 + 61;
    assert_has(
        &world.run(&format!("{DEPLOY} --dry-run")).ok().stderr,
        &format!("locks up {cost} CKB"),
    );
    assert_eq!(world.json("deployment list")["deployments"], json!([]));

    let report = world.json(DEPLOY);
    assert_eq!(
        world.held(&world.secp),
        [cost * CKB, (1_000_000 - cost) * CKB - fee_of(&report)]
    );
    let listed = &world.json("deployment list")["deployments"][0];
    assert_eq!(*listed, report["deployment"]);
    assert_eq!(
        listed["code_hash"],
        format!("{:#x}", CellOutput::calc_data_hash(&binary))
    );
    assert_eq!(
        (&listed["hash_type"], &listed["status"]),
        (&json!("data1"), &json!("live"))
    );
    world.refuses(DEPLOY, "already deployed");

    let report = world.json(PERMANENT);
    assert_eq!(
        world.cell(&first_output(&report)).unwrap().output.lock(),
        Script::default()
    );
    assert_eq!(report["deployment"]["status"], "permanent");

    // Records belong to one genesis hash.
    world.node.set(
        "get_consensus",
        "genesis_hash",
        json!(format!("0x{}", "11".repeat(32))),
    );
    assert_eq!(world.json("deployment list")["deployments"], json!([]));
}

#[test]
fn a_deploy_that_timed_out_is_recorded_by_its_rerun() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 1_000_000 * CKB);
    world.node.state().paused = true;
    let line = format!("{DEPLOY} --lock all-in-one --timeout 0");
    world.run(&line).fails(3, "still may be");
    world.node.mine();
    assert_eq!(world.json(&line)["deployment"]["lock"], "all-in-one");
    assert_eq!(world.node.state().offered.len(), 1);
}

#[test]
fn code_that_is_not_the_lock_is_neither_deployed_nor_recorded() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 1_000_000 * CKB);
    for (binary, flags, message) in [
        (
            program_exiting_with(0),
            "",
            "it accepts a wrong signature, the signature of another transaction, a stranger's key",
        ),
        (program_exiting_with(1), "", "refuses the owner's signature"),
        (
            Bytes::from("#!/bin/sh"),
            "",
            "refuses the owner's signature",
        ),
        (
            embedded(SINGLE).binary,
            "--set sphincs-shake-128f-robust",
            "refuses the owner's signature",
        ),
        (
            embedded(SINGLE).binary,
            "--lock all-in-one",
            "refuses the owner's signature",
        ),
    ] {
        world.write("lock", &binary);
        world.refuses(&format!("{DEPLOY} --bin lock {flags}"), message);
        world.refuses(
            &format!(
                "deployment add {} {flags}",
                cell_flags("", &world.code_cell(binary))
            ),
            message,
        );
    }
    assert_eq!(world.json("deployment list")["deployments"], json!([]));
    world.assert_nothing_sent();
}

#[test]
fn no_funds_move_under_code_that_is_missing_or_for_another_set() {
    let world = World::bare("sphincs-shake-128f-robust");
    let convert = world.to_sphincs(&world.fund(&world.secp, 1000 * CKB));
    world.refuses(&convert, "no deployment");
    world.refuses("address --key-file key.json", "no deployment");

    let cell = world.code_cell(embedded(SINGLE).binary);
    world.json(&format!("deployment add {}", cell_flags("", &cell)));
    world.refuses(&convert, "fits a key of sphincs-shake-128f-robust");
    // Even a record that claims the key's set is not believed.
    let mislabelled = LockCode {
        kind: LockKind::Single(world.key.set()),
        ..embedded(SINGLE)
    };
    world.change_records(&ChangeSet {
        saved_deployments: vec![mislabelled.deployed_at(cell.clone())],
        ..ChangeSet::default()
    });
    world.refuses(&convert, "the rehearsal failed");
    world.refuses("address --key-file key.json", "the rehearsal failed");
    let owner = Owner::Single(world.key.public_key().clone());
    let to = world.address_of(&embedded(SINGLE).deployed_at(cell).lock(&owner));
    let pay = format!("transfer --key-file key.json --to {to} --all --yes");
    world.refuses(&pay, "the destination is refused: the rehearsal failed");
    world.assert_nothing_sent();
}

#[test]
fn a_spent_code_cell_is_reported_and_a_copy_takes_its_place() {
    let world = World::bare(DEFAULT_SET);
    let (open, code) = (program_exiting_with(0), embedded(SINGLE));
    let cell = world.issue(
        output(&script_of(&open, &[]), 500_000 * CKB),
        code.binary.clone(),
    );
    world.json(&format!("deployment add {}", cell_flags("", &cell)));
    let address = world.address("--key-file key.json");
    world.fund(
        &code
            .deployed_at(cell.clone())
            .lock(&Owner::Single(world.key.public_key().clone())),
        1000 * CKB,
    );
    let spend = TransactionView::new_advanced_builder()
        .cell_dep(dep(&world.code_cell(open)))
        .input(CellInput::new(cell, 0))
        .output(output(&secp_lock(&[1; 20]), 499_999 * CKB))
        .output_data(Bytes::new());
    world.node.state().chain.commit(&spend.build()).unwrap();

    assert_eq!(
        world.json("deployment list")["deployments"][0]["status"],
        "spent"
    );
    world.refuses(&world.transfer("--all"), "has been spent");
    world.refuses(
        &world.to_sphincs(&world.fund(&world.secp, 100 * CKB)),
        "has been spent",
    );
    world.refuses(
        "address --key-file key.json",
        "another cell with the same data hash",
    );
    assert_eq!(world.balance("--key-file key.json"), 1000 * CKB);

    world.deploy(SINGLE);
    assert_eq!(world.address("--key-file key.json"), address);
    world.json(&world.transfer("--all"));
}

#[test]
fn two_builds_of_one_lock_must_be_told_apart() {
    let (world, lock) = World::new();
    let rebuilt = Bytes::from([&embedded(SINGLE).binary[..], &[0]].concat());
    world.json(&format!(
        "deployment add {}",
        cell_flags("", &world.code_cell(rebuilt))
    ));
    world.refuses("address --key-file key.json", "several deployments");
    let start = format!("{:#x}", lock.code_hash())[..10].to_uppercase();
    assert_eq!(
        world.address(&format!("--key-file key.json --deployment {start}")),
        world.address_of(&lock)
    );
    assert_eq!(
        world.json("balance --key-file key.json")["addresses"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_ckb_cli_migration_file_is_checked_against_the_chain() {
    let world = World::bare(DEFAULT_SET);
    let binary = embedded(SINGLE).binary;
    let recipe = |name: &str, cell: &OutPoint, data: &[u8]| {
        json!({
            "name": name,
            "tx_hash": format!("{:#x}", cell.tx_hash()),
            "index": 0,
            "data_hash": format!("{:#x}", CellOutput::calc_data_hash(data)),
            "type_id": null,
        })
    };
    let cell = world.code_cell(binary.clone());
    let recipes = [
        recipe("lock", &cell, &binary),
        recipe("stale", &cell, b"old"),
        recipe("elsewhere", &OutPoint::default(), &binary),
    ];
    world.write(
        "migration.json",
        json!({ "cell_recipes": recipes, "dep_group_recipes": [] }).to_string(),
    );
    let add = "deployment add --migration migration.json";
    world.refuses(add, "[lock, stale, elsewhere]: choose one with --name");
    world.refuses(&format!("{add} --name stale"), "expected data hash");
    world.refuses(&format!("{add} --name elsewhere"), "on another chain");
    assert_eq!(
        world.json(&format!("{add} --name lock"))["deployment"]["out_point"],
        cell_name(&cell)
    );
    world.refuses(
        "deployment add --migration key.json",
        "missing field `cell_recipes`",
    );
}

#[test]
fn a_rerun_of_deploy_cannot_record_the_code_as_another_set() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 1_000_000 * CKB);
    world.write("lock", embedded(SINGLE).binary);
    let line = format!("{DEPLOY} --bin lock --timeout 0");
    world.node.state().paused = true;
    world.run(&line).fails(3, "still may be");
    world.node.mine();

    world.refuses(
        &format!("{line} --set sphincs-sha2-128f-simple"),
        "rehearsal failed",
    );
    assert_eq!(world.json("deployment list")["deployments"], json!([]));
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
}
