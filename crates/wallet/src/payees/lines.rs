//! A CSV file as numbered lines of cells.

/// Those further to the right are not looked at.
const MAX_COLUMNS: usize = 256;

pub(super) struct Line {
    /// As a spreadsheet numbers it.
    pub number: usize,
    /// Without the empty ones at the end.
    pub cells: Vec<String>,
}

pub(super) fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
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
