//! The core's errors as the exceptions of `errors.py`.

use ckb_sphincs_core::{self as core, ErrorKind, error};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyInt, PyString};

pyo3::import_exception!(ckb_sphincs.errors, Error);
pyo3::import_exception!(ckb_sphincs.errors, FileError);
pyo3::import_exception!(ckb_sphincs.errors, InputError);
pyo3::import_exception!(ckb_sphincs.errors, PassphraseError);
pyo3::import_exception!(ckb_sphincs.errors, RefusedError);
pyo3::import_exception!(ckb_sphincs.errors, VerificationError);

pub fn raise(error: impl Into<core::Error>) -> PyErr {
    let error: core::Error = error.into();
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::File => FileError::new_err(message),
        ErrorKind::Passphrase => PassphraseError::new_err(message),
        ErrorKind::Refused => RefusedError::new_err(message),
        ErrorKind::Verification => VerificationError::new_err(message),
        _ => Error::new_err(message),
    }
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
