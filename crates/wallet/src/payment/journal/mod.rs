//! The record that keeps a rerun from paying twice, and the turn that keeps two runs from picking
//! the same cells.
//!
//! A payment is written down before it is sent. With no id, it is struck out once it has been
//! reported. All attempts at one payment spend one cell, the anchor, so at most one commits.

mod opening;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::draft::Draft;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use super::entry::Entry;
use super::id::{Named, Terms};
use super::outbox::Outbox;
use super::trace::{self, Trace};
use super::{PaymentId, lineage};
use crate::Wallet;
use crate::chain::TxStatus;
use crate::store::{Shelf, Turn};

pub(super) struct Journal<'w> {
    wallet: &'w Wallet<'w>,
    pub outbox: Outbox<'w>,
    shelf: Shelf,
    payer: String,
    page: Page,
    is_shared: bool,
    turn: Option<Turn>,
}

/// Where the attempts are written.
enum Page {
    Note {
        name: String,
        entry: Option<Entry>,
        /// Without it, an equal command would take the note of a run that is alive, and that has
        /// given the payer's turn up, for its own earlier attempt.
        _turn: Option<Turn>,
    },
    Id(Named, Terms),
}

impl<'w> Journal<'w> {
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub fn entry(&self) -> Option<&Entry> {
        match &self.page {
            Page::Note { entry, .. } => entry.as_ref(),
            Page::Id(named, _) => named.entry.as_ref(),
        }
    }

    pub fn attempts(&self) -> Vec<Byte32> {
        self.entry().map_or(Vec::new(), |it| it.attempts.clone())
    }

    fn id(&self) -> Option<&PaymentId> {
        match &self.page {
            Page::Note { .. } => None,
            Page::Id(named, _) => Some(&named.id),
        }
    }

    /// The attempts as they are now. Without the turn, other runs can add to those of an id.
    pub fn attempts_under_id(&self) -> Result<Vec<Byte32>> {
        let named = self.id().map(|id| Named::read(self.wallet, id));
        Ok(named.transpose()?.map_or(Vec::new(), |it| it.hashes()))
    }

    pub fn place(&self) -> String {
        match &self.page {
            Page::Note { name, .. } => self.wallet.store.place(&self.shelf, name),
            Page::Id(named, _) => named.place(self.wallet),
        }
    }

    pub fn give_turn_up(&mut self) {
        self.turn = None;
    }

    /// Has the outbox send what the node has lost, unless another run has the turn.
    pub fn tend_if_free(&self) -> Result<()> {
        let turn = self.wallet.store.try_turn(&self.shelf, &self.payer)?;
        turn.map_or(Ok(()), |_turn| self.outbox.tend().map(drop))
    }

    /// Whether this very transaction already stands for another payment.
    pub fn is_taken(&self, hash: &Byte32) -> Result<bool> {
        let (wallet, own_id) = (self.wallet, self.id().map(PaymentId::as_str));
        if self.attempts().contains(hash) {
            return Ok(false);
        }
        if let Some(trace) = Trace::read(wallet, hash)?.filter(|it| it.claimed) {
            return Ok(own_id.is_none() || trace.id.as_deref() != own_id);
        }
        if !self.is_shared {
            return Ok(false);
        }
        // Runs that are not shared claim nothing. A damaged note of theirs must not stop this one.
        for name in wallet.store.list(&self.shelf)? {
            let note = wallet.store.read(&self.shelf, &name)?;
            if note.is_some_and(|text| text.contains(&format!("{hash:x}"))) {
                return Ok(true);
            }
        }
        Ok(wallet.open_file(&hash.into())?.is_some())
    }

    /// Writes a draft down, and for a shared run also its `signed` form. Returns the earlier
    /// attempts that it conflicts with, itself included if it is one of them.
    pub fn record(
        &mut self,
        draft: &Draft,
        signed: Option<&TransactionView>,
    ) -> Result<Vec<Byte32>> {
        let tx = draft.unsigned();
        let inputs: Vec<OutPoint> = tx.input_pts_iter().collect();
        let earlier = self.entry().filter(|it| inputs.contains(&it.anchor));
        let mut entry = earlier.cloned().unwrap_or_else(|| Entry {
            anchor: inputs[0].clone(),
            attempts: Vec::new(),
            is_sealed: true,
        });
        let rivals = entry.attempts.clone();
        if !rivals.contains(&tx.hash()) {
            entry.attempts.push(tx.hash());
        }
        if self.is_shared {
            lineage::trace_makers(self.wallet, &entry.anchor)?;
            trace::claim(self.wallet, draft, self.id())?;
        } else {
            trace::keep_memos(self.wallet, draft)?;
        }
        match &mut self.page {
            Page::Note {
                name, entry: kept, ..
            } => {
                (self.wallet.store).write(&self.shelf, name, &entry.to_text(name))?;
                *kept = Some(entry);
            }
            Page::Id(named, terms) => {
                named.entry = Some(entry);
                named.save(self.wallet, terms)?;
            }
        }
        if let Some(tx) = signed.filter(|_| self.is_shared) {
            self.outbox.add(tx)?;
        }
        Ok(rivals)
    }

    /// Takes back the only attempt, which reached no pool. After an error it may yet be sent.
    pub fn withdraw(&mut self, hash: &Byte32) -> Result<()> {
        if self.is_shared {
            self.outbox.forget(std::slice::from_ref(hash))?;
        }
        // A record that stays only makes the next run spend the same cell.
        if self.strike().is_ok() && self.is_shared {
            let _ = Trace::remove(self.wallet, hash);
        }
        Ok(())
    }

    /// Takes the other attempts out of the outbox, if the pool has taken this one.
    pub fn forget_replaced(&self, hash: &Byte32) -> Result<()> {
        let mut others = self.attempts();
        others.retain(|it| it != hash);
        match !others.is_empty() && self.wallet.chain.status(hash)? == TxStatus::Pending {
            true => self.outbox.forget(&others),
            false => Ok(()),
        }
    }

    /// Sets aside attempts that can never commit. The outbox must not offer them to a fork.
    pub fn void(&mut self) -> Result<()> {
        let attempts = self.attempts();
        self.outbox.forget(&attempts)?;
        if let Page::Id(named, _) = &mut self.page {
            named.void.extend(attempts);
        }
        self.strike()
    }

    /// Ends a payment that has been reported. An id stays.
    pub fn close(&mut self) -> Result<()> {
        self.id().map(drop).map_or_else(|| self.strike(), Ok)
    }

    /// Removes the attempts. After an error they are still there, or may be.
    fn strike(&mut self) -> Result<()> {
        let (store, shelf) = (&self.wallet.store, &self.shelf);
        match &mut self.page {
            Page::Id(named, terms) => {
                named.entry = None;
                named.save(self.wallet, terms)
            }
            Page::Note { entry: None, .. } => Ok(()),
            Page::Note { name, entry, .. } => {
                *entry = None;
                // A network disk can fail the call and do the work.
                let is_gone = || matches!(store.read(shelf, name), Ok(None));
                store
                    .remove(shelf, name)
                    .or_else(|it| if is_gone() { Ok(()) } else { Err(it) })
            }
        }
    }
}
