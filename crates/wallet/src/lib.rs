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

mod apart;
mod balance;
pub mod chain;
pub mod clock;
mod code;
mod coins;
mod dao;
mod destination;
mod history;
mod holder;
mod holdings;
mod multisig;
mod open_files;
pub mod orders;
pub mod payees;
pub mod payment;
mod planner;
pub mod ports;
mod proof;
pub mod records;
mod rehearsal;
mod scan;
mod scripts;
pub mod secp;
mod sources;
mod staleness;
pub mod store;
pub mod vm;
mod wallet;
mod watching;

pub use self::balance::Balance;
pub use self::code::{CodeStatus, KindHint, LockCode, deploy_command};
pub use self::coins::depth_of;
pub use self::dao::{Phase, Stake};
pub use self::destination::Destination;
pub use self::history::{AddressChange, Event, EventKind, MemoLine, TokenChange};
pub use self::holder::{Holder, LockChoice, LockName};
pub use self::holdings::{Holdings, Reason};
pub use self::open_files::{Build, OpenFile, abandon};
pub use self::planner::Planner;
pub use self::scan::{DEFAULT_ACCOUNT_GAP, Find, LIMITED_USE_ACCOUNT_GAP};
pub use self::sources::Sources;
pub use self::staleness::Staleness;
pub use self::wallet::Wallet;
