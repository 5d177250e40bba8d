//! One module for each group of commands.

pub mod accounts;
pub mod demo;
pub mod deploy;
pub mod keys;
pub mod multisig;
pub mod payments;
pub mod tx;
