//! Where the mock node's answers differ from the embedded chain's.

use ckb_jsonrpc_types::Uint64;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::system::SECP;
use ckb_sphincs_wallet::chain::{CellState, Index, Pool, Search};
use ckb_sphincs_wallet::is_secp_lock;
use ckb_types::H256;
use ckb_types::core::{EpochNumberWithFraction, HeaderBuilder, HeaderView};
use ckb_types::packed::OutPoint;
use ckb_types::prelude::*;
use serde_json::{Value, json};

use super::{EPOCH_LEN, Fault, State, TIP};
use crate::embedded;
use crate::embedded_node::{self, bytes, indexed, number, page, parse, search, sent_transaction};

impl State {
    pub(super) fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Fault> {
        let epoch = |number, index, len| {
            self::number(EpochNumberWithFraction::new(number, index, len).full_value())
        };
        let block = || parse::<Uint64>(&params[0]).value();
        Ok(match method {
            "get_consensus" => {
                let mut consensus = embedded_node::answer(&self.chain, method, params)?;
                consensus["cellbase_maturity"] = json!(epoch(4, 0, 1));
                consensus
            }
            "get_tip_header" | "get_header" => bytes(&self.header(TIP).data()),
            "get_block_by_number" if params[0] != "0x0" => Value::Null,
            // It has the form of a proof, and proves nothing.
            "get_transaction_proof" => json!({
                "block_hash": H256::default(),
                "witnesses_root": H256::default(),
                "proof": { "indices": ["0x2"], "lemmas": [H256::default()] },
            }),
            "get_header_by_number" => bytes(&self.header(block()).data()),
            "get_block_hash" => json!(H256::from(self.header(block()).hash())),
            "get_epoch_by_number" => json!({
                "start_number": number(parse::<Uint64>(&params[0]).value() * EPOCH_LEN),
                "length": number(EPOCH_LEN),
            }),
            "get_indexer_tip" => json!({ "block_number": number(TIP) }),
            "sync_state" => json!({ "ibd": false, "best_known_block_number": number(TIP) }),
            "get_cells" if !embedded_node::is_by_type(params) => self.cells(params),
            "send_transaction" => self.offer(params)?,
            _ => embedded_node::answer(&self.chain, method, params)?,
        })
    }

    fn header(&self, number: u64) -> HeaderView {
        let epoch = EpochNumberWithFraction::new(number / EPOCH_LEN, number % EPOCH_LEN, EPOCH_LEN);
        let header = HeaderBuilder::default().number(number).epoch(epoch);
        header.timestamp(self.tip_time.as_millis() as u64).build()
    }

    fn cells(&self, params: &Value) -> Value {
        // A search may match by prefix only if it is for everyone under some code, or for the other
        // locks of a secp256k1 key or for delegated cells, whose args go on after the owner's name.
        let Search {
            lock, is_prefix, ..
        } = search(params);
        let is_other_lock = is_secp_lock(&lock) && lock.code_hash() != SECP.into();
        let is_delegate = || {
            let code = embedded(LockKind::Delegate).deployed_at(OutPoint::null());
            code.as_named_by(&lock).is_some()
        };
        assert!(!is_prefix || lock.args().is_empty() || is_other_lock || is_delegate());
        let is_hidden = |cell: &Cell| {
            let states = self
                .chain
                .cell_states(std::slice::from_ref(&cell.out_point));
            self.hides_pool_inputs && states.unwrap()[0] == CellState::SpentInPool
        };
        let listed = self.chain.cells(&[search(params)]).unwrap().into_iter();
        let cells = listed.map(|it| it.cell).filter(|it| !is_hidden(it));
        let cells = cells.chain(self.strays.clone());
        let entries = cells.map(|cell| (cell.out_point.as_slice().to_vec(), cell));
        page(entries.collect(), params, |cell| {
            let reward_block = self.reward_blocks.get(&cell.out_point).copied();
            indexed(cell, reward_block.unwrap_or(TIP), reward_block.is_some())
        })
    }

    fn offer(&mut self, params: &Value) -> Result<Value, Fault> {
        let tx = sent_transaction(params);
        self.offered.push(tx.hash());
        if let Some(fewer) = self.offers_to_lose.checked_sub(1) {
            self.offers_to_lose = fewer;
            return Err(Fault::Close);
        }
        let hash = embedded_node::answer(&self.chain, "send_transaction", params)?;
        // What else is in the pool stays there, unless this builds on it.
        if !self.paused && self.chain.commit(&tx).is_err() {
            self.chain.mine(1);
        }
        Ok(hash)
    }
}
