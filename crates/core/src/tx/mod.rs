//! Building, reviewing and signing transactions.

pub mod asset;
pub mod build;
pub mod delegated;
pub mod draft;
pub mod fee;
pub mod memo;
pub mod review;
pub mod spend;
pub mod tx_file;
