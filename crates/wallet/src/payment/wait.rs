//! Watching sent transactions until they are deep enough, through lost pools and reorganisations.

use ckb_sphincs_core::Result;

use super::assess::Fate;
use super::backlog::{Backlog, Entry};
use super::run::{Part, Run};
use super::{Delay, Problem};
use crate::Cause;
use crate::chain::CellState;
use crate::store::Record;

/// So many looks may miss a transaction, and send it again. A node takes those of an undone block
/// back into its pool within moments.
const MAX_MISSES: u32 = 8;
const LOOKS_PER_PARENT_CHECK: u64 = 8;

impl Run<'_> {
    /// Waits until each part is `depth` blocks deep, or with 0, until the node has it.
    pub(super) fn wait(&mut self, depth: u64) -> Result<()> {
        let view = self.engine.view();
        match depth {
            _ if self.parts.is_empty() => return Ok(()),
            0 => {}
            1 => view.progress("Waiting for its block"),
            _ => view.progress(&format!("Waiting for {depth} confirmations")),
        }
        let mut deadline = view.start_waiting();
        let mut looks = 0;
        loop {
            looks += 1;
            let with_parents = looks % LOOKS_PER_PARENT_CHECK == 0;
            let looked = self
                .look()
                .and_then(|()| self.resend_lost_parts(with_parents));
            let failure = looked.err();
            if let Some(part) = self.parts.iter().find(|part| self.was_cancelled(part)) {
                let hash = &part.entry.record.attempts[0].hash;
                return Err(Problem::Cancelled(hash.into()).into());
            }
            let is_short = |part: &&Part| !self.has_reached(part, depth);
            // After a look that failed, what was seen before it may no longer hold.
            let unseen = self.parts.last().filter(|_| failure.is_some());
            let Some(short) = self.parts.iter().find(is_short).or(unseen) else {
                return self.ensure_nothing_is_left();
            };
            let is_hopeless = self.parts.iter().any(|part| part.misses > MAX_MISSES);
            let cause = failure.as_ref().and_then(|it| it.cause());
            let is_disputed = matches!(cause, Some(Cause::Disagreement { .. }));
            if is_hopeless || is_disputed || !deadline.tick() {
                let trouble = short.trouble.clone().filter(|_| short.entry.is_lost());
                let delay = failure
                    .map(Delay::NoAnswer)
                    .or(trouble.map(Delay::NotTaken));
                return Err(match delay {
                    Some(delay) => short.entry.delayed(delay).into(),
                    None => short.entry.short_of(depth).into(),
                });
            }
        }
    }

    fn has_reached(&self, part: &Part, wanted: u64) -> bool {
        let is_own = part.entry.is_cancelled_at_node() == self.is_cancelling;
        match part.entry.fate {
            Fate::Committed { depth, .. } => depth >= wanted,
            Fate::Pooled(_) => wanted == 0 && is_own,
            Fate::Void(_) => self.is_cancelling,
            _ => false,
        }
    }

    fn was_cancelled(&self, part: &Part) -> bool {
        !self.is_cancelling && part.is_committed() && part.entry.is_cancelled_at_node()
    }

    fn look(&mut self) -> Result<()> {
        let journal = self.engine.journal();
        let records = self.parts.iter().map(|part| part.entry.record.clone());
        let mut entries = Entry::of_all(self.engine, records.collect())?;
        for entry in entries.iter_mut().filter(|it| it.fate.at_node().is_none()) {
            // Another run may have replaced it, or cancelled it.
            let stored = journal.current(&entry.record)?;
            if let Some(stored) = stored.filter(|it| it.attempts != entry.record.attempts) {
                *entry = Entry::of(self.engine, stored)?;
            }
        }
        for (part, entry) in self.parts.iter_mut().zip(entries) {
            if let Some(block) = block_of(&part.entry).filter(|it| block_of(&entry) != Some(*it)) {
                self.reorganisations += 1;
                self.engine.view().progress(&format!(
                    "A reorganisation took {:#x} out of block {block}. Waiting for it anew",
                    part.entry.hash()
                ));
            }
            part.entry = entry;
            if part.is_committed() {
                part.misses = 0;
            }
        }
        Ok(())
    }

    /// Sends again each part that the node has lost. A pool can also keep a transaction and lose its
    /// parent, in a reorganisation, which takes longer to find out. Whoever has the payer's lock
    /// instead is about to send them.
    fn resend_lost_parts(&mut self, with_parents: bool) -> Result<()> {
        let is_suspect = |part: &&Part| match part.entry.fate {
            Fate::Committed { .. } => false,
            Fate::Pooled(_) => with_parents,
            _ => true,
        };
        let suspects = self.parts.iter().filter(is_suspect);
        let suspects: Vec<Record> = suspects.map(|part| part.entry.record.clone()).collect();
        if suspects.is_empty() {
            return Ok(());
        }
        let lock = match self.payer_lock {
            Some(_) => None,
            None => self.engine.journal().try_payer_lock(&self.identity.payer)?,
        };
        if self.payer_lock.is_none() && lock.is_none() {
            return Ok(());
        }
        for part in &mut self.parts {
            part.misses += u32::from(part.entry.fate.at_node().is_none());
        }
        let is_suspect = |record: &Record| suspects.iter().any(|it| it.uid == record.uid);
        let attempts = suspects.iter().flat_map(Record::live);
        let inputs = Vec::from_iter(attempts.flat_map(|it| it.inputs.clone()));
        self.resends = Backlog::load(self.engine, Vec::new())?.resends(is_suspect, &inputs);
        self.resend().map(drop)
    }

    /// An earlier attempt that wins against an order which takes all may have taken less.
    fn ensure_nothing_is_left(&self) -> Result<()> {
        for part in self.parts.iter().filter(|_| self.takes_all) {
            let Some(lost) = part.review.as_ref().filter(|_| part.own_review().is_none()) else {
                continue;
            };
            let inputs = Vec::from_iter(lost.inputs.iter().map(|it| it.cell.out_point.clone()));
            let states = self.engine.view().chain.cell_states(&inputs);
            if !states.is_ok_and(|states| !states.contains(&CellState::Live)) {
                return Err(Problem::LeftCells(part.entry.hash().into()).into());
            }
        }
        Ok(())
    }
}

fn block_of(entry: &Entry) -> Option<u64> {
    match entry.fate {
        Fate::Committed { block, .. } => Some(block),
        _ => None,
    }
}
