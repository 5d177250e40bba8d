//! Bounded reads and atomic writes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, ensure, error};
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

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
    let mut bytes = Zeroizing::new(Vec::with_capacity(16 << 10));
    let read = source.take(limit + 1).read_to_end(&mut bytes);
    let len = read.map_err(|cause| error!(File, "{cause}"))? as u64;
    ensure!(len <= limit, File, "is over the limit of {limit} bytes");
    Ok(bytes)
}

/// Bytes as text, in UTF-8 unless a byte order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

/// Reads a text file and parses it, naming the file in any error.
pub fn load<T>(path: &Path, limit: u64, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parse(&decode(&read(path, limit)?)).map_err(|cause| cause.about(name(path)))
}

/// Like [`load`], but does not repeat a path that names no file: it may be the secret itself.
pub fn load_secret<T>(path: &Path, what: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    path.metadata()
        .map_err(|cause| error!(File, "the file with the {what}: {cause}"))?;
    load(path, SMALL_FILE, parse)
}

/// Fails if anything has this name.
pub fn ensure_absent(path: &Path) -> Result<()> {
    let absent = path.symlink_metadata().is_err();
    ensure!(absent, File, "{} exists and is not overwritten", name(path));
    Ok(())
}

/// Writes a new file of mode 0600 whole or not at all, and never over another.
pub fn create(path: &Path, text: &str) -> Result<()> {
    ensure_absent(path)?;
    write(path, text, |file| file.persist_noclobber(path))
}

/// Writes a file of mode 0600 whole or not at all. A symbolic link keeps pointing at it.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    write(&target, text, |file| file.persist(&target))
}

fn write(
    path: &Path,
    text: &str,
    persist: impl FnOnce(NamedTempFile) -> std::result::Result<File, tempfile::PersistError>,
) -> Result<()> {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    let folder = parent.unwrap_or(Path::new("."));
    let attempt = || -> io::Result<()> {
        let mut file = NamedTempFile::new_in(folder).map_err(|cause| cause.kind())?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        persist(file)?;
        // The name is durable only once its folder is.
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        Ok(())
    };
    attempt().map_err(|cause| io_error(path, cause))
}
