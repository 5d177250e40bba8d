//! Finding the deployment that a user means.

use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::H256;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::{Codes, KindHint, LockChoice, LockCode};
use crate::cause::Cause;
use crate::chain::TxStatus;

impl Codes<'_> {
    /// The deployment that a cell is said or known to be, once its transaction is committed.
    /// Nothing is tested before it is [recorded](crate::Wallet::record_deployment).
    pub fn deployment_at(
        &self,
        out_point: OutPoint,
        stated_hash: Option<H256>,
        hint: KindHint,
    ) -> Result<Deployment> {
        // ckb-cli returns as soon as it has sent.
        self.wait_while_pending(&out_point.tx_hash())?;
        let cell = self.view.chain.live_cell(&out_point)?;
        let found_hash = cell.map(|cell| data_hash(&cell.data));
        let hash = stated_hash.or(found_hash).unwrap_or_default();
        let mut known = self
            .registry
            .deployments()
            .iter()
            .chain(self.registry.unrecorded());
        let known = known.find(|it| *it.data_hash() == hash).map(|it| it.kind());
        Ok(Deployment::new(hint.kind_or(known)?, hash, out_point))
    }

    fn wait_while_pending(&self, hash: &Byte32) -> Result<()> {
        let mut deadline = self.view.start_waiting();
        while self.view.chain.status(hash)? == TxStatus::Pending {
            self.view.progress("Waiting for the code cell's block");
            ensure!(
                deadline.tick(),
                Unsettled,
                "transaction {hash:#x} is not known to be committed, and still may be"
            );
        }
        Ok(())
    }

    /// A cell that already holds `code` for ever, whether or not it is recorded.
    pub fn permanent_deployment(&self, code: &LockCode) -> Result<Option<Deployment>> {
        let undeployed = code.deployed_at(OutPoint::null());
        let cell = self.permanent_copy(&undeployed, code.binary.len())?;
        Ok(cell.map(|cell| undeployed.at(cell.out_point)))
    }

    /// A cell under `lock` that already holds `code`, whether or not it is recorded.
    pub(crate) fn deployment_under(
        &self,
        lock: &Script,
        code: &LockCode,
    ) -> Result<Option<Deployment>> {
        let undeployed = code.deployed_at(OutPoint::null());
        let size = code.binary.len();
        let cell = self.under(lock, &undeployed, Some(size..size + 1))?;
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
                if let Some(cell) = self.permanent_release(code)? {
                    found.push(code.at(cell.out_point));
                }
            }
        }
        if found.is_empty() {
            return Err(Cause::NoSuchDeployment(self.view.network().clone()).into());
        }
        Ok(found)
    }
}
