//! Stretches of time, and dates as people write them.

use std::str::FromStr;
use std::time::UNIX_EPOCH;

use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_core::text::bare;
use ckb_sphincs_core::{Error, Result, ensure, error};

const DAY: u64 = 24 * 3600;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A stretch of time.
///
/// It is parsed from a year, a month, a day, a minute or a second, and is the whole of that: such
/// as `2027`, `May 2027`, `2027-05-31`, `31.5.2027` or `2027-05-31 09:12 +08:00`. It is in UTC,
/// unless it ends with an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// Its first second, since 1970.
    start: u64,
    /// The second after its last.
    end: u64,
}

impl Period {
    /// All of time.
    pub const ALL: Self = Self {
        start: 0,
        end: u64::MAX,
    };

    /// From the start of one period to the end of another.
    pub fn spanning(first: Option<Self>, last: Option<Self>) -> Result<Self> {
        let start = first.unwrap_or(Self::ALL).start;
        let end = last.unwrap_or(Self::ALL).end;
        ensure!(start < end, Input, "the period ends before it starts");
        Ok(Self { start, end })
    }

    /// Whether it has this second since 1970.
    pub fn contains(self, time: u64) -> bool {
        (self.start..self.end).contains(&time)
    }

    /// Its first second, since 1970.
    pub fn start(self) -> u64 {
        self.start
    }

    /// Its first second, as a date and time in UTC, unless it has no start.
    pub fn first(self) -> Option<String> {
        (self.start > 0).then(|| date_to_text(self.start))
    }

    /// The same for its last second.
    pub fn last(self) -> Option<String> {
        (self.end < u64::MAX).then(|| date_to_text(self.end.saturating_sub(1)))
    }
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = String::from_iter(bare(text).chars().map(plain)).to_lowercase();
        let (text, offset) = split_zone(&text)?;
        let (date, time) = split_time(text);
        let date = parse_date(date)?;
        let (start, len) = match time {
            None => (date.start, date.end - date.start),
            Some(time) => {
                let parsed = parse_time(time).filter(|_| date.end - date.start == DAY);
                let (second, len) = parsed.ok_or_else(unreadable)?;
                (date.start + second, len)
            }
        };
        Ok(Self {
            start: start.saturating_add_signed(-offset),
            end: (start + len).saturating_add_signed(-offset),
        })
    }
}

fn unreadable() -> Error {
    error!(
        Input,
        "write a date as 2027-05-31, with the whole year. It can go on with a time such as 09:30, \
         and an offset from UTC such as +08:00"
    )
}

