//! What can be wrong with a home folder.

use std::io;
use std::path::{Path, PathBuf};

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, ErrorKind};

use crate::files;

/// The [cause](Error::cause) of a home folder's failure.
#[derive(Debug, thiserror::Error)]
#[error("{} {problem}", files::name(path))]
pub struct StoreError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

impl StoreError {
    /// For a wallet that was being opened to pay: records that cannot be opened may hold an attempt
    /// that can still commit. Any other error stays as it is.
    pub fn in_doubt(error: Error) -> Error {
        if error.cause::<Self>().is_none() {
            return error;
        }
        let subject = "nothing was sent, as an earlier attempt at this payment cannot be ruled out";
        error.with_kind(ErrorKind::Unsettled).about(subject)
    }
}

/// What is wrong with a file of the home folder. Each text says what the user can do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The database does not hold what was written to it. SQLite says the same of a failed read.
    #[error(
        "is damaged ({0}), or the disk misread it: try once more. Restore its folder from a backup \
         if that fails too. If there is none, move the folder away: its ids and unfinished payments \
         are then forgotten"
    )]
    Damaged(String),
    /// The database is gone, and the files that were made with it are there.
    #[error(
        "is missing, though its folder has had one. Restore the folder from a backup. If there is \
         none, move the folder away: its ids and unfinished payments are then forgotten"
    )]
    Missing,
    /// It is a symbolic link to nothing.
    #[error("is a link that leads nowhere. Mount the disk that it points to, or repair the link")]
    DanglingLink,
    /// The database has this version of the schema, which is a later release's.
    #[error("has version {0}, which a later release wrote: update the tool")]
    Newer(i32),
    /// The database was copied from another chain's folder.
    #[error("holds the records of another chain. Put this chain's own file back")]
    OtherChain,
    /// There is no room on the disk.
    #[error("cannot be written, as the disk is full. Free some space, and try again")]
    Full,
    /// Another process has kept it locked for too long.
    #[error("is kept locked by another program. Let that finish or stop it, and try again")]
    Busy,
    /// The system refuses to read or write it.
    #[error(
        "cannot be read or written ({0}). Check its permissions and the disk's free space, and \
         try again"
    )]
    Unusable(String),
    /// A run of an earlier release holds this lock, so its records cannot be imported yet.
    #[error("is locked by a run of an earlier release. Let that finish or stop it, and try again")]
    EarlierReleaseRunning,
    /// A record of an earlier release cannot be imported.
    #[error(
        "{0}. It is a record of an earlier release, and nothing can go on until it is imported. \
         Restore it from a backup. If there is none, find out on the chain what became of it, and \
         delete it"
    )]
    OldRecord(String),
}

impl Problem {
    pub(super) fn damaged(detail: &str) -> Self {
        Self::Damaged(detail.into())
    }

    pub(super) fn at(self, path: &Path) -> Error {
        let cause = StoreError {
            path: path.to_owned(),
            problem: self,
        };
        Error::caused_by(ErrorKind::File, cause)
    }
}

impl From<io::Error> for Problem {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Unusable(printable(cause)),
        }
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(cause: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode as Code;
        match cause.sqlite_error_code() {
            Some(Code::DiskFull) => Self::Full,
            Some(Code::DatabaseBusy | Code::DatabaseLocked) => Self::Busy,
            Some(
                code @ (Code::SystemIoFailure
                | Code::CannotOpen
                | Code::PermissionDenied
                | Code::ReadOnly
                | Code::OutOfMemory
                | Code::NoLargeFileSupport
                | Code::FileLockingProtocolFailed),
            ) => Self::Unusable(match code {
                // Its text would repeat the path.
                Code::CannotOpen => "it or its journal cannot be opened".into(),
                _ => printable(cause),
            }),
            // The statements are fixed, so only damage to the schema or to a row can fail them.
            _ => Self::Damaged(printable(format!("{:.80}", cause.to_string()))),
        }
    }
}

/// Names the file that a failure is about.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<Problem>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| cause.into().at(path))
    }
}

/// Only the system's word that there is no such file counts as absence, and not even that behind a
/// link that leads nowhere, as to a disk that is not mounted.
pub(super) fn unless_absent<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>, Error> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            match path.ancestors().find(|it| it.is_symlink() && !it.exists()) {
                Some(link) => Err(Problem::DanglingLink.at(link)),
                None => Ok(None),
            }
        }
        result => result.map(Some).at(path),
    }
}
