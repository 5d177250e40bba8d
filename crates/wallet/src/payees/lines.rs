//! A list as numbered lines of cells.

use super::headings::Heading;
use super::units::Units;

const DELIMITERS: [u8; 4] = *b"|\t;,";
/// Those further to the right are not looked at.
const MAX_COLUMNS: usize = 256;
/// No title has so long a word, and no address is shorter.
const ADDRESS_LIKE_LEN: usize = 40;

pub(super) struct Line {
    /// As a spreadsheet numbers it.
    pub number: usize,
    /// Without the empty ones at the end.
    pub cells: Vec<String>,
}

impl Line {
    pub fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    pub fn has_address_like_word(&self) -> bool {
        self.cells.iter().any(|cell| may_hold_address(cell))
    }

    /// Whether a cell after the first could be an amount.
    pub fn has_number(&self) -> bool {
        let mut cells = self.cells.iter().skip(1);
        cells.any(|cell| cell.starts_with(|it: char| it.is_ascii_digit()))
    }
}

pub(super) fn is_address(word: &str) -> bool {
    let start = word.get(..4).map(str::to_ascii_lowercase);
    matches!(start.as_deref(), Some("ckb1" | "ckt1"))
        && word.bytes().all(|it| it.is_ascii_alphanumeric())
}

pub(super) fn may_hold_address(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_ascii_alphanumeric());
    words.any(|word| is_address(word) || word.len() >= ADDRESS_LIKE_LEN)
}

/// What stands between the columns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Delimiter(u8),
    Spaces,
}

impl Separator {
    /// The one that sets the most addresses apart.
    pub fn of(text: &str) -> Self {
        let score = |separator: &Self| {
            let lines = separator.lines(text, Units { symbols: &[] }).take(200);
            let is_row = |line: &Line| line.cells.iter().any(|it| is_address(it));
            lines.filter(|it| it.cells.len() > 1 && is_row(it)).count()
        };
        let all = [Self::Spaces]
            .into_iter()
            .chain(DELIMITERS.map(Self::Delimiter));
        all.max_by_key(score).unwrap_or(Self::Spaces)
    }

    /// Whether the file may be from a country where 1.000 is a thousand.
    pub fn may_be_continental(self) -> bool {
        self != Self::Delimiter(b',')
    }

    /// The lines that are not empty.
    pub fn lines<'a>(self, text: &'a str, units: Units<'a>) -> impl Iterator<Item = Line> {
        let lines: Box<dyn Iterator<Item = Line>> = match self {
            Self::Delimiter(delimiter) => Box::new(delimited(text, delimiter)),
            Self::Spaces => Box::new(spaced(text, units)),
        };
        lines.filter(|line| !line.cells.is_empty())
    }
}

/// Lines of an address, an amount with its unit, and the rest. A title is one cell.
fn spaced<'a>(text: &'a str, units: Units<'a>) -> impl Iterator<Item = Line> {
    let lines = text.split("\r\n").flat_map(|it| it.split(['\r', '\n']));
    (1..).zip(lines).map(move |(number, line)| {
        let line = cleaned(line);
        let words: Vec<&str> = line.split_whitespace().collect();
        let is_amount = |word: &str| {
            word.starts_with(|it: char| it.is_ascii_digit())
                || matches!(Heading::of(word), Heading::Amount(_))
        };
        let is_unit = |word: &str| word.starts_with('(') || units.is_asset(word);
        let amount_end = match words[..] {
            [first, amount, ..] if !is_address(first) && !is_amount(amount) => 0,
            [_, _, unit, ..] if is_unit(unit) => 3,
            _ => words.len().min(2),
        };
        let (row, rest) = words.split_at(amount_end);
        let (address, amount) = row.split_at(row.len().min(1));
        let mut cells = Vec::from([address, amount, rest].map(|words| words.join(" ")));
        cells.retain(|cell| !cell.is_empty());
        Line { number, cells }
    })
}

fn delimited(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
    let text = text.trim_start_matches('\u{feff}');
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut number = 0;
    reader.into_records().map(move |record| {
        let record = record.expect("text in memory can be read, and a row can have any length");
        let start = record.position().map_or(0, |it| it.byte() as usize);
        number += empty_lines_at(text.as_bytes(), start) + 1;
        let mut cells: Vec<String> = record.iter().take(MAX_COLUMNS).map(cleaned).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Line { number, cells }
    })
}

/// The reader passes over empty lines, which a spreadsheet counts.
fn empty_lines_at(text: &[u8], start: usize) -> usize {
    let breaks = (start..text.len()).take_while(|&at| matches!(text[at], b'\r' | b'\n'));
    breaks.filter(|&at| !text[..=at].ends_with(b"\r\n")).count()
}

/// A space after the delimiter keeps the reader from seeing a cell's quotes.
fn cleaned(cell: &str) -> String {
    let is_blank = |it: char| it.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(it);
    let trimmed = cell.trim_matches(is_blank);
    let quoted = trimmed
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'));
    quoted
        .filter(|_| !cell.starts_with('"'))
        .unwrap_or(trimmed)
        .into()
}
