//! Replies are read into structs of only the fields used, so that older and newer nodes work.

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint64};
use ckb_types::H256;
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Consensus {
    pub genesis_hash: H256,
    pub cellbase_maturity: Uint64,
    pub max_block_cycles: Uint64,
}

#[derive(Deserialize)]
pub(super) struct PoolInfo {
    pub min_fee_rate: Uint64,
    pub min_rbf_rate: Option<Uint64>,
    pub tx_size_limit: Uint64,
}

#[derive(Deserialize)]
pub(super) struct Header {
    pub number: Uint64,
    pub epoch: Uint64,
}

#[derive(Deserialize)]
pub(super) struct LiveCell {
    pub cell: Option<json::CellInfo>,
    pub status: String,
}

#[derive(Deserialize)]
pub(super) struct Lookup {
    pub transaction: Option<JsonBytes>,
    pub tx_status: json::TxStatus,
    pub min_replace_fee: Option<Uint64>,
}
