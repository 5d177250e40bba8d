//! Why a payment does not go on, and what its user should know when it does.

use std::fmt;

use ckb_sphincs_core::text::{counted, printable};
use ckb_sphincs_core::{Error, ErrorKind};
use ckb_types::H256;

use super::FINAL_DEPTH;

/// How many transactions a message names.
const MAX_NAMED: usize = 10;

/// The [cause](Error::cause) of an error of the payment engine.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Problem {
    #[error("transaction {tx_hash:#x} is not known to be committed, and still may be: {delay}")]
    Delayed { tx_hash: H256, delay: Delay },
    #[error("transaction {tx_hash:#x} has {depth} of {wanted} confirmations")]
    Shallow {
        tx_hash: H256,
        depth: u64,
        wanted: u64,
    },
    #[error("{0:#x} is committed in place of this run's transaction, and left cells behind")]
    LeftCells(H256),
    #[error("the payment is made, but that cannot be written down ({0})")]
    NotClosed(Error),
    #[error("{refusal}. That cannot be written down ({cause}), so a later run may still send it")]
    NotWithdrawn { refusal: Error, cause: Error },
    #[error("another run has just used this id, or changed this payment")]
    Raced,
    #[error("another run is still using this key: nothing was sent")]
    PayerBusy,
    #[error("another run is still making an equal payment, {0:#x}: nothing was sent")]
    EqualRunAlive(H256),
    #[error("{0} names a payment with other recipients or amounts: nothing was sent")]
    OtherTerms(String),
    #[error("{0} was begun with another key, and only that key can settle it")]
    OtherPayer(String),
    #[error("this transaction, {0:#x}, is already another payment's")]
    OtherPayment(H256),
    #[error("this would be the very transaction of another payment, {0:#x}")]
    SameTransaction(H256),
    #[error("an equal payment is not settled, {0}: nothing was sent, as this may be its rerun")]
    EqualUnsettled(Other),
    #[error("{0} may have a payee in common with this one, and both could commit")]
    SamePayee(Other),
    #[error("{shortfall}. Other cells are held by {}", listed(.holders))]
    Reserved {
        shortfall: Error,
        holders: Vec<Other>,
    },
    #[error("cell {cell} is held by {holder}: nothing was sent")]
    CellHeld { cell: String, holder: Other },
    #[error("another transaction spends cell {0}: nothing was sent")]
    CellContested(String),
    #[error(
        "cell {cell} is spent, and the node does not know transaction {tx_hash:#x}: nothing was \
         sent now. If it was sent before, look it up in an explorer before you pay anew"
    )]
    CellSpent { cell: String, tx_hash: H256 },
    #[error(
        "this spends the change of {parent:#x}, which the node has lost and refuses: {refusal}"
    )]
    ParentRefused { parent: H256, refusal: Error },
    #[error("a payment with an id is one transaction, and this needs {0}: merge the cells first")]
    ManyTransactions(usize),
    #[error("this payment, {0:#x}, was cancelled: nothing was sent")]
    Cancelled(H256),
    #[error("no payment has {0} in the records of this chain")]
    UnknownId(String),
    #[error("transaction {0:#x} is not in the records of this chain")]
    UnknownTransaction(H256),
    #[error("{0:#x} has been sent, so a file with other recipients or amounts cannot replace it")]
    NotReplaceable(H256),
    #[error("{tx_hash:#x} cannot be cancelled, as {reason}")]
    NotCancellable {
        tx_hash: H256,
        reason: Irreplaceable,
    },
    #[error("{0:#x} is in the node's pool, so it can commit")]
    StillPooled(H256),
    #[error(transparent)]
    InDoubt(Doubt),
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let (kind, tx_hash) = match &problem {
            Problem::Delayed { tx_hash, .. }
            | Problem::Shallow { tx_hash, .. }
            | Problem::LeftCells(tx_hash) => (ErrorKind::Unsettled, Some(tx_hash.clone())),
            Problem::NotClosed(_)
            | Problem::NotWithdrawn { .. }
            | Problem::Raced
            | Problem::OtherPayer(_)
            | Problem::InDoubt(_) => (ErrorKind::Unsettled, None),
            Problem::Reserved { shortfall, .. } => (shortfall.kind(), None),
            Problem::UnknownId(_) | Problem::UnknownTransaction(_) => (ErrorKind::Input, None),
            _ => (ErrorKind::Refused, None),
        };
        let error = Self::caused_by(kind, problem);
        tx_hash.into_iter().fold(error, Self::with_tx_hash)
    }
}

