//! How a key came from its recovery phrase.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{label, short_hash};
use crate::sphincs::PublicKey;
use crate::text::Hex;

/// What it takes, beside the words and the set, to derive a key again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(flatten)]
    derivation: Derivation,
    checksum: Hex,
}

impl Derivation {
    pub(super) fn to_field(self, key: &PublicKey) -> Value {
        serde_json::json!(Stored {
            derivation: self,
            checksum: self.checksum(key),
        })
    }

    /// A damaged field is as good as none: the key itself does not depend on it.
    pub(super) fn from_field(field: Value, key: &PublicKey) -> Option<Self> {
        let stored: Stored = serde_json::from_value(field).ok()?;
        Some(stored.derivation).filter(|it| it.checksum(key) == stored.checksum)
    }

    fn checksum(self, key: &PublicKey) -> Hex {
        let flag = [u8::from(self.seed_passphrase)];
        short_hash(&[&label(key), &self.account.to_le_bytes(), &flag])
    }
}
