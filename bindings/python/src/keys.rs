//! Keys, phrases and key files.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ckb_sphincs_core::keyfile::{Derivation, KeyFile};
use ckb_sphincs_core::message::Proof;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::public_key::TypedKey;
use ckb_sphincs_core::sdk::{open_key_file_watched, read_key_file, read_phrase};
use ckb_sphincs_core::sphincs::Watcher;
use ckb_sphincs_core::text::key_to_text;
use ckb_sphincs_core::{Result, error, public_key, sphincs};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBytes, PyString};

use crate::errors::{detached, optional_secret_text, raise, secret_text, whole_number};
use crate::messages::{Message, Team};
use crate::watching::{OnProgress, chosen_set, signing, watched};

/// A new recovery phrase of the length that the set needs. It does not record the set.
#[pyfunction]
pub fn generate_phrase<'py>(py: Python<'py>, set: &str) -> PyResult<Bound<'py, PyString>> {
    let phrase = Phrase::generate(chosen_set(py, set)?).map_err(raise)?;
    Ok(PyString::new(py, &phrase.words()))
}

/// A key that verifies signatures.
#[pyclass(module = "ckb_sphincs", frozen, eq, hash)]
pub struct PublicKey {
    pub key: sphincs::PublicKey,
    /// How it was written, if it was read from text, where a typo is possible.
    pub typed: Option<TypedKey>,
}

impl From<sphincs::PublicKey> for PublicKey {
    fn from(key: sphincs::PublicKey) -> Self {
        Self { key, typed: None }
    }
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for PublicKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

#[pymethods]
impl PublicKey {
    /// Reads what `checksummed` and `str(key)` give, as does the tool's `public-key` command.
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        let typed: TypedKey = text.parse().map_err(raise)?;
        Ok(Self {
            key: typed.key.clone(),
            typed: Some(typed),
        })
    }

    /// Reads what `bytes(key)` gives.
    #[staticmethod]
    fn from_bytes(data: PyBackedBytes, set: &str) -> PyResult<Self> {
        let key = sphincs::PublicKey::from_bytes(set.parse().map_err(raise)?, &data);
        key.map(Self::from).map_err(raise)
    }

    /// The public key in the text of a key file. It needs no passphrase.
    #[staticmethod]
    fn from_key_file(
        py: Python,
        #[pyo3(from_py_with = secret_text)] text: PyBackedStr,
    ) -> PyResult<Self> {
        detached(py, || Ok(read_key_file(&text)?.public_key().clone().into()))
    }

    /// The name of its parameter set.
    #[getter(set)]
    fn set_name(&self) -> String {
        self.key.set().name()
    }

    /// The key as text in which a typo is noticed. Give this form to other people.
    #[getter]
    fn checksummed(&self) -> String {
        public_key::encode(&self.key)
    }

    /// Whether `signature` is this key's signature of `message`.
    fn verify(&self, py: Python, message: PyBackedBytes, signature: PyBackedBytes) -> bool {
        py.detach(|| self.key.verify(&message, &signature).is_ok())
    }

    fn __bytes__(&self) -> &[u8] {
        self.key.as_bytes()
    }

    fn __str__(&self) -> String {
        key_to_text(&self.key)
    }

    fn __repr__(&self) -> String {
        format!("PublicKey.parse('{}')", self.__str__())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let text = match &self.typed {
            Some(typed) if !typed.has_checksum => self.__str__(),
            _ => self.checksummed(),
        };
        Ok((py.get_type::<Self>().getattr("parse")?, (text,)))
    }
}

/// A key that signs. Its secret is overwritten by `wipe`, or when the object is freed.
#[pyclass(module = "ckb_sphincs", frozen)]
pub struct SecretKey {
    pub public: sphincs::PublicKey,
    derivation: Option<Derivation>,
    /// Locked only under the GIL, which `fork` holds too, so a child never finds it locked.
    secret: Mutex<Option<Arc<sphincs::SecretKey>>>,
}

