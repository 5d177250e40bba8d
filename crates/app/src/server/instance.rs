//! One app runs on a home folder. A second start finds it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::files;
use ckb_types::H256;
use serde::{Deserialize, Serialize};

use crate::Folder;
use crate::folder::{io_error, read_json, to_json};

/// The lock of the running app, which the system frees when that dies.
pub struct Instance(File);

pub enum Claim {
    Running { port: u16 },
    Free(Vacancy),
}

/// Keeps other starts waiting, so that none reads the port of an app that has died.
pub struct Vacancy {
    instance: Instance,
    _turn: Instance,
    path: PathBuf,
    options: H256,
}

#[derive(Serialize, Deserialize)]
struct Running {
    port: u16,
    /// A hash, as a node's address can hold a password.
    options: H256,
}

impl Instance {
    pub fn claim(folder: &Folder, options: &str) -> Result<Claim> {
        let folder = folder.path()?;
        let path = folder.join("running.json");
        let turn = open(&folder.join("starting.lock"))?;
        turn.lock().map_err(|cause| io_error(&folder, cause))?;
        let turn = Self(turn);
        let file = open(&folder.join("running.lock"))?;
        let hash = data_hash(options.as_bytes());
        match file.try_lock() {
            Ok(()) => Ok(Claim::Free(Vacancy {
                instance: Self(file),
                _turn: turn,
                path,
                options: hash,
            })),
            Err(TryLockError::WouldBlock) => {
                let running: Running = read_json(&path)?
                    .ok_or_else(|| error!(File, "the app is running, and cannot be found"))?;
                ensure!(
                    options.is_empty() || running.options == hash,
                    Refused,
                    "the app is already running on this home folder, with other nodes: quit it first"
                );
                Ok(Claim::Running { port: running.port })
            }
            Err(TryLockError::Error(cause)) => Err(io_error(&folder, cause)),
        }
    }
}

impl Vacancy {
    pub fn fill(self, port: u16) -> Result<Instance> {
        let options = self.options;
        files::replace(&self.path, &to_json(&Running { port, options }))?;
        Ok(self.instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the file.
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> Result<File> {
    let mut options = File::options();
    let file = options.create(true).append(true).read(true).open(path);
    file.map_err(|cause| io_error(path, cause))
}
