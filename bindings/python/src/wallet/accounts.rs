//! Lists of deposit addresses: making one, its new deposits, and its sweep.

use std::path::PathBuf;
use std::sync::Arc;

use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::sdk::read_phrase;
use ckb_sphincs_core::signer::Signer;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_node::{files, lists};
use ckb_sphincs_wallet::Cause;
use ckb_sphincs_wallet::deposits::{Poll, Start};
use ckb_sphincs_wallet::orders::{Gather, SweepDeposits};
use ckb_sphincs_wallet::payees::TokenName;
use ckb_sphincs_wallet::payment::MAX_DEPTH;
use ckb_sphincs_wallet::report::DepositsReport;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyInt;

use super::holders::{Payer, Watched};
use super::run::run;
use super::sending::{Terms, send};
use super::settings::Settings;
use crate::errors::{
    bounded_number, detached, optional_secret_text, raise, secret_text, whole_number,
};

/// Numbered addresses for deposits, as in a file of the tool's `accounts`. It holds no secret.
#[pyclass(module = "ckb_sphincs", frozen)]
pub struct AccountList(pub Arc<AnyList>);

#[pymethods]
impl AccountList {
    /// Reads a file, and checks each of its addresses.
    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || Ok(Self(Arc::new(lists::read(&path)?))))
    }

    /// Writes a new file, and never over another.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        detached(py, || match &*self.0 {
            AnyList::Deposits(list) => lists::create(&path, list),
            AnyList::Keys(list) => files::create(&path, &list.to_text()?),
        })
    }

    /// The address of the account with this number.
    fn address(&self, #[pyo3(from_py_with = whole_number)] account: u32) -> PyResult<String> {
        self.address_of(account).map_err(raise)
    }

    fn __len__(&self) -> usize {
        match &*self.0 {
            AnyList::Deposits(list) => list.count() as usize,
            AnyList::Keys(list) => list.accounts().len(),
        }
    }

    fn __repr__(&self) -> String {
        format!("<AccountList of {}>", self.__len__())
    }
}

impl AccountList {
    fn address_of(&self, account: u32) -> Result<String> {
        let missing = || error!(Input, "the list has no account {account}");
        match &*self.0 {
            AnyList::Deposits(list) if list.accounts().contains(&account) => {
                list.network().address(&list.lock(account))
            }
            AnyList::Deposits(_) => Err(missing()),
            AnyList::Keys(list) => {
                let listed = list.accounts().iter().find(|it| it.account == account);
                let lock = listed.ok_or_else(missing)?.lock.as_ref();
                let (network, lock) =
                    (list.network().zip(lock)).ok_or(Cause::ListWithoutAddresses)?;
                network.address(lock)
            }
        }
    }
}

#[pyfunction]
pub fn accounts(
    settings: &Settings,
    holder: &Bound<PyAny>,
    #[pyo3(from_py_with = whole_number)] first: u32,
    #[pyo3(from_py_with = whole_number)] count: u32,
) -> PyResult<AccountList> {
    let watched = Watched::read(holder)?;
    let settings = settings.clone();
    run(holder.py(), move |caller| {
        let wallet = settings.open(caller)?;
        let holder = watched.to_receive(&wallet)?;
        let list = (wallet.funds()).deposit_list(holder, &settings.choice, first, count)?;
        Ok(AccountList(Arc::new(list.into())))
    })
}

#[pyfunction]
pub fn deposits(
    settings: &Settings,
    accounts: &Bound<AccountList>,
    after: Option<&str>,
    from_block: Option<Bound<PyInt>>,
    confirmations: Option<Bound<PyInt>>,
    tokens: Vec<String>,
) -> PyResult<String> {
    let list = accounts.get().0.clone();
    let mut poll = Poll::default();
    match (after, from_block) {
        // The block is for a first call, so a loop may go on passing it.
        (Some(cursor), _) => poll.start = Start::After(cursor.parse().map_err(raise)?),
        (None, Some(block)) => {
            poll.start = Start::Block(bounded_number("from_block", &block, u64::MAX)?);
        }
        (None, None) => {}
    }
    if let Some(depth) = confirmations {
        poll.depth = bounded_number("confirmations", &depth, MAX_DEPTH)?;
    }
    let names = token_names(&tokens)?;
    settings.report(accounts.py(), move |wallet, _, _| {
        poll.tokens = wallet.listed_tokens(&names)?;
        let deposits = wallet.funds().deposits(&list, &poll)?;
        Ok(DepositsReport::new(wallet.network(), &deposits))
    })
}

#[pyfunction]
pub fn sweep(
    settings: &Settings,
    key: &Bound<PyAny>,
    accounts: &AccountList,
    to: String,
    tokens: Option<Vec<String>>,
    allow_unknown_lock: bool,
    terms: Terms,
) -> PyResult<String> {
    let payer = Payer::read(key)?;
    let AnyList::Deposits(list) = &*accounts.0 else {
        let message = "this list is of a phrase's keys, which Wallet.sweep_derived gathers";
        return Err(raise(error!(Input, "{message}")));
    };
    let list = (**list).clone();
    let names = tokens.as_deref().map(token_names).transpose()?;
    send(settings, terms, move |sender| {
        let wallet = sender.wallet;
        let to = wallet.recipient(&to, allow_unknown_lock)?;
        let tokens = names.map(|it| wallet.listed_tokens(&it)).transpose()?;
        let order = SweepDeposits::new(&wallet.funds(), list, &payer.holder, to, tokens)?;
        sender.pay(&order, &payer.keys)
    })
}

#[pyfunction]
pub fn sweep_derived(
    settings: &Settings,
    #[pyo3(from_py_with = secret_text)] phrase: PyBackedStr,
    #[pyo3(from_py_with = optional_secret_text)] seed_passphrase: Option<PyBackedStr>,
    accounts: &Bound<AccountList>,
    to: String,
    allow_unknown_lock: bool,
    terms: Terms,
) -> PyResult<String> {
    let list = accounts.get().0.clone();
    let read = || read_phrase(&phrase, seed_passphrase.as_deref());
    let phrase = detached(accounts.py(), read)?;
    send(settings, terms, move |sender| {
        let AnyList::Keys(list) = &*list else {
            let message = "this list is of one owner's addresses, which Wallet.sweep gathers";
            return Err(error!(Input, "{message}"));
        };
        let order = Gather {
            list,
            phrase: &phrase,
            choice: sender.choice.clone(),
            to: sender.wallet.recipient(&to, allow_unknown_lock)?,
            watcher: sender.watcher(),
        };
        let keys = order.keys();
        let signers = Vec::from_iter(keys.iter().map(|key| key as &dyn Signer));
        sender.finish(sender.begin(&order)?, &signers)
    })
}

pub fn token_names(names: &[String]) -> PyResult<Vec<TokenName>> {
    let parse = |name: &String| name.parse().map_err(raise);
    names.iter().map(parse).collect()
}