/// Why a payment is not in a block.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Delay {
    #[error("it is in the pool, with 0 of {0} confirmations")]
    Pooled(u64),
    #[error("the node does not have it")]
    Lost,
    #[error("the node dropped it ({0}), but its peers may have it")]
    Dropped(String),
    #[error("it was not taken ({0})")]
    NotTaken(Error),
    #[error("{0}. A node can take such a transaction back")]
    SetAside(Error),
    #[error("it cannot be looked up ({0})")]
    NoAnswer(Error),
    #[error("another transaction is spending its cell")]
    Contested,
    #[error(
        "transaction {0:#x} has just spent its cell, and counts once {FINAL_DEPTH} blocks follow it"
    )]
    Beaten(H256),
    #[error("it spends an output of {0:#x}, which the node has lost too")]
    Orphaned(H256),
    #[error("it spends an output of {0:#x}, which is in no block now")]
    Unmade(H256),
    #[error("its cell {0} is gone, and the node does not know the attempt")]
    Unclear(String),
    #[error("it is being cancelled, which is final once that is {FINAL_DEPTH} blocks deep")]
    Cancelling,
}

/// Why a transaction cannot give way to another.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Irreplaceable {
    #[error("this node does not replace it for a higher fee")]
    Barred,
    #[error("later payments spend its change, and would fall with it: {}", listed(.0))]
    BuiltOn(Vec<Other>),
    #[error("it spends only cells in the Nervos DAO, and pays nobody else")]
    OnlyDao,
}

/// Another payment, or an open file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Other {
    /// Its transaction.
    pub tx_hash: H256,
    /// Its id, if it has one.
    pub id: Option<String>,
    /// The file that it was built into, if any.
    pub file: Option<String>,
    /// Whether a run has sent it.
    pub is_sent: bool,
}

impl fmt::Display for Other {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let hash = &self.tx_hash;
        match (self.file.as_ref().map(printable), self.is_sent) {
            (Some(file), false) => write!(formatter, "the open file {file} ({hash:#x})"),
            (Some(file), true) => write!(formatter, "the payment in {file} ({hash:#x})"),
            (None, _) => write!(formatter, "the payment {hash:#x}"),
        }?;
        match &self.id {
            Some(id) => write!(formatter, " with id \"{}\"", printable(id)),
            None => Ok(()),
        }
    }
}

/// An id may have been paid by a transaction that the store has lost.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Doubt {
    /// The id.
    pub id: String,
    /// The payer's spends that the store does not know.
    pub unknown: Vec<H256>,
    /// The addresses that those spend from.
    pub addresses: Vec<String>,
    /// The spends that belong to no payment, and have this one's recipients and amounts.
    pub matching: Vec<H256>,
    /// Whether the pool has such a spend, which the node does not name.
    pub is_in_hidden_pool: bool,
    /// Whether the store knows no payer, and so has nothing to compare with the chain.
    pub knows_no_payer: bool,
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let hashes =
            |all: &[H256]| listed(&Vec::from_iter(all.iter().map(|it| format!("{it:#x}"))));
        let id = printable(&self.id);
        write!(formatter, "id \"{id}\" is in doubt, and nothing was sent")?;
        if !self.unknown.is_empty() {
            let count = counted(self.unknown.len(), "transaction");
            let unknown = hashes(&self.unknown);
            write!(
                formatter,
                ". It may have been paid by {count} that the records do not account for: {unknown}"
            )?;
        }
        if !self.matching.is_empty() {
            let matching = hashes(&self.matching);
            write!(
                formatter,
                ". The same recipients and amounts are paid by {matching}"
            )?;
        }
        if self.knows_no_payer {
            formatter
                .write_str(". The records know no payer, so they may have lost its payment")?;
        }
        if self.is_in_hidden_pool {
            formatter.write_str(". The pool has a spend of the payer that the records lack")?;
        }
        Ok(())
    }
}

/// What the user should know before agreeing to a payment.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Remark {
    #[error(
        "another transaction has spent a cell of an earlier attempt, which therefore can never \
         commit. This makes the payment anew"
    )]
    PaidAnew,
    #[error(
        "this replaces an earlier attempt that is still in the pool, for at least the fee that \
         the node asks of a replacement. Only one of the two can commit"
    )]
    Replacing,
    #[error("the earlier attempt keeps its fee, as {0}")]
    NotReplaced(Irreplaceable),
    #[error("the node has lost {0}, or a reorganisation has undone it. This run sends it again")]
    Resending(Other),
    #[error("the node does not have {0}, and it cannot be sent again as it is")]
    Stranded(Other),
    #[error("{0} spends this one's change, and will have to be made anew")]
    Dependant(Other),
    #[error("this spends a cell that is also in {0}, so only one of them can commit")]
    Conflicts(Other),
    #[error(
        "the same recipients and amounts are in {0}, which spends other cells: if both are sent, \
         both are paid"
    )]
    Repeats(Other),
}

fn listed<T: fmt::Display>(all: &[T]) -> String {
    let named: Vec<String> = all.iter().take(MAX_NAMED).map(T::to_string).collect();
    match all.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
