//! One module for each group of commands.

pub mod accounts;
pub mod address;
pub mod backup;
pub mod dao;
pub mod demo;
mod demo_migration;
pub mod deploy;
pub mod deployment;
pub mod history;
pub mod keys;
pub mod migrate;
pub mod multisig;
pub mod payments;
pub mod scan;
pub mod sets;
pub mod tx;
