//! Which cells pay for a transfer or a conversion, and what comes back.

use std::time::Duration;

use ckb_sphincs_core::ErrorKind::{Funds, Input, Node, Refused};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::Deployment;
use ckb_sphincs_testkit::constants::TYPE_ID_CODE_HASH;
use ckb_sphincs_testkit::{CKB, assert_fails_as};
use ckb_sphincs_wallet::chain::CellState;
use ckb_types::packed::{CellDep, CellOutput, OutPoint};
use ckb_types::prelude::*;

use super::ledger::{Ledger, capacities, output, script};
use crate::plans::Plans;

/// The fee for one secp256k1 input and one output under that lock, and for each further one.
pub const FEE: u64 = 355;
pub const INPUT: u64 = 44;
const OUTPUT: u64 = 109;

fn pay(cells: &[u64], amount: u64) -> Result<(Vec<u64>, Vec<u64>)> {
    let ledger = Ledger::new();
    let (wallet, from, to) = ledger.payer(cells);
    Ok(capacities(&wallet.transfer(&from, &to, amount)?))
}

#[test]
fn the_largest_cells_pay_and_no_more_than_are_needed() {
    let cells = [70 * CKB, 300 * CKB, 100 * CKB, 200 * CKB];
    let (inputs, outputs) = pay(&cells, 400 * CKB).unwrap();
    assert_eq!(inputs, [300 * CKB, 200 * CKB]);
    assert_eq!(outputs, [400 * CKB, 100 * CKB - FEE - INPUT - OUTPUT]);
}

#[test]
fn change_is_a_whole_cell_or_none_to_the_shannon() {
    let held = 1000 * CKB;
    let (most, all) = (held - 61 * CKB - FEE - OUTPUT, held - FEE);
    assert_eq!(pay(&[held], most).unwrap().1, [most, 61 * CKB]);
    assert_eq!(
        pay(&[held, 61 * CKB], all).unwrap(),
        (vec![held], vec![all])
    );
    assert_eq!(pay(&[held, 61 * CKB], most + 1).unwrap().0.len(), 2);
    assert_fails_as(
        pay(&[held], most + 1),
        Funds,
        "the change would be 0.00000001 CKB short of the 61 CKB that a cell must hold: send that \
         much less, add that much, or send all 999.99999645 CKB",
    );
    assert_fails_as(pay(&[held], all + 1), Funds, "0.00000001 CKB short: ");
    assert_eq!(pay(&[held], 61 * CKB).unwrap().1[0], 61 * CKB);
    assert_fails_as(pay(&[held], 61 * CKB - 1), Input, "at least 61 CKB");
    assert_fails_as(pay(&[], 61 * CKB), Funds, "no cells to pay");
}

#[test]
fn a_payment_waits_only_for_funds_that_the_pool_may_give_back() {
    let ledger = Ledger::new();
    let (mut wallet, from, to) = ledger.payer(&[]);
    let cell = ledger.fund(&from[0], 1000 * CKB);
    let message = |result: Result<_>| result.map(drop).unwrap_err().to_string();
    assert!(
        message(wallet.transfer(&from, &to, 2000 * CKB)).starts_with("1000.00000355 CKB short")
    );

    ledger.edit(&cell, |it| it.state = CellState::SpentInPool);
    let given_up = wallet.transfer(&from, &to, 100 * CKB);
    assert_fails_as(given_up, Funds, "other cells are still being spent");
    assert!(message(wallet.transfer(&from, &to, CKB)).starts_with("a cell under that lock"));

    ledger.edit(&cell, |it| {
        (it.state, it.busy_for) = (CellState::Live, Some(1))
    });
    wallet.patience = Duration::from_secs(60);
    let draft = wallet.transfer(&from, &to, 100 * CKB).unwrap();
    assert_eq!(capacities(&draft).0, [1000 * CKB]);
}

/// Moves a cell of `capacity` to a lock that needs 73 CKB, where the fee is 12 shannons more.
fn convert(capacity: u64, others: &[u64]) -> Result<(Vec<u64>, Vec<u64>)> {
    let ledger = Ledger::new();
    let (wallet, [from], _) = ledger.payer(others);
    let to = wallet.destination(script([9; 32], &[9; 32]), true).unwrap();
    let draft = wallet.convert(&ledger.fund(&from, capacity), &from, &to, &[])?;
    assert_eq!(draft.unsigned().output(0).unwrap().lock(), *to.lock());
    Ok(capacities(&draft))
}

