//! One transaction, from its first send to its block.

use std::collections::HashSet;

use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use crate::Wallet;
use crate::chain::{Admission, CellState, TxStatus};

const MAX_RESENDS: u32 = 2;
const RERUN: &str = "run the same command again to find out, which never pays twice";

/// A transaction that may be on its way into a block.
pub(crate) struct Flight<'w> {
    wallet: &'w Wallet<'w>,
    hash: Byte32,
    /// Earlier attempts at the same payment. They share an input with this one, and any of them
    /// may be the one that commits.
    rivals: Vec<Byte32>,
    delivery: Delivery,
    /// The copies to send if the node turns out not to have it.
    spare_copies: Vec<TransactionView>,
}

/// What is known of whether the node has the transaction.
enum Delivery {
    Taken,
    /// The send got no answer, or none that counts.
    InDoubt(Error),
    /// The node refused the first send, so no copy is anywhere.
    Refused(Error),
    /// The node refused it for a conflict, and may yet take it back.
    Contested(Error),
}

impl Delivery {
    fn trouble(&self) -> Option<&Error> {
        match self {
            Self::Taken => None,
            Self::InDoubt(error) | Self::Refused(error) | Self::Contested(error) => Some(error),
        }
    }
}

/// The attempt that was committed.
pub(crate) struct Landing {
    pub hash: Byte32,
    pub block: u64,
}

impl<'w> Flight<'w> {
    /// Follows a transaction that someone else has sent.
    pub fn watch(wallet: &'w Wallet<'w>, hash: Byte32) -> Self {
        Self {
            wallet,
            hash,
            rivals: Vec::new(),
            delivery: Delivery::Taken,
            spare_copies: Vec::new(),
        }
    }

    /// Follows whichever of several attempts gets furthest.
    pub fn among(self, rivals: Vec<Byte32>) -> Self {
        Self { rivals, ..self }
    }

    /// Sends `tx`, unless it is already on its way. An error means that nothing was sent now.
    pub fn launch(
        wallet: &'w Wallet<'w>,
        tx: &TransactionView,
        rivals: Vec<Byte32>,
    ) -> Result<Self> {
        let mut flight = Self {
            rivals,
            ..Self::watch(wallet, tx.hash())
        };
        let taken = flight.taken_inputs(tx)?;
        if !taken.is_empty() {
            // Only an earlier attempt may be pushed out of the pool, and never another payment.
            let replaced: HashSet<_> = match flight.look()? {
                (_, TxStatus::Committed(_)) => return Ok(flight),
                (hash, TxStatus::Pending) if hash == flight.hash => return Ok(flight),
                (hash, TxStatus::Pending) => {
                    wallet.view().transaction(&hash)?.input_pts_iter().collect()
                }
                _ => HashSet::new(),
            };
            if let Some((cell, state)) = taken.iter().find(|it| !replaced.contains(&it.0)) {
                return Err(flight.blocked_by(cell, *state));
            }
        }
        wallet.view().ensure_current()?;
        flight.spare_copies = vec![tx.clone(); MAX_RESENDS as usize];
        flight.delivery = match wallet.chain.send(tx) {
            Ok(Admission::Taken) => Delivery::Taken,
            Ok(Admission::Refused(error)) => Delivery::Refused(error),
            Ok(Admission::Contested(error)) => Delivery::Contested(error),
            Err(error) => Delivery::InDoubt(error),
        };
        if let (false, Some(error)) = (taken.is_empty(), flight.delivery.trouble()) {
            wallet.view().progress(&format!(
                "Waiting for the earlier attempt, which may not be replaced ({error})"
            ));
        }
        Ok(flight)
    }

    /// Waits for the block. Any error but `Unsettled` means that this transaction never commits.
    pub fn land(mut self) -> Result<Landing> {
        let landing = self.wait(false)?;
        Ok(landing.expect("only a block ends this wait"))
    }

    /// Waits only until the node has this transaction or a rival. Errors mean the same.
    pub fn hand_over(&mut self) -> Result<()> {
        if matches!(self.delivery, Delivery::Taken) {
            return Ok(());
        }
        if self.wait(true)?.is_some() {
            self.delivery = Delivery::Taken;
        }
        Ok(())
    }

    /// The transactions of which one is to commit, this one last.
    pub fn attempts(&self) -> Vec<Byte32> {
        let rivals = self.rivals.iter().filter(|it| **it != self.hash);
        rivals.chain([&self.hash]).cloned().collect()
    }

