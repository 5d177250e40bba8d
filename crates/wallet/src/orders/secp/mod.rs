//! The cells of a secp256k1 wallet under all of its locks, and which of them can be spent now.

pub(super) mod cheques;
mod lock_time;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::owner::{Account, Owner, SecpTerms};
use ckb_sphincs_core::system::secp_lock;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_core::{Result, error};
use ckb_types::packed::{CellDep, Script};

use crate::cause::Cause;
use crate::chain::Search;
use crate::code::CodeFinder;
use crate::funds::{Family, Holdings, KeyLocks, Reason, SecpLocks};
use crate::orders::{Note, Planner};

/// What an owner holds, and the accounts that spend it.
#[derive(Default)]
pub(super) struct Found {
    pub accounts: Vec<Account>,
    pub holdings: Holdings,
    pub notes: Vec<Note>,
}

/// A cell, and why it is not plain CKB to be spent now.
type Held = (Cell, Option<Reason>);

/// Who opens a lock, or why nobody can.
type Opener = std::result::Result<Owner, Reason>;

fn on_terms(terms: SecpTerms) -> Opener {
    Ok(Owner::SecpOnTerms(Arc::new(terms)))
}

/// Every cell of these keys. `code_deps` may hold the code of their locks.
pub(super) fn survey(
    keys: &[[u8; 20]],
    code_deps: &[CellDep],
    planner: &Planner,
    finder: &mut CodeFinder,
) -> Result<Found> {
    let locks = planner.funds.key_locks(keys, code_deps)?;
    let defaults = keys.iter().map(|key| Search::exact(&secp_lock(*key)));
    let searches = Vec::from_iter(defaults.chain(locks.searches()?));
    let Holdings { spendable, left } = planner.search(&searches)?;
    let plain = spendable.into_iter().map(|cell| (cell, None));
    let mut held = Vec::from_iter(plain.chain(left.into_iter().map(|it| (it.0, Some(it.1)))));

    let mut found = Found::default();
    found.notes.extend(cheques::drop_empty(&locks, &mut held));
    let mut openers = HashMap::new();
    for (cell, _) in &held {
        let lock = cell.output.lock();
        if let Entry::Vacant(entry) = openers.entry(lock) {
            let account = account(entry.key(), &held, &locks, planner, finder)?;
            entry.insert(account.clone().map(|it| it.owner().clone()));
            found.accounts.extend(account);
        }
    }

    hold_back(&mut held, &openers, &locks.in_use, planner)?;
    for (cell, reason) in held {
        match reason {
            None => found.holdings.spendable.push(cell),
            Some(reason) => found.holdings.left.push((cell, reason)),
        }
    }
    found.accounts.extend(homes(&found.accounts, planner)?);
    Ok(found)
}

/// The account that spends `cell` by itself, if one of `keys` has it beside its default lock.
pub(super) fn account_of(
    cell: &Cell,
    keys: &[[u8; 20]],
    code_deps: &[CellDep],
    planner: &Planner,
) -> Result<Option<Account>> {
    let lock = cell.output.lock();
    let Some(key) = planner.funds.key_locks(keys, code_deps)?.key_of(&lock) else {
        return Ok(None);
    };
    let mut finder = CodeFinder::new(planner.view, code_deps);
    let found = survey(&[key], code_deps, planner, &mut finder)?;
    let mut left = found.holdings.left.iter();
    let reason = left.find_map(|(it, why)| (it.out_point == cell.out_point).then_some(*why));
    if let Some(reason) = reason.filter(|it| !matches!(it, Reason::TypeScript | Reason::Data)) {
        let name = out_point_to_text(&cell.out_point);
        return Err(error!(Refused, "cell {name} cannot be moved: {reason}"));
    }
    let keeps_ckb = |it: &Account| it.owner().terms().is_none_or(|it| it.refund_to.is_none());
    let account = found.accounts.into_iter().find(|it| *it.lock() == lock);
    match account.filter(keeps_ckb) {
        None => Err(Cause::ChequeToClaim(cell.out_point.clone()).into()),
        account => Ok(account),
    }
}

/// The account of `lock`, or why no cell under it can be spent.
fn account(
    lock: &Script,
    held: &[Held],
    locks: &KeyLocks,
    planner: &Planner,
    finder: &mut CodeFinder,
) -> Result<std::result::Result<Account, Reason>> {
    let Some(key) = locks.key_of(lock) else {
        let key = lock.args().raw_data()[..].try_into();
        let key = key.expect("it was found as a default lock");
        return planner.funds.secp_account(key).map(Ok);
    };
    let opener = match locks.in_use.family_of(lock) {
        Some(Family::Multisig | Family::MultisigV2) => lock_time::opener(key, lock),
        Some(Family::Cheque) => {
            let cells = held.iter().map(|(cell, _)| cell);
            let cells = Vec::from_iter(cells.filter(|cell| cell.output.lock() == *lock));
            cheques::opener(planner.view, locks, lock, &cells)?
        }
        _ if Owner::Secp(key).owns(lock) => Ok(Owner::Secp(key)),
        _ => Err(Reason::BadArgs),
    };
    let owner = match opener {
        Ok(owner) => owner,
        Err(reason) => return Ok(Err(reason)),
    };
    let code = finder.lock_code_among(lock, &locks.in_use.known_deps(lock)?)?;
    let account = code.map(|code| Account::new(owner, lock.clone(), code.as_dep()));
    Ok(account.ok_or(Reason::NoCode))
}

/// Gives each cell that its lock keeps from moving now the reason for that.
fn hold_back(
    held: &mut [Held],
    openers: &HashMap<Script, Opener>,
    locks: &SecpLocks,
    planner: &Planner,
) -> Result<()> {
    let mut timed = Vec::new();
    for (cell, reason) in held {
        let lock = cell.output.lock();
        let terms = match openers[&lock].as_ref().map(Owner::terms) {
            Ok(Some(terms)) if *reason != Some(Reason::BeingSpent) => terms,
            Ok(_) => continue,
            Err(obstacle) => {
                *reason = Some(*obstacle);
                continue;
            }
        };
        let family = locks.family_of(&lock);
        if *reason == Some(Reason::Dao) && !lock_time::can_leave_dao(cell, family, terms) {
            *reason = Some(Reason::Unclaimable);
        } else if terms.refund_to.is_some() && cell.output.type_().is_none() {
            *reason = Some(Reason::NoRefund);
        } else if terms.since.0 != 0 {
            timed.push((&*cell, terms.since, reason));
        }
    }
    let locked = Vec::from_iter(timed.iter().map(|(cell, since, _)| (*cell, *since)));
    let waits = planner.funds.waits(&locked)?;
    for ((_, _, reason), due) in timed.into_iter().zip(waits) {
        *reason = due.map(Reason::NotDue).or(*reason);
    }
    Ok(())
}

/// The default locks that get the change of lock times and cheques, and have no cell yet.
fn homes(accounts: &[Account], planner: &Planner) -> Result<Vec<Account>> {
    let mut known = HashSet::<_>::from_iter(accounts.iter().map(|it| it.lock().clone()));
    let keys = accounts
        .iter()
        .filter_map(|it| Some(it.owner().terms()?.key));
    keys.filter(|key| known.insert(secp_lock(*key)))
        .map(|key| planner.funds.secp_account(key))
        .collect()
}
