//! The secrets in launch links.
//!
//! Each is a file, named by the secret's hash. So only someone who can write in the home folder can
//! make one, a second start needs no word with the first, and removing the file lets exactly one
//! request in. The file is empty unless other users may have seen the secret.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::system::data_hash;

use crate::folder::io_error;
use crate::{Folder, random_name};

const LIFE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct Tickets(PathBuf);

impl Tickets {
    pub fn new(folder: &Folder) -> Result<Self> {
        folder.subfolder("tickets").map(Self)
    }

    pub fn issue(&self) -> Result<String> {
        let secret = random_name()?;
        fs::write(self.path_of(&secret), "").map_err(|cause| io_error(&self.0, cause))?;
        Ok(secret)
    }

    /// Notes that other users can see this secret, unless it has been used.
    pub fn expose(&self, secret: &str) -> io::Result<()> {
        let mut file = File::options().write(true).open(self.path_of(secret))?;
        file.write_all(b"exposed")
    }

    /// Whether the secret is good. From now on it is not, unless a stranger has copied it.
    pub fn redeem(&self, secret: &str, is_stranger: impl FnOnce() -> bool) -> bool {
        let path = self.path_of(secret);
        let Ok(file) = fs::metadata(&path) else {
            return false;
        };
        if file.len() > 0 && is_stranger() {
            return false;
        }
        let is_fresh = (file.modified()).is_ok_and(|it| it.elapsed().unwrap_or_default() < LIFE);
        fs::remove_file(path).is_ok() && is_fresh
    }

    /// An earlier app's links went to a port that anyone may have taken since.
    pub fn revoke_all(&self) -> Result<()> {
        let revoked = fs::read_dir(&self.0)
            .and_then(|mut entries| entries.try_for_each(|it| fs::remove_file(it?.path())));
        revoked.map_err(|cause| io_error(&self.0, cause))
    }

    fn path_of(&self, secret: &str) -> PathBuf {
        self.0.join(format!("{:x}", data_hash(secret.as_bytes())))
    }
}
