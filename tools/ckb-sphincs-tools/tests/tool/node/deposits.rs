//! Deposit addresses on a real node.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::Script;
use serde_json::{Value, json};

use super::mint::Mint;
use crate::support::assets::{amounts, plain, token};
use crate::support::bench::Bench;
use crate::support::relay::Relay;
use crate::support::*;

const POLL: &str = "deposits --accounts list.json";

/// With both locks deployed, and `key.json` as their owner, which has a cell.
fn start() -> Bench {
    let bench = Bench::start();
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.json("deploy --lock delegate --permanent --prikey-file rich.key --yes");
    bench.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
    let owner = Network::TESTNET.parse_address(&bench.address("--key-file key.json"));
    bench.fund(&owner.unwrap(), 75 * CKB);
    bench
}

fn write_list(bench: &Bench, count: u32) -> Vec<Script> {
    bench.json(&format!(
        "accounts --key-file key.json --count {count} --out list.json"
    ));
    let file = read_json(bench.path("list.json"));
    let lock = |row: &Value| Network::TESTNET.parse_address(row["address"].as_str().unwrap());
    let rows = file["accounts"].as_array().unwrap().iter();
    rows.map(|row| lock(row).unwrap()).collect()
}

fn accounts_of(rows: &Value) -> Vec<u64> {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|it| it["account"].as_u64().unwrap()).collect()
}

