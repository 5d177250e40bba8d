//! Lengths of time, as people write and read them.

use std::fmt;
use std::str::FromStr;

use ckb_types::core::EpochNumberWithFraction;

use crate::since::{SECONDS_PER_EPOCH, Since};
use crate::text::{bare, counted};
use crate::{Error, Result, ensure, error};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
const MONTH: u64 = 30 * DAY;
/// The seconds in 365 days.
pub const YEAR: u64 = 365 * DAY;
/// The longest delay, in years. The lock could count to almost 30.
pub const MAX_YEARS: u64 = 25;

const UNITS: [(&[&str], u64); 6] = [
    (&["h", "hr", "hrs", "hour", "hours"], HOUR),
    (&["epoch", "epochs"], SECONDS_PER_EPOCH),
    (&["d", "day", "days"], DAY),
    (&["w", "wk", "wks", "week", "weeks"], 7 * DAY),
    (&["mo", "mos", "mon", "month", "months"], MONTH),
    (&["y", "yr", "yrs", "year", "years"], YEAR),
];

/// How long an heir waits, in epochs.
///
/// It is parsed from such as `180d`, `6 months` or `1 year 2 weeks`, and rounded up to whole epochs.
/// A month is 30 days and a year 365.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delay(pub u16);

impl Delay {
    /// About how long that is.
    pub fn seconds(self) -> u64 {
        u64::from(self.0) * SECONDS_PER_EPOCH
    }

    /// The same wait as an input's `since`.
    pub fn since(self) -> Since {
        Since::after_epochs(EpochNumberWithFraction::new(self.0.into(), 0, 1))
    }
}

impl FromStr for Delay {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = bare(text).to_lowercase().replace(" and ", " ");
        let mut rest = text.as_str();
        let mut seconds = 0u64;
        loop {
            seconds = seconds.saturating_add(take_part(&mut rest)?);
            rest = rest.trim_start_matches(|it: char| it.is_whitespace() || it == ',');
            if rest.is_empty() {
                break;
            }
        }
        ensure!(
            (SECONDS_PER_EPOCH..=MAX_YEARS * YEAR).contains(&seconds),
            Input,
            "a delay is from 4 hours, which is one epoch, to {MAX_YEARS} years"
        );
        Ok(Self(seconds.div_ceil(SECONDS_PER_EPOCH) as u16))
    }
}

/// The seconds in a number and its unit, which it takes off the start of `rest`.
fn take_part(rest: &mut &str) -> Result<u64> {
    let mut take_while = |is_wanted: fn(char) -> bool| {
        let after = rest.trim_start().trim_start_matches(is_wanted);
        let taken = rest[..rest.len() - after.len()].trim();
        *rest = after;
        taken
    };
    let number = take_while(|it| it.is_ascii_digit() || it == '.');
    let unit = take_while(char::is_alphabetic);
    ensure!(
        unit != "m",
        Input,
        "\"m\" could be minutes or months: write such as 6 months"
    );
    let unit = UNITS.iter().find(|(names, _)| names.contains(&unit));
    let seconds = unit.and_then(|(_, unit)| times(number, *unit));
    seconds.ok_or_else(|| {
        error!(
            Input,
            "write a number and its unit, such as 180d, 26 weeks, 6 months or 1.5 years"
        )
    })
}

/// Three decimals are refused, as the point could be grouping thousands.
fn times(number: &str, unit: u64) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = [whole, fraction].concat().parse().ok()?;
    (fraction.len() < 3).then(|| digits.saturating_mul(unit) / 10u64.pow(fraction.len() as u32))
}

impl fmt::Display for Delay {
    /// In a form that reads back as the same delay.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.seconds() {
            DAY => out.write_str("1 day"),
            whole if whole % DAY == 0 => write!(out, "{} days", whole / DAY),
            other => write!(out, "{} hours", other / HOUR),
        }
    }
}

/// A wait by its two largest units, such as `3 years and 2 months`.
pub fn in_words(seconds: u64) -> String {
    let units = [
        (YEAR, "year"),
        (MONTH, "month"),
        (DAY, "day"),
        (HOUR, "hour"),
        (MINUTE, "minute"),
    ];
    let mut rest = seconds;
    let mut parts = Vec::new();
    for (unit, name) in units.into_iter().skip_while(|it| it.0 > seconds).take(2) {
        if rest >= unit {
            parts.push(counted((rest / unit) as usize, name));
        }
        rest %= unit;
    }
    if parts.is_empty() {
        return "less than a minute".into();
    }
    parts.join(" and ")
}
