//! Following a limited-use key's work from another language.

use crate::Result;
use crate::sphincs::{SecretKey, Watcher, Work};

/// The same key under another watcher, for one call on a key that is shared.
pub fn watched_copy(key: &SecretKey, watcher: &Watcher) -> Result<SecretKey> {
    let bytes = key.to_bytes();
    let tree = key.stored_tree();
    Ok(SecretKey::from_stored(
        key.set(),
        &bytes,
        tree.as_deref(),
        watcher,
    )?)
}

/// `key` or `signature`.
pub fn work_name(work: Work) -> &'static str {
    match work {
        Work::Key => "key",
        Work::Signature => "signature",
    }
}
