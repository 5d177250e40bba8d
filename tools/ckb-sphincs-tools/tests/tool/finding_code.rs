//! With an empty home folder the tool finds its code, and says whose it is.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::phrase::Phrase;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{OutPoint, Script};
use serde_json::{Value, json};

use crate::support::mock_node::Fault;
use crate::support::world::World;
use crate::support::*;

const DEFAULT_SET: &str = "sphincs-shake-128f-simple";
const DEPLOY: &str = "deploy --trial --prikey-file secp.key --yes";
const PERMANENT: &str = "deploy --permanent --prikey-file secp.key --yes";
pub const ADDRESS: &str = "address --key-file key.json";

pub fn lock_of(world: &World) -> Script {
    let owner = Owner::Single(world.key.public_key().clone());
    script_of(&embedded(SINGLE).binary, &owner.args())
}

fn appended() -> Bytes {
    [&embedded(SINGLE).binary[..], &[0]].concat().into()
}

/// A code cell of a stranger's, to which only a spend leads.
pub fn strangers_cell(world: &World, code: Bytes) -> OutPoint {
    world.issue(output(&secp_lock(&[9; 20]), 500_000 * CKB), code)
}

pub fn add(world: &World, cell: &OutPoint) -> Value {
    world.json(&format!("deployment add --tx-hash {}", cell_name(cell)))
}

#[test]
fn a_permanent_copy_is_told_from_others_by_its_data_hash() {
    let world = World::bare(DEFAULT_SET);
    let mut altered = embedded(SINGLE).binary.to_vec();
    *altered.last_mut().unwrap() ^= 1;
    world.code_cell(altered.into());
    world.code_cell(appended());
    world.refuses(ADDRESS, "No permanent copy");

    let cell = cell_name(&world.code_cell(embedded(SINGLE).binary));
    let (shown, lock) = (world.json(ADDRESS), lock_of(&world));
    assert_eq!(shown["address"], world.address_of(&lock));
    let expected = json!({
        "data_hash": format!("{:#x}", lock.code_hash()), "build": "released", "release": "current",
        "cell": "permanent", "out_point": cell, "spendable_by": null, "upgradable": false,
    });
    assert_eq!(shown["code"], expected);
    let empty = world.json("balance --key-file key.json");
    assert_eq!(empty["addresses"][0]["code"], expected);
    world.refuses(&world.transfer("--amount 100"), "0 CKB");

    world.json(&world.to_sphincs(&world.fund(&world.secp, 1000 * CKB)));
    let other = world.address_of(&script_of(&embedded(SINGLE).binary, &[3; 32]));
    let paid = world.json(&format!(
        "transfer --key-file key.json --to {other} --amount 100 --yes"
    ));
    assert_eq!(paid["transactions"][0]["outputs"][0]["code"], expected);
    assert_eq!(paid["transactions"][0]["warnings"], json!([]));
    assert_eq!(world.json("deployment list")["deployments"], json!([]));
}

#[test]
fn a_spendable_copy_is_found_through_a_past_spend_and_not_chosen_for_receiving() {
    let world = World::bare(DEFAULT_SET);
    let (cell, lock) = (
        strangers_cell(&world, embedded(SINGLE).binary),
        lock_of(&world),
    );
    let funds = world.fund(&lock, 1000 * CKB);
    world.refuses(&world.to_secp(&funds), "--sp-tx-hash");
    add(&world, &cell);
    world.json(&world.transfer("--amount 100"));
    world.json(&format!("deployment remove --tx-hash {}", cell_name(&cell)));

    let run = world.run(&world.transfer("--amount 200 --json"));
    let owner = world.address_of(&secp_lock(&[9; 20]));
    assert_has(&run.stderr, &format!("is not permanent: {owner} can spend"));
    assert_has(&run.stderr, "quantum attacker");
    let change = &run.json()["transactions"][0]["outputs"][1]["code"];
    assert_eq!(
        (&change["cell"], &change["spendable_by"]),
        (&json!("spendable"), &json!(owner))
    );

    let named = format!("--deployment {:#x}", lock.code_hash());
    world.refuses(ADDRESS, &named);
    let convert = world.to_sphincs(&world.fund(&world.secp, 500 * CKB));
    world.refuses(&convert, "only in a cell that can be spent");
    let run = world.run(&format!("{convert} {named}")).ok();
    assert_has(&run.stderr, "WARNING code 0xf8969ffa is not permanent");

    // One permanent copy anywhere is enough, whichever cell is recorded.
    add(&world, &cell);
    world.code_cell(embedded(SINGLE).binary);
    let paid = world.json(&world.transfer("--amount 300"));
    assert_eq!(paid["transactions"][0]["warnings"], json!([]));
}