/// Word processors change hyphens, and Chinese and Japanese keyboards give wide characters.
fn plain(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '！'..='～' => char::from((character as u32 - '！' as u32) as u8 + b'!'),
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

fn number(text: &str, max_digits: usize) -> Option<u64> {
    let is_number = text.len() <= max_digits && text.bytes().all(|it| it.is_ascii_digit());
    text.parse().ok().filter(|_| is_number)
}

/// The rest, and the seconds by which its clock is ahead of UTC.
fn split_zone(text: &str) -> Result<(&str, i64)> {
    let strip_name = |text| {
        let names = ["utc", "gmt", "z"].into_iter();
        names.filter_map(|it| str::strip_suffix(text, it)).next()
    };
    let Some(at) = text.rfind(['+', '-']) else {
        return Ok((strip_name(text).unwrap_or(text).trim_end(), 0));
    };
    let (before, after) = (&text[..at], &text[at + 1..]);
    // A hyphen also parts a date.
    let is_offset = text[at..].starts_with('+')
        || before.contains(':')
        || strip_name(before).is_some()
        || (before.ends_with(' ') && !after.contains(' '));
    if !is_offset {
        return Ok((strip_name(text).unwrap_or(text).trim_end(), 0));
    }
    let (hours, minutes) = match after.split_once(':') {
        Some(parts) => parts,
        None if after.len() == 4 => after.split_at_checked(2).ok_or_else(unreadable)?,
        None => (after, "0"),
    };
    let hours = number(hours, 2).filter(|it| *it <= 14);
    let minutes = number(minutes, 2).filter(|it| *it < 60);
    let (hours, minutes) = hours.zip(minutes).ok_or_else(unreadable)?;
    let sign = if text[at..].starts_with('+') { 1 } else { -1 };
    let before = before.trim_end();
    let rest = strip_name(before).unwrap_or(before).trim_end();
    Ok((rest, sign * (hours * 3600 + minutes * 60) as i64))
}

fn split_time(text: &str) -> (&str, Option<&str>) {
    let Some(colon) = text.find(':') else {
        return (text, None);
    };
    let date = text[..colon].trim_end_matches(|it: char| it.is_ascii_digit());
    let time = &text[date.len()..];
    (date.strip_suffix('t').unwrap_or(date), Some(time))
}

/// The second of the day, and the seconds that it lasts.
fn parse_time(text: &str) -> Option<(u64, u64)> {
    let (text, half) = match (text.strip_suffix("am"), text.strip_suffix("pm")) {
        (Some(rest), _) => (rest, Some(0)),
        (_, Some(rest)) => (rest, Some(12)),
        _ => (text, None),
    };
    let text = text.trim_end();
    // Programs add a fraction of a second.
    let (text, fraction) = text.split_once('.').unwrap_or((text, "0"));
    number(fraction, 9)?;
    let parts: Option<Vec<u64>> = text.split(':').map(|it| number(it, 2)).collect();
    let (hour, minute, second, len) = match parts?[..] {
        [hour, minute] => (hour, minute, 0, 60),
        [hour, minute, second] => (hour, minute, second, 1),
        _ => return None,
    };
    let hour = match half {
        Some(half) => (1..=12).contains(&hour).then_some(hour % 12 + half)?,
        None => hour,
    };
    (hour < 24 && minute < 60 && second < 60).then_some((hour * 3600 + minute * 60 + second, len))
}

#[derive(Clone, Copy)]
enum Part {
    Year(u64),
    Month(u64),
    /// A day, or the number of a month.
    Small(u64),
}

fn parse_part(word: &str) -> Option<Part> {
    let mut suffixes = ["st", "nd", "rd", "th"].into_iter();
    let digits = suffixes
        .find_map(|it| word.strip_suffix(it))
        .unwrap_or(word);
    if let Some(small) = number(digits, 2) {
        return Some(Part::Small(small));
    }
    if word.len() == 4
        && let Some(year) = number(word, 4)
    {
        return Some(Part::Year(year));
    }
    month_number(word).map(Part::Month)
}

/// The month that a word in lower case names, whole or by at least three letters.
pub(crate) fn month_number(word: &str) -> Option<u64> {
    let is_it = |month: &&str| word.len() >= 3 && month.starts_with(word);
    Some(MONTHS.iter().position(is_it)? as u64 + 1)
}

fn parse_date(text: &str) -> Result<Period> {
    use Part::{Month, Small, Year};
    let text = text.trim();
    let words = if text.len() == 8 && number(text, 8).is_some() {
        vec![&text[..4], &text[4..6], &text[6..]]
    } else {
        let words = text.split(|it| " -/.,年月日년월일".contains(it));
        words.filter(|it| !it.is_empty()).collect()
    };
    let parts: Option<Vec<Part>> = words.into_iter().map(parse_part).collect();
    let (year, month, day) = match parts.ok_or_else(unreadable)?[..] {
        [Year(year)] => return Ok(days(midnight(year, 1, 1)?, midnight(year, 12, 31)?)),
        [Year(year), Small(month) | Month(month)] | [Small(month) | Month(month), Year(year)] => {
            let start = midnight(year, month, 1)?;
            let last = (28..=31)
                .rev()
                .find_map(|day| midnight(year, month, day).ok());
            return Ok(days(start, last.unwrap_or(start)));
        }
        [Year(year), Small(month) | Month(month), Small(day)]
        | [Small(day), Month(month), Year(year)]
        | [Month(month), Small(day), Year(year)] => (year, month, day),
        // Nobody who writes points puts the month first.
        [Small(day), Small(month), Year(year)] if text.contains('.') || day > 12 => {
            (year, month, day)
        }
        [Small(month), Small(day), Year(year)] => {
            ensure!(
                day > 12 || day == month,
                Input,
                "the day and the month could be either way round: write \
                 {year}-{month:02}-{day:02} or {year}-{day:02}-{month:02}"
            );
            (year, month, day)
        }
        _ => return Err(unreadable()),
    };
    let start = midnight(year, month, day)?;
    Ok(days(start, start))
}

/// From the midnight that starts one day to the end of the day that another starts.
fn days(first: u64, last: u64) -> Period {
    Period {
        start: first,
        end: last + DAY,
    }
}

fn midnight(year: u64, month: u64, day: u64) -> Result<u64> {
    ensure!(year >= 1970, Input, "a date is from 1970 or later");
    let date = format!("{year}-{month:02}-{day:02}");
    let time = humantime::parse_rfc3339(&format!("{date}T00:00:00Z")).ok();
    let time = time.and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    let time = time.ok_or_else(|| error!(Input, "the calendar has no {date}"))?;
    Ok(time.as_secs())
}
