//! The failures for which a front end can have advice of its own.

use crate::amount::Ckb;
use crate::text::counted;

/// What [`Error::cause`](crate::Error::cause) finds in some errors of this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// A fee is higher than the user allows.
    #[error("a fee of {} is over the cap of {}", Ckb(*.fee), Ckb(*.cap))]
    FeeOverCap {
        /// In shannons.
        fee: u64,
        /// In shannons.
        cap: u64,
    },
    /// A SPHINCS+ phrase was given for a secp256k1 wallet.
    #[error("this is a SPHINCS+ recovery phrase, and a secp256k1 wallet's has 12 to 24 words")]
    SphincsPhrase,
    /// What may be a secp256k1 wallet's phrase, of so many words, was given for a SPHINCS+ key.
    #[error("a recovery phrase has 36, 54 or 72 words, and this has {0}")]
    SecpPhrase(usize),
    /// A text is not the proof of an address.
    #[error("is not a signed message")]
    NotAProof,
    /// A transaction file mixes locks, and one of them could be a thief's.
    #[error("its inputs are under several locks, and one is neither released nor recorded here")]
    UnknownAmongInputs,
    /// A signature would also spend so many cells that the caller has not said it means to spend.
    #[error(
        "a signature would also spend {} delegated to the signer, from a vault or a deposit \
         address that was not named",
        counted(*.0, "cell")
    )]
    DelegatedNotMeant(usize),
    /// Funds would return to a vault whose heir and delay the signer has not given.
    #[error("funds would return to a vault whose heir and delay the signer has not given")]
    UnconfirmedVault,
}
