//! Payments whose signers are elsewhere: k-of-n addresses, and transaction files.

use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::{Result, ensure};

use crate::chain::TxStatus;
use crate::holder::choose;
use crate::payment::{Payment, Signed};
use crate::{LockChoice, Wallet};

impl Wallet<'_> {
    /// Makes a k-of-n address under the all-in-one lock, once that has passed a rehearsal. Code
    /// that can be upgraded is used only if `choice` names it.
    pub fn new_multisig(
        &self,
        config: Config,
        choice: &LockChoice,
    ) -> Result<(Multisig, Deployment)> {
        let mut fitting = self.registry.distinct();
        fitting.retain(|it| it.kind() == LockKind::AllInOne && choice.allows(it));
        let deployment = choose(&self.registry, fitting, "a multisig")?;
        ensure!(
            choice.deployment.is_some() || !deployment.is_upgradable(),
            Input,
            "the only all-in-one lock here is {}: name it with --deployment to use it, or deploy \
             another",
            deployment.origin()
        );
        let multisig = Multisig {
            network: self.network().clone(),
            lock: self.rehearse_shared(&config, &deployment)?.lock,
            config,
        };
        Ok((multisig, deployment))
    }

    /// A draft with the proofs that a signer needs who has no node.
    pub fn export(&self, draft: Draft) -> Result<TxFile> {
        let mut parents = Vec::new();
        self.prove(draft.relied_on(), |parent| {
            parents.push(parent.data().raw())
        })?;
        Ok(TxFile {
            network: self.network().clone(),
            draft,
            parents,
        })
    }

    /// A signed file as a payment, once its inputs and destinations have passed this chain's
    /// checks. To settle it after an error of kind `Unsettled`, import the same file again.
    pub fn import(&self, file: TxFile, allow_unknown_lock: bool) -> Result<Payment<'_, Signed>> {
        let (tx, theirs, ours) = (file.draft.finish()?, &file.network, self.network());
        ensure!(
            theirs == ours,
            Refused,
            "the file is for {theirs}, and the node is on {ours}"
        );
        file.check_locks(&self.registry)?;
        if let TxStatus::Committed(block) = self.chain.status(&tx.hash())? {
            return Ok(self.adopt_committed(tx.hash().into(), block));
        }
        let inputs = file.draft.inputs();
        for lock in tx.outputs().into_iter().map(|output| output.lock()) {
            // This very transaction shows that the lock of its inputs can be spent.
            if inputs.iter().all(|cell| cell.output.lock() != lock) {
                self.destination(lock, allow_unknown_lock)?;
            }
        }
        self.prove(inputs, |_| ())?;
        Ok(self.adopt(file.draft))
    }
}
