//! Deploying the delegate lock, and paying to its addresses.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::delegate::Args;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::Script;
use ckb_types::prelude::*;

use crate::support::world::World;
use crate::support::*;

const SECP: &str = "--prikey-file secp.key --yes";

fn under(args: &[u8]) -> Script {
    script_of(&embedded(LockKind::Delegate).binary, args)
}

fn deposit_address() -> Script {
    under(&Args::deposit([0xaa; 32], 7).to_bytes())
}

fn pay(world: &World, to: &Script) -> String {
    let to = world.address_of(to);
    format!("transfer --key-file key.json --to {to} --amount 100 --yes")
}

#[test]
fn it_is_deployed_once_and_then_found_and_paid_to() {
    let world = World::funded();
    let to = deposit_address();
    world.refuses(&pay(&world, &to), "`deploy --permanent --lock delegate`");
    world.fund(&world.secp, 2000 * CKB);
    let deploy = format!("deploy --permanent --lock delegate {SECP}");
    let with_set = format!("{deploy} --set slh-dsa-sha2-128s");
    world.refuses(&with_set, "leave out --set");
    assert_eq!(world.json(&deploy)["deployment"]["lock"], "delegate");
    assert_has(&world.text("deployment list"), "delegate lock (code 0x");

    let elsewhere = "--home empty";
    let verify = format!("deployment verify --lock Delegate --permanent {elsewhere}");
    assert_has(&world.text(&verify), "it opens for an owner");
    let again = world.json(&format!("{deploy} {elsewhere}"));
    assert_eq!(again["status"], "already_deployed");

    let review = world.text(&format!("{} --dry-run", pay(&world, &to)));
    assert_has(&review, "deposit address 7 of lock hash 0xaaaa");
    assert_has(&review, "permanent, nobody can spend or upgrade it");
    world.json(&pay(&world, &to));
    assert_eq!(world.held(&to), [100 * CKB]);
}

#[test]
fn an_address_that_nobody_could_spend_is_never_paid() {
    let world = World::funded();
    world.deploy(LockKind::Delegate);
    let for_vm_0 = deposit_address()
        .as_builder()
        .hash_type(ScriptHashType::Data);
    for (to, fault) in [
        (under(&[0; 32]), "args are malformed"),
        (under(&[4; 37]), "args are malformed"),
        (for_vm_0.build(), "hash type data, not data1"),
    ] {
        world.refuses(&format!("{} --allow-unknown-lock", pay(&world, &to)), fault);
    }
    world.assert_nothing_sent();
}

#[test]
fn it_is_no_lock_for_a_key_and_cannot_own_code() {
    let world = World::on(&Network::MAINNET, "slh-dsa-sha2-128f");
    world.deploy(LockKind::Delegate);
    world.refuses(
        "address --key-file key.json",
        "the only deployment for this key is the all-in-one lock",
    );
    let chosen = world.run("address --key-file key.json --lock delegate");
    chosen.fails(2, "single, all-in-one");
    let owner = Network::MAINNET.address(&deposit_address()).unwrap();
    let deploy = format!("deploy --lock all-in-one --owner {owner} {SECP}");
    world.refuses(&deploy, "must be under a released SPHINCS+ lock");
}

#[test]
fn its_owner_takes_the_ckb_back_unless_that_freezes_funds() {
    let (world, _) = World::new();
    world.fund(&world.secp, 2000 * CKB);
    let deployed = world.json(&format!("deploy --lock delegate --owner key.json {SECP}"));
    world.fund(&deposit_address(), 100 * CKB);
    let cell = cell_name(&first_output(&deployed));
    let reclaim = format!("deployment reclaim --tx-hash {cell} --key-file key.json --yes");
    world.refuses(&reclaim, "freezes 100 CKB in 1 cell");
    world.json(&format!("{reclaim} --freeze-funds"));
    assert!(!world.text("deployment list").contains("delegate"));
}
