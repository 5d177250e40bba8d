//! Catching up with the node's pool and its blocks.

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::core::{BlockView, HeaderView};

use super::State;
use super::known::Known;
use super::pool::PoolCopy;
use crate::RpcChain;
use crate::sources::lead_to;

/// After more blocks than this, which is about half an hour, it is quicker to start again.
const MAX_BLOCKS: u64 = 200;

impl State {
    /// Returns the new blocks, unless one was undone or they could not be read.
    pub(super) fn catch_up(&mut self, node: &RpcChain) -> Result<Option<Vec<BlockView>>> {
        // The pool first, so that what commits meanwhile is seen in its block.
        self.pool = PoolCopy::read(node, self.pool.take())?;
        let tip = node.tip()?;
        let known = &mut self.known;
        if let Some(blocks) = advance(known, node, &tip) {
            return Ok(Some(blocks));
        }
        drop_undone(known, node, &tip);
        if advance(known, node, &tip).is_none() {
            *known = Known::at(tip);
        }
        Ok(None)
    }
}

/// Applies the blocks that lead from the newest known one to `tip`, if the node gives such.
fn advance(known: &mut Known, node: &RpcChain, tip: &HeaderView) -> Option<Vec<BlockView>> {
    let last = known.trail.back()?;
    if last == tip {
        return Some(Vec::new());
    }
    if !(1..=MAX_BLOCKS).contains(&tip.number().checked_sub(last.number())?) {
        return None;
    }
    let numbers = last.number() + 1..tip.number().checked_add(1)?;
    let blocks = node.blocks(numbers).ok()?;
    if !lead_to(&blocks, tip) || blocks[0].parent_hash() != last.hash() {
        return None;
    }
    blocks.iter().for_each(|block| known.apply(block));
    Some(blocks)
}

/// Leaves on the trail only the blocks that the node's chain still has.
fn drop_undone(known: &mut Known, node: &RpcChain, tip: &HeaderView) {
    known.trail.retain(|it| it.number() <= tip.number());
    let numbers = Vec::from_iter(known.trail.iter().map(HeaderView::number));
    let on_chain = node.headers(&numbers).unwrap_or_default();
    known.trail.retain(|it| on_chain.contains(it));
}
