//! Proofs that an address is yours.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::message::Proof;
use ckb_sphincs_core::sdk::read_multisig_file;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

use crate::account::Multisig;
use crate::errors::detached;
use crate::keys::PublicKey;

/// Text stands for its UTF-8.
#[derive(FromPyObject)]
pub enum Message {
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl Message {
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

#[derive(FromPyObject)]
pub enum Team<'py> {
    Multisig(PyRef<'py, Multisig>),
    File(PyBackedStr),
}

impl Team<'_> {
    pub fn config(self) -> Result<Option<Config>> {
        match self {
            Self::Multisig(multisig) => Ok(multisig.0.config().cloned()),
            Self::File(text) => Ok(Some(read_multisig_file(&text)?.config)),
        }
    }
}

#[derive(FromPyObject)]
pub enum Proofs {
    One(PyBackedStr),
    Several(Vec<PyBackedStr>),
}

/// The keys that have signed `message` for `address`. Raises unless they can spend from it. For a
/// multisig, `proof` can be a list of its signers' proofs. It needs no node.
#[pyfunction]
#[pyo3(signature = (address, message, proof, *, allow_unknown_lock = false))]
pub fn verify_message(
    py: Python,
    address: &str,
    message: Message,
    proof: Proofs,
    allow_unknown_lock: bool,
) -> PyResult<Vec<PublicKey>> {
    let proofs = match proof {
        Proofs::One(proof) => vec![proof],
        Proofs::Several(proofs) => proofs,
    };
    detached(py, || {
        let proof = Proof::parse_all(&proofs)?;
        let signed = proof.verify(address, message.as_bytes(), allow_unknown_lock)?;
        Ok(signed.signers.into_iter().map(PublicKey::from).collect())
    })
}
