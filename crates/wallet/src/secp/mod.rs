//! The wallets that people come from: secp256k1 keys, and the files and phrases that hold them.

mod curve;
mod key;
mod keystore;
mod phrase;
mod root;
mod sealed;

use std::collections::HashSet;
use std::fmt;

use ckb_sphincs_core::signer::Signer;

pub use self::key::SecpKey;
pub use self::keystore::Keystore;
pub use self::root::{SecpAccount, SecpRoot};
pub use self::sealed::SealedKeys;

/// A search ends after this many unused addresses in a row. Neuron leaves up to 23.
pub const DEFAULT_GAP: usize = 100;
/// The widest gap that can be asked for.
pub const MAX_GAP: usize = 100_000;

/// The master key, and each derived key that has a history.
pub struct SecpKeys {
    pub(crate) keys: Vec<SecpKey>,
    pub(crate) reach: Reach,
}

/// How far the search for a wallet's keys went. Nothing is known of what lies beyond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// How many accounts were looked at. A key with no chain code has none.
    pub accounts: usize,
    /// How many unused addresses in a row ended a list.
    pub gap: usize,
}

impl Reach {
    /// What lies beyond, to complete "not searched".
    pub fn beyond(&self) -> String {
        match self.accounts.checked_sub(1) {
            None => "the other addresses of this key's wallet, as the key has no chain code".into(),
            Some(last) => format!(
                "addresses past a gap of {}, accounts after m/44'/309'/{last}', and other \
                 derivation paths",
                self.gap
            ),
        }
    }
}

impl fmt::Display for Reach {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.accounts.checked_sub(1) {
            None => out.write_str(
                "only this one key was searched: it has no chain code, so the other addresses of \
                 its wallet are unknown",
            ),
            Some(last) => write!(
                out,
                "the search covered accounts 0 to {last}, with a gap of {}",
                self.gap
            ),
        }
    }
}

impl SecpKeys {
    /// The args of their locks, the master's first.
    pub fn lock_args(&self) -> Vec<[u8; 20]> {
        self.keys.iter().map(SecpKey::lock_arg).collect()
    }

    /// How far the search for them went.
    pub fn reach(&self) -> Reach {
        self.reach
    }

    /// The lock args of the first change address of `root` that is not among them. None for a
    /// wallet of one key.
    pub fn unused_change(&self, root: &SecpRoot) -> Option<[u8; 20]> {
        self.unused_changes(root).next().map(|key| key.lock_arg())
    }

    fn unused_changes(&self, root: &SecpRoot) -> impl Iterator<Item = SecpKey> + use<> {
        let used = HashSet::<[u8; 20]>::from_iter(self.lock_args());
        let change = root.has_own_chain_code().then(|| root.branch(1));
        let change = change.into_iter().flatten();
        change.filter(move |key| !used.contains(&key.lock_arg()))
    }

    /// All of them, to sign a payment with.
    pub fn signers(&self) -> Vec<&dyn Signer> {
        self.keys.iter().map(|key| key as _).collect()
    }
}
