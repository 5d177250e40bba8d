//! The calls that spend a holder's own cells.

use std::path::PathBuf;

use ckb_sphincs_core::text::parse_out_point;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_node::files;
use ckb_sphincs_wallet::orders::{
    Claim, Deposit, Payout, Request, Sweep, Timing, TokenTransfer, Which,
};
use ckb_sphincs_wallet::payees::{MAX_CSV_LEN, Options, Payee, Row, TokenName, Written};
use ckb_sphincs_wallet::payment::{self, State};
use ckb_sphincs_wallet::report::Progress;
use ckb_sphincs_wallet::{Sources, Wallet};
use pyo3::prelude::*;

use super::accounts::token_names;
use super::holders::Payer;
use super::sending::{Terms, send};
use super::settings::Settings;
use crate::amounts::{amount_text, shannons};
use crate::errors::raise;

/// A `Payee` of `wallet.py`.
#[derive(FromPyObject)]
pub struct GivenRow<'py> {
    to: String,
    amount: Bound<'py, PyAny>,
    token: Option<String>,
    memo: Option<String>,
}

/// The payees are either `rows` or in the file `csv`.
#[derive(FromPyObject)]
pub struct GivenList<'py> {
    rows: Vec<GivenRow<'py>>,
    csv: Option<PathBuf>,
    tokens: Vec<String>,
    base_units: bool,
    allow_unknown_lock: bool,
    allow_repeats: bool,
}

struct List {
    rows: Vec<(Row, Option<TokenName>)>,
    csv: Option<PathBuf>,
    options: Options,
}

impl List {
    fn read(given: GivenList) -> PyResult<Self> {
        let mut rows = Vec::new();
        for (at, row) in given.rows.into_iter().enumerate() {
            let amount = amount_text(&row.amount)?.parse::<Written>();
            let mut read = Row::new(format!("recipient {}", at + 1), row.to, amount);
            read.memo = row.memo;
            let token = row
                .token
                .as_deref()
                .map(str::parse::<TokenName>)
                .transpose();
            let token = token.map_err(|cause| raise(cause.about(&read.label)))?;
            rows.push((read, token));
        }
        Ok(Self {
            rows,
            csv: given.csv,
            options: Options {
                tokens: token_names(&given.tokens)?,
                in_base_units: given.base_units,
                allow_unknown_lock: given.allow_unknown_lock,
                allow_repeats: given.allow_repeats,
            },
        })
    }

    /// A row's token is a unit of its amount, as a spreadsheet's column of assets is.
    fn payees(self, wallet: &Wallet, from: &Sources) -> Result<Vec<Payee>> {
        if let Some(path) = &self.csv {
            return files::load(path, MAX_CSV_LEN, |text| {
                wallet.payees_in_csv(from, text, &self.options)
            });
        }
        let mut rows = Vec::new();
        for (mut row, token) in self.rows {
            if let (Ok(amount), Some(name)) = (&mut row.amount, token) {
                amount.units.push(match name {
                    TokenName::Symbol(symbol) if !self.options.in_base_units => symbol,
                    name => format!("{:#x}", wallet.token_named(from, &name)?),
                });
            }
            rows.push(row);
        }
        wallet.payees(from, &rows, &self.options)
    }
}

#[pyfunction]
pub fn pay(
    settings: &Settings,
    key: &Bound<PyAny>,
    payees: GivenList,
    terms: Terms,
) -> PyResult<String> {
    let payer = Payer::read(key)?;
    let list = List::read(payees)?;
    send(settings, terms, move |sender| {
        let from = sender.sources(&payer.holder)?;
        let order = Payout {
            payees: list.payees(sender.wallet, &from)?,
            from,
            type_deps: Vec::new(),
        };
        sender.pay(&order, &payer.keys)
    })
}

#[pyfunction]
pub fn pay_all(
    settings: &Settings,
    key: &Bound<PyAny>,
    to: String,
    token: Option<&str>,
    allow_unknown_lock: bool,
    terms: Terms,
) -> PyResult<String> {
    let payer = Payer::read(key)?;
    let token = token.map(str::parse::<TokenName>);
    let token = token.transpose().map_err(raise)?;
    send(settings, terms, move |sender| {
        let from = sender.sources(&payer.holder)?;
        let to = sender.wallet.recipient(&to, allow_unknown_lock)?;
        let Some(name) = token else {
            return sender.pay(&Sweep { from, to }, &payer.keys);
        };
        let order = TokenTransfer {
            token: sender.wallet.token_named(&from, &name)?,
            from,
            to,
            amount: None,
            type_deps: Vec::new(),
        };
        sender.pay(&order, &payer.keys)
    })
}

/// Ends the payment with the id in `terms`.
#[pyfunction]
pub fn cancel(settings: &Settings, key: &Bound<PyAny>, terms: Terms) -> PyResult<String> {
    let payer = Payer::read(key)?;
    send(settings, terms, move |sender| {
        let id = sender.id.clone();
        let which = payment::Which::Id(id.ok_or_else(|| error!(Input, "name the id"))?);
        let from = sender.sources(&payer.holder)?;
        let cancellation = sender.engine().begin_cancellation(&which, Some(&from))?;
        let report = sender.finish_with_keys(cancellation, &payer.keys)?;
        ensure!(
            report.payment.status != Progress::Sent(State::Committed),
            Refused,
            "it is too late to cancel: the payment is committed"
        );
        Ok(report)
    })
}

#[pyfunction]
pub fn dao_deposit(
    settings: &Settings,
    key: &Bound<PyAny>,
    amount: &Bound<PyAny>,
    terms: Terms,
) -> PyResult<String> {
    let payer = Payer::read(key)?;
    let amount = shannons(amount)?;
    send(settings, terms, move |sender| {
        let from = sender.sources(&payer.holder)?;
        sender.pay(&Deposit { from, amount }, &payer.keys)
    })
}

#[pyfunction]
pub fn dao_request(
    settings: &Settings,
    key: &Bound<PyAny>,
    cell: Option<&str>,
    now: bool,
    terms: Terms,
) -> PyResult<String> {
    let payer = Payer::read(key)?;
    let which = which_cells(cell)?;
    send(settings, terms, move |sender| {
        let timing = if now { Timing::Now } else { Timing::default() };
        let order = Request {
            from: sender.sources(&payer.holder)?,
            which,
            timing,
        };
        sender.pay(&order, &payer.keys)
    })
}

#[pyfunction]
pub fn dao_claim(
    settings: &Settings,
    key: &Bound<PyAny>,
    cell: Option<&str>,
    terms: Terms,
) -> PyResult<String> {
    let payer = Payer::read(key)?;
    let which = which_cells(cell)?;
    send(settings, terms, move |sender| {
        let from = sender.sources(&payer.holder)?;
        sender.pay(&Claim { from, which }, &payer.keys)
    })
}

fn which_cells(cell: Option<&str>) -> PyResult<Which> {
    let cell = cell.map(parse_out_point).transpose().map_err(raise)?;
    Ok(cell.map_or(Which::All, Which::One))
}
