//! Where the wallet keeps its records between runs.

use std::any::Any;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;

/// A group of records. In a home folder it is a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shelf {
    /// The chain that they are about.
    pub network: Network,
    /// Their kind: `deployments` or `pending`.
    pub name: &'static str,
}

impl Shelf {
    pub(crate) fn new(network: &Network, name: &'static str) -> Self {
        let network = network.clone();
        Self { network, name }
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
