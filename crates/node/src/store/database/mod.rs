//! One chain's records in SQLite.
//!
//! SQLite trusts its file: a damaged page can hide a row or change it, with no error. So every row
//! is under a checksum, and every search is made in two tables that share no page.

mod ancestors;
mod lists;
mod lookup;
mod payments;
mod rows;

use std::path::{self, Path, PathBuf};
use std::time::Duration;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_wallet::store::{Applied, ChangeSet, Checkpoint, Query, Record};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint};
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::error::{At, Problem};
use crate::files::NewFile;

/// Tells the file from other programs' databases, and from an empty file.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"CKBS");
const VERSION: i32 = 1;
/// A write takes milliseconds, but hundreds of runs can be in line on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);
/// Room for every statement.
const CACHED_STATEMENTS: usize = 64;

type Checked<T> = std::result::Result<T, Problem>;

/// Writes an empty database, whole or not at all.
pub fn create(path: &Path, network: &Network) -> Result<()> {
    let mut connection = empty(network).at(path)?;
    let bytes = connection.serialize(MAIN_DB).at(path)?;
    NewFile::with_bytes(path, &bytes)?.publish()
}

fn empty(network: &Network) -> Checked<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", VERSION)?;
    connection.execute_batch(include_str!("schema.sql"))?;
    lists::initialise(&connection, network)?;
    Ok(connection)
}

/// A consistent view of the records. What it changes is undone unless it is committed.
pub struct Transaction {
    connection: Connection,
    path: PathBuf,
}

impl Transaction {
    pub fn read(path: &Path, network: &Network) -> Result<Self> {
        Self::begin(path, network, "BEGIN")
    }

    pub fn write(path: &Path, network: &Network, can_sync: bool) -> Result<Self> {
        let synchronous = if can_sync { "FULL" } else { "OFF" };
        // A commit that deletes the journal is not synced, and a power cut could undo it.
        let begin = format!(
            "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = {synchronous};
             PRAGMA fullfsync = ON; PRAGMA cache_size = -32000; BEGIN IMMEDIATE"
        );
        Self::begin(path, network, &begin)
    }

    /// On an empty database that stands in for the one at `path`.
    pub fn in_memory(path: &Path, network: &Network) -> Result<Self> {
        Ok(Self {
            connection: empty(network).at(path)?,
            path: path.to_owned(),
        })
    }

    fn begin(path: &Path, network: &Network, begin: &str) -> Result<Self> {
        let open = || -> Checked<Connection> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            // SQLite would take a relative path that starts with `file:` for a URI.
            let connection = Connection::open_with_flags(path::absolute(path)?, flags)?;
            connection.busy_timeout(PATIENCE)?;
            connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            connection.execute_batch("PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY")?;
            connection.execute_batch(begin)?;
            check_version(&connection)?;
            lists::check_chain(&connection, network)?;
            Ok(connection)
        };
        Ok(Self {
            connection: open().at(path)?,
            path: path.to_owned(),
        })
    }

    pub fn payments(&self, query: Query) -> Result<Vec<Record>> {
        payments::find(&self.connection, query).at(&self.path)
    }

    pub fn inputs_of(&self, tx_hash: &Byte32) -> Result<Vec<OutPoint>> {
        let owners = self.payments(Query::Attempt(tx_hash))?;
        let mut attempts = owners.into_iter().flat_map(|it| it.attempts);
        match attempts.find(|it| it.hash == *tx_hash && !it.inputs.is_empty()) {
            Some(attempt) => Ok(attempt.inputs),
            None => ancestors::inputs(&self.connection, tx_hash).at(&self.path),
        }
    }

    pub fn checkpoints(&self) -> Result<Vec<Checkpoint>> {
        lists::checkpoints(&self.connection).at(&self.path)
    }

    pub fn deployments(&self) -> Result<Vec<Deployment>> {
        lists::deployments(&self.connection).at(&self.path)
    }

    pub fn tokens(&self) -> Result<Vec<(H256, Label)>> {
        lists::tokens(&self.connection).at(&self.path)
    }

    pub fn safe_cells(&self) -> Result<Vec<OutPoint>> {
        lists::safe_cells(&self.connection).at(&self.path)
    }

    /// After a conflict some of the changes are made, so the transaction must not be committed.
    pub fn apply(&self, changes: &ChangeSet) -> Result<Applied> {
        let apply = |connection| -> Checked<Applied> {
            for (tx_hash, inputs) in &changes.ancestors {
                ancestors::save(connection, tx_hash, inputs)?;
            }
            lists::apply(connection, changes)?;
            payments::apply(connection, changes)
        };
        apply(&self.connection).at(&self.path)
    }

    pub fn commit(self) -> Result<()> {
        self.connection.execute_batch("COMMIT").at(&self.path)
    }
}

fn check_version(connection: &Connection) -> Checked<()> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    if pragma("application_id")? != APPLICATION_ID {
        return Err(Problem::damaged("it is empty, or another program's file"));
    }
    match pragma("user_version")? {
        VERSION => Ok(()),
        newer if newer > VERSION => Err(Problem::Newer(newer)),
        _ => Err(Problem::damaged("it has no version")),
    }
}
