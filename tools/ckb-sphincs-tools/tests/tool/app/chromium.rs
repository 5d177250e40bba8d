//! The tests in `tests/app`, on a real node.

use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao;
use ckb_sphincs_wallet::recommended_set;
use ckb_sphincs_wallet::secp::{Keystore, SecpRoot};
use ckb_types::core::TransactionBuilder;
use serde_json::json;

use crate::node::mint::Mint;
use crate::support::assets::{self, issuance, sdk_binary, unique_cell};
use crate::support::bench::{Bench, repository};
use crate::support::user::PROGRAM;
use crate::support::*;

/// Runs one file of tests, which finds the node and the user's files through `APP_NODE`.
fn run(bench: &Bench, file: &str) {
    let node = json!({ "url": bench.node.url, "folder": bench.path("") });
    let mut command = bench.spawnable("node");
    command
        .args(["--test", "--test-reporter=spec"])
        .arg(repository().join("tests/app").join(file))
        .env("APP_NODE", node.to_string())
        .env("SPHINCS_TOOL", PROGRAM);
    assert!(command.status().unwrap().success());
}

fn sample_wallet() -> SecpRoot {
    let keystore = repository().join("crates/app/assets/sample-keystore.json");
    let keystore = Keystore::parse(&std::fs::read_to_string(keystore).unwrap()).unwrap();
    keystore.unlock("demo").unwrap()
}

#[test]
#[ignore = "needs a node and Chromium: make test-app-node"]
fn installing_the_locks() {
    let bench = Bench::start();
    let old = secp_lock(&sample_wallet().branch(0).next().unwrap().lock_arg());
    let program = (output(&old, 500 * CKB), program_exiting_with(0));
    let cells = vec![assets::plain(&old, 200_000), program];
    bench.issue(cells, TransactionBuilder::default());
    run(&bench, "locks.test.js");
    assert_eq!(bench.node.chain.cells_of(&old).unwrap().len(), 1);
}

#[test]
#[ignore = "needs a node and Chromium: make test-app-node"]
fn together() {
    let bench = Bench::start();
    for lock in ["all-in-one", "delegate"] {
        bench.json(&format!(
            "deploy --permanent --lock {lock} --prikey-file rich.key --yes"
        ));
    }
    for number in [1, 2] {
        let name = format!("key-{number}.json");
        bench.save_key(&name, &key("slh-dsa-sha2-128f", number));
        let address = bench.address(&format!("--key-file {name}"));
        let lock = Network::TESTNET.parse_address(&address).unwrap();
        bench.fund(&lock, 50_000 * CKB);
    }
    std::thread::scope(|scope| {
        let browsing = scope.spawn(|| run(&bench, "together.test.js"));
        while !browsing.is_finished() {
            if bench.path("skip").exists() {
                let _no_other_miner = bench.node.mining.lock().unwrap();
                bench.node.call("generate_epochs", json!(["0xb4"]));
                std::fs::remove_file(bench.path("skip")).unwrap();
            }
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    });
    assert!(bench.balance("--key-file key-2.json") > 57_000 * CKB);
}

#[test]
#[ignore = "needs a node and Chromium: make test-app-node"]
fn every_day() {
    let bench = Bench::start();
    let set = recommended_set().to_string();
    bench.save_key("key.json", &key(&set, 1));
    bench.json(&format!(
        "deploy --permanent --set {set} --prikey-file rich.key --yes"
    ));
    let address = bench.address("--key-file key.json");
    let network = Network::TESTNET;
    let lock = network.parse_address(&address).unwrap();
    bench.fund(&lock, 50_000 * CKB);

    let binary = sdk_binary("simple_udt");
    let token = script_of(&binary, &[1; 32]);
    let code = assets::code(binary, None);
    let code = bench.issue(vec![code], TransactionBuilder::default());
    let seed = bench.fund(&bench.secp, 1000 * CKB);
    let cells = [
        assets::token(&lock, &token, 25_000, &[]),
        unique_cell("DEMO", 2),
    ];
    bench.node.commit_unchecked(&issuance(&seed, &code, &cells));
    run(&bench, "everyday.test.js");
}

#[test]
#[ignore = "needs a node and Chromium: make test-app-node"]
fn start_and_get_safe() {
    let bench = Bench::start();
    let root = sample_wallet();
    let old = |branch, index| secp_lock(&root.branch(branch).nth(index).unwrap().lock_arg());
    let locks = [old(0, 0), old(0, 17), old(1, 4), old(1, 0), old(1, 1)];
    let mint = Mint::start(&bench);
    mint.issue(vec![
        assets::token(&locks[0], &mint.tokens[0], 1000, &[]),
        assets::plain(&locks[1], 60_000),
        assets::plain(&locks[2], 439),
        dao::deposit(&locks[0], 10_000 * CKB),
    ]);

    std::thread::scope(|scope| {
        let browsing = scope.spawn(|| run(&bench, "start.test.js"));
        while !browsing.is_finished() {
            if bench.path("skip").exists() {
                mint.finish_cycle();
                std::fs::remove_file(bench.path("skip")).unwrap();
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    });
    for lock in &locks {
        assert!(bench.node.chain.cells_of(lock).unwrap().is_empty());
    }
    assert!(bench.balance("--key-file key.json") > 25_000 * CKB);
}
