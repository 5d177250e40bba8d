//! Telling an indexer that leaves cells out.
//!
//! With `init_tip_hash`, `block_filter` or `cell_filter`, an indexer's tip is current and its
//! answers are short, and no method tells whether one is set. So it is asked for outputs that the
//! chain itself shows. The question goes to its list of transactions, from which neither a spend
//! nor the pool removes anything.

use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, Result};
use ckb_sphincs_wallet::Cause;
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::packed::{Byte32, OutPoint};

use super::call::Call;
use super::pace::side_by_side;
use super::pages::{IndexedTransaction, Page, Paging, SearchKey};
use super::rows::{Method, method_in};
use super::samples::{Probe, Wanted, sampled_blocks};
use super::{RpcChain, lock};
use crate::genesis::SystemDeps;

/// The first outputs of a genesis block are of many kinds: with and without a type script or data,
/// tiny and huge, and under several locks.
const GENESIS_OUTPUTS: u32 = 8;
const MAX_EXPECTED: usize = 16;
/// On a public chain a newer block can be undone, or be missing on one of a name's nodes.
const SETTLED_DEPTH: u64 = 24;

/// What has yet to be checked.
#[derive(Default)]
pub(super) struct Audit {
    /// How this indexer is best asked, and the first transaction of the genesis block.
    first_row: Option<(Method, Byte32)>,
    has_sampled: bool,
    expected: Vec<OutPoint>,
}

/// The permanent lock's first rows tell how an indexer is best asked. They are the transactions of
/// the genesis block, which saves reading a block of over a megabyte.
pub(super) fn first_rows_call(count: usize) -> Result<Call> {
    let key = SearchKey::transactions_of(&permanent_lock())?;
    let params = Paging::of_at_most(count).params(&key, "asc");
    Ok(Call::new("get_transactions", params))
}

fn genesis_in(first_row: &Page<IndexedTransaction>) -> Option<Byte32> {
    let row = first_row.objects.first()?;
    (row.block_number.value() == 0).then(|| row.tx_hash.clone().into())
}

impl RpcChain {
    pub(super) fn expect_cells(&self, cells: &[OutPoint]) {
        let mut audit = lock(&self.audit);
        audit.expected.extend_from_slice(cells);
        let surplus = audit.expected.len().saturating_sub(MAX_EXPECTED);
        audit.expected.drain(..surplus);
    }

    /// Takes an early answer to [`first_rows_call`], if it is of use.
    pub(super) fn note_first_row(&self, page: Option<Page<IndexedTransaction>>) {
        if let Some([first, second]) = page.as_ref().map(|it| &it.objects[..])
            && [first, second].map(|it| (it.block_number.value(), it.tx_index.value()))
                == [(0, 0), (0, 1)]
        {
            let [first, second] = [first, second].map(|it| it.tx_hash.clone().into());
            self.system_deps
                .get_or_init(|| SystemDeps::in_transactions(first, second));
        }
        let first_row = page.and_then(|it| Some((method_in(&it), genesis_in(&it)?)));
        lock(&self.audit).first_row = first_row;
    }

    /// Runs a listing on an indexer that has the node's newest block. If the indexer is still to be
    /// tested, that is done meanwhile, and the listing counts only if it passes.
    pub(super) fn with_sound_index<T>(&self, list: impl FnOnce() -> Result<T>) -> Result<T> {
        self.node.begin_listing();
        let audit = lock(&self.audit);
        let is_tested = audit.has_sampled && audit.expected.is_empty();
        drop(audit);
        if is_tested {
            return list();
        }
        let (verdict, listed) = side_by_side(|| self.ensure_whole_index(), list);
        verdict.and(listed)
    }

    /// Samples the chain once, and asks once for each expected cell.
    fn ensure_whole_index(&self) -> Result<()> {
        let mut audit = lock(&self.audit);
        let is_dev_chain = self.consensus()?.is_on_demand();
        let (method, genesis) = match audit.first_row.clone() {
            Some(first_row) => first_row,
            None => self.first_row()?,
        };
        let mut cells = audit.expected.clone();
        if !audit.has_sampled {
            cells.extend((0..GENESIS_OUTPUTS).map(|it| OutPoint::new(genesis.clone(), it)));
        }
        // The tip that came with the chain's identity will do for the samples.
        let tip = match self.node.highest_tip() {
            Some(tip) => tip.number(),
            None => self.node.tip()?.number(),
        };
        let depth = if is_dev_chain { 0 } else { SETTLED_DEPTH };
        let blocks = (!audit.has_sampled).then(|| sampled_blocks(tip.saturating_sub(depth)));
        let wanted = Wanted {
            cells,
            expected: &audit.expected,
            blocks: blocks.unwrap_or_default(),
            // Without a seek, a miner's millions of rewards would be read.
            with_rewards: is_dev_chain || method != Method::Range,
            depth,
        };
        self.ensure_listed(method, || self.probes(&wanted))?;
        *audit = Audit {
            first_row: Some((method, genesis)),
            has_sampled: true,
            expected: Vec::new(),
        };
        Ok(())
    }

    pub(super) fn partial(&self, evidence: String) -> Error {
        let node = self.node.name();
        Cause::PartialIndex { node, evidence }.into()
    }

    fn first_row(&self) -> Result<(Method, Byte32)> {
        let [answer] = self.node.together([first_rows_call(1)?])?;
        let page = self.node.result("get_transactions", answer)?;
        let genesis = match genesis_in(&page) {
            Some(genesis) => genesis,
            None => self.dao_dep()?.out_point().tx_hash(),
        };
        Ok((method_in(&page), genesis))
    }

    /// A miss counts only if it is seen twice, with the indexer on the node's own fork in between.
    fn ensure_listed(&self, method: Method, probes: impl Fn() -> Result<Vec<Probe>>) -> Result<()> {
        let mut missed = self.unlisted(method, probes()?)?;
        if missed.is_empty() {
            return Ok(());
        }
        // All forks have the genesis block.
        let height = self.indexed_height()?.unwrap_or(0);
        let again = probes()?;
        missed.retain(|it| it.block <= height && again.contains(it));
        match self.unlisted(method, missed)?.first() {
            None => Ok(()),
            Some(Probe { cell, block, .. }) => Err(self.partial(format!(
                "it lacks cell {} of block {block}",
                out_point_to_text(cell)
            ))),
        }
    }
}
