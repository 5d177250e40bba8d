//! The store, as the payments of one chain use it.

use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::text::to_hex;
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};

use super::{PaymentId, Problem};
use crate::store::{Applied, ChangeSet, Checkpoint, Lock, Query, Record, Stage, Store};
use crate::view::Deadline;

/// How often a write is tried while other runs keep changing the same record.
const MAX_WRITES: usize = 20;
/// How long a command that waits for no block waits for a payer's lock.
pub(super) const BRIEF_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(super) struct Journal<'w> {
    pub store: &'w dyn Store,
    pub network: &'w Network,
}

impl Journal<'_> {
    fn find(&self, query: Query) -> Result<Vec<Record>> {
        self.store.payments(self.network, query)
    }

    pub fn watched(&self) -> Result<Vec<Record>> {
        self.find(Query::Watched)
    }

    pub fn with_id(&self, id: &PaymentId) -> Result<Option<Record>> {
        Ok(self.find(Query::Id(id.as_str()))?.pop())
    }

    pub fn with_attempt(&self, hash: &Byte32) -> Result<Option<Record>> {
        Ok(self.find(Query::Attempt(hash))?.pop())
    }

    /// A record comes once for each of the keys that it has.
    pub fn with_keys(&self, keys: &[H256]) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for key in keys {
            records.extend(self.find(Query::Key(key))?);
        }
        Ok(records)
    }

    /// The record as it is stored now, if it is.
    pub fn current(&self, record: &Record) -> Result<Option<Record>> {
        let stored = self.with_attempt(&record.attempts[0].hash)?;
        Ok(stored.filter(|it| it.uid == record.uid))
    }

    pub fn inputs_of(&self, hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.store.inputs_of(self.network, hash)
    }

    pub fn checkpoints(&self) -> Result<Vec<Checkpoint>> {
        self.store.checkpoints(self.network)
    }

    /// Returns false, and changes nothing, if another run has changed one of the records.
    pub fn try_apply(&self, mut changes: ChangeSet) -> Result<bool> {
        // A found transaction that turns out to be a payment's attempt stops being its own record.
        for record in changes.saved.iter().filter(|it| it.stage != Stage::Found) {
            let owner = self.with_attempt(&record.newest().hash)?;
            let is_released = |it: &Record| it.stage == Stage::Found && it.uid != record.uid;
            changes.removed.extend(owner.filter(is_released));
        }
        Ok(self.store.apply(self.network, &changes)? == Applied::Done)
    }

    /// Stores records whatever their revision, with `others`. Only the holder of the payer's lock
    /// may: a run without it changes nothing that the next would not work out again.
    pub fn overwrite(&self, records: &[Record], others: ChangeSet) -> Result<()> {
        self.retry(|| {
            let mut changes = others.clone();
            for record in records {
                let revision = self.current(record)?.map_or(0, |it| it.revision);
                changes.saved.push(Record {
                    revision,
                    ..record.clone()
                });
            }
            Ok(Some(changes))
        })
    }

    /// Changes a record as it is stored now.
    pub fn update(&self, record: &Record, change: impl Fn(&mut Record)) -> Result<()> {
        self.retry(|| {
            let Some(stored) = self.current(record)? else {
                return Ok(None);
            };
            let mut changed = stored.clone();
            change(&mut changed);
            Ok((changed != stored).then(|| ChangeSet {
                saved: vec![changed],
                ..ChangeSet::default()
            }))
        })
    }

    pub fn remove(&self, record: &Record) -> Result<()> {
        self.retry(|| {
            Ok(self.current(record)?.map(|stored| ChangeSet {
                removed: vec![stored],
                ..ChangeSet::default()
            }))
        })
    }

    fn retry(&self, changes: impl Fn() -> Result<Option<ChangeSet>>) -> Result<()> {
        for _ in 0..MAX_WRITES {
            let Some(changes) = changes()? else {
                return Ok(());
            };
            if self.try_apply(changes)? {
                return Ok(());
            }
        }
        Err(Problem::Raced.into())
    }

    /// The right to choose a payer's cells, and to send for it.
    pub fn try_payer_lock(&self, payer: &[u8]) -> Result<Option<Lock>> {
        // An imported record may know no more of its payer than this.
        let start = &payer[..payer.len().min(8)];
        self.try_lock("payer", start)
    }

    /// The same, once it is free. `on_wait` is called if it is not at first.
    pub fn payer_lock(
        &self,
        payer: &[u8],
        deadline: Deadline,
        on_wait: impl FnOnce(),
    ) -> Result<Lock> {
        let mut deadline = deadline.brisk();
        let mut on_wait = Some(on_wait);
        loop {
            if let Some(lock) = self.try_payer_lock(payer)? {
                return Ok(lock);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            if !deadline.tick() {
                return Err(Problem::PayerBusy.into());
            }
        }
    }

    /// Shows that the run which is making a payment is alive.
    pub fn try_run_lock(&self, record: &Record) -> Result<Option<Lock>> {
        self.try_lock("run", &record.uid)
    }

    fn try_lock(&self, kind: &str, subject: &[u8]) -> Result<Option<Lock>> {
        let name = format!("{kind}-{}", to_hex(subject));
        self.store.try_lock(self.network, &name)
    }
}
