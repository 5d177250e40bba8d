//! What a machine with a heap adds: keys that own their bytes, and work spread over threads.
//!
//! The trees are those of the crate's root. This only builds all of a signature's at once.

mod fors_tasks;
mod keys;
mod leaf_tasks;
mod progress;
pub(crate) mod signing;
mod spelling;
mod tasks;
mod throwaway;
pub(crate) mod top;

pub use keys::{PublicKey, SecretKey};
pub use progress::{Progress, Watcher, Work};
pub use throwaway::ThrowawayKey;
