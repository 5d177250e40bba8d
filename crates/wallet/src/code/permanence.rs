//! Saying what keeps a lock's code on the chain, and what brings it back.

use std::collections::HashMap;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{Cell, min_capacity, plain_output};
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::provenance::{Keeping, Provenance};
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::releases::Release;
use ckb_sphincs_core::review::{Place, Review};
use ckb_sphincs_core::search::{is_permanent, keeping_of};
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_core::{Error, Result};
use ckb_types::packed::Script;

use super::Codes;
use crate::cause::{Cause, Remedy};

/// The pasts of so many addresses are searched for their code, before it is called missing.
const MAX_USERS: usize = 8;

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
        let mut place = Place::of(lock, self.registry)?;
        self.locate([&mut place]);
        Ok(place)
    }

    /// A draft's review, with what this chain says of each lock's code.
    pub fn review_of(&self, draft: &Draft) -> Result<Review> {
        let mut review = Review::of(draft, self.registry)?;
        review.date(self.view.clock.now().as_secs());
        review.label_tokens(|token| crate::tokens::label_of(self.view, token));
        for code in review.sources.iter().flat_map(|it| &it.code) {
            for dep in draft.unsigned().cell_deps_iter() {
                self.add_lead(&code.deployment, dep.out_point());
            }
        }
        let outputs = review.outputs.iter_mut().map(|it| &mut it.place);
        self.locate(review.sources.iter_mut().chain(outputs));
        // The owner of a new code cell can have an address under that very code.
        for made in &mut review.outputs {
            if let Some(code) = &mut made.place.code
                && code.keeping == Keeping::Missing
                && code.deployment.is_held_by(&made.item.cell)
            {
                code.keeping = self.kept_in(Some(made.item.cell.clone()))?;
            }
        }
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
        let mut by_code = HashMap::<_, (Vec<Script>, Vec<&mut Provenance>)>::new();
        for place in places {
            if let Some(code) = &mut place.code {
                let hash = code.deployment.code_hash().clone();
                let (users, codes) = by_code.entry(hash).or_default();
                if users.len() < MAX_USERS && !users.contains(&place.lock) {
                    users.push(place.lock.clone());
                }
                codes.push(code);
            }
        }
        for (users, codes) in by_code.into_values() {
            let keeping = self.keeping(&codes[0].deployment, &users);
            let keeping = keeping.unwrap_or(Keeping::Unchecked);
            for code in codes {
                code.keeping = keeping.clone();
            }
        }
    }

    /// The safest cell that is found.
    pub(crate) fn keeping(&self, code: &Deployment, users: &[Script]) -> Result<Keeping> {
        let cell = self.find_code(code, users)?;
        // A search that fails leaves the cell that was found, and so errs on the side of warning.
        let better = cell.as_ref().and_then(|it| self.safer_copy(code, it).ok()?);
        self.kept_in(better.or(cell))
    }

    fn kept_in(&self, cell: Option<Cell>) -> Result<Keeping> {
        cell.map_or(Ok(Keeping::Missing), |it| keeping_of(self.registry, &it))
    }

    /// The refusal when no cell with this code is found.
    pub(crate) fn nowhere(&self, code: &Deployment) -> Result<Error> {
        let remedy = self.remedy(code);
        if code.out_point().is_null() {
            let network = self.view.network().clone();
            return Ok(Cause::NeverDeployed { network, remedy }.into());
        }
        let holds_other_code = self.code_status(code)? == CodeStatus::Mismatch;
        Ok(Cause::CodeGone {
            holds_other_code,
            remedy,
        }
        .into())
    }

    pub(crate) fn remedy(&self, code: &Deployment) -> Remedy {
        Remedy::of(code, self.registry)
    }
}

impl Remedy {
    pub(super) fn of(code: &Deployment, registry: &Registry) -> Self {
        let release = registry.releases().find(code.data_hash());
        let cell = plain_output(&permanent_lock(), 0);
        let cost = |size| Ckb(min_capacity(&cell, &vec![0; size]));
        Self {
            code: Box::new(registry.provenance(code)),
            cost: release.and_then(Release::size).map(cost),
        }
    }
}
