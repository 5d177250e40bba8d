//! The choice of a network, and the file in the home folder that remembers it.

use std::io::ErrorKind::NotFound;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs};

use ckb_sphincs_core::{Error, Result, error};

use crate::files::{self, SMALL_FILE, io_error};

const FILE: &str = "network";

/// Whose nodes to use when none is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetworkChoice {
    /// The public endpoints of mainnet.
    Mainnet,
    /// The public endpoints of testnet.
    Testnet,
    /// The node on this machine, as before any choice.
    Local,
}

impl FromStr for NetworkChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_meant = |it: &Self| it.to_string().eq_ignore_ascii_case(text.trim());
        let mut all = [Self::Mainnet, Self::Testnet, Self::Local].into_iter();
        all.find(is_meant)
            .ok_or_else(|| error!(Input, "the network must be mainnet, testnet or local"))
    }
}

impl fmt::Display for NetworkChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Mainnet => "mainnet",
            Self::Testnet => "testnet",
            Self::Local => "local",
        })
    }
}

pub(super) fn read(home: &Path) -> Result<NetworkChoice> {
    let path = home.join(FILE);
    match path.try_exists() {
        Ok(true) => files::load(&path, SMALL_FILE, str::parse),
        Ok(false) => Ok(NetworkChoice::Local),
        Err(cause) => Err(io_error(&path, cause)),
    }
}

pub(super) fn write(home: &Path, choice: NetworkChoice) -> Result<()> {
    let path = home.join(FILE);
    if choice == NetworkChoice::Local {
        return match fs::remove_file(&path) {
            Err(cause) if cause.kind() != NotFound => Err(io_error(&path, cause)),
            _ => Ok(()),
        };
    }
    fs::create_dir_all(home).map_err(|cause| io_error(home, cause))?;
    files::replace(&path, &format!("{choice}\n"))
}
