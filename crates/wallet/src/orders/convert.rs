//! Moving one cell as it is.

use ckb_sphincs_core::build::Change;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::system::TYPE_ID;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{ErrorKind, Result, ensure};
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, OutPoint};

use super::{Order, Plan, Planner, secp, terms};
use crate::cause::Cause;
use crate::checks::{Destination, scripts};
use crate::funds::{Holder, Sources, payer_of};

/// Moves one cell under another lock, with its type script and data unchanged. If it is too small
/// for its new lock and the fee, plain cells of the same owner make up the rest.
#[derive(Clone, Debug)]
pub struct Convert {
    /// The cell.
    pub cell: OutPoint,
    /// Whose it is.
    pub from: CellOwner,
    /// Whose it is to be.
    pub to: Destination,
    /// Where to look for its type script's code, before the transaction that made the cell.
    pub type_deps: Vec<CellDep>,
}

/// Who spends a cell.
#[derive(Clone, Debug)]
pub enum CellOwner {
    /// One of these addresses.
    Sources(Sources),
    /// Whichever address of a holder the cell is under. The lock's code is in the given cell, or
    /// else in a recorded one.
    Holder(Holder, Option<OutPoint>),
}

impl CellOwner {
    pub(super) fn payer(&self) -> Vec<u8> {
        match self {
            Self::Sources(sources) => sources.payer(),
            Self::Holder(holder, _) => payer_of(&holder.forms()[0]),
        }
    }

    /// The addresses to spend `cell` with. Fails if it is someone else's.
    pub(super) fn sources_of(&self, cell: &Cell, planner: &Planner) -> Result<Sources> {
        let sources = match self {
            Self::Sources(sources) => sources.clone(),
            Self::Holder(holder, code) => Sources::of(vec![planner.funds.account_of(
                holder,
                cell,
                code.as_ref(),
            )?]),
        };
        ensure!(
            sources.locks().any(|lock| *lock == cell.output.lock()),
            Refused,
            "cell {} does not belong to this key: it is under {}",
            out_point_to_text(&cell.out_point),
            planner.view.network().address(&cell.output.lock())?
        );
        Ok(sources)
    }
}

impl Order for Convert {
    fn payer(&self) -> Vec<u8> {
        self.from.payer()
    }

    fn names(&self) -> Vec<String> {
        let cell = out_point_to_text(&self.cell);
        vec![terms::line(&cell, &self.to.lock)]
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let name = out_point_to_text(&self.cell);
        let mut deployments = planner.codes.registry.deployments().iter();
        ensure!(
            deployments.all(|it| *it.out_point() != self.cell),
            Refused,
            "cell {name} is a recorded code cell, which must stay where it is"
        );
        let (cell, parent) = planner.movable_cell(&self.cell)?;
        let (from, other) = match (self.account_beside_default(planner, &cell)?, &self.from) {
            (Some(other), CellOwner::Sources(from)) => (from.clone(), Some(other)),
            _ => (self.from.sources_of(&cell, planner)?, None),
        };
        let mut deps = self.deps_of(planner, &cell, &parent)?;
        if other.is_some() {
            // Those locks take their curve's tables from the default lock's dep group.
            deps.push(planner.view.chain.secp_dep()?);
        }
        let accounts = Vec::from_iter(from.accounts.iter().cloned().chain(other));
        let change = Change {
            lock: None,
            may_join_output: self.to.is_own,
        };
        let planner = planner.spending(&from)?;
        let spare = || Ok(planner.holdings(from.locks())?.spendable);
        let drafter = planner.drafter(&accounts, &deps);
        let draft = drafter.convert(cell, &self.to.lock, spare, change)?;
        let others = draft.inputs().iter().filter(|it| it.out_point != self.cell);
        planner.view.verify_inputs(others, |_| ())?;
        Ok(draft.into())
    }
}

impl Convert {
    /// A secp256k1 key can also have the cell under a lock time, a cheque or anyone-can-pay.
    fn account_beside_default(&self, planner: &Planner, cell: &Cell) -> Result<Option<Account>> {
        let CellOwner::Sources(from) = &self.from else {
            return Ok(None);
        };
        let keys = from.secp_keys();
        if keys.is_empty() || from.locks().any(|lock| *lock == cell.output.lock()) {
            return Ok(None);
        }
        secp::account_of(cell, &keys, &self.type_deps, planner)
    }

    fn deps_of(
        &self,
        planner: &Planner,
        cell: &Cell,
        parent: &TransactionView,
    ) -> Result<Vec<CellDep>> {
        let given = &self.type_deps[..];
        let script = cell.output.type_().to_opt();
        let Some(script) = script.filter(|it| it.code_hash() != TYPE_ID.into()) else {
            return Ok(given.to_vec());
        };
        for dep in given.iter().cloned().chain(parent.cell_deps()) {
            let cells =
                match scripts::resolve_deps([dep.clone()], |it| planner.view.chain.live_cell(it)) {
                    Err(error) if error.kind() == ErrorKind::Refused => continue,
                    resolved => resolved?,
                };
            if cells.iter().any(|cell| cell.provides(&script)) {
                return Ok([given, &[dep]].concat());
            }
        }
        Err(Cause::NoTypeCode.into())
    }
}
