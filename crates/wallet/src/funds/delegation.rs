//! Finding the cells that are delegated to a holder, and the accounts that spend them.

use std::collections::{BTreeSet, HashMap, HashSet};

use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::lock::delegate::{Args, Form, lock_hash};
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::since::MEDIAN_BLOCKS;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::packed::{CellDep, Script};

use super::history::MAX_TRANSACTIONS;
use super::{Due, Funds, Sources};
use crate::chain::Search;
use crate::view::Listed;

/// Every form but that of deposit addresses, of which there can be millions.
const NAMED_FORMS: [Form; 3] = [Form::Vault, Form::TimeLocked, Form::TimeLockedVault];

/// The live cells under one delegate address.
pub(crate) struct Delegation {
    pub lock: Script,
    pub args: Args,
    pub cells: Vec<Cell>,
}

impl Delegation {
    /// None unless `lock` is a delegate address.
    pub fn of(lock: Script, cells: Vec<Cell>) -> Option<Self> {
        let args = delegated::args_of(&lock)?;
        Some(Self { lock, args, cells })
    }
}

impl Funds<'_> {
    /// Exactly these delegate addresses, each opened by the account of `owner` that it names. Give
    /// only those that have cells. Their payer is the owner, who gets the change.
    pub fn delegated_sources(
        &self,
        owner: &Sources,
        locks: impl IntoIterator<Item = Script>,
    ) -> Result<Sources> {
        let openers = by_hash(owner.accounts());
        let mut code = None;
        let mut accounts = Vec::new();
        for lock in locks {
            let args = delegated::args_of(&lock);
            let opener = args.and_then(|args| openers.get(&args.owner));
            let opener = opener
                .ok_or_else(|| error!(Refused, "the address is not delegated to this holder"))?;
            let dep = match &code {
                Some(dep) => dep,
                None => code.insert(self.delegate_dep(&lock)?),
            };
            accounts.push(Account::delegated(lock, dep.clone(), opener)?);
        }
        let mut sources = Sources::of(accounts);
        // Addresses come and go with their cells, and the owner's shows all their spends.
        sources.every_lock.clear();
        sources.aliases = owner.aliases.clone();
        Ok(sources)
    }

    /// The code that a spend from this delegate address needs.
    pub(crate) fn delegate_dep(&self, lock: &Script) -> Result<CellDep> {
        let code = self.codes.registry.delegate_code();
        let cell = self.codes.code_for(&code, std::slice::from_ref(lock))?;
        Ok(cell.as_dep())
    }

    /// Gives `sources` the delegated cells that count among its own funds.
    pub(super) fn add_own_delegated(&self, sources: &mut Sources) -> Result<()> {
        let signing = sources.accounts.clone();
        let openers = by_hash(&signing);
        let mut found = self.delegated_to(&Vec::from_iter(sources.locks().cloned()))?;
        let owners = HashSet::<[u8; 32]>::from_iter(found.iter().map(|it| it.args.owner));
        let is_owner = |lock: &&Script| owners.contains(&lock_hash(lock));
        sources.delegators = sources.locks().filter(is_owner).cloned().collect();

        found.retain(|it| delegated::is_own_funds(&it.args));
        let Some(first) = found.first() else {
            return Ok(());
        };
        // A stranger's gift under code that is not on the chain must not stop a payment.
        let code = self.codes.registry.delegate_code();
        let users = std::slice::from_ref(&first.lock);
        let code = self.codes.find_code(&code, users).ok().flatten();
        let dates = self.dates_of(&found)?;
        for (Delegation { lock, args, .. }, due) in found.into_iter().zip(dates) {
            match (due, &code) {
                (Some(due), _) => sources.not_due.push((lock, due)),
                (None, None) => sources.out_of_reach.push(lock),
                (None, Some(code)) => {
                    let account = Account::delegated(lock, code.as_dep(), openers[&args.owner])?;
                    sources.accounts.push(account);
                }
            }
        }
        Ok(())
    }

    /// The vaults and time-locked payments whose owner is one of these locks. Anyone can make one.
    pub(crate) fn delegated_to(&self, owners: &[Script]) -> Result<Vec<Delegation>> {
        self.delegations(named_prefixes(owners))
    }

    /// One listing for the cells under `locks`, and for what is delegated to `owners`.
    pub(super) fn list_with_delegated(
        &self,
        locks: &[Script],
        owners: &[Script],
    ) -> Result<Listed> {
        let delegated = named_prefixes(owners).flat_map(|it| self.searches_for(&it));
        let searches = locks.iter().map(Search::exact).chain(delegated);
        self.view.list_ahead(searches.collect())
    }

    /// Everyone's.
    pub(super) fn all_delegated(&self) -> Result<Vec<Delegation>> {
        self.delegations(NAMED_FORMS.iter().map(|form| form.prefix().to_vec()))
    }

    /// The delegate addresses that have ever had a cell which counts among the own funds of one of
    /// these locks.
    pub(super) fn own_delegated_ever(&self, owners: &[Script]) -> Result<Vec<Script>> {
        let starts = named_prefixes(owners)
            .flat_map(|it| self.searches_for(&it))
            .map(|it| it.lock);
        let mut locks = BTreeSet::new();
        for start in self.view.used_among(starts.collect(), Search::prefix)? {
            let mentions = self
                .view
                .chain
                .history_under(&start, MAX_TRANSACTIONS + 1)?;
            ensure!(
                mentions.len() <= MAX_TRANSACTIONS,
                Refused,
                "there are over {MAX_TRANSACTIONS} transactions"
            );
            let hashes = Vec::from_iter(mentions.into_iter().map(|it| it.tx_hash));
            let is_own = |lock: &Script| {
                Search::prefix(&start).matches(lock)
                    && delegated::args_of(lock).is_some_and(|it| delegated::is_own_funds(&it))
            };
            self.view.each_transaction(&hashes, |tx| {
                locks.extend(tx.outputs().into_iter().map(|it| it.lock()).filter(is_own));
                Ok(())
            })?;
        }
        Ok(locks.into_iter().collect())
    }

    /// The delegate addresses that have cells, and whose args start in one of these ways.
    pub(crate) fn delegations(
        &self,
        prefixes: impl Iterator<Item = Vec<u8>>,
    ) -> Result<Vec<Delegation>> {
        let searches = Vec::from_iter(prefixes.flat_map(|it| self.searches_for(&it)));
        let mut found = Vec::<Delegation>::new();
        let mut positions = HashMap::new();
        for listed in self.view.cells(&searches)? {
            let lock = listed.cell.output.lock();
            let is_sought = searches.iter().any(|search| search.matches(&lock));
            let Some(args) = delegated::args_of(&lock).filter(|_| is_sought) else {
                continue;
            };
            let at = *positions.entry(lock.clone()).or_insert(found.len());
            if at == found.len() {
                let cells = Vec::new();
                found.push(Delegation { lock, args, cells });
            }
            found[at].cells.push(listed.cell);
        }
        Ok(found)
    }

    /// For each address, its date, unless it has none or that has come.
    pub(crate) fn dates_of(&self, found: &[Delegation]) -> Result<Vec<Option<Due>>> {
        let dated = found.iter();
        let dated = dated.filter_map(|it| Some((&it.cells[0], it.args.not_before?.since())));
        let mut waits = self.waits(&Vec::from_iter(dated))?.into_iter();
        let wait = |it: &Delegation| it.args.not_before.and_then(|_| waits.next().flatten());
        Ok(found.iter().map(wait).collect())
    }

    /// Those of `owners` that have ever had a cell at a deposit address.
    pub(crate) fn with_deposit_addresses(&self, owners: &[Script]) -> Result<Vec<Script>> {
        let searches = |lock| self.searches_for(&Form::Deposit.prefix_of(&lock_hash(lock)));
        let all = Vec::from_iter(owners.iter().flat_map(searches));
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let used = self.view.chain.are_used(&all)?;
        let used = owners.iter().zip(used.chunks(all.len() / owners.len()));
        let used = used.filter(|(_, used)| used.contains(&true));
        Ok(used.map(|(lock, _)| lock.clone()).collect())
    }

    fn searches_for(&self, prefix: &[u8]) -> Vec<Search> {
        let code = self.codes.registry.delegate_code();
        let locks = code.forms().map(|form| form.lock_with_args(prefix));
        locks.map(|lock| Search::prefix(&lock)).collect()
    }

    /// Gives `facts` a block that shows the date of each cell whose `since` may be needed for
    /// something else: for a claim from the DAO, or for an heir's delay.
    pub(crate) fn add_blocks_for_dates(&self, cells: &[Cell], facts: &mut Facts) -> Result<()> {
        let mut recent = None;
        for cell in cells {
            let Some(args) = delegated::args_of(&cell.output.lock()) else {
                continue;
            };
            let is_claim = matches!(Asset::of(cell, facts), Asset::Withdrawal { .. });
            let date = args.not_before.filter(|_| is_claim || args.heir.is_some());
            let Some(date) = date.filter(|it| facts.block_showing(cell, *it).is_none()) else {
                continue;
            };
            if recent.is_none() {
                let tip = self.tip()?;
                let numbers = Vec::from_iter(tip.saturating_sub(MEDIAN_BLOCKS as u64)..=tip);
                recent = Some(self.view.chain.headers(&numbers)?);
            }
            // The oldest is the least likely to be undone.
            if let Some(block) = recent.iter().flatten().find(|it| date.is_shown_by(it)) {
                facts.add_deposit_block(block);
            }
        }
        Ok(())
    }
}

/// How the args of those forms start, for each of these owners.
fn named_prefixes(owners: &[Script]) -> impl Iterator<Item = Vec<u8>> {
    let hashes = owners.iter().map(lock_hash);
    hashes.flat_map(|hash| NAMED_FORMS.map(|form| form.prefix_of(&hash)))
}

/// The accounts that can open delegated cells, by the names that those have for them.
pub(crate) fn by_hash(accounts: &[Account]) -> HashMap<[u8; 32], &Account> {
    let signing = accounts.iter().filter(|it| it.opener().is_none());
    signing.map(|it| (lock_hash(it.lock()), it)).collect()
}