impl SecretKey {
    fn make(
        py: Python,
        on_progress: OnProgress,
        make: impl FnOnce(&Watcher) -> Result<(sphincs::SecretKey, Option<Derivation>)> + Send,
    ) -> PyResult<Self> {
        let (mut key, derivation) = watched(py, on_progress, make)?;
        key.watch(Watcher::default());
        Ok(Self {
            derivation,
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
    #[pyo3(signature = (set, *, on_progress = None))]
    fn generate(py: Python, set: &str, on_progress: OnProgress) -> PyResult<Self> {
        let set = chosen_set(py, set)?;
        Self::make(py, on_progress, |watcher| {
            Ok((sphincs::SecretKey::generate_watched(set, watcher)?, None))
        })
    }

    /// The key of a recovery phrase. Each set, account and seed passphrase gives another key.
    #[staticmethod]
    #[pyo3(signature = (phrase, set, account = 0, *, seed_passphrase = None, on_progress = None))]
    fn from_phrase(
        py: Python,
        #[pyo3(from_py_with = secret_text)] phrase: PyBackedStr,
        set: &str,
        #[pyo3(from_py_with = whole_number)] account: u32,
        #[pyo3(from_py_with = optional_secret_text)] seed_passphrase: Option<PyBackedStr>,
        on_progress: OnProgress,
    ) -> PyResult<Self> {
        let set = chosen_set(py, set)?;
        Self::make(py, on_progress, |watcher| {
            let phrase = read_phrase(&phrase, seed_passphrase.as_deref())?;
            let key = phrase.derive_watched(set, account, watcher)?;
            Ok((key, Some(phrase.derivation(account))))
        })
    }

    /// The key in the text of a key file.
    #[staticmethod]
    #[pyo3(signature = (text, passphrase = None, *, on_progress = None))]
    fn from_key_file(
        py: Python,
        #[pyo3(from_py_with = secret_text)] text: PyBackedStr,
        #[pyo3(from_py_with = optional_secret_text)] passphrase: Option<PyBackedStr>,
        on_progress: OnProgress,
    ) -> PyResult<Self> {
        Self::make(py, on_progress, |watcher| {
            open_key_file_watched(&text, passphrase.as_deref(), watcher)
        })
    }

    /// The key whose bytes are `SK.seed || SK.prf || PK.seed || PK.root`, as in FIPS 205.
    #[staticmethod]
    #[pyo3(signature = (data, set, *, on_progress = None))]
    fn from_bytes(
        py: Python,
        data: PyBackedBytes,
        set: &str,
        on_progress: OnProgress,
    ) -> PyResult<Self> {
        Self::make(py, on_progress, |watcher| {
            Ok((
                sphincs::SecretKey::from_stored(set.parse()?, &data, None, watcher)?,
                None,
            ))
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
        self.public.clone().into()
    }

    /// A detached signature, made on all cores. It is randomised, unless `deterministic` is true.
    #[pyo3(signature = (message, *, deterministic = false, on_progress = None))]
    fn sign(
        &self,
        py: Python,
        message: PyBackedBytes,
        deterministic: bool,
        on_progress: OnProgress,
    ) -> PyResult<Vec<u8>> {
        let key = self.secret()?;
        signing(py, &key, on_progress, |key| {
            if deterministic {
                Ok(key.sign_deterministic(&message)?)
            } else {
                Ok(key.sign(&message)?)
            }
        })
    }

    /// A proof for `verify_message` that this key's addresses are yours, or this key's part of one
    /// for a `Multisig` or the text of its file. It can never be a transaction's signature.
    #[pyo3(signature = (message, *, multisig = None, on_progress = None))]
    fn sign_message(
        &self,
        py: Python,
        message: Message,
        multisig: Option<Team>,
        on_progress: OnProgress,
    ) -> PyResult<String> {
        let config = multisig
            .map(Team::config)
            .transpose()
            .map_err(raise)?
            .flatten();
        let key = self.secret()?;
        signing(py, &key, on_progress, |key| {
            Ok(Proof::sign(key, message.as_bytes(), config.as_ref())?.to_text())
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
            let file = KeyFile::new(&key, passphrase.as_deref())?;
            Ok(file.with_derivation(self.derivation).to_text())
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
