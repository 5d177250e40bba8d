//! The rows of a CSV file. A line that could be a payment is never passed over in silence.

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Error, Result, ensure, error};

use super::lines::{Line, lines};
use super::{Row, Unit, amounts, check_count, input};

const DELIMITERS: [u8; 4] = *b"|\t;,";
const ADDRESS_NAMES: [&str; 8] = [
    "address",
    "addresses",
    "ckbaddress",
    "walletaddress",
    "recipientaddress",
    "toaddress",
    "wallet",
    "to",
];
/// These more often head a column of names, so they count only if nothing above does.
const PAYEE_NAMES: [&str; 2] = ["recipient", "payee"];
const AMOUNT_NAMES: [&str; 6] = [
    "amount",
    "amounts",
    "amountckb",
    "amountinckb",
    "ckbamount",
    "ckb",
];
const MEMO_NAMES: [&str; 7] = [
    "memo",
    "memos",
    "note",
    "notes",
    "reference",
    "description",
    "comment",
];
/// No title has so long a word, and no address is shorter.
const ADDRESS_LIKE_LEN: usize = 40;

struct Columns {
    address: usize,
    amount: usize,
    memo: Option<usize>,
    count: usize,
    has_header: bool,
}

/// Reads rows of address, amount and an optional memo. Below a header the columns can be in any
/// order, among others. A fault in one row is kept in its `amount`, so that all can be reported.
pub fn read_csv(text: &str, unit: Unit) -> Result<Vec<Row>> {
    let delimiter = DELIMITERS.into_iter().max_by_key(|delimiter| {
        let lines = lines(text, *delimiter).take(100);
        lines
            .filter(|line| line.cells.len() > 1 && line.cells.iter().any(|it| is_address(it)))
            .count()
    });
    let delimiter = delimiter.unwrap_or(b',');
    let mut lines = lines(text, delimiter)
        .filter(|line| !line.cells.is_empty())
        .peekable();
    let mut above = Vec::new();
    while let Some(line) = lines.next_if(|line| !line.has_address_like_word()) {
        above.push(line);
        ensure!(
            above.len() <= 100,
            Input,
            "has no address in its first 100 rows"
        );
    }
    let (columns, skipped) = columns(&above, unit)?;
    let skipped_header = (above[..skipped].iter().rev())
        .find(|line| !columns.has_header && line.cells.len() > 2)
        .map(|line| line.number);
    let mut lines: Vec<Line> = (above.into_iter().skip(skipped).chain(lines))
        .take(super::MAX_PAYEES + 2)
        .collect();
    let total = lines.pop_if(|line| line.is_total());
    check_count(lines.len())?;

    let has_two_numbers = |line: &Line| amounts::parse(line.cell(2), Unit::Ckb, false).is_ok();
    if let Some(number) = skipped_header.filter(|_| lines.iter().any(has_two_numbers)) {
        return Err(unknown_header(number));
    }

    let cells = Vec::from_iter(lines.iter().map(|line| line.cell(columns.amount)));
    let may_group_by_point =
        delimiter != b',' || unit == Unit::Token || amounts::may_group_by_point(&cells);
    let amount = |line: &Line| amounts::parse(line.cell(columns.amount), unit, may_group_by_point);
    let row = |line: &Line| Row {
        label: format!("row {}", line.number),
        address: line.cell(columns.address).into(),
        amount: line.check(&columns, delimiter).and_then(|()| amount(line)),
        memo: columns.memo.and_then(|at| memo(line.cell(at))),
    };
    let rows: Vec<Row> = lines.iter().map(row).collect();
    let sum = rows.iter().try_fold(0u128, |sum, row| {
        sum.checked_add(*row.amount.as_ref().ok()?)
    });
    if let (Some(line), Some(sum)) = (total, sum) {
        let number = line.number;
        let stated = amount(&line).map_err(|cause| cause.about(format!("row {number}")))?;
        ensure!(
            stated == sum,
            Input,
            "row {number}: the total is not the sum of the rows above it"
        );
    }
    Ok(rows)
}

fn memo(cell: &str) -> Option<String> {
    let lines: Vec<&str> = cell
        .split(['\r', '\n'])
        .filter(|it| !it.is_empty())
        .collect();
    (!lines.is_empty()).then(|| lines.join(" "))
}

fn is_address(word: &str) -> bool {
    let start = word.get(..4).map(str::to_ascii_lowercase);
    matches!(start.as_deref(), Some("ckb1" | "ckt1"))
        && word.bytes().all(|it| it.is_ascii_alphanumeric())
}

