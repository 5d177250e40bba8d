//! The two [stores](ckb_sphincs_wallet::store::Store): a home folder, and one in memory.

mod database;
mod error;
mod folder;
mod home;
mod import;
mod locks;
mod memory;

pub use self::error::{Problem, StoreError};
pub use self::home::Home;
pub use self::memory::MemoryStore;
