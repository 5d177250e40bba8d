//! Which chain a node is on, what its limits are, and how far it has come.

use std::time::{Duration, Instant, UNIX_EPOCH};

use ckb_jsonrpc_types::Uint64;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_wallet::chain::{ChainInfo, SyncState};
use ckb_types::core::{EpochNumberWithFraction, HeaderView};
use serde::Deserialize;
use serde_json::json;

use super::call::Call;
use super::endpoint::if_given;
use super::probes::first_rows_call;
use super::replies::{Consensus, PoolInfo};
use super::{RpcChain, lock};

/// A node that keeps up can know of a few headers whose blocks it has yet to check.
const MAX_BLOCKS_BEHIND: u64 = 50;
/// A state that is asked for again so soon, with no other request in between, is not read again.
const MOMENT: Duration = Duration::from_secs(1);
/// A tip of this age may be that of one stuck node among several under the same name.
const SUSPECT_AGE: Duration = Duration::from_secs(600);
const LOOKS_FOR_A_HIGHER_NODE: usize = 4;

#[derive(Deserialize)]
struct Download {
    ibd: bool,
    best_known_block_number: Uint64,
}

#[derive(Deserialize)]
struct Epoch {
    start_number: Uint64,
    length: Uint64,
}

/// The state that was read last.
#[derive(Clone, Copy)]
pub(super) struct LastState {
    state: SyncState,
    time: Instant,
    readings: u64,
}

impl RpcChain {
    pub(super) fn consensus(&self) -> Result<&Consensus> {
        if let Some(consensus) = self.consensus.get() {
            return Ok(consensus);
        }
        let consensus = self.node.call("get_consensus", json!([]))?;
        Ok(self.consensus.get_or_init(|| consensus))
    }

    /// Its request also brings what nearly every run asks for next.
    pub(super) fn read_info(&self) -> Result<ChainInfo> {
        let readings = self.node.readings();
        let [download, first_row, pool, consensus] = self.node.together([
            download_call().optional(),
            first_rows_call(2)?.optional(),
            Call::bare("tx_pool_info"),
            Call::bare("get_consensus"),
        ])?;
        let consensus: Consensus = self.node.result("get_consensus", consensus)?;
        let pool: PoolInfo = self.node.result("tx_pool_info", pool)?;
        let tip = self.node.tip_after(readings)?;
        self.note_first_row(if_given(first_row));

        let mut info = ChainInfo::new(Network(consensus.genesis_hash.clone()));
        info.min_fee_rate = pool.min_fee_rate.value();
        // No more than mainnet's limits, so that a node cannot keep the local VM running for ever.
        info.max_tx_size = pool.tx_size_limit.value().min(info.max_tx_size as u64) as usize;
        info.max_cycles = consensus.max_block_cycles.value().min(info.max_cycles);
        info.last_mature_block = self.last_mature_block(&tip, &consensus)?;
        self.consensus.get_or_init(|| consensus);
        self.note_state(state_of(&tip, if_given(download)));
        Ok(info)
    }

    pub(super) fn read_sync_state(&self) -> Result<SyncState> {
        let is_fresh =
            |it: &LastState| it.time.elapsed() < MOMENT && it.readings == self.node.readings();
        let last = *lock(&self.last_state);
        if let Some(last) = last.filter(is_fresh).filter(|it| !is_suspect(&it.state)) {
            return Ok(last.state);
        }
        let readings = self.node.readings();
        // Public nodes often keep this method to themselves. The tip's age then has to do.
        let download = self.node.call_if_open(download_call())?;
        let mut tip = self.node.tip_after(readings)?;
        for _ in 0..LOOKS_FOR_A_HIGHER_NODE {
            if is_suspect(&state_of(&tip, None)) {
                tip = self.node.tip()?;
            }
        }
        let state = state_of(&tip, download);
        self.note_state(state);
        Ok(state)
    }

    fn note_state(&self, state: SyncState) {
        *lock(&self.last_state) = Some(LastState {
            state,
            time: Instant::now(),
            readings: self.node.readings(),
        });
    }

    /// The last block that lies at least the rewards' maturity below the tip.
    fn last_mature_block(&self, tip: &HeaderView, consensus: &Consensus) -> Result<u64> {
        let (tip_above, tip_below) = as_fraction(tip.epoch().full_value());
        let (wait_above, wait_below) = as_fraction(consensus.cellbase_maturity.value());
        if wait_above == 0 {
            return Ok(u64::MAX);
        }
        let Some(above) = (tip_above * wait_below).checked_sub(wait_above * tip_below) else {
            return Ok(0);
        };
        let below = tip_below * wait_below;
        let number = Uint64::from((above / below) as u64);
        let epoch: Epoch = self.node.call("get_epoch_by_number", json!([number]))?;
        let within = above % below * u128::from(epoch.length.value()) / below;
        Ok(epoch.start_number.value().saturating_add(within as u64))
    }
}

fn download_call() -> Call {
    Call::bare("sync_state")
}

fn state_of(tip: &HeaderView, download: Option<Download>) -> SyncState {
    let behind = |it: &Download| {
        let best = it.best_known_block_number.value();
        best.saturating_sub(tip.number())
    };
    SyncState {
        tip_block: tip.number(),
        tip_time: Duration::from_millis(tip.timestamp()),
        is_syncing: download.is_some_and(|it| it.ibd || behind(&it) > MAX_BLOCKS_BEHIND),
    }
}

fn is_suspect(state: &SyncState) -> bool {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    state.is_syncing || now.saturating_sub(state.tip_time) > SUSPECT_AGE
}

/// An epoch with its fraction, as numerator and denominator.
fn as_fraction(epoch: u64) -> (u128, u128) {
    let epoch = EpochNumberWithFraction::from_full_value_unchecked(epoch);
    let length = epoch.length().max(1);
    (
        (epoch.number() * length + epoch.index()).into(),
        length.into(),
    )
}
