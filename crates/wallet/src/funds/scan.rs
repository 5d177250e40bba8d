//! Finding the keys of a recovery phrase that have been used. A phrase records neither its set nor
//! its accounts.

use ckb_sphincs_core::delegated::is_own_funds;
use ckb_sphincs_core::phrase::{MAX_ACCOUNTS, Phrase};
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, Watcher};
use ckb_sphincs_core::{Result, ensure};

use super::delegation::Delegation;
use super::{Balance, Funds, Holder, VaultStatus};
use crate::chain::Search;
use crate::code::LockChoice;

/// A search ends after this many unused accounts in a row.
pub const DEFAULT_ACCOUNT_GAP: u32 = 20;
/// The same for a limited-use set, each of whose keys takes seconds or minutes to make.
pub const LIMITED_USE_ACCOUNT_GAP: u32 = 2;

/// A key of the phrase that has a history.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Find {
    /// The key, which names its set.
    pub public_key: PublicKey,
    /// Its number.
    pub account: u32,
    /// Each of its addresses that has ever had a cell, and what is time-locked for it.
    pub balances: Vec<Balance>,
    /// The vaults that name it as their owner or their heir.
    pub vaults: Vec<VaultStatus>,
}

impl Funds<'_> {
    /// Tries the accounts of each set under every known lock, in every form.
    /// With no `gap`, each set has its default. `watcher` hears of the progress of slow keys.
    pub fn scan(
        &self,
        phrase: &Phrase,
        sets: &[ParamSet],
        gap: Option<u32>,
        watcher: &Watcher,
    ) -> Result<Vec<Find>> {
        self.view.ensure_current()?;
        // A key that has had no cell of its own can still be named by one.
        let delegated = self.all_delegated()?;
        let mut finds = Vec::new();
        for (done, &set) in sets.iter().enumerate() {
            self.view
                .progress(&format!("Trying {set} ({} of {})", done + 1, sets.len()));
            let gap = gap.unwrap_or(if set.is_limited_use() {
                LIMITED_USE_ACCOUNT_GAP
            } else {
                DEFAULT_ACCOUNT_GAP
            });
            let mut tried = 0;
            let mut end = gap;
            while tried < end {
                ensure!(
                    end <= MAX_ACCOUNTS,
                    Refused,
                    "a scan ends at {MAX_ACCOUNTS} accounts"
                );
                let derive = |account| {
                    let key = phrase.derive_watched(set, account, watcher)?;
                    Ok((account, key.public_key().clone()))
                };
                let keys = (tried..end).map(derive).collect::<Result<_>>()?;
                let found = self.finds_among(keys, &delegated)?;
                tried = end;
                end = found.last().map_or(end, |it| it.account + 1 + gap);
                finds.extend(found);
            }
        }
        Ok(finds)
    }

    /// Asks about all these accounts together.
    fn finds_among(
        &self,
        keys: Vec<(u32, PublicKey)>,
        delegated: &[Delegation],
    ) -> Result<Vec<Find>> {
        let any = LockChoice::default();
        let locks_of =
            |(_, key): &(u32, PublicKey)| self.possible_locks(&Holder::Key(key.clone()), &any);
        let locks = keys.iter().map(locks_of).collect::<Result<Vec<_>>>()?;
        let used = self.view.used_among(locks.concat(), Search::exact)?;
        let mut held = self.holdings(&used)?.by_lock();
        let mut finds = Vec::new();
        for ((account, public_key), locks) in keys.into_iter().zip(locks) {
            let mut balances = Vec::new();
            for lock in locks.into_iter().filter(|it| used.contains(it)) {
                let holdings = held.remove(&lock).unwrap_or_default();
                balances.push(self.balance_with(self.codes.place(lock)?, holdings)?);
            }
            let names = self.names_of(&Holder::Key(public_key.clone()))?;
            let own = delegated.iter().filter(|it| is_own_funds(&it.args));
            for found in own.filter(|it| names.contains_key(&it.args.owner)) {
                balances.push(self.balance_of(found.lock.clone())?);
            }
            let vaults = self.vaults_among(delegated, &names)?;
            if !balances.is_empty() || !vaults.is_empty() {
                finds.push(Find {
                    public_key,
                    account,
                    balances,
                    vaults,
                });
            }
        }
        Ok(finds)
    }
}
