//! The rows of a list. A line that could be a payment is never passed over in silence.

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Result, ensure};

use super::amounts::{self, Written};
use super::columns::{Columns, check_titles, find_header};
use super::headings;
use super::lines::{Line, Separator, is_address, may_hold_address};
use super::units::Units;
use super::{MAX_PAYEES, Row, check_count, input};

const MAX_LINES_ABOVE: usize = 100;
const MAX_TOTALS: usize = 100;

/// Reads rows of address and amount, with an optional asset and memo. Below a header the columns
/// can be in any order. `symbols` are those of the payer's tokens, and serve to tell an asset from
/// a memo. A fault in one row is kept in its `amount`, so that all can be reported.
pub fn read_csv(text: &str, symbols: &[String]) -> Result<Vec<Row>> {
    let units = Units { symbols };
    let separator = Separator::of(text);
    let mut lines = separator.lines(text, units).peekable();
    let mut above = Vec::new();
    while let Some(line) = lines.next_if(|line| !line.has_address_like_word()) {
        above.push(line);
        ensure!(
            above.len() <= MAX_LINES_ABOVE,
            Input,
            "has no address in its first {MAX_LINES_ABOVE} rows"
        );
    }
    let header = find_header(&above, units)?;
    let first_row = match header {
        Some(at) => at + 1,
        None => above.iter().take_while(|it| !it.has_number()).count(),
    };
    let mut lines: Vec<Line> = (above.split_off(first_row).into_iter().chain(lines))
        .take(MAX_PAYEES + MAX_TOTALS + 1)
        .collect();
    let last_totals = lines.iter().rev().take(MAX_TOTALS);
    let totals = last_totals.take_while(|line| is_total(line)).count();
    let totals = lines.split_off(lines.len() - totals);
    check_count(lines.len())?;

    let columns = match header.and_then(|_| above.pop()) {
        Some(header) => Columns::by_header(&header, &lines, units)?,
        None => Columns::by_position(&lines, units),
    };
    let cells = Vec::from_iter(lines.iter().map(|line| line.cell(columns.amount)));
    let sheet = Sheet {
        may_group_by_point: separator.may_be_continental() || amounts::may_group_by_point(&cells),
        columns,
        separator,
        units,
    };
    let rows: Vec<Row> = lines.iter().map(|line| sheet.row(line)).collect();
    let amounts = Vec::from_iter(rows.iter().filter_map(|row| row.amount.as_ref().ok()));
    if amounts.iter().any(|amount| amount.units.is_empty()) {
        check_titles(&above, units)?;
    }
    if amounts.len() == rows.len() {
        for total in &totals {
            let checked = sheet.amount(total).and_then(|it| it.check_total(&amounts));
            checked.map_err(|cause| cause.about(format!("row {}", total.number)))?;
        }
    }
    Ok(rows)
}

fn is_total(line: &Line) -> bool {
    let is_label = |cell: &String| matches!(&*headings::name(cell), "total" | "sum" | "grandtotal");
    line.cells.iter().any(is_label) && !line.has_address_like_word()
}

fn memo(cell: &str) -> Option<String> {
    let lines: Vec<&str> = cell
        .split(['\r', '\n'])
        .filter(|it| !it.is_empty())
        .collect();
    (!lines.is_empty()).then(|| lines.join(" "))
}

/// How the lines of one file are read.
struct Sheet<'a> {
    columns: Columns,
    separator: Separator,
    units: Units<'a>,
    may_group_by_point: bool,
}

impl Sheet<'_> {
    fn row(&self, line: &Line) -> Row {
        let amount = self.check_shape(line).and_then(|()| self.amount(line));
        Row {
            label: format!("row {}", line.number),
            address: line.cell(self.columns.address).into(),
            amount: amount.and_then(|amount| self.check_unit(line, amount)),
            memo: self.columns.memo.and_then(|at| memo(line.cell(at))),
        }
    }

    fn amount(&self, line: &Line) -> Result<Written> {
        let mut amount = amounts::parse(line.cell(self.columns.amount), self.may_group_by_point)?;
        let assets = self.columns.assets.iter().map(|at| line.cell(*at));
        let assets = assets.filter(|cell| !cell.is_empty());
        amount.units.extend(assets.map(String::from));
        amount.units.extend(self.columns.unit.clone());
        Ok(amount)
    }

    /// A bare number is taken only if nothing else in its row could be its unit.
    fn check_unit(&self, line: &Line, amount: Written) -> Result<Written> {
        if !amount.units.is_empty() {
            return Ok(amount);
        }
        // A merged cell is saved as one value with empty cells below it.
        ensure!(
            self.columns.assets.is_empty(),
            Input,
            "the asset is missing, and other rows name theirs"
        );
        let may_be_unit = |cell: &&String| {
            if self.columns.has_header {
                self.units.is_symbol(cell)
            } else {
                self.units.may_be_unit(cell)
            }
        };
        let skipped = if self.columns.has_header { 0 } else { 2 };
        match line.cells.iter().skip(skipped).find(may_be_unit) {
            None => Ok(amount),
            Some(cell) => Err(input(format!(
                "\"{}\" could be the amount's unit, but it is not CKB or a token of the payer in \
                 a column of assets: if it is only a memo, write the amount as \"{} CKB\"",
                printable(cell),
                amount.number
            ))),
        }
    }

    fn check_shape(&self, line: &Line) -> Result<()> {
        let columns = &self.columns;
        let amount = line.cell(columns.amount);
        let next = line.cell(columns.amount + 1);
        match self.separator {
            Separator::Delimiter(b',') => ensure!(
                !amounts::may_be_split(amount, next, !columns.has_header, self.units),
                Input,
                "\"{0},{1}\" is ambiguous, as it can be one amount or two columns: write the \
                 amount with no comma, or put a word before {1}",
                printable(amount),
                printable(next)
            ),
            Separator::Spaces => ensure!(
                !next.starts_with(|it: char| it.is_ascii_digit()),
                Input,
                "\"{0} {1}\" is ambiguous, as it can be one amount or two columns: write the \
                 amount with no space, or put a word before {1}",
                printable(amount),
                printable(next)
            ),
            Separator::Delimiter(_) => {}
        }
        ensure!(
            line.cells.len() <= columns.count,
            Input,
            "it has {} columns, and {} {}: put quotes around text that has the delimiter in it",
            line.cells.len(),
            if columns.has_header {
                "the header"
            } else {
                "this file, which has no header, at most"
            },
            columns.count
        );
        let swallows_rows = |cell: &String| {
            let mut later_lines = cell.split(['\r', '\n']).skip(1);
            later_lines.any(may_hold_address)
        };
        ensure!(
            !line.cells.iter().any(swallows_rows),
            Input,
            "a quote is not closed, so the rows below have become part of this one"
        );
        let mut words = line.cells.iter().flat_map(|cell| cell.split(' '));
        let has_two_addresses = words.any(is_address) && words.any(is_address);
        ensure!(
            !(has_two_addresses && self.separator == Separator::Spaces),
            Input,
            "it has two addresses: give each recipient a line of its own"
        );
        ensure!(
            !line.cell(columns.address).is_empty(),
            Input,
            "the address is missing"
        );
        Ok(())
    }
}
