//! Reading what the accounts of a watch-only list hold, all in one listing.

use std::collections::{BTreeSet, HashMap, HashSet};

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::Script;

use super::history::MemosOf;
use super::{Accounts, AddressChange, Balance, Event, Funds, Holder, Holdings, Period, depth_of};
use crate::chain::Search;
use crate::code::{LockChoice, token_facts};

/// One transaction, as it concerns a list of accounts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AccountEvent {
    /// What it did for all of them together.
    pub event: Event,
    /// How many blocks hold or follow it.
    pub depth: u64,
    /// The account of each of the event's addresses.
    accounts: HashMap<Script, u32>,
}

impl AccountEvent {
    /// What it did for each address, in the order of their accounts.
    pub fn changes(&self) -> impl Iterator<Item = (u32, &AddressChange)> {
        self.event
            .addresses
            .iter()
            .map(|it| (self.accounts[&it.lock], it))
    }

    /// The account of a sender or a payee, if it is in the list.
    pub fn account_of(&self, lock: &Script) -> Option<u32> {
        self.accounts.get(lock).copied()
    }

    /// The list's other accounts among the senders to one address.
    pub fn paying_accounts(&self, part: &AddressChange) -> Vec<u32> {
        let accounts = part.senders.iter().filter_map(|it| self.account_of(it));
        BTreeSet::from_iter(accounts).into_iter().collect()
    }
}

/// One address of one account.
pub(crate) struct Spot {
    /// The account's position in the list.
    pub at: usize,
    pub owner: Owner,
    pub lock: Script,
}

impl Funds<'_> {
    /// Every address that the accounts can have funds at, under any known lock.
    pub(crate) fn spots(&self, list: &AccountList, choice: &LockChoice) -> Result<Vec<Spot>> {
        if let Some(theirs) = list.network() {
            let ours = self.view.network();
            ensure!(
                theirs == ours,
                Refused,
                "the list is for {theirs}, not {ours}"
            );
        }
        // All keys are of one set, so the same code fits them all.
        let first = Holder::Key(list.accounts()[0].key.clone());
        let deployments = first.deployments(self.codes.registry, choice)?.concat();
        let is_narrowed = choice.lock.is_some() || choice.deployment.is_some();
        let mut spots = Vec::new();
        for (at, listed) in list.accounts().iter().enumerate() {
            let holder = Holder::Key(listed.key.clone());
            let start = spots.len();
            for (owner, form) in deployments.iter().flat_map(|it| holder.places(it)) {
                let lock = form.lock(&owner);
                spots.push(Spot { at, owner, lock });
            }
            // The address that was handed out counts even if its code has no record here.
            let is_new = |lock: &Script| spots[start..].iter().all(|it| it.lock != *lock);
            if let Some(lock) = listed.lock.clone().filter(|it| !is_narrowed && is_new(it)) {
                let owner = holder.forms().into_iter().find(|owner| owner.owns(&lock));
                spots.extend(owner.map(|owner| Spot { at, owner, lock }));
            }
        }
        Ok(spots)
    }

    /// Each address of a list that has cells, with the number of its account.
    pub(crate) fn list_balances(
        &self,
        list: &AccountList,
        choice: &LockChoice,
    ) -> Result<Vec<(u32, Balance)>> {
        self.view.ensure_current()?;
        let spots = self.spots(list, choice)?;
        let all = self.holdings(spots.iter().map(|it| &it.lock))?;
        let facts = token_facts(self.view, all.left.iter().map(|(cell, _)| cell))?;
        let mut by_lock = all.by_lock();
        let held = spots
            .into_iter()
            .filter_map(|it| Some((by_lock.remove(&it.lock)?, it)));
        let held: Vec<(Holdings, Spot)> = held.collect();
        let places = held
            .iter()
            .map(|it| Place::of(it.1.lock.clone(), self.codes.registry));
        let mut places = places.collect::<Result<Vec<_>>>()?;
        self.codes.locate(&mut places);
        let balances = held
            .into_iter()
            .zip(places)
            .map(|((holdings, spot), place)| {
                let account = list.accounts()[spot.at].account;
                (account, self.balance_from(place, holdings, &facts))
            });
        Ok(balances.collect())
    }

    pub(crate) fn list_history(
        &self,
        list: &AccountList,
        choice: &LockChoice,
        period: Period,
        memos_of: &MemosOf<'_>,
    ) -> Result<Vec<AccountEvent>> {
        let tip = self.view.chain.tip()?.number();
        let spots = self.spots(list, choice)?;
        let locks = spots.iter().map(|spot| spot.lock.clone()).collect();
        let used = HashSet::<Script>::from_iter(self.view.used_among(locks, Search::exact)?);
        let used = spots.into_iter().filter(|spot| used.contains(&spot.lock));
        let accounts =
            Accounts::from_iter(used.map(|it| (it.lock, list.accounts()[it.at].account)));
        self.account_history(&accounts, tip, period, memos_of)
    }

    /// `tip` is read first, so that a block that comes meanwhile makes nothing look deeper.
    pub(crate) fn account_history(
        &self,
        accounts: &Accounts,
        tip: u64,
        period: Period,
        memos_of: &MemosOf<'_>,
    ) -> Result<Vec<AccountEvent>> {
        let attribute = |mut event: Event| {
            event.addresses.sort_by_key(|it| accounts.of(&it.lock));
            let touched = event.addresses.iter();
            let touched = touched.filter_map(|it| Some((it.lock.clone(), accounts.of(&it.lock)?)));
            AccountEvent {
                depth: depth_of(event.block, tip),
                accounts: touched.collect(),
                event,
            }
        };
        let events = self.history(accounts, period, memos_of)?;
        Ok(events.into_iter().map(attribute).collect())
    }
}
