//! A holder's balances together with what is delegated to it.

use std::collections::HashSet;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::lock::delegate::lock_hash;
use ckb_sphincs_core::vault::Vault;
use ckb_types::packed::Script;

use super::delegation::Delegation;
use super::{Balance, Funds, Holder, MissingCell, Reason, Role, VaultStatus};
use crate::code::LockChoice;

/// Stands for the address of a vault that was only found, so that nobody copies it.
const NOT_SHOWN: &str = "(no address is shown, as this vault was only found)";

/// What some addresses hold, and what else their holder should know.
#[derive(Default)]
pub(crate) struct Overview {
    pub balances: Vec<Balance>,
    pub vaults: Vec<VaultStatus>,
    pub missing_cells: Vec<MissingCell>,
}

impl From<Vec<Balance>> for Overview {
    fn from(balances: Vec<Balance>) -> Self {
        Self {
            balances,
            ..Self::default()
        }
    }
}

impl Funds<'_> {
    /// The holder's usual address under each recorded deployment, and every other address of the
    /// holder that has cells: under any released lock, in any form. With neither, the usual address
    /// under each released lock that is on the chain for ever. An empty address is left out unless
    /// it could be given out. What is time-locked for the holder comes last.
    pub fn balances(&self, holder: &Holder, choice: &LockChoice) -> Result<Vec<Balance>> {
        Ok(self.overview(holder, choice)?.balances)
    }

    pub(crate) fn overview(&self, holder: &Holder, choice: &LockChoice) -> Result<Overview> {
        if let Holder::Vault(vault) = holder {
            holder.check_network(self.view.network())?;
            return self.vault_overview(vault);
        }
        self.view.ensure_current()?;
        let locks = self.possible_locks(holder, choice)?;
        let listed = self.list_with_delegated(&locks, &locks)?;
        let funds = self.knowing(&listed);
        let mut overview = Overview::from(funds.signing_balances(holder, choice)?);
        let mut found = funds.delegated_to(&locks)?;
        if found.is_empty() {
            return Ok(overview);
        }
        overview.vaults = self.vaults_among(&found, &self.names_of(holder)?)?;
        let owners = HashSet::<[u8; 32]>::from_iter(found.iter().map(|it| it.args.owner));
        found.retain(|it| delegated::is_own_funds(&it.args));
        let has_plain = |lock: &Script| {
            let own = overview.balances.iter().find(|it| it.place.lock == *lock);
            own.is_some_and(|it| it.holdings.cells().any(Cell::is_plain))
        };
        let mut shut = HashSet::new();
        for lock in locks.iter().filter(|it| !has_plain(it)) {
            if owners.contains(&lock_hash(lock)) {
                shut.insert(lock_hash(lock));
                overview.missing_cells.push(MissingCell {
                    role: Role::Owner,
                    address: self.view.network().address(lock)?,
                });
            }
        }
        let dates = self.dates_of(&found)?;
        let holdings = funds.holdings(found.iter().map(|it| &it.lock))?;
        for (Delegation { lock, args, .. }, due) in found.into_iter().zip(dates) {
            let mut own = holdings.under(&lock);
            let is_shut = shut.contains(&args.owner).then_some(Reason::NoOwnerCell);
            if let Some(reason) = due.map(Reason::NotDue).or(is_shut) {
                own.hold_back(reason);
            }
            let balance = self.balance_with(self.codes.place(lock)?, own)?;
            overview.balances.push(balance);
        }
        Ok(overview)
    }

    /// Any address, with its dates if it is a vault's.
    pub(crate) fn overview_of(&self, lock: &Script) -> Result<Overview> {
        let balance = self.balance_of(lock.clone())?;
        let cells = balance.holdings.cells().cloned().collect();
        let found = Delegation::of(lock.clone(), cells);
        let found = found.filter(|it| delegated::has_other_heir(&it.args));
        Ok(Overview {
            vaults: self.vault_statuses(&Vec::from_iter(found.iter().map(|it| (it, None))))?,
            ..vec![balance].into()
        })
    }

    fn vault_overview(&self, vault: &Vault) -> Result<Overview> {
        let mut overview = self.overview_of(vault.lock())?;
        overview.missing_cells = self.missing_cells(vault)?;
        let balance = overview.balances.remove(0);
        let (mut place, mut holdings) = (balance.place, balance.holdings);
        let mut missing = overview.missing_cells.iter();
        if missing.any(|it| it.role == Role::Owner) {
            holdings.hold_back(Reason::NoOwnerCell);
        }
        if vault.is_found() {
            place.address = NOT_SHOWN.into();
            overview.vaults[0].role = Some(Role::Owner);
        }
        overview.balances.push(self.balance_with(place, holdings)?);
        Ok(overview)
    }
}
