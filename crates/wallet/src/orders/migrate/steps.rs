//! The transactions of a migration, in their order.

use ckb_sphincs_core::amount::SHANNONS_PER_CKB;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::asset::token::{self, Token};
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, min_capacity, plain_output, smallest, total};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::system::{SECP, secp_lock};
use ckb_sphincs_core::{Error, ErrorKind, Result};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use super::{Inventory, Migrate, warnings};
use crate::funds::{Phase, Reason, Stake};
use crate::orders::batch::{Batch, MAX_DAO_CELLS, chunks};
use crate::orders::dao::once_requested;
use crate::orders::{Note, Plan};

/// Enough for the fees of a thousand requests at the usual rate.
const FEE_RESERVE: u64 = SHANNONS_PER_CKB;

pub(super) struct Steps<'p> {
    order: &'p Migrate,
    inventory: &'p Inventory,
    batch: Batch<'p>,
    plan: Plan,
    /// Where CKB waits between two transactions: an address that the user's own wallet shows.
    home: Script,
    /// Anyone-can-pay takes its curve's tables from the default lock's dep group.
    deps: Vec<CellDep>,
}

impl<'p> Steps<'p> {
    pub fn new(order: &'p Migrate, inventory: &'p Inventory, batch: Batch<'p>) -> Result<Self> {
        let is_default = |lock: &Script| lock.code_hash() == SECP.into();
        let mut locks = inventory
            .accounts
            .iter()
            .map(|account| account.lock().clone());
        let home = locks.find(is_default);
        Ok(Self {
            home: home.unwrap_or_else(|| order.to.lock.clone()),
            deps: vec![batch.planner.view.chain.secp_dep()?],
            plan: Plan {
                left: inventory.left.clone(),
                ..Plan::default()
            },
            order,
            inventory,
            batch,
        })
    }

    pub fn move_tokens(&mut self) -> Result<()> {
        let mut queue = chunks(&self.inventory.tokens, usize::MAX);
        queue.reverse();
        let mut shortfall = None;
        while let Some(chunk) = queue.pop() {
            match self.token_draft(chunk, queue.is_empty()) {
                Ok(draft) => self.batch.push(draft),
                Err(error) if error.kind() != ErrorKind::Funds => return Err(error),
                // There may be enough for a part.
                Err(_) if chunk.len() > 1 => {
                    let (first, second) = chunk.split_at(chunk.len() / 2);
                    queue.extend([second, first]);
                }
                Err(error) => {
                    self.plan.left.push((chunk[0].clone(), Reason::TooSmall));
                    shortfall = Some(error);
                }
            }
        }
        self.ask_for_funds("some tokens", shortfall)
    }

    fn token_draft(&self, cells: &[Cell], is_last: bool) -> Result<Draft> {
        let facts = &self.inventory.facts;
        let tokens: Vec<Token> = cells
            .iter()
            .filter_map(|cell| Token::of(cell, facts))
            .collect();
        let mut outputs = Vec::new();
        let mut deps = [&self.deps[..], &self.order.code_deps].concat();
        for same in tokens.chunk_by(|a, b| a.script == b.script) {
            outputs.extend(token::merged(same, &self.order.to.lock)?);
            deps.push(self.inventory.token_deps[&same[0].type_hash()].clone());
        }
        // If little else is left, this transaction takes it along, so that no dust stays behind.
        let takes_rest = is_last && self.batch.plain.len() <= 8 && !self.needs_plain_later();
        let (forced, lock) = if takes_rest {
            ([cells, &self.batch.plain].concat(), &self.order.to.lock)
        } else {
            (cells.to_vec(), &self.home)
        };
        let change = Change {
            lock: Some(lock),
            may_join_output: true,
        };
        self.batch
            .drafter(&deps)
            .pay(&outputs, &forced, self.batch.plain.clone(), change)
    }

    fn needs_plain_later(&self) -> bool {
        self.stakes(Phase::Deposited).next().is_some() || self.owed_to_tokens().is_some()
    }

    fn stakes(&self, phase: Phase) -> impl Iterator<Item = &'p Stake> + use<'p> {
        self.inventory
            .stakes
            .iter()
            .filter(move |stake| stake.phase == phase)
    }

    /// What the tokens that stay for now will need under the larger lock, if any stay.
    fn owed_to_tokens(&self) -> Option<u64> {
        let can_move_later = |reason| matches!(reason, Reason::NoCode | Reason::TooSmall);
        let left = self
            .plan
            .left
            .iter()
            .filter(|(_, reason)| can_move_later(*reason));
        let tokens = left.filter(|(cell, _)| Token::of(cell, &self.inventory.facts).is_some());
        let owed = tokens.map(|(cell, _)| {
            let (moved, _) = smallest(
                &self.order.to.lock,
                cell.output.type_().to_opt(),
                cell.data.clone(),
            );
            u64::from(moved.capacity()).saturating_sub(cell.capacity())
        });
        owed.reduce(u64::saturating_add)
    }

