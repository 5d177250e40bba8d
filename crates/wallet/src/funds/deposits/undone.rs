//! What to take back when a cursor's block has left the chain.

use std::fmt;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::text::counted;
use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_types::core::BlockView;

use super::crediting::{Arrival, Crediting};
use super::{Cursor, MAX_BLOCKS};
use crate::view::View;

/// The [cause](Error::cause) of the refusal to go on from a block that was undone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Undone {
    /// The chain.
    pub network: Network,
    /// The number of the cursor's block.
    pub block: u64,
    /// Where the chain left the undone blocks, unless the node no longer has them.
    pub fork: Option<Fork>,
}

/// How to get back onto the chain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fork {
    /// The deposits in the undone blocks. Those that the chain has again are given again.
    pub take_back: Vec<Arrival>,
    /// The cursor to go on from once they are taken back.
    pub cursor: Cursor,
}

impl fmt::Display for Undone {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let block = self.block;
        write!(out, "block {block} of the cursor was undone")?;
        let Some(Fork { take_back, cursor }) = &self.fork else {
            return out.write_str(
                ", and the node no longer has it. Try your earlier cursors, newest first. Take \
                 back every deposit that was given after the first one that is accepted, and go \
                 on from that one",
            );
        };
        let deposits = counted(take_back.len(), "deposit");
        let last = cursor.block();
        writeln!(out, ". Take back the {deposits} after block {last}:")?;
        for deposit in take_back {
            writeln!(out, "  {deposit}")?;
        }
        write!(out, "Then go on from the cursor {cursor}")
    }
}

impl std::error::Error for Undone {}

/// The error for a cursor whose block the node does not have on its chain.
pub(super) fn explain(view: View, rules: &Crediting, cursor: &Cursor, tip: u64) -> Result<Error> {
    let mut blocks = Vec::new();
    let (mut number, mut hash) = (cursor.block(), cursor.hash());
    while number > 0
        && (blocks.len() as u64) < MAX_BLOCKS
        && let Some(block) = view.undone_block(&hash)?
    {
        (number, hash) = (number - 1, block.parent_hash());
        blocks.push(block);
    }
    let is_on_chain = number <= tip && view.block_hash(number)? == hash;
    if number > tip || (is_on_chain && number == tip) {
        return Ok(error!(
            Node,
            "the node's newest block is {tip}, and the cursor's is {}: let the node catch up",
            cursor.block()
        ));
    }
    if is_on_chain && blocks.is_empty() {
        return Ok(super::changed_meanwhile());
    }

    let mut undone = Undone {
        network: view.network().clone(),
        block: cursor.block(),
        fork: None,
    };
    if is_on_chain {
        blocks.reverse();
        // The node may have dropped their transactions, which can be each other's parents.
        let dropped = Vec::from_iter(blocks.iter().flat_map(BlockView::transactions));
        let mut take_back = rules.arrivals(view.knowing(&dropped), &blocks)?;
        take_back.retain(|it| it.ignored.is_none());
        let cursor = Cursor::new(&rules.scope, number, &hash);
        undone.fork = Some(Fork { take_back, cursor });
    }
    Ok(Error::caused_by(ErrorKind::Refused, undone))
}
