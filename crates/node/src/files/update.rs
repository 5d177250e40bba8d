//! Changing a file that another run may be changing too.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ckb_sphincs_core::{Error, Result, ensure, error};
use zeroize::Zeroizing;

use super::{SMALL_FILE, disk, io_error, name, read};

/// A turn lasts for one write, and never while a question is open.
const PATIENCE: Duration = Duration::from_secs(30);

/// Writes a file of mode 0600 whole or not at all. A symbolic link keeps pointing at it.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    Update::begin(path)?.replace(text)?.durable()
}

/// The turn to change a file. What is read from it during the turn is what the write replaces.
///
/// The lock is on the folder, as each write puts another file under the name. It holds among the
/// processes of one machine.
pub struct Update {
    target: PathBuf,
    _lock: Option<File>,
}

/// The file has its new content.
#[must_use = "the disk may not have confirmed the write"]
pub struct Saved {
    /// Why a crash might still bring the old content back.
    pub doubt: Option<Error>,
}

impl Saved {
    /// Makes the doubt an error.
    pub fn durable(self) -> Result<()> {
        self.doubt.map_or(Ok(()), Err)
    }
}

impl Update {
    /// Waits for the turn.
    pub fn begin(path: &Path) -> Result<Self> {
        let target = match path.canonicalize() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => path.to_owned(),
            target => target.map_err(|cause| io_error(path, cause))?,
        };
        let folder = disk::open_folder(disk::folder_of(&target));
        let lock = folder.map_err(|cause| io_error(path, cause))?;
        let start = Instant::now();
        // Any other failure is that of a disk with no locks, which must stay usable.
        while let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            ensure!(
                start.elapsed() < PATIENCE,
                File,
                "{} is unchanged, as another program keeps its folder locked",
                name(path)
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(Self {
            target,
            _lock: lock,
        })
    }

    /// Writes the file whole, with mode 0600. After an error it has its old content.
    pub fn replace(self, text: &str) -> Result<Saved> {
        let renamed = self.rename_over(text.as_bytes());
        renamed.map_err(|cause| io_error(&self.target, cause))?;
        Ok(self.finish(disk::sync_folder(disk::folder_of(&self.target))))
    }

    /// The same for a small secret, which must not be left under another name by a killed run.
    ///
    /// A rename needs such a name, so this writes in place, in one call. A spare with the old
    /// content stands by in case the power fails halfway.
    pub fn overwrite(self, text: &str) -> Result<Saved> {
        let (target, old) = (&self.target, read(&self.target, SMALL_FILE)?);
        let prepare = || -> io::Result<_> {
            let spare = disk::spare(target, &old)?;
            // A file of its own: the old one may be open to others, or be linked into a backup.
            let file = disk::draft(target, &old)?.persist(target)?;
            disk::sync_folder(disk::folder_of(target))?;
            Ok((spare, file))
        };
        let (spare, mut file) = prepare().map_err(|cause| io_error(target, cause))?;
        // White space covers the old end, so that the file is whole before it is cut to length.
        let mut padded = Zeroizing::new(vec![b' '; text.len().max(old.len())]);
        padded[..text.len()].copy_from_slice(text.as_bytes());
        let written = file
            .rewind()
            .and_then(|()| file.write_all(&padded))
            .and_then(|()| file.set_len(text.len() as u64))
            .and_then(|()| disk::sync(&file));
        let Err(cause) = written else {
            return Ok(self.finish(Ok(())));
        };
        let cause = io_error(target, cause);
        Err(match spare.persist(target) {
            Ok(_) => cause,
            Err(mut failed) => {
                failed.file.disable_cleanup(true);
                let spare = name(failed.file.path());
                error!(File, "{cause}. It may be damaged: put {spare} in its place")
            }
        })
    }

    fn rename_over(&self, bytes: &[u8]) -> io::Result<()> {
        let renamed = disk::draft(&self.target, bytes)?.persist(&self.target);
        disk::unless_written(renamed.map(drop).map_err(Into::into), &self.target, bytes)
    }

    fn finish(&self, synced: io::Result<()>) -> Saved {
        disk::remove_drafts(&self.target);
        disk::remove_spares(&self.target);
        let name = name(&self.target);
        let doubt = synced.err().map(|cause| {
            error!(
                File,
                "{name} is written, but a crash may undo that, as the disk reports: {cause}"
            )
        });
        Saved { doubt }
    }
}
