//! Addresses and transactions.

use std::collections::BTreeMap;

use ckb_jsonrpc_types::Script;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::report::TransactionReport;
use ckb_sphincs_core::sdk::{Code, Evidence, Holders, Spender, parse_network, read_multisig_file};
use ckb_sphincs_core::system::hash_type_name;
use ckb_sphincs_core::text::to_hex;
use ckb_sphincs_core::{Result, ensure, sphincs};
use ckb_types::core::TransactionView;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use pyo3::{PyTraverseError, PyVisit};

use crate::errors::{detached, raise, whole_number};
use crate::evidence::{Allowed, Sources};
use crate::json;
use crate::keys::{PublicKey, SecretKey};
use crate::watching::{OnProgress, signing};

type Object<'py> = Bound<'py, PyAny>;

/// The bytes of a transaction on which the node counts its fee.
#[pyfunction]
pub fn transaction_size(transaction: &Object) -> PyResult<usize> {
    let tx = json::transaction(transaction)?;
    Ok(tx.data().serialized_size_in_block())
}

/// `threshold` of `keys` sign, the first `required` of them always. Their order is part of the
/// address. Naming the `signers` makes the fee exact where signatures differ in length.
#[pyclass(module = "ckb_sphincs", frozen)]
pub struct Multisig(pub Holders);

#[pymethods]
impl Multisig {
    #[new]
    #[pyo3(signature = (keys, threshold, *, required = 0, signers = None))]
    fn new(
        keys: Vec<PyRef<PublicKey>>,
        #[pyo3(from_py_with = whole_number)] threshold: u32,
        #[pyo3(from_py_with = whole_number)] required: u32,
        signers: Option<Vec<PyRef<PublicKey>>>,
    ) -> PyResult<Self> {
        let config = Config::new(required as usize, threshold as usize, unwrapped(keys));
        let signers = unwrapped(signers.unwrap_or_default());
        let holders = Holders::multisig(config.map_err(raise)?, &signers);
        holders.map(Self).map_err(raise)
    }
}

fn unwrapped(keys: Vec<PyRef<PublicKey>>) -> Vec<sphincs::PublicKey> {
    keys.iter().map(|key| key.key.clone()).collect()
}

#[derive(FromPyObject)]
enum Owner<'py> {
    PublicKey(PyRef<'py, PublicKey>),
    Multisig(PyRef<'py, Multisig>),
}

impl Owner<'_> {
    fn under(&self, lock: &str) -> Result<Holders> {
        match self {
            Self::PublicKey(key) => Holders::one(&key.key, lock),
            Self::Multisig(multisig) => {
                let fits = lock == "all-in-one";
                ensure!(fits, Input, "a multisig needs the lock \"all-in-one\"");
                Ok(multisig.0.clone())
            }
        }
    }
}

/// The address of a key or a multisig under a lock. Refuses one that could not be spent from.
///
/// Transactions and cells are dictionaries in the node's JSON, and no method changes those that
/// it is given. `cells` are the cells of all the transaction's inputs, in order.
/// `rpc(method, params)` asks a node for what the signing checks need.
#[pyclass(module = "ckb_sphincs", frozen)]
pub struct Account {
    spender: Spender,
    rpc: Option<Py<PyAny>>,
}

impl Account {
    fn with(spender: Result<Spender>, rpc: Option<Object>) -> PyResult<Self> {
        if rpc.as_ref().is_some_and(|it| !it.is_callable()) {
            let message = "rpc is a function that takes a method and its params, and gives the \
                           node's result";
            return Err(PyTypeError::new_err(message));
        }
        Ok(Self {
            spender: spender.map_err(raise)?,
            rpc: rpc.map(Bound::unbind),
        })
    }

    fn gather<'py>(
        &self,
        transaction: &Object<'py>,
        cells: Option<Vec<Object>>,
        parents: Vec<Object<'py>>,
        headers: Vec<Object<'py>>,
    ) -> PyResult<(TransactionView, Evidence)> {
        let tx = json::transaction(transaction)?;
        let cells = cells.map(|cells| json::cells(&cells, &tx)).transpose()?;
        let sources = Sources {
            node: self.rpc.as_ref().map(|rpc| rpc.bind(transaction.py())),
            parents,
            headers,
        };
        let evidence = sources.evidence(&self.spender, &tx, cells)?;
        Ok((tx, evidence))
    }
}

