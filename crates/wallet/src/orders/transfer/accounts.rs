//! The asset accounts that payees with anyone-can-pay addresses already have.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use ckb_sphincs_core::asset::Facts;
use ckb_sphincs_core::asset::token::Token;
use ckb_sphincs_core::asset::top_up;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_core::system::is_anyone_can_pay;
use ckb_sphincs_core::{Result, ensure, error};
use ckb_types::packed::Script;

use crate::funds::{Holdings, Reason};
use crate::orders::Planner;

/// Puts the payee's account in place of each new cell among `outputs` that one can take, and returns
/// those accounts. A payee with no account for a token keeps the new cell, at the same address.
pub(super) fn top_up(
    planner: &Planner,
    outputs: &mut [Output],
    facts: &Facts,
) -> Result<Vec<Cell>> {
    let mut by_lock = BTreeMap::<Script, Vec<&mut Output>>::new();
    for output in outputs.iter_mut() {
        if is_anyone_can_pay(&output.0.lock()) {
            by_lock.entry(output.0.lock()).or_default().push(output);
        }
    }
    by_lock.retain(|_, outputs| outputs.iter().any(|it| it.0.type_().is_some()));

    // The inputs that the user has chosen are the payer's.
    let mut outside = planner.clone();
    outside.coins.chosen.clear();
    outside.coins.passed_over = Rc::default();
    let holdings = outside.holdings(by_lock.keys())?;
    let mut accounts = Vec::new();
    for (lock, outputs) in by_lock {
        let address = planner.view.network().address(&lock)?;
        let count = outputs.len();
        let mut topped_up = HashSet::new();
        for output in outputs {
            let added = add(planner, output, &holdings, facts);
            if let Some(account) = added.map_err(|cause| cause.about(&address))? {
                topped_up.insert(account.out_point.clone());
                accounts.push(account);
            }
        }
        // The lock pairs each of its outputs with an input of its own.
        ensure!(
            topped_up.is_empty() || topped_up.len() == count,
            Refused,
            "{address}: a payment that tops up an asset account can bring that address nothing but \
             one amount for each of its accounts: pay its other rows apart"
        );
    }
    Ok(accounts)
}

fn add(
    planner: &Planner,
    output: &mut Output,
    holdings: &Holdings,
    facts: &Facts,
) -> Result<Option<Cell>> {
    let Some(amount) = Token::amount_in(&output.1) else {
        return Ok(None);
    };
    let lock = output.0.lock();
    // Anyone can put a cell there, such as an empty one with much data.
    let is_fit = |(cell, _): &&(Cell, Reason)| {
        (cell.output.lock() == lock && cell.output.type_() == output.0.type_())
            && Token::could_be_in(cell)
    };
    let fit = holdings.left.iter().filter(is_fit);
    let best = fit.min_by_key(|(cell, reason)| (*reason != Reason::TypeScript, cell.data.len()));
    let Some((account, reason)) = best else {
        return Ok(None);
    };
    if *reason != Reason::TypeScript {
        let mut passed_over = planner.coins.passed_over.borrow_mut();
        passed_over.push((account.out_point.clone(), *reason));
        return Err(error!(Funds, "its asset account is not free: {reason}"));
    }
    let account = planner.view.whole(vec![account.clone()])?.remove(0);
    let Some(held) = Token::of(&account, facts) else {
        return Ok(None);
    };
    let least = held.with_amount(top_up::minimum(&lock));
    ensure!(
        amount >= least.amount,
        Refused,
        "its asset account takes no less than {least}"
    );
    let sum = held.amount.checked_add(amount);
    let sum = sum.ok_or_else(|| error!(Refused, "its asset account cannot hold that much more"))?;
    let (_, data) = held.output(&lock, sum, &held.extra);
    *output = (account.output.clone(), data);
    Ok(Some(account))
}
