//! Where a payment stands, by the node and the engine's records.

use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_wallet::Wallet;
use ckb_sphincs_wallet::payment::{Next, State, Status, Which};
use ckb_types::H256;

use super::note::{Note, Notes, Summary};
use super::{Link, Stage, with_flows};
use crate::request::Request;

pub(super) struct Standing {
    pub note: Note,
    pub phase: Phase,
    pub statuses: Vec<Status>,
    /// Whether the note is the app's, and not made up for another program's payment.
    pub is_noted: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Phase {
    /// This process is at this step.
    Sending(String),
    Waiting,
    Done,
    /// The node lacks this transaction, which can still commit.
    Lost(H256, Next),
    /// This one never can. It may still be among the unfinished ones.
    Void(H256, bool),
    Cancelling,
    Cancelled,
    /// It was stopped before its first transaction, or after some.
    Stopped {
        is_begun: bool,
    },
}

impl Standing {
    /// The payment that the path names: by its note, or by a transaction's hash.
    pub fn find(request: &Request, wallet: &Wallet) -> Result<Option<Self>> {
        let id = request.param("id");
        if let Some(standing) = Self::of_note(request, wallet, id)? {
            return Ok(Some(standing));
        }
        let Ok(hash) = parse_hex_array::<32>(id).map(H256) else {
            return Ok(None);
        };
        let notes = Notes::of(&request.app, wallet.network())?.all()?;
        if let Some(note) = notes.iter().find(|it| it.hashes.contains(&hash)) {
            return Self::of_note(request, wallet, &note.id);
        }
        let mut summary = Summary::default();
        let account = request.account()?;
        summary.payer = account.key.is_some().then_some(account.id);
        let note = Note {
            id: format!("{hash:#x}"),
            time: 0,
            title: "Earlier payment".into(),
            hashes: vec![hash],
            summary,
            next: Link::overview(),
            back: "pay".into(),
            is_cancellation: false,
            failure: None,
            is_closed: true,
            is_seen: true,
        };
        Self::look(wallet, note, None, false).map(Some)
    }

    pub fn of_note(request: &Request, wallet: &Wallet, id: &str) -> Result<Option<Self>> {
        // In this order, what is read after the work has ended is all that it has done.
        let step = with_flows(&request.app, |flows| match &flows.get(id)?.stage {
            Stage::Sending(task) => Some(task.step()),
            Stage::Confirming(_) => Some(String::new()),
            Stage::Reviewing(..) => None,
        });
        let note = Notes::of(&request.app, wallet.network())?.find(id)?;
        note.map(|it| Self::look(wallet, it, step, true))
            .transpose()
    }

    fn look(wallet: &Wallet, note: Note, step: Option<String>, is_noted: bool) -> Result<Self> {
        let mut statuses = Vec::new();
        for hash in &note.hashes {
            let status = wallet.status(hash)?;
            statuses.push(match (status.state, &status.rival) {
                (State::Replaced, Some(winner)) => wallet.status(winner)?,
                _ => status,
            });
        }
        let open = statuses.iter().position(|it| it.state != State::Committed);
        let phase = match (open.map(|at| (at, &statuses[at])), step) {
            (Some((_, status)), _) if status.state == State::Submitted => Phase::Waiting,
            (_, Some(step)) => Phase::Sending(step),
            (None, None) => Phase::Done,
            (Some((at, status)), None) => Phase::of(wallet, status, at > 0)?,
        };
        Ok(Self {
            note,
            phase,
            statuses,
            is_noted,
        })
    }

    /// Notes that the user has been told how it ended. From then on, the same order is a new payment.
    pub fn mark_seen(&self, request: &Request, wallet: &mut Wallet) -> Result<()> {
        if !self.is_noted || self.note.is_seen || !self.phase.is_over() {
            return Ok(());
        }
        wallet.patience = Duration::ZERO;
        let committed = self
            .statuses
            .iter()
            .filter(|it| it.state == State::Committed);
        for status in committed.filter(|_| !self.note.is_closed) {
            let which = Which::Transaction(status.tx_hash.clone());
            let payment = wallet.payments().resume(&which)?;
            payment.sign_with(&[])?.check()?.send()?.wait()?.close()?;
        }
        let mut note = self.note.clone();
        note.is_closed = true;
        note.is_seen = true;
        if self.phase != Phase::Done {
            note.failure.get_or_insert_default();
        }
        Notes::of(&request.app, wallet.network())?.save(&note)
    }
}

impl Phase {
    /// By the first transaction that is not committed, while this process is not at it.
    fn of(wallet: &Wallet, status: &Status, is_begun: bool) -> Result<Self> {
        let hash = status.tx_hash.clone();
        let next = || {
            let unfinished = wallet.payments().unfinished()?;
            let own = unfinished.iter().find(|it| it.status.tx_hash == hash);
            Result::Ok(own.map(|it| it.next))
        };
        Ok(match status.state {
            State::Unknown => Self::Stopped { is_begun },
            State::Cancelled => Self::Cancelled,
            State::Void => Self::Void(hash.clone(), next()?.is_some()),
            State::Cancelling if next()?.is_none_or(|it| it == Next::Wait) => Self::Cancelling,
            State::Cancelling => Self::Lost(hash, Next::CancelAgain),
            _ => Self::Lost(hash.clone(), next()?.unwrap_or(Next::Rerun)),
        })
    }

    fn is_over(&self) -> bool {
        matches!(
            self,
            Self::Done | Self::Void(..) | Self::Cancelled | Self::Stopped { .. }
        )
    }
}
