//! The home folder, with a folder and a database for each chain.

use std::fs;
use std::path::{Path, PathBuf};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Checkpoint, Lock, Query, Record, Store};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};

use super::database::Transaction;
use super::error::{At, unless_absent};
use super::folder::Folder;
use super::locks;
use crate::files;

/// Has an empty file for each set.
const KEY_SETS: &str = "key-sets";

/// A wallet's records in a folder, which several processes can share.
///
/// The files of earlier releases are imported when a chain is first used. Those releases then
/// refuse that chain's folder. No file stays open between calls, so a copy of the folder that is
/// made between them is a complete backup.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// The environment variable in which a user can name the folder for every front end.
    pub const VARIABLE: &str = "CKB_SPHINCS_HOME";

    /// The folder is made when something is first written to it.
    pub fn new(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    /// Where the records are unless the user names a folder, if the system knows the user's home.
    pub fn usual_folder() -> Option<PathBuf> {
        Some(std::env::home_dir()?.join(".ckb-sphincs-tools"))
    }

    /// Notes the set of a key that the user has made, on whichever chain it will be used.
    pub fn note_key_set(&self, set: ParamSet) -> Result<()> {
        let folder = self.0.join(KEY_SETS);
        fs::create_dir_all(&folder).at(&folder)?;
        let path = folder.join(set.to_string());
        fs::write(&path, "").at(&path)
    }

    /// The sets that were [noted](Self::note_key_set), by name.
    pub fn key_sets(&self) -> Result<Vec<ParamSet>> {
        let folder = self.0.join(KEY_SETS);
        let entries = unless_absent(&folder, fs::read_dir(&folder))?;
        let mut sets: Vec<ParamSet> = Vec::new();
        for entry in entries.into_iter().flatten() {
            let name = entry.at(&folder)?.file_name();
            sets.extend(name.to_string_lossy().parse::<ParamSet>().ok());
        }
        sets.sort_by_key(ParamSet::to_string);
        Ok(sets)
    }

    fn folder<'a>(&self, network: &'a Network) -> Folder<'a> {
        Folder::new(&self.0, network)
    }

    fn read<T>(
        &self,
        network: &Network,
        read: impl FnOnce(&Transaction) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        match self.folder(network).read()? {
            Some(transaction) => read(&transaction),
            None => Ok(Vec::new()),
        }
    }
}

impl Store for Home {
    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>> {
        self.read(network, |it| it.payments(query))
    }

    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        self.read(network, |it| it.inputs_of(tx_hash))
    }

    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>> {
        self.read(network, Transaction::checkpoints)
    }

    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>> {
        self.read(network, Transaction::deployments)
    }

    fn tokens(&self, network: &Network) -> Result<Vec<(H256, Label)>> {
        self.read(network, Transaction::tokens)
    }

    fn safe_cells(&self, network: &Network) -> Result<Vec<OutPoint>> {
        self.read(network, Transaction::safe_cells)
    }

    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied> {
        let transaction = self.folder(network).write()?;
        let applied = transaction.apply(changes)?;
        if applied == Applied::Done {
            transaction.commit()?;
        }
        Ok(applied)
    }

    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>> {
        let folder = self.folder(network);
        folder.prepare()?;
        let lock = locks::try_named(&folder.locks(), name)?;
        Ok(lock.map(|it| Box::new(it) as Lock))
    }

    fn place(&self, network: &Network) -> String {
        files::name(&self.folder(network).database())
    }
}
