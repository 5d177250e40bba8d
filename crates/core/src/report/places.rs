//! Addresses, and the code of their locks.

use ckb_types::H256;
use serde::Serialize;

use crate::provenance::{Build, Keeping, Provenance};
use crate::releases::Standing;
use crate::review::Place;
use crate::text::out_point_to_text;

/// Who built some code, and what keeps it on the chain.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeReport {
    pub data_hash: H256,
    pub build: &'static str,
    pub release: Option<Standing>,
    pub cell: &'static str,
    pub out_point: Option<String>,
    pub spendable_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantum_safe_owner: Option<bool>,
    pub upgradable: bool,
}

impl From<&Provenance> for CodeReport {
    fn from(code: &Provenance) -> Self {
        let (build, release) = match code.build {
            Build::Released(standing) => ("released", Some(standing)),
            Build::Nervos => ("nervos", None),
            Build::Unreleased => ("unreleased", None),
        };
        let (cell, spendable_by) = match &code.keeping {
            Keeping::Permanent(_) => ("permanent", None),
            Keeping::Spendable { owner, .. } => ("spendable", Some(owner.clone())),
            Keeping::Missing => ("missing", None),
            Keeping::Unchecked => ("unchecked", None),
        };
        let quantum_safe_owner = match code.keeping {
            Keeping::Spendable {
                is_quantum_safe, ..
            } => Some(is_quantum_safe),
            _ => None,
        };
        Self {
            quantum_safe_owner,
            data_hash: code.deployment.data_hash().clone(),
            build,
            release,
            cell,
            out_point: code.cell().map(out_point_to_text),
            spendable_by,
            upgradable: code.deployment.is_upgradable(),
        }
    }
}

/// Anyone's address.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlaceReport {
    pub address: String,
    pub description: String,
    pub code: Option<CodeReport>,
}

impl From<&Place> for PlaceReport {
    fn from(place: &Place) -> Self {
        Self {
            address: place.address.clone(),
            description: place.description.clone(),
            code: place.code.as_ref().map(Into::into),
        }
    }
}
