//! Balances, receiving, paying, contacts and the history.

use ckb_sphincs_testkit::CKB;

use crate::support::Stage;

#[test]
fn a_payment_is_drawn_and_then_made() {
    let stage = Stage::new();
    stage.open("").has("Balance 10,000 CKB");
    let review = stage.review(7, "1234.5");
    review.has("From Savings 10,000 CKB").has(&stage.payee(7));
    assert_eq!(stage.paid(7), 0);
    review.submit("Confirm and pay", &[]).has("Done");
    assert_eq!(stage.paid(7), 12_345 * CKB / 10);
}
