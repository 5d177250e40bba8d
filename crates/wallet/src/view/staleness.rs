//! Telling a node that has fallen behind its network.

use std::fmt;
use std::time::Duration;

use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::{Error, ErrorKind, Result};

use super::View;
use crate::chain::SyncState;

/// Blocks come about every ten seconds. The rest is room for a clock that is a little wrong.
const MAX_TIP_AGE: Duration = Duration::from_secs(3600);

/// A node that is behind. It shows cells that may be long spent, and misses newer ones. It is
/// also the [cause](Error::cause) of the refusal to plan, send or give a balance there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staleness(pub SyncState);

impl Staleness {
    /// How a node in this state is behind at the time `now`, if it is.
    pub fn of(state: SyncState, now: Duration) -> Option<Self> {
        let is_old = now.saturating_sub(state.tip_time) > MAX_TIP_AGE;
        (state.is_syncing || is_old).then_some(Self(state))
    }
}

impl fmt::Display for Staleness {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let block = self.0.tip_block;
        let date = date_to_text(self.0.tip_time.as_secs());
        let trouble = if self.0.is_syncing {
            "the node is still syncing"
        } else {
            "the node is behind, or this computer's clock is ahead"
        };
        write!(
            formatter,
            "{trouble}: its newest block, {block}, is from {date}"
        )
    }
}

impl std::error::Error for Staleness {}

impl View<'_> {
    pub fn staleness(&self) -> Result<Option<Staleness>> {
        let state = self.chain.sync_state()?;
        Ok(state.and_then(|state| Staleness::of(state, self.clock.now())))
    }

    /// The number of the newest block, for an answer that a few missing blocks only put off. While
    /// that block is recent, it takes no further request.
    pub fn recent_tip(&self) -> Result<u64> {
        let tip = self.chain.tip()?;
        let time = Duration::from_millis(tip.timestamp());
        if self.clock.now().saturating_sub(time) > MAX_TIP_AGE {
            self.ensure_current()?;
        }
        Ok(tip.number())
    }

    /// Comes before each plan, each send and each answer that a missing block would falsify. It
    /// never comes before a look at what was sent.
    pub fn ensure_current(&self) -> Result<()> {
        if self.allow_stale_node {
            return Ok(());
        }
        self.staleness()?.map_or(Ok(()), |staleness| {
            Err(Error::caused_by(ErrorKind::Refused, staleness))
        })
    }
}
