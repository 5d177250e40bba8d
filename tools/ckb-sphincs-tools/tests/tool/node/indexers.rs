//! Indexers that leave cells out, and pages that shift.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::RpcChain;
use ckb_sphincs_wallet::chain::{Index, Ledger, Search};
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::{CellInput, OutPoint};
use serde_json::{Value, json};

use crate::support::bench::Bench;
use crate::support::dev_node::{Caller, DevNode, wait_until};
use crate::support::user::User;
use crate::support::*;

const PARTIAL: &str = "leaves cells out";
const PERMANENT: &str =
    "deploy --permanent --set sphincs-shake-128f-simple --prikey-file rich.key --yes --home fresh";
const NUMBER: &str = "block.header.number.to_uint()";

fn mine(node: &DevNode, blocks: usize) {
    for _ in 0..blocks {
        node.call("generate_block", json!([]));
    }
}

fn catch_up(node: &DevNode) {
    wait_until("the indexer has the tip", || {
        let indexed = node.call("get_indexer_tip", json!([]));
        indexed["block_hash"] == node.call("get_tip_header", json!([]))["hash"]
    });
}

fn init_tip(node: &DevNode, block: u64) -> String {
    let hash = node.chain.headers(&[block]).unwrap()[0].hash();
    format!("init_tip_hash = \"{hash:#x}\"")
}

/// A client that lets `before` act ahead of each call.
fn interrupted(node: &DevNode, before: impl Fn(&Value) + Send + Sync + 'static) -> RpcChain {
    let caller = Caller::new(&node.url);
    let url = server::start(move |request| {
        relay::calls_in(request).iter().for_each(&before);
        Ok(caller.post(request))
    });
    RpcChain::new(&url, Duration::from_secs(600)).unwrap()
}

