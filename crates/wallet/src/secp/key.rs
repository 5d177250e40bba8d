//! The key of CKB's default lock.

use ckb_sphincs_core::signer::{Identity, Signer};
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Result, ensure, error, random_bytes};
use secp256k1::{Message, SECP256K1};
use zeroize::Zeroizing;

/// A secp256k1 private key. It is erased when dropped.
pub struct SecpKey(secp256k1::SecretKey);

impl SecpKey {
    /// A new random key.
    pub fn generate() -> Result<Self> {
        Self::from_bytes(&random_bytes(32)?)
    }

    /// Reads 32 bytes of hex, alone or above the chain code as `ckb-cli account export` writes.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.split(['\n', '\r']).map(str::trim);
        let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
        ensure!(
            matches!(lines.len(), 1 | 2),
            Input,
            "expected a secp256k1 key in hex on one line, and at most a chain code below it"
        );
        let parsed = lines.iter().map(|line| parse_hex_array::<32>(line));
        let parsed = parsed.map(|bytes| bytes.map(Zeroizing::new));
        let parsed = parsed.collect::<Result<Vec<_>>>();
        Self::from_bytes(&*parsed.map_err(|cause| cause.about("not a secp256k1 key"))?[0])
    }

    /// The args of this key's default lock.
    pub fn lock_arg(&self) -> [u8; 20] {
        let public_key = self.0.public_key(SECP256K1).serialize();
        let mut arg = [0; 20];
        arg.copy_from_slice(&data_hash(&public_key).0[..20]);
        arg
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let key = secp256k1::SecretKey::from_slice(bytes);
        key.map(Self)
            .map_err(|_| error!(Input, "not a secp256k1 key: it is zero or out of range"))
    }
}

impl Signer for SecpKey {
    fn identity(&self) -> Identity {
        Identity::Secp(self.lock_arg())
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        let signature = SECP256K1.sign_ecdsa_recoverable(&Message::from_digest(*message), &self.0);
        let (recovery_id, compact) = signature.serialize_compact();
        Ok([&compact[..], &[i32::from(recovery_id) as u8]].concat())
    }
}

impl Drop for SecpKey {
    fn drop(&mut self) {
        self.0.non_secure_erase();
    }
}
