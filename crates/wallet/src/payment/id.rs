//! The caller's name for a payment.

use std::fmt;
use std::str::FromStr;

use ckb_sphincs_core::text::{printable, to_hex};
use ckb_sphincs_core::{Error, Result, ensure, random_bytes};

const MAX_CHARS: usize = 200;

/// The caller's name for one payment, on one chain and in one store, whichever key pays.
#[derive(Clone, Debug)]
pub struct PaymentId {
    text: String,
    is_generated: bool,
}

impl PaymentId {
    /// A random id. No lost record can have had it, so it is never in doubt. Store its text before
    /// you pay, and parse that for a rerun.
    pub fn generate() -> Result<Self> {
        Ok(Self {
            text: to_hex(random_bytes(16)?),
            is_generated: true,
        })
    }

    /// The id as it was given.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn is_generated(&self) -> bool {
        self.is_generated
    }
}

impl FromStr for PaymentId {
    type Err = Error;

    /// A stray space or line ending is refused, as it would make a second payment of one.
    fn from_str(text: &str) -> Result<Self> {
        let len = text.chars().count();
        ensure!(
            (1..=MAX_CHARS).contains(&len),
            Input,
            "an id has from 1 to {MAX_CHARS} characters"
        );
        ensure!(
            text.trim() == text && !text.contains(|it: char| it.is_control() || it == '\u{feff}'),
            Input,
            "an id has no space at either end, and no line ending, byte order mark or other \
             control character"
        );
        Ok(Self {
            text: text.into(),
            is_generated: false,
        })
    }
}

impl fmt::Display for PaymentId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "id \"{}\"", printable(&self.text))
    }
}
