//! The libraries for Python. Whatever hashes, derives a key or waits runs without the GIL.

#![cfg(feature = "extension")]

mod account;
mod advice;
mod amounts;
mod errors;
mod evidence;
mod json;
mod keys;
mod messages;
mod wallet;
mod watching;

use ckb_sphincs_core::sphincs::ParamSet;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    let sets: Vec<_> = ParamSet::unlimited().map(ParamSet::name).collect();
    module.add("SETS", PyTuple::new(module.py(), sets)?)?;
    let drafts: Vec<_> = ParamSet::limited_use().map(ParamSet::name).collect();
    module.add("LIMITED_USE_SETS", PyTuple::new(module.py(), drafts)?)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<account::Account>()?;
    module.add_class::<account::Multisig>()?;
    module.add_class::<keys::PublicKey>()?;
    module.add_class::<keys::SecretKey>()?;
    module.add_function(wrap_pyfunction!(account::transaction_size, module)?)?;
    module.add_function(wrap_pyfunction!(messages::verify_message, module)?)?;
    module.add_function(wrap_pyfunction!(keys::generate_phrase, module)?)?;
    wallet::add_to(module)
}
