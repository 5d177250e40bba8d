//! Named locks among processes, as locks on files, which the system frees when a process dies.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::system::data_hash;

use super::error::{At, Problem};

/// Whoever opens or removes a lock's file holds this one, so no lock is taken on a removed file.
const GUARD: &str = "guard";
const GUARD_PATIENCE: Duration = Duration::from_secs(120);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub struct FileLock(File);

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the file.
        let _ = self.0.unlock();
    }
}

/// The lock of this name in `folder`, unless it is held.
pub fn try_named(folder: &Path, name: &str) -> Result<Option<FileLock>> {
    fs::create_dir_all(folder).at(folder)?;
    let guard = folder.join(GUARD);
    let _guard = wait(&guard, GUARD_PATIENCE)?.ok_or_else(|| Problem::Busy.at(&guard))?;
    let path = folder.join(format!("{}.lock", data_hash(name.as_bytes())));
    if !path.exists() {
        remove_free(folder);
    }
    try_file(&path).at(&path)
}

/// The lock on a file, unless it is held for longer than `patience`.
pub fn wait(path: &Path, patience: Duration) -> Result<Option<FileLock>> {
    let start = Instant::now();
    loop {
        let lock = try_file(path).at(path)?;
        if lock.is_some() || start.elapsed() >= patience {
            return Ok(lock);
        }
        sleep(LONGEST_PAUSE.min(start.elapsed() / 2));
    }
}

fn try_file(path: &Path) -> io::Result<Option<FileLock>> {
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(FileLock(file))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// There is no end of names, so each new file clears away those that nobody holds.
fn remove_free(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|it| it == "lock")
            && let Ok(Some(_lock)) = try_file(&path)
        {
            // One that stays does no harm.
            let _ = fs::remove_file(&path);
        }
    }
}
