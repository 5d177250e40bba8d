//! Putting a new attempt in place of an earlier one, so that only one of them can commit.

use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::{Result, ensure};
use ckb_types::core::TransactionView;
use ckb_types::packed::Byte32;

use super::backlog::{Backlog, Entry};
use super::run::Run;
use super::{Irreplaceable, Remark};
use crate::orders::Rival;
use crate::view::View;

impl Run<'_> {
    pub(super) fn names_a_fee(&self) -> bool {
        let fees = self.engine.fees;
        fees.exact.or(fees.rate).is_some()
    }

    /// None unless the user offers more than the attempt in the pool pays, and it can be replaced.
    pub(super) fn outbid(
        &mut self,
        backlog: &Backlog,
        entry: &Entry,
        hash: &Byte32,
    ) -> Result<Option<Rival>> {
        if !self.names_a_fee() {
            return Ok(None);
        }
        let view = self.engine.view();
        let tx = view.transaction(hash)?;
        if !self.offers_more_than(view, &tx)? {
            return Ok(None);
        }
        Ok(match self.rival_in_pool(backlog, entry, &tx)? {
            Ok(rival) => {
                self.remarks.push(Remark::Replacing);
                Some(rival)
            }
            Err(reason) => {
                self.remarks.push(Remark::NotReplaced(reason));
                None
            }
        })
    }

    /// The same for a lost attempt that could be sent again. The node may ask more by now.
    pub(super) fn outbid_lost(
        &mut self,
        backlog: &Backlog,
        entry: &Entry,
        tx: &TransactionView,
    ) -> Result<Option<Rival>> {
        let parents = backlog.resends(|_| false, &Vec::from_iter(tx.input_pts_iter()));
        if !self.offers_more_than(self.engine.view().knowing(&parents), tx)? {
            return Ok(None);
        }
        if let Some(reason) = built_on(backlog, entry) {
            (self.remarks).push(Remark::NotReplaced(reason));
            return Ok(None);
        }
        self.rival_on_anchor(backlog, entry).map(Some)
    }

    fn offers_more_than(&self, view: View, tx: &TransactionView) -> Result<bool> {
        let inputs = view.proven_cells(&Vec::from_iter(tx.input_pts_iter()))?;
        let facts = self.engine.funds().dao_facts(&inputs)?;
        let held = total(&inputs).saturating_add(crate::funds::earnings(&inputs, &facts)?);
        let paid = held.saturating_sub(total(&Vec::from_iter(Cell::outputs_of(tx))));
        let size = tx.data().serialized_size_in_block();
        Ok(self.engine.fees.for_size(size, view.info.min_fee_rate)? > paid)
    }

    /// What it takes to push an attempt out of the pool.
    pub(super) fn rival_in_pool(
        &self,
        backlog: &Backlog,
        entry: &Entry,
        tx: &TransactionView,
    ) -> Result<std::result::Result<Rival, Irreplaceable>> {
        let view = self.engine.view();
        let inputs = Vec::from_iter(tx.input_pts_iter());
        ensure!(
            inputs.contains(&entry.record.anchor) || entry.is_cancelled_at_node(),
            File,
            "its record names a cell that it does not spend"
        );
        if let Some(reason) = built_on(backlog, entry) {
            return Ok(Err(reason));
        }
        let Some(replacement) = view.chain.replacement(tx)? else {
            return Ok(Err(Irreplaceable::Barred));
        };
        Ok(Ok(Rival {
            anchor: Some(entry.record.anchor.clone()),
            reclaimed: view.proven_cells(&inputs)?,
            replacement: Some(replacement),
        }))
    }

    /// What it takes to conflict with attempts that the node does not have.
    pub(super) fn rival_on_anchor(&self, backlog: &Backlog, entry: &Entry) -> Result<Rival> {
        let anchor = std::slice::from_ref(&entry.record.anchor);
        let parents = backlog.resends(|_| false, anchor);
        Ok(Rival {
            anchor: Some(entry.record.anchor.clone()),
            reclaimed: self.engine.view().knowing(&parents).proven_cells(anchor)?,
            replacement: None,
        })
    }
}

fn built_on(backlog: &Backlog, entry: &Entry) -> Option<Irreplaceable> {
    let dependants = Vec::from_iter(
        backlog
            .dependants(&entry.record)
            .into_iter()
            .map(Entry::as_other),
    );
    (!dependants.is_empty()).then_some(Irreplaceable::BuiltOn(dependants))
}