#[pymethods]
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
impl Account {
    #[new]
    #[pyo3(signature = (owner, *, lock, network, code_hash, hash_type, cell_dep, trusted = false, rpc = None))]
    fn new(
        owner: Owner,
        lock: &str,
        network: &str,
        code_hash: &str,
        hash_type: &str,
        cell_dep: &Object,
        trusted: bool,
        rpc: Option<Object>,
    ) -> PyResult<Self> {
        let code = Code::parse(code_hash, hash_type, json::cell_dep(cell_dep)?);
        let mut code = code.map_err(raise)?;
        code.trusted = trusted;
        let spender = || Spender::new(owner.under(lock)?, code, parse_network(network)?);
        Self::with(spender(), rpc)
    }

    /// Under Nervos's own lock of the all-in-one format. `cell_dep` is for when its code has moved.
    #[staticmethod]
    #[pyo3(signature = (owner, network, *, cell_dep = None, rpc = None))]
    fn nervos(
        owner: Owner,
        network: &str,
        cell_dep: Option<&Object>,
        rpc: Option<Object>,
    ) -> PyResult<Self> {
        let network = parse_network(network).map_err(raise)?;
        let mut code = Code::nervos(&network).map_err(raise)?;
        if let Some(dep) = cell_dep {
            code.dep = json::cell_dep(dep)?;
        }
        let spender = || Spender::new(owner.under("all-in-one")?, code, network);
        Self::with(spender(), rpc)
    }

    /// The address in the text of a file from the tool's `multisig create`.
    #[staticmethod]
    #[pyo3(signature = (text, *, cell_dep, signers = None, trusted = false, rpc = None))]
    fn from_multisig_file(
        text: &str,
        cell_dep: &Object,
        signers: Option<Vec<PyRef<PublicKey>>>,
        trusted: bool,
        rpc: Option<Object>,
    ) -> PyResult<Self> {
        let dep = json::cell_dep(cell_dep)?;
        let signers = signers.unwrap_or_default();
        let spender = || {
            let file = read_multisig_file(text)?;
            let code_hash = to_hex(file.lock.code_hash().raw_data());
            let mut code = Code::parse(&code_hash, hash_type_name(&file.lock), dep)?;
            code.trusted = trusted;
            let holders = Holders::multisig(file.config, &unwrapped(signers))?;
            Spender::new(holders, code, file.network)
        };
        Self::with(spender(), rpc)
    }

    /// The address to give out.
    #[getter]
    fn address(&self) -> PyResult<String> {
        self.spender.address().map_err(raise)
    }

