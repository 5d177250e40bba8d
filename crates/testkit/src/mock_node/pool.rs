//! The mock node's pool, with a real node's rules for conflicts.

use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellOutput, OutPoint};
use serde_json::{Value, json};

use super::{Fault, State};
use crate::ChainExt;

pub const REPLACEMENT_RATE: u64 = 1500;

impl State {
    pub fn offer(&mut self, tx: TransactionView) -> Result<Value, Fault> {
        self.offered.push(tx.hash());
        if let Some(fewer) = self.offers_to_lose.checked_sub(1) {
            self.offers_to_lose = fewer;
            return Err(Fault::Close);
        }
        if self.pool.contains(&tx) {
            return Err(Fault::Error(
                -1107,
                "PoolRejectedDuplicatedTransaction".into(),
            ));
        }
        (self.chain.clone().submit(&tx)).map_err(|error| Fault::Error(-302, error.to_string()))?;
        let conflicts = |old: &TransactionView| {
            old.input_pts_iter()
                .any(|a| tx.input_pts_iter().any(|b| a == b))
        };
        if let Some(old) = self.pool.iter().find(|old| conflicts(old)) {
            if self.never_replaces {
                return Err(Fault::Error(-301, "Dead(OutPoint)".into()));
            }
            if self.fee(&tx) < self.least_fee(old, &tx) {
                return Err(Fault::Error(-1111, "PoolRejectedRBF".into()));
            }
        }
        for replaced in self.pool.extract_if(.., |old| conflicts(old)) {
            self.dropped.insert(replaced.hash(), "RBFRejected".into());
        }
        let hash = H256::from(tx.hash());
        match self.paused {
            true => self.pool.push(tx),
            false => self.commit(&tx),
        }
        Ok(json!(hash))
    }

    pub fn commit(&mut self, tx: &TransactionView) {
        let cells = self.inputs(tx).into_iter().chain(tx.outputs());
        self.history
            .push((tx.hash(), cells.map(|it| it.lock()).collect()));
        self.chain.submit(tx).unwrap();
    }

    pub(super) fn is_taken(&self, cell: &OutPoint) -> bool {
        let mut inputs = self.pool.iter().flat_map(TransactionView::input_pts_iter);
        inputs.any(|input| input == *cell)
    }

    pub(super) fn least_fee(&self, old: &TransactionView, new: &TransactionView) -> u64 {
        self.fee(old) + new.data().serialized_size_in_block() as u64 * REPLACEMENT_RATE / 1000
    }

    fn fee(&self, tx: &TransactionView) -> u64 {
        let held: u64 = self
            .inputs(tx)
            .iter()
            .map(|it| u64::from(it.capacity()))
            .sum();
        held.saturating_sub(tx.outputs_capacity().unwrap().as_u64())
    }

    fn inputs(&self, tx: &TransactionView) -> Vec<CellOutput> {
        let cells = (tx.input_pts_iter()).filter_map(|it| self.chain.live_cell(&it).unwrap());
        cells.map(|cell| cell.output).collect()
    }
}
