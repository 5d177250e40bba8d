//! Moving funds on a chain, with the checks that keep them from being lost or stranded.
//!
//! This crate decides, and does no I/O of its own. It reaches the world through three small
//! traits: a [`Chain`](chain::Chain), a [`Store`](store::Store) and a [`Clock`](clock::Clock).
//! The crate `ckb-sphincs-node` has real ones, and a whole example.
//!
//! 1. A [`Holder`] is whose funds they are. [`Wallet::sources`] finds its addresses.
//! 2. Funds can only be sent to a [`Destination`], and each way of getting one checks it.
//! 3. An [order](orders) says what is to happen. [`Wallet::begin`] turns it into a
//!    [`Payment`](payment::Payment), which is planned, signed, checked, sent and settled in turn.
//!    However often a program is stopped and begins the same order again, it pays once.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

// Each module uses only those that come after it in this list: report, wallet, payment, orders,
// payees, funds, secp, checks, code, tokens, view, ports, cause.
mod cause;
mod checks;
mod code;
mod funds;
pub mod orders;
pub mod payees;
pub mod payment;
mod ports;
pub mod report;
pub mod secp;
pub mod tokens;
mod view;
mod wallet;

pub use self::cause::{Cause, Remedy};
pub use self::checks::{Destination, MAX_LOCK_YEARS, check_principal_offline, scripts};
pub use self::code::{
    CodeStatus, Codes, KindHint, LockChoice, LockCode, LockName, deployments, recommended_set,
};
pub use self::funds::deposits;
pub use self::funds::{
    AccountEvent, AddressChange, Balance, DEFAULT_ACCOUNT_GAP, Due, Event, EventKind, Find, Funds,
    Holder, Holdings, LIMITED_USE_ACCOUNT_GAP, MissingCell, NeverUsed, Paid, Pending, PendingToken,
    Period, Phase, Reason, Receiving, Role, SecpAddresses, Sources, Stake, TokenChange, VaultCell,
    VaultStatus, check_checksum, depth_of, is_secp_lock,
};
pub use self::orders::Planner;
pub use self::payment::abandon;
pub use self::ports::{chain, clock, store};
pub use self::view::{Rehearsed, Staleness};
pub use self::wallet::{Statement, StatementRow, Wallet, Whose};