#[test]
#[ignore = "needs a node: make test-node"]
fn nothing_is_concluded_from_an_indexer_that_started_late_or_has_a_filter() {
    let mut bench = Bench::start();
    bench.json(&PERMANENT.replace(" --home fresh", ""));
    bench.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
    bench.convert(&bench.fund(&bench.secp, 500 * CKB), "key.json");
    let own = bench.address("--key-file key.json");
    let pay = format!("transfer --key-file key.json --to {own} --amount 100 --yes");
    bench.json(&format!("{pay} --id first"));
    bench.fund(&bench.secp, 500 * CKB);
    mine(&bench.node, 40);
    let address = bench.secp_address();
    let balance = format!("balance --address {address} --home fresh");

    let blocks = |rule: &str| format!("block_filter = '{rule}'");
    let cells = |rule: &str| format!("cell_filter = '{rule}'");
    let secp = format!("\"{:#x}\"", bench.secp.code_hash());
    let last = bench.node.chain.tip().unwrap().number() - 20;
    let late = init_tip(&bench.node, 30);
    let partial = [
        ("--indexer", late.clone()),
        (
            "--indexer",
            blocks(&format!("{NUMBER} <= \"{last}\".to_uint()")),
        ),
        (
            "--indexer",
            blocks(&format!(
                "{NUMBER} % \"0x2\".to_uint() == \"0x0\".to_uint()"
            )),
        ),
        ("--indexer", blocks("block.transactions.len() > 1")),
        ("--indexer", cells("output_data == \"0x\"")),
        (
            "--indexer",
            cells(&format!("output.lock.code_hash == {secp}")),
        ),
        (
            "--indexer",
            cells(&format!("output.lock.code_hash != {secp}")),
        ),
        (
            "--indexer",
            cells("output.capacity.to_uint() > \"100000000000\".to_uint()"),
        ),
        ("--rich-indexer", late),
        ("--rich-indexer", cells("output_data == \"0x\"")),
    ];
    for (indexer, setting) in &partial {
        eprintln!("{indexer} with {setting}");
        bench.node.restart(indexer, setting, true);
        bench.refuses(&format!("{balance} --rpc-timeout 120"), PARTIAL);
    }

    bench.node.restart("--indexer", &partial[0].1, true);
    bench.refuses(&format!("{PERMANENT} --rpc-timeout 120"), PARTIAL);
    bench.refuses(&format!("history --address {address}"), PARTIAL);
    for line in [
        "migrate --key-file key.json --prikey-file secp.key --yes",
        &format!("{pay} --id second"),
        "tx status --id second",
    ] {
        bench.refuses(line, PARTIAL);
    }

    // On a public chain, the newest blocks are not sampled.
    let public = User::new(&bench.node.posing_as(&Network::TESTNET));
    public.refuses(&balance, PARTIAL);

    let whole = [
        ("--rich-indexer", String::new()),
        (
            "--indexer",
            blocks(&format!("{NUMBER} >= \"0x0\".to_uint()")),
        ),
        ("--indexer", "index_tx_pool = true".into()),
    ];
    for (indexer, setting) in whole {
        bench.node.restart(indexer, &setting, true);
        let report = bench.json(&format!("{balance} --rpc-timeout 120"));
        assert_eq!(shannons(&report["total"]), 500 * CKB);
        assert_eq!(public.json(&balance)["total"], report["total"]);
    }
    assert_eq!(bench.json(PERMANENT)["transactions"], json!([]));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn an_indexer_that_jumped_ahead_is_told_from_one_on_an_undone_fork() {
    let mut node = DevNode::without_miner(&[]);
    let unused = secp_lock(&[9; 20]);
    mine(&node, 40);
    catch_up(&node);
    let tip = node.chain.headers(&[30]).unwrap()[0].hash();
    node.call("truncate", json!([format!("{tip:#x}")]));
    mine(&node, 5);
    assert_eq!(node.chain.cells_of(&unused).unwrap(), []);
    mine(&node, 10);
    catch_up(&node);

    // It keeps what it had, and goes on from a later block.
    node.restart("--ba-advanced", "", false);
    mine(&node, 30);
    node.restart("--indexer", &init_tip(&node, 60), false);
    assert_fails(node.chain.cells_of(&unused), PARTIAL);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn no_entry_is_skipped_when_a_cursors_row_goes() {
    let edit = ("# [indexer_v2]\n", "[indexer_v2]\nrequest_limit = 3\n");
    let bench = Arc::new(Bench::on(DevNode::start_with(&[edit])));
    let (open, code) = bench.open_script();
    let cells = vec![(output(&open, 200 * CKB), Bytes::new()); 9];
    let funding = bench.issue(cells, TransactionBuilder::default()).tx_hash();
    let is_second_page = |request: &Value, lock: &ckb_types::packed::Script| {
        let params = &request["params"];
        let script = json!(ckb_jsonrpc_types::Script::from(lock.clone()));
        params[0]["script"] == script && params[3].is_string()
    };

    let mut live = Vec::from_iter((0..9).map(|index| OutPoint::new(funding.clone(), index)));
    for is_by_size in [false, true] {
        let spend = TransactionBuilder::default()
            .cell_dep(dep(&code))
            .input(CellInput::new(live.remove(2), 0))
            .output(output(&bench.secp, 199 * CKB))
            .output_data(Bytes::new());
        let spend = Mutex::new(Some(spend.build()));
        let (shared, lock) = (Arc::downgrade(&bench), open.clone());
        let chain = interrupted(&bench.node, move |request| {
            let is_due = request["method"] == "get_cells" && is_second_page(request, &lock);
            if let Some(spend) = spend.lock().unwrap().take_if(|_| is_due) {
                let node = &shared.upgrade().unwrap().node;
                node.commit(&[spend]);
                node.chain.are_used(&[Search::exact(&lock)]).unwrap();
            }
        });
        let listed = if is_by_size {
            chain.cells_by_size(&open, 0..1).unwrap()
        } else {
            let cells = chain.cells_of(&open).unwrap().into_iter();
            cells.map(|it| it.cell.out_point).collect()
        };
        assert_eq!(listed, live);
    }

    // The first page has two payments, whose blocks are then undone.
    let payee = secp_lock(&[7; 20]);
    let mut kept = Vec::from_iter((0..2).map(|_| bench.fund(&payee, 100 * CKB).tx_hash()));
    let fork = bench.node.chain.tip().unwrap();
    for _ in 0..2 {
        bench.fund(&payee, 100 * CKB);
    }
    let _turn = bench.node.mining.lock().unwrap();
    let old_height = bench.node.chain.tip().unwrap().number();
    let (shared, lock) = (Arc::downgrade(&bench), payee.clone());
    let is_undone = AtomicBool::new(false);
    let chain = interrupted(&bench.node, move |request| {
        if is_second_page(request, &lock) && !is_undone.swap(true, SeqCst) {
            let node = &shared.upgrade().unwrap().node;
            node.call("truncate", json!([format!("{:#x}", fork.hash())]));
            node.call("clear_tx_pool", json!([]));
            // The indexer leaves a fork only for a longer one, and a block made from a stale
            // template does not lengthen the chain.
            while node.chain.tip().unwrap().number() <= old_height {
                mine(node, 1);
            }
            catch_up(node);
        }
    });
    let listed = chain.history(&payee, 8).unwrap().into_iter();
    kept.reverse();
    assert_eq!(Vec::from_iter(listed.map(|it| it.tx_hash)), kept);
}
