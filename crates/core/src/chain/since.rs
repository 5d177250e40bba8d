//! Time locks, in the form of an input's `since` field (CKB RFC 17).

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use ckb_types::core::{EpochNumberWithFraction, HeaderView};

use crate::asset::dao::has_reached;

const RELATIVE: u64 = 1 << 63;
const BLOCK: u64 = 0x00;
const EPOCH: u64 = 0x20;
const TIME: u64 = 0x40;
const VALUE: u64 = (1 << 56) - 1;
/// The last second of the year 9999.
const LAST_DATE: u64 = 253_402_300_799;

/// What the chain aims for.
pub const SECONDS_PER_EPOCH: u64 = 4 * 3600;
/// A node tells the time by the median of so many of the newest blocks.
pub const MEDIAN_BLOCKS: usize = 37;

/// The earliest moment at which a cell can be spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Since(pub u64);

impl Since {
    /// Not before this epoch.
    pub fn at_epoch(epoch: EpochNumberWithFraction) -> Self {
        Self(EPOCH << 56 | epoch.full_value())
    }

    /// Not before so many epochs have passed since the block that made the cell.
    pub fn after_epochs(span: EpochNumberWithFraction) -> Self {
        Self(RELATIVE | Self::at_epoch(span).0)
    }

    /// Not before this time, in seconds since 1970.
    pub fn at_time(seconds: u64) -> Self {
        Self(TIME << 56 | seconds.min(VALUE))
    }

    /// Whether the node accepts an input with this value. If not, the moment never comes.
    pub fn is_valid(self) -> bool {
        match self.metric() {
            BLOCK | TIME => true,
            EPOCH => self.epoch().is_well_formed_increment(),
            _ => false,
        }
    }

    /// Its epoch, if it names one and does not count from the cell's block.
    pub fn as_epoch(self) -> Option<EpochNumberWithFraction> {
        (self.0 >> 56 == EPOCH).then(|| self.epoch())
    }

    /// Whether it counts from the block that made the cell.
    pub fn is_relative(self) -> bool {
        self.0 & RELATIVE != 0
    }

    /// Whether it is measured in seconds.
    pub fn is_in_seconds(self) -> bool {
        self.metric() == TIME
    }

    /// The earliest valid value that is no less, if there is one. A lock takes any such value, so an
    /// epoch whose fraction is malformed opens with the next epoch.
    pub fn first_valid(self) -> Option<Self> {
        if self.is_valid() {
            return Some(self);
        }
        // The longest length makes it the greater both as an epoch and as a plain number.
        let next = whole_epochs(self.epoch().number() + 1, 0, u16::MAX.into());
        let next = Self(self.0 & !VALUE | next.full_value());
        let is_later = next.epoch().number() > self.epoch().number() && next.0 > self.0;
        (self.metric() == EPOCH && is_later).then_some(next)
    }

    /// The same moment for a cell made in `block`, no longer relative. It is rounded up to a whole
    /// block or second.
    pub fn counted_from(self, block: &HeaderView) -> Self {
        if !self.is_relative() {
            return self;
        }
        let span = self.0 & VALUE;
        let value = match self.metric() {
            BLOCK => block.number().saturating_add(span),
            EPOCH => {
                let start = block.epoch().normalize();
                let span = self.epoch().normalize();
                let more = (span.index() * start.length()).div_ceil(span.length());
                let number = start.number() + span.number();
                whole_epochs(number, start.index() + more, start.length()).full_value()
            }
            _ => block.timestamp().div_ceil(1000) + span,
        };
        Self(self.metric() << 56 | value.min(VALUE))
    }

    /// Whether the block after `tip` can have an input with this value, which is not relative.
    /// `median_time` is [that](median_time) of `tip`.
    pub fn is_reached(self, tip: &HeaderView, median_time: u64) -> bool {
        let value = self.0 & VALUE;
        match self.metric() {
            BLOCK => tip.number().saturating_add(1) >= value,
            EPOCH => has_reached(tip.epoch(), self.epoch()),
            _ => median_time / 1000 >= value,
        }
    }

    /// About when that will be, in seconds since 1970, if the chain keeps the pace that it aims for.
    pub fn estimate(self, tip: &HeaderView) -> u64 {
        let value = self.0 & VALUE;
        let wait = match self.metric() {
            BLOCK => {
                let blocks = value.saturating_sub(tip.number());
                blocks.saturating_mul(SECONDS_PER_EPOCH) / tip.epoch().length().max(1)
            }
            EPOCH => seconds(self.epoch()).saturating_sub(seconds(tip.epoch())),
            _ => return value,
        };
        (tip.timestamp() / 1000).saturating_add(wait)
    }

    fn metric(self) -> u64 {
        (self.0 & !RELATIVE) >> 56
    }

    fn epoch(self) -> EpochNumberWithFraction {
        EpochNumberWithFraction::from_full_value_unchecked(self.0 & VALUE)
    }
}

/// An epoch whose `index` may be past its `length`. It stops at the last that there can be.
fn whole_epochs(number: u64, index: u64, length: u64) -> EpochNumberWithFraction {
    let last = EpochNumberWithFraction::NUMBER_MAXIMUM_VALUE - 1;
    EpochNumberWithFraction::new((number + index / length).min(last), index % length, length)
}

/// The seconds that the chain aims to take from its start to `epoch`.
pub fn seconds(epoch: EpochNumberWithFraction) -> u64 {
    let within = epoch.index() * SECONDS_PER_EPOCH / epoch.length().max(1);
    epoch.number() * SECONDS_PER_EPOCH + within
}

/// The time by which a node judges a time lock, in milliseconds since 1970, from the blocks up to
/// its tip, newest first.
pub fn median_time<'h>(newest_first: impl Iterator<Item = &'h HeaderView>) -> u64 {
    let mut times = Vec::from_iter(newest_first.take(MEDIAN_BLOCKS).map(HeaderView::timestamp));
    times.sort_unstable();
    times.get(times.len() / 2).copied().unwrap_or(0)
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
