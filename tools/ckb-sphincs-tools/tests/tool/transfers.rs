//! `address`, `balance` and `transfer`, against a mock node.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_testkit::constants::{ACP_TYPE_HASH_LINA, DAO_TYPE_HASH, SIGHASH_TYPE_HASH};
use ckb_types::core::ScriptHashType::{Data, Data1, Data3, Type};
use ckb_types::packed::{CellOutput, Script};

use crate::support::user::User;
use crate::support::world::World;
use crate::support::*;

#[test]
fn a_transfer_is_exact_and_all_leaves_nothing() {
    let (world, lock) = World::new();
    world.fund(&lock, 100_000_000 * CKB);
    world.fund(&lock, 80 * CKB);
    let first = fee_of(&world.json(&world.transfer("--amount 90216076.29597175")));
    assert_eq!(world.held(&world.secp), [9_021_607_629_597_175]);
    let rest = 100_000_080 * CKB - 9_021_607_629_597_175 - first;
    assert_eq!(world.balance("--key-file key.json"), rest);

    let second = fee_of(&world.json(&world.transfer("--all")));
    assert_eq!(
        world.held(&world.secp),
        [rest - second, 9_021_607_629_597_175]
    );
    assert_eq!(world.balance("--key-file key.json"), 0);
}

/// Replaces what changes with each build of the lock.
fn masked(text: &str) -> String {
    let mask = |word: &str| match word {
        _ if word.starts_with("0x") => "0x_".into(),
        _ if word.starts_with("ckt1") => "ckt1_".into(),
        _ => word.to_owned(),
    };
    let line = |line: &str| match line.starts_with("  cycles  ") {
        true => "  cycles  _".into(),
        false => line.split(' ').map(mask).collect::<Vec<_>>().join(" "),
    };
    text.lines().map(line).collect::<Vec<String>>().join("\n")
}

#[test]
fn a_dry_run_shows_everything_and_sends_nothing() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    let shown = world.text(
        &world
            .transfer("--amount 100.5 --dry-run")
            .replace("--yes", ""),
    );
    let expected = "\
Transaction 0x_ on chain 0x_
  from    1000 CKB in 1 cell
          ckt1_
          single-key lock, sphincs-shake-128f-simple (code 0x_ a released build), args 0x_
          code cell 0x_ permanent, nobody can spend or upgrade it
          0x_ 1000 CKB
  to      100.5 CKB
          ckt1_
          default secp256k1 lock, args 0x_
  change  899.49982469 CKB
          ckt1_
          single-key lock, sphincs-shake-128f-simple (code 0x_ a released build), args 0x_
          code cell 0x_ permanent, nobody can spend or upgrade it
  fee     0.00017531 CKB for 17,531 bytes
  cycles  _
Dry run: nothing was sent.";
    assert_eq!(masked(&shown), expected);
    assert_has(&shown, &world.address_of(&world.secp));
    world.refuses(
        &world.transfer("--amount 100").replace("--yes", ""),
        "pass --yes",
    );
    world.assert_nothing_sent();
}

#[test]
fn address_and_balance_need_no_passphrase_and_transfer_does() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    world.encrypt_key("key.json", &world.key, "horse");
    assert_eq!(
        world.address("--key-file key.json"),
        world.address_of(&lock)
    );
    assert_eq!(world.balance("--key-file key.json"), 1000 * CKB);
    world.refuses(&world.transfer("--all"), "set CKB_SPHINCS_PASSPHRASE");
    Run::of(
        world
            .command(&world.transfer("--all"))
            .env("CKB_SPHINCS_PASSPHRASE", "horse"),
    )
    .ok();
}

#[test]
fn losing_the_records_hides_no_funds() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    let other = User::new(&world.node.url);
    other.save_key("key.json", &world.key);
    let shown = other.text("balance --key-file key.json");
    assert_has(&shown, "permanent, nobody can spend");
    assert_has(&shown, "spendable: 1000 CKB in 1 cell");
}

#[test]
fn destinations_that_would_strand_funds_are_refused() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    let (ours, undeployed) = (
        lock.code_hash(),
        CellOutput::calc_data_hash(&embedded(LockKind::AllInOne).binary),
    );
    let existing = |network| {
        Deployment::existing(&network)
            .unwrap()
            .lock(&Owner::Secp([0; 20]))
            .code_hash()
    };
    let pay = |to: &str| format!("transfer --key-file key.json --amount 200 --yes --to {to}");
    for (lock, message) in [
        (
            script(ours.clone(), Data, &[1; 32]),
            "hash type data, not data1",
        ),
        (
            script(ours.clone(), Type, &[1; 32]),
            "hash type type, not data1",
        ),
        (script(ours.clone(), Data1, &[1; 20]), "20 bytes of args"),
        (script(ours, Data1, &[1; 33]), "33 bytes of args"),
        (
            script(undeployed, Data1, &[1; 32]),
            "no deployment of the all-in-one lock",
        ),
        (
            script(SIGHASH_TYPE_HASH, Data1, &[1; 20]),
            "hash type data1, not type",
        ),
        (
            script(SIGHASH_TYPE_HASH, Type, &[1; 32]),
            "32 bytes of args",
        ),
        (
            script(ACP_TYPE_HASH_LINA, Type, &[1; 20]),
            "of another network",
        ),
        (
            script(existing(Network::MAINNET), Type, &[1; 32]),
            "all-in-one lock of mainnet",
        ),
        (
            script(existing(Network::TESTNET), Data1, &[1; 32]),
            "all-in-one lock of testnet",
        ),
        (script(DAO_TYPE_HASH, Type, &[]), "not that of a lock"),
        (Script::default(), "not that of a lock"),
        (script([9; 32], Data3, &[]), "VM that does not exist"),
    ] {
        world.refuses(
            &format!("{} --allow-unknown-lock", pay(&world.address_of(&lock))),
            message,
        );
    }
    world.refuses(
        &pay(&Network::MAINNET.address(&world.secp).unwrap()),
        "another network",
    );
    let unknown = pay(&world.address_of(&script([9; 32], Type, &[1; 22])));
    world.refuses(&unknown, "--allow-unknown-lock");
    world.assert_nothing_sent();
    assert_has(
        &world
            .run(&format!("{unknown} --allow-unknown-lock"))
            .ok()
            .stderr,
        "UNKNOWN lock",
    );
}

