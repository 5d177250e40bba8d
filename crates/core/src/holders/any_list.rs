//! A list of accounts of either kind.

use crate::Result;
use crate::account_list::AccountList;
use crate::deposit_list::{DepositList, FORMAT, reformatted};

/// What a file of accounts holds.
#[derive(Clone, Debug)]
pub enum AnyList {
    /// The keys of one phrase, each of which signs for itself.
    Keys(AccountList),
    /// Deposit addresses, for all of which one owner signs.
    Deposits(Box<DepositList>),
}

impl AnyList {
    /// Whether a file that starts with these bytes is for [`DepositList::read`]. Any other is for
    /// [`parse_keys`](Self::parse_keys).
    pub fn is_of_deposits(start: &[u8]) -> bool {
        String::from_utf8_lossy(start).contains(FORMAT)
    }

    /// Reads the whole text of a list of keys.
    pub fn parse_keys(text: &str) -> Result<Self> {
        if text.contains(FORMAT) {
            return Err(reformatted());
        }
        AccountList::parse(text).map(Self::Keys)
    }
}

impl From<DepositList> for AnyList {
    fn from(list: DepositList) -> Self {
        Self::Deposits(Box::new(list))
    }
}
