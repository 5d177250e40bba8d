//! What the embedded chain asks of a transaction.

use std::collections::HashSet;

use ckb_sphincs_core::asset::dao::{Terms, has_reached};
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::fee::Fees;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_sphincs_wallet::chain::ChainInfo;
use ckb_sphincs_wallet::scripts;
use ckb_types::core::TransactionView;

use super::blocks::Blocks;

pub(super) fn verify(blocks: &Blocks, limits: &ChainInfo, tx: &TransactionView) -> Result<()> {
    let size = tx.data().serialized_size_in_block();
    ensure!(
        size <= limits.max_tx_size,
        Rejected,
        "{size} bytes are too many"
    );
    let (mut seen, mut inputs) = (HashSet::new(), Vec::new());
    for out_point in tx.input_pts_iter() {
        let cell = blocks
            .live
            .get(&out_point)
            .filter(|_| seen.insert(out_point.clone()));
        let name = out_point_to_text(&out_point);
        inputs.push(
            cell.cloned()
                .ok_or_else(|| error!(Rejected, "cell {name} is not live"))?,
        );
    }
    let (facts, earned) = dao_facts(blocks, &inputs)?;
    let outputs: Vec<Cell> = Cell::outputs_of(tx).collect();
    let fee = total(&inputs)
        .saturating_add(earned)
        .checked_sub(total(&outputs));
    let fee = fee.ok_or_else(|| error!(Rejected, "the outputs hold more than the inputs"))?;
    let mut uncapped = Fees::default();
    uncapped.max = u64::MAX;
    uncapped.check(fee, size, limits.min_fee_rate)?;
    let deps = scripts::resolve_deps(tx.cell_deps(), |it| Ok(blocks.live.get(it).cloned()))?;
    scripts::run(tx, &inputs, &deps, &facts, limits.max_cycles).map(drop)
}

/// The blocks of the DAO inputs, and what the claims among them have earned.
fn dao_facts(blocks: &Blocks, inputs: &[Cell]) -> Result<(Facts, u64)> {
    let (mut facts, mut earned) = (Facts::default(), 0);
    for cell in inputs {
        match Asset::of(cell, &facts) {
            Asset::Deposit => {}
            Asset::Withdrawal { deposit_block } => {
                let block = blocks.all.get(deposit_block as usize);
                block.inspect(|block| facts.add_deposit_block(&block.header));
            }
            _ => continue,
        }
        let inclusion = blocks.inclusion(&cell.out_point.tx_hash());
        facts.add_inclusion(inclusion.expect("a live cell is in a block"))?;
        if let Some(terms) = Terms::of(cell, &facts)? {
            let is_due = has_reached(blocks.tip().epoch(), terms.claimable_from);
            ensure!(is_due, Rejected, "a DAO withdrawal is not mature");
            earned += terms.earned;
        }
    }
    Ok((facts, earned))
}
