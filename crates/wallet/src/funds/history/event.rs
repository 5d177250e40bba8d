//! What a history is made of.

use ckb_sphincs_core::asset::token::Token;
use ckb_types::H256;
use ckb_types::packed::Script;

/// One transaction, as it concerns a holder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// Its hash.
    pub tx_hash: H256,
    /// The number of its block.
    pub block: u64,
    /// That block's time, in seconds since 1970.
    pub time: u64,
    /// What it did, in a word.
    pub kind: EventKind,
    /// By how many shannons the holder's cells grew. The fee is included.
    pub change: i128,
    /// The same for each token whose amount changed.
    pub tokens: Vec<TokenChange>,
    /// Its fee, if the holder paid for the whole transaction.
    pub fee: Option<u64>,
    /// The other locks that gave something. A mining reward has none.
    pub senders: Vec<Script>,
    /// Unless the holder only received, the other locks that got something.
    pub payees: Vec<Script>,
    /// Each output to a payee if the holder paid for the whole transaction, and each with a memo.
    pub payments: Vec<Paid>,
    /// The same changes, for each of the holder's addresses that it touches.
    pub addresses: Vec<AddressChange>,
}

/// What a transaction did for one address.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AddressChange {
    /// The address.
    pub lock: Script,
    /// What the transaction did for the address's account.
    pub kind: EventKind,
    /// By how many shannons its plain cells grew.
    pub change: i128,
    /// The same for its cells with a type script or data. Such a script can forbid every spend.
    pub held: i128,
    /// The same for each token whose amount changed.
    pub tokens: Vec<TokenChange>,
    /// If it got something, the locks outside its account that gave.
    pub senders: Vec<Script>,
    /// If it gave something, the locks outside its account that got.
    pub payees: Vec<Script>,
}

/// One output, and what it cost the holder.
///
/// A cell that is topped up costs only what is added. An output costs nothing if it is the
/// holder's own, or if others paid into the transaction too, as nothing then says who paid for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paid {
    /// Its index in the transaction.
    pub index: u32,
    /// Its lock.
    pub lock: Script,
    /// The CKB.
    pub shannons: u64,
    /// The amount of a token.
    pub token: Option<Token>,
    /// Its memo as it was typed, if the store has one.
    pub memo: Option<String>,
}

/// What a transaction did for a holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// It took nothing from the holder.
    Received,
    /// It paid someone else.
    Sent,
    /// All stayed with the holder.
    Moved,
    /// It made a deposit in the Nervos DAO.
    DaoDeposit,
    /// It requested a withdrawal.
    DaoRequest,
    /// It claimed one.
    DaoClaim,
}

impl EventKind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Received => "received",
            Self::Sent => "sent",
            Self::Moved => "moved",
            Self::DaoDeposit => "dao_deposit",
            Self::DaoRequest => "dao_request",
            Self::DaoClaim => "dao_claim",
        }
    }
}

/// How much of one token came or went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TokenChange {
    /// The token, with that amount.
    pub token: Token,
    /// Whether it went.
    pub is_outgoing: bool,
}

impl TokenChange {
    /// `-` if something went, and otherwise nothing.
    pub fn sign(&self) -> &'static str {
        if self.is_outgoing && self.token.amount > 0 {
            "-"
        } else {
            ""
        }
    }
}