    /// That address's lock script.
    #[getter]
    fn script<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        json::to_python(py, Script::from(self.spender.lock().clone()))
    }

    /// That script, then those that other wallets make of the same keys and code.
    #[getter]
    fn scripts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let scripts: Vec<Script> = self.spender.locks().cloned().map(Into::into).collect();
        json::to_python(py, scripts)
    }

    /// A witness with a `lock` field of zeros, as long as the signed one.
    fn placeholder_witness(&self) -> PyResult<Vec<u8>> {
        Ok(self.spender.placeholder_witness().map_err(raise)?.to_vec())
    }

    /// The transaction with the cell dep and a placeholder of the final size. Signatures that
    /// are still valid stay.
    fn prepare<'py>(&self, transaction: &Object<'py>, cells: Vec<Object>) -> PyResult<Object<'py>> {
        let py = transaction.py();
        let tx = json::transaction(transaction)?;
        let cells = json::cells(&cells, &tx)?;
        json::from_transaction(py, detached(py, || self.spender.prepare(&tx, &cells))?)
    }

    /// What the transaction does. Its warnings have all that `sign` would refuse by default.
    #[pyo3(signature = (transaction, cells = None, *, parents = Vec::new(), headers = Vec::new()))]
    fn review<'py>(
        &self,
        transaction: &Object<'py>,
        cells: Option<Vec<Object>>,
        parents: Vec<Object<'py>>,
        headers: Vec<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let py = transaction.py();
        let (tx, evidence) = self.gather(transaction, cells, parents, headers)?;
        let review = detached(py, || self.spender.review(&tx, &evidence))?;
        let report = json::to_python(py, TransactionReport::from(&review))?;
        let results = py.import("ckb_sphincs.results")?;
        results.call_method1("_review", (report, review.to_string()))
    }

    /// Raises what `sign` would refuse the transaction for, and needs no key.
    #[pyo3(signature = (
        transaction, cells, *, parents = Vec::new(), headers = Vec::new(),
        max_fee = None, burn = None, unspendable = Vec::new(), delegated = Vec::new(),
    ))]
    fn check<'py>(
        &self,
        transaction: &Object<'py>,
        cells: Vec<Object>,
        parents: Vec<Object<'py>>,
        headers: Vec<Object<'py>>,
        max_fee: Option<Object<'py>>,
        burn: Option<BTreeMap<String, Bound<'py, PyInt>>>,
        unspendable: Vec<Bound<'py, PyInt>>,
        delegated: Vec<Object<'py>>,
    ) -> PyResult<()> {
        let py = transaction.py();
        let allowed = Allowed {
            max_fee,
            burn,
            unspendable,
            delegated,
        };
        let intent = allowed.intent()?;
        let (tx, evidence) = self.gather(transaction, Some(cells), parents, headers)?;
        detached(py, || self.spender.check(&tx, &evidence, &intent))
    }

    /// The transaction prepared, checked and signed by `key`, beside a multisig's other signatures.
    #[pyo3(signature = (
        transaction, cells, key, *, parents = Vec::new(), headers = Vec::new(),
        max_fee = None, burn = None, unspendable = Vec::new(), delegated = Vec::new(),
        on_progress = None,
    ))]
    fn sign<'py>(
        &self,
        transaction: &Object<'py>,
        cells: Vec<Object>,
        key: &SecretKey,
        parents: Vec<Object<'py>>,
        headers: Vec<Object<'py>>,
        max_fee: Option<Object<'py>>,
        burn: Option<BTreeMap<String, Bound<'py, PyInt>>>,
        unspendable: Vec<Bound<'py, PyInt>>,
        delegated: Vec<Object<'py>>,
        on_progress: OnProgress,
    ) -> PyResult<Object<'py>> {
        let py = transaction.py();
        let allowed = Allowed {
            max_fee,
            burn,
            unspendable,
            delegated,
        };
        let intent = allowed.intent()?;
        let (tx, evidence) = self.gather(transaction, Some(cells), parents, headers)?;
        let key = key.secret()?;
        let signed = signing(py, &key, on_progress, |key| {
            self.spender.sign(&tx, &evidence, key, &intent)
        })?;
        json::from_transaction(py, signed)
    }

    /// The first of `copies`, with this address's signatures from all of them, each verified.
    fn combine<'py>(
        &self,
        py: Python<'py>,
        copies: Vec<Object>,
        cells: Vec<Object>,
    ) -> PyResult<Object<'py>> {
        let copies = copies.iter().map(json::transaction);
        let copies = copies.collect::<PyResult<Vec<_>>>()?;
        let cells = copies.first().map(|tx| json::cells(&cells, tx));
        let cells = cells.transpose()?.unwrap_or_default();
        json::from_transaction(py, detached(py, || self.spender.combine(&copies, &cells))?)
    }

    /// How many more keys must sign for this address.
    fn missing_signatures(&self, transaction: &Object, cells: Vec<Object>) -> PyResult<usize> {
        let tx = json::transaction(transaction)?;
        let cells = json::cells(&cells, &tx)?;
        detached(transaction.py(), || {
            self.spender.missing_signatures(&tx, &cells)
        })
    }

    fn __traverse__(&self, visit: PyVisit) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.rpc)
    }

    fn __repr__(&self) -> PyResult<String> {
        Ok(format!("<Account {}>", self.address()?))
    }
}
