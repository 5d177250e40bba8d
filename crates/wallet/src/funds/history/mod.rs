//! What came to a holder and went, transaction by transaction.

mod event;
mod movement;
mod period;
mod reading;

use std::collections::BTreeSet;
use std::ops::Range;

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::{Byte32, Script};

pub use self::event::{AddressChange, Event, EventKind, Paid, TokenChange};
use self::movement::Movement;
pub(super) use self::movement::token_changes;
pub use self::period::Period;
pub(crate) use self::period::month_number;
use self::reading::{Reader, Touched};
use super::{Accounts, Funds, Holder, dao};
use crate::chain::{Mention, Search};
use crate::code::{LockChoice, token_facts};

pub(super) const MAX_TRANSACTIONS: usize = 200_000;

/// Looks up the memos that are kept for a transaction.
pub(crate) type MemosOf<'a> = dyn Fn(&Byte32) -> Result<Memos> + 'a;

impl Funds<'_> {
    /// Every address of a holder that has ever had a cell, under any known lock.
    pub fn used_locks(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Script>> {
        let locks = self.possible_locks(holder, choice)?;
        self.view.used_among(locks, Search::exact)
    }

    /// The addresses that a holder's history is of: those, and what was time-locked for it.
    pub fn history_locks(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Script>> {
        let possible = self.possible_locks(holder, choice)?;
        if let Holder::Vault(vault) = holder {
            return Ok(vec![vault.lock().clone()]);
        }
        let mut locks = self.view.used_among(possible.clone(), Search::exact)?;
        locks.extend(self.own_delegated_ever(&possible)?);
        Ok(locks)
    }

    /// Every address of a holder, used or not. A vault's spends show at its owner's too.
    pub fn possible_locks(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Script>> {
        let deployments = holder.deployments(self.codes.registry, choice)?.concat();
        if let Holder::Vault(vault) = holder {
            return Ok(vec![vault.lock().clone(), vault.owner_lock().clone()]);
        }
        let locks = deployments.into_iter().flat_map(|it| holder.locks(it));
        Ok(locks.collect())
    }

    /// The committed transactions of some addresses, taken together, from old to new.
    pub(crate) fn history(
        &self,
        accounts: &Accounts,
        period: Period,
        memos_of: &MemosOf<'_>,
    ) -> Result<Vec<Event>> {
        self.view.ensure_current()?;
        self.view.progress("Reading the history");
        let mentions = self.mentions(accounts)?;
        let listed = mentions.iter().map(|it| it.tx_hash.clone());
        let reader = Reader::new(self.view, accounts, listed);
        self.events(accounts, mentions, reader, period, memos_of)
    }

    /// Some of the newest transactions, by their positions from the newest, and from new to old. It
    /// reads no others.
    pub(crate) fn recent_history(
        &self,
        locks: &[Script],
        positions: Range<usize>,
        memos_of: &MemosOf<'_>,
    ) -> Result<Vec<Event>> {
        self.view.ensure_current()?;
        let limit = positions.end.min(MAX_TRANSACTIONS);
        let mut mentions = BTreeSet::new();
        for lock in locks {
            mentions.extend(self.view.chain.history(lock, limit)?);
        }
        let newest = mentions.into_iter().rev().take(limit);
        let mentions = newest.skip(positions.start).collect();
        let accounts = locks.iter().map(|lock| (lock.clone(), 0)).collect();
        let reader = Reader::with_no_list(self.view, &accounts);
        let mut events = self.events(&accounts, mentions, reader, Period::ALL, memos_of)?;
        events.reverse();
        Ok(events)
    }

    fn events(
        &self,
        accounts: &Accounts,
        mentions: BTreeSet<Mention>,
        reader: Reader,
        period: Period,
        memos_of: &MemosOf<'_>,
    ) -> Result<Vec<Event>> {
        let blocks: Vec<u64> = mentions.iter().map(|it| it.block).collect();
        let headers = self.view.chain.headers(&blocks)?;
        let times = headers.into_iter().map(|header| header.timestamp() / 1000);
        let mut mentions = Vec::from_iter(mentions.into_iter().zip(times));
        mentions.retain(|(_, time)| period.contains(*time));
        let listed = Vec::from_iter(mentions.iter().map(|it| it.0.clone()));
        self.view.chain.confirm(&listed)?;

        let hashes = Vec::from_iter(mentions.iter().map(|it| it.0.tx_hash.clone()));
        let transactions = reader.read(&hashes)?;
        // Of other people's cells, only what the holder paid for is worth a look-up.
        let is_own = |cell: &Cell| accounts.has(&cell.output.lock());
        let cells = transactions
            .iter()
            .flat_map(|it| it.outputs.iter().chain(&it.inputs));
        let spends = transactions
            .iter()
            .filter(|it| it.inputs.iter().any(is_own));
        let paid = spends.flat_map(|it| &it.outputs).filter(|it| !is_own(it));
        let facts = token_facts(self.view, cells.filter(|it| is_own(it)).chain(paid))?;

        let mut events = Vec::new();
        for ((mention, time), tx) in mentions.into_iter().zip(&transactions) {
            // A search by prefix finds other addresses too.
            if !tx.inputs.iter().chain(&tx.outputs).any(is_own) {
                continue;
            }
            let movement = Movement::new(tx, accounts, &facts);
            let side = movement.side();
            let kind = movement.kind(&side);
            let mut memos = Memos::new();
            let mut payees = Vec::new();
            let mut fee = None;
            // A holder whose cell is topped up has an input too, and has paid nobody.
            if kind != EventKind::Received {
                payees = movement.payees();
                memos = memos_of(&mention.tx_hash)?;
                if movement.is_sole_payer() {
                    fee = self.fee_of(tx)?;
                }
            }
            events.push(Event {
                tx_hash: mention.tx_hash.into(),
                block: mention.block,
                time,
                kind,
                change: side.change(),
                tokens: side.tokens(&facts),
                fee,
                senders: movement.senders(),
                payees,
                payments: movement.payments(memos),
                addresses: movement.addresses(),
            });
        }
        Ok(events)
    }

    /// Up to one block, as the addresses are listed one after the other while the chain grows.
    pub(super) fn mentions(&self, accounts: &Accounts) -> Result<BTreeSet<Mention>> {
        let tip = self.tip()?;
        let chain = self.view.chain;
        let limit = MAX_TRANSACTIONS + 1;
        let found = match accounts {
            Accounts::Deposits(list) => chain.history_under(&list.prefix(), limit)?,
            Accounts::Each(all) => chain.histories(&Vec::from_iter(all.keys().cloned()), limit)?,
        };
        ensure!(
            found.len() <= MAX_TRANSACTIONS,
            Refused,
            "there are over {MAX_TRANSACTIONS} transactions"
        );
        let mut mentions = BTreeSet::from_iter(found);
        mentions.retain(|it| it.block <= tip);
        Ok(mentions)
    }

    fn fee_of(&self, tx: &Touched) -> Result<Option<u64>> {
        let earned = dao::earnings(&tx.inputs, &self.dao_facts(&tx.inputs)?)?;
        let available = total(&tx.inputs).saturating_add(earned);
        Ok(available.checked_sub(total(&tx.outputs)))
    }
}
