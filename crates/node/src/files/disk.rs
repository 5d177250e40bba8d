//! The steps that every write is made of.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use super::read;

const RANDOM_LETTERS: usize = 6;

pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// Some network and FAT mounts cannot sync, and say so. There is then nothing more to be done.
pub fn sync(file: &File) -> io::Result<()> {
    use ErrorKind::{InvalidInput, Unsupported};
    file.sync_all().or_else(|cause| match cause.kind() {
        InvalidInput | Unsupported => Ok(()),
        _ => Err(cause),
    })
}

/// Nothing, for a folder that can be written to and not listed, as is any folder on Windows.
pub fn open_folder(folder: &Path) -> io::Result<Option<File>> {
    match File::open(folder) {
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => Ok(None),
        opened => opened.map(Some),
    }
}

/// A name, and the removal of one, is durable only once its folder is.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    open_folder(folder)?.as_ref().map_or(Ok(()), sync)
}

/// A copy that a killed run leaves behind is in plain sight, and says whose it is.
fn draft_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!("{}.unfinished-", &name[..name.floor_char_boundary(200)])
}

/// A synced file of mode 0600 beside `path`, which is removed when it is dropped.
pub fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    write_beside(path, &draft_prefix(path), bytes)
}

/// The same for a file's old content. It can be the only good copy, so it is not named as a draft.
pub fn spare(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    write_beside(path, &spare_prefix(path), bytes)
}

fn spare_prefix(path: &Path) -> String {
    draft_prefix(path) + "old-"
}

/// An empty [`draft`].
pub fn empty_draft(path: &Path) -> io::Result<NamedTempFile> {
    empty_beside(path, &draft_prefix(path))
}

fn empty_beside(path: &Path, prefix: &str) -> io::Result<NamedTempFile> {
    let mut builder = Builder::new();
    builder.prefix(prefix).rand_bytes(RANDOM_LETTERS);
    // These errors would name the draft, which the user has never heard of.
    let file = builder.tempfile_in(folder_of(path));
    file.map_err(|cause| cause.kind().into())
}

fn write_beside(path: &Path, prefix: &str, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let file = empty_beside(path, prefix)?;
    file.as_file().write_all(bytes)?;
    sync(file.as_file())?;
    Ok(file)
}

/// Removes the drafts that killed runs left, as far as it can.
pub fn remove_drafts(path: &Path) {
    remove_beside(path, &draft_prefix(path));
}

/// Only for a file that was just read whole and rewritten.
pub fn remove_spares(path: &Path) {
    remove_beside(path, &spare_prefix(path));
}

fn remove_beside(path: &Path, prefix: &str) {
    for entry in fs::read_dir(folder_of(path))
        .into_iter()
        .flatten()
        .flatten()
    {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(prefix));
        if random.is_some_and(|it| it.len() == RANDOM_LETTERS) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A network disk can fail a call and do its work, so the file itself decides.
pub fn unless_written(result: io::Result<()>, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let is_written = || read(path, bytes.len() as u64).is_ok_and(|found| *found == bytes);
    result.or_else(|cause| if is_written() { Ok(()) } else { Err(cause) })
}
