//! Whose funds are meant, and which keys sign for them.

use std::sync::Arc;

use ckb_sphincs_core::any_list::AnyList;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::sdk::read_multisig_file;
use ckb_sphincs_core::{Result, error, sphincs};
use ckb_sphincs_wallet::{self as library, Wallet};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::accounts::AccountList;
use crate::errors::raise;
use crate::keys::{PublicKey, SecretKey};

/// An address that a file of the tool describes, with those of its keys that are at hand.
#[pyclass(module = "ckb_sphincs", frozen)]
pub struct Holder {
    holder: library::Holder,
    keys: Vec<Py<SecretKey>>,
}

#[pymethods]
impl Holder {
    /// From the text of a file of `multisig create`. To pay, `keys` must be enough to sign.
    #[staticmethod]
    #[pyo3(signature = (text, keys = Vec::new()))]
    fn from_multisig_file(text: &str, keys: Vec<Py<SecretKey>>) -> PyResult<Self> {
        let holder = library::Holder::Multisig(read_multisig_file(text).map_err(raise)?);
        Ok(Self { holder, keys })
    }
}

/// A holder, by public information alone.
pub struct Watched {
    pub holder: library::Holder,
    typed: Option<TypedKey>,
}

impl Watched {
    pub fn read(value: &Bound<PyAny>) -> PyResult<Self> {
        let expected = "a SecretKey, a PublicKey or a Holder";
        Self::of(value).ok_or_else(|| wrong_type(expected, value))
    }

    fn of(value: &Bound<PyAny>) -> Option<Self> {
        let (holder, typed) = if let Ok(key) = value.cast::<SecretKey>() {
            (library::Holder::Key(key.get().public.clone()), None)
        } else if let Ok(key) = value.cast::<PublicKey>() {
            let key = key.get();
            (library::Holder::Key(key.key.clone()), key.typed.clone())
        } else {
            (value.cast::<Holder>().ok()?.get().holder.clone(), None)
        };
        Some(Self { holder, typed })
    }

    /// The holder, unless it is a key in which a typo would have gone unnoticed.
    pub fn to_receive(&self, wallet: &Wallet) -> Result<&library::Holder> {
        if let Some(typed) = &self.typed {
            wallet.funds().check_key(typed)?;
        }
        Ok(&self.holder)
    }

    pub fn is_vouched_for(&self, wallet: &Wallet) -> Result<bool> {
        match &self.typed {
            Some(typed) => wallet.funds().is_vouched_for(typed),
            None => Ok(true),
        }
    }
}

/// Whatever has a balance and a history.
pub enum Subject {
    Holder(Box<Watched>),
    Address(String),
    List(Arc<AnyList>),
}

impl Subject {
    pub fn read(value: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(address) = value.cast::<PyString>() {
            return Ok(Self::Address(address.to_string_lossy().into_owned()));
        }
        if let Ok(list) = value.cast::<AccountList>() {
            return Ok(Self::List(list.get().0.clone()));
        }
        let expected = "a SecretKey, a PublicKey, a Holder, an AccountList or an address";
        let watched = Watched::of(value).ok_or_else(|| wrong_type(expected, value))?;
        Ok(Self::Holder(Box::new(watched)))
    }
}

/// A holder whose keys are at hand.
pub struct Payer {
    pub holder: library::Holder,
    pub keys: Vec<Arc<sphincs::SecretKey>>,
}

impl Payer {
    pub fn read(value: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(key) = value.cast::<SecretKey>() {
            return Ok(Self {
                holder: library::Holder::Key(key.get().public.clone()),
                keys: vec![key.get().secret()?],
            });
        }
        let given = value.cast::<Holder>();
        let given = given.map_err(|_| wrong_type("a SecretKey or a Holder", value))?;
        let Holder { holder, keys } = given.get();
        if keys.is_empty() {
            return Err(raise(error!(Input, "the Holder was given no keys")));
        }
        let keys = keys.iter().map(|key| key.get().secret());
        Ok(Self {
            holder: holder.clone(),
            keys: keys.collect::<PyResult<_>>()?,
        })
    }
}

/// It names only the type, as the value may be a secret.
fn wrong_type(expected: &str, value: &Bound<PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("expected {expected}, not {name}")),
        Err(error) => error,
    }
}
