//! Keys, phrases and key files.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::message::Proof;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sdk::{open_key_file, read_key_file, read_phrase};
use ckb_sphincs_core::text::{key_to_text, parse_public_key};
use ckb_sphincs_core::{Result, error, sphincs};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBytes, PyString};

use crate::errors::{detached, optional_secret_text, raise, secret_text, whole_number};
use crate::messages::{Message, Team};

/// A new recovery phrase of the length that the set needs. It does not record the set.
#[pyfunction]
pub fn generate_phrase<'py>(py: Python<'py>, set: &str) -> PyResult<Bound<'py, PyString>> {
    let phrase = Phrase::generate(set.parse().map_err(raise)?).map_err(raise)?;
    Ok(PyString::new(py, &phrase.words()))
}

/// A key that verifies signatures.
#[pyclass(module = "ckb_sphincs", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct PublicKey(pub sphincs::PublicKey);

#[pymethods]
impl PublicKey {
    /// Reads `<set>:<hex>`, which `str(key)` and the tool's `public-key` command give.
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        parse_public_key(text).map(Self).map_err(raise)
    }

    /// Reads what `bytes(key)` gives.
    #[staticmethod]
    fn from_bytes(data: PyBackedBytes, set: &str) -> PyResult<Self> {
        let key = sphincs::PublicKey::from_bytes(set.parse().map_err(raise)?, &data);
        key.map(Self).map_err(raise)
    }

    /// The public key in the text of a key file. It needs no passphrase.
    #[staticmethod]
    fn from_key_file(
        py: Python,
        #[pyo3(from_py_with = secret_text)] text: PyBackedStr,
    ) -> PyResult<Self> {
        detached(py, || Ok(Self(read_key_file(&text)?.public_key().clone())))
    }

    /// The name of its parameter set.
    #[getter(set)]
    fn set_name(&self) -> String {
        self.0.set().name()
    }

    /// Whether `signature` is this key's signature of `message`.
    fn verify(&self, py: Python, message: PyBackedBytes, signature: PyBackedBytes) -> bool {
        py.detach(|| self.0.verify(&message, &signature).is_ok())
    }

    fn __bytes__(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn __str__(&self) -> String {
        key_to_text(&self.0)
    }

    fn __repr__(&self) -> String {
        format!("PublicKey.parse('{}')", self.__str__())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("parse")?, (self.__str__(),)))
    }
}

/// A key that signs. Its secret is overwritten by `wipe`, or when the object is freed.
#[pyclass(module = "ckb_sphincs", frozen)]
pub struct SecretKey {
    public: sphincs::PublicKey,
    /// Locked only under the GIL, which `fork` holds too, so a child never finds it locked.
    secret: Mutex<Option<Arc<sphincs::SecretKey>>>,
}

impl SecretKey {
    fn make(
        py: Python,
        make: impl FnOnce() -> Result<sphincs::SecretKey> + Send,
    ) -> PyResult<Self> {
        let key = detached(py, make)?;
        Ok(Self {
            public: key.public_key().clone(),
            secret: Mutex::new(Some(Arc::new(key))),
        })
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<sphincs::SecretKey>>> {
        self.secret.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn secret(&self) -> PyResult<Arc<sphincs::SecretKey>> {
        let secret = self.slot().clone();
        secret.ok_or_else(|| raise(error!(Input, "the key has been wiped")))
    }
}

#[pymethods]
impl SecretKey {
    /// A random key. It has no recovery phrase: for one that has, start from `generate_phrase`.
    #[staticmethod]
    fn generate(py: Python, set: &str) -> PyResult<Self> {
        Self::make(py, || Ok(sphincs::SecretKey::generate(set.parse()?)?))
    }

    /// The key of a recovery phrase. Each set, account and seed passphrase gives another key.
    #[staticmethod]
    #[pyo3(signature = (phrase, set, account = 0, *, seed_passphrase = None))]
    fn from_phrase(
        py: Python,
        #[pyo3(from_py_with = secret_text)] phrase: PyBackedStr,
        set: &str,
        #[pyo3(from_py_with = whole_number)] account: u32,
        #[pyo3(from_py_with = optional_secret_text)] seed_passphrase: Option<PyBackedStr>,
    ) -> PyResult<Self> {
        Self::make(py, || {
            read_phrase(&phrase, seed_passphrase.as_deref())?.derive(set.parse()?, account)
        })
    }

    /// The key in the text of a key file.
    #[staticmethod]
    #[pyo3(signature = (text, passphrase = None))]
    fn from_key_file(
        py: Python,
        #[pyo3(from_py_with = secret_text)] text: PyBackedStr,
        #[pyo3(from_py_with = optional_secret_text)] passphrase: Option<PyBackedStr>,
    ) -> PyResult<Self> {
        Self::make(py, || open_key_file(&text, passphrase.as_deref()))
    }

    /// The key whose bytes are `SK.seed || SK.prf || PK.seed || PK.root`, as in FIPS 205.
    #[staticmethod]
    fn from_bytes(py: Python, data: PyBackedBytes, set: &str) -> PyResult<Self> {
        Self::make(py, || {
            Ok(sphincs::SecretKey::from_bytes(set.parse()?, &data)?)
        })
    }

    /// The name of its parameter set.
    #[getter(set)]
    fn set_name(&self) -> String {
        self.public.set().name()
    }

    /// The key that verifies this key's signatures.
    #[getter]
    fn public_key(&self) -> PublicKey {
        PublicKey(self.public.clone())
    }

    /// A detached signature, made on all cores. It is randomised, unless `deterministic` is true.
    #[pyo3(signature = (message, *, deterministic = false))]
    fn sign(&self, py: Python, message: PyBackedBytes, deterministic: bool) -> PyResult<Vec<u8>> {
        let key = self.secret()?;
        detached(py, || match deterministic {
            true => Ok(key.sign_deterministic(&message)?),
            false => Ok(key.sign(&message)?),
        })
    }

    /// A proof for `verify_message` that this key's addresses are yours, or this key's part of one
    /// for a `Multisig` or the text of its file. It can never be a transaction's signature.
    #[pyo3(signature = (message, *, multisig = None))]
    fn sign_message(
        &self,
        py: Python,
        message: Message,
        multisig: Option<Team>,
    ) -> PyResult<String> {
        let config = multisig
            .map(Team::config)
            .transpose()
            .map_err(raise)?
            .flatten();
        let key = self.secret()?;
        detached(py, || {
            Ok(Proof::sign(&key, message.as_bytes(), config.as_ref())?.to_text())
        })
    }

    /// The text of a key file that the tool opens. Only `None` leaves it unencrypted.
    #[pyo3(signature = (passphrase))]
    fn to_key_file<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = optional_secret_text)] passphrase: Option<PyBackedStr>,
    ) -> PyResult<Bound<'py, PyString>> {
        let key = self.secret()?;
        let text = detached(py, || {
            Ok(KeyFile::new(&key, passphrase.as_deref())?.to_text())
        })?;
        Ok(PyString::new(py, &text))
    }

    /// The bytes that `from_bytes` takes.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.secret()?.to_bytes()))
    }

    /// Overwrites the secret, as soon as no other thread is signing with it.
    fn wipe(&self) {
        self.slot().take();
    }

    fn __repr__(&self) -> String {
        format!("<SecretKey of {}>", key_to_text(&self.public))
    }
}
