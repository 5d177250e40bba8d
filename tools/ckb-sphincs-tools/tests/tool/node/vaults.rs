//! Vaults and time-locked payments on a real node, whose own rules judge each `since`.

use std::time::UNIX_EPOCH;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao;
use ckb_sphincs_core::lock::delegate::{Args, lock_hash};
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::{TransactionBuilder, TransactionView};
use ckb_types::packed::Script;
use ckb_types::prelude::*;
use serde_json::json;

use super::mint::Mint;
use crate::support::assets::{plain, token};
use crate::support::bench::Bench;
use crate::support::dev_node::{DevNode, wait_until};
use crate::support::*;

const OWNER: &str = "--key-file key.json";
const BLOCKS_PER_EPOCH: u64 = 4;

/// With short epochs, so that a DAO cycle takes few blocks.
fn start() -> Bench {
    let bench = Bench::on(DevNode::start_with(&[
        ("genesis_epoch_length = 10", "genesis_epoch_length = 4"),
        ("epoch_duration_target = 80", "epoch_duration_target = 32"),
    ]));
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.json("deploy --permanent --lock delegate --prikey-file rich.key --yes");
    bench
}

fn lock_of(address: &str) -> Script {
    Network::TESTNET.parse_address(address).unwrap()
}

/// Makes `NAME.json`, and returns its lock.
fn new_key(bench: &Bench, name: &str, seed: u8) -> Script {
    let file = format!("{name}.json");
    bench.save_key(&file, &key("sphincs-shake-128f-simple", seed));
    lock_of(&bench.address(&format!("--key-file {file}")))
}

/// Makes `vault-NAME.json` for the heir `NAME.json`, and returns its lock.
fn new_vault(bench: &Bench, name: &str, after: &str) -> Script {
    let heir = bench.address(&format!("--key-file {name}.json"));
    let made = bench.json(&format!(
        "vault create {OWNER} --heir {heir} --after {after} --out vault-{name}.json"
    ));
    lock_of(made["address"].as_str().unwrap())
}

/// The heir's claim, from a home folder that knows nothing of the vault.
fn claim(heir: &str) -> String {
    format!("vault claim --key-file {heir}.json --home heirs --yes")
}

fn signed_claim(bench: &Bench, heir: &str) -> TransactionView {
    let file = format!("claim-{heir}.json");
    bench.json(&format!("{} --out {file}", claim(heir)));
    bench.json(&format!(
        "tx sign {file} --key-file {heir}.json --delegated --yes"
    ));
    let file = TxFile::parse(&bench.read(&file)).unwrap();
    file.draft.finish().unwrap()
}

