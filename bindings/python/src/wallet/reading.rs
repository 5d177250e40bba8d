//! The calls that only look.

use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::payment::PaymentId;
use ckb_sphincs_wallet::report::{EventReport, StakeReport, StatementReport};
use ckb_sphincs_wallet::{LockChoice, Period, Statement, Wallet, Whose};
use pyo3::prelude::*;

use super::holders::{Subject, Watched};
use super::settings::Settings;
use crate::errors::raise;
use crate::{advice, json};

#[pyfunction]
pub fn address(settings: &Settings, holder: &Bound<PyAny>) -> PyResult<String> {
    let watched = Watched::read(holder)?;
    settings.report(holder.py(), move |wallet, choice, caller| {
        let holder = watched.to_receive(wallet)?;
        let place = wallet.funds().receiving(holder, choice)?.place;
        place.warnings().iter().for_each(|it| caller.warn(it));
        Ok(place.address)
    })
}

#[pyfunction]
pub fn balance(settings: &Settings, of: &Bound<PyAny>) -> PyResult<String> {
    let subject = Subject::read(of)?;
    settings.report(of.py(), move |wallet, choice, caller| {
        let statement = statement(wallet, choice, &subject)?;
        for missing in &statement.missing_cells {
            caller.warn(&missing.to_string());
        }
        let advise = |_: &_| advice::REMEDY.into();
        Ok(StatementReport::new(wallet.network(), &statement, advise))
    })
}

fn statement(wallet: &Wallet, choice: &LockChoice, subject: &Subject) -> Result<Statement> {
    match subject {
        Subject::Holder(watched) => {
            let mut statement = wallet.statement(Whose::Holder(&watched.holder, choice))?;
            if !watched.is_vouched_for(wallet)? {
                statement.hide_idle_addresses();
            }
            Ok(statement)
        }
        Subject::Address(address) => {
            wallet.statement(Whose::Address(&wallet.network().parse_address(address)?))
        }
        Subject::List(list) => wallet.statement(match &**list {
            AnyList::Keys(list) => Whose::Accounts(list, choice),
            AnyList::Deposits(list) => Whose::Deposits(list),
        }),
    }
}

#[pyfunction]
pub fn history(
    settings: &Settings,
    of: &Bound<PyAny>,
    start: Option<&str>,
    end: Option<&str>,
) -> PyResult<String> {
    let subject = Subject::read(of)?;
    let read = |text: Option<&str>| text.map(str::parse).transpose().map_err(raise);
    let period = Period::spanning(read(start)?, read(end)?).map_err(raise)?;
    settings.report(of.py(), move |wallet, choice, _| {
        events(wallet, choice, &subject, period)
    })
}

fn events(
    wallet: &Wallet,
    choice: &LockChoice,
    subject: &Subject,
    period: Period,
) -> Result<Vec<EventReport>> {
    let network = wallet.network();
    let locks = match subject {
        Subject::Holder(watched) => wallet.funds().history_locks(&watched.holder, choice)?,
        Subject::Address(address) => vec![network.parse_address(address)?],
        Subject::List(list) => {
            let events = match &**list {
                AnyList::Keys(list) => wallet.list_history(list, choice, period)?,
                AnyList::Deposits(list) => wallet.deposit_history(list, period)?,
            };
            let report = |event| EventReport::of_accounts(network, event);
            return Ok(events.iter().map(report).collect());
        }
    };
    let events = wallet.history_in(&locks, period)?;
    let report = |event| EventReport::new(network, event);
    Ok(events.iter().map(report).collect())
}

#[pyfunction]
pub fn dao_list(settings: &Settings, of: &Bound<PyAny>) -> PyResult<String> {
    let subject = Subject::read(of)?;
    settings.report(of.py(), move |wallet, choice, _| {
        let funds = wallet.funds();
        let balances = match &subject {
            Subject::Holder(watched) => funds.balances(&watched.holder, choice)?,
            Subject::Address(address) => {
                vec![funds.balance_of(wallet.network().parse_address(address)?)?]
            }
            Subject::List(_) => return Err(error!(Input, "name one holder or one address")),
        };
        let mut stakes = Vec::new();
        for balance in balances {
            stakes.extend(funds.stakes(&balance.holdings)?);
        }
        Ok(Vec::from_iter(stakes.iter().map(StakeReport::from)))
    })
}

#[pyfunction]
pub fn status(py: Python, settings: &Settings, id: &str) -> PyResult<String> {
    let id: PaymentId = id.parse().map_err(raise)?;
    settings.report(py, move |wallet, _, _| wallet.status_of(&id))
}

#[pyfunction]
pub fn transaction_status(py: Python, settings: &Settings, tx_hash: &str) -> PyResult<String> {
    let tx_hash = json::hash(tx_hash)?;
    settings.report(py, move |wallet, _, _| wallet.status(&tx_hash))
}

#[pyfunction]
pub fn unfinished(py: Python, settings: &Settings) -> PyResult<String> {
    settings.report(py, |wallet, _, _| wallet.payments().unfinished())
}
