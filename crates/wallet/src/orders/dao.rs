//! The three steps of the Nervos DAO, for cells that stay with their holder.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::{Facts, dao};
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, min_capacity, total};
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::packed::OutPoint;

use super::batch::{Batch, MAX_DAO_CELLS, chunks, fee_cell};
use super::{Note, Order, Plan, Planner, terms};
use crate::cause::Cause;
use crate::funds::{Holdings, Phase, Reason, Sources, Stake};

const SHORT_DELAY: &str = "a deposit cannot move for 30 days, and this vault's delay is no longer. \
                           So its heir may be able to claim the deposit as soon as you are";

/// Deposits an amount, under the address of the largest cell that pays for it, unless a stranger may
/// be able to freeze that one. It leaves a plain cell, as a deposit cannot pay for its own request.
#[derive(Clone, Debug)]
pub struct Deposit {
    /// The holder.
    pub from: Sources,
    /// In shannons.
    pub amount: u64,
}

/// Requests the withdrawal of deposits, which stops their earnings. A plain cell pays the fee.
#[derive(Clone, Debug)]
pub struct Request {
    /// The holder.
    pub from: Sources,
    /// The deposits.
    pub which: Which,
    /// When to request them.
    pub timing: Timing,
}

/// When a deposit's withdrawal is requested. It can be claimed only at the end of its cycle, however
/// early that is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// Only in the cycle's last two days, but not in its last hour.
    #[default]
    NearCycleEnd,
    /// At once.
    Now,
}

impl Timing {
    pub(super) fn requests(self, stake: &Stake) -> bool {
        stake.phase == Phase::Deposited && (self == Self::Now || stake.is_near_cycle_end())
    }
}

/// Claims withdrawals whose cycle is over, with all that they have earned less the fee.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The holder.
    pub from: Sources,
    /// The withdrawals.
    pub which: Which,
}

/// Which DAO cells are meant.
#[derive(Clone, Debug)]
pub enum Which {
    /// All that are ready for the step.
    All,
    /// This one.
    One(OutPoint),
}

fn names(step: &str, from: &Sources) -> Vec<String> {
    terms::names(&format!("dao {step}"), from, None)
}

impl Order for Deposit {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        names(&format!("deposit {}", self.amount), &self.from)
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let planner = planner.spending(&self.from)?;
        let deps = [planner.view.chain.dao_dep()?];
        let draft = planner.when_funded(&self.from, |Holdings { spendable, .. }| {
            let anchor = planner.anchor_among(spendable.iter())?;
            let first = anchor
                .as_ref()
                .or(spendable.iter().max_by_key(|it| it.capacity()));
            let first = first
                .cloned()
                .ok_or_else(|| error!(Funds, "there is no CKB to deposit"))?;
            let lock = self.from.keeper(&first.output.lock()).clone();
            let kept = fee_cell(&lock);
            let most = total(&spendable).saturating_sub(kept);
            ensure!(
                self.amount <= most,
                Funds,
                "at most {} can be deposited, as {} must stay outside to pay for this and for the \
                 withdrawal",
                Ckb(most),
                Ckb(kept)
            );
            let output = dao::deposit(&lock, self.amount);
            let least = min_capacity(&output.0, &output.1);
            if self.amount < least {
                let (least, amount) = (Ckb(least), Ckb(self.amount));
                return Err(Cause::BelowMinimum { least, amount }.into());
            }
            let drafter = planner.drafter(&self.from.accounts, &deps);
            drafter.pay(&[output], &[first], spendable, Change::default())
        })?;
        let lock = draft.unsigned().output(0).map(|it| it.lock());
        let heir = lock.and_then(|it| delegated::args_of(&it)?.heir);
        let mut plan = Plan::from(draft);
        if heir.is_some_and(|it| u64::from(it.delay) <= dao::CYCLE) {
            plan.notes.push(SHORT_DELAY.into());
        }
        Ok(plan)
    }
}

/// A holder's DAO cells, parted into those that are to take a step and the others.
struct Selection {
    chosen: Vec<Stake>,
    others: Vec<Stake>,
    facts: Facts,
    plain: Vec<Cell>,
    note: Option<Note>,
}

impl Which {
    fn name(&self) -> String {
        match self {
            Self::All => "all".into(),
            Self::One(cell) => out_point_to_text(cell),
        }
    }

