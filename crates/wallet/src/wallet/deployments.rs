//! Keeping and dropping the records of code cells.

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::{Result, ensure};

use super::Wallet;
use crate::cause::Cause;
use crate::checks;
use crate::code::deployments;

impl Wallet<'_> {
    /// Fails unless a deployment's own cell is live, holds a released build, and passes a
    /// rehearsal. With `permanent`, it also fails for a cell that someone can spend.
    pub fn verify_deployment(&self, deployment: &Deployment, permanent: bool) -> Result<()> {
        checks::verify_deployment(self.codes(), deployment, permanent)
    }

    /// Writes a deployment to the store, once it has passed a rehearsal. Returns
    /// where the record is.
    pub fn record_deployment(&self, deployment: &Deployment) -> Result<String> {
        checks::test_deployment(self.codes(), deployment)?;
        if Deployment::existing(self.network()).as_ref() == Some(deployment) {
            return Ok("the tool itself".into());
        }
        deployments::save(&*self.store, self.network(), deployment)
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
        if meant.is_empty() {
            return Err(Cause::NoSuchRecord.into());
        }
        ensure!(
            meant
                .iter()
                .all(|it| it.data_hash() == meant[0].data_hash()),
            Input,
            "records of different code fit: give more of the code hash"
        );
        let code = self.registry.provenance(&meant[0]);
        let is_last = kept.iter().all(|it| it.data_hash() != meant[0].data_hash());
        if is_last && !force && !self.registry.is_built_in(&meant[0]) {
            return Err(Cause::LastRecord(code).into());
        }
        for deployment in &meant {
            deployments::remove(&*self.store, self.network(), deployment)?;
            self.registry.remove(deployment);
        }
        Ok(meant)
    }
}
