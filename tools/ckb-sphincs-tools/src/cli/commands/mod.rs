//! One module for each group of commands.

pub mod accounts;
pub mod address;
pub mod backup;
mod cells;
pub mod dao;
pub mod demo;
mod demo_migration;
pub mod deploy;
pub mod deployment;
pub mod history;
pub mod keys;
mod ledger;
pub mod lists;
pub mod messages;
pub mod migrate;
pub mod multisig;
pub mod payments;
pub mod scan;
pub mod sets;
pub mod status;
pub mod tx;
