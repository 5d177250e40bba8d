//! One chain's folder: what state it is in, and making it ready.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;

use super::database::{self, Transaction};
use super::error::{At, Problem, unless_absent};
use super::import::{self, Shelves};
use super::locks;
use crate::files;

const DATABASE: &str = "records.sqlite";
const LOCKS: &str = "locks";
/// Is held while the folder is made ready.
const SETUP_LOCK: &str = "setup";
/// Another run may be importing millions of files.
const SETUP_PATIENCE: Duration = Duration::from_secs(30 * 60);
/// Old files can turn up during an import, and then take another.
const MAX_IMPORTS: usize = 5;

pub struct Folder<'a> {
    path: PathBuf,
    network: &'a Network,
}

struct State {
    has_database: bool,
    shelves: Shelves,
}

impl State {
    fn is_ready(&self) -> bool {
        self.has_database && self.shelves.are_closed()
    }

    fn is_unused(&self) -> bool {
        !self.has_database && !self.shelves.have_records() && !self.shelves.have_marker()
    }
}

impl<'a> Folder<'a> {
    pub fn new(home: &Path, network: &'a Network) -> Self {
        let path = home.join(format!("{:#x}", network.0));
        Self { path, network }
    }

    pub fn database(&self) -> PathBuf {
        self.path.join(DATABASE)
    }

    pub fn locks(&self) -> PathBuf {
        self.path.join(LOCKS)
    }

    /// A snapshot of the records, unless nothing was ever stored.
    pub fn read(&self) -> Result<Option<Transaction>> {
        let mut state = self.state()?;
        if state.is_unused() {
            // The shelves may have been closed since the database was looked for.
            state.has_database = self.has_database()?;
        }
        if state.is_unused() {
            return Ok(None);
        }
        if !state.has_database && !state.shelves.have_marker() && self.is_read_only() {
            let transaction = Transaction::in_memory(&self.database(), self.network)?;
            import::copy(&self.path, self.network, &transaction)?;
            return Ok(Some(transaction));
        }
        if !state.is_ready() {
            self.set_up()?;
        }
        Transaction::read(&self.database(), self.network).map(Some)
    }

    pub fn write(&self) -> Result<Transaction> {
        self.prepare()?;
        self.begin_writing()
    }

    pub fn prepare(&self) -> Result<()> {
        if self.state()?.is_ready() {
            return Ok(());
        }
        self.set_up()
    }

    fn begin_writing(&self) -> Result<Transaction> {
        Transaction::write(&self.database(), self.network, self.can_sync())
    }

    fn state(&self) -> Result<State> {
        Ok(State {
            has_database: self.has_database()?,
            shelves: Shelves::survey(&self.path)?,
        })
    }

    fn has_database(&self) -> Result<bool> {
        let path = self.database();
        Ok(unless_absent(&path, path.metadata())?.is_some())
    }

    fn is_read_only(&self) -> bool {
        use ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        let made = fs::create_dir_all(self.locks());
        made.is_err_and(|it| matches!(it.kind(), PermissionDenied | ReadOnlyFilesystem))
    }

    /// Some network and FAT mounts cannot, and say so. SQLite would take that for a failed write.
    fn can_sync(&self) -> bool {
        use ErrorKind::{InvalidInput, Unsupported};
        let synced = File::open(Shelves::marker(&self.path)).and_then(|it| it.sync_all());
        !synced.is_err_and(|it| matches!(it.kind(), InvalidInput | Unsupported))
    }

    /// Each step can be repeated, so the next run finishes what a killed one began. The database
    /// comes first: a marker with no database beside it then shows that the database was lost.
    fn set_up(&self) -> Result<()> {
        let locks = self.locks();
        fs::create_dir_all(&locks).at(&locks)?;
        let lock = locks.join(SETUP_LOCK);
        let _lock = locks::wait(&lock, SETUP_PATIENCE)?.ok_or_else(|| Problem::Busy.at(&lock))?;
        for _ in 0..MAX_IMPORTS {
            let state = self.state()?;
            if state.is_ready() {
                return Ok(());
            }
            if state.has_database {
                // Old files must not be touched for a database that cannot take them.
                Transaction::read(&self.database(), self.network)?;
            } else if state.shelves.have_marker() {
                return Err(Problem::Missing.at(&self.database()));
            } else {
                self.sync_folders_above()?;
                database::create(&self.database(), self.network)?;
            }
            import::run(&self.path, self.network, || self.begin_writing())?;
        }
        Err(Problem::Busy.at(&self.path))
    }

    /// Any of them may be new, made by this run or by one that was killed.
    fn sync_folders_above(&self) -> Result<()> {
        let path = self.path.canonicalize().at(&self.path)?;
        for folder in path.ancestors().skip(1) {
            match files::sync_folder(folder) {
                // A writable folder can be mounted under a read-only one.
                Err(cause) if cause.kind() == ErrorKind::ReadOnlyFilesystem => {}
                synced => synced.at(folder)?,
            }
        }
        Ok(())
    }
}
