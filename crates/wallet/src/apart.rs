//! Payments whose signers are elsewhere, through transaction files.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::{Result, ensure};

use crate::Wallet;
use crate::chain::TxStatus;
use crate::checks::Destinations;
use crate::payment::{Payment, Signed};

impl Wallet<'_> {
    /// A draft with the proofs that a signer needs who has no node.
    pub fn export(&self, draft: Draft) -> Result<TxFile> {
        let mut parents = Vec::new();
        self.view().verify_inputs(draft.relied_on(), |parent| {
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
            let kept = crate::payment::keep_memos(self, &file.draft);
            kept.map_err(|it| {
                it.about("the transaction is committed, but its memos are not kept")
            })?;
            return Ok(self.adopt_committed(tx.hash().into(), block));
        }
        for hash in self.attempts_beside(&tx.hash())? {
            if let TxStatus::Committed(block) = self.chain.status(&hash)? {
                return Ok(self.adopt_committed(hash.into(), block));
            }
        }
        let inputs = file.draft.inputs();
        let mut checker = Destinations::new(self.codes(), allow_unknown_lock);
        for lock in tx.outputs().into_iter().map(|output| output.lock()) {
            // This very transaction shows that the lock of its inputs can be spent.
            if inputs.iter().all(|cell| cell.output.lock() != lock) {
                checker.check(lock)?;
            }
        }
        self.view().verify_inputs(inputs, |_| ())?;
        Ok(self.adopt(file.draft))
    }
}
