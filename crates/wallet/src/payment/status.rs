//! Where a payment or a transaction is now. Looking sends and writes nothing.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};
use serde::Serialize;

use super::assess::Fate;
use super::backlog::{Backlog, Entry};
use super::{Delay, Engine, Other, PaymentId, Problem, doubt};
use crate::chain::TxStatus;
use crate::funds::depth_of;
use crate::store::{Attempt, Stage};

/// What has become of a transaction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Its hash. Of several attempts at one payment, that of the one which has got furthest.
    pub tx_hash: H256,
    /// Where it is.
    #[serde(rename = "status")]
    pub state: State,
    /// The number of its block, if it is committed.
    pub block: Option<u64>,
    /// How many blocks hold or follow it: 1 in the newest block, and 0 in none.
    pub depth: u64,
    /// Its payment's id, if it has one.
    pub id: Option<String>,
    /// The transaction that has replaced it, or made it void.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rival: Option<H256>,
}

/// Where a transaction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// Another attempt at its payment is in a block or in the pool.
    Replaced,
    /// It can never commit: 24 blocks follow a transaction that has spent a cell which it needs.
    Void,
    /// Its user has asked to end it, and it may still commit.
    Cancelling,
    /// Its cancellation is in a block. The hash, the block and the depth are the cancellation's.
    Cancelled,
    /// Neither the node nor the store knows it.
    Unknown,
}

/// A payment that is not final.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unfinished {
    /// Where it is.
    #[serde(flatten)]
    pub status: Status,
    /// The file that it was built into, if any.
    pub file: Option<String>,
    /// Whether it was reported, and the node has lost it since.
    pub undone: bool,
    /// What brings it to an end.
    pub next: Next,
    /// The cells that its transaction spends, as far as they are known.
    #[serde(skip)]
    pub inputs: Vec<OutPoint>,
    /// That transaction, unless it is an imported one that was not kept.
    #[serde(skip)]
    pub transaction: Option<TransactionView>,
}

/// What brings a payment to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Next {
    /// More blocks.
    Wait,
    /// Its order, begun again.
    Rerun,
    /// Any payment of its payer, which sends it again.
    Resend,
    /// Signing and sending its file.
    SendFile,
    /// Another cancellation.
    CancelAgain,
}

impl Entry {
    pub(super) fn status(&self) -> Status {
        let record = &self.record;
        let is_cancelled = self.is_cancelled_at_node();
        let is_in_files = record.live().any(Attempt::is_open_file);
        let state = match self.fate {
            Fate::Committed { .. } if is_cancelled => State::Cancelled,
            Fate::Committed { .. } => State::Committed,
            Fate::Pooled(_) if is_cancelled => State::Cancelling,
            Fate::Pooled(_) => State::Submitted,
            Fate::Void(_) => State::Void,
            _ if record.stage == Stage::Cancelled => State::Cancelling,
            _ if record.stage == Stage::Built && is_in_files => State::Built,
            _ => State::Dropped,
        };
        let mut status = Status::new(self.hash(), state);
        status.id = record.id.clone();
        match &self.fate {
            Fate::Committed { block, depth, .. } => {
                status.block = Some(*block);
                status.depth = *depth;
            }
            Fate::Void(rival) => status.rival = rival.as_ref().map(Into::into),
            _ => {}
        }
        status
    }

    /// As a message names it.
    pub(super) fn as_other(&self) -> Other {
        let record = &self.record;
        let is_sent = record.stage != Stage::Built;
        let open = record.live().rfind(|it| it.is_open_file() && !is_sent);
        let attempt = open.or(record.attempt(self.hash()));
        Other {
            tx_hash: attempt.map_or(self.hash(), |it| &it.hash).into(),
            id: record.id.clone(),
            file: attempt.and_then(|it| it.file.clone()),
            is_sent,
        }
    }

    /// The error while it is not `wanted` blocks deep.
    pub(super) fn short_of(&self, wanted: u64) -> Problem {
        let anchor = &self.record.anchor;
        let delay = match &self.fate {
            Fate::Committed { hash, depth, .. } => {
                return Problem::Shallow {
                    tx_hash: hash.into(),
                    depth: *depth,
                    wanted,
                };
            }
            Fate::Pooled(_) => Delay::Pooled(wanted),
            Fate::Missing | Fate::Void(None) => {
                self.rejection.clone().map_or(Delay::Lost, Delay::Dropped)
            }
            Fate::Orphaned(parent) => Delay::Orphaned(parent.into()),
            Fate::Contested => Delay::Contested,
            Fate::Beaten(rival) | Fate::Void(Some(rival)) => Delay::Beaten(rival.into()),
            Fate::Unmade => Delay::Unmade(anchor.tx_hash().into()),
            Fate::Unclear => Delay::Unclear(out_point_to_text(anchor)),
        };
        self.delayed(delay)
    }

