//! Making a k-of-n address, and rebuilding its file from the chain.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_types::packed::Script;

use super::Funds;
use super::target::Receiver;
use crate::cause::Cause;
use crate::checks::rehearse_shared;
use crate::code::{LockChoice, choose};

/// How far back an address's transactions are read for a spend.
const MAX_TRANSACTIONS: usize = 200_000;
const TRANSACTIONS_AT_ONCE: usize = 32;

impl Funds<'_> {
    /// Makes a k-of-n address under the all-in-one lock, once that has passed a rehearsal. Code
    /// that can be upgraded, or that is neither recorded nor permanent, is used only if `choice`
    /// names it.
    pub fn new_multisig(&self, config: Config, choice: &LockChoice) -> Result<Multisig> {
        let fits = |it: &&Deployment| it.kind() == LockKind::AllInOne && choice.allows(it);
        let recorded = Vec::from_iter(self.codes.registry.distinct().into_iter().filter(fits));
        let has_ours = recorded.iter().any(|it| !it.is_existing());
        let owner = Owner::AllInOne(config.clone());
        let receiver = Receiver {
            name: "a multisig".into(),
            has_named_code: choice.deployment.is_some(),
            locks: &|code| vec![code.lock(&owner)],
        };
        let chosen = choose(self.codes.registry, recorded, &receiver.name).and_then(|deployment| {
            if !receiver.has_named_code && deployment.is_upgradable() {
                return Err(Cause::OnlyUpgradableLock(deployment).into());
            }
            Ok(deployment)
        });
        let deployment = match chosen {
            Err(refusal) if !has_ours => {
                let released = self.codes.registry.unrecorded().filter(fits).collect();
                self.find_target(released, &receiver, refusal)?
            }
            chosen => chosen?,
        };
        Ok(Multisig {
            network: self.view.network().clone(),
            lock: rehearse_shared(self.codes, &config, &deployment)?.lock,
            config,
        })
    }

    /// The multisig at an address that has spent. Each spend lists all of its keys.
    pub fn multisig_at(&self, lock: &Script) -> Result<Multisig> {
        Multisig::check_lock(lock, self.codes.registry)?;
        self.view.progress("Looking for a spend from the address");
        let history = self.view.chain.history(lock, MAX_TRANSACTIONS)?;
        let hashes = Vec::from_iter(history.into_iter().map(|it| it.tx_hash));
        for hashes in hashes.chunks(TRANSACTIONS_AT_ONCE) {
            let mut found = None;
            self.view.each_transaction(hashes, |tx| {
                if found.is_none() {
                    found = Multisig::spent_in(&tx, lock, self.view.network())?;
                }
                Ok(())
            })?;
            if let Some(multisig) = found {
                return Ok(multisig);
            }
        }
        Err(Cause::MultisigNeverSpent.into())
    }
}