fn may_hold_address(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_ascii_alphanumeric());
    words.any(|word| is_address(word) || word.len() >= ADDRESS_LIKE_LEN)
}

/// A heading as the lists above have it. A sign such as `$` stays, so that it matches none.
fn name(cell: &str) -> String {
    let kept = |it: &char| !it.is_whitespace() && !"()[]_-:*.".contains(*it);
    cell.chars().filter(kept).collect::<String>().to_lowercase()
}

fn unknown_header(row: usize) -> Error {
    error!(
        Input,
        "row {row}: the header needs a column \"address\" and a column \"amount\""
    )
}

/// The columns, and how many of the lines `above` the first address are no payments.
fn columns(above: &[Line], unit: Unit) -> Result<(Columns, usize)> {
    let amount_names = match unit {
        Unit::Ckb => &AMOUNT_NAMES,
        Unit::Token => &AMOUNT_NAMES[..2],
    };
    for (at, line) in above.iter().enumerate().rev() {
        let find = |names: &[&str]| {
            let cells = line.cells.iter().enumerate();
            let mut found = cells.filter(|(_, cell)| names.contains(&&*name(cell)));
            match (found.next(), found.next()) {
                (Some((_, one)), Some((_, other))) => Err(error!(
                    Input,
                    "row {}: the columns \"{}\" and \"{}\" mean the same, so rename one",
                    line.number,
                    printable(one),
                    printable(other)
                )),
                (first, _) => Ok(first.map(|it| it.0)),
            }
        };
        let address =
            find(&ADDRESS_NAMES)?.map_or_else(|| find(&PAYEE_NAMES), |it| Ok(Some(it)))?;
        match (address, find(amount_names)?) {
            (Some(address), Some(amount)) => {
                let columns = Columns {
                    address,
                    amount,
                    memo: find(&MEMO_NAMES[..2])?
                        .map_or_else(|| find(&MEMO_NAMES), |it| Ok(Some(it)))?,
                    count: line.cells.len(),
                    has_header: true,
                };
                return Ok((columns, at + 1));
            }
            (None, None) => {}
            _ if line.cells.len() == 1 || line.has_number() => {}
            _ => return Err(unknown_header(line.number)),
        }
    }
    let columns = Columns {
        address: 0,
        amount: 1,
        memo: Some(2),
        count: 3,
        has_header: false,
    };
    Ok((
        columns,
        above.iter().take_while(|it| !it.has_number()).count(),
    ))
}

impl Line {
    fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    fn has_address_like_word(&self) -> bool {
        self.cells.iter().any(|cell| may_hold_address(cell))
    }

    /// Whether a cell after the first could be an amount.
    fn has_number(&self) -> bool {
        let mut cells = self.cells.iter().skip(1);
        cells.any(|cell| cell.starts_with(|it: char| it.is_ascii_digit()))
    }

    fn is_total(&self) -> bool {
        let is_label = |cell: &String| matches!(&*name(cell), "total" | "sum" | "grandtotal");
        self.cells.iter().any(is_label) && !self.has_address_like_word()
    }

    fn check(&self, columns: &Columns, delimiter: u8) -> Result<()> {
        let amount = self.cell(columns.amount);
        let next = self.cell(columns.amount + 1);
        if delimiter == b',' && amounts::may_be_split(amount, next, !columns.has_header) {
            let amount = printable(amount);
            let next = printable(next);
            return Err(input(format!(
                "\"{amount},{next}\" is ambiguous, as it can be one amount or two columns: write \
                 the amount with no comma, or put a word before {next}"
            )));
        }
        ensure!(
            self.cells.len() <= columns.count,
            Input,
            "it has {} columns, and {} {}: put quotes around text that has the delimiter in it",
            self.cells.len(),
            if columns.has_header {
                "the header"
            } else {
                "a file with no header at most"
            },
            columns.count
        );
        let swallows_rows = |cell: &String| {
            let mut later_lines = cell.split(['\r', '\n']).skip(1);
            later_lines.any(may_hold_address)
        };
        ensure!(
            !self.cells.iter().any(swallows_rows),
            Input,
            "a quote is not closed, so the rows below have become part of this one"
        );

        ensure!(
            !self.cell(columns.address).is_empty(),
            Input,
            "the address is missing"
        );
        Ok(())
    }
}
