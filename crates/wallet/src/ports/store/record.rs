//! What is stored about one payment.

use ckb_sphincs_core::memo::Memos;
use ckb_types::H256;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{Byte32, OutPoint};

/// One payment, with every transaction that was made for it. A store keeps each field as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// What tells it from all others, for ever.
    pub uid: [u8; 16],
    /// How often it has been saved: 0 for a new one.
    pub revision: u64,
    /// The caller's name for it.
    pub id: Option<String>,
    /// The hash of whose cells it spends. An imported record may have only its start, or nothing.
    pub payer: Vec<u8>,
    /// The hash of who is paid what, if that is known.
    pub terms: Option<H256>,
    /// Hashes by which an equal order finds it, in order.
    pub keys: Vec<H256>,
    /// The cell that all its live attempts spend, so that at most one commits.
    pub anchor: OutPoint,
    /// Its transactions, the oldest first. There is at least one.
    pub attempts: Vec<Attempt>,
    /// What its user has been told.
    pub stage: Stage,
    /// Whether it is not known to be final, so that every run looks after it and its cells.
    pub is_watched: bool,
    /// False for an imported record that had no checksum. Damage to it need not show, so it is
    /// never taken for void.
    pub is_sealed: bool,
}

/// What the user of a payment has been told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It is in a transaction file, and no run has sent it.
    Built,
    /// A run has begun to send it, and none has reported it. An equal order is its rerun.
    Open,
    /// A run has reported it.
    Reported,
    /// A run has reported it, and the node has lost it since. An equal order is its rerun.
    Undone,
    /// The user has asked to end it.
    Cancelled,
    /// It was found on the chain, and may have been made under an id that the store has lost.
    Found,
}

/// One transaction that was made for a payment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Its hash.
    pub hash: Byte32,
    /// The cells that it spends, in order. An imported attempt may have none.
    pub inputs: Vec<OutPoint>,
    /// The transaction in molecule, until the payment is final. It is signed if the state is `Sent`.
    pub transaction: Option<Bytes>,
    /// The name of the file that it was written to.
    pub file: Option<String>,
    /// The notes on its outputs.
    pub memos: Memos,
    /// Whether it may be sent, and can commit.
    pub state: AttemptState,
    /// Whether it returns the anchor to the payer, and pays nobody.
    pub is_cancellation: bool,
}

/// Whether an attempt may be sent, and can commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptState {
    /// It is in a transaction file, which anyone may sign and send.
    Built,
    /// It is signed, and may have reached a node. It is sent again if the node loses it.
    Sent,
    /// It can never commit, as a cell that it needs is spent.
    Void,
}
