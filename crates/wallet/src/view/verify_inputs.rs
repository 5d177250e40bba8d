//! Proving that cells are what the node says.

use std::collections::BTreeMap;

use ckb_sphincs_core::asset::top_up;
use ckb_sphincs_core::cell::{Cell, is_well_formed};
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::text::{out_point_to_text, to_hex};
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint};

use super::View;
use crate::chain::ALWAYS_WHOLE;

/// So many are in memory at a time, and each can have 600 kB.
const TRANSACTIONS_PER_REQUEST: usize = 128;

impl View<'_> {
    /// Checks each cell against the transaction that made it, and hands that to `each_parent`.
    ///
    /// The default lock and the single-key lock do not sign what their inputs hold. A node that
    /// understated a cell could otherwise have the difference paid to miners.
    pub fn verify_inputs<'c>(
        &self,
        cells: impl IntoIterator<Item = &'c Cell>,
        mut each_parent: impl FnMut(&TransactionView),
    ) -> Result<()> {
        let mut by_parent: BTreeMap<Byte32, Vec<&Cell>> = BTreeMap::new();
        for cell in cells {
            let siblings = by_parent.entry(cell.out_point.tx_hash()).or_default();
            siblings.push(cell);
        }
        let hashes: Vec<Byte32> = by_parent.keys().cloned().collect();
        self.each_transaction(&hashes, |parent| {
            for &cell in &by_parent[&parent.hash()] {
                ensure!(
                    Cell::of(&parent, cell.out_point.index().into()).as_ref() == Some(cell),
                    Node,
                    "the node returned a cell, {}, that does not match its transaction hash: do \
                     not use this node",
                    out_point_to_text(&cell.out_point)
                );
            }
            each_parent(&parent);
            Ok(())
        })
    }

    /// A cell, live or spent, with the transaction that made it and that it is read from.
    pub fn proven_cell(&self, out_point: &OutPoint) -> Result<(Cell, TransactionView)> {
        let parent = self.transaction(&out_point.tx_hash())?;
        let cell = Cell::of(&parent, out_point.index().into()).ok_or_else(|| {
            let name = out_point_to_text(out_point);
            let count = parent.outputs().len();
            error!(
                Input,
                "there is no cell {name}: the transaction has {count} outputs"
            )
        })?;
        Ok((cell, parent))
    }

    /// The cells at some out points, in order, each read from the transaction that made it.
    pub fn proven_cells(&self, out_points: &[OutPoint]) -> Result<Vec<Cell>> {
        let mut by_parent: BTreeMap<Byte32, Vec<usize>> = BTreeMap::new();
        for (at, out_point) in out_points.iter().enumerate() {
            by_parent.entry(out_point.tx_hash()).or_default().push(at);
        }
        let mut cells = vec![None; out_points.len()];
        let hashes: Vec<Byte32> = by_parent.keys().cloned().collect();
        self.each_transaction(&hashes, |parent| {
            for &at in &by_parent[&parent.hash()] {
                cells[at] =
                    Cell::of(&parent, out_points[at].index().into()).map(|it| it.detached());
            }
            Ok(())
        })?;
        let cells = cells.into_iter().collect::<Option<_>>();
        cells.ok_or_else(|| {
            error!(
                Node,
                "the node has a transaction whose input does not exist"
            )
        })
    }

    /// `tx` as if each asset account that it tops up had been empty, and without an owner's cell
    /// that only passes through.
    pub fn net_of_top_ups(&self, tx: &TransactionView) -> Result<TransactionView> {
        // A delegated spend has two of each.
        let may_be_delegated = [tx.cell_deps().len(), tx.inputs().len(), tx.outputs().len()]
            .iter()
            .all(|count| *count > 1);
        if !may_be_delegated && !tx.outputs().into_iter().any(|it| top_up::is_account(&it)) {
            return Ok(tx.clone());
        }
        let inputs = self.proven_cells(&Vec::from_iter(tx.input_pts_iter()))?;
        Ok(delegated::net(&top_up::net(tx, &inputs), &inputs))
    }

    /// Reads each large cell from its transaction, as an index may have cut it short.
    pub fn whole(&self, mut cells: Vec<Cell>) -> Result<Vec<Cell>> {
        let is_large = |cell: &&mut Cell| cell.output.total_size() + cell.data.len() > ALWAYS_WHOLE;
        let large: Vec<&mut Cell> = cells.iter_mut().filter(is_large).collect();
        let out_points: Vec<OutPoint> = large.iter().map(|it| it.out_point.clone()).collect();
        for (cell, whole) in large.into_iter().zip(self.proven_cells(&out_points)?) {
            *cell = whole;
        }
        Ok(cells)
    }

    /// The transaction with this hash.
    pub fn transaction(&self, hash: &Byte32) -> Result<TransactionView> {
        let found = self.chain.transactions(std::slice::from_ref(hash))?.pop();
        self.authentic(hash, found.flatten())
    }

    /// Hands over the transactions with these hashes, in order and a few in memory at a time.
    pub fn each_transaction(
        &self,
        hashes: &[Byte32],
        mut each: impl FnMut(TransactionView) -> Result<()>,
    ) -> Result<()> {
        for hashes in hashes.chunks(TRANSACTIONS_PER_REQUEST) {
            let mut found = self.chain.transactions(hashes)?.into_iter();
            for hash in hashes {
                each(self.authentic(hash, found.next().flatten())?)?;
            }
        }
        Ok(())
    }

    fn authentic(&self, hash: &Byte32, tx: Option<TransactionView>) -> Result<TransactionView> {
        let name = to_hex(hash.raw_data());
        let network = self.network();
        let tx = tx.or_else(|| self.unsent.iter().find(|it| it.hash() == *hash).cloned());
        let tx = tx.ok_or_else(|| error!(Input, "{network} has no transaction {name}"))?;
        ensure!(
            tx.hash() == *hash,
            Node,
            "the node returned a transaction that does not match its hash {name}: do not use \
             this node"
        );
        ensure!(
            is_well_formed(&tx),
            Node,
            "the node returned a malformed transaction, {name}: do not use this node"
        );
        Ok(tx)
    }
}
