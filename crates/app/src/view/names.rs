//! What the user calls addresses.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_wallet::{LockChoice, Wallet};
use ckb_types::packed::Script;

use crate::app::App;

/// The names of the user's accounts and contacts, by their locks.
#[derive(Default)]
pub struct Names {
    names: HashMap<Script, String>,
    /// The addresses of the user's own keys.
    own: HashSet<String>,
}

impl Names {
    pub fn of(app: &App, wallet: &Wallet) -> Result<Self> {
        let mut names = HashMap::from([(permanent_lock(), "Nobody, for ever".into())]);
        // Those of another network have no lock here.
        for contact in app.folder.settings()?.contacts {
            let lock = wallet.network().parse_address(&contact.address);
            names.extend(lock.map(|lock| (lock, contact.name)));
        }
        let any = LockChoice::default();
        let mut own = HashSet::new();
        for account in app.folder.accounts()? {
            let locks = match account.vault() {
                Some(vault) => Ok(vec![vault.lock().clone()]),
                None => wallet.funds().possible_locks(&account.holder, &any),
            };
            for lock in locks.into_iter().flatten() {
                if account.key.is_some() {
                    own.extend(wallet.network().address(&lock));
                }
                names.insert(lock, account.name.clone());
            }
        }
        Ok(Self { names, own })
    }

    pub fn add(&mut self, locks: impl IntoIterator<Item = Script>, name: &str) {
        self.names
            .extend(locks.into_iter().map(|lock| (lock, name.into())));
    }

    pub fn get(&self, lock: &Script) -> Option<&str> {
        self.names.get(lock).map(String::as_str)
    }

    pub fn is_own(&self, address: &str) -> bool {
        self.own.contains(address)
    }
}
