//! The plain cell that an owner or an heir must spend in order to open delegated cells.

use std::collections::HashSet;

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::{Cell, Output, plain_output};
use ckb_sphincs_core::delegated::{self, OWNER_CELL};
use ckb_sphincs_core::draft::Draft;
use ckb_sphincs_core::lock::delegate::lock_hash;
use ckb_sphincs_core::owner::Account;
use ckb_sphincs_core::{Error, Result};
use ckb_types::bytes::Bytes;
use ckb_types::packed::{OutPoint, Script};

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
            if is_asset(*reason) && is_shut(cell) {
                *reason = Reason::NoOwnerCell;
            }
        }
        let shut = holdings.spendable.extract_if(.., |cell| is_shut(cell));
        (holdings.left).extend(shut.map(|cell| (cell, Reason::NoOwnerCell)));
        holdings
    }
}

/// Whether a cell is free, and stays only because it is not plain.
fn is_asset(reason: Reason) -> bool {
    matches!(reason, Reason::TypeScript | Reason::Dao | Reason::Data)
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
        // A stranger's time-locked gift must not stop what needs no plain cell, such as a claim.
        let assets = holdings.left.iter().filter(|it| is_asset(it.1));
        let mut others = holdings.spendable.iter().chain(assets.map(|it| &it.0));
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

    /// A warning for each owner of delegated cells whose last plain cell `drafts` use up.
    pub(crate) fn last_owner_cells(&self, drafts: &[Draft]) -> Result<Vec<Note>> {
        let mut emptied = Vec::new();
        for draft in drafts {
            for group in draft
                .groups()
                .iter()
                .filter(|it| !it.owner.keys().is_empty())
            {
                let mut cells = group.indices.iter().map(|at| &draft.inputs()[*at]);
                let lock = cells.find(|it| it.is_plain()).map(|it| it.output.lock());
                emptied.extend(lock.filter(|it| !emptied.contains(it)));
            }
        }
        let inputs = drafts.iter().flat_map(Draft::inputs);
        let spent = HashSet::<&OutPoint>::from_iter(inputs.map(|it| &it.out_point));
        let stays = |cell: &Cell, lock: &Script| {
            cell.is_plain() && cell.output.lock() == *lock && !spent.contains(&cell.out_point)
        };
        let made = drafts.iter().flat_map(|it| Cell::outputs_of(it.unsigned()));
        let coming = Vec::from_iter(made.chain(self.coins.unlisted.iter().cloned()));
        emptied.retain(|lock| !coming.iter().any(|it| stays(it, lock)));
        let holdings = self.funds.holdings(&emptied)?;
        emptied.retain(|lock| !holdings.cells().any(|it| stays(it, lock)));
        if emptied.is_empty() {
            return Ok(Vec::new());
        }

        let delegated = self.funds.delegated_to(&emptied)?;
        let with_deposits = self.funds.with_deposit_addresses(&emptied)?;
        emptied.retain(|lock| {
            with_deposits.contains(lock)
                || delegated.iter().any(|it| it.args.owner == lock_hash(lock))
        });
        emptied.iter().map(|it| self.no_owner_cell(it)).collect()
    }

    pub(super) fn no_owner_cell(&self, owner: &Script) -> Result<Note> {
        let address = self.view.network().address(owner)?;
        Ok(Note::NoOwnerCell { address })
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
