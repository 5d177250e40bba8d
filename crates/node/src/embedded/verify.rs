//! What the embedded chain asks of a transaction.

use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::asset::dao::Terms;
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::since::{Since, median_time};
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::scripts;
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use super::blocks::Blocks;
use super::pool::TxPool;

/// A transaction, with the cells that it needs.
pub(super) struct Resolved<'t> {
    tx: &'t TransactionView,
    inputs: Vec<Cell>,
    deps: Vec<Cell>,
}

pub(super) struct Cost {
    pub fee: u64,
    pub cycles: u64,
}

#[derive(Clone, Default)]
pub(super) struct Verifier {
    /// The cycles of those whose scripts have passed and see no block, by their hash with witnesses.
    passed: HashMap<Byte32, u64>,
}

impl Verifier {
    /// Finds the cells in the blocks or among the pool's outputs, though the pool may spend them.
    pub fn resolve<'t>(
        tx: &'t TransactionView,
        blocks: &Blocks,
        pool: &TxPool,
    ) -> Result<Resolved<'t>> {
        let find = |cell: &OutPoint| blocks.live.get(cell).cloned().or_else(|| pool.output(cell));
        let mut seen = HashSet::new();
        let mut inputs = Vec::new();
        for out_point in tx.input_pts_iter() {
            let name = out_point_to_text(&out_point);
            let cell = find(&out_point).filter(|_| seen.insert(out_point));
            inputs.push(cell.ok_or_else(|| error!(Rejected, "cell {name} is not live"))?);
        }
        let deps = scripts::resolve_deps(tx.cell_deps(), |it| Ok(find(it)))?;
        for hash in tx.header_deps_iter() {
            let is_known = blocks.has_header(&hash);
            ensure!(is_known, Rejected, "block {hash:#x} is not on the chain");
        }
        Ok(Resolved { tx, inputs, deps })
    }

    pub fn verify(&mut self, resolved: &Resolved, blocks: &Blocks) -> Result<Cost> {
        let Resolved { tx, inputs, deps } = resolved;
        let limits = super::info();
        let size = tx.data().serialized_size_in_block();
        ensure!(
            size <= limits.max_tx_size,
            Rejected,
            "{size} bytes are too many"
        );

        check_time_locks(tx, blocks)?;
        let (mut facts, earned) = dao_facts(blocks, inputs)?;
        for hash in tx.header_deps_iter() {
            let block = blocks.all.iter().find(|it| it.header.hash() == hash);
            block.inspect(|it| facts.add_deposit_block(&it.header));
        }
        let outputs: Vec<Cell> = Cell::outputs_of(tx).collect();
        let held = total(inputs).saturating_add(earned);
        let fee = held.checked_sub(total(&outputs));
        let fee = fee.ok_or_else(|| error!(Rejected, "the outputs hold more than the inputs"))?;
        let mut uncapped = Fees::default();
        uncapped.max = u64::MAX;
        uncapped.check(fee, size, limits.min_fee_rate)?;

        let cycles = match self.passed.get(&tx.witness_hash()) {
            Some(cycles) => *cycles,
            None => scripts::run(tx, inputs, deps, &facts, limits.max_cycles)?,
        };
        if tx.header_deps().is_empty() {
            self.passed.insert(tx.witness_hash(), cycles);
        }
        Ok(Cost { fee, cycles })
    }
}

fn check_time_locks(tx: &TransactionView, blocks: &Blocks) -> Result<()> {
    for input in tx.inputs() {
        let mut since = Since(input.since().into());
        if since.0 == 0 {
            continue;
        }
        ensure!(since.is_valid(), Rejected, "an input's since is invalid");
        if since.is_relative() {
            let made = blocks.find(&input.previous_output().tx_hash());
            let (_, block) = made.ok_or_else(|| error!(Rejected, "an input is not mature"))?;
            since = since.counted_from(&blocks.all[block as usize].header);
        }
        let now = median_time(blocks.all.iter().rev().map(|block| &block.header));
        let is_due = since.is_reached(blocks.tip(), now);
        ensure!(is_due, Rejected, "an input is not mature");
    }
    Ok(())
}

/// The blocks of the DAO inputs, and what the claims among them have earned.
fn dao_facts(blocks: &Blocks, inputs: &[Cell]) -> Result<(Facts, u64)> {
    let mut facts = Facts::default();
    let mut earned = 0;
    for cell in inputs {
        match Asset::of(cell, &facts) {
            Asset::Deposit => {}
            Asset::Withdrawal { deposit_block } => {
                if let Some(block) = blocks.all.get(deposit_block as usize) {
                    facts.add_deposit_block(&block.header);
                }
            }
            _ => continue,
        }
        let inclusion = blocks.inclusion(&cell.out_point.tx_hash());
        let inclusion = inclusion.ok_or_else(|| error!(Rejected, "a DAO cell is in no block"))?;
        facts.add_inclusion(inclusion)?;
        if let Some(terms) = Terms::of(cell, &facts)? {
            earned += terms.earned;
        }
    }
    Ok((facts, earned))
}
