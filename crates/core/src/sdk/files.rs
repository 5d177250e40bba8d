//! Files and phrases that reach a library as text, with no path to name them by.

use crate::keyfile::{Derivation, KeyFile};
use crate::multisig::Multisig;
use crate::phrase::Phrase;
use crate::sphincs::{SecretKey, Watcher};
use crate::{Error, Result, ensure};

/// The most bytes in a key file, a multisig file or a phrase.
pub const MAX_TEXT: usize = 1 << 20;

/// Reads a key file.
pub fn read_key_file(text: &str) -> Result<KeyFile> {
    read_file("the key file", text, KeyFile::parse)
}

/// Opens a key file. A caller with a passphrase expects encryption: a bare file may be a stranger's.
pub fn open_key_file(text: &str, passphrase: Option<&str>) -> Result<SecretKey> {
    Ok(open_key_file_watched(text, passphrase, &Watcher::default())?.0)
}

/// The same with a watcher for the key's long work, and with what the file says of its phrase.
pub fn open_key_file_watched(
    text: &str,
    passphrase: Option<&str>,
    watcher: &Watcher,
) -> Result<(SecretKey, Option<Derivation>)> {
    let file = read_key_file(text)?;
    ensure!(
        file.is_encrypted() || passphrase.is_none_or(str::is_empty),
        Passphrase,
        "the key file is not encrypted, so it takes no passphrase"
    );
    Ok((file.unlock_watched(passphrase, watcher)?, file.derivation()))
}

/// Reads a multisig file.
pub fn read_multisig_file(text: &str) -> Result<Multisig> {
    read_file("the multisig file", text, Multisig::parse)
}

/// Reads a recovery phrase, under Quantum Purse's seed passphrase if it has one.
pub fn read_phrase(text: &str, seed_passphrase: Option<&str>) -> Result<Phrase> {
    let phrase = Phrase::parse(content("the phrase", text)?)?;
    match seed_passphrase {
        Some(passphrase) => phrase.with_seed_passphrase(passphrase),
        None => Ok(phrase),
    }
}

fn read_file<T>(name: &str, text: &str, parse: fn(&str) -> Result<T>) -> Result<T> {
    parse(content(name, text)?).map_err(|cause| Error::new(cause.kind(), format!("{name} {cause}")))
}

/// Node and Python both leave a byte order mark in the text that they read.
fn content<'a>(name: &str, text: &'a str) -> Result<&'a str> {
    ensure!(text.len() <= MAX_TEXT, Input, "{name} is over 1 MiB");
    Ok(text.trim_start_matches('\u{feff}'))
}
