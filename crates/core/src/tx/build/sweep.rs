//! Merging many plain cells, in as few transactions as the limits allow.

use std::collections::HashMap;

use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellInput, Script};

use super::{Drafter, Inputs, is_delegated};
use crate::cell::{Cell, Output, plain_output};
use crate::draft::Draft;
use crate::{ErrorKind, Result};

/// The most addresses to spend from in one transaction. A secp256k1 lock takes 1.6 million cycles,
/// and a node's `max_tx_verify_cycles` for a relayed transaction is 70 million.
pub const MAX_LOCKS: usize = 40;
/// The same if some may be cheques, which take 2 million.
const MAX_LOCKS_ON_TERMS: usize = 32;
/// More than an owner's cell adds to a transaction: its input, its output and the delegate's code.
const OWNER_CELL_LEN: usize = 250;

impl Drafter<'_> {
    /// Merges plain `cells` into one cell under `lock` for each transaction that the limits need.
    /// The first transaction also makes the outputs in `kept`.
    ///
    /// Also returns the cells that together are too small to make such a cell.
    pub fn sweep(
        &self,
        cells: &[Cell],
        lock: &Script,
        kept: &[Output],
    ) -> Result<(Vec<Draft>, Vec<Cell>)> {
        let output = (plain_output(lock, 0), Bytes::new());
        let parts = self.parts(cells, &[std::slice::from_ref(&output), kept].concat())?;
        let mut drafts = Vec::new();
        let mut too_small = Vec::new();
        let mut limits = self.limits;
        let mut owner_cells = self.owner_cells.to_vec();
        let mut kept = kept;
        for part in &parts {
            let drafter = Drafter {
                limits,
                owner_cells: &owner_cells,
                ..*self
            };
            match drafter.drain(&[], part, output.clone(), kept) {
                Ok(draft) => {
                    owner_cells = drafter.owner_cells_after(&draft);
                    drafts.push(draft);
                    // Only the first replaces anything.
                    limits.replacement = None;
                    kept = &[];
                }
                Err(error) if error.kind() == ErrorKind::Funds && parts.len() > 1 => {
                    too_small.extend_from_slice(part);
                }
                Err(error) => return Err(error),
            }
        }
        Ok((drafts, too_small))
    }

    fn parts(&self, cells: &[Cell], outputs: &[Output]) -> Result<Vec<Vec<Cell>>> {
        let mut parts = Vec::new();
        let has_terms = self.accounts.iter().any(|it| it.owner.terms().is_some());
        let most = if has_terms {
            MAX_LOCKS_ON_TERMS
        } else {
            MAX_LOCKS
        };
        for addresses in even_parts(&self.by_signer(cells), most) {
            let mut firsts = Inputs::new(self, &[])?;
            for cells in addresses {
                firsts.add(cells[0].clone())?;
            }
            let mut size = firsts.size(outputs)?;
            if addresses.iter().flatten().any(is_delegated) {
                size += addresses.len() * OWNER_CELL_LEN;
            }
            let room = self.limits.max_size.saturating_sub(size);
            let per_tx = addresses.len() + room / CellInput::TOTAL_SIZE;
            parts.extend(even_parts(&addresses.concat(), per_tx).map(<[Cell]>::to_vec));
        }
        Ok(parts)
    }

    /// The cells that each lock signs for, in the order of their first ones. Its own come before
    /// those that it opens, so that no transaction borrows a cell which a later one spends.
    fn by_signer(&self, cells: &[Cell]) -> Vec<Vec<Cell>> {
        let accounts = self.accounts.iter();
        let openers = accounts.filter_map(|it| Some((it.lock(), it.opener()?.lock())));
        let openers = HashMap::<_, _>::from_iter(openers);
        let mut groups = Vec::<Vec<Cell>>::new();
        let mut positions = HashMap::new();
        for cell in cells {
            let lock = cell.output.lock();
            let signer = openers.get(&lock).copied().cloned().unwrap_or(lock);
            let at = *positions.entry(signer).or_insert(groups.len());
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push(cell.clone());
        }
        for group in &mut groups {
            group.sort_by_cached_key(is_delegated);
        }
        groups
    }
}

/// Parts of at most `most` items. They are even, so that the last is not a lone cell below the
/// minimum.
fn even_parts<T>(items: &[T], most: usize) -> impl Iterator<Item = &[T]> {
    let len = items.len();
    let count = items.len().div_ceil(most);
    (0..count).map(move |part| &items[part * len / count..(part + 1) * len / count])
}
