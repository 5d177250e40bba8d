//! Replacements and conflicts, on a node whose indexer hides the cells that the pool is spending.

use std::sync::mpsc;

use ckb_sphincs_core::address::Network;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::OutPoint;
use serde_json::{Value, json};

use crate::support::bench::Bench;
use crate::support::dev_node::{DevNode, wait_until};
use crate::support::server::Fault;
use crate::support::*;

/// Makes a key with cells of these many CKB. Returns the start of a transfer, and those cells.
fn payer<const N: usize>(bench: &Bench, key: &str, amounts: [u64; N]) -> (String, [OutPoint; N]) {
    bench.json(&format!("gen-key {key} --plaintext"));
    let lock = Network::TESTNET.parse_address(&bench.address(&format!("--key-file {key}")));
    let cells = amounts.map(|it| (output(lock.as_ref().unwrap(), it * CKB), Bytes::new()));
    let hash = bench
        .issue(cells.into(), TransactionBuilder::default())
        .tx_hash();
    (
        format!(
            "transfer --key-file {key} --yes --to {}",
            bench.secp_address()
        ),
        std::array::from_fn(|index| OutPoint::new(hash.clone(), index as u32)),
    )
}

fn to_secp(bench: &Bench, key: &str, cell: &OutPoint) -> String {
    let cell = cell_flags("", cell);
    let to = bench.secp_address();
    format!("cc_to_secp {cell} --key_file {key} --to {to} --yes")
}

fn pool(bench: &Bench) -> Vec<Value> {
    let pool = bench.node.call("get_raw_tx_pool", json!([]));
    let lists = ["pending", "proposed"].map(|name| pool[name].as_array().unwrap().clone());
    lists.concat()
}

/// Runs `line` while no block is mined. Returns the hash of all that is then in the pool.
fn stuck(bench: &Bench, line: &str) -> Value {
    (bench.run(&format!("{line} --timeout 0"))).fails(3, "is not known to be committed");
    let [hash] = pool(bench).try_into().unwrap();
    hash
}

/// The transaction that `line` would send.
fn signed(bench: &Bench, line: &str) -> Value {
    let (sender, sent) = mpsc::channel();
    let url = bench.node.relay(move |_, tx| {
        sender.send(tx.clone()).unwrap();
        Fault::Status(413)
    });
    bench.refuses(&format!("{line} --ckb-rpc {url}"), "HTTP 413");
    sent.recv().unwrap()
}

fn send(bench: &Bench, tx: &Value) -> Value {
    bench
        .node
        .call("send_transaction", json!([tx, "passthrough"]))
}

/// Runs `line`, and has `rival` reach the node just before its transaction does.
fn contest(bench: &Bench, line: &str, rival: Value) {
    let url = bench.node.relay(move |node, _| {
        node.call("send_transaction", json!([rival, "passthrough"]));
        Fault::None
    });
    bench
        .run(&format!("{line} --ckb-rpc {url}"))
        .fails(3, "PoolRejectedRBF");
}

/// Reruns `line`, and returns its one transaction and how many whole CKB the payee has gained.
fn settle(bench: &Bench, line: &str, before: u64) -> (Value, u64) {
    let mut report = bench.json(line);
    assert_eq!(report["transactions"].as_array().unwrap().len(), 1);
    (
        report["transactions"][0].take(),
        (bench.secp_balance() - before) / CKB,
    )
}

#[test]
#[ignore = "needs a node: make test-node"]
fn payments_are_replaced_and_contested_and_are_made_once() {
    let edit = ("# [indexer_v2]\n", "[indexer_v2]\nindex_tx_pool = true\n");
    let bench = Bench::on(DevNode::start_with(&[edit]));
    bench.json("deploy --trial --prikey-file rich.key --yes");
    hidden_cells_are_counted_and_waited_for(&bench);
    a_higher_fee_replaces_each_kind_of_order(&bench);
    a_replaced_attempt_commits_after_all(&bench);
    a_contested_payment_returns_to_the_pool(&bench);
    a_contested_payment_loses(&bench);
}

