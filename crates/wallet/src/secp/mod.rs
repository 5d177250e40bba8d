//! The wallets that people come from: secp256k1 keys under CKB's default lock.

mod discovery;
mod key;
mod keystore;
mod root;

pub(crate) use self::discovery::searches;
pub use self::discovery::{DEFAULT_GAP, MAX_GAP, SecpKeys};
pub use self::key::SecpKey;
pub use self::keystore::Keystore;
pub use self::root::SecpRoot;
