//! CKB's own values: networks, amounts, cells, time locks and the system's scripts.

pub mod address;
pub mod amount;
pub mod cell;
pub mod delay;
pub mod since;
pub mod system;
pub(crate) mod wallet_locks;