    fn wait(&mut self, is_pool_enough: bool) -> Result<Option<Landing>> {
        let mut patience = self.wallet.view().start_waiting();
        loop {
            let seen = self.look();
            let is_pooled = matches!(seen, Ok((_, TxStatus::Pending)));
            let trouble = match seen {
                Ok((hash, TxStatus::Committed(block))) => return Ok(Some(Landing { hash, block })),
                Ok((hash, TxStatus::Pending)) if hash != self.hash => None,
                Ok((_, TxStatus::Pending)) => {
                    self.delivery = Delivery::Taken;
                    None
                }
                Ok((_, status)) => self.when_missing(status).map(|()| None)?,
                Err(error) => Some(error),
            };
            if is_pooled && is_pool_enough {
                return Ok(None);
            }
            if !patience.tick() {
                return Err(self.timed_out(trouble));
            }
        }
    }

    /// The attempt that has got furthest. The node also refuses a transaction that it has
    /// committed, so even a refusal is looked up.
    fn look(&self) -> Result<(Byte32, TxStatus)> {
        let own = (self.hash.clone(), self.wallet.chain.status(&self.hash)?);
        match own.1 {
            TxStatus::Committed(_) | TxStatus::Pending => Ok(own),
            _ => Ok(self.rival_status()?.unwrap_or(own)),
        }
    }

    /// A rival that is committed or in the pool. They conflict, so there is at most one.
    fn rival_status(&self) -> Result<Option<(Byte32, TxStatus)>> {
        for hash in &self.rivals {
            let status = self.wallet.chain.status(hash)?;
            if matches!(status, TxStatus::Committed(_) | TxStatus::Pending) {
                return Ok(Some((hash.clone(), status)));
            }
        }
        Ok(None)
    }

    /// No attempt is in the pool or in a block.
    fn when_missing(&mut self, status: TxStatus) -> Result<()> {
        let hash = &self.hash;
        match (&self.delivery, status) {
            (Delivery::Refused(error), _) => Err(error.clone()),
            (Delivery::Contested(error), _) => Err(error!(
                Unsettled,
                "{error}. A node can take such a transaction back, so {hash:#x} still may commit: \
                 {RERUN}"
            )),
            (Delivery::Taken, TxStatus::Rejected(reason)) => Err(error!(
                Unsettled,
                "the node dropped transaction {hash:#x} ({reason}), but its peers may have it: \
                 {RERUN}"
            )),
            _ => {
                self.resend();
                Ok(())
            }
        }
    }

    fn resend(&mut self) {
        let is_free = |tx| self.taken_inputs(tx).is_ok_and(|it| it.is_empty());
        if !self.spare_copies.last().is_some_and(is_free) {
            return;
        }
        let sent = self
            .spare_copies
            .pop()
            .map(|tx| self.wallet.chain.send(&tx));
        self.delivery = match sent {
            // Only the first send's refusal is final: a later one can be about the first copy.
            Some(Ok(Admission::Refused(error) | Admission::Contested(error)) | Err(error)) => {
                Delivery::InDoubt(error)
            }
            _ => Delivery::Taken,
        };
    }

    fn taken_inputs(&self, tx: &TransactionView) -> Result<Vec<(OutPoint, CellState)>> {
        let inputs: Vec<_> = tx.input_pts_iter().collect();
        let states = self.wallet.chain.cell_states(&inputs)?;
        let inputs = inputs.into_iter().zip(states);
        Ok(inputs.filter(|it| it.1 != CellState::Live).collect())
    }

    fn blocked_by(&self, cell: &OutPoint, state: CellState) -> Error {
        let cell = out_point_to_text(cell);
        match state {
            CellState::SpentInPool => error!(
                Refused,
                "another transaction spends cell {cell}: nothing was sent"
            ),
            // Behind a balancer, one node can know of the spend and the next not of its maker.
            _ => error!(
                Refused,
                "cell {cell} is spent, and the node does not know transaction {:#x}: nothing was \
                 sent now. If it was sent before, look it up in an explorer before you pay anew",
                self.hash
            ),
        }
    }

    fn timed_out(&self, trouble: Option<Error>) -> Error {
        let cause = trouble.as_ref().or(self.delivery.trouble());
        let cause = cause.map_or(String::new(), |error| format!(" ({error})"));
        error!(
            Unsettled,
            "transaction {:#x} is not known to be committed{cause}, and still may be: {RERUN}",
            self.hash
        )
    }
}
