//! What a relay can lie about, with an honest source beside it.

use std::sync::{Arc, Mutex};

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_wallet::secp::SecpKey;
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script, Transaction};
use serde_json::{Value, json};

use super::stage::Stage;
use crate::support::dev_node::{Caller, wait_until};
use crate::support::relay::{EVERY_METHOD, Relay};
use crate::support::server::Fault;
use crate::support::world::SECP_KEY;
use crate::support::*;

const BALANCE: &str = "balance --key-file key.json";
const MIGRATE: &str = "migrate --key-file key.json --prikey-file secp.key --yes";
const DEPLOY: &str =
    "deploy --permanent --set sphincs-shake-128f-simple --prikey-file secp.key --yes";

pub fn hide_a_cell(stage: &Stage) {
    assert_eq!(stage.balance("--key-file key.json"), 1900 * CKB);
    hide(&stage.liar, &stage.cells[1]);
    let alone = format!("--key-file key.json --ckb-rpc {}", stage.liar.url);
    assert_eq!(stage.balance(&alone), 1000 * CKB);

    let run = stage.stops(BALANCE, 1, "the sources disagree about cell");
    assert_has(&run.stderr, &cell_name(&stage.cells[1]));

    // Nor is a migration complete while the hidden cell is left.
    hide(&stage.liar, &stage.fund(&old_lock(), 500 * CKB));
    stage.stops(MIGRATE, 1, "the sources disagree about cell");
    stage.assert_nothing_sent();
}

pub fn hide_the_code(stage: &Stage) {
    stage.fund(&old_lock(), 200_000 * CKB);
    hide(&stage.liar, &stage.code);
    stage.stops(DEPLOY, 1, "disagree");
    stage.assert_nothing_sent();
}

pub fn invent_a_commit(stage: &Stage) {
    let transfer = stage.transfer("--id w-1");
    invent_commits(&stage.liar);
    stage.honest.on("send_transaction", |_| Err(refusal()));
    stage.stops(&transfer, 3, "the sources disagree about transaction");

    // Even two sources that tell one lie have no proof of it.
    let traffic = stage.liar.take_traffic();
    let hash = hash_of(traffic.params_of("send_transaction")[0]);
    call_committed(&stage.honest, Arc::new(Mutex::new(vec![hash])));
    stage.refuses("tx status --id w-1", "none of them proves it");
    assert_eq!(stage.payments(), 0);

    stage.behave();
    assert_eq!(stage.json(&transfer)["status"], "committed");
    assert_eq!(stage.payments(), 1);
    assert_eq!(stage.json("tx status --id w-1")["status"], "committed");
}

pub fn replay_an_old_tip(stage: &Stage) {
    let node = Caller::new(&stage.url);
    let tips = [json!([]), json!(["0x0"])].map(|params| node.call("get_tip_header", params));
    let replay = || {
        let tips = tips.clone();
        stage.liar.on("get_tip_header", move |call| {
            Ok(tips[usize::from(call.params[0] == "0x0")].clone())
        });
    };
    let cell = stage.fund(&stage.lock, 800 * CKB);
    replay();
    let history = "history --key-file key.json --rpc-timeout 4";
    stage.stops(history, 1, "stays at block");
    hide(&stage.liar, &cell);
    stage.stops(&format!("{BALANCE} --rpc-timeout 4"), 1, "stays at block");

    stage.behave();
    let listed = stage.text("history --key-file key.json");
    assert_has(&listed, &format!("{:#x}", cell.tx_hash()));
}

pub fn refuse_and_pass_on(stage: &Stage) {
    // The other source refuses too, and the transaction is passed on only after the run.
    for relay in [&stage.liar, &stage.honest] {
        relay.on("send_transaction", |_| Err(refusal()));
    }
    stage.stops(&stage.transfer(""), 3, "no thanks");
    let traffic = stage.liar.take_traffic();
    let offers = traffic.params_of("send_transaction");
    assert!(offers.iter().all(|it| *it == offers[0]));
    Caller::new(&stage.url).call("send_transaction", offers[0].clone());
    wait_until("it is committed", || stage.payments() == 1);
    stage.behave();
    assert_eq!(stage.json(&stage.transfer(""))["status"], "committed");
    assert_eq!(stage.payments(), 1);

    stage.honest.take_traffic();
    stage.liar.on("send_transaction", |call| {
        let _ = call.forward();
        Err(refusal())
    });
    assert_eq!(stage.json(&stage.transfer(""))["status"], "committed");
    assert_eq!(stage.payments(), 2);
    let traffic = stage.honest.take_traffic();
    assert_eq!(traffic.params_of("send_transaction").len(), 1);
}

/// The honest source has failed, so whatever the other says may be a lie.
pub fn speak_alone(stage: &Stage) {
    stage.fund(&old_lock(), 200_000 * CKB);
    let transfer = stage.transfer("--id w-1");
    stage.json(&transfer);
    stage.liar.take_traffic();
    stage.honest.take_traffic();
    stage.honest.on(EVERY_METHOD, |_| Err(Fault::Status(403)));
    for line in [
        BALANCE,
        DEPLOY,
        "tx status --id w-1",
        MIGRATE,
        &stage.transfer("--id w-2"),
    ] {
        stage.stops(line, 1, "two current sources must agree");
    }
    stage.assert_nothing_sent();
}

/// The lock of `secp.key`.
fn old_lock() -> Script {
    secp_lock(&SecpKey::parse(SECP_KEY).unwrap().lock_arg())
}

fn refusal() -> Fault {
    Fault::Error(-302, "no thanks".into())
}

fn hide(relay: &Relay, cell: &OutPoint) {
    let hidden = json!(rpc::OutPoint::from(cell.clone()));
    let unlisted = hidden.clone();
    relay.edit("get_cells", move |_, page| {
        let cells = page["objects"].as_array_mut().unwrap();
        cells.retain(|it| it["out_point"] != unlisted);
    });
    relay.edit("get_live_cell", move |params, reply| {
        if params[0] == hidden {
            *reply = json!({ "cell": null, "status": "unknown" });
        }
    });
}

/// The relay keeps each transaction from the node, and says that it is in block 1.
fn invent_commits(relay: &Relay) {
    let taken = Arc::new(Mutex::new(Vec::new()));
    call_committed(relay, taken.clone());
    relay.on("send_transaction", move |call| {
        taken.lock().unwrap().push(hash_of(call.params));
        Ok(hash_of(call.params))
    });
}

fn call_committed(relay: &Relay, hashes: Arc<Mutex<Vec<Value>>>) {
    relay.edit("get_transaction", move |params, reply| {
        if hashes.lock().unwrap().contains(&params[0]) {
            reply["tx_status"] = json!({ "status": "committed", "block_number": "0x1" });
        }
    });
}

/// The hash of the transaction in the parameters of `send_transaction`.
fn hash_of(params: &Value) -> Value {
    let tx: rpc::Transaction = serde_json::from_value(params[0].clone()).unwrap();
    json!(H256::from(Transaction::from(tx).calc_tx_hash()))
}
