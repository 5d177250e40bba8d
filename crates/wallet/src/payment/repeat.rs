//! Noticing that a new payment equals one that was made a short while ago.

use std::collections::{BTreeSet, HashSet};

use ckb_sphincs_core::Result;
use ckb_types::H256;
use ckb_types::packed::Script;

use super::backlog::Entry;
use super::{Payment, State};
use crate::store::Record;

const DAY: u64 = 24 * 3600;
/// So many of the payer's newest transactions are looked at.
const MAX_TRANSACTIONS: usize = 100;

/// An earlier payment of the same amounts to the same payees.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// Its transaction.
    pub tx_hash: H256,
    /// The time of its block, in seconds since 1970. There is none while it is in the pool.
    pub time: Option<u64>,
}

impl<Step> Payment<'_, Step> {
    /// The last equal payment of the past day that any program has made with this store.
    ///
    /// The engine takes an order that equals a reported payment for a new one. A person may not
    /// mean that, so a front end can ask.
    pub fn repeats(&self) -> Result<Option<Repeat>> {
        let run = &self.run;
        if run.plan.drafts.is_empty() || run.takes_all || run.is_cancelling {
            return Ok(None);
        }
        let chain = run.engine.view().chain;
        let is_equal = |record: &Record| run.identity.pays_as(record) && !run.frees(record);
        for record in self.recent_records()?.into_iter().filter(is_equal) {
            let status = Entry::of(run.engine, record)?.status();
            let time = match (status.state, status.block) {
                (State::Submitted, _) => None,
                (State::Committed, Some(block)) => {
                    Some(chain.headers(&[block])?[0].timestamp() / 1000)
                }
                _ => continue,
            };
            let now = chain.tip()?.timestamp() / 1000;
            let is_recent = time.is_none_or(|it| now.saturating_sub(it) < DAY);
            let tx_hash = status.tx_hash;
            return Ok(is_recent.then_some(Repeat { tx_hash, time }));
        }
        Ok(None)
    }

    /// From new to old. A final record is found only by its transaction, which the chain lists.
    fn recent_records(&self) -> Result<Vec<Record>> {
        let engine = self.run.engine;
        let mut records = engine.journal().watched()?;
        records.reverse();
        let inputs = self.run.plan.drafts.iter().flat_map(|it| it.own_inputs());
        let mut mentions = BTreeSet::new();
        for lock in HashSet::<Script>::from_iter(inputs.map(|it| it.output.lock())) {
            mentions.extend(engine.view().chain.history(&lock, MAX_TRANSACTIONS)?);
        }
        for mention in mentions.iter().rev().take(MAX_TRANSACTIONS) {
            records.extend(engine.journal().with_attempt(&mention.tx_hash)?);
        }
        Ok(records)
    }
}
