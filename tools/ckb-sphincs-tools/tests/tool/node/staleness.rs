//! A chain that is no dev chain by name, on a node that takes no batches and replaces nothing.

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::support::bench::Bench;
use crate::support::dev_node::{DevNode, wait_until};
use crate::support::*;

const MONTH_IN_MILLISECONDS: u128 = 30 * 24 * 3600 * 1000;

fn mine_a_month_ago(node: &DevNode) {
    let mut template = node.call("get_block_template", json!([]));
    let time = UNIX_EPOCH.elapsed().unwrap().as_millis() - MONTH_IN_MILLISECONDS;
    template["current_time"] = format!("{time:#x}").into();
    node.call("generate_block_with_template", json!([template]));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_node_a_month_behind_is_named_and_sends_only_with_the_flag() {
    let mut bench = Bench::on(DevNode::without_miner(&[
        ("name = \"ckb_dev\"", "name = \"ckb_private\""),
        ("permanent_difficulty_in_dummy = true", ""),
        ("# rpc_batch_limit = 2000", "rpc_batch_limit = 0"),
        ("min_rbf_rate = 1_500", "min_rbf_rate = 1_000"),
    ]));
    mine_a_month_ago(&bench.node);
    let balance = format!("balance --address {}", bench.secp_address());
    bench.refuses(&balance, "the node is still syncing");
    let allowed = bench.json(&format!("{balance} --allow-stale-node"));
    assert_eq!(allowed["stale_node"]["tip_block"], 1);

    let deploy = "deploy --trial --prikey-file rich.key --yes --timeout 0";
    bench.refuses(deploy, "--allow-stale-node");
    let pool = || bench.node.call("get_raw_tx_pool", json!([]));
    assert_eq!(pool()["pending"], json!([]));
    (bench.run(&format!("{deploy} --allow-stale-node"))).fails(3, "still may be");
    let faster = format!("{deploy} --allow-stale-node --fee-rate 9000");
    bench.run(&faster).fails(3, "does not replace it");

    wait_until("the pool is empty", || {
        mine_a_month_ago(&bench.node);
        pool() == json!({ "pending": [], "proposed": [] })
    });
    let report = bench.json(deploy);
    assert_eq!(report["transactions"][0]["resumed"], true);
    assert_eq!(report["stale_node"]["syncing"], true);

    bench.node.start_miner();
    bench.fund(&bench.secp, 100 * CKB);
    let report = bench.json(&balance);
    assert_eq!(report["stale_node"], Value::Null);
    assert_eq!(shannons(&report["total"]), 100 * CKB);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_dev_chain_whose_only_block_is_from_1970_is_not_stale() {
    let bench = Bench::on(DevNode::without_miner(&[]));
    let run = bench.run(&format!(
        "balance --address {} --json",
        bench.secp_address()
    ));
    assert_eq!(run.stderr, "");
    assert_eq!(run.json()["stale_node"], Value::Null);
}
