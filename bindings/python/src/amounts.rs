//! Amounts, which are a `str` or a `Decimal`.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::error;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::raise;

/// No amount has so many digits on either side of its point.
const MAX_DIGITS: u64 = 100;

/// An amount as the tool takes it.
pub fn amount_text(value: &Bound<PyAny>) -> PyResult<String> {
    if let Ok(text) = value.cast::<PyString>() {
        return Ok(text.to_string_lossy().into_owned());
    }
    if !value.is_instance(&value.py().import("decimal")?.getattr("Decimal")?)? {
        let name = value.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "an amount is a str or a Decimal, such as \"100.5\", not {name}: a float is not exact, \
             and an int could count CKB or shannons"
        )));
    }
    let exponent: i64 = value.call_method0("adjusted")?.extract()?;
    if exponent.unsigned_abs() > MAX_DIGITS {
        return Err(raise(error!(Input, "the amount is out of range")));
    }
    value.call_method1("__format__", ("f",))?.extract()
}

/// An amount of CKB, in shannons.
pub fn shannons(value: &Bound<PyAny>) -> PyResult<u64> {
    let Ckb(shannons) = amount_text(value)?.parse().map_err(raise)?;
    Ok(shannons)
}

/// The same, or `None`.
pub fn optional_shannons(value: &Bound<PyAny>) -> PyResult<Option<u64>> {
    (!value.is_none()).then(|| shannons(value)).transpose()
}
