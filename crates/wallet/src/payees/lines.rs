//! A CSV file as numbered lines of cells.

use csv_core::ReadFieldResult;

/// Those further to the right are not looked at.
const MAX_COLUMNS: usize = 256;

pub(super) struct Line {
    /// As a spreadsheet numbers it.
    pub number: usize,
    /// Without the empty ones at the end.
    pub cells: Vec<String>,
}

pub(super) fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Line> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
    let (mut rest, mut number, mut is_after_cr) = (text.as_bytes(), 0, false);
    let mut buffer = vec![0; text.len() + 1];
    std::iter::from_fn(move || {
        // The reader passes over empty lines, which a spreadsheet counts.
        for &byte in rest.iter().take_while(|byte| b"\r\n".contains(byte)) {
            number += usize::from(byte == b'\r' || !is_after_cr);
            is_after_cr = byte == b'\r';
        }
        let (mut cells, mut len) = (Vec::new(), 0);
        loop {
            let (result, read, written) = reader.read_field(rest, &mut buffer[len..]);
            is_after_cr = rest[..read].ends_with(b"\r");
            (rest, len) = (&rest[read..], len + written);
            match result {
                ReadFieldResult::End => return None,
                ReadFieldResult::Field { record_end } => {
                    if cells.len() < MAX_COLUMNS {
                        cells.push(cleaned(&String::from_utf8_lossy(&buffer[..len])));
                    }
                    len = 0;
                    if record_end {
                        break;
                    }
                }
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            }
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        number += 1;
        Some(Line { number, cells })
    })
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
