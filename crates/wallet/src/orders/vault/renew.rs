//! Starting a vault's time again.

use ckb_sphincs_core::asset::dao::{self, CYCLE};
use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::{Cell, plain_output};
use ckb_sphincs_core::delay::Delay;
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::since::SECONDS_PER_EPOCH;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_core::{ErrorKind, Result};
use ckb_types::bytes::Bytes;
use ckb_types::packed::CellDep;

use crate::checks::Destination;
use crate::code::LockChoice;
use crate::funds::{Funds, Holder, Phase, Sources, Stake, halfway};
use crate::orders::batch::{MAX_DAO_CELLS, fee_cell};
use crate::orders::migrate::{Inventory, Steps};
use crate::orders::{Migrate, Order, Origin, Plan, Planner, Timing, terms};

/// Moves every cell of a vault back into it, so that its heir has to wait anew.
///
/// A deposit in the Nervos DAO cannot move. Its time starts again when its withdrawal is requested,
/// which stops its earnings until a later renewal claims it and deposits it again. So it is left
/// earning for as long as that is safe: see [`Renew::timing`].
#[derive(Clone, Debug)]
pub struct Renew {
    from: Sources,
    to: Destination,
    delay: Delay,
    /// With [`Timing::Now`], every deposit is requested. By default only those are that have used
    /// up half of the delay, or that will have no better moment before they do.
    pub timing: Timing,
    /// Where to look first for the code of type scripts.
    pub code_deps: Vec<CellDep>,
}

impl Renew {
    /// Refuses a vault that was only found.
    pub fn new(funds: &Funds, vault: &Vault) -> Result<Self> {
        Ok(Self {
            to: funds.vault_destination(vault)?,
            from: funds.sources(&Holder::from(vault.clone()), &LockChoice::default())?,
            delay: vault.delay(),
            timing: Timing::default(),
            code_deps: Vec::new(),
        })
    }

    /// Whether a deposit that falls to the heir at `opens` is to be requested at `now`.
    fn is_time_for(&self, stake: &Stake, opens: u64, now: u64) -> bool {
        let halfway = halfway(opens, self.delay);
        let is_last_window =
            stake.is_near_cycle_end() && halfway <= now + CYCLE * SECONDS_PER_EPOCH;
        let has_no_window = opens <= stake.request_times()[1];
        self.timing == Timing::Now || halfway <= now || is_last_window || has_no_window
    }

    fn renew_deposits(&self, steps: &mut Steps, planner: &Planner) -> Result<()> {
        let stakes = steps.inventory.stakes.clone();
        if stakes.is_empty() {
            return Ok(());
        }
        let since = self.delay.since();
        let locked = Vec::from_iter(stakes.iter().map(|it| (&it.cell, since)));
        let waits = planner.funds.waits(&locked)?;
        let now = planner.view.chain.tip()?.timestamp() / 1000;
        let mut ageing = Vec::new();
        let mut claimable = Vec::new();
        for (stake, wait) in stakes.into_iter().zip(waits) {
            let opens = wait.map_or(now, |due| due.about);
            match stake.phase {
                Phase::Deposited if self.is_time_for(&stake, opens, now) => ageing.push(stake),
                Phase::Claimable => claimable.push(stake),
                _ => steps.plan.waiting.push(stake),
            }
        }
        let deps = [planner.view.chain.dao_dep()?];
        steps.request(&ageing, &deps)?;
        let requested = std::mem::take(&mut steps.plan.aftermath.handed_over);
        steps.plan.waiting.extend(requested);
        for chunk in claimable.chunks(MAX_DAO_CELLS) {
            self.deposit_again(steps, chunk, &deps)?;
        }
        Ok(())
    }

    /// Each withdrawal becomes a deposit of its own, with what it has earned.
    fn deposit_again(&self, steps: &mut Steps, stakes: &[Stake], deps: &[CellDep]) -> Result<()> {
        let cells = Vec::from_iter(stakes.iter().map(|it| it.cell.clone()));
        let deposit = |it: &Stake| {
            let worth = it.cell.capacity().saturating_add(it.terms.earned);
            dao::deposit(&self.to.lock, worth)
        };
        let deposits = Vec::from_iter(stakes.iter().map(deposit));
        let drafter = steps.batch.drafter(deps);
        let plain = steps.batch.plain.clone();
        let is_short = |draft: &Result<Draft>| {
            (draft.as_ref()).is_err_and(|error| error.kind() == ErrorKind::Funds)
        };
        let mut draft = drafter.pay(&deposits, &cells, plain.clone(), Change::default());
        if is_short(&draft) {
            // A deposit cannot pay for its next request, and without one it falls to the heir.
            let for_fees = plain_output(&self.to.lock, fee_cell(&self.to.lock));
            let mut kept = [&deposits[..], &[(for_fees, Bytes::new())]].concat();
            let largest = (0..deposits.len()).max_by_key(|at| u64::from(kept[*at].0.capacity()));
            let largest = kept.remove(largest.expect("a chunk has a withdrawal"));
            draft = drafter.drain(&cells, &plain, largest, &kept);
        }
        if is_short(&draft) {
            // They are too little for both, and so stay out of the DAO.
            let output = (plain_output(&self.to.lock, 0), Bytes::new());
            draft = drafter.drain(&cells, &plain, output, &[]);
        }
        steps.batch.push(draft?);
        Ok(())
    }
}

impl Order for Renew {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        vec![terms::line("renew", &self.to.lock)]
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn needs_blocks(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let planner = &planner.spending(&self.from)?;
        let order = Migrate {
            from: Origin::Holder(self.from.clone()),
            to: self.to.clone(),
            dao: None,
            code_deps: self.code_deps.clone(),
            leave: Vec::new(),
        };
        let holdings = planner.holdings(self.from.locks())?;
        let inventory = Inventory::of(&order, planner, self.from.accounts.clone(), holdings)?;
        let mut steps = Steps::new(&order, &inventory, planner)?;
        // A deposit that is about to fall to the heir cannot wait for the end of its cycle.
        steps.plan.timing = Timing::Now;
        self.renew_deposits(&mut steps, planner)?;
        steps.move_tokens_and_whole_cells()?;
        let is_old = |cell: &Cell| inventory.plain.contains(cell);
        super::finish(steps, is_old)
    }
}
