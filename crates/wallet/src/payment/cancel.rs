//! Ending a payment that is not to be made.

use std::cmp::Reverse;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::top_up::is_account;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::system::{DAO, SECP, secp_lock};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::assess::Fate;
use super::backlog::{Backlog, Entry};
use super::identity::{Identity, payer_hash};
use super::journal::{BRIEF_PATIENCE, Journal};
use super::run::{Halt, Purpose, Run, Step};
use super::{Build, Engine, Irreplaceable, Payment, PaymentId, Planned, Problem, Remark, Status};
use crate::checks::Destination;
use crate::funds::{Sources, is_secp_lock};
use crate::orders::{CellOwner, Convert, Rival};
use crate::store::{Record, Stage, Store};
use crate::view::Deadline;

/// Which payment is meant.
#[derive(Clone, Debug)]
pub enum Which {
    /// The one with this id.
    Id(PaymentId),
    /// The one that this transaction is an attempt at.
    Transaction(H256),
}

/// Frees the cells of a file, and returns whether it was open. It needs no node. A file that has
/// its signatures stays valid until one of its cells is spent.
pub fn abandon(store: &dyn Store, network: &Network, tx_hash: &H256) -> Result<bool> {
    let journal = Journal { store, network };
    let hash = Byte32::from(tx_hash);
    let Some(record) = journal.with_attempt(&hash)? else {
        return Ok(false);
    };
    journal.update(&record, |it| it.abandon_files(|file| file.hash == hash))?;
    Ok(record.is_watched && record.attempt(&hash).is_some_and(|it| it.is_open_file()))
}

impl<'w> Engine<'w> {
    pub(super) fn record_of(self, which: &Which) -> Result<Record> {
        let journal = self.journal();
        let record = match which {
            Which::Id(id) => journal
                .with_id(id)?
                .ok_or(Problem::UnknownId(id.to_string())),
            Which::Transaction(hash) => {
                let record = journal.with_attempt(&hash.into())?;
                record.ok_or(Problem::UnknownTransaction(hash.clone()))
            }
        };
        Ok(record?)
    }

    /// The cell that a cancellation spends, unless there is nothing that it could spend.
    pub fn cell_to_cancel(self, which: &Which) -> Result<Option<Cell>> {
        let record = self.record_of(which)?;
        let backlog = Backlog::load(self, vec![record.clone()])?;
        self.cell_of(&backlog, backlog.entry(&record))
    }

    /// The largest plain cell that every attempt spends, as that can pay its own fee. Failing that,
    /// any but one in the DAO, which cannot be moved as it is.
    fn cell_of(self, backlog: &Backlog, entry: &Entry) -> Result<Option<Cell>> {
        let is_at_hand = match entry.fate {
            Fate::Pooled(_) | Fate::Missing => true,
            Fate::Orphaned(_) => backlog.revives(entry),
            _ => false,
        };
        if !is_at_hand {
            return Ok(None);
        }
        let record = &entry.record;
        let mut shared = record.newest().inputs.clone();
        shared.retain(|cell| record.live().all(|it| it.inputs.contains(cell)));
        let anchor = std::slice::from_ref(&record.anchor);
        let parents = backlog.resends(|_| false, &[&shared, anchor].concat());
        let view = self.view().knowing(&parents);
        let is_in_dao = |cell: &Cell| {
            let script = cell.output.type_().to_opt();
            script.is_some_and(|it| it.code_hash() == DAO.into())
        };
        // The anchor is best, as even an attempt that the store has lost spends it.
        let mut cells = view.proven_cells(anchor)?;
        if record.id.is_none() || is_in_dao(&cells[0]) {
            cells.extend(view.proven_cells(&shared)?);
        }
        // An asset account may be the payee's, unless it is the anchor.
        let is_own = |cell: &Cell| cell.out_point == record.anchor || !is_account(&cell.output);
        cells.retain(|cell| !is_in_dao(cell) && is_own(cell));
        // The other locks of a secp256k1 key need code that may not be at hand.
        let best = cells.into_iter().min_by_key(|it| {
            let is_default = it.output.lock().code_hash() == SECP.into();
            // A delegated cell would need its owner's cell too, which is then enough alone.
            let is_delegated = delegated::args_of(&it.output.lock()).is_some();
            (
                !it.is_plain(),
                is_delegated,
                !is_default,
                Reverse(it.capacity()),
            )
        });
        let refusal = || Problem::NotCancellable {
            tx_hash: entry.hash().into(),
            reason: Irreplaceable::OnlyDao,
        };
        Ok(Some(best.ok_or_else(refusal)?))
    }

