//! Going on with a payment whose order is not at hand.

use ckb_sphincs_core::Result;

use super::begin::refuse_if_cancelled;
use super::identity::Identity;
use super::run::{Run, Step};
use super::{Engine, Payment, Planned, Problem, Which};
use crate::store::Record;

impl<'w> Engine<'w> {
    /// Follows a recorded payment, and sends its stored bytes again if the node has lost them. It
    /// makes no new attempt, so it needs no key.
    pub fn resume(self, which: &Which) -> Result<Payment<'w, Planned>> {
        let identity = Identity::of_record(&self.record_of(which)?);
        let prepare = |run: &mut Run| run.prepare_resumption(which);
        Ok(Run::begin(self, self.purpose, &identity, None, prepare)?.at(Planned(())))
    }
}

impl Run<'_> {
    fn prepare_resumption(&mut self, which: &Which) -> Step {
        self.lock_payer()?;
        let record = self.engine.record_of(which)?;
        let backlog = self.load_backlog(vec![record.clone()])?;
        let entry = backlog.entry(&record);
        refuse_if_cancelled(entry)?;
        let lock = self.engine.journal().try_run_lock(&entry.record)?;
        self.run_lock = Some(lock.ok_or_else(|| Problem::EqualRunAlive(entry.hash().into()))?);
        if entry.fate.at_node().is_none() && backlog.resend_of(entry).is_none() {
            return Err(entry.short_of(1).into());
        }
        self.resends = backlog.resends(|it: &Record| it.uid == record.uid, &[]);
        self.adopt(entry);
        Ok(())
    }
}