#[test]
fn a_copy_that_the_first_payer_owns_is_found_before_any_spend() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 100_000 * CKB);
    world.json(DEPLOY);
    let trial = world.run("migrate --amount 500 --key-file key.json --prikey-file secp.key --yes");
    assert_has(&trial.ok().stderr, "this payment publishes");
    assert_eq!(world.held(&lock_of(&world)), [500 * CKB]);
    std::fs::remove_dir_all(world.path("home")).unwrap();
    world.json(&world.transfer("--all"));
    assert!(world.held(&lock_of(&world)).is_empty());
}

#[test]
fn code_that_is_nowhere_is_brought_back_by_the_command_that_is_named() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&lock_of(&world), 1000 * CKB);
    let cost = embedded(SINGLE).binary.len() as u64 + 41;
    let remedy = format!(
        "`deploy --permanent --set {DEFAULT_SET}`. It costs {cost} CKB, and anyone can pay"
    );
    world.refuses(&world.transfer("--all"), &remedy);
    assert_has(
        &world.text("balance --key-file key.json"),
        "1000 CKB is FROZEN",
    );
    let balance = world.json("balance --key-file key.json");
    assert_has(balance["addresses"][0]["remedy"].as_str().unwrap(), &remedy);
    assert_eq!(balance["addresses"][0]["code"]["cell"], "missing");
    for report in [&balance, &balance["addresses"][0]] {
        let amounts = ["spendable", "frozen", "total"].map(|it| shannons(&report[it]));
        assert_eq!(amounts, [0, 1000 * CKB, 1000 * CKB]);
    }
    let cells = world.json("balance --key-file key.json --cells");
    assert_eq!(cells["addresses"][0]["cells"][0]["reason"], "no_code");

    world.fund(&world.secp, 100_000 * CKB);
    let deployed = world.json(&format!("{PERMANENT} --home another"));
    let cell = world.cell(&first_output(&deployed)).unwrap();
    assert_eq!(cell.capacity(), cost * CKB);
    let balance = world.json("balance --key-file key.json");
    let amounts = ["spendable", "frozen"].map(|it| shannons(&balance[it]));
    assert_eq!(amounts, [1000 * CKB, 0]);
    world.json(&world.transfer("--all"));
}

#[test]
fn a_list_is_not_called_frozen_while_one_of_its_accounts_leads_to_the_code() {
    let world = World::bare(DEFAULT_SET);
    let phrase = Phrase::generate(DEFAULT_SET.parse().unwrap()).unwrap();
    world.write("phrase.txt", &*phrase.words());
    let from_phrase = format!("--phrase-file phrase.txt --set {DEFAULT_SET}");
    let cell = strangers_cell(&world, embedded(SINGLE).binary);
    add(&world, &cell);
    world.json(&format!("accounts {from_phrase} --count 2 --out list.json"));
    for account in read_json(world.path("list.json"))["accounts"]
        .as_array()
        .unwrap()
    {
        let lock = world
            .network()
            .parse_address(account["address"].as_str().unwrap());
        world.fund(&lock.unwrap(), 1000 * CKB);
    }
    let frozen = || shannons(&world.json("balance --accounts list.json --home new")["frozen"]);
    assert_eq!(frozen(), 2000 * CKB);

    world.json(&format!(
        "recover second.json {from_phrase} --account 1 --plaintext"
    ));
    world.json(
        &world
            .transfer("--amount 100")
            .replace("key.json", "second.json"),
    );
    assert_eq!(frozen(), 0);
}

#[test]
fn funds_under_a_lock_that_can_never_run_are_not_spendable() {
    let (world, lock) = World::new();
    let first_vm = ckb_types::core::ScriptHashType::Data;
    let lock = script(lock.code_hash(), first_vm, &lock.args().raw_data());
    world.fund(&lock, 500 * CKB);
    let balance = world.json(&format!("balance --address {}", world.address_of(&lock)));
    let amounts = ["spendable", "total"].map(|it| shannons(&balance[it]));
    assert_eq!(amounts, [0, 500 * CKB]);
    assert_eq!(balance["addresses"][0]["left"][0]["reason"], "bad_args");
}

#[test]
fn a_search_that_fails_is_not_taken_for_an_absence() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 100_000 * CKB);
    world.code_cell(embedded(SINGLE).binary);
    world
        .node
        .on("get_cells", |params, _| match params[0]["filter"] {
            Value::Null => Fault::None,
            _ => Fault::Error(-32602, "Indexer request timeout".into()),
        });
    world.refuses(PERMANENT, "Indexer request timeout");
    world.refuses(ADDRESS, "Indexer request timeout");
    world.assert_nothing_sent();
}

