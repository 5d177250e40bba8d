//! Who owns a code cell, who pays for it, and taking its CKB back.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::public_key;
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

use crate::finding_code::{ADDRESS, lock_of};
use crate::shared_signing::team;
use crate::support::world::World;
use crate::support::*;

const DEFAULT_SET: &str = "sphincs-shake-128f-simple";
const SECP: &str = "--prikey-file secp.key --yes";

fn rich(set: &str) -> World {
    let world = World::bare(set);
    world.fund(&world.secp, 1_000_000 * CKB);
    world
}

fn reclaim(cell: &OutPoint, flags: &str) -> String {
    format!("deployment reclaim --tx-hash {} {flags}", cell_name(cell))
}

#[test]
fn deploy_takes_exactly_one_choice_and_no_owner_that_a_secp256k1_key_controls() {
    let world = rich(DEFAULT_SET);
    let said = world.run(&format!("deploy {SECP}")).fails(2, "choose who");
    for flag in ["--permanent", "--owner", "--trial"] {
        assert_has(&said.stderr, flag);
    }
    let both = format!("deploy --permanent --trial {SECP}");
    world.run(&both).fails(2, "cannot be used with");

    let unknown = script_of(b"some lock", &[1; 32]);
    let stranded = script_of(&embedded(SINGLE).binary, &[1; 20]);
    for lock in [&world.secp, &unknown, &stranded] {
        let line = format!("deploy --owner {} {SECP}", world.address_of(lock));
        world.refuses(&line, "must be under a released SPHINCS+ lock");
    }
    // Its own lock's code is nowhere, so it could never take the CKB back.
    let frozen = script_of(&embedded(LockKind::AllInOne).binary, &[1; 32]);
    let line = format!(
        "deploy --lock single --owner {} {SECP}",
        world.address_of(&frozen)
    );
    world.refuses(&line, "no deployment of the all-in-one lock");
    world.refuses(&format!("deploy --owner lost.json {SECP}"), "lost.json");
    world.assert_nothing_sent();
}

#[test]
fn an_owner_under_the_code_itself_takes_it_back_without_freezing_anything() {
    let world = rich(DEFAULT_SET);
    let lock = lock_of(&world);
    let deployed = world.json(&format!("deploy --owner key.json {SECP}"));
    let cell = first_output(&deployed);
    let cost = (embedded(SINGLE).binary.len() as u64 + 73) * CKB;
    assert_eq!(world.held(&lock), [cost]);
    assert_eq!(deployed["deployment"]["code"]["quantum_safe_owner"], true);
    let key = public_key::encode(world.key.public_key());
    world.refuses(&format!("deploy --owner {key} {SECP}"), "already deployed");
    // The owner's own cell serves with no record.
    let address = world.address("--key-file key.json --home empty");
    assert_eq!(address, world.address_of(&lock));

    let adopted = world.json(&format!("deploy --owner key.json {SECP} --home restored"));
    assert_eq!(adopted["status"], "already_deployed");
    assert_eq!(adopted["deployment"]["out_point"], cell_name(&cell));

    // No payment touches the code.
    world.fund(&lock, 500 * CKB);
    let own = reclaim(&cell, "--key-file key.json --yes");
    let away = format!("{own} --to {}", world.address_of(&secp_lock(&[5; 20])));
    world.refuses(&format!("{own} --freeze-funds"), "be frozen there");
    world.refuses(&away, "freezes 500 CKB in 1 cell");
    world.json(&world.transfer("--all"));
    assert_eq!(world.held(&lock), [cost]);

    world.refuses(&reclaim(&cell, SECP), "does not belong to this key");
    world.node.state().paused = true;
    let away = away + " --timeout 0";
    world.run(&away).fails(3, "still may be");
    world.node.mine();
    // The rerun needs the code no more.
    assert_eq!(world.json(&away)["transactions"][0]["resumed"], true);
    let [back] = world.held(&secp_lock(&[5; 20]))[..] else {
        panic!("the CKB is not in one cell");
    };
    assert!((1..CKB / 1000).contains(&(cost - back)));
    assert!(world.cell(&cell).is_none());
    assert_eq!(world.json("deployment list")["deployments"], json!([]));
}

