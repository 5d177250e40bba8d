//! Making a k-of-n address, and rebuilding its file from the chain.

use std::slice;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_types::packed::Script;

use super::Funds;
use super::target::Receiver;
use crate::cause::Cause;
use crate::checks::rehearse_shared;
use crate::code::{LockChoice, check_is_trusted, choose, prefer_trusted};

/// How far back an address's transactions are read for a spend.
const MAX_TRANSACTIONS: usize = 200_000;
const TRANSACTIONS_AT_ONCE: usize = 32;

impl Funds<'_> {
    /// Makes a k-of-n address under the all-in-one lock, once that has passed a rehearsal. Code
    /// that can be upgraded, or that is neither recorded nor permanent, is used only if `choice`
    /// names it. On mainnet the code must be quantum-safe, unless the address is in use: its file is
    /// then being made again, and is needed to spend.
    pub fn new_multisig(&self, config: Config, choice: &LockChoice) -> Result<Multisig> {
        let fits = |it: &&Deployment| it.kind() == LockKind::AllInOne && choice.allows(it);
        let registry = self.codes.registry;
        let mut recorded = Vec::from_iter(registry.distinct().into_iter().filter(fits));
        prefer_trusted(registry, &mut recorded, choice);
        let has_ours = recorded.iter().any(|it| !it.is_existing());
        let owner = Owner::AllInOne(config.clone());
        let receiver = Receiver {
            name: "a multisig".into(),
            has_named_code: choice.deployment.is_some(),
            locks: &|code| vec![code.lock(&owner)],
        };
        let chosen = choose(registry, recorded, &receiver.name).and_then(|deployment| {
            if !receiver.has_named_code && deployment.is_upgradable() {
                return Err(Cause::OnlyUpgradableLock(deployment).into());
            }
            check_is_trusted(registry, &deployment, choice)?;
            Ok(deployment)
        });
        let deployment = match chosen {
            Err(refusal) if !has_ours => {
                let released = registry.unrecorded().filter(fits).collect();
                self.find_target(released, &receiver, refusal)?
            }
            chosen => chosen?,
        };
        let lock = rehearse_shared(self.codes, &config, &deployment)?.lock;
        if let Err(refusal) = self
            .codes
            .check_may_receive(&deployment, slice::from_ref(&lock))
            && !self.is_used(&lock)?
        {
            return Err(refusal);
        }
        Ok(Multisig {
            network: self.view.network().clone(),
            lock,
            config,
        })
    }

    /// The same from keys as people gave them. Each must [pass the check](Self::check_key), unless
    /// the address that they make is in use.
    pub fn new_multisig_of(
        &self,
        required: usize,
        threshold: usize,
        keys: &[TypedKey],
        choice: &LockChoice,
    ) -> Result<Multisig> {
        let config = Config::new(
            required,
            threshold,
            keys.iter().map(|it| it.key.clone()).collect(),
        )?;
        let multisig = self.new_multisig(config, choice)?;
        for (key, number) in keys.iter().zip(1..) {
            if let Err(refusal) = self.check_key(key)
                && !self.is_used(&multisig.lock)?
            {
                return Err(refusal.about(format!("key {number}")));
            }
        }
        Ok(multisig)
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
