//! Dictionaries in the form of the node's JSON-RPC.

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::error;
use ckb_sphincs_core::text::{parse_hex_array, printable};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed;
use ckb_types::prelude::*;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyList};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::errors::raise;

/// A cell as `get_cells` gives it, or `get_live_cell`.
#[derive(Deserialize)]
struct GivenCell {
    out_point: Option<rpc::OutPoint>,
    output: rpc::CellOutput,
    output_data: Option<rpc::JsonBytes>,
    data: Option<rpc::CellData>,
}

pub fn to_text(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("reports and the node's types are plain JSON")
}

pub fn to_python<'py>(py: Python<'py>, value: impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (to_text(value),))
}

pub fn read<T: DeserializeOwned>(name: &str, object: &Bound<PyAny>) -> PyResult<T> {
    let text = object.py().import("json")?.call_method1("dumps", (object,));
    let text: PyBackedStr = text.map_err(|cause| malformed(name, cause))?.extract()?;
    serde_json::from_str(&text).map_err(|cause| malformed(name, cause))
}

pub fn hash(text: &str) -> PyResult<H256> {
    parse_hex_array(text).map(H256).map_err(raise)
}

pub fn from_transaction(py: Python<'_>, tx: TransactionView) -> PyResult<Bound<'_, PyAny>> {
    to_python(py, rpc::Transaction::from(tx.data()))
}

pub fn transaction(object: &Bound<PyAny>) -> PyResult<TransactionView> {
    let mut value: Value = read("the transaction", object)?;
    // The node adds this to a transaction that it shows, and refuses it in one that it is sent.
    value.as_object_mut().map(|fields| fields.remove("hash"));
    let tx: rpc::Transaction =
        serde_json::from_value(value).map_err(|cause| malformed("the transaction", cause))?;
    Ok(packed::Transaction::from(tx).into_view())
}

pub fn cell_dep(object: &Bound<PyAny>) -> PyResult<packed::CellDep> {
    let dep: rpc::CellDep = read("the cell dep", object)?;
    Ok(dep.into())
}

/// A cell that does not say where it is stands for the input at its position.
pub fn cells(objects: &[Bound<PyAny>], tx: &TransactionView) -> PyResult<Vec<Cell>> {
    let cell = |(at, object)| {
        let name = format!("cell {at}");
        let cell: GivenCell = read(&name, object)?;
        let data = cell.output_data.or(cell.data.map(|data| data.content));
        let data = data.ok_or_else(|| raise(error!(Input, "{name} comes without its data")))?;
        let spent = tx.inputs().get(at).unwrap_or_default().previous_output();
        Ok(Cell {
            out_point: cell.out_point.map_or(spent, Into::into),
            output: cell.output.into(),
            data: data.into_bytes(),
        })
    };
    objects.iter().enumerate().map(cell).collect()
}

/// Each is a transaction, or the result of `get_transaction`. Those that the node did not have are
/// left out. Their witnesses are most of their bytes, and are not read.
pub fn parents(objects: &[Bound<PyAny>]) -> PyResult<Vec<packed::RawTransaction>> {
    let Some(py) = objects.first().map(Bound::py) else {
        return Ok(Vec::new());
    };
    let bare = PyList::empty(py);
    for object in objects {
        let inner = match object.cast::<PyDict>() {
            Ok(fields) => fields.get_item("transaction")?,
            Err(_) => None,
        };
        let parent = inner.as_ref().unwrap_or(object);
        if !parent.is_none() {
            let fields = parent.cast::<PyDict>();
            let fields = fields.map_err(|it| malformed("a parent", it))?.copy()?;
            fields.call_method1("pop", ("hash", py.None()))?;
            fields.set_item("witnesses", ())?;
            bare.append(fields)?;
        }
    }
    let parents: Vec<rpc::Transaction> = read("a parent", &bare)?;
    let raw = |parent| packed::Transaction::from(parent).raw();
    Ok(parents.into_iter().map(raw).collect())
}

fn malformed(name: &str, cause: impl std::fmt::Display) -> PyErr {
    let cause = printable(cause);
    raise(error!(Input, "{name} is not in the node's JSON: {cause}"))
}
