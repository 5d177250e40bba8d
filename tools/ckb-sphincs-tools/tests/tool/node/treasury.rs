//! Long lists of recipients and of accounts, and the pages about them.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_types::core::TransactionBuilder;
use serde_json::Value;

use crate::support::assets::plain;
use crate::support::bench::Bench;
use crate::support::*;

const DERIVE: &str = "accounts --phrase-file phrase.txt --set sphincs-shake-128f-simple";

fn start() -> Bench {
    let bench = Bench::start();
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.write(
        "phrase.txt",
        &*Phrase::generate(ParamSet::DEFAULT).unwrap().words(),
    );
    bench
}

fn addresses(bench: &Bench) -> Vec<String> {
    let accounts = read_json(bench.path("list.json"))["accounts"].take();
    let accounts = accounts.as_array().unwrap().iter();
    accounts
        .map(|it| it["address"].as_str().unwrap().into())
        .collect()
}

/// Cycles are far over the 70 million from which a node verifies a transaction last.
#[test]
#[ignore = "needs a node: make test-node"]
fn thirty_accounts_are_swept_in_one_full_transaction_and_another() {
    let bench = start();
    bench.json(&format!("{DERIVE} --count 30 --out list.json"));
    let locks = addresses(&bench)
        .into_iter()
        .map(|it| Network::TESTNET.parse_address(&it));
    let cells = locks.map(|lock| plain(&lock.unwrap(), 100)).collect();
    bench.issue(cells, TransactionBuilder::default());
    let to = bench.secp_address();
    let swept = bench.json(&format!(
        "sweep --accounts list.json --phrase-file phrase.txt --to {to} --yes"
    ));
    let sizes = swept["transactions"].as_array().unwrap().iter();
    assert!(
        sizes
            .map(|it| it["inputs"].as_array().unwrap().len())
            .eq([29, 1])
    );
    assert_eq!(bench.secp_balance(), 3000 * CKB - fee_of(&swept));
    assert_eq!(bench.balance("--accounts list.json"), 0);
}

fn stranger(byte: u8) -> String {
    Network::TESTNET.address(&secp_lock(&[byte; 20])).unwrap()
}

fn fund_new_key(bench: &Bench, name: &str, ckb: u64) {
    bench.json(&format!("gen-key {name} --plaintext"));
    let lock = Network::TESTNET.parse_address(&bench.address(&format!("--key-file {name}")));
    bench.fund(&lock.unwrap(), ckb * CKB);
    // A reader of the pages starts with no record.
    std::fs::remove_dir_all(bench.path("home")).unwrap();
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_treasurers_page_works_as_written() {
    let bench = start();
    fund_new_key(&bench, "key.json", 50_000);
    let payees = [("ANN", 1), ("BOB", 2), ("CHO", 3)].map(|(name, byte)| (name, stranger(byte)));
    bench.follow("pay.md", &payees);
    let paid = payees.map(|(_, address)| bench.balance(&format!("--address {address}")));
    assert_eq!(paid, [4320 * CKB, 39_305 * CKB / 10, 1000 * CKB]);
    assert_has(&bench.read("history.csv"), "\"May salary, with overtime\"");
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_exchanges_page_works_as_written() {
    let bench = start();
    bench.json("deploy --lock delegate --permanent --prikey-file rich.key --yes");
    bench.json("gen-key owner.json --plaintext");
    bench.json("accounts --key-file owner.json --first 17 --count 1 --out list.json");
    bench.fund(
        &Network::TESTNET
            .parse_address(&addresses(&bench)[0])
            .unwrap(),
        900 * CKB,
    );
    std::fs::remove_file(bench.path("list.json")).unwrap();
    fund_new_key(&bench, "hot.json", 200);
    bench.follow("exchanges.md", &[("CUSTOMER", stranger(1))]);
    assert_eq!(
        bench.balance(&format!("--address {}", stranger(1))),
        500 * CKB
    );
    assert_eq!(bench.balance("--key-file hot.json") / CKB, 524);
}

#[test]
#[ignore = "a benchmark: make bench-treasury"]
fn benchmark_treasury() {
    let (bench, program) = (start(), std::env::var("BENCHED_PROGRAM").unwrap());
    let timed = |label: &str, line: &str| -> Value {
        let mut command = bench.spawnable("time");
        command.args([
            "-o",
            "time.txt",
            "-f",
            "%U s user, %S s system, %M KB peak",
            &program,
        ]);
        command.args(line.split(' ')).arg("--json");
        let report =
            Run::of(command.env("CKB_SPHINCS_PASSPHRASE", "five or more random words")).json();
        println!("{label}: {}", bench.read("time.txt").trim());
        report
    };
    timed("a key file", "gen-key key.json");
    let lock = Network::TESTNET.parse_address(&bench.address("--key-file key.json"));
    bench.fund(&lock.unwrap(), 1_000_000 * CKB);
    timed(
        "derive 1,000 accounts",
        &format!("{DERIVE} --count 1000 --out list.json"),
    );

    let row = |(at, address)| format!("{address},{}.5,salary {at}\n", 100 + at);
    bench.write(
        "pay.csv",
        String::from_iter((0..).zip(addresses(&bench)).map(row)),
    );
    timed(
        "1,000 recipients, transfer --dry-run",
        "transfer --key-file key.json --csv pay.csv --dry-run",
    );
    timed(
        "1,000 recipients, tx build",
        "tx build --key-file key.json --csv pay.csv --out tx.json",
    );
    timed(
        "1,000 recipients, tx sign",
        "tx sign tx.json --key-file key.json --yes",
    );
    timed("1,000 recipients, tx send", "tx send tx.json --yes");
    let balance = timed(
        "balance of 1,000 funded accounts",
        "balance --accounts list.json",
    );
    assert_eq!(shannons(&balance["total"]), 600_000 * CKB);
    timed("their history", "history --accounts list.json");
}
