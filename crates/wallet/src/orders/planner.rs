//! What orders plan with: the cells that can be spent, and an earlier attempt to conflict with.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::build::{Change, Drafter, Limits};
use ckb_sphincs_core::cell::{Cell, Output, total};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::fee::{Fees, Replacement};
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Error, ErrorKind, Result, ensure, error};
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, OutPoint, Script};

use super::coins::Coins;
use super::owner_cells::OwnerCells;
use crate::cause::Cause;
use crate::chain::{CellState, ListedCell, Search, TxStatus};
use crate::code::Codes;
use crate::funds::{Funds, Holdings, Reason, Sources};
use crate::view::View;

/// How a new attempt at a payment must relate to one that is not settled.
#[derive(Clone, Default)]
pub(crate) struct Rival {
    /// A cell that the earlier attempt spends. Spending it again lets at most one of them commit.
    pub anchor: Option<OutPoint>,
    /// The inputs of an attempt in the pool that is to be replaced. They count as free.
    pub reclaimed: Vec<Cell>,
    pub replacement: Option<Replacement>,
}

/// The wallet as an [`Order`](crate::orders::Order) sees it.
#[derive(Clone)]
pub struct Planner<'w> {
    pub(crate) view: View<'w>,
    pub(crate) codes: Codes<'w>,
    pub(crate) funds: Funds<'w>,
    pub(crate) fees: Fees,
    pub(crate) rival: Rival,
    pub(crate) coins: Coins,
    /// A fee to be exceeded, so that the transaction comes out as another.
    pub(crate) taken_fee: Option<u64>,
    pub(super) owner_cells: OwnerCells,
    no_facts: Facts,
}

impl<'w> Planner<'w> {
    pub(crate) fn new(codes: Codes<'w>, fees: Fees, rival: Rival) -> Self {
        Self {
            view: codes.view,
            codes,
            funds: Funds::new(codes),
            fees,
            rival,
            coins: Coins::default(),
            taken_fee: None,
            owner_cells: OwnerCells::default(),
            no_facts: Facts::default(),
        }
    }

    /// The cells under these locks that this payment can spend, and the others.
    pub fn holdings<'a>(&self, locks: impl IntoIterator<Item = &'a Script>) -> Result<Holdings> {
        self.search(&Vec::from_iter(locks.into_iter().map(Search::exact)))
    }

    /// The same for any searches.
    pub(crate) fn search(&self, searches: &[Search]) -> Result<Holdings> {
        let reclaimed = &self.rival.reclaimed;
        let holdings = self
            .funds
            .search(searches, reclaimed, &self.coins.unlisted)?;
        let holdings = self.owner_cells.narrow(holdings);
        self.coins.narrow(holdings, reclaimed)
    }

    /// A builder with the wallet's fees and the node's limits.
    pub fn drafter<'a>(&'a self, accounts: &'a [Account], deps: &'a [CellDep]) -> Drafter<'a> {
        // That fee was enough for any replacement that this is.
        let above = self.taken_fee.map(|fee| Replacement {
            replaced_fees: fee.saturating_add(1),
            extra_rate: 0,
        });
        Drafter {
            accounts,
            owner_cells: &self.owner_cells.free,
            extra_deps: deps,
            facts: &self.no_facts,
            fees: self.fees,
            limits: Limits {
                min_fee_rate: self.view.info.min_fee_rate,
                max_size: self.view.info.max_tx_size,
                replacement: above.or(self.rival.replacement),
            },
        }
    }

    /// Pays `outputs` from plain cells, with change back to the largest one's lock.
    pub fn pay(&self, from: &Sources, outputs: &[Output], deps: &[CellDep]) -> Result<Draft> {
        let planner = self.spending(from)?;
        planner.when_funded(from, |holdings| {
            let anchor = planner.anchor_among(holdings.spendable.iter())?;
            let drafter = planner.drafter(&from.accounts, deps);
            let forced = if self.coins.chosen.is_empty() {
                Vec::from_iter(anchor)
            } else {
                holdings.spendable.clone()
            };
            drafter.pay(outputs, &forced, holdings.spendable, Change::default())
        })
    }

    /// Builds a draft from what `from` holds, and proves its inputs.
    pub(crate) fn when_funded(
        &self,
        from: &Sources,
        build: impl FnOnce(Holdings) -> Result<Draft>,
    ) -> Result<Draft> {
        match build(self.holdings(from.locks())?) {
            Ok(draft) => {
                self.view.verify_inputs(draft.relied_on(), |_| ())?;
                Ok(draft)
            }
            Err(error) if error.kind() == ErrorKind::Funds => {
                Err(self.with_funds_out_of_reach(error, from)?)
            }
            Err(error) => Err(error),
        }
    }

    /// The cell that this attempt must spend, if there was an earlier one. If it is an owner's cell
    /// that is no part of the funds, the builder spends it unasked.
    pub(crate) fn anchor_among<'c>(
        &self,
        mut cells: impl Iterator<Item = &'c Cell>,
    ) -> Result<Option<Cell>> {
        let Some(anchor) = &self.rival.anchor else {
            return Ok(None);
        };
        let cell = cells.find(|cell| cell.out_point == *anchor);
        let mut lendable = self.owner_cells.free.iter();
        if cell.is_none() && !lendable.any(|it| it.out_point == *anchor) {
            return Err(not_settled());
        }
        Ok(cell.cloned())
    }

    /// The payer's cells under locks whose code is not at hand.
    pub(crate) fn out_of_reach(&self, from: &Sources) -> Result<Vec<Cell>> {
        let holdings = self.funds.holdings(&from.out_of_reach)?;
        Ok(holdings.cells().cloned().collect())
    }

    fn with_funds_out_of_reach(&self, error: Error, from: &Sources) -> Result<Error> {
        if let Some(missing) = self.missing_owner_cell()? {
            return Ok(missing.about(error));
        }
        Ok(match total(&self.out_of_reach(from)?) {
            0 => error,
            more => Cause::FundsOutOfReach {
                shortfall: error,
                more: Ckb(more),
            }
            .into(),
        })
    }

    /// A cell that can be moved now, read from the transaction that made it, with that transaction.
    pub(crate) fn movable_cell(&self, out_point: &OutPoint) -> Result<(Cell, TransactionView)> {
        let name = out_point_to_text(out_point);
        let (cell, parent) = self.view.proven_cell(out_point)?;
        let is_free = self.rival.reclaimed.contains(&cell);
        let state = if is_free {
            CellState::Live
        } else {
            self.view.state(out_point)?
        };
        if state == CellState::Live && !is_free && self.coins.reserved.contains(out_point) {
            return Err(self.coins.refuse_reserved(out_point));
        }
        ensure!(
            state != CellState::Gone,
            Refused,
            "cell {name} is already spent"
        );
        let status = parent
            .is_cellbase()
            .then(|| self.view.chain.status(&parent.hash()));
        let reward_block = match status.transpose()? {
            Some(TxStatus::Committed(block)) => Some(block),
            _ => None,
        };
        let listed = ListedCell { cell, reward_block };
        match self.funds.obstacle(&listed, state) {
            None | Some(Reason::TypeScript | Reason::Data) => Ok((listed.cell, parent)),
            Some(reason) => Err(error!(Refused, "cell {name} cannot be moved: {reason}")),
        }
    }
}

pub(crate) fn not_settled() -> Error {
    error!(
        Unsettled,
        "an earlier attempt at this payment is not settled: try again"
    )
}
