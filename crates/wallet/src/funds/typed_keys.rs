//! Funds never come to depend on a key in which a typo would go unnoticed.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::sphincs::PublicKey;
use ckb_sphincs_core::system::secp_lock;
use ckb_types::packed::Script;

use super::{Funds, Holder};
use crate::cause::Cause;
use crate::chain::Search;
use crate::checks::{Destination, Destinations};
use crate::code::LockChoice;

/// With no node, refuses every key that has no checksum.
pub fn check_checksum(has_checksum: bool) -> Result<()> {
    if has_checksum {
        Ok(())
    } else {
        Err(Cause::NoChecksum.into())
    }
}

impl Funds<'_> {
    /// Whether a key has a checksum, or one of its addresses has been used. A mistyped key has no
    /// past.
    pub fn is_vouched_for(&self, typed: &TypedKey) -> Result<bool> {
        Ok(typed.has_checksum || self.is_in_use(&typed.key)?)
    }

    /// Refuses a key that is to receive, unless it [is vouched for](Self::is_vouched_for).
    pub fn check_key(&self, typed: &TypedKey) -> Result<()> {
        check_checksum(self.is_vouched_for(typed)?)
    }

    /// The same for the keys of a list that is to get addresses.
    pub fn check_keys_of(&self, list: &AccountList) -> Result<()> {
        for listed in list.accounts() {
            check_checksum(listed.is_checked || self.is_in_use(&listed.key)?)
                .map_err(|cause| cause.about(format!("account {}", listed.account)))?;
        }
        Ok(())
    }

    /// The secp256k1 lock with these args, which have no checksum either, if it has been used.
    pub fn secp_destination(&self, lock_arg: [u8; 20]) -> Result<Destination> {
        let lock = secp_lock(lock_arg);
        if !self.is_used(&lock)? {
            return Err(Cause::UnusedLockArg.into());
        }
        Destinations::new(self.codes, false).check(lock)
    }

    pub(super) fn is_used(&self, lock: &Script) -> Result<bool> {
        let answers = self.view.chain.are_used(&[Search::exact(lock)])?;
        Ok(answers.contains(&true))
    }

    fn is_in_use(&self, key: &PublicKey) -> Result<bool> {
        let used = self.used_locks(&Holder::Key(key.clone()), &LockChoice::default())?;
        Ok(!used.is_empty())
    }
}
