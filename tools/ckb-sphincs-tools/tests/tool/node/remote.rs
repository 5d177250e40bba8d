//! The usual jobs on a real node that is far away.

use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::{Index, Ledger};
use ckb_sphincs_wallet::recommended_set;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::{CellInput, OutPoint, Script};
use serde_json::{Value, json};

use crate::support::assets::{PHRASE, derived_args, plain};
use crate::support::bench::Bench;
use crate::support::dev_node::DevNode;
use crate::support::relay::{Relay, Traffic};
use crate::support::remote::{PASSPHRASE, Remote, fill_list};
use crate::support::user::PROGRAM;
use crate::support::*;

const DELAY: Duration = Duration::from_millis(100);
const MOST_CALLS: usize = 12_000;
/// After so many blocks, a wallet takes a payment for final.
const SETTLING_BLOCKS: usize = 25;

fn lock_of(key: &PublicKey) -> Script {
    let code = embedded(LockKind::Single(key.set())).deployed_at(OutPoint::null());
    code.lock(&Owner::Single(key.clone()))
}

/// Pays each group of addresses in a transaction of its own.
fn pay(bench: &Bench, groups: &[&[Script]]) {
    let (open, code) = bench.open_script();
    let source = |locks: &&[Script]| plain(&open, 1000 * locks.len() as u64 + 1);
    let sources = groups.iter().map(source).collect();
    let sources = bench.issue(sources, TransactionBuilder::default());
    let payment = |(index, locks): (u32, &&[Script])| {
        TransactionBuilder::default()
            .cell_dep(dep(&code))
            .input(CellInput::new(OutPoint::new(sources.tx_hash(), index), 0))
            .outputs(locks.iter().map(|it| output(it, 1000 * CKB)))
            .outputs_data(locks.iter().map(|_| Bytes::new().into()))
            .build()
    };
    (bench.node).commit(&Vec::from_iter((0..).zip(groups).map(payment)));
}

/// A phrase with three used accounts, a secp256k1 wallet with 500 used addresses, and a list of
/// 10,000 accounts with 100 used. Returns the address of another account.
fn set_up(bench: &Bench) -> String {
    let set = recommended_set();
    bench.json(&format!(
        "deploy --permanent --set {set} --prikey-file rich.key --yes"
    ));
    let phrase = Phrase::generate(set).unwrap();
    bench.write("phrase.txt", &*phrase.words());
    bench.encrypt_key("key.json", &phrase.derive(set, 0).unwrap(), PASSPHRASE);
    let account = |number| lock_of(phrase.derive(set, number).unwrap().public_key());
    let mut alone = Vec::from([0, 0, 1, 5].map(account));

    bench.json(&format!(
        "accounts --phrase-file phrase.txt --set {set} --count 1 --out list.json"
    ));
    let keys = fill_list(bench, "list.json", set, 10_000);
    alone.extend(keys.iter().step_by(100).map(lock_of));

    bench.write("old.txt", PHRASE);
    let old = [derived_args(0, 300), derived_args(1, 200)].concat();
    let old = Vec::from_iter(old.iter().map(|args| secp_lock(args)));
    pay(bench, &Vec::from_iter(alone.chunks(1).chain(old.chunks(5))));
    Network::TESTNET.address(&account(30)).unwrap()
}

#[test]
#[ignore = "a benchmark: make bench-remote"]
fn benchmark_remote() {
    // The tests' own build of the program is too slow to be held to the times.
    let benched = std::env::var("BENCHED_PROGRAM").ok();
    let bench = Bench::start();
    let payee = set_up(&bench);
    let _no_more_blocks = bench.node.mining.lock().unwrap();
    for _ in 0..SETTLING_BLOCKS {
        bench.node.call("generate_block", json!([]));
    }
    // It waits for the indexer.
    bench.node.chain.cells_of(&bench.secp).unwrap();

    let remote = Remote::new(&bench, &bench.node.url, DELAY);
    let mut misses = Vec::new();
    println!("| Job | Seconds | At most | Round trips | Requests | Calls |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut measure = |name: &str, limit: Option<f64>, line: &str| -> Value {
        let job = remote.run(benched.as_deref().unwrap_or(PROGRAM), line);
        let seconds = job.time.as_secs_f64();
        let counts = [Traffic::round_trips, Traffic::requests, Traffic::calls];
        let [trips, requests, calls] = counts.map(|count| job.most(count));
        let most_seconds = limit.map_or(String::new(), |it| it.to_string());
        println!("| {name} | {seconds:.2} | {most_seconds} | {trips} | {requests} | {calls} |");
        if std::env::var_os("TRACE").is_some() {
            println!("{}", job.traffic[0]);
        }
        if calls > MOST_CALLS || (benched.is_some() && limit.is_some_and(|it| seconds > it)) {
            misses.push(name.to_owned());
        }
        job.report
    };

    let balance = "balance --key-file key.json";
    let report = measure("`balance` of one key", Some(1.0), balance);
    assert_eq!(shannons(&report["spendable"]), 2000 * CKB);
    let line = format!("{balance} --home empty");
    let report = measure("The same with an empty home folder", Some(1.0), &line);
    assert_eq!(shannons(&report["spendable"]), 2000 * CKB);

    let line = "migrate --key-file key.json --secp-phrase-file old.txt --dry-run";
    let report = measure(
        "Planning a `migrate` of 500 used addresses",
        Some(10.0),
        line,
    );
    // The master key always counts.
    assert_eq!(report["addresses_found"], 501);

    let report = measure(
        "`scan` of a phrase",
        Some(20.0),
        "scan --phrase-file phrase.txt",
    );
    assert_eq!(report["finds"].as_array().unwrap().len(), 3);

    let line = "history --accounts list.json";
    let report = measure(
        "`history` of 10,000 accounts, 100 of them used",
        Some(15.0),
        line,
    );
    assert_eq!(report["history"].as_array().unwrap().len(), 100);

    let line = format!("transfer --key-file key.json --to {payee} --amount 100 --no-wait --yes");
    assert_eq!(
        measure("`transfer --no-wait`", Some(2.5), &line)["status"],
        "submitted"
    );
    let report = measure("Another, while that is in the pool", Some(2.5), &line);
    assert_eq!(report["status"], "submitted");
    let report = measure("`balance` with both in the pool", None, balance);
    assert_eq!(
        report["pending"]["transactions"].as_array().unwrap().len(),
        2
    );
    assert!(misses.is_empty(), "over their limits: {misses:?}");
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_indexers_first_rows_give_the_system_scripts_of_the_genesis_block() {
    let node = DevNode::without_miner(&[]);
    let connect = |url: &str| RpcChain::new(url, Duration::from_secs(600)).unwrap();
    let deps = |chain: RpcChain| (chain.secp_dep().unwrap(), chain.dao_dep().unwrap());
    node.chain.are_used(&[]).unwrap();
    let relay = Relay::to(&node.url);
    let far = connect(&relay.url);
    far.info().unwrap();
    assert_eq!(deps(far), deps(connect(&node.url)));
    assert_eq!(relay.take_traffic().requests(), 1);
}
