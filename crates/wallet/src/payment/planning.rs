//! Planning an order around all other payments.

use std::collections::HashSet;

use ckb_sphincs_core::asset::top_up;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::system::DAO;
use ckb_sphincs_core::{Error, ErrorKind, Result, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{Byte32, OutPoint, Script};

use super::Problem;
use super::backlog::{Backlog, Entry, unspent_outputs};
use super::run::{Halt, Purpose, Run, Step};
use crate::chain::CellState;
use crate::funds::Reason;
use crate::orders::{Order, Plan, Planner, Rival, not_settled};
use crate::store::{Record, Stage};
use crate::tokens;

/// A pool takes a transaction with up to 1,000 ancestors in it. Half leaves room for others'.
const MAX_CHAINED: usize = 500;
/// How many shannons the fee is raised by at most, one at a time, to make a transaction another.
const MAX_RAISE: usize = 100;

impl Run<'_> {
    /// Plans with committed cells if it can, and otherwise with change that is on its way too.
    pub(super) fn plan(&mut self, order: &dyn Order, backlog: &Backlog, rival: Rival) -> Step {
        self.engine.view().progress("Collecting cells");
        let underway = self.underway(backlog);
        let resends = self.resends.clone();
        let mut planner = self.engine.knowing(&resends).planner(rival);
        let others = || backlog.entries.iter().filter(|it| !self.frees(&it.record));
        for entry in others() {
            let cells = entry.held_cells().into_iter().cloned();
            planner.coins.reserved.extend(cells.clone());
            if self.purpose == Purpose::File && entry.record.stage == Stage::Built {
                planner.coins.yielding.extend(cells);
            }
        }
        let mut change = self.change(&underway, &order.locks())?;
        let is_needed = |cell: &mut Cell| planner.rival.reclaimed.contains(cell);
        planner.coins.unlisted = change.extract_if(.., is_needed).collect();
        // A node takes no replacement that brings in another cell from the pool.
        if planner.rival.replacement.is_some() || underway.len() >= MAX_CHAINED {
            change.clear();
        }
        // Waiting brings no more than the change that can be spent already.
        let spent = underway.iter().flat_map(TransactionView::input_pts_iter);
        let mut spent: HashSet<OutPoint> = spent.collect();
        if change.is_empty() {
            spent.clear();
        }

        if order.takes_all() {
            planner.coins.unlisted.append(&mut change);
        }
        let mut outcome = self.plan_apart(&planner, order);
        if is_short(&outcome) && !change.is_empty() {
            planner.coins.unlisted.append(&mut change);
            outcome = self.plan_apart(&planner, order);
        }
        let mut passed_over = planner.coins.passed_over.take();
        passed_over.retain(|(cell, _)| !spent.contains(cell));
        let is_held_up = self.parts.is_empty()
            && !order.needs_blocks()
            && passed_over.iter().all(|it| it.1 == Reason::Reserved)
            && !passed_over.is_empty();
        let mut plan = match outcome {
            Ok(plan) if plan.drafts.is_empty() && is_held_up => {
                let error = error!(Funds, "there is nothing to move");
                return Err(shortfall(error, &passed_over, others()));
            }
            Ok(plan) => plan,
            // What is left may be too little to move, and the earlier run's part must go on.
            Err(error) if error.kind() == ErrorKind::Funds && self.has_part_underway() => {
                Plan::default()
            }
            Err(error) => return Err(shortfall(error, &passed_over, others())),
        };
        self.check_plan(&plan, &planner.rival)?;
        let moving = underway
            .iter()
            .filter(|tx| self.sends_or_follows(&tx.hash()));
        let moving: HashSet<OutPoint> = moving.flat_map(|tx| tx.input_pts_iter()).collect();
        plan.left
            .retain(|(cell, _)| !moving.contains(&cell.out_point));
        self.plan = plan;
        if self.purpose == Purpose::File && !self.is_cancelling {
            self.compare_with_files(backlog, &passed_over)?;
        }
        Ok(())
    }

    /// Comes after the user's yes and before the payment, so that a rerun reads its amounts the
    /// same, even once the payer has none of the token left.
    pub(super) fn remember_symbols(&self) -> Result<()> {
        let store = self.engine.journal().store;
        tokens::remember(self.engine.view(), store, &self.plan.symbols)
    }

    /// Whether the cells of an earlier payment are this run's to spend.
    pub(super) fn frees(&self, record: &Record) -> bool {
        let mut own = self.joinable.iter().chain(&self.amended);
        own.any(|it| it.uid == record.uid)
    }

    fn has_part_underway(&self) -> bool {
        self.parts.iter().any(|part| !part.is_committed())
    }

    fn sends_or_follows(&self, hash: &Byte32) -> bool {
        self.resends.iter().any(|tx| tx.hash() == *hash)
            || self.parts.iter().any(|part| part.entry.hash() == hash)
    }

    /// The payer's transactions that are in the pool, or will be before this run's.
    fn underway(&self, backlog: &Backlog) -> Vec<TransactionView> {
        if self.purpose == Purpose::File {
            return Vec::new();
        }
        let is_wanted = |it: &Record| it.is_of(&self.identity.payer) && !self.frees(it);
        // After a reorganisation, a pool can keep a transaction whose parent it has lost for good.
        let lost = backlog.entries.iter().filter(|entry| entry.is_lost());
        let lost = lost.flat_map(|entry| &entry.record.attempts);
        let mut stranded: HashSet<Byte32> = lost.map(|it| it.hash.clone()).collect();
        for tx in &self.resends {
            stranded.remove(&tx.hash());
        }
        let mut underway = backlog.pooled(is_wanted);
        underway.retain(|tx| {
            let is_stranded = tx
                .input_pts_iter()
                .any(|it| stranded.contains(&it.tx_hash()));
            stranded.extend(is_stranded.then(|| tx.hash()));
            !is_stranded
        });
        underway.extend_from_slice(&self.resends);
        underway
    }

    /// Their outputs that nothing spends. A cell in the DAO is of no use before it is in a block.
    fn change(&self, underway: &[TransactionView], locks: &[Script]) -> Result<Vec<Cell>> {
        let is_in_dao = |cell: &Cell| {
            let script = cell.output.type_().to_opt();
            script.is_some_and(|it| it.code_hash() == DAO.into())
        };
        // The planner takes only the payer's and asset accounts anyway, and this spares a look at
        // each payee's.
        let is_own = |cell: &Cell| locks.is_empty() || locks.contains(&cell.output.lock());
        let mut cells = unspent_outputs(underway);
        cells.retain(|cell| !is_in_dao(cell) && (is_own(cell) || top_up::is_account(&cell.output)));
        let out_points = Vec::from_iter(cells.iter().map(|it| it.out_point.clone()));
        let states = self.engine.view().chain.cell_states(&out_points)?;
        let resent: HashSet<Byte32> = self.resends.iter().map(TransactionView::hash).collect();
        let is_free = |(cell, state): &(Cell, CellState)| {
            *state == CellState::Live || resent.contains(&cell.out_point.tx_hash())
        };
        let cells = cells.into_iter().zip(states);
        Ok(cells.filter(is_free).map(|(cell, _)| cell).collect())
    }

    /// Two equal payments can come out as the very same transaction, and would both be reported as
    /// paid. One shannon more of fee makes it another.
    fn plan_apart(&self, planner: &Planner, order: &dyn Order) -> Result<Plan> {
        let mut planner = planner.clone();
        let mut raises = 0..MAX_RAISE;
        loop {
            let mut plan = order.plan(&planner)?;
            // An order that takes all sees to owners' cells itself.
            if !order.takes_all() {
                plan.notes.extend(planner.last_owner_cells(&plan.drafts)?);
            }
            let Some(first) = plan.drafts.first() else {
                return Ok(plan);
            };
            let hash = first.unsigned().hash();
            let owner = self.engine.journal().with_attempt(&hash)?;
            if owner.is_none_or(|owner| self.joinable.iter().any(|it| it.uid == owner.uid)) {
                return Ok(plan);
            }
            if self.engine.fees.exact.is_some() || raises.next().is_none() {
                return Err(Problem::SameTransaction(hash.into()).into());
            }
            planner.taken_fee = Some(first.fee());
        }
    }

    /// A plan that could commit beside an earlier attempt is never sent. Only an order that takes
    /// all may do without the anchor, as it cannot move a cell twice.
    fn check_plan(&self, plan: &Plan, rival: &Rival) -> Result<()> {
        if self.id.is_some() && plan.drafts.len() > 1 {
            return Err(Problem::ManyTransactions(plan.drafts.len()).into());
        }
        let Some(anchor) = rival.anchor.as_ref().filter(|_| !self.takes_all) else {
            return Ok(());
        };
        let is_anchored = |draft: &Draft| draft.inputs().iter().any(|it| it.out_point == *anchor);
        if !plan.drafts.first().is_some_and(is_anchored) {
            return Err(not_settled());
        }
        Ok(())
    }
}

