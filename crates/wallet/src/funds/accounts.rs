//! Which account an address is of.

use std::collections::HashMap;

use ckb_sphincs_core::deposit_list::DepositList;
use ckb_types::packed::Script;

/// Some addresses, each with the number of its account.
pub(crate) enum Accounts<'a> {
    Each(HashMap<Script, u32>),
    /// There can be millions, so they are told by their args and found by their prefix.
    Deposits(&'a DepositList),
}

impl Accounts<'_> {
    pub fn of(&self, lock: &Script) -> Option<u32> {
        match self {
            Self::Each(accounts) => accounts.get(lock).copied(),
            Self::Deposits(list) => list.account_of(lock),
        }
    }

    pub fn has(&self, lock: &Script) -> bool {
        self.of(lock).is_some()
    }
}

impl FromIterator<(Script, u32)> for Accounts<'_> {
    fn from_iter<T: IntoIterator<Item = (Script, u32)>>(accounts: T) -> Self {
        Self::Each(accounts.into_iter().collect())
    }
}
