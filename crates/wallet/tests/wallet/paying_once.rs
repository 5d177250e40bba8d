//! What a program gets from `Wallet::begin` without asking.

use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::cell::total;
use ckb_sphincs_testkit::assets::plain;
use ckb_sphincs_wallet::orders::Transfer;

use super::*;

fn funded() -> (Lab, Transfer) {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 1000));
    let (from, to) = (lab.sources(), lab.to(&secp_lock(&[1; 20])));
    (
        lab,
        Transfer {
            from,
            to,
            amount: 100 * CKB,
        },
    )
}

#[test]
fn a_payment_that_is_dropped_in_any_state_is_made_once_by_the_rerun() {
    for state in 0..5 {
        let (lab, order) = funded();
        let planned = || lab.wallet.begin(&order).unwrap();
        let signed = || planned().sign(&lab.key).unwrap();
        let checked = || signed().check().unwrap();
        let sent = || checked().send().unwrap();
        match state {
            0 => drop(planned()),
            1 => drop(signed()),
            2 => drop(checked()),
            3 => drop(sent()),
            _ => drop(sent().wait().unwrap()),
        }
        assert_eq!(lab.pay(&order).unwrap().len(), usize::from(state < 3));
        assert_eq!(total(&lab.cells(order.to.lock())), 100 * CKB);
        // It is closed now, so this is a new payment.
        assert_eq!(lab.pay(&order).unwrap().len(), 1);
    }
}

#[test]
fn a_payer_has_one_payment_at_a_time_and_a_preview_is_not_sent() {
    let (lab, order) = funded();
    let first = lab.wallet.begin(&order).unwrap();
    assert_fails(lab.wallet.begin(&order), "another run");
    drop(first);
    let checked = lab
        .wallet
        .preview(&order)
        .unwrap()
        .sign(&lab.key)
        .unwrap()
        .check()
        .unwrap();
    assert_eq!(checked.send().err().unwrap().kind(), ErrorKind::Refused);
    assert_fails(
        lab.wallet
            .begin(&order)
            .unwrap()
            .sign(&key("slh-dsa-sha2-128f", 2)),
        "not one of",
    );
    assert_eq!(lab.cells(order.to.lock()), []);
}
