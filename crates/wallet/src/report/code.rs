//! Addresses, and the code of their locks.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::releases::Standing;
use ckb_sphincs_core::system::{hash_type_name, name_of};
use ckb_sphincs_core::text::{out_point_to_text, to_hex};
use ckb_types::H256;
use serde::Serialize;

use super::{CodeReport, PlaceReport};
use crate::code::{CodeStatus, Codes};
use crate::funds::Receiving;

/// The address at which a holder receives.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AddressReport {
    #[serde(flatten)]
    pub place: PlaceReport,
    pub genesis_hash: H256,
    pub lock: Option<&'static str>,
    pub upgradable: bool,
    pub script: ScriptReport,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScriptReport {
    pub code_hash: H256,
    pub hash_type: &'static str,
    pub args: String,
}

impl From<&Receiving> for AddressReport {
    fn from(receiving: &Receiving) -> Self {
        let Receiving {
            network,
            owner,
            place,
        } = receiving;
        let description = match &place.code {
            Some(code) => code.name_as(owner),
            None => format!("{}, said to be the {owner}", place.description),
        };
        let hash_type = hash_type_name(&place.lock);
        let mut report = PlaceReport::from(place);
        report.description = description;
        Self {
            place: report,
            genesis_hash: network.0.clone(),
            lock: LockKind::of(owner).map(LockKind::name),
            upgradable: hash_type == "type",
            script: ScriptReport {
                code_hash: place.lock.code_hash().into(),
                hash_type,
                args: to_hex(owner.args()),
            },
        }
    }
}

/// A code cell.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeploymentReport {
    pub lock: &'static str,
    pub set: Option<String>,
    pub code_hash: H256,
    pub hash_type: &'static str,
    pub data_hash: H256,
    pub out_point: String,
    pub upgradable: bool,
    pub release: Option<Standing>,
    pub status: CodeStatus,
    pub code: CodeReport,
}

impl DeploymentReport {
    /// Looks the cell up on the chain.
    pub fn new(codes: Codes, deployment: &Deployment) -> Result<Self> {
        Ok(Self {
            lock: deployment.kind().name(),
            set: deployment.kind().set().map(|set| set.to_string()),
            code_hash: deployment.code_hash().clone(),
            hash_type: name_of(deployment.hash_type()),
            data_hash: deployment.data_hash().clone(),
            out_point: out_point_to_text(deployment.out_point()),
            upgradable: deployment.is_upgradable(),
            release: codes.registry.standing(deployment),
            status: codes.code_status(deployment)?,
            code: (&codes.provenance(deployment)?).into(),
        })
    }
}
