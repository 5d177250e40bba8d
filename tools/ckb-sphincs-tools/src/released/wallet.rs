//! Moving funds on a chain, with the checks that keep them from being lost or stranded.
//!
//! A [`Wallet`] plans a [`Draft`], the caller signs it, [`Wallet::check`] runs it locally, and
//! [`Wallet::submit`] sends it and waits for its block. Funds can only be sent to a
//! [`Destination`], and each way of getting one checks it.

use std::sync::Arc;
use std::time::Duration;

pub use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_node::{MemoryStore, SystemClock};
use ckb_sphincs_wallet::Sources;
use ckb_sphincs_wallet::orders::{self, CellOwner, Order};
pub use ckb_sphincs_wallet::payment::Verified as Checked;
pub use ckb_sphincs_wallet::{Destination, Holdings, LockCode, Reason};
use ckb_types::packed::{CellDep, OutPoint, Script};

use super::Result;
use super::bridge::Bridge;
use super::chain::{Chain, ChainInfo};
use super::tx::{Account, Cell, Draft, Fees, Network, Owner};

/// Plans, checks and sends transactions on one chain. It holds no keys, and keeps nothing on disk.
pub struct Wallet<'c> {
    /// How fees are chosen.
    pub fees: Fees,
    /// How long to wait for a block. The default is 10 minutes.
    pub patience: Duration,
    chain: &'c dyn Chain,
    info: ChainInfo,
    deployments: Vec<Deployment>,
}

/// The transactions that empty an address, and what stays behind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// As many as the size limit needs. They do not depend on each other.
    pub drafts: Vec<Draft>,
    /// The cells that none of them spends.
    pub left: Vec<(Cell, Reason)>,
}

impl<'c> Wallet<'c> {
    /// Asks the chain who it is. On mainnet and testnet, Nervos's deployment is known from the
    /// start.
    pub fn new(chain: &'c dyn Chain) -> Result<Self> {
        Ok(Self {
            fees: Fees::default(),
            patience: Duration::from_secs(600),
            info: chain.info()?,
            deployments: Vec::new(),
            chain,
        })
    }

    /// Made for each call. Kept in a field, it would borrow the chain until it is dropped, where
    /// programs rely on the borrow ending at the wallet's last use.
    #[allow(
        clippy::arc_with_non_send_sync,
        reason = "a released chain need not be Sync"
    )]
    fn inner(&self) -> Result<ckb_sphincs_wallet::Wallet<'_>> {
        let (chain, info) = (self.chain, &self.info);
        let chain = Arc::new(Bridge { chain, info });
        let mut inner =
            ckb_sphincs_wallet::Wallet::new(chain, MemoryStore::default(), SystemClock::new())?;
        (inner.fees, inner.patience) = (self.fees, self.patience);
        for deployment in &self.deployments {
            inner.registry_mut().insert(deployment.clone());
        }
        Ok(inner)
    }

    fn draft(&self, order: &dyn Order) -> Result<Draft> {
        Ok(Draft(self.inner()?.plan(order)?.drafts.remove(0)))
    }

    /// The chain's identity.
    pub fn network(&self) -> &Network {
        &self.info.network
    }

    /// Makes a deployment known, once its code is live and has passed a rehearsal with a
    /// throwaway key.
    pub fn add_deployment(&mut self, deployment: Deployment) -> Result<()> {
        self.inner()?.record_deployment(&deployment)?;
        self.deployments.push(deployment);
        Ok(())
    }

    /// The account of a secp256k1 key, from its [`lock_arg`](crate::keyfile::SecpKey::lock_arg).
    pub fn secp_account(&self, lock_arg: [u8; 20]) -> Result<Account> {
        Ok(self.inner()?.funds().secp_account(lock_arg)?)
    }

    /// The account of `owner` under a deployment whose code is live.
    pub fn account(&self, owner: Owner, deployment: &Deployment) -> Result<Account> {
        Ok(self.inner()?.funds().account(owner, deployment)?)
    }

    /// Someone's lock as a destination. Refuses one that is known to strand funds, and unless
    /// `allow_unknown`, one that is not known at all.
    pub fn destination(&self, lock: Script, allow_unknown: bool) -> Result<Destination> {
        Ok(self.inner()?.destination(lock, allow_unknown)?)
    }

    /// The lock of `key` under `deployment`, once the deployed code has accepted its signature
    /// and refused wrong ones.
    pub fn rehearse(&self, key: &SecretKey, deployment: &Deployment) -> Result<Destination> {
        Ok(self.inner()?.rehearse(key, deployment)?)
    }

    /// The same for a k-of-n configuration, with throwaway keys of the same sets.
    pub fn rehearse_shared(&self, config: &Config, deployment: &Deployment) -> Result<Destination> {
        Ok(self.inner()?.rehearse_shared(config, deployment)?)
    }

    /// The cells under these locks, as the node lists them.
    pub fn holdings<'a>(&self, locks: impl IntoIterator<Item = &'a Script>) -> Result<Holdings> {
        Ok(self.inner()?.holdings(locks)?)
    }

    /// Pays `amount` shannons from plain cells, with change back to the largest one's lock.
    pub fn transfer(&self, from: &[Account], to: &Destination, amount: u64) -> Result<Draft> {
        let (from, to) = (Sources::of(from.to_vec()), to.clone());
        self.draft(&orders::Transfer { from, to, amount })
    }

    /// Moves all plain CKB of `from`.
    pub fn sweep(&self, from: &[Account], to: &Destination) -> Result<Sweep> {
        let (from, to) = (Sources::of(from.to_vec()), to.clone());
        let plan = self.inner()?.plan(&orders::Sweep { from, to })?;
        Ok(Sweep {
            drafts: plan.drafts.into_iter().map(Draft).collect(),
            left: plan.left,
        })
    }

    /// Moves one cell under another lock, with its type script and data unchanged. A type script's
    /// code is looked for in `type_deps`, then in the transaction that made the cell.
    pub fn convert(
        &self,
        cell: &OutPoint,
        from: &Account,
        to: &Destination,
        type_deps: &[CellDep],
    ) -> Result<Draft> {
        self.draft(&orders::Convert {
            cell: cell.clone(),
            from: CellOwner::Sources(Sources::of(vec![from.clone()])),
            to: to.clone(),
            type_deps: type_deps.to_vec(),
        })
    }

    /// Puts `code` into output 0, once it has passed a rehearsal with a throwaway key. The cell
    /// belongs to `payer`, or if `permanent`, to nobody.
    pub fn deploy(&self, payer: &Account, code: &LockCode, permanent: bool) -> Result<Draft> {
        self.draft(&orders::Deploy {
            payer: Sources::of(vec![payer.clone()]),
            code: code.clone(),
            permanent,
            again: true,
        })
    }

    /// Checks a fully signed draft's size and fee, and runs its scripts with the chain's code.
    pub fn check(&self, draft: &Draft) -> Result<Checked> {
        Ok(self.inner()?.verify(&draft.0)?)
    }

    /// Sends a transaction and returns the number of its block once it is committed.
    ///
    /// It sends nothing if the pool is spending an input, and can safely be called again. After
    /// an error of kind [`Unsettled`](crate::ErrorKind::Unsettled) the transaction may still
    /// commit, whatever error a later call gives: submit the same one again, and plan no other.
    pub fn submit(&self, checked: &Checked) -> Result<u64> {
        Ok(self.inner()?.send_unrecorded(checked)?)
    }
}
