//! How a key came from its recovery phrase.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{label, short_hash};
use crate::sphincs::PublicKey;
use crate::text::Hex;

/// What it takes, beside the words and the set, to derive a key again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Derivation {
    /// The key's number.
    pub account: u32,
    /// Whether the words were under a seed passphrase.
    pub seed_passphrase: bool,
}

/// It has a checksum of its own, as the first release would refuse the file's if that covered it.
#[derive(Serialize, Deserialize)]
struct Stored {
    account: u32,
    checksum: Hex,
    seed_passphrase: bool,
}

impl Derivation {
    pub(super) fn to_field(self, key: &PublicKey) -> Value {
        serde_json::json!(Stored {
            account: self.account,
            checksum: self.checksum(key),
            seed_passphrase: self.seed_passphrase,
        })
    }

    /// A damaged field is as good as none: the key itself does not depend on it.
    pub(super) fn from_field(field: Value, key: &PublicKey) -> Option<Self> {
        let stored: Stored = serde_json::from_value(field).ok()?;
        let account = stored.account;
        let seed_passphrase = stored.seed_passphrase;
        let derivation = Self {
            account,
            seed_passphrase,
        };
        Some(derivation).filter(|it| it.checksum(key) == stored.checksum)
    }

    fn checksum(self, key: &PublicKey) -> Hex {
        let flag = [u8::from(self.seed_passphrase)];
        short_hash(&[&label(key), &self.account.to_le_bytes(), &flag])
    }
}