    fn select(&self, planner: &Planner, from: &Sources, phase: Phase) -> Result<Selection> {
        let holdings = planner.holdings(from.locks())?;
        let is_meant = |cell: &&Cell| match self {
            Self::All => true,
            Self::One(out_point) => cell.out_point == *out_point,
        };
        if let Self::One(cell) = self
            && holdings.left_for(Reason::Reserved).any(|it| is_meant(&it))
        {
            return Err(planner.coins.refuse_reserved(cell));
        }
        let note = match self {
            Self::All => planner.held_back(from, &dao::type_script().calc_script_hash())?,
            Self::One(_) => None,
        };
        let cells: Vec<Cell> = holdings
            .left_for(Reason::Dao)
            .filter(is_meant)
            .cloned()
            .collect();
        let facts = planner.funds.dao_facts(&cells)?;
        let stakes = planner.funds.stakes_among(&cells, &facts)?.into_iter();
        let (chosen, others): (Vec<_>, Vec<_>) = stakes.partition(|stake| stake.phase == phase);
        if let Self::One(cell) = self {
            if let Some(stake) = others.first() {
                return Err(error!(Refused, "this step does not fit cell {stake}"));
            }
            if chosen.is_empty() {
                return Err(Cause::NotInDao(cell.clone()).into());
            }
        }
        Ok(Selection {
            chosen,
            others,
            facts,
            plain: holdings.spendable,
            note,
        })
    }
}

impl Selection {
    fn cells(&self) -> Vec<Cell> {
        self.chosen.iter().map(|stake| stake.cell.clone()).collect()
    }

    fn batch<'p>(&'p self, planner: &'p Planner, from: &'p Sources) -> Batch<'p> {
        Batch::new(planner, &from.accounts, &self.facts, self.plain.clone())
    }
}

/// Each transaction has the cells of one address, so that they stay where they are.
fn by_address(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    let runs = cells.chunk_by(|a, b| a.output.lock() == b.output.lock());
    runs.flat_map(|run| chunks(run, MAX_DAO_CELLS))
}

/// What deposits will be once they have become the cells in `requested`.
pub(super) fn once_requested(deposits: &[Stake], requested: Vec<Cell>) -> Vec<Stake> {
    let later = |(deposit, cell): (&Stake, Cell)| {
        let mut stake = deposit.clone();
        stake.cell = cell;
        stake.phase = Phase::Requested;
        stake
    };
    deposits.iter().zip(requested).map(later).collect()
}

impl Order for Request {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        names(&format!("request {}", self.which.name()), &self.from)
    }

    fn takes_all(&self) -> bool {
        matches!(self.which, Which::All)
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let planner = &planner.spending(&self.from)?;
        let mut selection = self.which.select(planner, &self.from, Phase::Deposited)?;
        let untimely = selection
            .chosen
            .extract_if(.., |it| !self.timing.requests(it));
        let untimely = Vec::from_iter(untimely);
        if let (Which::One(_), [stake]) = (&self.which, &untimely[..]) {
            return Err(Cause::UntimelyRequest(vec![stake.to_string()]).into());
        }
        let deferred = (!untimely.is_empty()).then_some(Note::KeepsEarning(untimely.len()));
        selection.others.extend(untimely);
        let mut batch = selection.batch(planner, &self.from);
        let mut requested = Vec::new();
        let deps = [planner.view.chain.dao_dep()?];
        for chunk in by_address(&selection.cells()) {
            requested.extend(batch.request(chunk, None, &deps)?);
        }
        Ok(Plan {
            drafts: batch.into_drafts()?,
            waiting: [
                once_requested(&selection.chosen, requested),
                selection.others,
            ]
            .concat(),
            notes: selection.note.into_iter().chain(deferred).collect(),
            timing: self.timing,
            ..Plan::default()
        })
    }
}

impl Order for Claim {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        names(&format!("claim {}", self.which.name()), &self.from)
    }

    fn takes_all(&self) -> bool {
        matches!(self.which, Which::All)
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let planner = &planner.spending(&self.from)?;
        let selection = self.which.select(planner, &self.from, Phase::Claimable)?;
        let mut batch = selection.batch(planner, &self.from);
        let deps = [planner.view.chain.dao_dep()?];
        for chunk in by_address(&selection.cells()) {
            let own = chunk[0].output.lock();
            batch.claim(chunk, &[], self.from.change_lock(&own), false, &deps)?;
        }
        Ok(Plan {
            drafts: batch.into_drafts()?,
            waiting: selection.others,
            notes: Vec::from_iter(selection.note),
            ..Plan::default()
        })
    }
}
