//! Lists of recipients: reading one from a spreadsheet's CSV, and checking all its rows.

mod amounts;
mod assets;
mod columns;
mod headings;
mod lines;
mod repeats;
mod sheet;
mod units;

use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::text::count;
use ckb_sphincs_core::{Error, ErrorKind, Result, ensure, error, memo};
use ckb_types::H256;

pub use self::amounts::Written;
pub(crate) use self::assets::Assets;
pub use self::assets::TokenName;
pub use self::sheet::read_csv;
use crate::cause::Cause;
use crate::checks::{Destination, Destinations};
use crate::code::Codes;
use crate::funds::Sources;

/// The most recipients of one payment. A transaction has room for about 4,600.
pub const MAX_PAYEES: usize = 4000;
/// The most bytes in a CSV file.
pub const MAX_CSV_LEN: u64 = 16 << 20;

/// What the user has said about some rows. By default, a number with no unit is CKB.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Tokens that the rows pay. Their symbols mean them, and a number with no unit is not CKB.
    pub tokens: Vec<TokenName>,
    /// Whether the amounts of tokens are in base units. A number with no unit is then of the only
    /// one of `tokens`.
    pub in_base_units: bool,
    /// Whether a lock that the wallet cannot check is paid.
    pub allow_unknown_lock: bool,
    /// Whether several rows may pay one address in one asset.
    pub allow_repeats: bool,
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
    /// The type hash of the token, or none for CKB.
    pub token: Option<H256>,
    /// In shannons, or in the token's base units.
    pub amount: u128,
    /// The note that stays off the chain.
    pub memo: Option<String>,
    /// The label that the amount was read with, if it was written with a symbol.
    pub(crate) symbol: Option<Label>,
}

fn payee(row: &Row, amount: assets::Amount, to: Destination) -> Result<Payee> {
    ensure!(amount.count > 0, Input, "the amount is zero");
    if let (None, Ok(shannons)) = (&amount.token, u64::try_from(amount.count)) {
        to.check_amount(shannons)?;
    }
    row.memo.as_deref().map(memo::check).transpose()?;
    Ok(Payee {
        label: row.label.clone(),
        to,
        token: amount.token,
        amount: amount.count,
        memo: row.memo.clone(),
        symbol: amount.label,
    })
}

/// Checks every row's address and amount. The error names all that are at fault.
pub(crate) fn check(
    codes: Codes,
    assets: &Assets,
    from: &Sources,
    rows: &[Row],
    options: &Options,
) -> Result<Vec<Payee>> {
    check_count(rows.len())?;
    let named = options.tokens.iter().map(|name| assets.hash_of(name));
    let mut named = named.collect::<Result<Vec<H256>>>()?;
    named.sort();
    named.dedup();
    codes.view.progress("Checking the destinations");
    let mut destinations = Destinations::new(codes, options.allow_unknown_lock);
    let mut check_row = |row: &Row| {
        let amount = assets.read(&row.amount.clone()?, &named, options.in_base_units)?;
        let to = destinations.check(codes.view.network().parse_address(&row.address)?)?;
        payee(row, amount, to)
    };
    let mut payees = Vec::new();
    let mut faults = Vec::<Error>::new();
    for row in rows {
        match check_row(row) {
            Ok(payee) => payees.push(payee),
            Err(error) if error.kind() == ErrorKind::Node => return Err(error),
            Err(error) => faults.push(error.about(&row.label)),
        }
    }
    match &faults[..] {
        [] => {}
        [only] => return Err(only.clone()),
        _ => return Err(Cause::FaultyRows(faults).into()),
    }
    for token in &named {
        ensure!(
            payees.iter().any(|it| it.token.as_ref() == Some(token)),
            Input,
            "token {token:#x} is named, but no amount is in it"
        );
    }
    if !options.allow_repeats {
        repeats::refuse(&payees, &from.every_lock)?;
    }
    Ok(payees)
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

fn input(problem: impl std::fmt::Display) -> Error {
    error!(Input, "{problem}")
}