fn is_short(outcome: &Result<Plan>) -> bool {
    match outcome {
        Ok(plan) => plan.drafts.is_empty(),
        Err(error) => error.kind() == ErrorKind::Funds,
    }
}

/// Cells that the pool is spending may bring change, and those that others hold are named.
fn shortfall<'b>(
    error: Error,
    passed_over: &[(OutPoint, Reason)],
    others: impl Iterator<Item = &'b Entry>,
) -> Halt {
    if error.kind() != ErrorKind::Funds {
        return Halt::Fail(error);
    }
    if passed_over.iter().any(|it| it.1 == Reason::BeingSpent) {
        return Halt::Wait(error.about("other cells are still being spent"));
    }
    let cells: HashSet<&OutPoint> = passed_over.iter().map(|(cell, _)| cell).collect();
    let holds_one = |entry: &&Entry| entry.held_cells().iter().any(|it| cells.contains(it));
    let holders: Vec<&Entry> = others.filter(holds_one).collect();
    if holders.is_empty() {
        return Halt::Fail(error);
    }
    // The node had it a moment ago, so the next look will find it lost.
    let is_changing = holders.iter().any(|it| it.fate.at_node().is_some());
    let problem = Problem::Reserved {
        shortfall: error,
        holders: holders.into_iter().map(Entry::as_other).collect(),
    };
    if is_changing {
        Halt::wait(problem)
    } else {
        problem.into()
    }
}