#[test]
fn a_converted_cell_pays_for_itself_or_is_topped_up() {
    let (enough, spare) = (73 * CKB + FEE + 12, 70 * CKB);
    let alone = |capacity| (vec![capacity], vec![capacity - FEE - 12]);
    assert_eq!(convert(enough, &[spare]).unwrap(), alone(enough));
    assert_eq!(convert(200 * CKB, &[spare]).unwrap(), alone(200 * CKB));
    assert_eq!(
        convert(enough - 1, &[spare]).unwrap(),
        (
            vec![enough - 1, spare],
            vec![73 * CKB, spare - 1 - INPUT - OUTPUT]
        )
    );
    assert_fails_as(convert(enough - 1, &[]), Funds, "0.00000001 CKB short");
    // The rest is too little for change, and is no gift for a stranger.
    assert_fails_as(convert(61 * CKB, &[61 * CKB]), Funds, "the change would be");
}

#[test]
fn a_converted_cell_keeps_its_type_and_data_and_has_room_for_them() {
    let ledger = Ledger::new();
    let (wallet, [from], to) = ledger.payer(&[500 * CKB]);
    let type_script = Some(script(TYPE_ID_CODE_HASH, &[5; 32]));
    let needed = (61 + 33 + 32 + 5) * CKB;
    let cell = ledger.issue(output(&from, needed, type_script.clone()), b"token", &[]);
    let draft = wallet.convert(&cell, &from, &to, &[]).unwrap();
    let (moved, data) = draft.unsigned().output_with_data(0).unwrap();
    assert_eq!(
        (moved.type_().to_opt(), &data[..]),
        (type_script, &b"token"[..])
    );
    assert_eq!(
        capacities(&draft).1,
        [needed, 500 * CKB - draft.size() as u64]
    );
}

#[test]
fn only_a_cell_of_the_account_that_is_no_recorded_code_is_converted() {
    let ledger = Ledger::new();
    let (wallet, [from], to) = ledger.payer(&[]);
    let convert = |cell: &OutPoint| wallet.convert(cell, &from, &to, &[]);
    let foreign = ledger.fund(&wallet.funds().secp_account([3; 20]).unwrap(), 100 * CKB);
    assert_fails_as(convert(&foreign), Refused, "does not belong to this key");
    let code = Deployment::existing(&Network::TESTNET).unwrap();
    assert_fails_as(convert(code.out_point()), Refused, "a recorded code cell");
}

#[test]
fn a_type_scripts_code_is_found_among_the_given_deps_or_the_parents() {
    let ledger = Ledger::new();
    let (wallet, [from], to) = ledger.payer(&[]);
    let dep = |cell| CellDep::new_builder().out_point(cell).build();
    let [code, other] =
        [b"code", b"else"].map(|it| dep(ledger.issue(CellOutput::default(), it, &[])));
    let spent = dep(OutPoint::new([1; 32].into(), 0));
    let deps = |of_parent: &[&CellDep], given: &[&CellDep]| {
        let owned = |deps: &[&CellDep]| deps.iter().copied().cloned().collect::<Vec<_>>();
        let token = script(CellOutput::calc_data_hash(b"code"), b"");
        let cell = ledger.issue(
            output(&from, 200 * CKB, Some(token)),
            b"",
            &owned(of_parent),
        );
        let draft = wallet.convert(&cell, &from, &to, &owned(given))?;
        // The first is the lock's.
        Ok(draft
            .unsigned()
            .cell_deps_iter()
            .skip(1)
            .collect::<Vec<_>>())
    };
    let only_code = std::slice::from_ref(&code);
    assert_eq!(deps(&[&spent, &other, &code], &[]).unwrap(), only_code);
    assert_eq!(deps(&[], &[&code]).unwrap(), only_code);
    assert_eq!(
        deps(&[&code], &[&other]).unwrap(),
        [other.clone(), code.clone()]
    );
    assert_fails_as(deps(&[&other], &[]), Refused, "type script was not found");
    ledger.edit(&other.out_point(), |it| it.is_unreachable = true);
    assert_fails_as(deps(&[&other, &code], &[]), Node, "connection lost");
}
