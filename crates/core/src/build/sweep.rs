//! Merging many plain cells, in as few transactions as the size limit allows.

use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellInput, Script};

use super::{Drafter, Inputs};
use crate::cell::{Cell, plain_output};
use crate::draft::Draft;
use crate::{ErrorKind, Result};

impl Drafter<'_> {
    /// Merges plain `cells` into one cell under `lock` for each transaction that the size limit
    /// needs. Also returns the cells that together are too small to make such a cell.
    pub fn sweep(&self, cells: &[Cell], lock: &Script) -> Result<(Vec<Draft>, Vec<Cell>)> {
        let output = (plain_output(lock, 0), Bytes::new());
        let mut firsts = Inputs::new(self, &[])?;
        for account in self.accounts {
            if let Some(cell) = cells.iter().find(|cell| cell.output.lock() == account.lock) {
                firsts.add(cell.clone())?;
            }
        }
        let used = firsts.size(std::slice::from_ref(&output));
        let room = self.limits.max_size.saturating_sub(used);
        let per_tx = (firsts.account_count() + room / CellInput::TOTAL_SIZE).max(1);
        let count = cells.len().div_ceil(per_tx);

        let (mut drafts, mut too_small) = (Vec::new(), Vec::new());
        let mut drafter = *self;
        for part in 0..count {
            // Even parts, so that the last is not a lone cell below the minimum.
            let part = &cells[part * cells.len() / count..(part + 1) * cells.len() / count];
            match drafter.drain(&[], part, output.clone()) {
                Ok(draft) => drafts.push(draft),
                Err(error) if error.kind() == ErrorKind::Funds && count > 1 => {
                    too_small.extend_from_slice(part);
                }
                Err(error) => return Err(error),
            }
            // Only the first replaces anything.
            drafter.limits.replacement = None;
        }
        Ok((drafts, too_small))
    }
}
