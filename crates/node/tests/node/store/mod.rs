//! The two stores, and the import of earlier releases' home folders.

mod conformance;
mod damage;
mod home;
mod import;
mod old_conflicts;

use std::fs;
use std::path::{Path, PathBuf};

use ckb_sphincs_core::Error;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_node::{Home, StoreError, StoreProblem as Problem};
use ckb_sphincs_testkit::old_homes::copy_over;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Query, Record, Store};
use tempfile::TempDir;

/// A home folder that does not exist yet, and one chain in it.
struct Folder {
    root: TempDir,
    network: Network,
}

impl Folder {
    fn new() -> Self {
        Self {
            root: TempDir::new().unwrap(),
            network: Network::TESTNET,
        }
    }

    fn path(&self) -> PathBuf {
        self.root.path().join("home")
    }

    fn home(&self) -> Home {
        Home::new(&self.path())
    }

    /// A path in the chain's folder.
    fn join(&self, path: &str) -> PathBuf {
        self.path()
            .join(format!("{:#x}", self.network.0))
            .join(path)
    }

    fn database(&self) -> PathBuf {
        self.join("records.sqlite")
    }

    fn apply(&self, changes: &ChangeSet) {
        let applied = self.home().apply(&self.network, changes).unwrap();
        assert_eq!(applied, Applied::Done);
    }

    fn find(&self, query: Query) -> Vec<Record> {
        self.home().payments(&self.network, query).unwrap()
    }

    /// Every read and write fails, with an error that names `path` and has these words.
    fn is_refused(&self, path: &Path, words: &str) {
        let home = self.home();
        let network = &self.network;
        let errors = [
            home.payments(network, Query::Id("any")).unwrap_err(),
            home.payments(network, Query::Watched).unwrap_err(),
            home.inputs_of(network, &[0; 32].into()).unwrap_err(),
            home.checkpoints(network).unwrap_err(),
            home.deployments(network).unwrap_err(),
            home.apply(network, &ChangeSet::default()).unwrap_err(),
        ];
        for error in errors {
            problem(&error, path);
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}

/// What an error finds wrong with `path`, which it must name.
fn problem<'a>(error: &'a Error, path: &Path) -> &'a Problem {
    let message = error.to_string();
    assert!(message.starts_with(path.to_str().unwrap()), "{message}");
    &error.cause::<StoreError>().unwrap().problem
}
