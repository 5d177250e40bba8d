//! A migration's plan as it grows, and the plain CKB that goes last or stays to pay for the rest.

use ckb_sphincs_core::asset::{Asset, token};
use ckb_sphincs_core::cell::{Cell, Output, plain_output, smallest};
use ckb_sphincs_core::lock::delegate::lock_hash;
use ckb_sphincs_core::{Error, ErrorKind, Result, delegated};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{CellDep, Script};

use super::{Inventory, Migrate, Origin, minting, warnings};
use crate::funds::{Phase, Reason};
use crate::orders::batch::{Batch, fee_cell, needs_carrier};
use crate::orders::secp::cheques;
use crate::orders::{Note, Plan, Planner};

pub(in crate::orders) struct Steps<'p> {
    pub order: &'p Migrate,
    pub inventory: &'p Inventory,
    pub batch: Batch<'p>,
    pub plan: Plan,
    /// Where CKB waits between two transactions.
    pub home: Script,
    /// What every transaction needs beside the code of its locks.
    pub deps: Vec<CellDep>,
    /// The plain cells that owners of delegated cells must be left with, and why.
    for_owners: Vec<(Output, Note)>,
}

impl<'p> Steps<'p> {
    pub fn new(
        order: &'p Migrate,
        inventory: &'p Inventory,
        planner: &'p Planner<'p>,
    ) -> Result<Self> {
        let deps = match order.from {
            // The other locks take their curve's tables from the default lock's dep group.
            Origin::Secp(..) => vec![planner.view.chain.secp_dep()?],
            Origin::Holder(_) => Vec::new(),
        };
        Ok(Self {
            home: inventory.home.as_ref().unwrap_or(&order.to.lock).clone(),
            batch: Batch::new(
                planner,
                &inventory.accounts,
                &inventory.facts,
                inventory.plain.clone(),
            ),
            for_owners: Vec::new(),
            plan: Plan {
                left: inventory.left.clone(),
                notes: inventory.notes.clone(),
                timing: order.dao.unwrap_or_default(),
                ..Plan::default()
            },
            order,
            inventory,
            deps,
        })
    }

    pub fn keep_cells_for_owners(&mut self) -> Result<()> {
        let delegators = match &self.order.from {
            Origin::Holder(sources) => &sources.delegators[..],
            Origin::Secp(..) => &[],
        };
        let accounts = &self.inventory.accounts;
        self.for_owners =
            (self.batch.planner).cells_for_owners(accounts, delegators, &self.order.to)?;
        Ok(())
    }

    /// Whether the change is the cell that will open the new address, and so must be a cell.
    pub fn is_change_for_owner(&self) -> bool {
        let owner = delegated::args_of(&self.order.to.lock).map(|args| args.owner);
        owner == Some(lock_hash(&self.home))
    }

    pub fn ask_for_funds(&mut self, what: &str, shortfall: Option<Error>) -> Result<()> {
        let Some(cause) = shortfall else {
            return Ok(());
        };
        let lock = match &self.order.from {
            Origin::Secp(..) => self.order.from.usual_locks().swap_remove(0),
            Origin::Holder(_) => {
                let short = self.plan.left.iter().filter(|it| it.1 == Reason::TooSmall);
                let waiting = self.plan.waiting.iter().map(|stake| &stake.cell);
                let mut cells = short.map(|(cell, _)| cell).chain(waiting);
                cells.next().expect("a cell fell short").output.lock()
            }
        };
        let network = self.batch.planner.view.network();
        let remedy = match self.batch.accounts.iter().find(|it| *it.lock() == lock) {
            Some(account) if account.opener().is_some() => {
                let address = network.address(account.change_lock())?;
                format!("send some to {address}, and run this again")
            }
            _ => format!(
                "send some to an address of the old owner, such as {}, and migrate again",
                network.address(&lock)?
            ),
        };
        let note = format!("{what} cannot move for lack of plain CKB ({cause}): {remedy}");
        self.plan.notes.push(note.into());
        Ok(())
    }

    /// The smallest plain cell under the new lock, with room for fees.
    pub fn least_to_move(&self) -> u64 {
        fee_cell(&self.order.to.lock)
    }

    /// What the cells that stay for now lack to move later, if any cannot pay its own way.
    fn owed(&self) -> Option<u64> {
        let can_move_later = |(cell, reason): &&(Cell, Reason)| {
            let is_stuck = matches!(reason, Reason::BadArgs | Reason::Unclaimable);
            !cell.is_plain() && !is_stuck && *reason != Reason::BeingSpent
        };
        let lacks = |(cell, _): &(Cell, Reason)| {
            let script = cell.output.type_().to_opt();
            let (moved, _) = smallest(&self.order.to.lock, script, cell.data.clone());
            u64::from(moved.capacity()).checked_sub(cell.capacity())
        };
        let staying = self.plan.left.iter().filter(can_move_later);
        staying.filter_map(lacks).reduce(u64::saturating_add)
    }

