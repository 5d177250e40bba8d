//! The embedded chain behind a node's JSON-RPC, with no faults.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use ckb_chain_spec::ChainSpec;
use ckb_jsonrpc_types::{self as rpc, JsonBytes, Uint32, Uint64};
use ckb_resource::Resource;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_wallet::chain::{Admission, CellState, Index, Ledger, Pool, Search, TxStatus};
use ckb_types::H256;
use ckb_types::core::{HeaderView, TransactionView};
use ckb_types::packed::{self, Byte32, OutPoint};
use ckb_types::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::server::{self, Fault};

const REPLACEMENT_RATE: u64 = 1500;

static GENESIS: LazyLock<Value> = LazyLock::new(|| {
    let spec = ChainSpec::load_from(&Resource::bundled("specs/dev.toml".into())).unwrap();
    bytes(&spec.build_genesis().unwrap().data())
});

/// Serves `chain` on a loopback port, and returns its URL.
pub fn serve(chain: Arc<EmbeddedChain>) -> String {
    let reply = move |request: &Value| {
        let method = request["method"].as_str().unwrap();
        reply_to(request, answer(&chain, method, &request["params"]))
    };
    server::start(move |request: &Value| match request.as_array() {
        Some(batch) => batch.iter().map(&reply).collect(),
        None => reply(request),
    })
}

pub(crate) fn reply_to(request: &Value, answer: Result<Value, Fault>) -> Result<Value, Fault> {
    match answer {
        Ok(result) => Ok(json!({ "id": request["id"], "result": result })),
        Err(Fault::Error(code, message)) => {
            Ok(json!({ "id": request["id"], "error": { "code": code, "message": message } }))
        }
        Err(fault) => Err(fault),
    }
}

pub(crate) fn answer(chain: &EmbeddedChain, method: &str, params: &Value) -> Result<Value, Fault> {
    let not_found = || Fault::Error(-32601, "Method not found".into());
    let info = chain.info().unwrap();
    let tip = chain.tip().unwrap();
    Ok(match method {
        "get_consensus" => json!({
            "id": "ckb_dev",
            "genesis_hash": info.network.0,
            "cellbase_maturity": number(0),
            "max_block_cycles": number(info.max_cycles),
        }),
        "tx_pool_info" => json!({
            "min_fee_rate": number(info.min_fee_rate),
            "min_rbf_rate": number(REPLACEMENT_RATE),
            "tx_size_limit": number(info.max_tx_size as u64),
        }),
        "get_block_by_number" if params[0] == "0x0" => GENESIS.clone(),
        "get_block_by_number" => {
            let block = chain.block(parse::<Uint64>(&params[0]).value());
            json!(block.map(|it| bytes(&it.data())))
        }
        "get_fork_block" => {
            let block = chain.undone_block(&hash(&params[0])).unwrap();
            json!(block.map(|it| bytes(&it.data())))
        }
        "get_tip_header" if params[0] == "0x0" => bytes(&tip.data()),
        "get_tip_header" => json!(rpc::HeaderView::from(tip)),
        "get_indexer_tip" => {
            json!({ "block_number": number(tip.number()), "block_hash": H256::from(tip.hash()) })
        }
        "get_header_by_number" => {
            let header = header(chain, parse::<Uint64>(&params[0]).value());
            json!(header.map(|it| bytes(&it.data())))
        }
        "get_block_hash" => {
            let header = header(chain, parse::<Uint64>(&params[0]).value());
            json!(header.map(|it| H256::from(it.hash())))
        }
        "get_header" => {
            let wanted = hash(&params[0]);
            let mut headers = (0..=tip.number()).filter_map(|number| header(chain, number));
            let header = headers.rfind(|it| it.hash() == wanted);
            json!(header.map(|it| bytes(&it.data())))
        }
        "get_transaction_proof" => proof(chain, &hash(&params[0][0]))?,
        "get_raw_tx_pool" => {
            let hashes = chain.pooled().unwrap().ok_or_else(not_found)?;
            let hashes = Vec::from_iter(hashes.into_iter().map(H256::from));
            json!({ "pending": hashes, "proposed": [] })
        }
        "get_cells" | "get_transactions" if is_by_type(params) => by_type(chain, method, params),
        "get_cells" => cells(chain, params),
        "get_transactions" => mentions(chain, params),
        "get_live_cell" => live_cell(chain, params),
        "get_transaction" => transaction(chain, params),
        "send_transaction" => send(chain, &sent_transaction(params))?,
        _ => return Err(not_found()),
    })
}

pub(crate) fn parse<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

pub(crate) fn number(value: u64) -> Uint64 {
    value.into()
}

pub(crate) fn bytes(entity: &impl Entity) -> Value {
    json!(JsonBytes::from_bytes(entity.as_bytes()))
}

