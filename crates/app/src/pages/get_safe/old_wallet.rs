//! The old wallet while it is open. Its keys stay sealed until a plan is confirmed.

use std::time::{Duration, Instant};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::orders::{Migrate, Origin, Timing, Transfer, Trial};
use ckb_sphincs_wallet::payment::{Payment, Planned, Signed};
use ckb_sphincs_wallet::secp::SealedKeys;
use ckb_sphincs_wallet::{Destination, SecpAddresses, Wallet};

use crate::flow::Payer;
use crate::request::Request;
use crate::{Account, lock};

/// After that, the wallet may have addresses that its search did not see.
const LIFE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct OldWallet {
    /// The key that it moves to.
    pub account: Account,
    keys: SealedKeys,
    network: Network,
    opened: Instant,
}

/// From the old wallet to the new key's address.
pub struct Route {
    pub old: OldWallet,
    pub from: SecpAddresses,
    pub to: Destination,
    pub code: Deployment,
}

impl OldWallet {
    pub fn open(request: &Request, account: Account, keys: SealedKeys, network: Network) {
        let opened = Instant::now();
        *lock(&request.app.memory()) = Some(Self {
            account,
            keys,
            network,
            opened,
        });
    }

    /// The one that is open for this request's account.
    pub fn opened(request: &Request) -> Result<Option<Self>> {
        let account = request.account()?;
        let network = request.app.network();
        let memory = request.app.memory::<Option<Self>>();
        let mut old = lock(&memory);
        old.take_if(|it| it.opened.elapsed() > LIFE);
        let fits = |it: &Self| it.account.id == account.id && Some(&it.network) == network.as_ref();
        // The key's file can have another passphrase by now.
        Ok(old.clone().filter(fits).map(|it| Self { account, ..it }))
    }

    pub fn close(request: &Request) {
        *lock(&request.app.memory()) = None::<Self>;
    }

    pub fn addresses(&self, wallet: &Wallet) -> Result<SecpAddresses> {
        wallet.funds().sealed_addresses(&self.keys)
    }

    pub fn route(&self, wallet: &Wallet) -> Result<Route> {
        let holder = &self.account.holder;
        let code = wallet.usual_target(holder)?;
        Ok(Route {
            old: self.clone(),
            from: self.addresses(wallet)?,
            to: wallet.rehearse_absent(holder, &code)?,
            code,
        })
    }

    /// Signs with the old keys, which the new key opens.
    pub fn sign<'w>(
        &self,
        payment: Payment<'w, Planned>,
        unlocked: &[SecretKey],
    ) -> Result<Payment<'w, Signed>> {
        let keys = self.keys.open(new_key(unlocked)?)?;
        payment.sign_with(&keys.signers())
    }
}

impl Route {
    pub fn trial(&self, wallet: &Wallet, amount: u64) -> Result<Trial> {
        Ok(Trial {
            transfer: Transfer {
                from: wallet.secp_sources(&self.from.lock_args)?,
                to: self.to.clone(),
                amount,
            },
            unused: self.from.unused,
        })
    }

    pub fn everything(&self, timing: Timing) -> Migrate {
        Migrate {
            from: Origin::Secp(self.from.lock_args.clone(), self.from.reach),
            to: self.to.clone(),
            dao: Some(timing),
            code_deps: Vec::new(),
            leave: Vec::new(),
        }
    }

    /// Signs once the lock on the chain has accepted the new key itself. For the plan, a throwaway
    /// key stood in.
    pub fn sign<'w>(
        &self,
        wallet: &Wallet,
        payment: Payment<'w, Planned>,
        unlocked: &[SecretKey],
    ) -> Result<Payment<'w, Signed>> {
        wallet.rehearse(new_key(unlocked)?, &self.code)?;
        self.old.sign(payment, unlocked)
    }
}

/// How a review calls these addresses, and knows the change that goes to one of them.
pub fn payer(addresses: &SecpAddresses) -> Payer {
    let args = addresses.lock_args.iter().chain(&addresses.unused);
    Payer {
        name: "Your old wallet".into(),
        locks: args.copied().map(secp_lock).collect(),
    }
}

fn new_key(unlocked: &[SecretKey]) -> Result<&SecretKey> {
    let key = unlocked.first();
    key.ok_or_else(|| error!(Input, "the new key is not unlocked"))
}
