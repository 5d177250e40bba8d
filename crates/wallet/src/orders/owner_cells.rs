//! The plain cell that an owner or an heir must spend in order to open delegated cells.

use std::collections::HashSet;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{Cell, Output, plain_output};
use ckb_sphincs_core::delegated::{self, OWNER_CELL};
use ckb_sphincs_core::lock::delegate::lock_hash;
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::{Error, Result};
use ckb_types::bytes::Bytes;
use ckb_types::packed::Script;

use super::{Note, Planner};
use crate::cause::Cause;
use crate::checks::Destination;
use crate::funds::{Holdings, Reason, Sources};

/// What a planner knows of the cells that open a payer's delegated ones.
#[derive(Clone, Default)]
pub(super) struct OwnerCells {
    /// The best free one of each opener.
    pub free: Vec<Cell>,
    /// An opener that has none.
    missing: Option<Script>,
    /// The delegate addresses that are shut for that reason.
    shut: HashSet<Script>,
}

impl OwnerCells {
    /// Takes the cells that nothing can open out of those that may be spent.
    pub fn narrow(&self, mut holdings: Holdings) -> Holdings {
        let is_shut = |cell: &Cell| self.shut.contains(&cell.output.lock());
        for (cell, reason) in &mut holdings.left {
            if matches!(reason, Reason::TypeScript | Reason::Dao | Reason::Data) && is_shut(cell) {
                *reason = Reason::NoOwnerCell;
            }
        }
        let shut = holdings.spendable.extract_if(.., |cell| is_shut(cell));
        (holdings.left).extend(shut.map(|cell| (cell, Reason::NoOwnerCell)));
        holdings
    }
}

impl Planner<'_> {
    /// The same planner, with the cells that open the delegated accounts of `from`. It fails if
    /// nothing at all can be spent for lack of one.
    pub fn spending(&self, from: &Sources) -> Result<Self> {
        let openers = from.openers();
        let mut planner = self.clone();
        if openers.is_empty() {
            return Ok(planner);
        }
        // The inputs that the user has chosen are the funds, and these are not.
        let mut unchosen = self.clone();
        unchosen.coins.chosen.clear();
        unchosen.owner_cells = OwnerCells::default();
        let all = from.with_openers();
        let signing = all.accounts().iter().filter(|it| it.opener().is_none());
        let holdings = unchosen.holdings(signing.map(Account::lock))?;

        let mut found = OwnerCells::default();
        for opener in openers {
            let cells = holdings.spendable.iter();
            let cells = cells.filter(|cell| cell.output.lock() == *opener.lock());
            // An earlier attempt's cell lets only one of the two commit.
            let best = cells.min_by_key(|cell| {
                let is_anchor = Some(&cell.out_point) == self.rival.anchor.as_ref();
                let is_reclaimed = self.rival.reclaimed.contains(cell);
                (!is_anchor, !is_reclaimed, cell.capacity())
            });
            if let Some(cell) = best {
                found.free.push(cell.clone());
                continue;
            }
            found.missing = Some(opener.lock().clone());
            let accounts = from.accounts().iter();
            let shut =
                accounts.filter(|it| it.opener().is_some_and(|it| it.lock() == opener.lock()));
            found.shut.extend(shut.map(|it| it.lock().clone()));
        }
        planner.owner_cells = found;

        let is_funds = |cell: &Cell| from.locks().any(|lock| *lock == cell.output.lock());
        let mut others = holdings
            .spendable
            .iter()
            .chain(holdings.left_for(Reason::TypeScript));
        let can_spend = !planner.owner_cells.free.is_empty() || others.any(is_funds);
        match planner.missing_owner_cell()? {
            Some(missing) if !can_spend => Err(missing),
            _ => Ok(planner),
        }
    }

    /// The error for an opener that has no cell, if there is one.
    pub(super) fn missing_owner_cell(&self) -> Result<Option<Error>> {
        let Some(lock) = &self.owner_cells.missing else {
            return Ok(None);
        };
        let address = self.view.network().address(lock)?;
        Ok(Some(Cause::NoOwnerCell { address }.into()))
    }

    /// The payer's time-locked cells whose date has not come.
    pub(super) fn not_due(&self, from: &Sources) -> Result<Vec<(Cell, Reason)>> {
        let holdings = self.funds.holdings(from.not_due.iter().map(|it| &it.0))?;
        let with_date = |cell: &Cell| {
            let (_, due) = from.not_due.iter().find(|it| it.0 == cell.output.lock())?;
            Some((cell.clone(), Reason::NotDue(*due)))
        };
        Ok(holdings.cells().filter_map(with_date).collect())
    }

    /// The cells that an order must make which moves all that `accounts` hold to `to`: one for each
    /// of them that is an owner, and one for the owner of `to` if that has none. `delegators` are
    /// those that a live cell names.
    pub(super) fn cells_for_owners(
        &self,
        accounts: &[Account],
        delegators: &[Script],
        to: &Destination,
    ) -> Result<Vec<(Output, Note)>> {
        let signing = accounts.iter();
        let signing = signing.filter(|it| it.opener().is_none() && !it.owner().keys().is_empty());
        let emptied = Vec::from_iter(signing.map(|it| it.lock().clone()));
        let with_deposits = self.funds.with_deposit_addresses(&emptied)?;
        let payees_owner = delegated::args_of(&to.lock).map(|args| args.owner);
        let mut owners = emptied.clone();
        owners.retain(|lock| {
            delegators.contains(lock)
                || with_deposits.contains(lock)
                || payees_owner == Some(lock_hash(lock))
        });
        if let Some(owner) = to.owner.as_ref().filter(|it| !emptied.contains(it))
            && !self.funds.holdings([owner])?.cells().any(Cell::is_plain)
        {
            owners.push(owner.clone());
        }
        owners.retain(|lock| *lock != to.lock);
        let kept = |lock: &Script| {
            let note = Note::OwnerCell {
                amount: Ckb(OWNER_CELL),
                address: self.view.network().address(lock)?,
            };
            Ok(((plain_output(lock, OWNER_CELL), Bytes::new()), note))
        };
        owners.iter().map(kept).collect()
    }
}
