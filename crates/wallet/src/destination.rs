//! Where funds may go.

use ckb_sphincs_core::registry::Recognised;
use ckb_sphincs_core::{Result, error};
use ckb_types::packed::Script;

use crate::Wallet;

/// A lock that has passed the wallet's checks, so that funds may move under it.
#[derive(Clone, Debug)]
pub struct Destination {
    pub(crate) lock: Script,
    /// Whether the caller has proved that it holds the key.
    pub(crate) is_own: bool,
}

impl Destination {
    /// The lock script.
    pub fn lock(&self) -> &Script {
        &self.lock
    }
}

impl Wallet<'_> {
    /// Someone's lock as a destination. Refuses a known lock in a form that cannot be spent, a
    /// SPHINCS+ lock whose code is not found or fails a rehearsal with a throwaway key, and unless
    /// `allow_unknown`, any other lock.
    pub fn destination(&self, lock: Script, allow_unknown: bool) -> Result<Destination> {
        let check = || match self.registry.recognise(&lock)? {
            Recognised::System(..) => Ok(()),
            Recognised::Deployed(code) | Recognised::Unrecorded(code) => {
                self.probe(&code, self.code_for(&code, std::slice::from_ref(&lock))?)
            }
            _ if allow_unknown => Ok(()),
            _ => Err(error!(
                Refused,
                "the tool does not know its lock, and cannot tell whether it can be spent: if \
                 it is a SPHINCS+ lock, use `deployment add`; otherwise --allow-unknown-lock"
            )),
        };
        check().map_err(|cause| cause.about("the destination is refused"))?;
        let is_own = false;
        Ok(Destination { lock, is_own })
    }

    /// The same for an address.
    pub fn recipient(&self, address: &str, allow_unknown: bool) -> Result<Destination> {
        self.progress("Checking the destination");
        self.destination(self.network().parse_address(address)?, allow_unknown)
    }
}
