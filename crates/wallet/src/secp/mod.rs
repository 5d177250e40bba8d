//! The keys that people come from: those of CKB's default lock.

mod key;

pub use self::key::SecpKey;
