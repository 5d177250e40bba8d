//! Lists of recipients: reading one from a spreadsheet's CSV, and checking all its rows.

mod amounts;
mod columns;
mod headings;
mod lines;
mod sheet;
mod units;

use std::collections::{BTreeMap, HashMap};

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::cell::{min_capacity, plain_output};
use ckb_sphincs_core::text::count;
use ckb_sphincs_core::{Error, ErrorKind, Result, ensure, error, memo};

pub use self::amounts::Written;
pub use self::sheet::read_csv;
use crate::cause::{Cause, MAX_NAMED_ROWS, unnamed_rows};
use crate::checks::{Destination, Destinations};
use crate::code::Codes;

/// The most recipients of one payment. A transaction has room for about 4,600.
pub const MAX_PAYEES: usize = 4000;
/// The most bytes in a CSV file.
pub const MAX_CSV_LEN: u64 = 16 << 20;

/// What amounts are counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// CKB are written, and shannons are counted.
    Ckb,
    /// A token's base units.
    Token,
}

impl Unit {
    /// Reads an amount with no grouping.
    pub fn parse(self, text: &str) -> Result<u128> {
        match self {
            Self::Ckb => text.parse().map(|Ckb(shannons)| shannons.into()),
            Self::Token => Token::parse_amount(text),
        }
    }
}

/// A recipient as it was written. Nothing about the address is checked yet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// What messages call it, such as `row 7`.
    pub label: String,
    /// The address.
    pub address: String,
    /// The amount, or why the row cannot be read.
    pub amount: Result<Written>,
    /// The note that stays off the chain.
    pub memo: Option<String>,
}

impl Row {
    /// A row with no memo.
    pub fn new(label: String, address: String, amount: Result<Written>) -> Self {
        Self {
            label,
            address,
            amount,
            memo: None,
        }
    }
}

/// A recipient that has passed every check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Payee {
    /// What messages call it.
    pub label: String,
    /// The address.
    pub to: Destination,
    /// In shannons, or in the token's base units.
    pub amount: u128,
    /// The note that stays off the chain.
    pub memo: Option<String>,
}

fn payee(
    network: &Network,
    destinations: &mut Destinations,
    row: &Row,
    unit: Unit,
) -> Result<Payee> {
    let written = row.amount.clone()?;
    let amount = unit.parse(&[written.number, written.units.concat()].join(" "))?;
    let to = destinations.check(network.parse_address(&row.address)?)?;
    ensure!(amount > 0, Input, "the amount is zero");
    let least = min_capacity(&plain_output(&to.lock, 0), &[]);
    if let (Unit::Ckb, Ok(amount)) = (unit, u64::try_from(amount)) {
        ensure!(
            amount >= least,
            Input,
            "a cell under that lock must hold at least {}, and {} is less",
            Ckb(least),
            Ckb(amount)
        );
    }
    row.memo.as_deref().map(memo::check).transpose()?;
    Ok(Payee {
        label: row.label.clone(),
        memo: row.memo.clone(),
        amount,
        to,
    })
}

/// Checks every row's address and amount. The error
/// names all that are at fault.
pub(crate) fn check(
    codes: Codes,
    rows: &[Row],
    unit: Unit,
    allow_unknown: bool,
) -> Result<Vec<Payee>> {
    check_count(rows.len())?;
    codes.view.progress("Checking the destinations");
    let mut destinations = Destinations::new(codes, allow_unknown);
    let mut payees = Vec::new();
    let mut faults = Vec::<Error>::new();
    for row in rows {
        match payee(codes.view.network(), &mut destinations, row, unit) {
            Ok(payee) => payees.push(payee),
            Err(error) if error.kind() == ErrorKind::Node => return Err(error),
            Err(error) => faults.push(error.about(&row.label)),
        }
    }
    match &faults[..] {
        [] => Ok(payees),
        [only] => Err(only.clone()),
        _ => Err(Cause::FaultyRows(faults).into()),
    }
}

fn check_count(len: usize) -> Result<()> {
    ensure!(len > 0, Input, "there is no recipient");
    let most = count(MAX_PAYEES as u64);
    ensure!(
        len <= MAX_PAYEES,
        Input,
        "a payment has at most {most} recipients: split the list"
    );
    Ok(())
}

/// A warning that names the rows which have an address in common, if any do.
pub fn repeats(payees: &[Payee]) -> Option<String> {
    let mut firsts = HashMap::new();
    let mut groups = BTreeMap::<usize, Vec<&Payee>>::new();
    for (at, payee) in payees.iter().enumerate() {
        let first = *firsts.entry(&payee.to.lock).or_insert(at);
        groups.entry(first).or_default().push(payee);
    }
    groups.retain(|_, group| group.len() > 1);
    let line = |group: &Vec<&Payee>| {
        let labels = group
            .iter()
            .take(MAX_NAMED_ROWS)
            .map(|it| it.label.as_str());
        let rest = if group.len() > MAX_NAMED_ROWS {
            ", ..."
        } else {
            ""
        };
        let mut amounts: Vec<u128> = group.iter().map(|it| it.amount).collect();
        amounts.sort_unstable();
        amounts.dedup();
        let what = match amounts.len() {
            1 => "the same address and amount",
            len if len == group.len() => "the same address",
            _ => "the same address, and some the same amount",
        };
        format!("\n  {}{rest}: {what}", Vec::from_iter(labels).join(", "))
    };
    let lines = String::from_iter(groups.values().take(MAX_NAMED_ROWS).map(line));
    let warning = format!(
        "these are repeated, and each is paid:{lines}{}",
        unnamed_rows(groups.len())
    );
    (!groups.is_empty()).then_some(warning)
}

fn input(problem: impl std::fmt::Display) -> Error {
    error!(Input, "{problem}")
}
