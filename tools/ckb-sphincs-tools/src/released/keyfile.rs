//! Keys at rest: key files, recovery phrases and secp256k1 keys.

use std::path::Path;

use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_core::{keyfile, phrase};
use ckb_sphincs_node::key_files;
use ckb_sphincs_wallet::secp;
use zeroize::Zeroizing;

use super::Result;

/// A SPHINCS+ key file. Its public key can be read without the passphrase.
pub struct KeyFile(keyfile::KeyFile);

impl KeyFile {
    /// Wraps a key, encrypted if there is a passphrase.
    pub fn new(key: &SecretKey, passphrase: Option<&str>) -> Result<Self> {
        Ok(Self(keyfile::KeyFile::new(key, passphrase)?))
    }

    /// Reads a key file of this tool or of the 2023 tool.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self(key_files::read(path)?))
    }

    /// Writes a new file of mode 0600, atomically. Fails if the path exists.
    pub fn create(&self, path: &Path) -> Result<()> {
        Ok(key_files::create(path, &self.0)?)
    }

    /// Atomically replaces a file that holds the same key, as when its passphrase changes.
    pub fn replace(&self, path: &Path) -> Result<()> {
        Ok(key_files::replace(path, &self.0)?)
    }

    /// The public key, which names the set.
    pub fn public_key(&self) -> &PublicKey {
        self.0.public_key()
    }

    /// Whether [`unlock`](Self::unlock) needs a passphrase.
    pub fn is_encrypted(&self) -> bool {
        self.0.is_encrypted()
    }

    /// The secret key, checked against the public key.
    pub fn unlock(&self, passphrase: Option<&str>) -> Result<SecretKey> {
        Ok(self.0.unlock(passphrase)?)
    }
}

/// A recovery phrase of 36, 54 or 72 words. It does not record its set.
pub struct Phrase(phrase::Phrase);

impl Phrase {
    /// A new phrase of the length that `set` needs.
    pub fn generate(set: ParamSet) -> Result<Self> {
        Ok(Self(phrase::Phrase::generate(set)?))
    }

    /// Reads words in any case. Whatever is not a letter separates them, so numbering is ignored.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self(phrase::Phrase::parse(text)?))
    }

    /// The words, separated by spaces.
    pub fn words(&self) -> Zeroizing<String> {
        self.0.words()
    }

    /// The key of account number `account` in `set`.
    pub fn derive(&self, set: ParamSet, account: u32) -> Result<SecretKey> {
        Ok(self.0.derive(set, account)?)
    }
}

/// A secp256k1 private key. It is erased when dropped.
pub struct SecpKey(pub(super) secp::SecpKey);

impl SecpKey {
    /// A new random key.
    pub fn generate() -> Result<Self> {
        Ok(Self(secp::SecpKey::generate()?))
    }

    /// Reads 32 bytes of hex, alone or above the chain code as `ckb-cli account export` writes.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self(secp::SecpKey::parse(text)?))
    }

    /// Reads a file in a form that [`parse`](Self::parse) takes.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self(key_files::read_secp(path)?))
    }

    /// The args of this key's default lock.
    pub fn lock_arg(&self) -> [u8; 20] {
        self.0.lock_arg()
    }
}
