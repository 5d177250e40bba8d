//! The address that a holder hands out, with a node or without one.

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::provenance::Keeping;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::review::Place;
use ckb_sphincs_core::{Error, ErrorKind, Result};
use ckb_types::prelude::*;

use super::vaults::place_unchecked;
use super::{Funds, Holder};
use crate::cause::Cause;
use crate::checks::Destinations;
use crate::code::{LockChoice, check_is_trusted, check_may_receive};

/// The address at which a holder receives.
#[derive(Clone, Debug)]
pub struct Receiving {
    /// The chain that it is on.
    pub network: Network,
    /// The keys behind its args.
    pub owner: Owner,
    /// The address, and what is known of its code.
    pub place: Place,
}

impl Receiving {
    /// Gives each key of a list its address under the same lock. The keys must be of this one's set.
    pub fn give_addresses_to(&self, list: &mut AccountList) {
        let fits = |owner: &Owner| LockKind::of(owner) == LockKind::of(&self.owner);
        list.set_addresses(self.network.clone(), |key| {
            let owner = Owner::forms_of(key).into_iter().find(fits);
            let args = owner.expect("the keys are of the same set").args();
            self.place.lock.clone().as_builder().args(args).build()
        });
    }
}

impl Funds<'_> {
    /// The holder's address, once its lock's code has been found and has passed a rehearsal.
    pub fn receiving(&self, holder: &Holder, choice: &LockChoice) -> Result<Receiving> {
        let deployment = self.target(holder, choice)?;
        let to = match holder {
            Holder::Vault(vault) => self.vault_destination(vault)?,
            _ => Destinations::new(self.codes, false).check(holder.lock(&deployment))?,
        };
        Ok(Receiving {
            network: self.view.network().clone(),
            owner: holder.owners(&deployment).remove(0),
            place: self.codes.place(to.lock)?,
        })
    }

    /// The same under the [usual](crate::Wallet::usual_target) lock.
    pub fn usual_receiving(&self, holder: &Holder) -> Result<Receiving> {
        holder.with_usual_choice(|choice| self.receiving(holder, choice))
    }
}

impl Holder {
    /// The network on which the holder's address may be shown although a wallet could not be opened.
    ///
    /// A multisig's or a vault's file has its address, so a signer with no node can check it. A key's
    /// address depends on the chain, and is given with no node only if the user names the network.
    pub fn network_despite(&self, failure: &Error) -> Option<&Network> {
        let (_, network) = self.named_lock()?;
        (failure.kind() == ErrorKind::Node).then_some(network)
    }

    /// The holder's address by the records alone. Nothing shows that its lock's code is live.
    pub fn receiving_unchecked(
        &self,
        registry: &Registry,
        choice: &LockChoice,
    ) -> Result<Receiving> {
        let receiving = self.by_records(registry, choice)?;
        if let Some(code) = &receiving.place.code {
            check_is_trusted(registry, &code.deployment, choice)?;
        }
        check_may_receive(&receiving.place, registry)?;
        Ok(receiving)
    }

    /// Refuses to show an address of the holder that could be taken for one to receive at, and on
    /// mainnet is not safe for that.
    ///
    /// A multisig's file states its address, which its signers check on machines with no node. So
    /// that one is shown where nothing at all is known of its code.
    pub fn check_may_show(&self, place: &Place, registry: &Registry) -> Result<()> {
        let is_unheard_of = place.code.as_ref().is_some_and(|code| {
            code.keeping == Keeping::Unchecked && code.deployment.out_point().is_null()
        });
        match self {
            Self::Vault(vault) if vault.is_found() => Err(Cause::VaultOnlyFound.into()),
            Self::Multisig(_) | Self::Vault(_) if is_unheard_of => Ok(()),
            _ => check_may_receive(place, registry),
        }
    }

    fn by_records(&self, registry: &Registry, choice: &LockChoice) -> Result<Receiving> {
        self.check_network(registry.network())?;
        let (owner, lock) = match self {
            Self::Multisig(multisig) => {
                Multisig::check_lock(&multisig.lock, registry)?;
                (
                    Owner::AllInOne(multisig.config.clone()),
                    multisig.lock.clone(),
                )
            }
            Self::Vault(vault) => (
                vault.owner().clone(),
                place_unchecked(vault, registry)?.lock,
            ),
            Self::Key(_) => {
                let deployment = self.target(registry, choice)?;
                (self.owners(&deployment).remove(0), self.lock(&deployment))
            }
        };
        Ok(Receiving {
            network: registry.network().clone(),
            owner,
            place: Place::of(lock, registry)?,
        })
    }

    /// With no node, a multisig's address, or a key's under each recorded lock and current release.
    /// Only those that pass [`check_may_show`](Self::check_may_show) are to be shown.
    pub fn usual_places(&self, registry: &Registry) -> Result<Vec<Place>> {
        let any = LockChoice::default();
        if self.named_lock().is_some() {
            return Ok(vec![self.by_records(registry, &any)?.place]);
        }
        let [mut recorded, mut released] = self.deployments(registry, &any)?;
        recorded.retain(|it| !it.is_upgradable());
        released.retain(|it| registry.standing(it) == Some(Standing::Current));
        let locks = recorded.iter().chain(&released).map(|it| self.lock(it));
        locks.map(|lock| Place::of(lock, registry)).collect()
    }
}
