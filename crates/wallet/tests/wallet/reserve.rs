//! The CKB that tokens and deposits need in order to move.

use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::Reason;
use ckb_sphincs_wallet::orders::{Sweep, WithInputs};
use ckb_types::bytes::Bytes;
use ckb_types::prelude::*;

use super::*;

fn sweep(lab: &Lab, to: &Script) -> Sweep {
    Sweep {
        from: lab.sources(),
        to: lab.to(to),
    }
}

fn spendable(lab: &Lab) -> Vec<Cell> {
    lab.wallet.holdings([&lab.lock]).unwrap().spendable
}

#[test]
fn a_sweep_keeps_what_a_token_payment_and_a_dao_request_then_need() {
    for (has_token, has_deposit, kept) in [
        (true, false, 160),
        (false, true, 75),
        (true, true, 235),
        (false, false, 0),
    ] {
        let lab = Lab::new();
        let (script, code_cell) = lab.sudt(1);
        let amount = if has_token { 10 } else { 0 };
        lab.issue_with(token(&lab.lock, &script, amount, b""), &code_cell);
        if has_deposit {
            lab.issue(deposit(&lab.lock, 500 * CKB));
        }
        lab.issue(plain(&lab.lock, 1000));
        let order = sweep(&lab, &secp_lock(&[2; 20]));
        let notes = lab.wallet.preview(&order).unwrap().plan().notes.clone();
        let said = String::from_iter(notes.iter().map(ToString::to_string));
        assert_eq!(said.starts_with(&format!("{kept} CKB is kept")), kept > 0);
        lab.pay(&order).unwrap();
        assert_eq!(total(&spendable(&lab)), kept * CKB);

        if has_token {
            let args = Bytes::from(vec![5; 32]);
            let mut order = tokens::order(&lab, &script, Some(4));
            order.to = lab.to(&lab.lock.clone().as_builder().args(args).build());
            lab.pay(&order).unwrap();
        }
        if has_deposit {
            lab.chain.skip_epochs(175);
            lab.pay(&dao::request(&lab)).unwrap();
        }
    }
}

#[test]
fn the_kept_cell_goes_only_to_its_holder_or_when_it_is_named() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    lab.issue_with(token(&lab.lock, &script, 10, b""), &code_cell);
    lab.issue(plain(&lab.lock, 200));
    let away = sweep(&lab, &secp_lock(&[2; 20]));
    let plan = lab.wallet.preview(&away).unwrap().plan().clone();
    assert!(plan.drafts.is_empty());
    assert!(plan.left.iter().any(|it| it.1 == Reason::KeptForAssets));

    lab.issue(plain(&lab.lock, 1000));
    lab.pay(&sweep(&lab, &lab.lock)).unwrap();
    let [merged] = &spendable(&lab)[..] else {
        panic!("the cells are not merged");
    };
    let order = WithInputs {
        order: Box::new(away),
        inputs: vec![merged.out_point.clone()],
    };
    lab.pay(&order).unwrap();
    assert_eq!(spendable(&lab), []);
}

#[test]
fn a_token_payment_that_is_short_of_ckb_merges_spare_cells_of_that_token_only() {
    let lab = Lab::new();
    let [(script, code_cell), (other, _)] = [1, 2].map(|owner| lab.sudt(owner));
    for script in [&script, &other, &other] {
        lab.issue_with(token(&lab.lock, script, 50, b""), &code_cell);
    }
    lab.issue_with(token(&lab.lock, &script, 1, b"tag"), &code_cell);
    let order = tokens::order(&lab, &script, Some(20));
    assert_fails(lab.pay(&order), "short");

    for _ in 0..3 {
        lab.issue_with(token(&lab.lock, &script, 2, b""), &code_cell);
    }
    lab.pay(&order).unwrap();
    let own = lab.cells(&lab.lock);
    let left = [(1, b"tag".into()), (2, vec![]), (2, vec![]), (32, vec![])];
    assert_eq!(amounts(&own, &script), left);
    assert_eq!(amounts(&own, &other).len(), 2);
    let paid = lab.cells(&secp_lock(&[1; 20]));
    assert_eq!(amounts(&paid, &script), [(20, vec![])]);
}
