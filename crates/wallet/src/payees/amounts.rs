//! Amounts as spreadsheets show them, with grouping and either decimal mark.

use std::str::FromStr;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::text::{bare, printable};
use ckb_sphincs_core::{Error, Result, ensure};

use super::input;
use super::units::{Units, is_ckb, is_currency_sign};

/// Marks that only ever group digits.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];
/// More than any amount has, with its grouping.
const MAX_NUMBER_LEN: usize = 200;

/// An amount as it was written, before its unit is looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    /// Digits with no grouping, and with a point only before decimals that are not all zero.
    pub number: String,
    /// Each unit that was named for it, as it was typed. All must mean one asset.
    pub units: Vec<String>,
}

/// Reads an amount as it is typed alone: with a point, no grouping, and perhaps a unit.
impl FromStr for Written {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = bare(text);
        let (number, _) = split_unit(text);
        ensure!(
            !number.contains(','),
            Input,
            "a comma in an amount is ambiguous: write 1234.5, with a point and no grouping"
        );
        let digits = number.replacen('.', "", 1);
        let is_decimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        ensure!(is_decimal, Input, "an amount is a number such as 1234.5");
        parse(text, false)
    }
}

impl Written {
    /// Reads an amount that is typed or pasted where its reader will see it again before paying. It
    /// takes all that a spreadsheet's cell can hold, and the wide digits of East Asian keyboards.
    pub fn from_form(text: &str) -> Result<Self> {
        let narrow = |it: char| match it {
            '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(it) - 0xfee0) as u8),
            _ => it,
        };
        parse(bare(&String::from_iter(text.chars().map(narrow))), false)
    }

    /// How much CKB it is, unless it names another unit.
    pub fn in_ckb(&self) -> Option<Result<Ckb>> {
        if !self.units.iter().all(|unit| is_ckb(unit)) {
            return None;
        }
        let is_shannons = |unit: &&String| unit.to_lowercase().starts_with("shannon");
        Some(match self.units.iter().filter(is_shannons).count() {
            0 => self.number.parse(),
            all if all == self.units.len() => format!("{} shannons", self.number).parse(),
            _ => Err(self.units_differ()),
        })
    }

    pub(super) fn units_differ(&self) -> Error {
        let units = printable(self.units.join(" and "));
        input(format!("the amount has units that differ: {units}"))
    }

    /// Refuses a total that is not the sum of those `amounts` that are in its unit.
    pub(super) fn check_total(&self, amounts: &[&Self]) -> Result<()> {
        let is_counted = |amount: &&Self| {
            let is_shared =
                |unit: &String| self.units.iter().any(|it| it.eq_ignore_ascii_case(unit));
            self.units.is_empty() || amount.units.is_empty() || amount.units.iter().any(is_shared)
        };
        let decimals = |amount: &Self| amount.parts().1.len();
        let decimals = (amounts.iter().copied().map(decimals)).fold(decimals(self), usize::max);
        let scaled = |amount: &Self| {
            let (whole, fraction) = amount.parts();
            let zeros = "0".repeat(decimals - fraction.len());
            format!("{whole}{fraction}{zeros}").parse::<u128>().ok()
        };
        let mut counted = amounts.iter().copied().filter(is_counted);
        let sum = counted.try_fold(0u128, |sum, amount| sum.checked_add(scaled(amount)?));
        ensure!(
            sum.is_some() && sum == scaled(self),
            Input,
            "the total is not the sum of the rows above it"
        );
        Ok(())
    }

    fn parts(&self) -> (&str, &str) {
        self.number.split_once('.').unwrap_or((&self.number, ""))
    }
}

/// Reads a cell that can mean only one number. `may_group_by_point` says that the file may be from
/// a country where 1.000 is a thousand.
pub(super) fn parse(cell: &str, may_group_by_point: bool) -> Result<Written> {
    let shown = printable(cell);
    ensure!(!cell.is_empty(), Input, "the amount is missing");
    let (number, unit) = split_unit(cell);
    let refuse = |problem: &str| input(format!("the amount \"{shown}\" {problem}"));
    if number.contains(['e', 'E']) && number.parse::<f64>().is_ok() {
        return Err(refuse(
            "has an exponent, so it may be rounded: make the column show all digits",
        ));
    }
    let marks: Vec<char> = number.chars().filter(|it| !it.is_ascii_digit()).collect();
    let is_mark = |it: &char| SPACERS.contains(it) || ".,".contains(*it);
    let has_digit = number.contains(|it: char| it.is_ascii_digit());
    if !has_digit || !marks.iter().all(is_mark) || number.len() > MAX_NUMBER_LEN {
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
    let mut number: String = whole.chars().filter(char::is_ascii_digit).collect();
    if number.is_empty() {
        number.push('0');
    }
    // A column with a number format shows whole numbers as 500.00.
    let fraction = fraction.trim_end_matches('0');
    if !fraction.is_empty() {
        number += &format!(".{fraction}");
    }
    let units = Vec::from_iter((!unit.is_empty()).then(|| unit.into()));
    Ok(Written { number, units })
}

/// The number, and the unit after or before it.
fn split_unit(cell: &str) -> (&str, &str) {
    let is_of_unit = |it: char| it.is_alphabetic() || is_currency_sign(it);
    if let Some((number, unit)) = cell.rsplit_once(char::is_whitespace)
        && (unit.starts_with(is_of_unit) || unit.starts_with("0x"))
    {
        return (number.trim_end(), unit);
    }
    let number = cell.trim_end_matches(is_of_unit);
    if number.len() < cell.len() {
        return (number, &cell[number.len()..]);
    }
    let number = cell.trim_start_matches(is_of_unit);
    (number.trim_start(), &cell[..cell.len() - number.len()])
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
pub(super) fn may_be_split(amount: &str, next: &str, may_be_cents: bool, units: Units) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let (number, unit) = split_unit(next);
    let group = number.split('.').next().unwrap_or_default();
    (unit.is_empty() || units.is_asset(unit))
        && (is_grouped(&format!("{amount},{group}"), ',')
            || may_be_cents && is_digits(amount) && is_digits(number) && number.len() <= 2)
}
