//! Key files, as text.

mod cipher;
mod legacy;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use self::cipher::Encryption;
use crate::Result;
use crate::format::{Envelope, Format, parse_json};
use crate::sphincs::{PublicKey, SecretKey};
use crate::text::{Hex, printable};
use crate::{ensure, error};

/// A SPHINCS+ key file. Its public key can be read without the passphrase.
pub struct KeyFile {
    public_key: PublicKey,
    encryption: Option<Encryption>,
    secret: Hex,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    set: String,
    public_key: Hex,
    encryption: Option<Encryption>,
    secret_key: Hex,
    checksum: Hex,
}

impl Format for Stored {
    const NAME: &'static str = "ckb-sphincs-key";
}

impl KeyFile {
    /// Wraps a key, encrypted if there is a passphrase.
    pub fn new(key: &SecretKey, passphrase: Option<&str>) -> Result<Self> {
        let public_key = key.public_key().clone();
        let (encryption, secret) = match passphrase {
            None => (None, Hex(key.to_bytes())),
            Some(passphrase) => {
                ensure!(!passphrase.is_empty(), Input, "the passphrase is empty");
                let encryption = Encryption::generate()?;
                let secret = encryption.seal(passphrase, &key.to_bytes(), &label(&public_key))?;
                (Some(encryption), Hex::new(secret))
            }
        };
        Ok(Self {
            public_key,
            encryption,
            secret,
        })
    }

    /// Reads a key file of this tool or of the 2023 tool.
    pub fn parse(text: &str) -> Result<Self> {
        if parse_json::<Envelope>(text)?.format.is_none() {
            return Self::new(&legacy::parse(text)?, None);
        }
        let stored = Stored::from_text(text)?;
        let damaged = |cause| error!(File, "is damaged: {}", printable(cause));
        let set = stored.set.parse().map_err(damaged)?;
        if let Some(encryption) = &stored.encryption {
            encryption.check()?;
        }
        let file = Self {
            public_key: PublicKey::from_bytes(set, &stored.public_key.0).map_err(damaged)?,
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
        let bytes = match (&self.encryption, passphrase) {
            (None, _) => self.secret.0.clone(),
            (Some(_), None) => return Err(error!(Passphrase, "the key needs its passphrase")),
            (Some(encryption), Some(passphrase)) => {
                encryption.open(passphrase, &self.secret.0, &label(&self.public_key))?
            }
        };
        SecretKey::from_bytes(self.public_key.set(), &bytes)
            .ok()
            .filter(|key| *key.public_key() == self.public_key)
            .ok_or_else(|| error!(File, "the key file is damaged: its two keys do not match"))
    }

    /// The file's text.
    pub fn to_text(&self) -> Zeroizing<String> {
        let stored = Stored {
            set: self.public_key.set().to_string(),
            public_key: Hex::new(self.public_key.as_bytes()),
            encryption: self.encryption.clone(),
            secret_key: self.secret.clone(),
            checksum: self.checksum(),
        };
        stored.to_text()
    }

    /// Tells damage from a wrong passphrase, and keeps a damaged public key from becoming an
    /// address.
    fn checksum(&self) -> Hex {
        use sha2::Digest;
        let encryption = self.encryption.as_ref().map(Encryption::to_bytes);
        let digest = sha2::Sha256::new()
            .chain_update(label(&self.public_key))
            .chain_update(encryption.unwrap_or_default())
            .chain_update(&self.secret.0)
            .finalize();
        Hex::new(&digest[..8])
    }
}

/// The set's name, a zero byte and the public key: what the ciphertext is bound to.
fn label(key: &PublicKey) -> Vec<u8> {
    [key.set().to_string().as_bytes(), &[0], key.as_bytes()].concat()
}
