//! The mock node's answers.

use std::sync::LazyLock;

use ckb_chain_spec::ChainSpec;
use ckb_jsonrpc_types as rpc;
use ckb_jsonrpc_types::{JsonBytes, Uint32, Uint64};
use ckb_resource::Resource;
use ckb_sphincs_wallet::chain::{Ledger, Pool, TxStatus};
use ckb_types::H256;
use ckb_types::core::{EpochNumberWithFraction, HeaderBuilder};
use ckb_types::packed::{self, Byte32, OutPoint};
use ckb_types::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::pool::REPLACEMENT_RATE;
use super::{EPOCH_LEN, Fault, State, TIP};
use crate::ChainExt;

static GENESIS: LazyLock<Value> = LazyLock::new(|| {
    let spec = ChainSpec::load_from(&Resource::bundled("specs/dev.toml".into())).unwrap();
    json!(JsonBytes::from_bytes(
        spec.build_genesis().unwrap().data().as_bytes()
    ))
});

pub(super) fn parse<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

pub(super) fn number(value: u64) -> Uint64 {
    value.into()
}

/// The cursor is the number of entries before the page.
pub(super) fn page_of<T>(
    all: impl Iterator<Item = T>,
    params: &Value,
    show: impl Fn(T) -> Value,
) -> Value {
    let start = parse::<Option<JsonBytes>>(&params[3]).map_or(0, |cursor| {
        usize::from_le_bytes(cursor.as_bytes().try_into().unwrap_or([0xff; 8]))
    });
    let len = parse::<Uint32>(&params[2]).value() as usize;
    let objects: Vec<Value> = all.skip(start).take(len).map(show).collect();
    let cursor = JsonBytes::from_vec((start + objects.len()).to_le_bytes().to_vec());
    json!({ "objects": objects, "last_cursor": cursor })
}

impl State {
    pub(super) fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Fault> {
        let info = self.chain.info().unwrap();
        let epoch = |number, index, len| {
            self::number(EpochNumberWithFraction::new(number, index, len).full_value())
        };
        Ok(match method {
            "get_consensus" => json!({
                "id": "ckb_dev",
                "genesis_hash": info.network.0,
                "cellbase_maturity": epoch(4, 0, 1),
                "max_block_cycles": number(info.max_cycles),
            }),
            "tx_pool_info" => json!({
                "min_fee_rate": number(info.min_fee_rate),
                "min_rbf_rate": number(REPLACEMENT_RATE),
                "tx_size_limit": number(info.max_tx_size as u64),
            }),
            "get_tip_header" if params[0] == "0x0" => self.header(TIP),
            "get_header" => self.header(TIP),
            // It has the form of a proof, and proves nothing.
            "get_transaction_proof" => json!({
                "block_hash": H256::default(),
                "witnesses_root": H256::default(),
                "proof": { "indices": ["0x2"], "lemmas": [H256::default()] },
            }),
            "get_header_by_number" => self.header(parse::<Uint64>(&params[0]).value()),
            "get_tip_header" => json!({
                "number": number(TIP),
                "epoch": epoch(TIP / EPOCH_LEN, TIP % EPOCH_LEN, EPOCH_LEN),
            }),
            "get_epoch_by_number" => json!({
                "start_number": number(parse::<Uint64>(&params[0]).value() * EPOCH_LEN),
                "length": number(EPOCH_LEN),
            }),
            "get_indexer_tip" => json!({ "block_number": number(TIP) }),
            "get_block_by_number" => GENESIS.clone(),
            "sync_state" => json!({ "ibd": false, "best_known_block_number": number(TIP) }),
            "get_raw_tx_pool" => {
                let hashes = self.pool.iter().map(|tx| H256::from(tx.hash()));
                json!({ "pending": Vec::from_iter(hashes), "proposed": [] })
            }
            "get_transactions" => self.mentions(params),
            "get_cells" => self.page(params),
            "get_live_cell" => self.live_cell(params),
            "get_transaction" => self.transaction(params),
            "send_transaction" => self.offer(
                packed::Transaction::from(parse::<rpc::Transaction>(&params[0])).into_view(),
            )?,
            _ => return Err(Fault::Error(-32601, "Method not found".into())),
        })
    }

