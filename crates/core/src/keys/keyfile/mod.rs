//! Key files, as text.

mod cipher;
mod derivation;
mod legacy;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use zeroize::Zeroizing;

use self::cipher::Encryption;
pub use self::derivation::Derivation;
use crate::Result;
use crate::format::{Envelope, Format, parse_json};
use crate::sphincs::{self, PublicKey, SecretKey, Watcher};
use crate::text::{Hex, parse_hex, printable, to_hex};
use crate::{ensure, error};

/// A SPHINCS+ key file. Its public key can be read without the passphrase.
#[derive(Clone)]
pub struct KeyFile {
    public_key: PublicKey,
    encryption: Option<Encryption>,
    secret: Hex,
    derivation: Option<Derivation>,
    /// The top of a limited-use key's tree, if it hashes to the key's root.
    tree: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    set: String,
    public_key: Hex,
    encryption: Option<Encryption>,
    secret_key: Hex,
    checksum: Hex,
    // Any value is taken for these two, so that damage to them does not lose the key.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    derivation: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    tree: Value,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-key";
    const NEWEST: u64 = 2;
    const ROOM: usize = 72 << 10;

    fn version(&self) -> u64 {
        1 + u64::from(
            self.set
                .parse()
                .is_ok_and(sphincs::ParamSet::is_limited_use),
        )
    }
}

impl KeyFile {
    /// Wraps a key, encrypted if there is a passphrase.
    pub fn new(key: &SecretKey, passphrase: Option<&str>) -> Result<Self> {
        let public_key = key.public_key().clone();
        let (encryption, secret) = match passphrase {
            None => (None, Hex(key.to_bytes())),
            Some(passphrase) => {
                Self::check_passphrase(passphrase)?;
                let encryption = Encryption::generate()?;
                let secret = encryption.seal(passphrase, &key.to_bytes(), &label(&public_key))?;
                (Some(encryption), Hex::new(secret))
            }
        };
        Ok(Self {
            public_key,
            encryption,
            secret,
            derivation: None,
            tree: key.stored_tree(),
        })
    }

    /// Refuses what cannot be a new file's passphrase.
    pub fn check_passphrase(passphrase: &str) -> Result<()> {
        ensure!(!passphrase.is_empty(), Input, "the passphrase is empty");
        Ok(())
    }

    /// The same file, with a note of how its key came from a phrase.
    pub fn with_derivation(self, derivation: Option<Derivation>) -> Self {
        Self { derivation, ..self }
    }

    /// How the key came from its phrase, if the file says.
    pub fn derivation(&self) -> Option<Derivation> {
        self.derivation
    }

    /// Whether the key's stored tree is missing or damaged. Unlocking then builds it again, which
    /// takes as long as making the key did.
    pub fn lacks_tree(&self) -> bool {
        self.public_key.set().is_limited_use() && self.tree.is_none()
    }

    /// The same file with the tree of `key`, which was unlocked from it.
    pub fn with_tree_of(self, key: &SecretKey) -> Self {
        let tree = key.stored_tree();
        let tree = tree.filter(|tree| self.public_key.is_root_of(tree));
        Self { tree, ..self }
    }

    /// Reads a key file of this tool or of the 2023 tool.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_whole(text).or_else(|error| {
            // The tree is most of a file and comes last, so damage there need not lose the key.
            let head = text
                .find("\"tree\"")
                .and_then(|at| text[..at].rsplit_once(','));
            let closed = head.map(|(head, _)| Zeroizing::new([head, "}"].concat()));
            let file = closed.and_then(|text| Self::parse_whole(&text).ok());
            file.filter(Self::lacks_tree).ok_or(error)
        })
    }

    fn parse_whole(text: &str) -> Result<Self> {
        if parse_json::<Envelope>(text)?.format.is_none() {
            return Self::new(&legacy::parse(text)?, None);
        }
        let stored = Stored::from_text(text)?;
        let damaged = |cause| error!(File, "is damaged: {}", printable(cause));
        let set = stored.set.parse().map_err(damaged)?;
        if let Some(encryption) = &stored.encryption {
            encryption.check()?;
        }
        let public_key = PublicKey::from_bytes(set, &stored.public_key.0).map_err(damaged)?;
        let tree = stored.tree.as_str().and_then(|it| parse_hex(it).ok());
        let file = Self {
            derivation: Derivation::from_field(stored.derivation, &public_key),
            tree: tree.filter(|tree| public_key.is_root_of(tree)),
            public_key,
            encryption: stored.encryption,
            secret: stored.secret_key,
        };
        let intact = file.checksum() == stored.checksum;
        ensure!(intact, File, "is damaged: its checksum does not match");
        Ok(file)
    }

    /// The public key, which names the set.
    pub fn public_key(&self) -> &PublicKey {
        &self.public_key
    }

    /// Whether [`unlock`](Self::unlock) needs a passphrase.
    pub fn is_encrypted(&self) -> bool {
        self.encryption.is_some()
    }

    /// The secret key, checked against the public key.
    pub fn unlock(&self, passphrase: Option<&str>) -> Result<SecretKey> {
        self.unlock_watched(passphrase, &Watcher::default())
    }

    /// The same, with a watcher for the key's long work.
    pub fn unlock_watched(&self, passphrase: Option<&str>, watcher: &Watcher) -> Result<SecretKey> {
        let bytes = match (&self.encryption, passphrase) {
            (None, _) => self.secret.0.clone(),
            (Some(_), None) => return Err(error!(Passphrase, "the key needs its passphrase")),
            (Some(encryption), Some(passphrase)) => {
                encryption.open(passphrase, &self.secret.0, &label(&self.public_key))?
            }
        };
        let mismatch = || error!(File, "the key file is damaged: its two keys do not match");
        if !bytes.ends_with(self.public_key.as_bytes()) {
            return Err(mismatch());
        }
        let key =
            SecretKey::from_stored(self.public_key.set(), &bytes, self.tree.as_deref(), watcher);
        key.map_err(|cause| match cause {
            sphincs::Error::Interrupted => cause.into(),
            _ => mismatch(),
        })
    }

    /// The file's text.
    pub fn to_text(&self) -> Zeroizing<String> {
        let stored = Stored {
            set: self.public_key.set().to_string(),
            public_key: Hex::new(self.public_key.as_bytes()),
            encryption: self.encryption.clone(),
            secret_key: self.secret.clone(),
            checksum: self.checksum(),
            derivation: self
                .derivation
                .map(|it| it.to_field(&self.public_key))
                .into(),
            tree: self.tree.as_ref().map(to_hex).into(),
        };
        stored.to_text()
    }

    /// Tells damage from a wrong passphrase, and keeps a damaged public key from becoming an
    /// address.
    fn checksum(&self) -> Hex {
        let encryption = self.encryption.as_ref().map(Encryption::to_bytes);
        let encryption = encryption.unwrap_or_default();
        short_hash(&[&label(&self.public_key), &encryption, &self.secret.0])
    }
}

fn short_hash(parts: &[&[u8]]) -> Hex {
    use sha2::{Digest, Sha256};
    let hasher = parts.iter().fold(Sha256::new(), Sha256::chain_update);
    Hex::new(&hasher.finalize()[..8])
}

/// The set's name, a zero byte and the public key: what the ciphertext is bound to.
fn label(key: &PublicKey) -> Vec<u8> {
    [key.set().to_string().as_bytes(), &[0], key.as_bytes()].concat()
}
