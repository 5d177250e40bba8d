//! The wallets that people come from: secp256k1 keys under CKB's default lock.

mod curve;
mod key;
mod keystore;
mod phrase;
mod root;

use std::collections::HashSet;

use ckb_sphincs_core::signer::Signer;

pub use self::key::SecpKey;
pub use self::keystore::Keystore;
pub use self::root::SecpRoot;

/// A search ends after this many unused addresses in a row. Neuron leaves up to 23.
pub const DEFAULT_GAP: usize = 100;
/// The widest gap that can be asked for.
pub const MAX_GAP: usize = 100_000;

/// The master key, and each derived key whose address has a history.
pub struct SecpKeys(pub(crate) Vec<SecpKey>);

impl SecpKeys {
    /// The args of their locks, the master's first.
    pub fn lock_args(&self) -> Vec<[u8; 20]> {
        self.0.iter().map(SecpKey::lock_arg).collect()
    }

    /// The lock args of the first change address of `root` that is not among them. None for a
    /// wallet of one key.
    pub fn unused_change(&self, root: &SecpRoot) -> Option<[u8; 20]> {
        if !root.has_own_chain_code() {
            return None;
        }
        let used = HashSet::<[u8; 20]>::from_iter(self.lock_args());
        let mut change = root.branch(1).map(|key| key.lock_arg());
        change.find(|args| !used.contains(args))
    }

    /// All of them, to sign a payment with.
    pub fn signers(&self) -> Vec<&dyn Signer> {
        self.0.iter().map(|key| key as _).collect()
    }
}
