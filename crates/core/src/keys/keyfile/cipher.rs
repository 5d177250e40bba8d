//! Encryption under a passphrase: Argon2id, then XChaCha20-Poly1305.

use argon2::{Algorithm, Argon2, Block, Params, Version};
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Result;
use crate::random_bytes;
use crate::text::Hex;
use crate::{ensure, error};

const KDF: &str = "argon2id";
const CIPHER: &str = "xchacha20-poly1305";
const SALT_LEN: usize = 16;
const NONCE_LEN: usize = 24;
const MAX_MEMORY_KIB: u64 = 1 << 20;
/// Memory times passes, which is what the time follows.
const MAX_WORK_KIB: u64 = 4 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Encryption {
    kdf: String,
    memory_kib: u64,
    passes: u64,
    lanes: u64,
    salt: Hex,
    cipher: String,
    nonce: Hex,
}

impl Encryption {
    /// The costs are RFC 9106's choice for machines short of memory.
    pub fn generate() -> Result<Self> {
        Ok(Self {
            kdf: KDF.into(),
            memory_kib: 64 << 10,
            passes: 3,
            lanes: 4,
            salt: Hex(random_bytes(SALT_LEN)?),
            cipher: CIPHER.into(),
            nonce: Hex(random_bytes(NONCE_LEN)?),
        })
    }

    /// Must pass before anything else is done with values from a file.
    pub fn check(&self) -> Result<()> {
        let is_known = self.kdf == KDF && self.cipher == CIPHER;
        ensure!(is_known, File, "is not encrypted with {KDF} and {CIPHER}");
        let has_lengths = self.salt.0.len() == SALT_LEN && self.nonce.0.len() == NONCE_LEN;
        ensure!(has_lengths, File, "is damaged: bad salt or nonce length");
        self.params().map(drop)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let costs = [self.memory_kib, self.passes, self.lanes].map(u64::to_le_bytes);
        [costs.as_flattened(), &self.salt.0, &self.nonce.0].concat()
    }

    pub fn seal(&self, passphrase: &str, msg: &[u8], aad: &[u8]) -> Result<Vec<u8>> {
        self.cipher(passphrase)?
            .encrypt(XNonce::from_slice(&self.nonce.0), Payload { msg, aad })
            .map_err(|_| error!(Input, "the key cannot be encrypted"))
    }

    pub fn open(&self, passphrase: &str, msg: &[u8], aad: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.cipher(passphrase)?
            .decrypt(XNonce::from_slice(&self.nonce.0), Payload { msg, aad })
            .map(Zeroizing::new)
            .map_err(|_| error!(Passphrase, "wrong passphrase"))
    }

    fn params(&self) -> Result<Params> {
        let memory = self.memory_kib;
        let passes = self.passes;
        let lanes = self.lanes;
        let affordable = memory <= MAX_MEMORY_KIB
            && memory.max(1).saturating_mul(passes) <= MAX_WORK_KIB
            && lanes <= 64;
        ensure!(
            affordable,
            File,
            "asks for an absurd KDF cost ({memory} KiB, {passes} passes, {lanes} lanes): the \
             limits are 1 GiB, 4 GiB over all passes, and 64 lanes"
        );
        Params::new(memory as u32, passes as u32, lanes as u32, Some(32))
            .map_err(|cause| error!(File, "is damaged: bad KDF cost: {cause}"))
    }

    fn cipher(&self, passphrase: &str) -> Result<XChaCha20Poly1305> {
        // NFKD, so that accents typed on another system give the same key.
        let normal = crate::unicode::nfkd(passphrase);

        let params = self.params()?;
        let mut memory = Zeroizing::new(vec![Block::default(); params.block_count()]);
        let mut key = Zeroizing::new([0; 32]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into_with_memory(
                normal.as_bytes(),
                &self.salt.0,
                &mut *key,
                &mut memory[..],
            )
            .map_err(|cause| error!(Input, "cannot derive a key: {cause}"))?;
        Ok(XChaCha20Poly1305::new((&*key).into()))
    }
}
