//! The code that has passed a rehearsal.

use std::sync::{Arc, Mutex, PoisonError};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;

/// The locks that have passed a rehearsal with a throwaway key. A clone shares them.
///
/// Such a rehearsal takes a signature, and its result depends on nothing but the code's bytes, how
/// they are named and what they are said to be. Whether their cell is live is still asked each time.
#[derive(Clone, Default)]
pub struct Rehearsed(Arc<Mutex<Vec<(Script, LockKind, Bytes)>>>);

impl Rehearsed {
    /// Runs `rehearse`, unless the same code has passed as the same lock.
    pub(crate) fn once(
        &self,
        deployment: &Deployment,
        code: &Cell,
        rehearse: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let passed = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kind = deployment.kind();
        let key = (deployment.lock_with_args(&[]), kind, code.data.clone());
        if !passed().contains(&key) {
            rehearse()?;
            passed().push(key);
        }
        Ok(())
    }
}
