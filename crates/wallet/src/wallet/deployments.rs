//! Keeping and dropping the records of code cells.

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::packed::OutPoint;

use super::Wallet;
use crate::cause::Cause;
use crate::checks;
use crate::code::deployments;

impl Wallet<'_> {
    /// Fails unless a deployment's own cell is live, holds a released build, and passes a
    /// rehearsal. With `permanent`, it also fails for a cell that someone can spend, and on mainnet
    /// always for code that a secp256k1 key could take away.
    pub fn verify_deployment(&self, deployment: &Deployment, permanent: bool) -> Result<()> {
        checks::verify_deployment(self.codes(), deployment, permanent)
    }

    /// Writes a deployment to the store, once it has passed a rehearsal. Returns
    /// where the record is.
    pub fn record_deployment(&self, deployment: &Deployment) -> Result<String> {
        let cell = checks::test_deployment(self.codes(), deployment)?;
        if Deployment::existing(self.network()).as_ref() == Some(deployment) {
            return Ok("the tool itself".into());
        }
        let is_safe = self.codes().is_safe(&cell);
        deployments::save(&*self.store, self.network(), deployment, is_safe)
    }

    /// Records a deployment, and uses it from now on.
    pub fn add_deployment(&mut self, deployment: Deployment) -> Result<()> {
        self.record_deployment(&deployment)?;
        self.registry.insert(deployment);
        for cell in self.store.safe_cells(self.network())? {
            self.registry.mark_safe(&cell);
        }
        Ok(())
    }

    /// Drops the record of a released lock's cell that has been [reclaimed](crate::orders::Reclaim),
    /// so that no address is given on the strength of it. Other code is known only by its record.
    pub fn forget_code_cell(&mut self, cell: &OutPoint) -> Result<()> {
        let is_meant = |it: &Deployment| it.out_point() == cell;
        let mut recorded = self.registry.deployments().iter();
        if recorded.any(|it| is_meant(it) && self.registry.is_built_in(it)) {
            self.remove_deployments(is_meant, false)?;
        }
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