#[test]
#[ignore = "needs a node: make test-node"]
fn an_heir_is_refused_one_block_early_and_paid_on_time() {
    const DELAY: u64 = 20;
    let bench = start();
    let mint = Mint::start(&bench);
    let owner = new_key(&bench, "key", 1);
    let heirs = ["ckb", "token", "dao"];
    let mut cells = vec![plain(&owner, 75)];
    let mut vaults = Vec::new();
    for (name, seed) in heirs.into_iter().chain(["late", "unpaid"]).zip(2..) {
        cells.push(plain(&new_key(&bench, name, seed), 75));
        let after = if name == "unpaid" { 400 } else { DELAY };
        vaults.push(new_vault(&bench, name, &format!("{after}epochs")));
    }
    cells.extend([
        plain(&vaults[0], 1000),
        token(&vaults[1], &mint.tokens[0], 50, b""),
        dao::deposit(&vaults[2], 5000 * CKB),
    ]);
    for vault in &vaults[3..] {
        cells.extend([plain(vault, 200), dao::deposit(vault, 5000 * CKB)]);
    }
    let made = mint.issue(cells);

    let node = &bench.node;
    let mining = node.mining.lock().unwrap();
    let opens = node
        .chain
        .inclusion(&made.tx_hash())
        .unwrap()
        .header
        .number()
        + DELAY * BLOCKS_PER_EPOCH;
    let mine = || node.call("generate_block", json!([]));
    while node.chain.tip().unwrap().number() < opens - 1 {
        mine();
    }
    let early = node.chain.tip().unwrap();
    assert_eq!(early.number(), opens - 1);
    for heir in heirs {
        bench.refuses(&claim(heir), "there is nothing to claim now");
    }
    // The same claims that are valid at the next block, shown to the node one block before.
    mine();
    let claims = heirs.map(|heir| signed_claim(&bench, heir));
    node.call("truncate", json!([format!("{:#x}", early.hash())]));
    for tx in &claims {
        assert_fails(node.chain.submit(tx), "Immature");
    }
    mine();
    for tx in &claims {
        wait_until("the pool has the new block", || {
            node.chain.submit(tx).is_ok()
        });
    }
    assert_eq!(node.chain.tip().unwrap().number(), opens);
    drop(mining);
    for heir in heirs {
        let vault = format!("--vault vault-{heir}.json");
        wait_until("the claim commits", || bench.balance(&vault) == 0);
    }
    assert!(bench.balance("--key-file ckb.json") > 1074 * CKB);
    let tokens = &bench.json("balance --key-file token.json")["addresses"][0]["tokens"];
    assert_eq!(tokens[0]["amount"], "50");

    // One owner requests a deposit and dies. Another deposit is renewed in time.
    let renew = |name: &str| format!("vault renew --vault vault-{name}.json {OWNER} --now --yes");
    bench.json(&renew("late"));
    bench.json(&renew("unpaid"));
    bench.refuses(&claim("dao"), "claimable from epoch");
    mint.finish_cycle();
    for (heir, ckb) in [("dao", 5075), ("late", 5275)] {
        bench.json(&claim(heir));
        let balance = bench.json(&format!("balance --key-file {heir}.json"));
        assert!(shannons(&balance["spendable"]) > ckb * CKB - CKB / 100);
    }
    let list = || bench.json("dao list --vault vault-unpaid.json")["dao"][0].clone();
    let earned = mint.checked_earnings(&list());
    bench.json(&renew("unpaid"));
    assert_eq!(list()["phase"], "deposited");
    assert_eq!(shannons(&list()["capacity"]), 5000 * CKB + earned);
    assert_eq!(bench.balance(OWNER), 75 * CKB);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_time_locked_payment_is_spent_only_from_its_date_on() {
    let bench = start();
    let [payer, payee] = [("key", 1), ("payee", 2)].map(|it| new_key(&bench, it.0, it.1));
    let cells = vec![plain(&payer, 1000), plain(&payee, 75)];
    bench.issue(cells, TransactionBuilder::default());
    let to = bench.address("--key-file payee.json");
    let date = UNIX_EPOCH.elapsed().unwrap().as_secs() + 30;
    let written = date_to_text(date);
    bench.json(&format!(
        "transfer {OWNER} --to {to} --amount 500 --not-before {written} --yes"
    ));

    // The chain's time stands still with its blocks.
    let mining = bench.node.mining.lock().unwrap();
    let early = bench.node.chain.tip().unwrap();
    assert!(early.timestamp() / 1000 < date, "this machine is too slow");
    let balance = || bench.json("balance --key-file payee.json");
    assert_eq!(
        balance()["addresses"][1]["left"][0]["due"]["about"],
        written
    );
    let flags = format!(
        "--key-file payee.json --to {} --amount 400",
        bench.secp_address()
    );
    bench.refuses(&format!("transfer {flags} --yes"), "short");
    drop(mining);
    wait_until("it is due", || {
        shannons(&balance()["spendable"]) == 575 * CKB
    });
    bench.json(&format!("transfer {flags} --yes"));
    assert_eq!(bench.secp_balance(), 400 * CKB);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn an_heir_finds_a_vault_among_100_000_deposit_cells() {
    let bench = start();
    let [owner, heir] = [("key", 1), ("heir", 2)].map(|it| new_key(&bench, it.0, it.1));
    let vault = new_vault(&bench, "heir", "4h");
    let cells = vec![plain(&vault, 1000), plain(&heir, 75)];
    bench.issue(cells, TransactionBuilder::default());
    let deposit = |tag| {
        let args = Bytes::from(Args::deposit(lock_hash(&owner), tag).to_bytes());
        plain(&vault.clone().as_builder().args(args).build(), 100)
    };
    for cells in Vec::from_iter((0..100_000).map(deposit)).chunks(4000) {
        bench.issue(cells.to_vec(), TransactionBuilder::default());
    }
    bench.json(&claim("heir"));
    assert!(bench.balance("--key-file heir.json") > 1074 * CKB);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn the_guide_works_as_written() {
    let bench = Bench::start();
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    let [owner, heir] = [("key", 1), ("heir", 2)].map(|it| new_key(&bench, it.0, it.1));
    bench.fund(&owner, 20_000 * CKB);
    let heir = Network::TESTNET.address(&heir).unwrap();
    bench.follow(
        "vaults.md",
        &[("HEIR", heir), ("PAYEE", bench.secp_address())],
    );
    assert_eq!(bench.secp_balance(), 100 * CKB);
    assert_eq!(bench.balance(OWNER), 75 * CKB);
    let held = bench.json("balance --vault vault.json");
    assert_eq!(shannons(&held["addresses"][0]["in_dao"]), 10_000 * CKB);
}