#[test]
fn deploy_pays_for_no_second_permanent_copy_unless_told_to() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 100_000 * CKB);
    let cell = cell_name(&world.code_cell(embedded(SINGLE).binary));
    let line = PERMANENT.to_owned();
    for found in [
        format!("{line} --dry-run"),
        "deploy --permanent --yes --home another".into(),
        line.clone(),
    ] {
        assert_eq!(world.json("deployment list")["deployments"], json!([]));
        let report = world.json(&found);
        assert_eq!(report["status"], "already_deployed");
        assert_eq!(report["deployment"]["out_point"], cell);
    }
    world.refuses(&line, &format!("already deployed in cell {cell}"));
    world.assert_nothing_sent();
    let again = world.json(&format!("{line} --again"));
    assert_ne!(again["deployment"]["out_point"], cell);
}

#[test]
fn a_permanent_deploy_that_timed_out_is_reported_as_its_own() {
    let world = World::bare(DEFAULT_SET);
    world.fund(&world.secp, 100_000 * CKB);
    world.node.state().paused = true;
    let line = format!("{PERMANENT} --timeout 0");
    world.run(&line).fails(3, "still may be");
    world.node.mine();
    assert_eq!(world.json(&line)["transactions"][0]["resumed"], true);
}

#[test]
fn a_lock_with_one_more_byte_never_looks_like_ours() {
    let world = World::bare(DEFAULT_SET);
    let cell = world.code_cell(appended());
    assert_eq!(
        add(&world, &cell)["deployment"]["code"]["build"],
        "unreleased"
    );
    world.write("lock", appended());
    world.fund(&world.secp, 100_000 * CKB);
    let secp = "--key-file key.json --prikey-file secp.key --yes";
    for line in [
        "deploy --trial --bin lock --again --dry-run --prikey-file secp.key",
        "deployment list",
        ADDRESS,
        &format!("cc_to_sphincsplus --amount 1000 {secp}"),
        &format!("migrate {secp}"),
        "balance --key-file key.json",
        "backup --key-file key.json",
        &format!(
            "tx build --key-file key.json --amount 100 --out pay.json --to {}",
            world.address_of(&world.secp)
        ),
        "tx show pay.json",
    ] {
        let run = world.run(line).ok();
        let all = run.stdout + &run.stderr;
        assert_has(&all, "UNKNOWN code, said to be the single-key lock");
        assert!(!all.contains("Rehearsal passed") && !all.contains(", a released"));
        let moves = ["cc_", "migrate", "tx ", "address"].map(|it| line.starts_with(it));
        assert_eq!(
            all.contains("is not a released build"),
            moves.contains(&true),
            "{all}"
        );
    }

    let verified = world.run("deployment verify --json");
    let report: Value = serde_json::from_str(&verified.stdout).unwrap();
    assert_eq!(report["deployments"][0]["verified"], false);
    verified.fails(1, "no released lock has the data hash");
    let remove = format!("deployment remove --tx-hash {}", cell_name(&cell));
    world.refuses(&remove, "pass --force");
    assert_has(
        &world.text(&format!("{remove} --force")),
        "deployment add --tx-hash",
    );
    world.refuses(&remove, "no record fits");
}

#[test]
fn verify_records_nothing_and_remove_takes_one_code_at_a_time() {
    let world = World::bare(DEFAULT_SET);
    world.refuses("deployment verify", "no such deployment");
    let spendable = strangers_cell(&world, embedded(SINGLE).binary);
    let line = format!("deployment verify --tx-hash {}", cell_name(&spendable));
    assert_has(&world.text(&line), "CAN BE SPENT by ckt1");
    world.refuses(&format!("{line} --permanent"), "is not permanent");
    world.refuses(&format!("{line} --lock all-in-one"), "rehearsal failed");
    let permanent = world.code_cell(embedded(SINGLE).binary);
    let found = world.json(&format!(
        "deployment verify --permanent --set {DEFAULT_SET}"
    ));
    assert_eq!(found["deployments"][0]["out_point"], cell_name(&permanent));
    assert_eq!(world.json("deployment list")["deployments"], json!([]));

    add(&world, &spendable);
    add(&world, &permanent);
    world.deploy(LockKind::AllInOne);
    let removed = world.json("deployment remove --deployment 0xF896");
    assert_eq!(removed["removed"].as_array().unwrap().len(), 2);
    let left = world.json("deployment verify");
    assert_eq!(left["deployments"].as_array().unwrap().len(), 1);
    assert_eq!(left["deployments"][0]["lock"], "all-in-one");
}