    fn cancel(self, which: &Which, from: Option<&Sources>, purpose: Purpose) -> Result<Run<'w>> {
        let record = self.record_of(which)?;
        let payer = match from {
            Some(from) if record.payer.is_empty() => payer_hash(&from.payer()),
            _ => record.payer,
        };
        let identity = Identity {
            payer,
            terms: None,
            keys: Vec::new(),
            is_guessed: true,
        };
        Run::begin(self, purpose, &identity, None, |run| {
            run.prepare_cancellation(which, from)
        })
    }

    /// Plans the transaction that ends a payment, by returning one of its cells to the payer. Once
    /// that is settled, its status tells which of the two has won. `from` is needed only if there
    /// is [a cell to spend](Self::cell_to_cancel).
    pub fn begin_cancellation(
        self,
        which: &Which,
        from: Option<&Sources>,
    ) -> Result<Payment<'w, Planned>> {
        Ok(self.cancel(which, from, self.purpose)?.at(Planned(())))
    }

    /// The same for a transaction file.
    pub fn begin_cancellation_file(self, which: &Which, from: &Sources) -> Result<Build<'w>> {
        self.cancel(which, Some(from), Purpose::File).map(Build)
    }

    /// Takes the caller's word that a payment which the node does not have can never commit. If
    /// that is wrong, its rerun pays twice. A committed one is only taken for reported.
    pub fn write_off(self, which: &Which) -> Result<Status> {
        let journal = self.journal();
        let deadline = Deadline::start(self.view().clock, BRIEF_PATIENCE);
        let _lock = journal.payer_lock(&self.record_of(which)?.payer, deadline, || ())?;
        let mut entry = Entry::of(self, self.record_of(which)?)?;
        match &entry.fate {
            Fate::Pooled(hash) => return Err(Problem::StillPooled(hash.into()).into()),
            Fate::Committed { .. } if entry.is_cancelled_at_node() => {}
            Fate::Committed { .. } => entry.record.mark_reported(),
            _ => {
                if entry.record.stage != Stage::Cancelled {
                    entry.record.stage = Stage::Reported;
                }
                entry.record.void();
                entry.record.finish();
                entry.fate = Fate::Void(None);
            }
        }
        journal.overwrite(std::slice::from_ref(&entry.record), Default::default())?;
        Ok(entry.status())
    }
}

impl Run<'_> {
    /// It sends no other lost payment again, as the user may be about to cancel that too.
    fn prepare_cancellation(&mut self, which: &Which, from: Option<&Sources>) -> Step {
        self.is_cancelling = true;
        self.lock_payer()?;
        let record = self.engine.record_of(which)?;
        let backlog = self.load_backlog(vec![record.clone()])?;
        let entry = backlog.entry(&record);
        let is_its = |record: &Record| record.uid == entry.record.uid;
        let is_resent = entry.record.stage == Stage::Cancelled
            && self.purpose != Purpose::File
            && backlog.resend_of(entry).is_some();
        let is_underway = (entry.is_cancelled_at_node() || is_resent) && !self.names_a_fee();
        let cell = self.engine.cell_of(&backlog, entry)?;
        let (Some(cell), Some(from), false) = (cell, from, is_underway) else {
            if is_underway {
                self.resends = backlog.resends(is_its, &[]);
            }
            self.cancel_on_record(entry);
            return Ok(());
        };
        let rival = match self.rival_to_cancel(&backlog, entry, &cell.out_point) {
            Ok(rival) => rival,
            // It may just have left the pool, for a block or for nowhere.
            Err(error) if Entry::of(self.engine, record)?.fate != entry.fate => {
                return Err(Halt::Wait(error));
            }
            Err(error) => return Err(error.into()),
        };
        let dependants = backlog
            .dependants(&entry.record)
            .into_iter()
            .map(Entry::as_other);
        self.remarks.extend(dependants.map(Remark::Dependant));
        if self.purpose != Purpose::File {
            self.resends = backlog.resends(|_| false, std::slice::from_ref(&cell.out_point));
        }
        self.joinable.push(entry.record.clone());
        let order = Convert {
            to: Destination::own(self.home_of(&cell, from)?),
            cell: cell.out_point,
            from: CellOwner::Sources(from.with_openers()),
            type_deps: Vec::new(),
        };
        self.engine.view().ensure_current()?;
        self.plan(&order, &backlog, rival)
    }

    /// Where a cancellation leaves `cell`. A lock time or a cheque would lock it anew, so a
    /// secp256k1 key gets it under its default lock.
    fn home_of(&self, cell: &Cell, from: &Sources) -> Result<Script> {
        let lock = cell.output.lock();
        if !is_secp_lock(&lock) || from.locks().any(|it| *it == lock) {
            return Ok(from.change_lock(&lock).clone());
        }
        let locks = self.engine.funds().key_locks(&from.secp_keys(), &[])?;
        Ok(locks.key_of(&lock).map_or(lock, secp_lock))
    }

    /// For a payment that has no cell left to spend. It is at least never sent again.
    fn cancel_on_record(&mut self, entry: &Entry) {
        let mut entry = entry.clone();
        if !matches!(entry.fate, Fate::Committed { .. }) {
            entry.record.cancel();
            if let Fate::Void(_) = entry.fate {
                entry.record.finish();
            }
            self.amended.push(entry.record.clone());
        }
        self.adopt(&entry);
    }

    fn rival_to_cancel(&self, backlog: &Backlog, entry: &Entry, cell: &OutPoint) -> Result<Rival> {
        let anchor = Some(cell.clone());
        let Fate::Pooled(hash) = &entry.fate else {
            return Ok(Rival {
                anchor,
                ..self.rival_on_anchor(backlog, entry)?
            });
        };
        let tx = self.engine.view().transaction(hash)?;
        match self.rival_in_pool(backlog, entry, &tx)? {
            Ok(rival) => Ok(Rival { anchor, ..rival }),
            Err(reason) => {
                let tx_hash = hash.into();
                Err(Problem::NotCancellable { tx_hash, reason }.into())
            }
        }
    }
}