#[test]
fn a_trial_is_taken_back_and_freezes_others_funds_only_on_request() {
    let world = rich(DEFAULT_SET);
    let cell = first_output(&world.json(&format!("deploy --trial {SECP}")));
    let data2 = ckb_types::core::ScriptHashType::Data2;
    world.fund(
        &script(lock_of(&world).code_hash(), data2, &[8; 32]),
        200 * CKB,
    );
    world.fund(&lock_of(&world), 100 * CKB);
    let line = reclaim(&cell, SECP);
    world.refuses(&line, "freezes 300 CKB in 2 cells");
    let forced = world.run(&format!("{line} --freeze-funds --dry-run")).ok();
    assert_has(&forced.stderr, "freezes 300 CKB in 2 cells");

    let permanent = cell_name(&world.code_cell(embedded(SINGLE).binary));
    let run = world.run(&format!("{line} --json"));
    assert_has(&run.stderr, &format!("will depend on cell {permanent}"));
    let taken = run.json();
    let back = world.cell(&first_output(&taken)).unwrap();
    assert!(back.is_plain() && back.output.lock() == world.secp);
    let cost = (embedded(SINGLE).binary.len() as u64 + 61) * CKB;
    assert_eq!(back.capacity(), cost - fee_of(&taken));
    world.json(ADDRESS);
}

#[test]
fn only_a_locks_code_is_ever_destroyed() {
    let world = rich(DEFAULT_SET);
    let other = world.issue(output(&world.secp, 1000 * CKB), program_exiting_with(0));
    world.refuses(&reclaim(&other, SECP), "holds no released or recorded lock");
    let named = typed(&world.secp, 50_000 * CKB, &script_of(b"a type", &[]));
    let named = world.issue(named, embedded(SINGLE).binary);
    world.refuses(&reclaim(&named, SECP), "has a type script");
    world.assert_nothing_sent();
}

#[test]
fn a_sphincs_key_pays_for_code_that_it_will_own_under_another_address() {
    let world = World::bare("slh-dsa-sha2-128s");
    let forms = Owner::forms_of(world.key.public_key());
    let paying = world.deploy(LockKind::AllInOne).lock(&forms[1]);
    world.fund(&paying, 100_000 * CKB);
    let line = "deploy --owner key.json --key-file key.json --yes";
    let deployed = world.json(line);
    let cell = world.cell(&first_output(&deployed)).unwrap();
    assert_eq!(cell.output.lock(), script_of(&cell.data, &forms[0].args()));
    assert_eq!(deployed["deployment"]["release"], "current");
    let change = 100_000 * CKB - cell.capacity() - fee_of(&deployed);
    assert_eq!(world.held(&paying), [change]);
}

#[test]
fn a_multisig_whose_keys_are_apart_takes_its_code_back_with_a_file() {
    let (world, signers, lock) = team("--threshold 1");
    world.fund(&world.secp, 100_000 * CKB);
    let cell = first_output(&world.json(&format!("deploy --lock single --owner team.json {SECP}")));
    let held = world.cell(&cell).unwrap();
    assert_eq!(held.output.lock(), lock);
    world.json(&reclaim(&cell, "--multisig team.json --out back.json"));

    let mut file: Value = serde_json::from_str(&world.read("back.json")).unwrap();
    assert_eq!(file["facts"]["removed_code"], json!([cell_name(&cell)]));
    file["facts"]["removed_code"] = json!([]);
    signers.write("hidden.json", file.to_string());
    signers.refuses("tx show hidden.json", "would be destroyed");

    signers.write("back.json", world.read("back.json"));
    let signing = signers.run("tx sign back.json --key-file 0.key --yes --out signed.json");
    assert_has(
        &signing.ok().stderr,
        "WARNING this removes a cell with code",
    );
    world.write("signed.json", signers.read("signed.json"));
    let sent = world.json("tx send signed.json --yes");
    assert!(world.cell(&cell).is_none());
    assert!(
        world
            .held(&lock)
            .contains(&(held.capacity() - fee_of(&sent)))
    );
}

#[test]
fn a_multisig_pays_for_a_permanent_lock() {
    let (world, signers, lock) = team("--threshold 2");
    world.fund(&lock, 100_000 * CKB);
    let before: u64 = world.held(&lock).iter().sum();
    for name in ["0.key", "1.key"] {
        world.write(name, signers.read(name));
    }
    let line = "deploy --permanent --lock single --multisig team.json --yes";
    world.run(line).fails(2, "a --key-file for each signer");
    let paid = world.json(&format!("{line} --key-file 0.key --key-file 1.key"));
    assert_eq!(paid["deployment"]["status"], "permanent");
    let cost = (embedded(SINGLE).binary.len() as u64 + 41) * CKB;
    let after: u64 = world.held(&lock).iter().sum();
    assert_eq!(after, before - cost - fee_of(&paid));
}
