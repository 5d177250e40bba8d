//! A wallet's master key, and the keys that BIP-32 derives from it.

use bip32::{ChildNumber, ExtendedKey, ExtendedKeyAttrs, ExtendedPrivateKey, Prefix};
use ckb_sphincs_core::text::parse_hex_array;
use ckb_sphincs_core::{Result, ensure, error};
use zeroize::Zeroizing;

use super::SecpKey;
use super::curve::Secret;

const HARDENED: u32 = ChildNumber::HARDENED_FLAG;
/// `m/44'/309'`, under which CKB wallets keep their accounts.
const COIN_PATH: [u32; 2] = [HARDENED + 44, HARDENED + 309];

type Node = ExtendedPrivateKey<Secret>;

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

    /// Reads a BIP-39 phrase of 12 to 24 words, in any of its languages. Most wallets have no
    /// `passphrase`, and a wrong one gives another, empty wallet.
    pub fn from_phrase(text: &str, passphrase: &str) -> Result<Self> {
        let seed = super::phrase::seed(text, passphrase)?;
        let master = ExtendedPrivateKey::<Secret>::new(&seed[..]);
        let master = master.map_err(|_| error!(Input, "the phrase gives no valid key"))?;
        Ok(Self {
            key: master.private_key().0.clone(),
            chain_code: Some(Zeroizing::new(master.attrs().chain_code)),
        })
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

    /// Whether its backup leads to derived addresses. ckb-cli makes up a chain code of all ones for a
    /// key that it imports, and the owner may have kept only that key.
    pub(crate) fn has_own_chain_code(&self) -> bool {
        self.chain_code
            .as_ref()
            .is_some_and(|it| **it != [0xff; 32])
    }

    /// The accounts `m/44'/309'/0'`, `m/44'/309'/1'` and so on. There are none without a chain code.
    pub fn accounts(&self) -> impl Iterator<Item = SecpAccount> + use<> {
        let coin = self.extended().and_then(|master| {
            let mut path = COIN_PATH.into_iter();
            path.try_fold(master, |parent, index| child(&parent, index))
        });
        children(coin, HARDENED).map(SecpAccount)
    }

    /// A [branch](SecpAccount::branch) of the first account, which is all that most wallets use.
    pub fn branch(&self, branch: u32) -> impl Iterator<Item = SecpKey> + use<> {
        let first = self.accounts().take(1);
        first.flat_map(move |account| account.branch(branch))
    }

    fn extended(&self) -> Option<Node> {
        let mut master = ExtendedKey {
            prefix: Prefix::XPRV,
            attrs: ExtendedKeyAttrs {
                depth: 0,
                parent_fingerprint: [0; 4],
                child_number: ChildNumber(0),
                chain_code: **self.chain_code.as_ref()?,
            },
            key_bytes: [0; 33],
        };
        master.key_bytes[1..].copy_from_slice(self.key.secret.as_ref());
        master.try_into().ok()
    }
}

impl From<SecpKey> for SecpRoot {
    fn from(key: SecpKey) -> Self {
        let chain_code = None;
        Self { key, chain_code }
    }
}

/// One account of a wallet.
pub struct SecpAccount(Node);

impl SecpAccount {
    /// The account's own key, which has a Ledger's main address in ckb-cli.
    pub fn key(&self) -> SecpKey {
        self.0.private_key().0.clone()
    }

    /// The keys of the receiving addresses (branch 0) or the change addresses (branch 1), in order.
    pub fn branch(&self, branch: u32) -> impl Iterator<Item = SecpKey> + use<> {
        children(child(&self.0, branch), 0).map(|child| child.private_key().0.clone())
    }
}

/// About one index in 2^127 has no key.
fn child(parent: &Node, index: u32) -> Option<Node> {
    parent.derive_child(ChildNumber(index)).ok()
}

fn children(parent: Option<Node>, flag: u32) -> impl Iterator<Item = Node> {
    let all = move |parent| (0..HARDENED).filter_map(move |index| child(&parent, flag | index));
    parent.into_iter().flat_map(all)
}
