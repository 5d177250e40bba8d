//! What the user calls addresses.

use std::collections::HashMap;

use ckb_sphincs_core::Result;
use ckb_sphincs_wallet::{LockChoice, Wallet};
use ckb_types::packed::Script;

use crate::app::App;

/// The names of the user's accounts and contacts, by their locks.
#[derive(Default)]
pub struct Names(HashMap<Script, String>);

impl Names {
    pub fn of(app: &App, wallet: &Wallet) -> Result<Self> {
        let mut names = HashMap::new();
        // Those of another network have no lock here.
        for contact in app.folder.settings()?.contacts {
            let lock = wallet.network().parse_address(&contact.address);
            names.extend(lock.map(|lock| (lock, contact.name)));
        }
        let any = LockChoice::default();
        for account in app.folder.accounts()? {
            let locks = match account.vault() {
                Some(vault) => Ok(vec![vault.lock().clone()]),
                None => wallet.funds().possible_locks(&account.holder, &any),
            };
            let locks = locks.into_iter().flatten();
            names.extend(locks.map(|lock| (lock, account.name.clone())));
        }
        Ok(Self(names))
    }

    pub fn add(&mut self, locks: impl IntoIterator<Item = Script>, name: &str) {
        self.0
            .extend(locks.into_iter().map(|lock| (lock, name.into())));
    }

    pub fn get(&self, lock: &Script) -> Option<&str> {
        self.0.get(lock).map(String::as_str)
    }
}
