//! The libraries' errors as the exceptions of `errors.py`.

use ckb_sphincs_core::sdk::Refusal;
use ckb_sphincs_core::{self as core, ErrorKind, error};
use ckb_sphincs_wallet::deposits::Undone;
use ckb_sphincs_wallet::payment::Problem;
use ckb_sphincs_wallet::report::UndoneReport;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyInt, PyString};
use serde_json::{Value, json};

use crate::{advice, json};

pub fn raise(error: impl Into<core::Error>) -> PyErr {
    let error: core::Error = error.into();
    let (class, details) = class_of(&error);
    let made = Python::attach(|py| {
        let details = json::to_python(py, details)?;
        let arguments = (class, advice::message(&error), details);
        let errors = py.import("ckb_sphincs.errors")?;
        Ok(PyErr::from_value(errors.call_method1("_make", arguments)?))
    });
    made.unwrap_or_else(|failure: PyErr| failure)
}

/// The name of the exception, and its attributes.
fn class_of(error: &core::Error) -> (&'static str, Value) {
    if let Some(Problem::InDoubt(doubt)) = error.cause() {
        let details = json!({
            "tx_hash": error.tx_hash(),
            "unknown_spends": doubt.unknown,
            "matching": doubt.matching,
            "addresses": doubt.addresses,
        });
        return ("InDoubtError", details);
    }
    let class = match error.kind() {
        ErrorKind::Input => "InputError",
        ErrorKind::File => "FileError",
        ErrorKind::Passphrase => "PassphraseError",
        ErrorKind::Funds => "FundsError",
        ErrorKind::Refused => return class_of_refusal(error),
        ErrorKind::Verification => "VerificationError",
        ErrorKind::Node => "NodeError",
        ErrorKind::Rejected => "RejectedError",
        ErrorKind::Unsettled => return ("UnsettledError", json!({ "tx_hash": error.tx_hash() })),
        _ => "Error",
    };
    (class, json!({}))
}

fn class_of_refusal(error: &core::Error) -> (&'static str, Value) {
    if let Some(core::Cause::FeeOverCap { fee, cap }) = error.cause() {
        return ("FeeError", json!({ "fee": fee, "cap": cap }));
    }
    if let Some(undone) = error.cause::<Undone>() {
        return ("UndoneError", json!(UndoneReport::from(undone)));
    }
    let refusal = error.cause::<Refusal>();
    let class = match refusal {
        Some(Refusal::UnspendableOutput { .. }) => "UnspendableOutputError",
        Some(Refusal::FeeOverCap { .. }) => "FeeError",
        Some(Refusal::TokenBurnt { .. }) => "BurnError",
        Some(Refusal::DelegatedInput { .. }) => "DelegatedInputError",
        _ => "RefusedError",
    };
    (class, json!(refusal))
}

/// Runs `work` without the GIL, and raises its error.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> core::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(raise)
}

/// Reads a `str` that is secret. Python's own `UnicodeEncodeError` would hold all of it.
pub fn secret_text(value: &Bound<PyAny>) -> PyResult<PyBackedStr> {
    let text = value.cast::<PyString>()?.extract();
    text.map_err(|_| {
        raise(error!(
            Input,
            "a phrase, passphrase or key file is not valid Unicode"
        ))
    })
}

/// The same, or `None`.
pub fn optional_secret_text(value: &Bound<PyAny>) -> PyResult<Option<PyBackedStr>> {
    (!value.is_none()).then(|| secret_text(value)).transpose()
}

/// Reads an `int`. One that is out of range is bad input like any other, not an `OverflowError`.
pub fn whole_number(value: &Bound<PyAny>) -> PyResult<u32> {
    let number = value.cast::<PyInt>()?.extract();
    let max = u32::MAX;
    number.map_err(|_| raise(error!(Input, "an account or a count is from 0 to {max}")))
}

/// The same for the argument `name`.
pub fn bounded_number(name: &str, value: &Bound<PyInt>, max: u64) -> PyResult<u64> {
    let number = value.extract::<u64>().ok().filter(|it| *it <= max);
    number.ok_or_else(|| raise(error!(Input, "{name} is from 0 to {max}")))
}
