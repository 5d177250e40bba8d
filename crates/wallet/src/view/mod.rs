//! Reading the chain, without taking the node's word for what a hash can prove.

mod blocks;
mod code_index;
mod deadline;
mod staleness;
mod verify_inputs;

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{OutPoint, Script};

pub(crate) use self::code_index::finish;
pub(crate) use self::deadline::Deadline;
pub use self::staleness::Staleness;
pub(crate) use self::verify_inputs::detached;
use crate::chain::{CellState, Chain, ChainInfo, Search};
use crate::clock::Clock;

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
    /// What each token is called that is trusted or has been looked up, by its type hash.
    pub labels: &'w RefCell<HashMap<H256, Result<Option<Label>>>>,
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

    pub fn start_waiting(&self) -> Deadline<'w> {
        Deadline::start(self.clock, self.patience)
    }

    pub fn state(&self, out_point: &OutPoint) -> Result<CellState> {
        let states = self.chain.cell_states(std::slice::from_ref(out_point))?;
        Ok(states.first().copied().unwrap_or(CellState::Gone))
    }

    /// Those of `locks` whose search finds any history.
    pub fn used_among(
        &self,
        locks: Vec<Script>,
        search: fn(&Script) -> Search,
    ) -> Result<Vec<Script>> {
        let used = self
            .chain
            .are_used(&locks.iter().map(search).collect::<Vec<_>>())?;
        Ok(locks
            .into_iter()
            .zip(used)
            .filter_map(|(lock, used)| used.then_some(lock))
            .collect())
    }
}
