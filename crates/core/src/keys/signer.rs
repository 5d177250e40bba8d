//! What signs: a key in memory, or anything else that can stand in for one.

use crate::Result;
use crate::sphincs::{ParamSet, PublicKey, SecretKey};

/// The public side of a [`Signer`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Identity {
    /// A SPHINCS+ key.
    Sphincs(PublicKey),
    /// A secp256k1 key, by the args of its default lock.
    Secp([u8; 20]),
}

/// Signs the message of a script group. A SPHINCS+ signature is verified before it is used.
pub trait Signer {
    /// Whose signatures these are.
    fn identity(&self) -> Identity;

    /// A detached SPHINCS+ signature, or the 65 bytes of a recoverable secp256k1 one.
    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>>;
}

impl Signer for SecretKey {
    fn identity(&self) -> Identity {
        Identity::Sphincs(self.public_key().clone())
    }

    fn sign_message(&self, message: &[u8; 32]) -> Result<Vec<u8>> {
        Ok(self.sign(message)?)
    }
}

/// What a front end should say when the user chooses `set`, if anything.
pub fn caveat(set: ParamSet) -> Option<String> {
    set.is_limited_use().then(|| {
        format!(
            "{set} is from NIST SP 800-230, which is a draft and may still change. One key may \
             sign at most 2^24 (16,777,216) times, and making it and signing are slow"
        )
    })
}
