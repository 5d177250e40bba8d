//! Bounded reads, atomic writes, and the envelope that all of the tool's JSON files share.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use crate::error::{ensure, error};
use crate::text::printable;
use crate::{Error, Result};

/// The limit for every file but a transaction file.
pub const SMALL_FILE: u64 = 1 << 20;

pub fn name(path: &Path) -> String {
    printable(path.display())
}

pub fn io_error(path: &Path, cause: io::Error) -> Error {
    error!(File, "{}: {}", name(path), printable(cause))
}

pub fn read(path: &Path, limit: u64) -> Result<Zeroizing<Vec<u8>>> {
    let file = File::open(path).map_err(|cause| io_error(path, cause))?;
    read_from(file, limit).map_err(|cause| cause.about(name(path)))
}

pub fn read_from(source: impl Read, limit: u64) -> Result<Zeroizing<Vec<u8>>> {
    // Room for any key or phrase, so that growing leaves no copy of one behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(16 << 10));
    let read = source.take(limit + 1).read_to_end(&mut bytes);
    let len = read.map_err(|cause| error!(File, "{cause}"))? as u64;
    ensure!(len <= limit, File, "is over the limit of {limit} bytes");
    Ok(bytes)
}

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

/// Parses JSON. Errors give a position and never a value, which could be a secret.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        let full = cause.to_string();
        let problem = match cause.classify() {
            _ if full.starts_with("missing field") => return error!(File, "is damaged: {full}"),
            serde_json::error::Category::Data => "a field is unknown or has a bad value",
            serde_json::error::Category::Eof => "it is empty or cut short",
            _ => "it is not JSON",
        };
        let (line, column) = (cause.line(), cause.column());
        error!(File, "is damaged: {problem} (line {line}, column {column})")
    })
}

/// A JSON file that names its format and version.
pub trait Format: Serialize + DeserializeOwned {
    const NAME: &'static str;
    const VERSION: u64 = 1;

    fn to_text(&self) -> Zeroizing<String> {
        #[derive(Serialize)]
        struct Tagged<'a, T> {
            format: &'a str,
            version: u64,
            #[serde(flatten)]
            body: &'a T,
        }
        let tagged = Tagged {
            format: Self::NAME,
            version: Self::VERSION,
            body: self,
        };
        let mut bytes = Zeroizing::new(Vec::with_capacity(4 << 10));
        serde_json::to_writer_pretty(&mut *bytes, &tagged).expect("the formats are plain JSON");
        bytes.push(b'\n');
        decode(&bytes)
    }

    fn from_text(text: &str) -> Result<Self> {
        let Envelope { format, version } = parse_json(text)?;
        let (name, newest) = (Self::NAME, Self::VERSION);
        let is_ours = format.as_deref() == Some(name);
        ensure!(is_ours, File, "is not a {name} file");
        let version = version.ok_or_else(|| error!(File, "is damaged: it has no version"))?;
        ensure!(
            version == newest,
            File,
            "has version {version}, and this release reads version {newest}: update the tool"
        );
        parse_json(text)
    }
}

#[derive(Deserialize)]
pub struct Envelope {
    pub format: Option<String>,
    version: Option<u64>,
}