#[test]
fn two_transfers_at_once_both_land() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    world.node.state().paused = true;
    std::thread::scope(|scope| {
        let lines = [
            world.transfer("--amount 100"),
            world.transfer("--amount 200 --fee-rate 9000"),
        ];
        let runs = lines.map(|line| {
            scope.spawn({
                let world = &world;
                move || world.json(&line)
            })
        });
        while !runs.iter().all(|run| run.is_finished()) {
            std::thread::sleep(std::time::Duration::from_millis(400));
            world.node.mine();
        }
    });
    assert_eq!(world.held(&world.secp), [100 * CKB, 200 * CKB]);
}

#[test]
fn a_transfer_leaves_alone_the_cells_of_one_in_the_pool() {
    let (world, lock) = World::new();
    world.fund(&lock, 1000 * CKB);
    world.fund(&lock, 500 * CKB);
    world.node.state().paused = true;
    for amount in [100, 200] {
        world
            .run(&world.transfer(&format!("--amount {amount} --timeout 0")))
            .fails(3, "still may be");
    }
    // As when another machine has sent them, so that their change is not known here.
    let sent = world.node.state().offered.clone();
    sent.iter().for_each(|hash| world.forget(hash));
    world.refuses(
        &world.transfer("--amount 300 --timeout 0"),
        "other cells are still being spent",
    );

    // Given time, the third waits for the others' change.
    std::thread::scope(|scope| {
        let third = scope.spawn(|| world.json(&world.transfer("--amount 300")));
        while !third.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(400));
            world.node.mine();
        }
    });
    assert_eq!(world.held(&world.secp), [100 * CKB, 200 * CKB, 300 * CKB]);
}

#[test]
fn a_move_between_two_addresses_of_one_key_is_rehearsed_with_it() {
    let (world, old) = World::new();
    world.fund(&old, 1000 * CKB);
    let rebuilt = [&embedded(SINGLE).binary[..], &[0]].concat();
    let new = script_of(&rebuilt, &old.args().raw_data());
    world.json(&format!(
        "deployment add {}",
        cell_flags("", &world.code_cell(rebuilt.into()))
    ));
    let (from, to) = (old.code_hash(), world.address_of(&new));
    let run = world.run(&format!(
        "transfer --key-file key.json --deployment {from:#x} --to {to} --all --yes --json"
    ));
    assert_has(&run.stderr, "Rehearsing a spend with this key");
    assert_eq!([1000 * CKB - fee_of(&run.json())], world.held(&new)[..]);
}

#[test]
fn a_fips_key_uses_the_lock_that_it_is_told_and_both_header_forms() {
    let world = World::bare("slh-dsa-sha2-128f");
    let deployment = world.deploy(LockKind::AllInOne);
    let forms = Config::single_key_forms(world.key.public_key()).unwrap();
    let [documented, purse] = forms.map(|config| deployment.lock(&Owner::AllInOne(config)));
    assert_eq!(
        world.address("--key-file key.json"),
        world.address_of(&documented)
    );
    world.refuses("address --key-file key.json --lock single", "no deployment");

    let there = world.json(&world.to_sphincs(&world.fund(&world.secp, 300 * CKB)));
    let old = [100, 400].map(|amount| world.fund(&purse, amount * CKB));
    assert_has(
        &world.text("balance --key-file key.json"),
        "header 80 00 01 01",
    );
    assert_eq!(
        world.balance("--key-file key.json"),
        800 * CKB - fee_of(&there)
    );
    let back = world.json(&world.to_secp(&old[0]));
    let both = world.json(&world.transfer("--amount 600"));
    assert_eq!(both["transactions"][0]["size"], fee_of(&both));
    // Change returns to the form that paid most, where the user's other wallet sees it.
    assert_eq!(
        world.held(&purse),
        [100 * CKB - fee_of(&there) - fee_of(&both)]
    );
    assert_eq!(
        world.held(&world.secp),
        [100 * CKB - fee_of(&back), 600 * CKB]
    );
}
