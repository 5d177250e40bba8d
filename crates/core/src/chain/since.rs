//! Time locks, in the form of an input's `since` field (CKB RFC 17).

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use ckb_types::core::EpochNumberWithFraction;

const RELATIVE: u64 = 1 << 63;
const BLOCK: u64 = 0x00;
const EPOCH: u64 = 0x20;
const TIME: u64 = 0x40;
const VALUE: u64 = (1 << 56) - 1;
/// The last second of the year 9999.
const LAST_DATE: u64 = 253_402_300_799;

/// The earliest moment at which a cell can be spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Since(pub u64);

impl Since {
    /// Not before this epoch.
    pub fn at_epoch(epoch: EpochNumberWithFraction) -> Self {
        Self(EPOCH << 56 | epoch.full_value())
    }

    /// Whether the node accepts an input with this value. If not, the moment never comes.
    pub fn is_valid(self) -> bool {
        match self.metric() {
            BLOCK | TIME => true,
            EPOCH => self.epoch().is_well_formed_increment(),
            _ => false,
        }
    }

    fn metric(self) -> u64 {
        (self.0 & !RELATIVE) >> 56
    }

    fn epoch(self) -> EpochNumberWithFraction {
        EpochNumberWithFraction::from_full_value_unchecked(self.0 & VALUE)
    }
}

/// Completes "cannot be spent until".
impl fmt::Display for Since {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = self.0 & VALUE;
        let (moment, span) = match self.metric() {
            BLOCK => (format!("block {value}"), format!("{value} blocks")),
            EPOCH => {
                let epoch = epoch_to_text(self.epoch());
                (format!("epoch {epoch}"), format!("{epoch} epochs"))
            }
            _ => (date_to_text(value), format!("{value} seconds")),
        };
        match self.0 & RELATIVE {
            _ if !self.is_valid() => formatter.write_str("a moment that never comes"),
            0 => formatter.write_str(&moment),
            _ => write!(formatter, "{span} after the cell is made"),
        }
    }
}

/// An epoch as `12`, or with its fraction as `12+300/1800`.
pub fn epoch_to_text(epoch: EpochNumberWithFraction) -> String {
    match epoch.index() {
        0 => epoch.number().to_string(),
        index => format!("{}+{index}/{}", epoch.number(), epoch.length()),
    }
}

/// Seconds since 1970 as a date and time in UTC.
pub fn date_to_text(seconds: u64) -> String {
    if seconds > LAST_DATE {
        return "a date after the year 9999".into();
    }
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
}