fn after(report: &Value) -> String {
    format!("{POLL} --after {}", report["cursor"].as_str().unwrap())
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_thousand_addresses_are_swept_in_one_transaction_for_50_bytes_and_3000_cycles_each() {
    let bench = start();
    let locks = write_list(&bench, 1000);
    let cells = locks.iter().map(|lock| plain(lock, 100)).collect();
    bench.issue(cells, TransactionBuilder::default());
    let found = bench.json(&format!("{POLL} --confirmations 1"));
    assert_eq!(accounts_of(&found["deposits"]), Vec::from_iter(0..1000));
    assert_eq!(bench.balance("--accounts list.json"), 100_000 * CKB);

    let to = bench.secp_address();
    let swept = bench.json(&format!(
        "sweep --accounts list.json --key-file key.json --to {to} --yes"
    ));
    let [tx] = &swept["transactions"].as_array().unwrap()[..] else {
        panic!("{swept}");
    };
    assert_eq!(tx["deposits"]["addresses"], 1000);
    assert_eq!(bench.secp_balance(), 100_000 * CKB - fee_of(&swept));
    assert_eq!(bench.balance("--key-file key.json"), 75 * CKB);
    let history = bench.json("history --accounts list.json")["history"].take();
    assert_eq!(accounts_of(&history[1]["accounts"]).len(), 1000);

    // The owner's signature is what a payment from the owner's cell alone takes.
    let owner = bench.address("--key-file key.json");
    let alone = bench.json(&format!(
        "transfer --key-file key.json --to {owner} --all --dry-run"
    ));
    let [size, cycles] = ["size", "cycles"].map(|it| tx[it].as_u64().unwrap());
    let [own_size, own_cycles] =
        ["size", "cycles"].map(|it| alone["transactions"][0][it].as_u64().unwrap());
    let committed = bench.node.call("get_transaction", json!([tx["tx_hash"]]));
    assert_eq!(committed["cycles"], format!("{cycles:#x}"));
    println!(
        "{size} bytes and {cycles} cycles, of which the owner takes {own_size} and about {own_cycles}"
    );
    assert!(size - own_size <= 50 * 1000);
    // How many hashes a signature takes varies a little with its message.
    assert!(cycles <= 3000 * 1000 + own_cycles + own_cycles / 16);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn an_offline_owner_sweeps_ckb_and_a_token() {
    let bench = start();
    let locks = write_list(&bench, 3);
    let mint = Mint::start(&bench);
    let coin = &mint.tokens[0];
    let cells = vec![
        token(&locks[0], coin, 5, b""),
        token(&locks[1], coin, 6, b""),
        plain(&locks[2], 300),
    ];
    mint.issue(cells);

    let to = bench.secp_address();
    while bench.balance("--accounts list.json") > 0 {
        bench.json(&format!(
            "tx build --accounts list.json --to {to} --out tx.json"
        ));
        let sign = "tx sign tx.json --key-file key.json --accounts list.json --yes";
        bench.json(&format!("{sign} --home cold --ckb-rpc offline"));
        bench.json("tx send tx.json --yes");
        std::fs::remove_file(bench.path("tx.json")).unwrap();
    }
    let arrived = bench.node.chain.cells_of(&bench.secp).unwrap();
    assert_eq!(
        amounts(arrived.iter().map(|it| &it.cell), coin),
        [(11, vec![])]
    );
    assert_eq!(bench.balance("--key-file key.json"), 75 * CKB);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_deposit_whose_block_is_undone_is_named_and_then_given_again() {
    let bench = start();
    let locks = write_list(&bench, 3);
    bench.fund(&locks[0], 100 * CKB);
    let fork = bench.node.chain.tip().unwrap();
    let undone = bench.fund(&locks[1], 200 * CKB);
    let tx = bench.node.chain.transactions(&[undone.tx_hash()]).unwrap();

    let no_other_miner = bench.node.mining.lock().unwrap();
    let mine = |blocks| {
        for _ in 0..blocks {
            bench.node.call("generate_block", json!([]));
        }
    };
    let early = bench.json(POLL);
    assert!(!accounts_of(&early["deposits"]).contains(&1));
    mine(24);
    let relay = Relay::to(&bench.node.url);
    let stored = bench.json(&format!("{} --ckb-rpc {}", after(&early), relay.url));
    assert_eq!(accounts_of(&stored["deposits"]).last(), Some(&1));
    let traffic = relay.take_traffic();
    assert!(traffic.requests() < 10, "{traffic}");

    bench
        .node
        .call("truncate", json!([format!("{:#x}", fork.hash())]));
    bench.node.call("clear_tx_pool", json!([]));
    mine(3);
    let run = bench.refuses(
        &format!("{} --json", after(&stored)),
        "Take back the 1 deposit",
    );
    let error = serde_json::from_str::<Value>(&run.stdout).unwrap()["error"].take();
    assert_eq!(error["take_back"][0]["out_point"], cell_name(&undone));

    drop(no_other_miner);
    bench.node.commit(&Vec::from_iter(tx.into_iter().flatten()));
    let again = bench.json(&format!("{} --confirmations 1", after(&error)));
    assert_eq!(accounts_of(&again["deposits"]), [1]);
}

#[test]
#[ignore = "a benchmark: make bench-deposits"]
fn benchmark_deposits() {
    let bench = start();
    let program = std::env::var("BENCHED_PROGRAM").unwrap();
    let timed = |label: &str, line: &str| -> Value {
        let mut command = bench.spawnable("time");
        command.args(["-o", "time.txt", "-f", "%e s, %M KB peak", &program]);
        let report = Run::of(command.args(line.split(' ')).arg("--json")).json();
        println!("{label}: {}", bench.read("time.txt").trim());
        report
    };
    let cells = write_list(&bench, 1000)
        .into_iter()
        .map(|lock| plain(&lock, 100));
    bench.issue(cells.collect(), TransactionBuilder::default());
    std::fs::remove_file(bench.path("list.json")).unwrap();

    timed(
        "write a million addresses",
        "accounts --key-file key.json --count 1000000 --out list.json",
    );
    let len = bench.path("list.json").metadata().unwrap().len();
    println!("their file: {} MB", len / 1_000_000);
    let first = timed("deposits, first run", &format!("{POLL} --confirmations 1"));
    assert_eq!(accounts_of(&first["deposits"]).len(), 1000);
    timed(
        "deposits, a poll",
        &format!("{} --confirmations 1", after(&first)),
    );
    timed(
        "balance, 1,000 of them funded",
        "balance --accounts list.json",
    );
    let to = bench.secp_address();
    let sweep = format!("sweep --accounts list.json --key-file key.json --to {to} --dry-run");
    timed("sweep of those, --dry-run", &sweep);
}
