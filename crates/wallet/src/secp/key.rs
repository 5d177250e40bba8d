//! The key of CKB's default lock.

use ckb_sphincs_core::signer::{Identity, Signer};
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, error, random_bytes};
use secp256k1::{Message, PublicKey, SECP256K1, SecretKey};

use super::SecpRoot;

/// A secp256k1 private key. It is erased when dropped.
#[derive(Clone)]
pub struct SecpKey {
    pub(super) secret: SecretKey,
    pub(super) public: PublicKey,
}

impl SecpKey {
    /// A new random key.
    pub fn generate() -> Result<Self> {
        Self::from_bytes(&random_bytes(32)?)
    }

    /// The master key of what [`SecpRoot::parse_hex`] reads.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(SecpRoot::parse_hex(text)?.master().clone())
    }

    /// The args of this key's default lock.
    pub fn lock_arg(&self) -> [u8; 20] {
        let hash = data_hash(&self.public.serialize()).0;
        *hash.first_chunk().expect("a hash has 32 bytes")
    }

    pub(super) fn new(secret: SecretKey) -> Self {
        let public = secret.public_key(SECP256K1);
        Self { secret, public }
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let key = SecretKey::from_slice(bytes).map(Self::new);
        key.map_err(|_| error!(Input, "not a secp256k1 key: it is zero or out of range"))
    }
}

impl Signer for SecpKey {
    fn identity(&self) -> Identity {
        Identity::Secp(self.lock_arg())
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        let message = Message::from_digest(*message);
        let signature = SECP256K1.sign_ecdsa_recoverable(&message, &self.secret);
        let (recovery_id, compact) = signature.serialize_compact();
        Ok([&compact[..], &[i32::from(recovery_id) as u8]].concat())
    }
}

impl Drop for SecpKey {
    fn drop(&mut self) {
        self.secret.non_secure_erase();
    }
}
