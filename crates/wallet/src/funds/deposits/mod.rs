//! The new deposits to a list's addresses, each exactly once.
//!
//! They are read from the blocks after a cursor, and not from an index. So the work depends on
//! neither the number of addresses nor their past, and a node cannot leave a deposit out unnoticed.

mod crediting;
mod cursor;
mod undone;

use std::fmt;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::text::{count, out_point_to_text};
use ckb_sphincs_core::{Error, ErrorKind, Result, ensure, error};
use ckb_types::H256;

use self::crediting::Crediting;
pub use self::crediting::{Arrival, Ignored, Value};
pub use self::cursor::Cursor;
pub use self::undone::{Fork, Undone};
use super::{Accounts, Funds};
use crate::cause::Cause;
use crate::chain::Search;

/// How many blocks must hold or follow a deposit, unless the caller says otherwise.
pub const DEFAULT_DEPTH: u64 = 24;
/// One poll reads at most so many blocks, which are about five hours.
pub const MAX_BLOCKS: u64 = 2000;
/// It also ends with the batch of blocks in which it passes so many cells.
const MAX_ARRIVALS: usize = 10_000;
const BLOCKS_AT_A_TIME: u64 = 200;

/// What to ask [`Funds::deposits`] for.
#[derive(Clone, Debug)]
pub struct Poll {
    /// Where to begin.
    pub start: Start,
    /// How many blocks must hold or follow a deposit.
    pub depth: u64,
    /// The type hashes of the tokens to credit. Anyone can issue a token, so no other is.
    pub tokens: Vec<H256>,
}

impl Default for Poll {
    fn default() -> Self {
        Self {
            start: Start::First,
            depth: DEFAULT_DEPTH,
            tokens: Vec::new(),
        }
    }
}

/// Where a poll begins.
#[derive(Clone, Debug)]
pub enum Start {
    /// At the list's first deposit ever, which the index is asked for.
    First,
    /// After the block of an earlier poll's cursor.
    After(Cursor),
    /// With this block.
    Block(u64),
}

/// What a poll found. Store the cursor and the credits together, or neither.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deposits {
    /// The deposits to credit, from old to new.
    pub credits: Vec<Arrival>,
    /// The other cells that came to the list's addresses.
    pub ignored: Vec<Arrival>,
    /// Where the next poll begins.
    pub cursor: Cursor,
    /// Whether more blocks are deep enough already, so that the next poll need not wait.
    pub has_more: bool,
    /// The number of the node's newest block.
    pub tip: u64,
}

impl Funds<'_> {
    /// The deposits in the blocks that are deep enough, from the poll's start on. If the block of
    /// its cursor has left the chain, the error's cause is [`Undone`].
    pub fn deposits(&self, list: &AnyList, poll: &Poll) -> Result<Deposits> {
        ensure!(poll.depth > 0, Input, "the depth is at least 1");
        let view = self.view;
        let rules = Crediting::new(list, &poll.tokens, self.codes.registry)?;
        if let Start::After(cursor) = &poll.start {
            cursor.check(&rules.scope)?;
        }
        let tip = view.recent_tip()?;
        let deepest = tip.saturating_sub(poll.depth - 1);
        let start = self.cursor_at(&poll.start, &rules, deepest, tip)?;
        let is_checked_below = start.block() < deepest;
        if !is_checked_below
            && (start.block() > tip || view.block_hash(start.block())? != start.hash())
        {
            return Err(undone::explain(view, &rules, &start, tip)?);
        }

        let end = deepest.min(start.block().saturating_add(MAX_BLOCKS));
        let mut cursor = start.clone();
        let mut arrivals = Vec::new();
        while cursor.block() < end && arrivals.len() < MAX_ARRIVALS {
            let last = end.min(cursor.block() + BLOCKS_AT_A_TIME);
            if end - start.block() > BLOCKS_AT_A_TIME {
                view.progress(&format!("Reading blocks up to {}", count(last)));
            }
            let blocks = view.blocks(cursor.block() + 1..last + 1)?;
            for block in &blocks {
                if block.parent_hash() != cursor.hash() && cursor == start {
                    return Err(undone::explain(view, &rules, &start, tip)?);
                } else if block.parent_hash() != cursor.hash() {
                    return Err(changed_meanwhile());
                }
                cursor = Cursor::new(&rules.scope, block.number(), &block.hash());
            }
            arrivals.extend(rules.arrivals(view, &blocks)?);
        }
        let (credits, ignored) = arrivals.into_iter().partition(|it| it.ignored.is_none());
        Ok(Deposits {
            has_more: cursor.block() < deepest,
            credits,
            ignored,
            cursor,
            tip,
        })
    }

    fn cursor_at(
        &self,
        start: &Start,
        rules: &Crediting,
        deepest: u64,
        tip: u64,
    ) -> Result<Cursor> {
        let block = match start {
            Start::After(cursor) => return Ok(cursor.clone()),
            Start::Block(first) => first.saturating_sub(1),
            Start::First => {
                let first = self.first_use(&rules.accounts)?;
                first.map_or(deepest, |it| it.saturating_sub(1).min(deepest))
            }
        };
        ensure!(
            block <= tip,
            Input,
            "the node's newest block is {tip}, so it cannot start that late"
        );
        let hash = self.view.block_hash(block)?;
        Ok(Cursor::new(&rules.scope, block, &hash))
    }

    /// The first block that has any of the addresses.
    fn first_use(&self, accounts: &Accounts) -> Result<Option<u64>> {
        self.view.progress("Looking for the first deposit");
        let mentions = match accounts {
            Accounts::Deposits(_) => self.mentions(accounts),
            Accounts::Each(all) => {
                let locks = all.keys().cloned().collect();
                let used = self.view.used_among(locks, Search::exact)?.into_iter();
                self.mentions(&used.map(|lock| (lock, 0)).collect())
            }
        };
        match mentions {
            Err(error) if error.kind() == ErrorKind::Refused => {
                Err(Cause::NoFirstDeposit(error).into())
            }
            mentions => Ok(mentions?.first().map(|it| it.block)),
        }
    }
}

fn changed_meanwhile() -> Error {
    error!(
        Node,
        "the node's blocks do not follow each other, as the chain changed while they were read: \
         try again"
    )
}

impl fmt::Display for Arrival {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "account {}: ", self.account)?;
        match &self.value {
            Value::Ckb(shannons) | Value::HeldCkb(shannons) => write!(out, "{}", Ckb(*shannons)),
            Value::Token {
                amount,
                label: Some(label),
                ..
            } => write!(out, "{} {}", label.number(*amount), label.symbol()),
            Value::Token {
                amount, type_hash, ..
            } => write!(out, "{amount} base units of token {type_hash:#x}"),
        }?;
        let cell = out_point_to_text(&self.out_point);
        write!(out, " in block {}, cell {cell}", self.block)
    }
}
