//! The addresses that are used without the user having typed them.

use std::env::{self, VarError};
use std::str::FromStr;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::{Error, Result, error};

const BUILT_IN: &str = include_str!("endpoints.txt");

/// Where the local node is looked for, and the public endpoints of each network.
///
/// As text, it is entries with white space between them: `local=URL`, and `mainnet=URL` or
/// `testnet=URL` for each endpoint. `testnet-genesis=HASH` lets a dev chain stand in for testnet.
/// With an empty list, only the nodes that the user names can be reached.
#[derive(Clone)]
pub struct Endpoints {
    pub(super) local: Option<String>,
    pub(super) mainnet: Public,
    pub(super) testnet: Public,
}

/// A network, and its endpoints.
#[derive(Clone)]
pub(super) struct Public {
    pub network: Network,
    pub urls: Vec<String>,
}

impl Endpoints {
    /// The environment variable that replaces the whole built-in list.
    pub const VARIABLE: &str = "CKB_SPHINCS_ENDPOINTS";

    /// The list in [the variable](Self::VARIABLE) if that is set, or else the built-in one.
    pub fn load() -> Result<Self> {
        let list = match env::var(Self::VARIABLE) {
            Ok(text) => text.parse(),
            Err(VarError::NotPresent) => BUILT_IN.parse(),
            Err(VarError::NotUnicode(_)) => Err(error!(Input, "it is not UTF-8")),
        };
        list.map_err(|cause| cause.about(Self::VARIABLE))
    }
}

impl FromStr for Endpoints {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let public = |network| Public {
            network,
            urls: Vec::new(),
        };
        let mut list = Self {
            local: None,
            mainnet: public(Network::MAINNET),
            testnet: public(Network::TESTNET),
        };
        for (number, entry) in (1..).zip(text.split_whitespace()) {
            // The entry is not repeated, as a URL can hold a password.
            let invalid = || {
                error!(
                    Input,
                    "entry {number} is not local=URL, mainnet=URL, testnet=URL or \
                     testnet-genesis=HASH"
                )
            };
            let (name, value) = entry.split_once('=').ok_or_else(invalid)?;
            match name.to_lowercase().as_str() {
                "local" => list.local = Some(value.into()),
                "mainnet" => list.mainnet.urls.push(value.into()),
                "testnet" => list.testnet.urls.push(value.into()),
                "testnet-genesis" => {
                    let hash = value.to_lowercase().trim_start_matches("0x").parse();
                    list.testnet.network = Network(hash.map_err(|_| invalid())?);
                }
                _ => return Err(invalid()),
            }
        }
        Ok(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sources::choice::distinct;

    #[test]
    fn each_network_has_two_servers_behind_https() {
        let list: Endpoints = BUILT_IN.parse().unwrap();
        assert!(list.local.is_some());
        for Public { network, urls } in [list.mainnet, list.testnet] {
            assert_eq!(distinct(&urls).len(), 2);
            let start = format!("https://{network}.");
            assert!(urls.iter().all(|it| it.starts_with(&start)), "{urls:?}");
        }
    }

    #[test]
    fn a_faulty_entry_is_counted_and_not_shown() {
        for entry in ["https://a:secret@b", "dev=secret", "testnet-genesis=secret"] {
            let text = format!("local=http://a\n{entry}");
            let error = text.parse::<Endpoints>().err().unwrap().to_string();
            assert!(error.starts_with("entry 2 ") && !error.contains("secret"));
        }
    }
}
