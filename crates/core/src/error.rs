//! The error of everything above the lock formats.

use std::sync::Arc;

use ckb_types::H256;

use crate::{lock, sphincs};

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, with a message for the user. The message never holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    tx_hash: Option<H256>,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value is malformed, missing or ambiguous.
    Input,
    /// A file cannot be read or written, or is damaged.
    File,
    /// The passphrase is wrong.
    Passphrase,
    /// There is not enough capacity.
    Funds,
    /// Going on could lose or strand funds.
    Refused,
    /// A script or a signature fails when it is checked locally.
    Verification,
    /// The node cannot be reached, or its reply cannot be trusted.
    Node,
    /// The node turned the transaction down.
    Rejected,
    /// The transaction may have been sent, and is not known to be committed.
    Unsettled,
}

impl Error {
    /// An error with a message for the user.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            tx_hash: None,
            cause: None,
        }
    }

    /// An error with a typed cause. Its text states the facts, and each front end adds the advice.
    pub fn caused_by(
        kind: ErrorKind,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        let mut error = Self::new(kind, cause.to_string());
        error.cause = Some(Arc::new(cause));
        error
    }

    /// The typed cause with its values, if it is a `T`.
    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.as_deref()?.downcast_ref()
    }

    /// The same failure as another kind.
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The transaction whose fate is open, for an error of kind `Unsettled`.
    pub fn tx_hash(&self) -> Option<&H256> {
        self.tx_hash.as_ref()
    }

    /// Names that transaction, unless one is named already.
    pub fn with_tx_hash(mut self, hash: H256) -> Self {
        self.tx_hash.get_or_insert(hash);
        self
    }

    /// Puts what was being done or read in front of the message.
    pub fn about(self, subject: impl std::fmt::Display) -> Self {
        let message = format!("{subject}: {}", self.message);
        Self { message, ..self }
    }
}

impl From<lock::Error> for Error {
    fn from(error: lock::Error) -> Self {
        Self::new(ErrorKind::Input, error.to_string())
    }
}

impl From<sphincs::Error> for Error {
    fn from(error: sphincs::Error) -> Self {
        Self::new(ErrorKind::Input, error.to_string())
    }
}

/// `error!(Kind, "format", ...)` makes an [`Error`].
#[macro_export]
macro_rules! error {
    ($kind:ident, $($format:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($format)+))
    };
}

/// `ensure!(condition, Kind, "format", ...)` returns an [`Error`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error!($($error)+));
        }
    };
}
