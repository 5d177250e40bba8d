//! What the chain says about cells in the Nervos DAO.

use std::collections::BTreeSet;

use ckb_sphincs_core::asset::dao::Terms;
use ckb_sphincs_core::asset::{Asset, Facts};
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::{Error, ErrorKind, Result};

use crate::Wallet;

impl Wallet<'_> {
    /// The blocks that the DAO cells among `cells` come from, each with its proof.
    pub(crate) fn dao_facts(&self, cells: &[Cell]) -> Result<Facts> {
        let (mut facts, mut deposit_blocks) = (Facts::default(), BTreeSet::new());
        for cell in cells {
            match Asset::of(cell, &facts) {
                Asset::Deposit => {}
                Asset::Withdrawal { deposit_block } => drop(deposit_blocks.insert(deposit_block)),
                _ => continue,
            }
            if facts.block_of(cell).is_err() {
                let inclusion = self.chain.inclusion(&cell.out_point.tx_hash())?;
                let added = facts.add_inclusion(inclusion);
                added.map_err(|cause| Error::new(ErrorKind::Node, cause.to_string()))?;
            }
        }
        if !deposit_blocks.is_empty() {
            for header in self.chain.headers(&Vec::from_iter(deposit_blocks))? {
                facts.add_deposit_block(&header);
            }
        }
        Ok(facts)
    }
}

/// What claiming the requested withdrawals among `cells` brings on top of their capacity.
pub(crate) fn earnings(cells: &[Cell], facts: &Facts) -> Result<u64> {
    cells.iter().try_fold(0u64, |sum, cell| {
        let earned = Terms::of(cell, facts)?.map_or(0, |terms| terms.earned);
        Ok(sum.saturating_add(earned))
    })
}
