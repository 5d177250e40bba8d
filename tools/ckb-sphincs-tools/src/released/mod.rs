//! The library of the first release, as re-exports and adapters. No rule is written here, and
//! nothing new is added.
//!
//! A type is wrapped where one of its methods returns this crate's [`Error`]. That has to be a
//! type of its own, as it converts into ckb-sdk's error and the core crate knows no ckb-sdk.

mod bridge;
pub mod chain;
pub mod keyfile;
pub mod tx;
pub mod wallet;

pub use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::{lock, sphincs};

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, with a message for the user. The message never holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{inner}")]
pub struct Error {
    inner: ckb_sphincs_core::Error,
    /// A refusal for a conflict, which [`chain::Chain::send`] has no other way to tell.
    is_contested: bool,
}

impl Error {
    /// An error for an implementation of [`Chain`](chain::Chain) to return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        ckb_sphincs_core::Error::new(kind, message).into()
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.inner.kind()
    }
}

impl From<ckb_sphincs_core::Error> for Error {
    fn from(inner: ckb_sphincs_core::Error) -> Self {
        let is_contested = false;
        Self {
            inner,
            is_contested,
        }
    }
}

impl From<Error> for ckb_sphincs_core::Error {
    fn from(error: Error) -> Self {
        error.inner
    }
}

impl From<lock::Error> for Error {
    fn from(error: lock::Error) -> Self {
        ckb_sphincs_core::Error::from(error).into()
    }
}

impl From<sphincs::Error> for Error {
    fn from(error: sphincs::Error) -> Self {
        ckb_sphincs_core::Error::from(error).into()
    }
}
