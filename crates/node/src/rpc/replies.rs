//! Replies are read into structs of only the fields used, so that older and newer nodes work.

use ckb_jsonrpc_types::{self as json, JsonBytes, Uint64};
use ckb_sphincs_core::address::Network;
use ckb_types::H256;
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Consensus {
    pub genesis_hash: H256,
    pub cellbase_maturity: Uint64,
    pub max_block_cycles: Uint64,
    #[serde(default)]
    id: String,
    #[serde(default)]
    permanent_difficulty_in_dummy: bool,
}

impl Consensus {
    /// Whether this is a dev chain, which makes a block when it is asked to. No reply names the
    /// proof of work, so the spec's name, or a setting that only such chains use, has to tell.
    pub fn is_on_demand(&self) -> bool {
        let is_public = [Network::MAINNET.0, Network::TESTNET.0].contains(&self.genesis_hash);
        !is_public && (self.id == "ckb_dev" || self.permanent_difficulty_in_dummy)
    }
}

#[derive(Deserialize)]
pub(super) struct PoolInfo {
    pub min_fee_rate: Uint64,
    pub min_rbf_rate: Option<Uint64>,
    pub tx_size_limit: Uint64,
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
