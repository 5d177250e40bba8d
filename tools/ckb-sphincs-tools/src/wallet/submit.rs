//! Running a signed transaction locally, sending it, and finding out what became of it.

use std::time::{Duration, Instant};

use ckb_types::core::TransactionView;
use ckb_types::packed::Byte32;

use super::Wallet;
use crate::chain::{CellState, TxStatus, vm};
use crate::error::{ensure, error};
use crate::text::{out_point_to_text, to_hex};
use crate::tx::Draft;
use crate::{ErrorKind, Result};

const MAX_SENDS: u32 = 3;

/// A signed transaction that has passed the node's verifier on this machine.
#[derive(Clone, Debug)]
pub struct Checked {
    tx: TransactionView,
    cycles: u64,
}

impl Checked {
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
    pub fn check(&self, draft: &Draft) -> Result<Checked> {
        let tx = draft.finish()?;
        let (size, limit) = (tx.data().serialized_size_in_block(), self.info.max_tx_size);
        ensure!(
            size <= limit,
            Refused,
            "{size} bytes are over the node's limit of {limit}"
        );
        self.fees.check(draft.fee(), size, self.info.min_fee_rate)?;
        let deps = vm::resolve_deps(tx.cell_deps(), |cell| self.chain.live_cell(cell))?;
        let cycles = vm::run(&tx, draft.inputs(), &deps, self.info.max_cycles)
            .map_err(|cause| cause.about("the transaction fails when it is run locally"))?;
        Ok(Checked { tx, cycles })
    }

    /// Sends a transaction and returns the number of its block once it is committed.
    ///
    /// It sends nothing if the pool is spending an input, and can safely be called again. After
    /// an error of kind [`Unsettled`](ErrorKind::Unsettled) the transaction may still commit,
    /// whatever error a later call gives.
    pub fn submit(&self, checked: &Checked) -> Result<u64> {
        let hash = checked.tx.hash();
        let Some((cell, state)) = self.taken_input(&checked.tx)? else {
            return self.follow(&hash, Some(&checked.tx));
        };
        match self.chain.status(&hash)? {
            TxStatus::Committed(_) | TxStatus::Pending => self.follow(&hash, None),
            _ if state == CellState::SpentInPool => Err(error!(
                Refused,
                "another transaction spends cell {cell}: nothing was sent"
            )),
            // Behind a balancer, one node can know of the spend and the next not of its maker.
            _ => Err(error!(
                Refused,
                "cell {cell} is spent, and the node does not know transaction {}: nothing was \
                 sent now. If it was sent before, look it up in an explorer before you pay anew",
                to_hex(hash.raw_data())
            )),
        }
    }

    /// Waits for a transaction's block. With `to_send`, sends it first, and again if it is lost.
    pub(crate) fn follow(&self, hash: &Byte32, to_send: Option<&TransactionView>) -> Result<u64> {
        let name = to_hex(hash.raw_data());
        let mut clock = Clock::start(self.patience);
        let mut failure = to_send.and_then(|tx| self.chain.send(tx).err());
        // Only the first send's refusal is final: a later one can be about the first copy.
        let refusal = failure
            .clone()
            .filter(|it| it.kind() == ErrorKind::Rejected);
        let mut sends = 1;
        loop {
            match (self.chain.status(hash), &refusal) {
                (Ok(TxStatus::Committed(block)), _) => return Ok(block),
                (Ok(TxStatus::Pending), _) => failure = None,
                // The node also refuses a transaction that it has committed, hence the look-up.
                (Ok(_), Some(refusal)) => return Err(refusal.clone()),
                (Ok(TxStatus::Rejected(reason)), None) if failure.is_none() => {
                    return Err(error!(
                        Unsettled,
                        "the node dropped transaction {name} ({reason}), but its peers may have \
                         it: run the same command again, which never pays twice"
                    ));
                }
                (Ok(_), None) => {
                    let resend = to_send.filter(|_| sends < MAX_SENDS);
                    if let Some(tx) = resend.filter(|tx| matches!(self.taken_input(tx), Ok(None))) {
                        sends += 1;
                        failure = self.chain.send(tx).err();
                    }
                }
                (Err(error), _) => failure = Some(error),
            }
            if !clock.tick() {
                let cause = failure.map_or(String::new(), |error| format!(" ({error})"));
                return Err(error!(
                    Unsettled,
                    "transaction {name} is not known to be committed{cause}, and still may be: \
                     run the same command again to find out, which never pays twice"
                ));
            }
        }
    }

    fn taken_input(&self, tx: &TransactionView) -> Result<Option<(String, CellState)>> {
        let inputs: Vec<_> = tx.input_pts_iter().collect();
        let states = self.chain.cell_states(&inputs)?;
        let taken = inputs
            .iter()
            .zip(states)
            .find(|(_, state)| *state != CellState::Live);
        Ok(taken.map(|(out_point, state)| (out_point_to_text(out_point), state)))
    }
}

/// Paces a polling loop, quickly at first, until the patience is used up.
pub(super) struct Clock {
    start: Instant,
    patience: Duration,
    pause: Duration,
}

impl Clock {
    pub fn start(patience: Duration) -> Self {
        Self {
            start: Instant::now(),
            patience,
            pause: Duration::from_millis(50),
        }
    }

    /// Sleeps and returns true, unless the time is up.
    pub fn tick(&mut self) -> bool {
        let left = self.patience.saturating_sub(self.start.elapsed());
        std::thread::sleep(self.pause.min(left));
        self.pause = (self.pause * 3 / 2).min(Duration::from_secs(2));
        !left.is_zero()
    }
}
