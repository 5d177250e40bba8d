//! Making a vault, finding one on the chain, and spending from it as its owner.

use std::collections::HashMap;

use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::lock::delegate::{Form, lock_hash};
use ckb_sphincs_core::owner::{Account, Owner};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::text::bare;
use ckb_sphincs_core::vault::{self, Vault};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::packed::Script;

use super::delegation::{Delegation, by_hash};
use super::{Funds, Holder, Role, Sources, VaultStatus};
use crate::cause::Cause;
use crate::checks::{Destination, Destinations, check_fit, check_principal_offline};
use crate::code::LockChoice;

/// A holder's addresses, by the names that delegated cells have for them.
pub(super) type Names = HashMap<[u8; 32], (Owner, Script)>;

impl Funds<'_> {
    /// A vault of `owner`, once the code of all three locks has been found and has passed a
    /// rehearsal. Nothing is sent.
    pub fn new_vault(
        &self,
        owner: &Holder,
        choice: &LockChoice,
        heir: Script,
        delay: Delay,
    ) -> Result<Vault> {
        let own = self.receiving(owner, choice)?;
        let about_owner = self.codes.check_principal(&own.place.lock);
        about_owner.map_err(|cause| cause.about("the owner"))?;
        let about_heir = self.codes.check_principal(&heir);
        about_heir.map_err(|cause| cause.about("the heir"))?;
        let code = self.codes.delegate_target()?;
        Vault::new(own.network, &code, (own.owner, own.place.lock), heir, delay)
    }

    /// The same for the owner's [usual](crate::Wallet::usual_target) address.
    pub fn new_usual_vault(&self, owner: &Holder, heir: Script, delay: Delay) -> Result<Vault> {
        owner.with_usual_choice(|choice| self.new_vault(owner, choice, heir.clone(), delay))
    }

    /// The vaults with cells that name `holder` as their owner or their heir.
    pub fn vaults(&self, holder: &Holder) -> Result<Vec<VaultStatus>> {
        self.view.ensure_current()?;
        self.vaults_among(&self.all_vaults()?, &self.names_of(holder)?)
    }

    /// One of those that it owns: the only one, or that whose [id](vault::id_of) starts so. It can
    /// be emptied, and receives nothing.
    pub fn find_vault(&self, owner: &Holder, id: Option<&str>) -> Result<Vault> {
        self.view.ensure_current()?;
        let start = bare(id.unwrap_or_default()).to_ascii_lowercase();
        let start = format!("0x{}", start.trim_start_matches("0x"));
        let names = self.names_of(owner)?;
        let locks = Vec::from_iter(names.values().map(|(_, lock)| lock.clone()));
        let mut found = self.delegated_to(&locks)?;
        found.retain(|it| {
            delegated::has_other_heir(&it.args) && vault::id_of(&it.lock).starts_with(&start)
        });
        if found.len() > 1 {
            let ids = found.iter().map(|it| vault::id_of(&it.lock));
            return Err(Cause::SeveralVaults(ids.collect()).into());
        }
        let none = || error!(Funds, "no such vault of this owner has a cell");
        let Delegation { lock, args, .. } = found.pop().ok_or_else(none)?;
        Vault::found(
            self.view.network().clone(),
            lock,
            names[&args.owner].clone(),
        )
    }

    /// Everyone's vaults. Args start with the owner, so an heir has no shorter way to find theirs.
    /// Deposit addresses start otherwise, and are never read.
    pub(crate) fn all_vaults(&self) -> Result<Vec<Delegation>> {
        self.view.progress("Looking for vaults");
        let forms = [Form::Vault, Form::TimeLockedVault];
        self.delegations(forms.iter().map(|form| form.prefix().to_vec()))
    }

    pub(super) fn vaults_among(
        &self,
        found: &[Delegation],
        names: &Names,
    ) -> Result<Vec<VaultStatus>> {
        let with_role = |it: &Delegation| {
            let heir = it
                .args
                .heir
                .filter(|_| delegated::has_other_heir(&it.args))?;
            if names.contains_key(&it.args.owner) {
                return Some(Role::Owner);
            }
            names.contains_key(&heir.lock_hash).then_some(Role::Heir)
        };
        let theirs = found
            .iter()
            .filter_map(|it| Some((it, Some(with_role(it)?))));
        self.vault_statuses(&Vec::from_iter(theirs))
    }

    pub(super) fn names_of(&self, holder: &Holder) -> Result<Names> {
        let any = LockChoice::default();
        let deployments = holder.deployments(self.codes.registry, &any)?.concat();
        let places = deployments.into_iter().flat_map(|it| holder.places(it));
        let named = places.map(|(owner, code)| {
            let lock = code.lock(&owner);
            (lock_hash(&lock), (owner, lock))
        });
        Ok(named.collect())
    }

    /// The vault's address alone. Its owner's cells only open it, and pay for nothing.
    pub(super) fn vault_sources(&self, vault: &Vault, owner: &Sources) -> Result<Sources> {
        let lock = vault.lock();
        let openers = by_hash(owner.accounts());
        let opener = openers.get(&lock_hash(vault.owner_lock()));
        let opener =
            opener.ok_or_else(|| error!(Refused, "the code of the owner's lock was not found"))?;
        let account = Account::delegated(lock.clone(), self.delegate_dep(lock)?, opener)?;
        Ok(Sources::of(vec![if vault.is_found() {
            account
        } else {
            account.keeping_change()
        }]))
    }

    /// The vault as a place to move funds to.
    pub(crate) fn vault_destination(&self, vault: &Vault) -> Result<Destination> {
        check_may_receive_at(vault, self.codes.registry, |it| {
            self.codes.check_principal(it)
        })?;
        self.codes.delegate_target()?;
        let mut to = Destinations::new(self.codes, false).check(vault.lock().clone())?;
        to.owner = Some(vault.owner_lock().clone());
        Ok(to)
    }
}

/// The vault's address by the records alone.
pub(super) fn place_unchecked(vault: &Vault, registry: &Registry) -> Result<Place> {
    check_may_receive_at(vault, registry, |it| check_principal_offline(registry, it))?;
    Place::of(vault.lock().clone(), registry)
}

/// A file can be anyone's, so its owner and heir are held to the rules again.
fn check_may_receive_at(
    vault: &Vault,
    registry: &Registry,
    check_principal: impl Fn(&Script) -> Result<()>,
) -> Result<()> {
    let heir = vault.heir_lock().ok_or(Cause::VaultOnlyFound)?;
    let (theirs, ours) = (vault.network(), registry.network());
    ensure!(
        theirs == ours,
        Refused,
        "the vault is for {theirs}, not {ours}"
    );
    check_principal(vault.owner_lock()).map_err(|cause| cause.about("the vault's owner"))?;
    check_principal(heir).map_err(|cause| cause.about("the vault's heir"))?;
    let code = registry.code_of(vault.owner_lock());
    code.map_or(Ok(()), |code| check_fit(vault.owner(), &code))
}
