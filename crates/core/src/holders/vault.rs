//! The file that describes a vault: an address that its owner can always spend, and its heir once a
//! cell has not moved for a delay.

use ckb_jsonrpc_types as json;
use ckb_types::H256;
use ckb_types::packed::Script;
use ckb_types::prelude::*;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::address::Network;
use crate::delay::Delay;
use crate::delegated;
use crate::deployment::Deployment;
use crate::format::Format;
use crate::lock::delegate::{Args, Heir, lock_hash};
use crate::owner::Owner;
use crate::text::to_hex;
use crate::tx_file::{StoredOwner, TxFile};
use crate::{Result, ensure, error};

/// A vault and its owner's keys.
///
/// Anyone can make a vault for any owner, with themselves as heir. So one that was only
/// [found](Self::found) on the chain can be emptied, and must receive nothing.
#[derive(Clone, Debug)]
pub struct Vault {
    network: Network,
    lock: Script,
    heir: Heir,
    owner: Owner,
    owner_lock: Script,
    /// Known only if the user gave it.
    heir_lock: Option<Script>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    genesis_hash: H256,
    owner: StoredOwner,
    owner_address: String,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Origin {
    Given {
        address: String,
        heir_address: String,
        delay_epochs: u16,
    },
    /// It has no address, which someone could copy and pay.
    Found { found: json::Script },
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-vault";
}

impl Vault {
    /// The vault under `code`, the delegate lock. The same terms always give the same address.
    pub fn new(
        network: Network,
        code: &Deployment,
        (owner, owner_lock): (Owner, Script),
        heir_lock: Script,
        delay: Delay,
    ) -> Result<Self> {
        let lock = code.lock_with_args(&args_for(&owner_lock, &heir_lock, delay).to_bytes());
        Ok(Self {
            heir_lock: Some(heir_lock),
            ..Self::found(network, lock, (owner, owner_lock))?
        })
    }

    /// The vault at `lock`, whose heir and delay are only what the chain says.
    pub fn found(
        network: Network,
        lock: Script,
        (owner, owner_lock): (Owner, Script),
    ) -> Result<Self> {
        let args = delegated::args_of(&lock);
        let (args, heir) = (args.and_then(|args| Some((args, args.heir?))))
            .ok_or_else(|| error!(Refused, "the address is not a vault's"))?;
        ensure!(
            args.owner == lock_hash(&owner_lock) && owner.owns(&owner_lock),
            Refused,
            "these keys are not the vault's owner"
        );
        ensure!(
            delegated::has_other_heir(&args),
            Input,
            "the heir is the owner: give the heir's own address"
        );
        Ok(Self {
            network,
            lock,
            heir,
            owner,
            owner_lock,
            heir_lock: None,
        })
    }

    /// The chain that it is on.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Its lock script.
    pub fn lock(&self) -> &Script {
        &self.lock
    }

    /// The keys that can always spend it.
    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    /// Their own address, a cell of which opens it.
    pub fn owner_lock(&self) -> &Script {
        &self.owner_lock
    }

    /// The heir's address, unless the vault was only found.
    pub fn heir_lock(&self) -> Option<&Script> {
        self.heir_lock.as_ref()
    }

    /// How long a cell must lie before the heir can spend it.
    pub fn delay(&self) -> Delay {
        Delay(self.heir.delay)
    }

    /// Whether its heir and delay were never given by the user.
    pub fn is_found(&self) -> bool {
        self.heir_lock.is_none()
    }

    /// Lets the signers of `file` spend from this vault, and unless it was only found, pay into it.
    pub fn allow_in(&self, file: &mut TxFile) -> Result<()> {
        let (ours, theirs) = (&self.network, &file.network);
        ensure!(
            ours == theirs,
            Refused,
            "the vault is for {ours}, and the transaction for {theirs}"
        );
        file.draft.allow_delegated(|lock| *lock == self.lock);
        if !self.is_found() {
            file.draft.confirm_vault(&self.lock);
        }
        Ok(())
    }

    /// The file's text.
    pub fn to_text(&self) -> Result<Zeroizing<String>> {
        let origin = match &self.heir_lock {
            Some(heir) => Origin::Given {
                address: self.network.address(&self.lock)?,
                heir_address: self.network.address(heir)?,
                delay_epochs: self.heir.delay,
            },
            None => Origin::Found {
                found: self.lock.clone().into(),
            },
        };
        let stored = Stored {
            genesis_hash: self.network.0.clone(),
            owner: StoredOwner::new(&self.owner)?,
            owner_address: self.network.address(&self.owner_lock)?,
            origin,
        };
        Ok(stored.to_text())
    }

    /// Reads a file, and checks that its owner, heir and delay give its address.
    pub fn parse(text: &str) -> Result<Self> {
        let stored = Stored::from_text(text)?;
        let network = Network(stored.genesis_hash);
        let owner_lock = network.parse_address(&stored.owner_address)?;
        let (lock, heir_lock) = match stored.origin {
            Origin::Found { found } => (found.into(), None),
            Origin::Given {
                address,
                heir_address,
                delay_epochs,
            } => {
                let lock = network.parse_address(&address)?;
                let heir_lock = network.parse_address(&heir_address)?;
                let args = args_for(&owner_lock, &heir_lock, Delay(delay_epochs));
                ensure!(
                    lock.args().raw_data() == args.to_bytes(),
                    File,
                    "was edited: its owner, heir and delay do not give its address"
                );
                (lock, Some(heir_lock))
            }
        };
        let vault = Self::found(network, lock, (stored.owner.parse()?, owner_lock));
        let vault = vault.map_err(|cause| error!(File, "was edited: {cause}"))?;
        Ok(Self { heir_lock, ..vault })
    }
}

/// A vault's short name, which unlike its address cannot be paid.
pub fn id_of(lock: &Script) -> String {
    to_hex(&lock.calc_script_hash().as_slice()[..8])
}

fn args_for(owner: &Script, heir: &Script, delay: Delay) -> Args {
    let heir = Heir {
        lock_hash: lock_hash(heir),
        delay: delay.0,
    };
    Args {
        heir: Some(heir),
        ..Args::deposit(lock_hash(owner), 0)
    }
}
