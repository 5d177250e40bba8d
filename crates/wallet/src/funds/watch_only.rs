//! Reading what the accounts of a watch-only list hold, all in one listing.

use std::collections::HashMap;

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::Script;

use super::{Balance, Funds, Holder, Holdings};
use crate::chain::Search;
use crate::code::{LockChoice, token_facts};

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
            let (holder, start) = (Holder::Key(listed.key.clone()), spots.len());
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
        let spots = self.spots(list, choice)?;
        let all = self.holdings(spots.iter().map(|it| &it.lock))?;
        let facts = token_facts(self.view, all.left.iter().map(|(cell, _)| cell))?;
        let mut by_lock = HashMap::<Script, Holdings>::new();
        for cell in all.spendable {
            by_lock
                .entry(cell.output.lock())
                .or_default()
                .spendable
                .push(cell);
        }
        for left in all.left {
            by_lock
                .entry(left.0.output.lock())
                .or_default()
                .left
                .push(left);
        }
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

    /// Each address of a list that has ever had a cell, with the number of its account.
    pub fn list_used_locks(
        &self,
        list: &AccountList,
        choice: &LockChoice,
    ) -> Result<Vec<(u32, Script)>> {
        let spots = self.spots(list, choice)?;
        let searches: Vec<Search> = spots.iter().map(|it| Search::exact(&it.lock)).collect();
        let used = spots.into_iter().zip(self.view.chain.are_used(&searches)?);
        let used = used.filter(|it| it.1).map(|it| it.0);
        Ok(used
            .map(|it| (list.accounts()[it.at].account, it.lock))
            .collect())
    }
}