    pub(super) fn delayed(&self, delay: Delay) -> Problem {
        let tx_hash = self.hash().into();
        Problem::Delayed { tx_hash, delay }
    }
}

impl Status {
    fn new(hash: &Byte32, state: State) -> Self {
        Self {
            tx_hash: hash.into(),
            state,
            block: None,
            depth: 0,
            id: None,
            rival: None,
        }
    }
}

impl Engine<'_> {
    pub(crate) fn status(self, hash: &Byte32) -> Result<Status> {
        let Some(record) = self.journal().with_attempt(hash)? else {
            return self.status_at_node(hash);
        };
        let entry = Entry::of(self, record)?;
        let payment = entry.status();
        let asked = entry.record.attempt(hash).expect("it was found by it");
        let state = match entry.fate.at_node() {
            Some(winner) if winner == hash => return Ok(payment),
            Some(_) if entry.is_cancelled_at_node() => return Ok(payment),
            Some(_) => State::Replaced,
            None if !asked.is_live() => State::Void,
            None if asked.is_open_file() && entry.record.stage != Stage::Cancelled => State::Built,
            None if payment.state == State::Built => State::Dropped,
            None => payment.state,
        };
        Ok(Status {
            id: payment.id,
            rival: entry.fate.at_node().map(Into::into).or(payment.rival),
            ..Status::new(hash, state)
        })
    }

    fn status_at_node(self, hash: &Byte32) -> Result<Status> {
        let chain = self.view().chain;
        // Read first, so that a block that comes meanwhile does not make it look deeper.
        let tip = chain.tip()?.number();
        Ok(match chain.status(hash)? {
            TxStatus::Committed(block) => Status {
                block: Some(block),
                depth: depth_of(block, tip),
                ..Status::new(hash, State::Committed)
            },
            TxStatus::Pending => Status::new(hash, State::Submitted),
            TxStatus::Rejected(_) => Status::new(hash, State::Dropped),
            TxStatus::Unknown => Status::new(hash, State::Unknown),
        })
    }

    pub(crate) fn status_of(self, id: &PaymentId) -> Result<Option<Status>> {
        let Some(record) = self.journal().with_id(id)? else {
            return doubt::ensure_unpaid(self, id, None).map(|()| None);
        };
        let entry = Entry::of(self, record)?;
        if let Fate::Void(_) = entry.fate {
            doubt::ensure_unpaid(self, id, Some(&entry.record))?;
        }
        Ok(Some(entry.status()))
    }

    /// Every payment of the chain that is not final, the oldest first.
    pub fn unfinished(self) -> Result<Vec<Unfinished>> {
        let backlog = Backlog::load(self, Vec::new())?;
        let watched = backlog.entries.iter().filter(|it| it.record.is_watched);
        let describe = |entry: &Entry| {
            let resend = backlog.resend_of(entry);
            let hash = resend.map_or(entry.hash().clone(), TransactionView::hash);
            let attempt = entry.record.attempt(&hash).expect("it is its own");
            Unfinished {
                status: entry.status(),
                file: entry.as_other().file,
                undone: entry.record.stage == Stage::Undone && entry.is_lost(),
                next: next(entry, resend.is_some()),
                inputs: attempt.inputs.clone(),
                transaction: attempt.view(),
            }
        };
        Ok(watched.map(describe).collect())
    }
}

fn next(entry: &Entry, is_resendable: bool) -> Next {
    match (&entry.fate, entry.record.stage) {
        (Fate::Committed { .. } | Fate::Pooled(_) | Fate::Contested | Fate::Beaten(_), _) => {
            Next::Wait
        }
        _ if is_resendable => Next::Resend,
        _ if entry.record.newest().is_open_file() => Next::SendFile,
        (_, Stage::Built) => Next::SendFile,
        (_, Stage::Cancelled) => Next::CancelAgain,
        _ => Next::Rerun,
    }
}
