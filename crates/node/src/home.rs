//! The home folder: `<genesis hash>/<shelf>/<name>.json`.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::store::{Shelf, Store, Turn};

use crate::files::{self, io_error};

/// A wallet's records as files in a folder, which several processes can share.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// The folder is made when something is first written to it.
    pub fn new(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    fn folder(&self, shelf: &Shelf) -> PathBuf {
        self.0
            .join(format!("{:#x}", shelf.network.0))
            .join(shelf.name)
    }

    fn path(&self, shelf: &Shelf, name: &str) -> PathBuf {
        self.folder_of(shelf, name).join(format!("{name}.json"))
    }

    /// Each write lists its folder, so a large shelf is spread over 4,096 of them.
    fn folder_of(&self, shelf: &Shelf, name: &str) -> PathBuf {
        match name.get(..3).filter(|_| shelf.is_large) {
            Some(start) => self.folder(shelf).join(start),
            None => self.folder(shelf),
        }
    }
}

fn make_folder(folder: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&folder).map_err(|cause| io_error(&folder, cause))?;
    Ok(folder)
}

/// Only the system's word that there is no such file counts as absence, and not even that behind a
/// link that leads nowhere, as to a disk that is not mounted.
fn unless_absent<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            let broken = path.ancestors().find(|it| it.is_symlink() && !it.exists());
            broken.map_or(Ok(None), |link| {
                Err(error!(
                    File,
                    "{} is a link that leads nowhere",
                    files::name(link)
                ))
            })
        }
        result => result.map(Some).map_err(|cause| io_error(path, cause)),
    }
}

/// Any of the folders above may be new, made by this run or by one that was killed.
fn sync_folders_above(folder: &Path) -> io::Result<()> {
    let folder = folder.canonicalize()?;
    let mut above = folder.ancestors().skip(1);
    above.try_for_each(|it| match files::sync_folder(it) {
        // A writable folder can be mounted under a read-only one.
        Err(cause) if cause.kind() == io::ErrorKind::ReadOnlyFilesystem => Ok(()),
        synced => synced,
    })
}

impl Store for Home {
    fn read(&self, shelf: &Shelf, name: &str) -> Result<Option<String>> {
        let path = self.path(shelf, name);
        let Some(file) = unless_absent(&path, File::open(&path))? else {
            return Ok(None);
        };
        let bytes = files::read_from(file, shelf.max_len);
        let bytes = bytes.map_err(|cause| cause.about(files::name(&path)))?;
        Ok(Some(files::decode(&bytes).to_string()))
    }

    fn write(&self, shelf: &Shelf, name: &str, text: &str) -> Result<()> {
        let folder = make_folder(self.folder_of(shelf, name))?;
        sync_folders_above(&folder).map_err(|cause| io_error(&folder, cause))?;
        files::replace(&self.path(shelf, name), text)
    }

    fn remove(&self, shelf: &Shelf, name: &str) -> Result<()> {
        let path = self.path(shelf, name);
        // A record that came back after a crash would swallow the next equal payment.
        let folder = self.folder_of(shelf, name);
        let removed = fs::remove_file(&path).and_then(|()| files::sync_folder(&folder));
        unless_absent(&path, removed).map(drop)
    }

    fn list(&self, shelf: &Shelf) -> Result<Vec<String>> {
        ensure!(
            !shelf.is_large,
            Input,
            "`{}` is too large to list",
            shelf.name
        );
        let folder = self.folder(shelf);
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = unless_absent(&folder, entries)?.unwrap_or_default();
        let names = entries.iter().filter_map(|entry| {
            let name = entry
                .file_name()
                .to_str()?
                .strip_suffix(".json")?
                .to_owned();
            // macOS leaves a `._name` beside each file that it copies to another kind of disk.
            (!name.starts_with('.')).then_some(name)
        });
        Ok(names.collect())
    }

    fn try_turn(&self, shelf: &Shelf, name: &str) -> Result<Option<Turn>> {
        let path = make_folder(self.folder(shelf))?.join(format!("{name}.lock"));
        let file = File::create(&path).map_err(|cause| io_error(&path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Box::new(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(io_error(&path, cause)),
        }
    }

    fn place(&self, shelf: &Shelf, name: &str) -> String {
        files::name(&self.path(shelf, name))
    }
}
