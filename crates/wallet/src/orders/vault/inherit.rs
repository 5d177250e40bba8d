//! Taking what has fallen to an heir.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::{Cell, total};
use ckb_sphincs_core::delegated;
use ckb_sphincs_core::lock::delegate::lock_hash;
use ckb_sphincs_core::owner::Account;
use ckb_types::packed::{CellDep, OutPoint, Script};

use crate::cause::Cause;
use crate::checks::Destination;
use crate::funds::{MissingCell, Reason, Role, Sources, by_hash};
use crate::orders::migrate::{Inventory, Steps};
use crate::orders::{Migrate, Note, Order, Origin, Plan, Planner, Timing};

/// Finds the vaults that name a holder as their heir, and moves every cell that is due to the heir's
/// own address.
///
/// A deposit in the Nervos DAO is requested at once, under args that name only the heir. A later
/// run claims it, as does the heir's own [`Claim`](crate::orders::Claim).
#[derive(Clone, Debug)]
pub struct Inherit {
    /// The heir.
    pub heir: Sources,
    /// Where to look first for the code of type scripts.
    pub code_deps: Vec<CellDep>,
}

/// The heir's vaults, parted by what is due.
#[derive(Default)]
struct Estate {
    /// Those that have a cell which is.
    accounts: Vec<Account>,
    due: Vec<Cell>,
    /// The cells that have to wait, or that the heir has no way to open now.
    left: Vec<(Cell, Reason)>,
    /// The heir's addresses to which something is due, and which have no plain cell.
    missing: Vec<MissingCell>,
}

impl Inherit {
    fn estate(&self, planner: &Planner) -> Result<Estate> {
        let funds = planner.funds;
        let openers = by_hash(self.heir.accounts());
        // The code of an address with no cell may not have been sought, and its vaults count too.
        let signing = openers.values().map(|it| it.lock());
        let locks = signing.chain(&self.heir.out_of_reach);
        let locks = locks.filter(|it| delegated::args_of(it).is_none());
        let locks = HashMap::<_, _>::from_iter(locks.map(|it| (lock_hash(it), it)));
        let mut found = funds.all_vaults()?;
        found.retain(|it| (it.args.heir).is_some_and(|heir| locks.contains_key(&heir.lock_hash)));
        let with_roles = Vec::from_iter(found.iter().map(|it| (it, Some(Role::Heir))));
        let statuses = funds.vault_statuses(&with_roles)?;

        let mut estate = Estate::default();
        let mut code = None;
        let mut lacks_cell = HashMap::new();
        for (vault, status) in found.iter().zip(statuses) {
            // An earlier run has requested this withdrawal, so that it is the heir's own already.
            let is_own = !delegated::has_other_heir(&vault.args)
                && self.heir.locks().any(|lock| *lock == vault.lock);
            let count = estate.due.len();
            for it in status.cells {
                match it.opens.filter(|_| !is_own) {
                    Some(due) => estate.left.push((it.cell, Reason::NotDue(due))),
                    None => estate.due.push(it.cell),
                }
            }
            if estate.due.len() == count {
                continue;
            }
            if let Entry::Vacant(entry) = lacks_cell.entry(status.heir) {
                let lock = locks[&status.heir];
                if *entry.insert(!planner.holdings([lock])?.cells().any(Cell::is_plain)) {
                    estate.missing.push(MissingCell {
                        role: Role::Heir,
                        address: planner.view.network().address(lock)?,
                    });
                }
            }
            let reason = match (lacks_cell[&status.heir], openers.get(&status.heir)) {
                (true, _) => Reason::NoOwnerCell,
                (false, None) => Reason::NoCode,
                (false, Some(opener)) => {
                    let dep = match &code {
                        Some(dep) => dep,
                        None => code.insert(funds.delegate_dep(&vault.lock)?),
                    };
                    let account = Account::delegated(vault.lock.clone(), dep.clone(), opener)?;
                    estate.accounts.push(account);
                    continue;
                }
            };
            let shut = estate.due.drain(count..);
            estate.left.extend(shut.map(|cell| (cell, reason)));
        }
        Ok(estate)
    }
}

impl Estate {
    /// Of `cells`, that of the heir's address to which most is due. A stranger's small vault for
    /// another address of the same key must not steer the rest there.
    fn main_cell<'c>(&self, cells: &'c [Cell]) -> Option<&'c Cell> {
        let openers = self.accounts.iter();
        let openers = openers.filter_map(|it| Some((it.lock(), it.opener()?.lock())));
        let openers = HashMap::<&Script, &Script>::from_iter(openers);
        cells.iter().max_by_key(|cell| {
            let is_its = |due: &&Cell| *openers[&due.output.lock()] == cell.output.lock();
            total(self.due.iter().filter(is_its))
        })
    }
}

impl Order for Inherit {
    fn payer(&self) -> Vec<u8> {
        self.heir.payer()
    }

    fn names(&self) -> Vec<String> {
        vec!["inherit".into()]
    }

    fn takes_all(&self) -> bool {
        true
    }

    fn needs_blocks(&self) -> bool {
        true
    }

    fn plan(&self, planner: &Planner) -> Result<Plan> {
        let estate = self.estate(planner)?;
        let is_all_shut = estate.due.is_empty()
            && (estate.left.iter()).all(|(_, reason)| *reason == Reason::NoOwnerCell);
        if let (true, [only]) = (is_all_shut, &estate.missing[..]) {
            let address = only.address.clone();
            return Err(Cause::NoOwnerCell { address }.into());
        }
        let notes = Vec::from_iter(estate.missing.iter().cloned().map(Note::HeirHasNoCell));
        let from = Sources::of(estate.accounts.clone());
        let planner = &planner.spending(&from)?;
        let Some(own_cell) = estate.main_cell(&planner.owner_cells.free) else {
            return Ok(Plan {
                left: estate.left,
                notes,
                ..Plan::default()
            });
        };

        let due = HashSet::<&OutPoint>::from_iter(estate.due.iter().map(|it| &it.out_point));
        let mut holdings = planner.holdings(from.locks())?;
        holdings.spendable.retain(|it| due.contains(&it.out_point));
        holdings.left.retain(|it| due.contains(&it.0.out_point));
        // It pays for what cannot pay for itself, such as a deposit's request.
        holdings.spendable.push(own_cell.clone());

        let from = from.with_openers();
        let order = Migrate {
            to: Destination::own(self.heir.keeper(&own_cell.output.lock()).clone()),
            from: Origin::Holder(from.clone()),
            // Until its withdrawal is requested, a deposit is not the heir's alone.
            dao: Some(Timing::Now),
            code_deps: self.code_deps.clone(),
            leave: Vec::new(),
        };
        let inventory = Inventory::of(&order, planner, from.accounts, holdings)?;
        let mut steps = Steps::new(&order, &inventory, planner)?;
        steps.withdraw_from_dao()?;
        steps.move_tokens_and_whole_cells()?;
        let mut plan = super::finish(steps, |cell| due.contains(&cell.out_point))?;
        plan.left.extend(estate.left);
        plan.notes.extend(notes);
        Ok(plan)
    }
}
