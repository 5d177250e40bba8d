//! Dictionaries in the form of the node's JSON-RPC.

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::error;
use ckb_sphincs_core::text::printable;
use ckb_types::core::TransactionView;
use ckb_types::packed;
use ckb_types::prelude::*;
use pyo3::prelude::*;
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

pub fn to_python<'py>(py: Python<'py>, value: impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let text = serde_json::to_string(&value).expect("the node's types are plain JSON");
    py.import("json")?.call_method1("loads", (text,))
}

pub fn from_transaction(py: Python<'_>, tx: TransactionView) -> PyResult<Bound<'_, PyAny>> {
    to_python(py, rpc::Transaction::from(tx.data()))
}

pub fn transaction(object: &Bound<PyAny>) -> PyResult<TransactionView> {
    let mut value = value_of("the transaction", object)?;
    // The node adds this to a transaction that it shows, and refuses it in one that it is sent.
    value.as_object_mut().map(|fields| fields.remove("hash"));
    let tx: rpc::Transaction = typed("the transaction", value)?;
    Ok(packed::Transaction::from(tx).into_view())
}

pub fn cell_dep(object: &Bound<PyAny>) -> PyResult<packed::CellDep> {
    let dep: rpc::CellDep = typed("the cell dep", value_of("the cell dep", object)?)?;
    Ok(dep.into())
}

/// A cell that does not say where it is stands for the input at its position.
pub fn cells(objects: &[Bound<PyAny>], tx: &TransactionView) -> PyResult<Vec<Cell>> {
    let read = |(at, object)| {
        let name = format!("cell {at}");
        let cell: GivenCell = typed(&name, value_of(&name, object)?)?;
        let data = cell.output_data.or(cell.data.map(|data| data.content));
        let data = data.ok_or_else(|| raise(error!(Input, "{name} comes without its data")))?;
        let spent = tx.inputs().get(at).unwrap_or_default().previous_output();
        Ok(Cell {
            out_point: cell.out_point.map_or(spent, Into::into),
            output: cell.output.into(),
            data: data.into_bytes(),
        })
    };
    objects.iter().enumerate().map(read).collect()
}

fn value_of(name: &str, object: &Bound<PyAny>) -> PyResult<Value> {
    let text = object.py().import("json")?.call_method1("dumps", (object,));
    let text: String = text.map_err(|cause| malformed(name, cause))?.extract()?;
    serde_json::from_str(&text).map_err(|cause| malformed(name, cause))
}

fn typed<T: DeserializeOwned>(name: &str, value: Value) -> PyResult<T> {
    serde_json::from_value(value).map_err(|cause| malformed(name, cause))
}

fn malformed(name: &str, cause: impl std::fmt::Display) -> PyErr {
    let cause = printable(cause);
    raise(error!(Input, "{name} is not in the node's JSON: {cause}"))
}
