//! Running a signed transaction locally.

use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::{Result, ensure};
use ckb_types::core::TransactionView;

use super::Flight;
use crate::Wallet;
use crate::checks::scripts;

/// A signed transaction that has passed the node's verifier on this machine.
#[derive(Clone, Debug)]
pub struct Verified {
    tx: TransactionView,
    cycles: u64,
}

impl Verified {
    /// The signed transaction.
    pub fn transaction(&self) -> &TransactionView {
        &self.tx
    }

    /// Its size in a block.
    pub fn size(&self) -> usize {
        self.tx.data().serialized_size_in_block()
    }

    /// The cycles of all its scripts.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }
}

impl Wallet<'_> {
    /// Checks a fully signed draft's size and fee, and runs its scripts with the chain's code.
    pub fn verify(&self, draft: &Draft) -> Result<Verified> {
        let tx = draft.finish()?;
        let (size, limit) = (tx.data().serialized_size_in_block(), self.info.max_tx_size);
        ensure!(
            size <= limit,
            Refused,
            "{size} bytes are over the node's limit of {limit}"
        );
        self.fees.check(draft.fee(), size, self.info.min_fee_rate)?;
        let deps = scripts::resolve_deps(tx.cell_deps(), |cell| self.chain.live_cell(cell))?;
        let cycles = scripts::run(
            &tx,
            draft.inputs(),
            &deps,
            draft.facts(),
            self.info.max_cycles,
        )
        .map_err(|cause| cause.about("the transaction fails when it is run locally"))?;
        Ok(Verified { tx, cycles })
    }

    pub(super) fn review(&self, draft: &Draft, verified: &Verified) -> Result<Review> {
        let mut review = self.codes().review_of(draft)?;
        (review.size, review.cycles) = (verified.size(), Some(verified.cycles));
        Ok(review)
    }

    /// Sends a transaction with no record of it, and returns the number of its block.
    ///
    /// This is for a caller that keeps the transaction itself. After an error of kind `Unsettled`
    /// it must send this very transaction again, and never plan another for the same payment.
    pub fn send_unrecorded(&self, verified: &Verified) -> Result<u64> {
        let flight = Flight::launch(self, &verified.tx, Vec::new())?;
        Ok(flight.land()?.block)
    }
}
