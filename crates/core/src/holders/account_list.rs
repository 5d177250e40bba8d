//! The watch-only list of a phrase's accounts. It holds no secret.

use std::collections::HashSet;

use ckb_types::H256;
use ckb_types::packed::Script;
use serde::{Deserialize, Serialize};

use crate::address::Network;
use crate::format::Format;
use crate::owner::Owner;
use crate::phrase::Phrase;
use crate::public_key::TypedKey;
use crate::sphincs::{ParamSet, PublicKey, Watcher};
use crate::text::count;
use crate::{Result, ensure, error, public_key};

/// The most accounts in a list.
pub const MAX_ACCOUNTS: u32 = 100_000;
/// The same for a limited-use set, whose keys take up to a minute each.
pub const MAX_LIMITED_USE_ACCOUNTS: u32 = 10;
/// The most bytes in a file.
pub const MAX_FILE_LEN: u64 = 64 << 20;

/// Some accounts of one phrase and one set. There is at least one.
#[derive(Clone, Debug)]
pub struct AccountList {
    network: Option<Network>,
    accounts: Vec<Listed>,
}

/// One account.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listed {
    /// Its number.
    pub account: u32,
    /// Its key.
    pub key: PublicKey,
    /// The lock of the address to hand out, once the list has addresses.
    pub lock: Option<Script>,
    /// Whether a typo in its key would have been noticed, by a checksum or by its address.
    pub is_checked: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(skip_serializing_if = "Option::is_none")]
    genesis_hash: Option<H256>,
    accounts: Vec<StoredAccount>,
}

#[derive(Serialize, Deserialize)]
struct StoredAccount {
    account: u32,
    public_key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-accounts";
}

impl AccountList {
    /// Refuses a number of accounts that a list of `set` cannot have.
    pub fn check_len(set: ParamSet, len: u32) -> Result<()> {
        let most = if set.is_limited_use() {
            MAX_LIMITED_USE_ACCOUNTS
        } else {
            MAX_ACCOUNTS
        };
        ensure!(
            (1..=most).contains(&len),
            Input,
            "a list of {set} has from 1 to {} accounts",
            count(most.into())
        );
        Ok(())
    }

    /// Derives `len` accounts from number `first` on.
    pub fn derive(
        phrase: &Phrase,
        set: ParamSet,
        first: u32,
        len: u32,
        watcher: &Watcher,
    ) -> Result<Self> {
        Self::check_len(set, len)?;
        let mut list = Self {
            network: None,
            accounts: vec![Listed::derive(phrase, set, first, watcher)?],
        };
        list.extend(phrase, len - 1, watcher).map(|()| list)
    }

    /// Derives `more` accounts after the last. They have no addresses yet.
    pub fn extend(&mut self, phrase: &Phrase, more: u32, watcher: &Watcher) -> Result<()> {
        let last = &self.accounts[self.accounts.len() - 1];
        let set = last.key.set();
        let start = last.account;
        Self::check_len(set, more.saturating_add(self.accounts.len() as u32))?;
        let end = start.checked_add(more);
        let end = end.ok_or_else(|| error!(Input, "the last account is {}", u32::MAX))?;
        for before in start..end {
            self.accounts
                .push(Listed::derive(phrase, set, before + 1, watcher)?);
        }
        Ok(())
    }

    /// The chain that its addresses are for, if it has any.
    pub fn network(&self) -> Option<&Network> {
        self.network.as_ref()
    }

    /// The accounts.
    pub fn accounts(&self) -> &[Listed] {
        &self.accounts
    }

    /// Gives each account an address. The caller vouches that `lock_of` gives spendable ones.
    pub fn set_addresses(&mut self, network: Network, lock_of: impl Fn(&PublicKey) -> Script) {
        self.network = Some(network);
        for listed in &mut self.accounts {
            listed.lock = Some(lock_of(&listed.key));
        }
    }

    /// The file's text.
    pub fn to_text(&self) -> Result<String> {
        let stored = |listed: &Listed| {
            let address = self.network.as_ref().zip(listed.lock.as_ref());
            Ok(StoredAccount {
                account: listed.account,
                public_key: public_key::encode(&listed.key),
                address: address.map(|(it, lock)| it.address(lock)).transpose()?,
            })
        };
        let stored = Stored {
            genesis_hash: self.network.clone().map(|it| it.0),
            accounts: self.accounts.iter().map(stored).collect::<Result<_>>()?,
        };
        Ok(stored.to_text().to_string())
    }

    /// Reads a file, and checks that each address has the args of its key.
    pub fn parse(text: &str) -> Result<Self> {
        let stored = Stored::from_text(text)?;
        let network = stored.genesis_hash.map(Network);
        let len = stored.accounts.len();
        ensure!(
            (1..=MAX_ACCOUNTS as usize).contains(&len),
            File,
            "must have from 1 to {} accounts",
            count(MAX_ACCOUNTS.into())
        );
        let mut accounts = Vec::<Listed>::new();
        let mut seen = HashSet::new();
        for entry in &stored.accounts {
            let listed = entry.parse(network.as_ref());
            let listed = listed.map_err(|it| it.about(format!("account {}", entry.account)))?;
            let is_alike = (accounts.first()).is_none_or(|it| it.key.set() == listed.key.set());
            ensure!(
                is_alike && seen.insert(listed.key.clone()),
                File,
                "was edited: the key of account {} is a repeat, or of another set",
                entry.account
            );
            accounts.push(listed);
        }
        Ok(Self { network, accounts })
    }
}

impl Listed {
    fn derive(phrase: &Phrase, set: ParamSet, account: u32, watcher: &Watcher) -> Result<Self> {
        let secret = phrase.derive_watched(set, account, watcher)?;
        let key = secret.public_key().clone();
        Ok(Self {
            account,
            key,
            lock: None,
            is_checked: true,
        })
    }
}

impl StoredAccount {
    fn parse(&self, network: Option<&Network>) -> Result<Listed> {
        let TypedKey { key, has_checksum } = self.public_key.parse()?;
        let address = network.zip(self.address.as_ref());
        let lock = address.map(|(it, text)| it.parse_address(text));
        let lock = lock.transpose()?;
        let is_own = |lock: &Script| Owner::forms_of(&key).iter().any(|it| it.owns(lock));
        ensure!(
            lock.is_some() == self.address.is_some() && lock.as_ref().is_none_or(is_own),
            File,
            "was edited: its key does not give its address"
        );
        Ok(Listed {
            account: self.account,
            is_checked: has_checksum || lock.is_some(),
            key,
            lock,
        })
    }
}
