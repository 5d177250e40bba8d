//! Reading the chain, without taking the node's word for what a hash can prove.

mod blocks;
mod code_index;
mod deadline;
mod listed;
mod rehearsed;
mod staleness;
mod verify_inputs;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::text::count;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};
use ckb_types::prelude::*;

pub(crate) use self::code_index::finish;
pub(crate) use self::deadline::Deadline;
pub(crate) use self::listed::Listed;
pub use self::rehearsed::Rehearsed;
pub use self::staleness::Staleness;
use crate::chain::{CellState, Chain, ChainInfo, Search, TxStatus};
use crate::clock::Clock;

/// A search of more addresses is made in steps, each with a report of progress.
const LOCKS_PER_STEP: usize = 5000;
const MAX_STEPS: usize = 6;

/// The chain, with the settings for reading it and waiting for it.
#[derive(Clone, Copy)]
pub(crate) struct View<'w> {
    pub chain: &'w dyn Chain,
    pub info: &'w ChainInfo,
    pub clock: &'w dyn Clock,
    pub allow_stale_node: bool,
    pub patience: Duration,
    pub on_progress: &'w dyn Fn(&str),
    /// Transactions that are read from here, as the node is yet to be sent them.
    pub unsent: &'w [TransactionView],
    /// A listing that answers every search that it covers.
    pub listed: Option<&'w Listed>,
    /// What each token is called that is trusted or has been looked up, by its type hash.
    pub labels: &'w RefCell<HashMap<H256, Result<Option<Label>>>>,
    pub rehearsed: &'w Rehearsed,
}

impl<'w> View<'w> {
    pub fn knowing(self, unsent: &'w [TransactionView]) -> Self {
        Self { unsent, ..self }
    }

    pub fn network(&self) -> &'w Network {
        &self.info.network
    }

    pub fn progress(&self, step: &str) {
        (self.on_progress)(step);
    }

    /// A step of long work, of which `done` parts are behind.
    pub fn progress_of(&self, step: &str, done: usize, all: usize) {
        let [done, all] = [done, all].map(|it| count(it as u64));
        self.progress(&format!("{step} ({done} of {all})"));
    }

    pub fn start_waiting(&self) -> Deadline<'w> {
        Deadline::start(self.clock, self.patience)
    }

    pub fn state(&self, out_point: &OutPoint) -> Result<CellState> {
        let states = self.chain.cell_states(std::slice::from_ref(out_point))?;
        Ok(states.first().copied().unwrap_or(CellState::Gone))
    }

    /// Where a transaction is, with a tip that is no newer.
    pub fn status_at_tip(&self, hash: &Byte32) -> Result<(TxStatus, u64)> {
        let at_once = self.chain.statuses_at_tip(std::slice::from_ref(hash))?;
        if let Some((mut statuses, tip)) = at_once
            && let Some(status) = statuses.pop()
        {
            return Ok((status, tip.number()));
        }
        let tip = self.chain.tip()?.number();
        Ok((self.chain.status(hash)?, tip))
    }

    /// Those of `locks` whose search finds any history.
    pub fn used_among(
        &self,
        mut locks: Vec<Script>,
        search: fn(&Script) -> Search,
    ) -> Result<Vec<Script>> {
        // An index can rule out locks together if they start alike.
        let mut sorted = Vec::from_iter(&locks);
        sorted.sort_by(|a, b| a.as_slice().cmp(b.as_slice()));
        let mut used = HashSet::new();
        let step_len = LOCKS_PER_STEP.max(locks.len().div_ceil(MAX_STEPS));
        for (step, part) in sorted.chunks(step_len).enumerate() {
            if locks.len() > LOCKS_PER_STEP {
                let done = step * step_len;
                self.progress_of("Looking for used addresses", done, locks.len());
            }
            let searches = Vec::from_iter(part.iter().copied().map(search));
            let answers = part.iter().zip(self.chain.are_used(&searches)?);
            used.extend(answers.filter(|it| it.1).map(|it| it.0.as_bytes()));
        }
        locks.retain(|it| used.contains(it.as_slice()));
        Ok(locks)
    }
}