fn hidden_cells_are_counted_and_waited_for(bench: &Bench) {
    let ((pay, _), before) = (payer(bench, "hidden.json", [1000]), bench.secp_balance());
    let pause = bench.node.mining.lock().unwrap();
    let elsewhere = bench.other_machine();
    let hash = stuck(bench, &format!("{pay} --amount 100"));
    let script = &bench.json("address --key-file hidden.json")["script"];
    let search = json!([{ "script": script, "script_type": "lock" }, "asc", "0x10"]);
    wait_until("the indexer hides the cell", || {
        bench.node.call("get_cells", search.clone())["objects"] == json!([])
    });
    assert_eq!(bench.balance("--key-file hidden.json"), 1000 * CKB);
    bench.refuses(
        &format!("{pay} --amount 200 --timeout 0 {elsewhere}"),
        "still being spent",
    );

    // The indexer does not hear of this, and goes on hiding the cell that the rerun must spend.
    bench.node.call("remove_transaction", json!([hash]));
    stuck(bench, &format!("{pay} --amount 100"));
    drop(pause);
    assert_eq!(settle(bench, &format!("{pay} --amount 200"), before).1, 300);
}

fn a_higher_fee_replaces_each_kind_of_order(bench: &Bench) {
    let (pay, cells) = payer(bench, "faster.json", [1000, 900, 800]);
    let orders = [
        (format!("{pay} --amount 100"), 100),
        (to_secp(bench, "faster.json", &cells[1]), 899),
        (format!("{pay} --all"), 1699),
    ];
    for (line, gain) in orders {
        let (before, pause) = (bench.secp_balance(), bench.node.mining.lock().unwrap());
        let first = stuck(bench, &line);
        // Far below what the node asks of a replacement, so the tool must raise it.
        let second = stuck(bench, &format!("{line} --fee-rate 1001"));
        assert_ne!(first, second);
        drop(pause);
        let (paid, gained) = settle(bench, &line, before);
        assert_eq!((&paid["tx_hash"], gained), (&second, gain));
    }
}

fn a_replaced_attempt_commits_after_all(bench: &Bench) {
    let line = payer(bench, "after-all.json", [1000, 900]).0 + " --amount 100";
    let (before, pause) = (bench.secp_balance(), bench.node.mining.lock().unwrap());
    let tx = signed(bench, &line);
    let first = stuck(bench, &line);
    let second = stuck(bench, &format!("{line} --fee 60000"));
    bench.node.call("remove_transaction", json!([second]));
    assert_eq!(send(bench, &tx), first);
    drop(pause);
    let (paid, gained) = settle(bench, &line, before);
    assert_eq!((&paid["tx_hash"], gained), (&first, 100));
}

fn a_contested_payment_returns_to_the_pool(bench: &Bench) {
    let (pay, cells) = payer(bench, "returns.json", [1000, 900]);
    let (before, pause) = (bench.secp_balance(), bench.node.mining.lock().unwrap());
    let third = signed(
        bench,
        &(to_secp(bench, "returns.json", &cells[1]) + " --fee-rate 9000"),
    );
    let line = format!("{pay} --amount 100");
    contest(bench, &line, signed(bench, &format!("{pay} --all")));
    // It pushes the sweep out, which frees the payment's cell.
    send(bench, &third);
    wait_until("the node takes the payment back", || pool(bench).len() == 2);
    drop(pause);
    wait_until("both commit", || pool(bench).is_empty());
    let (paid, gained) = settle(bench, &line, before);
    assert_eq!((&paid["resumed"], gained), (&json!(true), 899 + 100));
}

fn a_contested_payment_loses(bench: &Bench) {
    let (pay, _) = payer(bench, "loses.json", [1000, 900]);
    let (before, pause) = (bench.secp_balance(), bench.node.mining.lock().unwrap());
    let line = format!("{pay} --amount 100");
    contest(bench, &line, signed(bench, &format!("{pay} --amount 200")));
    drop(pause);
    let (paid, gained) = settle(bench, &line, before);
    assert_eq!((&paid["resumed"], gained), (&json!(false), 200 + 100));
}