pub(crate) fn sent_transaction(params: &Value) -> TransactionView {
    packed::Transaction::from(parse::<rpc::Transaction>(&params[0])).into_view()
}

pub(crate) fn search(params: &Value) -> Search {
    let lock = parse::<rpc::Script>(&params[0]["script"]).into();
    if params[0]["script_search_mode"] == "exact" {
        Search::exact(&lock)
    } else {
        Search::prefix(&lock)
    }
}

/// A cell as the indexer lists it. The first transaction of a block is its mining reward.
pub(crate) fn indexed(cell: Cell, block: u64, is_reward: bool) -> Value {
    json!({
        "block_number": number(block),
        "tx_index": number(u64::from(!is_reward)),
        "out_point": rpc::OutPoint::from(cell.out_point),
        "output": rpc::CellOutput::from(cell.output),
        "output_data": JsonBytes::from_bytes(cell.data),
    })
}

/// One page of some entries. As on a node, the cursor is the last one's key, so that a new block
/// does not shift the pages. And if the cursor's own row is gone, an ascending page loses the next.
pub(crate) fn page<T>(
    mut entries: Vec<(Vec<u8>, T)>,
    params: &Value,
    show: impl Fn(T) -> Value,
) -> Value {
    let is_descending = params[1] == "desc";
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    if is_descending {
        entries.reverse();
    }
    if let Some(cursor) = parse::<Option<JsonBytes>>(&params[3]) {
        let cursor = cursor.as_bytes();
        let has_row = entries.iter().any(|(key, _)| key == cursor);
        entries.retain(|(key, _)| key != cursor && (key.as_slice() < cursor) == is_descending);
        if !has_row && !is_descending && !entries.is_empty() {
            entries.remove(0);
        }
    }
    entries.truncate(parse::<Uint32>(&params[2]).value() as usize);
    let cursor = entries.last().map(|it| it.0.clone()).unwrap_or_default();
    let objects: Vec<Value> = entries.into_iter().map(|it| show(it.1)).collect();
    json!({ "objects": objects, "last_cursor": JsonBytes::from_vec(cursor) })
}

fn hash(value: &Value) -> Byte32 {
    parse::<H256>(value).into()
}

fn header(chain: &EmbeddedChain, number: u64) -> Option<HeaderView> {
    chain.headers(&[number]).ok()?.pop()
}

fn proof(chain: &EmbeddedChain, hash: &Byte32) -> Result<Value, Fault> {
    let inclusion = chain.inclusion(hash);
    let inclusion = inclusion.map_err(|cause| Fault::Error(-32602, cause.to_string()))?;
    let lemmas = Vec::from_iter(inclusion.lemmas.into_iter().map(H256::from));
    Ok(json!({
        "block_hash": H256::from(inclusion.header.hash()),
        "witnesses_root": H256::from(inclusion.witnesses_root),
        "proof": { "indices": [Uint32::from(inclusion.index)], "lemmas": lemmas },
    }))
}

fn cells(chain: &EmbeddedChain, params: &Value) -> Value {
    let sizes = &params[0]["filter"]["output_data_len_range"];
    let sizes = parse::<Option<[Uint64; 2]>>(sizes);
    let sizes = sizes.map_or(0..u64::MAX, |[start, end]| start.value()..end.value());
    let cells = chain.cells(&[search(params)]).unwrap().into_iter();
    let cells = cells.filter(|it| sizes.contains(&(it.cell.data.len() as u64)));
    let entries = cells.map(|it| (it.cell.out_point.as_slice().to_vec(), it.cell));
    page(entries.collect(), params, |cell| {
        let block = match chain.status(&cell.out_point.tx_hash()).unwrap() {
            TxStatus::Committed(block) => block,
            _ => 0,
        };
        indexed(cell, block, false)
    })
}

pub(crate) fn is_by_type(params: &Value) -> bool {
    params[0]["script_type"] == "type"
}

fn by_type(chain: &EmbeddedChain, method: &str, params: &Value) -> Value {
    let search = search(params);
    let script = search.lock;
    let found: Vec<Value> = if method == "get_cells" {
        // A wallet asks for only one cell of a prefix.
        let cells = if search.is_prefix {
            Vec::from_iter(chain.one_of_each_type(&[script]).unwrap().remove(0))
        } else {
            chain.cells_of_type(&script, usize::MAX).unwrap()
        };
        let show = |cell| indexed(chain.live_cell(cell).unwrap().unwrap(), 0, false);
        cells.iter().map(show).collect()
    } else {
        let hashes = chain.first_of_type(&script, usize::MAX).unwrap();
        let show = |hash| {
            let block = chain.inclusion(hash).unwrap().header.number();
            json!({ "tx_hash": H256::from(hash), "block_number": number(block), "tx_index": "0x1" })
        };
        hashes.iter().map(show).collect()
    };
    let keys = (0u32..).map(|at| at.to_be_bytes().to_vec());
    page(keys.zip(found).collect(), params, |entry| entry)
}

