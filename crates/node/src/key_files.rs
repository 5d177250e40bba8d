//! Keys on disk.

use std::path::Path;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::secp::SecpKey;

use crate::files::{self, Saved, Update};

/// Reads a key file of this tool or of the 2023 tool.
pub fn read(path: &Path) -> Result<KeyFile> {
    files::load(path, files::SMALL_FILE, KeyFile::parse)
}

/// Writes a new file of mode 0600, atomically. Fails if the path exists.
pub fn create(path: &Path, file: &KeyFile) -> Result<()> {
    files::create(path, &file.to_text())
}

/// Atomically replaces `old` by a file of the same key, as when its passphrase changes. Fails if the
/// file no longer holds `old`. After an error, this call has not changed it.
pub fn change(path: &Path, old: &KeyFile, new: &KeyFile) -> Result<Saved> {
    let update = Update::begin(path)?;
    ensure!(
        read(path)?.to_text() == old.to_text(),
        File,
        "{} was changed by another run meanwhile, and is left as that run wrote it",
        files::name(path)
    );
    let same_key = old.public_key() == new.public_key();
    ensure!(same_key, File, "{} holds another key", files::name(path));
    if old.is_encrypted() && !new.is_encrypted() {
        update.overwrite(&new.to_text())
    } else {
        update.replace(&new.to_text())
    }
}

/// Reads a secp256k1 key in a form that [`SecpKey::parse`] takes.
pub fn read_secp(path: &Path) -> Result<SecpKey> {
    files::load_secret(path, "secp256k1 key", SecpKey::parse)
}

/// Whether a passphrase is soon guessed. One that is not can still be a bad one.
pub fn is_weak(passphrase: &str) -> bool {
    const MIN_LENGTH: usize = 12;
    const MIN_DISTINCT: usize = 6;
    let firsts = passphrase
        .char_indices()
        .filter(|(at, it)| passphrase.find(*it) == Some(*at));
    passphrase.chars().count() < MIN_LENGTH
        || firsts.count() < MIN_DISTINCT
        || passphrase.bytes().all(|byte| byte.is_ascii_digit())
}
