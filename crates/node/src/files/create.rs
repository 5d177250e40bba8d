//! New files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use ckb_sphincs_core::{Result, error};
use tempfile::NamedTempFile;

use super::{disk, io_error, name};

/// Fails unless it is certain that nothing has this name.
pub fn ensure_absent(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(error!(File, "{} exists and is not overwritten", name(path))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(io_error(path, cause)),
    }
}

/// Writes a new file of mode 0600, and never over another. After an error there is no new file.
pub fn create(path: &Path, text: &str) -> Result<()> {
    NewFile::prepare(path, text)?.publish()
}

/// The same for content that is too large to hold, and is no secret: a killed run leaves a draft.
pub fn create_with(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    ensure_absent(path)?;
    let draft = disk::empty_draft(path).map_err(|cause| io_error(path, cause))?;
    write(draft.as_file()).map_err(|cause| cause.about(name(path)))?;
    let renamed = disk::sync(draft.as_file()).and_then(|()| rename(draft, path));
    renamed.map_err(|cause| io_error(path, cause))?;
    make_durable(path)
}

/// A new file that has no name yet, so that it leaves nothing behind if the process is killed.
pub struct NewFile<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    unnamed: Option<File>,
}

impl<'a> NewFile<'a> {
    /// Does all of [`create`] that can be done unseen, and so meets most of its errors.
    pub fn prepare(path: &'a Path, text: &'a str) -> Result<Self> {
        Self::with_bytes(path, text.as_bytes())
    }

    pub(crate) fn with_bytes(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        ensure_absent(path)?;
        let unnamed = unnamed::write(disk::folder_of(path), bytes).ok();
        if unnamed.is_none() {
            disk::draft(path, &vec![b' '; bytes.len()]).map_err(|cause| io_error(path, cause))?;
        }
        Ok(Self {
            path,
            bytes,
            unnamed,
        })
    }

    /// Gives the file its name, durably. After an error there is no new file.
    pub fn publish(self) -> Result<()> {
        let path = self.path;
        let is_linked = (self.unnamed.as_ref()).is_some_and(|it| unnamed::link(it, path).is_ok());
        if !is_linked {
            let renamed = disk::unless_written(self.rename_draft(), path, self.bytes);
            renamed.map_err(|cause| io_error(path, cause))?;
        }
        make_durable(path)
    }

    fn rename_draft(&self) -> io::Result<()> {
        rename(disk::draft(self.path, self.bytes)?, self.path)
    }
}

fn rename(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let Err(refused) = draft.persist_noclobber(path) else {
        return Ok(());
    };
    // Some mounts have neither links nor an exclusive rename. An empty file holds the name.
    File::create_new(path)?;
    refused.file.persist(path).map(drop).map_err(|failed| {
        let _ = fs::remove_file(path);
        failed.error
    })
}

/// The last step for a file that has just got its name. If it fails, the file is removed.
fn make_durable(path: &Path) -> Result<()> {
    disk::remove_drafts(path);
    disk::sync_folder(disk::folder_of(path)).map_err(|cause| match fs::remove_file(path) {
        Ok(()) => io_error(path, cause),
        Err(_) => error!(
            File,
            "{}. Delete it, as it may be damaged",
            io_error(path, cause)
        ),
    })
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, disk, io};

    pub fn write(folder: &Path, bytes: &[u8]) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let mut file = File::from(open(folder, flags, Mode::RUSR | Mode::WUSR)?);
        file.write_all(bytes)?;
        disk::sync(&file)?;
        Ok(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{ErrorKind, File, Path, io};

    pub fn write(_: &Path, _: &[u8]) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
