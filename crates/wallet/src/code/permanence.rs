//! Saying what keeps a lock's code on the chain, and what brings it back.

use std::collections::HashMap;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{Cell, min_capacity, plain_output};
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::provenance::{Build, Keeping, Provenance};
use ckb_sphincs_core::releases::{Release, Standing};
use ckb_sphincs_core::review::{Place, Review};
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::system::{data_hash, permanent_lock};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result, error};
use ckb_types::packed::Script;

use super::{Codes, LockCode};

/// What has become of a deployment's code cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeStatus {
    /// It is live, and nobody can spend it.
    Permanent,
    /// It is live, and its owner can spend it.
    Live,
    /// It is spent, or is not on this chain.
    Spent,
    /// It holds other code.
    Mismatch,
}

pub(crate) fn is_permanent(cell: &Cell) -> bool {
    cell.output.lock().code_hash() == permanent_lock().code_hash()
}

impl Codes<'_> {
    /// Looks at a deployment's own code cell.
    pub fn code_status(&self, deployment: &Deployment) -> Result<CodeStatus> {
        Ok(match self.view.chain.live_cell(deployment.out_point())? {
            None => CodeStatus::Spent,
            Some(cell) if !deployment.is_held_by(&cell) => CodeStatus::Mismatch,
            Some(cell) if is_permanent(&cell) => CodeStatus::Permanent,
            Some(_) => CodeStatus::Live,
        })
    }

    /// An address, with what this chain says of its lock's code.
    pub fn place(&self, lock: Script) -> Result<Place> {
        let mut place = Place::of(lock, &self.registry)?;
        self.locate([&mut place]);
        Ok(place)
    }

    /// A draft's review, with what this chain says of each lock's code.
    pub fn review_of(&self, draft: &Draft) -> Result<Review> {
        let mut review = Review::of(draft, &self.registry)?;
        for code in review.sources.iter().flat_map(|it| &it.code) {
            for dep in draft.unsigned().cell_deps_iter() {
                self.add_lead(&code.deployment, dep.out_point());
            }
        }
        let outputs = review.outputs.iter_mut().map(|it| &mut it.place);
        self.locate(review.sources.iter_mut().chain(outputs));
        Ok(review)
    }

    /// What a deployment's own cell is, whatever other copies there are.
    pub fn provenance(&self, deployment: &Deployment) -> Result<Provenance> {
        let cell = self.view.chain.live_cell(deployment.out_point())?;
        let mut provenance = self.registry.provenance(deployment);
        provenance.keeping = self.kept_in(cell.filter(|it| deployment.is_held_by(it)))?;
        Ok(provenance)
    }

    /// A node that cannot search, as one with no indexer, leaves a place unchecked.
    pub(crate) fn locate<'p>(&self, places: impl IntoIterator<Item = &'p mut Place>) {
        let mut known = HashMap::new();
        for place in places {
            let Some(code) = &mut place.code else {
                continue;
            };
            let hash = code.deployment.code_hash().clone();
            let keeping = known.entry(hash).or_insert_with(|| {
                let keeping = self.keeping(&code.deployment, std::slice::from_ref(&place.lock));
                keeping.unwrap_or(Keeping::Unchecked)
            });
            code.keeping = keeping.clone();
        }
    }

    /// The safest cell that is found.
    pub(crate) fn keeping(&self, code: &Deployment, users: &[Script]) -> Result<Keeping> {
        let cell = self.find_code(code, users)?;
        let spendable = cell.as_ref().filter(|it| !is_permanent(it));
        let better = spendable.and_then(|it| self.permanent_copy(code, it.data.len()).ok()?);
        self.kept_in(better.or(cell))
    }

    fn kept_in(&self, cell: Option<Cell>) -> Result<Keeping> {
        Ok(match cell {
            None => Keeping::Missing,
            Some(cell) if is_permanent(&cell) => Keeping::Permanent(cell.out_point),
            Some(cell) => Keeping::Spendable {
                owner: self.view.network().address(&cell.output.lock())?,
                owner_lock: self.registry.describe(&cell.output.lock()),
                cell: cell.out_point,
            },
        })
    }

    /// The refusal when no cell with this code is found.
    pub(crate) fn nowhere(&self, code: &Deployment) -> Result<Error> {
        let (name, remedy) = (self.registry.provenance(code).name(), self.remedy(code));
        if code.out_point().is_null() {
            let network = self.view.network();
            return Ok(error!(
                Refused,
                "no deployment of the {name} was found on {network}: {remedy}"
            ));
        }
        let problem = match self.code_status(code)? {
            CodeStatus::Mismatch => "does not have the expected data hash",
            _ => "has been spent, or is not on this chain",
        };
        let cell = out_point_to_text(code.out_point());
        Ok(error!(
            Refused,
            "code cell {cell} of the {name} {problem}, and another cell with the same data hash \
             was not found: {remedy}"
        ))
    }

    /// Code is named by its hash, so any cell with the same bytes brings the funds back.
    pub(crate) fn remedy(&self, code: &Deployment) -> String {
        if code.is_upgradable() {
            return "the lock may have been upgraded, and this release does not know the new code"
                .into();
        }
        let hash = code.data_hash();
        let size = self.registry.releases().find(hash).and_then(Release::size);
        let cost = size.map_or("one CKB for each byte".into(), |size| {
            let cell = plain_output(&permanent_lock(), 0);
            Ckb(min_capacity(&cell, &vec![0; size])).to_string()
        });
        format!(
            "put that code on the chain with {}. It costs {cost}, and anyone can pay for it from \
             any secp256k1 wallet: it needs no key of yours, and every address stays as it is. If \
             you know a live cell whose data hash is {hash:#x}, record it instead with \
             `deployment add --tx-hash HASH --tx-index N`",
            deploy_command(&self.registry.provenance(code))
        )
    }
}

/// The commands that put this very code on a chain for ever.
pub fn deploy_command(code: &Provenance) -> String {
    let (kind, hash) = (code.deployment.kind(), code.deployment.data_hash());
    let (flag, target, folder) = match kind.set() {
        Some(set) => (
            format!(" --set {set}"),
            format!("lock SET={set}"),
            set.to_string(),
        ),
        None => (
            " --lock all-in-one".into(),
            "all-in-one".into(),
            "all-in-one".into(),
        ),
    };
    let is_embedded = LockCode::every_embedded().any(|it| data_hash(&it.binary) == *hash);
    let built = |backend: &str| {
        format!(
            "`make {target} BACKEND={backend}`, then `deploy --permanent --bin \
             build/{backend}/{folder}/sphincsplus_lock`"
        )
    };
    match code.build {
        _ if is_embedded && kind == LockKind::Single(ParamSet::DEFAULT) => {
            "`deploy --permanent`".into()
        }
        _ if is_embedded => format!("`deploy --permanent{flag}`"),
        Build::Released(Standing::Current) => built("tuned"),
        Build::Released(Standing::Reference) => built("ref"),
        Build::Released(_) => {
            "the binary of that earlier release and `deploy --permanent --bin FILE`".into()
        }
        _ => format!("the same binary and `deploy --permanent --bin FILE{flag}`"),
    }
}
