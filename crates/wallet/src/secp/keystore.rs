//! The keystore files of Neuron and ckb-cli: Web3 secret storage, version 3.

use aes::cipher::{KeyIvInit, StreamCipher};
use ckb_sphincs_core::format::parse_json;
use ckb_sphincs_core::text::Hex;
use ckb_sphincs_core::{Result, ensure, error};
use serde::Deserialize;
use serde::de::IgnoredAny;
use sha3::{Digest, Keccak256};
use zeroize::Zeroizing;

use super::SecpRoot;

const MAX_MEMORY: u128 = 1 << 30;
/// Memory times passes, which is what the time follows.
const MAX_WORK: u128 = 4 << 30;

/// An encrypted master key.
pub struct Keystore {
    crypto: Crypto,
    cost: scrypt::Params,
}

/// The fields that tell what kind of file this is.
#[derive(Deserialize)]
struct Outline {
    format: Option<IgnoredAny>,
    #[serde(rename = "xpubkey")]
    extended_public_key: Option<IgnoredAny>,
    #[serde(alias = "Crypto")]
    crypto: Option<CryptoOutline>,
}

#[derive(Deserialize)]
struct CryptoOutline {
    #[serde(default)]
    cipher: String,
    #[serde(default)]
    kdf: String,
    ciphertext: Hex,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(alias = "Crypto")]
    crypto: Crypto,
}

#[derive(Deserialize)]
struct Crypto {
    ciphertext: Hex,
    cipherparams: CipherParams,
    kdfparams: KdfParams,
    mac: Hex,
}

#[derive(Deserialize)]
struct CipherParams {
    iv: Hex,
}

#[derive(Deserialize)]
struct KdfParams {
    salt: Hex,
    n: u64,
    r: u32,
    p: u32,
}

impl Keystore {
    /// Reads a file, and checks all that needs no password.
    pub fn parse(text: &str) -> Result<Self> {
        let outline: Outline = parse_json(text)?;
        ensure!(
            outline.format.is_none(),
            File,
            "is one of this tool's own files, not a keystore of Neuron or ckb-cli"
        );
        let has_no_secret = match &outline.crypto {
            Some(crypto) => crypto.ciphertext.0.is_empty(),
            None => outline.extended_public_key.is_some(),
        };
        ensure!(
            !has_no_secret,
            File,
            "is a watch-only wallet, with no private key in it: use the keystore or the phrase of \
             the wallet that signs"
        );
        let named = outline.crypto;
        let named = named.ok_or_else(|| error!(File, "is not a keystore of Neuron or ckb-cli"))?;
        ensure!(
            named.kdf == "scrypt" && named.cipher == "aes-128-ctr",
            File,
            "is not encrypted with scrypt and aes-128-ctr, as Neuron's and ckb-cli's are"
        );
        let Stored { crypto } = parse_json(text)?;
        let lengths = [&crypto.ciphertext, &crypto.cipherparams.iv, &crypto.mac];
        ensure!(
            matches!(lengths.map(|it| it.0.len()), [32 | 64, 16, 32]),
            File,
            "is damaged: its ciphertext, IV or MAC has the wrong length"
        );
        let cost = crypto.kdfparams.cost()?;
        Ok(Self { crypto, cost })
    }

    /// The password counts as it is typed: neither wallet normalises it.
    pub fn unlock(&self, password: &str) -> Result<SecpRoot> {
        let crypto = &self.crypto;
        let mut derived = Zeroizing::new([0; 32]);
        let salt = &crypto.kdfparams.salt.0;
        scrypt::scrypt(password.as_bytes(), salt, &self.cost, &mut *derived)
            .expect("32 bytes is a valid length");
        let (key, mac_key) = derived.split_at(16);
        let mac = Keccak256::new()
            .chain_update(mac_key)
            .chain_update(&crypto.ciphertext.0);
        ensure!(
            mac.finalize()[..] == crypto.mac.0[..],
            Passphrase,
            "wrong password for the keystore"
        );
        let mut secret = crypto.ciphertext.0.clone();
        ctr::Ctr128BE::<aes::Aes128>::new(key.into(), crypto.cipherparams.iv.0[..].into())
            .apply_keystream(&mut secret);
        SecpRoot::from_bytes(&secret)
    }
}

impl KdfParams {
    fn cost(&self) -> Result<scrypt::Params> {
        let Self { n, r, p, .. } = *self;
        // scrypt holds n blocks of 128 r bytes, and p more.
        let block = 128 * u128::from(r);
        let memory = block * (u128::from(n) + u128::from(p));
        ensure!(
            memory <= MAX_MEMORY + (1 << 20) && block * u128::from(n) * u128::from(p) <= MAX_WORK,
            File,
            "asks for an absurd KDF cost (N = {n}, r = {r}, p = {p}): the limits are 1 GiB, and 4 \
             GiB over all passes"
        );
        let log_n = n.checked_ilog2().filter(|_| n.is_power_of_two() && n > 1);
        let cost = log_n.and_then(|log_n| scrypt::Params::new(log_n as u8, r, p).ok());
        cost.ok_or_else(|| error!(File, "is damaged: its KDF cost is not a valid one"))
    }
}
