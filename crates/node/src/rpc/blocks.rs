//! Reading whole blocks from a node.

use std::ops::Range;

use ckb_jsonrpc_types::{JsonBytes, Uint64};
use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::core::BlockView;
use ckb_types::packed::{self, Byte32};
use ckb_types::prelude::*;
use serde_json::json;

use super::RpcChain;
use super::call::Call;

impl RpcChain {
    pub(super) fn read_blocks(&self, numbers: Range<u64>) -> Result<Vec<BlockView>> {
        let method = "get_block_by_number";
        let params = |number: &u64| (Uint64::from(*number), "0x0");
        let replies = self.node.batch(method, &Vec::from_iter(numbers), params)?;
        let blocks = replies
            .into_iter()
            .map(|bytes| self.block_in(method, bytes));
        blocks.collect()
    }

    /// Public nodes may keep this method to themselves.
    pub(super) fn read_undone_block(&self, hash: &Byte32) -> Result<Option<BlockView>> {
        let method = "get_fork_block";
        let params = json!([H256::from(hash), "0x0"]);
        let bytes: Option<JsonBytes> = self.node.call_if_open(Call::new(method, params))?;
        bytes.map(|it| self.block_in(method, Some(it))).transpose()
    }

    /// A block with an extension has one more field than its type. Its header is kept as it came,
    /// so that the wallet can check the transactions against it.
    fn block_in(&self, method: &str, bytes: Option<JsonBytes>) -> Result<BlockView> {
        let block = bytes.and_then(|it| packed::Block::from_compatible_slice(it.as_bytes()).ok());
        let block = block.map(IntoBlockView::into_view_without_reset_header);
        block.ok_or_else(|| self.node.garbage(method, "it is not a block"))
    }
}