    /// The plain cells that do not go to the new lock.
    pub fn kept_back(&self) -> Vec<Output> {
        let mut kept = self.kept_for_later();
        for (cell, _) in &self.for_owners {
            if kept.iter().all(|it| it.0.lock() != cell.0.lock()) {
                kept.push(cell.clone());
            }
        }
        kept
    }

    /// Those that must stay behind for later runs. Each is enough to move itself in the end.
    fn kept_for_later(&self) -> Vec<Output> {
        let mut locks = Vec::new();
        let is_locked_deposit = |(cell, reason): &(Cell, Reason)| {
            reason.due().is_some() && Asset::of(cell, &self.inventory.facts) == Asset::Deposit
        };
        let mut pays_requests = self.plan.left.iter().any(is_locked_deposit);
        for stake in &self.plan.waiting {
            let account = self.batch.account_of(&stake.cell);
            let needs_carrier = account.is_some_and(needs_carrier);
            let lock = stake.cell.output.lock();
            if stake.phase == Phase::Deposited {
                pays_requests = true;
            } else if needs_carrier && !locks.contains(&lock) {
                locks.push(lock);
            }
        }
        let owed = self.owed();
        let has_home = self.home != self.order.to.lock;
        if locks.is_empty() && has_home && (pays_requests || owed.is_some()) {
            locks.push(self.home.clone());
        }
        let mut extra = owed;
        let output = |lock: &Script| {
            let least = self.least_to_move().max(fee_cell(lock));
            let capacity = least.saturating_add(extra.take().unwrap_or(0));
            (plain_output(lock, capacity), Bytes::new())
        };
        locks.iter().map(output).collect()
    }

    pub fn move_plain(&mut self) -> Result<()> {
        let kept = self.kept_back();
        let plain = self.batch.plain.clone();
        let drafter = self.batch.drafter(&self.deps);
        match drafter.sweep(&plain, &self.order.to.lock, &kept) {
            Ok((drafts, _)) if drafts.is_empty() => {}
            Ok((drafts, _)) => {
                drafts.into_iter().for_each(|draft| self.batch.push(draft));
                let notes = self.for_owners.iter().map(|(_, note)| note.clone());
                self.plan.notes.extend(notes);
            }
            Err(error) if error.kind() == ErrorKind::Funds => {}
            Err(error) => return Err(error),
        }
        if !self.batch.drafts.is_empty() {
            self.give_rest_to_owner()?;
        }
        let reason = if kept.is_empty() {
            Reason::TooSmall
        } else if self.kept_for_later().is_empty() {
            Reason::KeptAsOwner
        } else {
            Reason::KeptBack
        };
        self.plan
            .left
            .extend(self.batch.plain.iter().map(|cell| (cell.clone(), reason)));
        Ok(())
    }

    /// The owners who have no plain cell after the drafts so far.
    fn owners_without_cells(&self) -> Vec<Script> {
        let made = self.batch.drafts.iter();
        let made = made.flat_map(|it| Cell::outputs_of(it.unsigned()));
        let given = Vec::from_iter(made.filter(|it| self.batch.account_of(it).is_none()));
        let left = self.plan.left.iter().map(|(cell, _)| cell);
        let cells = self.batch.plain.iter().chain(&given).chain(left);
        let has_cell = |lock: &Script| {
            let mut plain = cells.clone().filter(|it| it.is_plain());
            plain.any(|it| it.output.lock() == *lock)
        };
        let owners = self.for_owners.iter().map(|((cell, _), _)| cell.lock());
        owners.filter(|lock| !has_cell(lock)).collect()
    }

    /// Plain CKB that is too little for both a vault's cell and its owner's makes the owner's.
    fn give_rest_to_owner(&mut self) -> Result<()> {
        let mut owners = self.owners_without_cells().into_iter();
        let Some(owner) = owners.find(|it| Some(it) == self.order.to.owner.as_ref()) else {
            return Ok(());
        };
        let (plain, kept) = (self.batch.plain.clone(), self.kept_for_later());
        match self.batch.drafter(&self.deps).sweep(&plain, &owner, &kept) {
            Ok((drafts, _)) => drafts.into_iter().for_each(|it| self.batch.push(it)),
            Err(error) if error.kind() == ErrorKind::Funds => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Plan> {
        if !self.batch.drafts.is_empty() {
            for owner in self.owners_without_cells() {
                let note = self.batch.planner.no_owner_cell(&owner)?;
                self.plan.notes.push(note);
            }
        }
        let has_plain = !self.batch.plain.is_empty();
        let mut plan = self.plan;
        plan.aftermath.mintable = minting::find(self.order, self.inventory, self.batch.planner)?;
        plan.drafts = self.batch.into_drafts()?;
        plan.left
            .extend(plan.waiting.iter().map(|it| (it.cell.clone(), Reason::Dao)));
        let assets = plan
            .left
            .iter()
            .map(|(cell, _)| Asset::of(cell, &self.inventory.facts));
        plan.left_tokens = token::totals(&assets.collect::<Vec<_>>());
        let accounts = &self.inventory.accounts;
        plan.notes.extend(cheques::notes(&plan.drafts, accounts));
        plan.notes
            .extend(warnings::about(&plan, self.order, accounts, has_plain));
        Ok(plan)
    }
}
