//! Keys on disk.

use std::path::Path;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::{Result, ensure};
use ckb_sphincs_wallet::secp::SecpKey;

use crate::files;

/// Reads a key file of this tool or of the 2023 tool.
pub fn read(path: &Path) -> Result<KeyFile> {
    files::load(path, files::SMALL_FILE, KeyFile::parse)
}

/// Writes a new file of mode 0600, atomically. Fails if the path exists.
pub fn create(path: &Path, file: &KeyFile) -> Result<()> {
    files::create(path, &file.to_text())
}

/// Atomically replaces a file that holds the same key, as when its passphrase changes.
pub fn replace(path: &Path, file: &KeyFile) -> Result<()> {
    let same_key = read(path)?.public_key() == file.public_key();
    ensure!(same_key, File, "{} holds another key", files::name(path));
    files::replace(path, &file.to_text())
}

/// Reads a secp256k1 key in a form that [`SecpKey::parse`] takes.
pub fn read_secp(path: &Path) -> Result<SecpKey> {
    files::load_secret(path, "secp256k1 key", SecpKey::parse)
}
