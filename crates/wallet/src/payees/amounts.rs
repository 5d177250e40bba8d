//! Amounts as spreadsheets show them, with grouping and either decimal mark.

use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Result, ensure};

use super::{Unit, input};

/// Marks that only ever group digits.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// Reads a cell that can mean only one number. `may_group_by_point` says that the file may be from
/// a country where 1.000 is a thousand.
pub(super) fn parse(cell: &str, unit: Unit, may_group_by_point: bool) -> Result<u128> {
    let shown = printable(cell);
    ensure!(!cell.is_empty(), Input, "the amount is missing");
    let (number, name) = split_unit(cell);
    let refuse = |problem: &str| input(format!("the amount \"{shown}\" {problem}"));
    if number.contains(['e', 'E']) && number.parse::<f64>().is_ok() {
        return Err(refuse(
            "has an exponent, so it may be rounded: make the column show all digits",
        ));
    }
    let marks: Vec<char> = number.chars().filter(|it| !it.is_ascii_digit()).collect();
    if marks
        .iter()
        .any(|it| !SPACERS.contains(it) && !".,".contains(*it))
    {
        return Err(refuse("is not a number such as 1234.5"));
    }
    let last = marks.last().copied().filter(|it| ".,".contains(*it));
    let decimal_mark = last.filter(|mark| marks.iter().filter(|it| *it == mark).count() == 1);
    let (whole, fraction) = decimal_mark
        .and_then(|it| number.split_once(it))
        .unwrap_or((number, ""));
    if let [mark] = marks[..]
        && (mark == ',' || mark == '.' && may_group_by_point)
        && is_grouped(number, mark)
    {
        return Err(refuse(&format!(
            "is ambiguous, as it can be {whole}{fraction} or have 3 decimals: write it with no \
             grouping, and if those are decimals, with a fourth"
        )));
    }
    let grouping = whole.chars().find(|it| !it.is_ascii_digit());
    if grouping.is_some_and(|mark| !is_grouped(whole, mark)) {
        return Err(refuse(
            "is ambiguous: write it with no grouping, as in 1234.5",
        ));
    }
    let mut plain: String = whole.chars().filter(char::is_ascii_digit).collect();
    // A column with a number format shows whole numbers as 500.00.
    if !fraction.trim_end_matches('0').is_empty() {
        plain += &format!(".{fraction}");
    }
    let amount = unit.parse(format!("{plain} {name}").trim());
    amount.map_err(|cause| cause.about(format!("the amount \"{shown}\"")))
}

/// The number, and the letters after it.
fn split_unit(cell: &str) -> (&str, &str) {
    let number = cell.trim_end_matches(|it: char| it.is_ascii_alphabetic());
    (number.trim_end(), &cell[number.len()..])
}

/// Whether `mark` stands between groups of three digits, and nowhere else.
fn is_grouped(number: &str, mark: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = number.split(mark);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && is_digits(first)
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// Whether a column of amounts may group digits with points. `100.125` alone is taken for
/// decimals, but nobody types `600.000` for 600.
pub(super) fn may_group_by_point(cells: &[&str]) -> bool {
    let numbers = || cells.iter().map(|cell| split_unit(cell).0);
    let is_continental = |it: &str| {
        it.rfind(',') > it.rfind('.') && !is_grouped(it, ',') || it.matches('.').count() > 1
    };
    let is_round = |it: &str| it.contains('.') && is_grouped(it, '.') && it.ends_with('0');
    let has_decimal_point = |it: &str| it.contains('.') && !is_grouped(it, '.');
    numbers().any(is_continental) || numbers().any(is_round) && !numbers().any(has_decimal_point)
}

/// Whether two cells side by side may be one amount that was typed with a comma and no quotes.
pub(super) fn may_be_split(amount: &str, next: &str, may_be_cents: bool) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let next = split_unit(next.strip_suffix("CKB").map_or(next, str::trim_end));
    let group = next.0.split('.').next().unwrap_or_default();
    next.1.is_empty()
        && (is_grouped(&format!("{amount},{group}"), ',')
            || may_be_cents && is_digits(amount) && is_digits(next.0) && next.0.len() <= 2)
}
