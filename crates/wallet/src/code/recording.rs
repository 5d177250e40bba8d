//! Testing a code cell, and keeping or dropping its record.

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::provenance::{Build, Keeping};
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::H256;
use ckb_types::packed::OutPoint;

use super::{CodeStatus, KindHint, LockCode};
use crate::chain::TxStatus;
use crate::payment::Flight;
use crate::{LockChoice, Wallet, records};

impl Wallet<'_> {
    /// The deployment that a cell is said or known to be, once its transaction is committed.
    /// Nothing is tested before it is [recorded](Self::record_deployment).
    pub fn deployment_at(
        &self,
        out_point: OutPoint,
        stated_hash: Option<H256>,
        hint: KindHint,
    ) -> Result<Deployment> {
        // ckb-cli returns as soon as it has sent.
        if self.chain.status(&out_point.tx_hash())? == TxStatus::Pending {
            self.progress("Waiting for the code cell's block");
            Flight::watch(self, out_point.tx_hash()).land()?;
        }
        let cell = self.chain.live_cell(&out_point)?;
        let found_hash = cell.map(|cell| data_hash(&cell.data));
        let hash = stated_hash.or(found_hash).unwrap_or_default();
        let mut known = (self.registry.deployments().iter()).chain(self.registry.unrecorded());
        let known = known.find(|it| *it.data_hash() == hash).map(|it| it.kind());
        Ok(Deployment::new(hint.kind_or(known)?, hash, out_point))
    }

    /// A cell that already holds `code` for ever, whether or not it is recorded.
    pub fn permanent_deployment(&self, code: &LockCode) -> Result<Option<Deployment>> {
        let undeployed = code.deployed_at(OutPoint::null());
        let cell = self.permanent_copy(&undeployed, code.binary.len())?;
        Ok(cell.map(|cell| undeployed.at(cell.out_point)))
    }

    /// The recorded deployments of one lock, or with a code hash that starts so, or all of them.
    /// If none is recorded, the released ones that are on the chain for ever.
    pub fn deployments_of(&self, hint: KindHint, start: Option<&str>) -> Result<Vec<Deployment>> {
        let choice = LockChoice {
            lock: hint.lock,
            deployment: start.map(Into::into),
        };
        let fits = |it: &&Deployment| {
            choice.allows(it) && (hint.set.is_none() || it.kind().set() == hint.set)
        };
        let recorded = self.registry.deployments().iter().filter(fits);
        let mut found = Vec::from_iter(recorded.cloned());
        if found.iter().all(Deployment::is_existing) {
            for code in self.registry.unrecorded().filter(fits) {
                if let Keeping::Permanent(cell) = self.keeping(code, &[])? {
                    found.push(code.at(cell));
                }
            }
        }
        let network = self.network();
        ensure!(
            !found.is_empty(),
            Refused,
            "no such deployment is recorded, or permanent on {network}: name its cell with --tx-hash"
        );
        Ok(found)
    }

    /// Fails unless a deployment's own cell is live, holds its code, and passes a rehearsal with a
    /// throwaway key.
    pub fn test_deployment(&self, deployment: &Deployment) -> Result<()> {
        let name = out_point_to_text(deployment.out_point());
        let cell = self
            .chain
            .live_cell(deployment.out_point())?
            .ok_or_else(|| {
                error!(
                    Refused,
                    "cell {name} is spent, not committed yet, or on another chain"
                )
            })?;
        ensure!(
            deployment.is_held_by(&cell),
            Refused,
            "cell {name} does not have the expected data hash"
        );
        self.progress("Rehearsing the code");
        self.probe(deployment, cell)
    }

    /// The same, and fails for a build that is not released, which a rehearsal cannot vouch for.
    /// With `permanent`, it also fails for a cell that someone can spend.
    pub fn verify_deployment(&self, deployment: &Deployment, permanent: bool) -> Result<()> {
        self.test_deployment(deployment)?;
        ensure!(
            self.registry.provenance(deployment).build != Build::Unreleased,
            Verification,
            "no released lock has the data hash {:#x}. The code passes a rehearsal, but so would \
             a lock with a back door",
            deployment.data_hash()
        );
        let is_kept = !permanent || self.code_status(deployment)? == CodeStatus::Permanent;
        ensure!(is_kept, Verification, "the code cell is not permanent");
        Ok(())
    }

    /// Writes a deployment to the store, once it has been [tested](Self::test_deployment). Returns
    /// where the record is.
    pub fn record_deployment(&self, deployment: &Deployment) -> Result<String> {
        self.test_deployment(deployment)?;
        if Deployment::existing(self.network()).as_ref() == Some(deployment) {
            return Ok("the tool itself".into());
        }
        records::save(&*self.store, self.network(), deployment)
    }

    /// Records a deployment, and uses it from now on.
    pub fn add_deployment(&mut self, deployment: Deployment) -> Result<()> {
        self.record_deployment(&deployment)?;
        self.registry.insert(deployment);
        Ok(())
    }

    /// Removes the records that `is_meant` picks, and returns them. The cells are not touched.
    ///
    /// Only its record tells the wallet of code that is not released. Without one, funds under it
    /// are not seen and a payment from there could be repeated, so the last one needs `force`.
    pub fn remove_deployments(
        &mut self,
        is_meant: impl Fn(&Deployment) -> bool,
        force: bool,
    ) -> Result<Vec<Deployment>> {
        let built_in = Deployment::existing(self.network());
        let recorded = self.registry.deployments().iter().cloned();
        let recorded = recorded.filter(|it| Some(it) != built_in.as_ref());
        let (meant, kept): (Vec<_>, Vec<_>) = recorded.partition(is_meant);
        ensure!(
            !meant.is_empty(),
            Input,
            "no record fits: see `deployment list`"
        );
        ensure!(
            meant
                .iter()
                .all(|it| it.data_hash() == meant[0].data_hash()),
            Input,
            "records of different code fit: give more of the code hash"
        );
        let code = self.registry.provenance(&meant[0]);
        let is_last = kept.iter().all(|it| it.data_hash() != meant[0].data_hash());
        ensure!(
            force || !is_last || self.registry.is_built_in(&meant[0]),
            Refused,
            "this is the last record of {}. Without it the tool sees no funds under that code, \
             and could repeat an unsettled payment from there: pass --force to remove it",
            code.name()
        );
        for deployment in &meant {
            records::remove(&*self.store, self.network(), deployment)?;
            self.registry.remove(deployment);
        }
        Ok(meant)
    }
}