    fn header(&self, number: u64) -> Value {
        let epoch = EpochNumberWithFraction::new(number / EPOCH_LEN, number % EPOCH_LEN, EPOCH_LEN);
        let header = HeaderBuilder::default().number(number).epoch(epoch);
        let header = header.timestamp(self.tip_time.as_millis() as u64).build();
        json!(JsonBytes::from_bytes(header.data().as_bytes()))
    }

    fn mentions(&self, params: &Value) -> Value {
        let lock = parse::<rpc::Script>(&params[0]["script"]).into();
        let found = self.history.iter().rev().filter(|it| it.1.contains(&lock));
        let entries = found.map(|(hash, _)| {
            let TxStatus::Committed(block) = self.chain.status(hash).unwrap() else {
                unreachable!("the history is committed");
            };
            json!({ "tx_hash": H256::from(hash), "block_number": number(block), "tx_index": "0x1" })
        });
        page_of(entries, params, |entry| entry)
    }

    fn page(&self, params: &Value) -> Value {
        assert_eq!(params[0]["script_search_mode"], "exact");
        let lock = parse::<rpc::Script>(&params[0]["script"]).into();
        let cells = self
            .chain
            .cells_of(&lock)
            .unwrap()
            .into_iter()
            .map(|listed| listed.cell);
        let cells = cells.filter(|it| !(self.hides_pool_inputs && self.is_taken(&it.out_point)));
        page_of(cells.chain(self.strays.clone()), params, |cell| {
            let reward_block = self.reward_blocks.get(&cell.out_point);
            json!({
                "block_number": number(*reward_block.unwrap_or(&TIP)),
                "tx_index": number(reward_block.is_none().into()),
                "out_point": rpc::OutPoint::from(cell.out_point),
                "output": rpc::CellOutput::from(cell.output),
                "output_data": JsonBytes::from_bytes(cell.data),
            })
        })
    }

    fn live_cell(&self, params: &Value) -> Value {
        let out_point: OutPoint = parse::<rpc::OutPoint>(&params[0]).into();
        let is_taken = self.is_taken(&out_point);
        let cell = self.chain.live_cell(&out_point).unwrap();
        let Some(cell) = cell.filter(|_| !(is_taken && params[2] == true)) else {
            return json!({ "cell": null, "status": "unknown" });
        };
        let data = (params[1] == true).then(|| {
            let hash = H256::from(packed::CellOutput::calc_data_hash(&cell.data));
            json!({ "content": JsonBytes::from_bytes(cell.data), "hash": hash })
        });
        json!({ "cell": { "output": rpc::CellOutput::from(cell.output), "data": data }, "status": "live" })
    }

    fn transaction(&self, params: &Value) -> Value {
        let hash: Byte32 = parse::<H256>(&params[0]).into();
        let pending = self.pool.iter().find(|tx| tx.hash() == hash).cloned();
        let status = match (self.chain.status(&hash).unwrap(), self.dropped.get(&hash)) {
            (TxStatus::Committed(block), _) => {
                json!({ "status": "committed", "block_number": number(block) })
            }
            _ if pending.is_some() => json!({ "status": "pending" }),
            (_, Some(reason)) => json!({ "status": "rejected", "reason": reason }),
            (_, None) => json!({ "status": "unknown" }),
        };
        // A real node also leaves this out when it is asked for the status alone.
        let least = pending
            .as_ref()
            .filter(|_| params[1] == "0x0" && !self.never_replaces);
        let least = least.map(|tx| number(self.least_fee(tx, tx)));
        let tx = self
            .chain
            .transactions(&[hash])
            .unwrap()
            .remove(0)
            .or(pending);
        let tx = tx
            .filter(|_| params[1] == "0x0")
            .map(|tx| JsonBytes::from_bytes(tx.data().as_bytes()));
        json!({ "transaction": tx, "tx_status": status, "min_replace_fee": least })
    }
}
