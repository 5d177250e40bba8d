//! Accounting for the spends that a new or restored home folder does not know.

use ckb_sphincs_wallet::payment::PaymentId;
use pyo3::prelude::*;

use super::holders::Watched;
use super::settings::Settings;
use crate::errors::raise;
use crate::json;

#[pyfunction]
pub fn find_spends(settings: &Settings, holder: &Bound<PyAny>) -> PyResult<String> {
    let watched = Watched::read(holder)?;
    settings.report(holder.py(), move |wallet, choice, _| {
        let locks = wallet.funds().possible_locks(&watched.holder, choice)?;
        wallet.payments().find_spends(&locks)
    })
}

#[pyfunction]
pub fn tie(py: Python, settings: &Settings, tx_hash: &str, id: &str) -> PyResult<String> {
    let tx_hash = json::hash(tx_hash)?;
    let id: PaymentId = id.parse().map_err(raise)?;
    settings.report(py, move |wallet, _, _| wallet.payments().tie(&tx_hash, &id))
}

#[pyfunction]
pub fn dismiss(py: Python, settings: &Settings, tx_hashes: Vec<String>) -> PyResult<String> {
    let hashes = tx_hashes.iter().map(|text| json::hash(text));
    let hashes = hashes.collect::<PyResult<Vec<_>>>()?;
    settings.report(py, move |wallet, _, _| {
        wallet.payments().dismiss(Some(&hashes))
    })
}
