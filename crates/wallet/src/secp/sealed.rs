//! A wallet's keys as a long-running program holds them between two plans.

use aes::cipher::{KeyIvInit, StreamCipher};
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::{Result, ensure, random_bytes};
use sha3::{Digest, Sha3_256};
use zeroize::Zeroizing;

use super::{Reach, SecpKey, SecpKeys, SecpRoot};

/// Each trial or deployment sends its change to one of these.
const SPARE_ADDRESSES: usize = 16;
const KEY_LEN: usize = 32;

/// The keys of a secp256k1 wallet, encrypted in memory under the SPHINCS+ key that its funds go to.
/// A move can be planned with them as they are, and signed only once that key is unlocked.
#[derive(Clone)]
pub struct SealedKeys {
    /// The keys that were found, the master's first.
    pub(crate) found: Vec<[u8; 20]>,
    /// The next change addresses, which were unused then.
    pub(crate) spare: Vec<[u8; 20]>,
    pub(crate) reach: Reach,
    salt: Vec<u8>,
    ciphertext: Vec<u8>,
}

impl SealedKeys {
    /// Seals `keys`, which were found from `root`.
    pub fn new(keys: &SecpKeys, root: &SecpRoot, under: &SecretKey) -> Result<Self> {
        let spare = Vec::from_iter(keys.unused_changes(root).take(SPARE_ADDRESSES));
        let salt = random_bytes(32)?.to_vec();
        // It never grows, so no copy is left behind, and it is encrypted in place.
        let mut secrets = Vec::with_capacity((keys.keys.len() + spare.len()) * KEY_LEN);
        for key in keys.keys.iter().chain(&spare) {
            secrets.extend_from_slice(key.secret.as_ref());
        }
        apply_keystream(under, &salt, &mut secrets);
        Ok(Self {
            found: keys.lock_args(),
            spare: spare.iter().map(SecpKey::lock_arg).collect(),
            reach: keys.reach,
            salt,
            ciphertext: secrets,
        })
    }

    /// The keys, to sign with. It fails for any key but the one that sealed them.
    pub fn open(&self, key: &SecretKey) -> Result<SecpKeys> {
        let mut secrets = Zeroizing::new(self.ciphertext.clone());
        apply_keystream(key, &self.salt, &mut secrets);
        let keys = secrets.chunks(KEY_LEN).map(SecpKey::from_bytes);
        let keys = SecpKeys {
            keys: keys.collect::<Result<_>>()?,
            reach: self.reach,
        };
        ensure!(
            keys.lock_args() == [&self.found[..], &self.spare].concat(),
            Input,
            "the old wallet was opened for another key"
        );
        Ok(keys)
    }
}

fn apply_keystream(key: &SecretKey, salt: &[u8], bytes: &mut [u8]) {
    let hash = Sha3_256::new()
        .chain_update(b"ckb/sphincs-tools/sealed-keys")
        .chain_update(salt)
        .chain_update(&key.to_bytes()[..]);
    let key = Zeroizing::new(<[u8; 32]>::from(hash.finalize()));
    // The salt makes the key a new one each time, so the counter can start at zero.
    ctr::Ctr128BE::<aes::Aes256>::new(key[..].into(), &[0; 16].into()).apply_keystream(bytes);
}
