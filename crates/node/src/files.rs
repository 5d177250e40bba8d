//! Bounded reads, and writes whose result tells what is on the disk.

mod create;
mod disk;
mod update;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, ensure, error};
use zeroize::Zeroizing;

pub(crate) use self::create::create_with;
pub use self::create::{NewFile, create, ensure_absent};
pub(crate) use self::disk::sync_folder;
pub use self::update::{Saved, Update, replace};

/// The limit for every file but a transaction file.
pub const SMALL_FILE: u64 = 1 << 20;

/// A path as it is safe to show.
pub fn name(path: &Path) -> String {
    printable(path.display())
}

pub(crate) fn io_error(path: &Path, cause: io::Error) -> Error {
    error!(File, "{}: {}", name(path), printable(cause))
}

/// A whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Zeroizing<Vec<u8>>> {
    let file = File::open(path).map_err(|cause| io_error(path, cause))?;
    read_from(file, limit).map_err(|cause| cause.about(name(path)))
}

/// The same from a stream.
pub fn read_from(source: impl Read, limit: u64) -> Result<Zeroizing<Vec<u8>>> {
    // Room for any key or phrase, so that growing leaves no copy of one behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(80 << 10));
    let read = source.take(limit + 1).read_to_end(&mut bytes);
    let len = read.map_err(|cause| error!(File, "{cause}"))? as u64;
    ensure!(len <= limit, File, "is over the limit of {limit} bytes");
    Ok(bytes)
}

/// Bytes as text, in UTF-8 unless a byte order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Result<Zeroizing<String>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = Zeroizing::new(text.into_owned());
    ensure!(
        !is_malformed && !text.contains('\0'),
        Input,
        "holds raw bytes, or text that is not in UTF-8: save a list as \"CSV UTF-8\", other text as \
         UTF-8, and a key or a signature as hex"
    );
    Ok(text)
}

/// Reads a text file and parses it, naming the file in any error.
pub fn load<T>(path: &Path, limit: u64, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let parsed = decode(&read(path, limit)?).and_then(|text| parse(&text));
    parsed.map_err(|cause| cause.about(name(path)))
}

/// Like [`load`], but does not repeat a path that names no file: it may be the secret itself.
pub fn load_secret<T>(path: &Path, what: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    path.metadata()
        .map_err(|cause| error!(File, "the file with the {what}: {cause}"))?;
    load(path, SMALL_FILE, parse)
}
