//! A node with the embedded chain's real blocks, proofs and history. It has no pool and no faults.

use std::sync::Arc;

use ckb_jsonrpc_types as rpc;
use ckb_jsonrpc_types::{JsonBytes, Uint64};
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::chain::{Admission, Index, Ledger, Pool, Search, TxStatus};
use ckb_types::H256;
use ckb_types::core::HeaderView;
use ckb_types::packed::{Byte32, Transaction};
use ckb_types::prelude::*;
use serde_json::{Value, json};

use super::methods::{number, page_of, parse};
use super::{Fault, MockNode};
use crate::server;

/// Returns its URL.
pub fn serve(chain: Arc<EmbeddedChain>) -> String {
    let constants = MockNode::start().handler();
    let reply = move |request: &Value| -> Result<Value, Fault> {
        match answer(
            &chain,
            request["method"].as_str().unwrap(),
            &request["params"],
        ) {
            Some(result) => Ok(json!({ "id": request["id"], "result": result })),
            None => constants(request),
        }
    };
    server::start(move |request: &Value| match request.as_array() {
        Some(batch) => batch.iter().map(&reply).collect(),
        None => reply(request),
    })
}

fn bytes(header: &HeaderView) -> Value {
    json!(JsonBytes::from_bytes(header.data().as_bytes()))
}

fn answer(chain: &EmbeddedChain, method: &str, params: &Value) -> Option<Value> {
    let hash = |value: &Value| Byte32::from(parse::<H256>(value));
    let lock = || parse::<rpc::Script>(&params[0]["script"]).into();
    Some(match method {
        "get_tip_header" if params[0] == "0x0" => bytes(&chain.tip().unwrap()),
        "get_header_by_number" => bytes(
            &chain
                .headers(&[parse::<Uint64>(&params[0]).value()])
                .unwrap()[0],
        ),
        // Each transaction has a block of its own, so its hash can stand for the block's.
        "get_header" => bytes(&chain.inclusion(&hash(&params[0])).unwrap().header),
        "get_transaction_proof" => json!({
            "block_hash": params[0][0],
            "witnesses_root": H256::from(chain.inclusion(&hash(&params[0][0])).unwrap().witnesses_root),
            "proof": { "indices": ["0x0"], "lemmas": [] },
        }),
        "get_transactions" => {
            let history = chain.history(&lock(), usize::MAX).unwrap();
            page_of(
                history.into_iter(),
                params,
                |it| json!({ "tx_hash": H256::from(it.tx_hash), "block_number": number(it.block), "tx_index": "0x1" }),
            )
        }
        "get_cells" => {
            let cells = chain.cells(&[Search::exact(&lock())]).unwrap();
            page_of(cells.into_iter().map(|it| it.cell), params, |cell| {
                json!({
                    "block_number": "0x1",
                    "tx_index": "0x1",
                    "out_point": rpc::OutPoint::from(cell.out_point),
                    "output": rpc::CellOutput::from(cell.output),
                    "output_data": JsonBytes::from_bytes(cell.data),
                })
            })
        }
        "get_live_cell" => match chain
            .live_cell(&parse::<rpc::OutPoint>(&params[0]).into())
            .unwrap()
        {
            None => json!({ "cell": null, "status": "unknown" }),
            Some(cell) => {
                let data =
                    json!({ "content": JsonBytes::from_bytes(cell.data), "hash": H256::default() });
                json!({ "cell": { "output": rpc::CellOutput::from(cell.output), "data": data }, "status": "live" })
            }
        },
        "get_transaction" => match chain.status(&hash(&params[0])).unwrap() {
            TxStatus::Committed(block) => {
                let tx = chain
                    .transactions(&[hash(&params[0])])
                    .unwrap()
                    .remove(0)
                    .unwrap();
                json!({
                    "transaction": JsonBytes::from_bytes(tx.data().as_bytes()),
                    "tx_status": { "status": "committed", "block_number": number(block) },
                })
            }
            _ => json!({ "tx_status": { "status": "unknown" } }),
        },
        "send_transaction" => {
            let tx = Transaction::from(parse::<rpc::Transaction>(&params[0])).into_view();
            assert!(matches!(chain.send(&tx).unwrap(), Admission::Taken));
            json!(H256::from(tx.hash()))
        }
        _ => return None,
    })
}
