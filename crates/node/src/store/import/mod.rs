//! Importing the folders of JSON files that earlier releases kept, which they called shelves.
//!
//! 1. The shelves are closed: from then on, earlier releases fail and can change nothing.
//! 2. Their records are copied, in one database transaction.
//! 3. Their files are moved to a backup, which nothing reads.
//!
//! Nothing else uses the database until the last step is done, and copying a record that the
//! database has changes nothing. So the next run can start over wherever one was killed, and old
//! files that come back later are imported in the same way.

mod formats;
mod merge;
mod records;
mod shelves;

use std::path::Path;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;

pub use self::shelves::Shelves;
use self::shelves::Source;
use super::database::Transaction;

/// The caller keeps other runs of this release out of `folder`.
pub fn run(
    folder: &Path,
    network: &Network,
    begin: impl FnOnce() -> Result<Transaction>,
) -> Result<()> {
    let source = shelves::close(folder)?;
    if source.is_empty() {
        return Ok(());
    }
    let transaction = begin()?;
    records::copy(&source, network, &transaction)?;
    transaction.commit()?;
    source.move_to_backup()
}

/// Copies the records, and leaves `folder` as it is.
pub fn copy(folder: &Path, network: &Network, transaction: &Transaction) -> Result<()> {
    records::copy(&Source::in_place(folder)?, network, transaction)
}
