//! Where the wallet keeps its records between runs.

use std::any::Any;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::format::Format;
use ckb_sphincs_core::{Result, ensure};

use crate::Wallet;
use crate::view::Deadline;

pub(crate) const BRIEF_PATIENCE: Duration = Duration::from_secs(60);

/// A group of records. In a home folder it is a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shelf {
    /// The chain that they are about.
    pub network: Network,
    /// Their kind, such as `deployments`, `pending` or `ids`.
    pub name: &'static str,
    /// Whether there can be millions. Their names are then hashes, and they are never listed.
    pub is_large: bool,
    /// The most bytes in one of them.
    pub max_len: u64,
}

impl Shelf {
    pub(crate) fn new(network: &Network, name: &'static str) -> Self {
        Self {
            network: network.clone(),
            name,
            is_large: false,
            max_len: 1 << 20,
        }
    }

    /// With room for the largest transaction, or for the memos of all its outputs.
    pub(crate) fn with_long_records(self) -> Self {
        let max_len = 32 << 20;
        Self { max_len, ..self }
    }

    pub(crate) fn large(network: &Network, name: &'static str) -> Self {
        Self {
            is_large: true,
            ..Self::new(network, name).with_long_records()
        }
    }
}

impl Wallet<'_> {
    /// A record, whose place any error names.
    pub(crate) fn read_record<T: Format>(&self, shelf: &Shelf, name: &str) -> Result<Option<T>> {
        let parse = |text: String| T::from_text(&text);
        let record = self.store.read(shelf, name)?.map(parse).transpose();
        record.map_err(|cause| cause.about(self.store.place(shelf, name)))
    }

    /// A turn that no run holds while it waits for a block or for a person.
    pub(crate) fn brief_turn(&self, shelf: &Shelf, name: &str) -> Result<Turn> {
        let mut patience = Deadline::start(&*self.clock, BRIEF_PATIENCE).brisk();
        loop {
            if let Some(turn) = self.store.try_turn(shelf, name)? {
                return Ok(turn);
            }
            let kind = shelf.name;
            ensure!(
                patience.tick(),
                Refused,
                "another run keeps the records in `{kind}` locked"
            );
        }
    }
}

/// Holds a payer's turn until it is dropped, or its process dies.
pub type Turn = Box<dyn Any>;

/// Small texts, by shelf and name. Names are made of hex digits, `x` and `-`.
///
/// Paying once rests on this trait. An implementation that is in doubt must fail, and never answer
/// that a record is absent.
pub trait Store {
    /// A record, or none if it is certain that there is none.
    fn read(&self, shelf: &Shelf, name: &str) -> Result<Option<String>>;

    /// Writes a record whole or not at all. On success it survives a crash.
    fn write(&self, shelf: &Shelf, name: &str, text: &str) -> Result<()>;

    /// Removes a record, if it is there.
    fn remove(&self, shelf: &Shelf, name: &str) -> Result<()>;

    /// The names of a shelf's records.
    fn list(&self, shelf: &Shelf) -> Result<Vec<String>>;

    /// The turn of this name, unless someone else has it.
    fn try_turn(&self, shelf: &Shelf, name: &str) -> Result<Option<Turn>>;

    /// Where a record is, for a message to the user.
    fn place(&self, shelf: &Shelf, name: &str) -> String;
}
