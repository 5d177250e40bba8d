//! What the signing checks are told: what the caller allows, and what proves the inputs.

use std::collections::{BTreeMap, HashSet};

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::asset::Inclusion;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::error;
use ckb_sphincs_core::sdk::{Evidence, Intent, Spender};
use ckb_sphincs_core::text::parse_out_point;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, Header, OutPoint, RawTransaction};
use ckb_types::prelude::*;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::amounts::shannons;
use crate::errors::raise;
use crate::json;

type Object<'py> = Bound<'py, PyAny>;

/// The keyword arguments that allow a loss.
pub struct Allowed<'py> {
    pub max_fee: Option<Object<'py>>,
    pub burn: Option<BTreeMap<String, Bound<'py, PyInt>>>,
    pub unspendable: Vec<Bound<'py, PyInt>>,
    pub delegated: Vec<Object<'py>>,
}

impl Allowed<'_> {
    pub fn intent(self) -> PyResult<Intent> {
        let mut intent = Intent::default();
        if let Some(max_fee) = &self.max_fee {
            intent.max_fee = shannons(max_fee)?;
        }
        for (type_hash, amount) in self.burn.unwrap_or_default() {
            let out_of_range = |_| raise(error!(Input, "burn counts from 0 to 2^128 - 1"));
            let amount = amount.extract().map_err(out_of_range)?;
            intent.burn.insert(json::hash(&type_hash)?, amount);
        }
        for output in self.unspendable {
            let out_of_range = |_| raise(error!(Input, "unspendable counts outputs from 0"));
            (intent.unspendable).push(output.extract().map_err(out_of_range)?);
        }
        for cell in &self.delegated {
            intent.delegated.push(match cell.cast::<PyString>() {
                Ok(text) => parse_out_point(&text.to_string_lossy()).map_err(raise)?,
                Err(_) => json::read::<rpc::OutPoint>("a delegated cell", cell)?.into(),
            });
        }
        Ok(intent)
    }
}

/// Where evidence comes from: the caller's arguments, and for the rest the node, if there is one.
pub struct Sources<'a, 'py> {
    pub node: Option<&'a Object<'py>>,
    pub parents: Vec<Object<'py>>,
    pub headers: Vec<Object<'py>>,
}

impl Sources<'_, '_> {
    /// With no `cells`, they are read from the parents.
    pub fn evidence(
        &self,
        spender: &Spender,
        tx: &TransactionView,
        cells: Option<Vec<Cell>>,
    ) -> PyResult<Evidence> {
        let mut evidence = match cells {
            Some(cells) => {
                let parents = self.parents(spender.wanted(tx, &cells).parents)?;
                let mut evidence = Evidence::new(cells);
                parents.into_iter().for_each(|it| evidence.add_parent(it));
                evidence
            }
            None => {
                let parents = self.parents(tx.input_pts_iter().map(|it| it.tx_hash()))?;
                Evidence::from_parents(tx, parents).map_err(raise)?
            }
        };
        let wanted = spender.wanted(tx, evidence.cells());
        for header in self.headers(wanted.headers)? {
            evidence.add_header(header);
        }
        let Some(node) = self.node else {
            return Ok(evidence);
        };
        for tx_hash in wanted.proofs {
            match inclusion(node, tx_hash) {
                Ok(proof) => evidence.add_proof(proof).map_err(raise)?,
                // Not every node gives proofs. Without one, the checks assume the highest fee.
                Err(error) if error.is_instance_of::<PyException>(node.py()) => {}
                Err(error) => return Err(error),
            }
        }
        for out_point in wanted.code {
            if let Some(cell) = live_cell(node, out_point)? {
                evidence.add_code(&cell);
            }
        }
        Ok(evidence)
    }

    fn parents(&self, wanted: impl IntoIterator<Item = Byte32>) -> PyResult<Vec<RawTransaction>> {
        let mut parents = json::parents(&self.parents)?;
        let Some(node) = self.node else {
            return Ok(parents);
        };
        let mut known: HashSet<Byte32> = parents.iter().map(|it| it.calc_tx_hash()).collect();
        let mut replies = Vec::new();
        for hash in wanted.into_iter().filter(|it| known.insert(it.clone())) {
            let hash = format!("{:#x}", H256::from(hash));
            replies.push(node.call1(("get_transaction", vec![hash]))?);
        }
        parents.extend(json::parents(&replies)?);
        Ok(parents)
    }

    fn headers(&self, wanted: Vec<Byte32>) -> PyResult<Vec<Header>> {
        let given = self.headers.iter().map(|it| json::read("a header", it));
        let given = given.collect::<PyResult<Vec<rpc::HeaderView>>>()?;
        let mut headers = Vec::from_iter(given.into_iter().map(|it| Header::from(it.inner)));
        if let Some(node) = self.node {
            for hash in wanted {
                if headers.iter().all(|it| it.calc_header_hash() != hash) {
                    let found: Option<rpc::HeaderView> =
                        ask(node, "get_header", json!([H256::from(hash)]))?;
                    headers.extend(found.map(|it| Header::from(it.inner)));
                }
            }
        }
        Ok(headers)
    }
}

fn ask<T: DeserializeOwned>(node: &Object, method: &str, params: Value) -> PyResult<T> {
    let reply = node.call1((method, json::to_python(node.py(), params)?))?;
    json::read(&format!("the result of {method}"), &reply)
}

fn inclusion(node: &Object, tx_hash: Byte32) -> PyResult<Inclusion> {
    let params = json!([[H256::from(&tx_hash)]]);
    let reply: rpc::TransactionProof = ask(node, "get_transaction_proof", params)?;
    let header: rpc::HeaderView = ask(node, "get_header", json!([reply.block_hash]))?;
    Ok(Inclusion {
        tx_hash,
        header: Header::from(header.inner).into_view(),
        witnesses_root: reply.witnesses_root.into(),
        index: reply.proof.indices.first().map_or(0, |it| it.value()),
        lemmas: reply.proof.lemmas.into_iter().map(Into::into).collect(),
    })
}

fn live_cell(node: &Object, out_point: OutPoint) -> PyResult<Option<Cell>> {
    let params = json!([rpc::OutPoint::from(out_point.clone()), true]);
    let reply: rpc::CellWithStatus = ask(node, "get_live_cell", params)?;
    Ok(reply.cell.and_then(|cell| {
        Some(Cell {
            out_point,
            output: cell.output.into(),
            data: cell.data?.content.into_bytes(),
        })
    }))
}
