//! A wallet's master key, and the keys that BIP-32 derives from it.

use ckb_sphincs_core::phrase::ordinary_seed;
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Result, ensure};
use hmac::{Hmac, Mac};
use secp256k1::Scalar;
use sha2::Sha512;
use zeroize::Zeroizing;

use super::SecpKey;

const HARDENED: u32 = 1 << 31;
/// `m/44'/309'/0'`, under which CKB wallets keep their addresses.
const ACCOUNT_PATH: [u32; 3] = [HARDENED + 44, HARDENED + 309, HARDENED];

/// A secp256k1 key, with the chain code that gives it further addresses if it has one.
#[derive(Clone)]
pub struct SecpRoot {
    key: SecpKey,
    chain_code: Option<Zeroizing<[u8; 32]>>,
}

impl SecpRoot {
    /// Reads 32 bytes of hex, alone or above the chain code as `ckb-cli account export` writes.
    pub fn parse_hex(text: &str) -> Result<Self> {
        let lines = text.split(['\n', '\r']).map(str::trim);
        let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
        ensure!(
            matches!(lines.len(), 1 | 2),
            Input,
            "expected a secp256k1 key in hex on one line, and at most a chain code below it"
        );
        let mut bytes = Zeroizing::new(Vec::with_capacity(64));
        for line in lines {
            let part = parse_hex_array::<32>(line).map(Zeroizing::new);
            bytes.extend(*part.map_err(|cause| cause.about("not a secp256k1 key"))?);
        }
        Self::from_bytes(&bytes)
    }

    /// Reads an English BIP-39 phrase of 12 to 24 words. Most wallets have no `passphrase`, and a
    /// wrong one gives another, empty wallet.
    pub fn from_phrase(text: &str, passphrase: &str) -> Result<Self> {
        let seed = ordinary_seed(text, passphrase)?;
        Self::from_bytes(&*hmac(b"Bitcoin seed", &[&*seed]))
    }

    /// A key of 32 bytes, or one of 64 with its chain code.
    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (key, chain_code) = bytes.split_at(bytes.len().min(32));
        Ok(Self {
            key: SecpKey::from_bytes(key)?,
            chain_code: chain_code.try_into().ok().map(Zeroizing::new),
        })
    }

    /// The key `m` itself, which has ckb-cli's main address.
    pub fn master(&self) -> &SecpKey {
        &self.key
    }

    /// The keys of the receiving addresses (branch 0) or the change addresses (branch 1), in
    /// order. There are none without a chain code.
    pub fn branch(&self, branch: u32) -> impl Iterator<Item = SecpKey> + use<> {
        let mut path = ACCOUNT_PATH.into_iter().chain([branch]);
        let parent = path.try_fold(self.clone(), |parent, index| parent.child(index));
        let children = |parent: Self| (0..HARDENED).filter_map(move |index| parent.child(index));
        parent.into_iter().flat_map(children).map(|child| child.key)
    }

    /// BIP-32's CKDpriv. About one index in 2^127 has no key.
    fn child(&self, index: u32) -> Option<Self> {
        let (secret, number) = (
            Zeroizing::new(self.key.secret.secret_bytes()),
            index.to_be_bytes(),
        );
        let chain_code = &**self.chain_code.as_ref()?;
        let digest = match index >= HARDENED {
            true => hmac(chain_code, &[&[0], &*secret, &number]),
            false => hmac(chain_code, &[&self.key.public, &number]),
        };
        let tweak = Scalar::from_be_bytes(*digest.first_chunk()?).ok()?;
        Some(Self {
            key: SecpKey::new(self.key.secret.add_tweak(&tweak).ok()?),
            chain_code: Some(Zeroizing::new(*digest.last_chunk()?)),
        })
    }
}

impl From<SecpKey> for SecpRoot {
    fn from(key: SecpKey) -> Self {
        let chain_code = None;
        Self { key, chain_code }
    }
}

fn hmac(key: &[u8], parts: &[&[u8]]) -> Zeroizing<[u8; 64]> {
    let mut mac = Hmac::<Sha512>::new_from_slice(key).expect("HMAC takes any key");
    parts.iter().for_each(|part| mac.update(part));
    Zeroizing::new(mac.finalize().into_bytes().into())
}
