//! Where the wallet keeps its records between runs.

mod record;

use std::any::Any;

use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::Deployment;
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint, Script};

pub use self::record::{Attempt, AttemptState, Record, Stage};

/// The records of any number of chains, which several processes can share.
///
/// Paying once rests on this trait. A store that is in doubt must fail, and never answer that a
/// record is absent. The crate `ckb-sphincs-testkit` has a conformance suite.
pub trait Store {
    /// The payments that `query` finds, in the order in which they were first saved.
    fn payments(&self, network: &Network, query: Query) -> Result<Vec<Record>>;

    /// The inputs of an attempt or of an ancestor, in order. None if the hash is neither.
    fn inputs_of(&self, network: &Network, tx_hash: &Byte32) -> Result<Vec<OutPoint>>;

    /// How far the spends of each address have been compared with the records.
    fn checkpoints(&self, network: &Network) -> Result<Vec<Checkpoint>>;

    /// The recorded code cells, sorted by out point.
    fn deployments(&self, network: &Network) -> Result<Vec<Deployment>>;

    /// The tokens that the user has named by their hashes, sorted by those. With a store that keeps
    /// none, a payment needs the hash each time.
    fn tokens(&self, _network: &Network) -> Result<Vec<(H256, Label)>> {
        Ok(Vec::new())
    }

    /// The code cells that were [saved as safe](ChangeSet::safe_cells), in any order. With a store
    /// that keeps none, an address on mainnet needs a node.
    fn safe_cells(&self, _network: &Network) -> Result<Vec<OutPoint>> {
        Ok(Vec::new())
    }

    /// Makes all of the changes or none. Once it has answered `Done`, they survive a crash.
    fn apply(&self, network: &Network, changes: &ChangeSet) -> Result<Applied>;

    /// The lock of this name, unless anyone holds it, in this process or another. Names are made of
    /// lower-case letters, digits and `-`, and there is no end of them.
    fn try_lock(&self, network: &Network, name: &str) -> Result<Option<Lock>>;

    /// Where the records are, for a message to the user.
    fn place(&self, network: &Network) -> String;
}

/// Is held until it is dropped, or its process dies.
pub type Lock = Box<dyn Any>;

/// Which payments to find. No query may take longer as other payments pile up.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// Those that are [watched](Record::is_watched).
    Watched,
    /// The one with this id, compared exactly.
    Id(&'a str),
    /// Those that have this among their [keys](Record::keys).
    Key(&'a H256),
    /// The one that has an attempt with this hash.
    Attempt(&'a Byte32),
}

/// Changes that are made together. Removals come first.
#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    /// Payments to remove, with their attempts.
    pub removed: Vec<Record>,
    /// Payments to add, or to replace whole. Each is stored with its `revision` raised by one.
    pub saved: Vec<Record>,
    /// Transactions of others that a payment builds on, with their inputs. They are never removed.
    pub ancestors: Vec<(Byte32, Vec<OutPoint>)>,
    /// Checkpoints to add, or to put in place of those of the same addresses.
    pub checkpoints: Vec<Checkpoint>,
    /// The code cells whose records are to be removed, if there are any.
    pub removed_deployments: Vec<OutPoint>,
    /// Deployments to add, or to put in place of those with the same out points.
    pub saved_deployments: Vec<Deployment>,
    /// Tokens to add, or to put in place of those with the same type hashes. Of a label, the symbol
    /// and the decimals are kept.
    pub saved_tokens: Vec<(H256, Label)>,
    /// Code cells that are permanent or have a quantum-safe owner. A cell's lock never changes, so
    /// they are never removed.
    pub safe_cells: Vec<OutPoint>,
}

/// What became of a [`ChangeSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Applied {
    /// All changes are made.
    Done,
    /// None is. A payment's `revision` is not the stored one, or two payments of the chain would
    /// have one id, or one attempt.
    Conflict,
}

/// The store knows every transaction that spends from `lock` in a block before `next_block`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The address.
    pub lock: Script,
    /// The first block that is still to be looked at.
    pub next_block: u64,
}
