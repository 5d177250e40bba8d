//! Our keys as `bip32` needs them. Its own backends would bring in a second secp256k1.

use bip32::{Error, PrivateKey, PrivateKeyBytes, PublicKey, PublicKeyBytes, Result};
use secp256k1::{SECP256K1, Scalar};

use super::SecpKey;

pub(super) struct Secret(pub SecpKey);
pub(super) struct Public(secp256k1::PublicKey);

impl PrivateKey for Secret {
    type PublicKey = Public;

    fn from_bytes(bytes: &PrivateKeyBytes) -> Result<Self> {
        SecpKey::from_bytes(bytes).map(Self).or(Err(Error::Crypto))
    }

    fn to_bytes(&self) -> PrivateKeyBytes {
        self.0.secret.secret_bytes()
    }

    fn derive_child(&self, tweak: PrivateKeyBytes) -> Result<Self> {
        let child = self.0.secret.add_tweak(&scalar(tweak)?);
        child.map(SecpKey::new).map(Self).or(Err(Error::Crypto))
    }

    fn public_key(&self) -> Public {
        Public(self.0.public)
    }
}

impl PublicKey for Public {
    fn from_bytes(bytes: PublicKeyBytes) -> Result<Self> {
        let key = secp256k1::PublicKey::from_slice(&bytes);
        key.map(Self).or(Err(Error::Crypto))
    }

    fn to_bytes(&self) -> PublicKeyBytes {
        self.0.serialize()
    }

    fn derive_child(&self, tweak: PrivateKeyBytes) -> Result<Self> {
        let child = self.0.add_exp_tweak(SECP256K1, &scalar(tweak)?);
        child.map(Self).or(Err(Error::Crypto))
    }
}

fn scalar(bytes: PrivateKeyBytes) -> Result<Scalar> {
    Scalar::from_be_bytes(bytes).or(Err(Error::Crypto))
}
