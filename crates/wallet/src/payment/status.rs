//! Where a payment or a transaction is now.

use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};

use super::PaymentId;
use super::earlier::CONFIRMATIONS;
use super::id::Named;
use super::lineage::{self, Obstacle};
use super::trace::Trace;
use crate::Wallet;
use crate::chain::TxStatus;

/// What has become of a transaction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// Its hash. Of several attempts at one payment, that of the one which has got furthest.
    pub tx_hash: H256,
    /// Where it is.
    pub state: State,
    /// The number of its block, if it is committed.
    pub block: Option<u64>,
    /// How many blocks hold or follow it: 1 in the newest block, and 0 in none.
    pub depth: u64,
    /// Its payment's id, if it has one.
    pub id: Option<String>,
    /// The transaction that has replaced it, or made it void.
    pub rival: Option<H256>,
}

impl Status {
    pub(super) fn is_at_node(&self) -> bool {
        matches!(self.state, State::Committed | State::Submitted)
    }
}

/// Where a transaction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It is in a block.
    Committed,
    /// It is in the node's pool.
    Submitted,
    /// It is in an open transaction file, and the node does not have it.
    Built,
    /// The node does not have it, or has it no more. It may still commit.
    Dropped,
    /// Another attempt under its id is in a block or in the pool.
    Replaced,
    /// It can never commit: a transaction that is 24 blocks deep has spent a cell that it needs.
    Void,
    /// Neither the node nor the store knows it.
    Unknown,
}

impl Wallet<'_> {
    /// Looks a transaction up. It sends and writes nothing.
    pub fn status(&self, tx_hash: &H256) -> Result<Status> {
        let own = [Byte32::from(tx_hash)];
        let (mut status, trace) = (self.sight(&own)?, Trace::read(self, &own[0])?);
        status.id = trace.as_ref().and_then(|trace| trace.id.clone());
        if status.is_at_node() {
            return Ok(status);
        }
        // Its payment may be made all the same, and must then not look unpaid.
        let furthest = self.sight(&[&own[..], &self.attempts_beside(&own[0])?].concat())?;
        if furthest.is_at_node() && furthest.tx_hash != *tx_hash {
            (status.state, status.rival) = (State::Replaced, Some(furthest.tx_hash));
            return Ok(status);
        }
        let inputs = trace.as_ref().map(Trace::inputs).transpose()?;
        match inputs.or(self.open_file(tx_hash)?.map(|it| it.inputs)) {
            Some(inputs) => self.when_missing(status, inputs, &own),
            None => Ok(status),
        }
    }

    /// The same for the payment that an id names. There is none while the id is unused.
    pub fn status_of(&self, id: &PaymentId) -> Result<Option<Status>> {
        let named = Named::read(self, id)?;
        let hashes = named.hashes();
        if hashes.is_empty() {
            return Ok(None);
        }
        let mut status = self.sight(&hashes)?;
        status.id = Some(id.as_str().into());
        match named.entry {
            _ if status.is_at_node() => Ok(status),
            // Only the anchor is common to all attempts, so only it can show that none commits.
            Some(entry) => self.when_missing(status, vec![entry.anchor], &hashes),
            None => Ok(Status {
                state: State::Void,
                ..status
            }),
        }
        .map(Some)
    }

    /// The other attempts under the id of a transaction, if it has one.
    pub(crate) fn attempts_beside(&self, hash: &Byte32) -> Result<Vec<Byte32>> {
        let Some(id) = Trace::read(self, hash)?.and_then(|trace| trace.id) else {
            return Ok(Vec::new());
        };
        let mut attempts = Named::read(self, &id.parse()?)?.hashes();
        attempts.retain(|it| it != hash);
        Ok(attempts)
    }

    fn when_missing(
        &self,
        mut status: Status,
        inputs: Vec<OutPoint>,
        own: &[Byte32],
    ) -> Result<Status> {
        (status.state, status.rival) = match lineage::obstacle(self, inputs, own)? {
            Obstacle::Beaten(by) if self.is_deep(by.block)? => {
                (State::Void, Some(by.tx_hash.into()))
            }
            _ if self.open_file(&status.tx_hash)?.is_some() => (State::Built, None),
            _ => (State::Dropped, None),
        };
        Ok(status)
    }

    /// What the node alone shows of some attempts, of which the newest is last.
    pub(super) fn sight(&self, attempts: &[Byte32]) -> Result<Status> {
        let seen = attempts.iter().zip(self.chain.statuses(attempts)?);
        let furthest = seen.max_by_key(|(_, status)| match status {
            TxStatus::Committed(_) => 2,
            TxStatus::Pending => 1,
            _ => 0,
        });
        let (hash, mut status) = furthest.expect("there is an attempt");
        let mut depth = 0;
        if let TxStatus::Committed(block) = status {
            let tip = self.chain.tip()?.number();
            // The tip may be that of a fork which does not have the transaction.
            status = self.chain.status(hash)?;
            let has_stayed = status == TxStatus::Committed(block);
            depth = if has_stayed {
                tip.saturating_sub(block)
            } else {
                0
            }
            .saturating_add(1);
        }
        let (state, block) = match status {
            TxStatus::Committed(block) => (State::Committed, Some(block)),
            TxStatus::Pending => (State::Submitted, None),
            TxStatus::Rejected(_) => (State::Dropped, None),
            TxStatus::Unknown => (State::Unknown, None),
        };
        Ok(Status {
            tx_hash: hash.into(),
            state,
            depth: block.map_or(0, |_| depth),
            block,
            id: None,
            rival: None,
        })
    }

    /// Whether a block is too deep for a reorganisation.
    pub(super) fn is_deep(&self, block: u64) -> Result<bool> {
        self.view().ensure_current()?;
        Ok(self.chain.tip()?.number().saturating_sub(block) >= CONFIRMATIONS)
    }
}