    pub fn withdraw_from_dao(&mut self) -> Result<()> {
        if !self.order.dao || self.inventory.stakes.is_empty() {
            self.plan.waiting = self.inventory.stakes.clone();
            return Ok(());
        }
        let deps = [&self.deps[..], &[self.batch.planner.view.chain.dao_dep()?]].concat();
        let cells_of = |stakes: &[Stake]| Vec::from_iter(stakes.iter().map(|it| it.cell.clone()));
        self.plan.waiting = self.stakes(Phase::Requested).cloned().collect();

        let deposits: Vec<Stake> = self.stakes(Phase::Deposited).cloned().collect();
        let mut rest = &deposits[..];
        let mut shortfall = None;
        for chunk in chunks(&cells_of(&deposits), MAX_DAO_CELLS) {
            let stakes = rest
                .split_off(..chunk.len())
                .expect("the chunks are these cells");
            match self.batch.request(chunk, &deps) {
                Ok(requested) => {
                    self.plan.notes.extend(
                        stakes
                            .iter()
                            .filter_map(Stake::timing_warning)
                            .map(Note::Text),
                    );
                    self.plan.waiting.extend(once_requested(stakes, requested));
                }
                Err(error) if error.kind() == ErrorKind::Funds => {
                    self.plan.waiting.extend_from_slice(stakes);
                    shortfall = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        self.ask_for_funds("some deposits", shortfall)?;

        let due = cells_of(&self.stakes(Phase::Claimable).cloned().collect::<Vec<_>>());
        for chunk in chunks(&due, MAX_DAO_CELLS) {
            // Plain CKB that is too little for a cell of its own can go with a claim.
            let is_dust = self.reserve() == 0 && total(&self.batch.plain) < self.least_to_move();
            let dust = if is_dust {
                self.batch.plain.clone()
            } else {
                Vec::new()
            };
            self.batch.claim(chunk, &dust, &self.order.to.lock, &deps)?;
        }
        Ok(())
    }

    fn ask_for_funds(&mut self, what: &str, shortfall: Option<Error>) -> Result<()> {
        if let Some(cause) = shortfall {
            let address = self
                .batch
                .planner
                .view
                .network()
                .address(&secp_lock(self.order.keys[0]))?;
            self.plan.notes.push(format!(
                "{what} cannot move for lack of plain CKB ({cause}): send some to an address of \
                 the wallet, such as {address}, and migrate again"
            ).into());
        }
        Ok(())
    }

    /// The smallest plain cell under the new lock, with room for fees.
    fn least_to_move(&self) -> u64 {
        min_capacity(&plain_output(&self.order.to.lock, 0), &[]) + FEE_RESERVE
    }

    /// What must stay behind for later runs. It is enough to be moved itself in the end.
    fn reserve(&self) -> u64 {
        let has_deposits = self
            .plan
            .waiting
            .iter()
            .any(|it| it.phase == Phase::Deposited);
        let owed = self.owed_to_tokens().or(has_deposits.then_some(0));
        owed.map_or(0, |owed| owed.saturating_add(self.least_to_move()))
    }

    pub fn move_plain(&mut self) -> Result<()> {
        let reserve = self.reserve();
        let plain = self.batch.plain.clone();
        let kept = (reserve > 0 && self.home != self.order.to.lock)
            .then(|| (plain_output(&self.home, reserve), Bytes::new()));
        match self
            .batch
            .drafter(&self.deps)
            .sweep(&plain, &self.order.to.lock, kept.as_slice())
        {
            Ok((drafts, _)) => drafts.into_iter().for_each(|draft| self.batch.push(draft)),
            Err(error) if error.kind() == ErrorKind::Funds => {}
            Err(error) => return Err(error),
        }
        let reason = if kept.is_some() {
            Reason::KeptBack
        } else {
            Reason::TooSmall
        };
        self.plan
            .left
            .extend(self.batch.plain.iter().map(|cell| (cell.clone(), reason)));
        Ok(())
    }

    pub fn finish(self) -> Result<Plan> {
        let has_plain = !self.batch.plain.is_empty();
        let mut plan = self.plan;
        plan.drafts = self.batch.into_drafts()?;
        plan.left
            .extend(plan.waiting.iter().map(|it| (it.cell.clone(), Reason::Dao)));
        let assets = plan
            .left
            .iter()
            .map(|(cell, _)| Asset::of(cell, &self.inventory.facts));
        plan.left_tokens = token::totals(&assets.collect::<Vec<_>>());
        plan.notes
            .extend(warnings::about(&plan, self.order, has_plain));
        Ok(plan)
    }
}