fn mentions(chain: &EmbeddedChain, params: &Value) -> Value {
    let search = search(params);
    if search.is_prefix {
        let history = chain.history_under(&search.lock, usize::MAX).unwrap();
        // As on a node, their order is not that of the blocks.
        let entries = history
            .into_iter()
            .map(|it| (it.tx_hash.as_slice().to_vec(), it));
        return page(entries.collect(), params, |it| {
            json!({
                "tx_hash": H256::from(it.tx_hash),
                "block_number": number(it.block),
                "tx_index": Uint32::from(it.position + 1),
            })
        });
    }
    let mut history = chain.history(&search.lock, usize::MAX).unwrap();
    if let Some([start, end]) = parse::<Option<[Uint64; 2]>>(&params[0]["filter"]["block_range"]) {
        history.retain(|it| (start.value()..end.value()).contains(&it.block));
    }
    let spends = chain.spends(&[(search.lock.clone(), 0)]).unwrap();
    let spends: HashSet<Byte32> = spends.into_iter().map(|it| it.tx_hash).collect();
    let entries = history.into_iter().map(|it| {
        let key = [it.block, it.position.into()].map(u64::to_be_bytes);
        (key.concat(), it)
    });
    page(entries.collect(), params, |it| {
        let mut cells = Vec::from_iter(spends.contains(&it.tx_hash).then_some(("input", 0.into())));
        let tx = chain.transactions(std::slice::from_ref(&it.tx_hash));
        for (index, output) in (0..).zip(tx.unwrap().remove(0).unwrap().outputs()) {
            if output.lock() == search.lock {
                cells.push(("output", Uint32::from(index)));
            }
        }
        json!({
            "tx_hash": H256::from(it.tx_hash),
            "block_number": number(it.block),
            "tx_index": Uint32::from(it.position + 1),
            "cells": cells,
        })
    })
}

fn live_cell(chain: &EmbeddedChain, params: &Value) -> Value {
    let out_point: OutPoint = parse::<rpc::OutPoint>(&params[0]).into();
    let cell = if params[2] == true {
        let state = chain.cell_states(std::slice::from_ref(&out_point)).unwrap()[0];
        let tx = chain
            .transactions(&[out_point.tx_hash()])
            .unwrap()
            .remove(0);
        let tx = tx.filter(|_| state == CellState::Live);
        tx.and_then(|tx| Cell::outputs_of(&tx).find(|it| it.out_point == out_point))
    } else {
        chain.live_cell(&out_point).unwrap()
    };
    let Some(cell) = cell else {
        return json!({ "cell": null, "status": "unknown" });
    };
    let data = (params[1] == true).then(|| {
        let hash = H256::from(packed::CellOutput::calc_data_hash(&cell.data));
        json!({ "content": JsonBytes::from_bytes(cell.data), "hash": hash })
    });
    let output = rpc::CellOutput::from(cell.output);
    json!({ "cell": { "output": output, "data": data }, "status": "live" })
}

fn transaction(chain: &EmbeddedChain, params: &Value) -> Value {
    let hash = hash(&params[0]);
    let status = match chain.status(&hash).unwrap() {
        TxStatus::Committed(block) => {
            json!({ "status": "committed", "block_number": number(block), "tx_index": "0x1" })
        }
        TxStatus::Pending => json!({ "status": "pending" }),
        TxStatus::Rejected(reason) => json!({ "status": "rejected", "reason": reason }),
        _ => json!({ "status": "unknown" }),
    };
    // A node leaves the fee out too when it is asked for the status alone.
    let tx = chain.transactions(&[hash]).unwrap().remove(0);
    let Some(tx) = tx.filter(|_| params[1] == "0x0") else {
        return json!({ "transaction": null, "tx_status": status, "min_replace_fee": null });
    };
    let extra = tx.data().serialized_size_in_block() as u64 * REPLACEMENT_RATE / 1000;
    let replacement = chain.replacement(&tx).unwrap();
    let least = replacement.map(|it| number(it.replaced_fees + extra));
    json!({ "transaction": bytes(&tx.data()), "tx_status": status, "min_replace_fee": least })
}

fn send(chain: &EmbeddedChain, tx: &TransactionView) -> Result<Value, Fault> {
    if chain.status(&tx.hash()).unwrap() == TxStatus::Pending {
        return Err(Fault::Error(
            -1107,
            "PoolRejectedDuplicatedTransaction".into(),
        ));
    }
    match chain.send(tx).unwrap() {
        Admission::Refused(cause) => Err(Fault::Error(-302, cause.to_string())),
        Admission::Contested(cause) => Err(Fault::Error(-301, cause.to_string())),
        _ => Ok(json!(H256::from(tx.hash()))),
    }
}
