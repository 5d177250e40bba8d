//! Paying in tokens, under the real sUDT script.

use ckb_sphincs_core::cell::total;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::orders::TokenTransfer;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType;
use ckb_types::prelude::*;

use super::*;

pub fn order(lab: &Lab, script: &Script, amount: Option<u128>) -> TokenTransfer {
    TokenTransfer {
        from: lab.sources(),
        to: lab.to(&secp_lock(&[1; 20])),
        token: script.calc_script_hash().into(),
        amount,
        type_deps: Vec::new(),
    }
}

#[test]
fn an_amount_is_paid_with_change_and_extra_data_stays_with_its_cell() {
    let (lab, payee) = (Lab::new(), secp_lock(&[1; 20]));
    for (script, code_cell) in [lab.sudt(1), lab.sudt_by_type()] {
        lab.issue(plain(&lab.lock, 1000));
        for (amount, extra) in [(30, &b""[..]), (50, b""), (u128::MAX - 80, b"tag")] {
            lab.issue_with(token(&lab.lock, &script, amount, extra), &code_cell);
        }
        let held = || amounts(&lab.cells(&lab.lock), &script);
        let (before, mut paid) = (
            total(&[lab.cells(&lab.lock), lab.cells(&payee)].concat()),
            0,
        );

        paid += fees(&lab.pay(&order(&lab, &script, Some(60))).unwrap());
        assert_eq!(held(), [(20, vec![]), (u128::MAX - 80, b"tag".into())]);
        paid += fees(&lab.pay(&order(&lab, &script, Some(25))).unwrap());
        assert_eq!(held(), [(u128::MAX - 85, b"tag".into())]);
        assert_fails(lab.pay(&order(&lab, &script, Some(u128::MAX))), "85 short");
        assert_fails(lab.pay(&order(&lab, &script, Some(0))), "zero");

        paid += fees(&lab.pay(&order(&lab, &script, None)).unwrap());
        let received = [(25, vec![]), (60, vec![]), (u128::MAX - 85, b"tag".into())];
        assert_eq!(
            (held(), amounts(&lab.cells(&payee), &script)),
            (vec![], received.into())
        );
        assert_eq!(
            total(&[lab.cells(&lab.lock), lab.cells(&payee)].concat()),
            before - paid
        );
        assert_fails(lab.pay(&order(&lab, &script, None)), "there is none");
    }
}

#[test]
fn a_lone_token_cell_can_go_whole_and_cannot_be_split() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    lab.issue_with(token(&lab.lock, &script, 10, b""), &code_cell);
    assert_fails(lab.pay(&order(&lab, &script, Some(4))), "short");
    let fee = fees(&lab.pay(&order(&lab, &script, None)).unwrap());
    assert_eq!(total(&lab.cells(&secp_lock(&[1; 20]))), 154 * CKB - fee);
}

#[test]
fn only_a_known_standard_is_split_and_its_code_can_be_named() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 1000));
    let program = program_exiting_with(0);
    let (other, other_code) = (script_of(&program, &[]), lab.issue(code(program, None)));
    lab.issue_with(token(&lab.lock, &other, 10, b""), &other_code);
    assert_fails(
        lab.pay(&order(&lab, &other, Some(4))),
        "neither an sUDT nor an xUDT",
    );

    let (script, code_cell) = lab.sudt(1);
    lab.issue(token(&lab.lock, &script, 10, b""));
    let mut order = order(&lab, &script, Some(4));
    assert_fails(lab.pay(&order), "the token's code was not found");
    order.type_deps.push(dep(&code_cell));
    lab.pay(&order).unwrap();
    let balance = lab.wallet.funds().balance_of(lab.lock.clone()).unwrap();
    let tokens: Vec<_> = balance
        .tokens
        .iter()
        .map(|it| (&it.script, it.amount))
        .collect();
    assert_eq!(tokens, [(&script, 6)]);
}

#[test]
fn a_rerun_does_not_pay_a_token_twice() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    lab.issue(plain(&lab.lock, 1000));
    lab.issue_with(token(&lab.lock, &script, 10, b""), &code_cell);
    let order = order(&lab, &script, Some(4));
    drop(
        lab.wallet
            .begin(&order)
            .unwrap()
            .sign(&lab.key)
            .unwrap()
            .check()
            .unwrap()
            .send(),
    );
    assert!(lab.pay(&order).unwrap().is_empty());
    assert_eq!(amounts(&lab.cells(&lab.lock), &script), [(6, vec![])]);
}

#[test]
fn the_payers_plain_ckb_never_goes_along_with_a_token() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    lab.issue_with(token(&lab.lock, &script, 10, b""), &code_cell);
    lab.issue(plain(&lab.lock, 73));
    let mut order = order(&lab, &script, None);
    order.to = lab.to(&lab
        .lock
        .clone()
        .as_builder()
        .args(Bytes::from(vec![5; 32]))
        .build());
    assert_fails(lab.pay(&order), "the change would be");
}

#[test]
fn a_token_under_another_address_does_not_draw_the_change_there() {
    let lab = Lab::new();
    let other = lab
        .lock
        .clone()
        .as_builder()
        .hash_type(ScriptHashType::Data2)
        .build();
    let (script, code_cell) = lab.sudt(1);
    lab.issue_with(token(&other, &script, 10, b""), &code_cell);
    lab.issue(ckb_sphincs_core::asset::dao::deposit(&other, 114 * CKB));
    lab.issue(plain(&lab.lock, 1_000_000));
    lab.pay(&order(&lab, &script, Some(4))).unwrap();
    lab.pay(&dao::request(&lab)).unwrap();
    assert_eq!(total(&lab.cells(&other)), (154 + 114) * CKB);
}
