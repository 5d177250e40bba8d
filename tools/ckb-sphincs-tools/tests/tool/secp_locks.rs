//! What the commands that read a secp256k1 wallet say of its other locks, and of an unused wallet.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::assets::{PHRASE, derived};
use crate::support::secp_locks::*;
use crate::support::server::Fault;
use crate::support::world::World;
use crate::support::*;

const MIGRATE: &str = "migrate --key-file key.json --secp-phrase-file phrase.txt --yes";
const CONVERT: &str = "cc_to_sphincsplus --key-file key.json --secp-phrase-file phrase.txt --yes";
/// The start of the year 2030.
const DUE: u64 = 1_893_456_000;

fn world() -> World {
    let (world, _) = World::new();
    world.write("phrase.txt", PHRASE);
    world
}

/// With 500 CKB at the first address, and 9,000 CKB under a lock time of its key.
fn locked_up() -> World {
    let (world, owner) = (world(), derived(0, 0));
    world.fund(&owner, 500 * CKB);
    let lock = lock_time(VERSIONS[0], &owner, Some(SECONDS | DUE));
    world.fund(&lock, 9000 * CKB);
    world
}

#[test]
fn a_migration_ends_with_what_is_locked_and_when_to_come_back() {
    let world = locked_up();
    let run = world.run(MIGRATE).ok();
    for line in [
        "(9000 CKB): it is locked until 2030-01-01T00:00:00Z",
        "Come back from about 2030-01-01T00:00:00Z, and run `migrate` again.",
        "Not searched: addresses past a gap of 100, accounts after m/44'/309'/20'",
        "Still under secp256k1: 9000 CKB in 1 cell",
    ] {
        assert_has(&run.stdout, line);
    }
    assert_has(&run.stderr, "9000 CKB stays at addresses whose public keys");
    let report = world.json(MIGRATE);
    let date = json!("2030-01-01T00:00:00Z");
    assert_eq!(report["left"][0]["reason"], "not_due");
    assert_eq!(report["left"][0]["due"]["about"], date);
    assert_eq!(report["come_back"], date);
}

#[test]
fn converting_all_lists_what_is_locked() {
    let world = locked_up();
    let line = format!("{CONVERT} --all");
    let listed = "(9000 CKB): it is under a lock time, a cheque or anyone-can-pay: `migrate`";
    assert_has(&world.text(&line), listed);
    world.run(&line).fails(1, listed);
}

#[test]
fn a_bare_key_says_that_the_rest_of_its_wallet_is_unknown() {
    let world = world();
    world.fund(&world.secp, 500 * CKB);
    let text = world.text("migrate --key-file key.json --prikey-file secp.key --yes");
    assert_has(
        &text,
        "Not searched: the other addresses of this key's wallet",
    );
}

#[test]
fn every_command_refuses_a_wallet_that_was_never_used() {
    let world = world();
    let first = world.address_of(&derived(0, 0));
    for line in [
        MIGRATE.into(),
        format!("{MIGRATE} --dry-run"),
        format!("{MIGRATE} --amount 100"),
        format!("{CONVERT} --all"),
        format!("{CONVERT} --amount 100"),
        "deploy --lock all-in-one --permanent --secp-phrase-file phrase.txt --yes".into(),
    ] {
        let run = world.run(&format!("{line} --gap 5"));
        assert_eq!(run.stdout, "", "{line}");
        for words in [&first, "BIP-39 passphrase", "--secp-passphrase", "syncing"] {
            assert_has(&run.stderr, words);
        }
        run.fails(1, "has never been used");
    }
    world.assert_nothing_sent();
}

#[test]
fn a_cancelled_migration_does_not_start_a_lock_time_anew() {
    let (world, owner) = (world(), derived(0, 2));
    world.fund(
        &lock_time(VERSIONS[0], &owner, Some(RELATIVE | 5)),
        900 * CKB,
    );
    world.node.state().chain.mine(5);
    world.node.state().paused = true;
    world.run(&format!("{MIGRATE} --timeout 0"));
    let sent = world.node.state().pool().remove(0).hash();
    let cancel = format!("tx cancel --tx-hash {sent:#x} --secp-phrase-file phrase.txt --yes");
    world.run(&format!("{cancel} --timeout 0"));
    world.node.mine();
    assert_eq!(world.held(&owner).len(), 1);
    assert_eq!(world.held(&owner)[0] / CKB, 899);
}

#[test]
fn locks_that_nobody_uses_cost_no_search_for_each_key() {
    let world = world();
    world.fund(&derived(0, 0), 500 * CKB);
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    world.node.on("get_transactions", move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        Fault::None
    });
    world.json(&format!("{MIGRATE} --dry-run"));
    // Two accounts are searched, and 19 sampled.
    let keys = 2 * 201 + 19 * 21;
    let count = count.load(Ordering::Relaxed);
    assert!((keys..keys + 150).contains(&count), "{count}");
}
