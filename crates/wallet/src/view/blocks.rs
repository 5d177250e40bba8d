//! Whole blocks, checked against their headers.

use std::ops::Range;

use ckb_sphincs_core::cell::is_well_formed;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::core::BlockView;
use ckb_types::packed::Byte32;

use super::View;

impl View<'_> {
    /// The blocks with these numbers. Each has exactly the transactions that its hash stands for.
    pub fn blocks(&self, numbers: Range<u64>) -> Result<Vec<BlockView>> {
        let blocks = self.chain.blocks(numbers.clone())?;
        ensure!(
            blocks.iter().map(BlockView::number).eq(numbers),
            Node,
            "the node returned other blocks than those asked for: do not use this node"
        );
        blocks.iter().try_for_each(check_content)?;
        Ok(blocks)
    }

    /// The same for a block that has left the chain, if the node still has it.
    pub fn undone_block(&self, hash: &Byte32) -> Result<Option<BlockView>> {
        let block = self.chain.undone_block(hash)?;
        let block = block.filter(|it| it.hash() == *hash);
        block.iter().try_for_each(check_content)?;
        Ok(block)
    }

    /// The hash of the chain's block with this number.
    pub fn block_hash(&self, number: u64) -> Result<Byte32> {
        let hash = self.chain.headers(&[number])?.pop().map(|it| it.hash());
        hash.ok_or_else(|| error!(Node, "the node has no block {number}"))
    }
}

fn check_content(block: &BlockView) -> Result<()> {
    ensure!(
        block.calc_transactions_root() == block.transactions_root()
            && block.transactions().iter().all(is_well_formed),
        Node,
        "the node returned a block, {}, whose transactions do not match its header: do not use \
         this node",
        block.number()
    );
    Ok(())
}
