//! The files that describe or prove who holds an address.

pub mod account_list;
pub mod any_list;
pub mod deposit_list;
pub mod message;
pub mod multisig;
pub mod vault;
