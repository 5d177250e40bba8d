//! Locks that a secp256k1 key opens only on further terms, such as a time lock or a cheque.

use ckb_types::packed::Script;

use crate::since::Since;

/// What such a lock asks of a transaction. It signs the same message as the default lock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecpTerms {
    /// The args of the key's default lock.
    pub key: [u8; 20],
    /// The lock that has these terms.
    pub lock: Script,
    /// What stands before the signature in the witness, and is signed with it.
    pub preamble: Vec<u8>,
    /// The `since` that each input under the lock must have.
    pub since: Since,
    /// The lock that a DAO deposit gets when its withdrawal is requested. A claim's `since` is an
    /// epoch, so a withdrawal under a lock that wants any other could never be claimed.
    pub lock_after_request: Script,
    /// The lock to which the capacity of the inputs must return, if it is not the key's own.
    pub refund_to: Option<Script>,
}
