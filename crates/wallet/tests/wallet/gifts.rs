//! Anyone can send a gift under code whose only cell is their own. It must draw no funds there.

use ckb_sphincs_core::releases::Releases;
use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::orders::Deposit;

use super::*;

/// The key's address under another released build, which a gift leads to.
fn with_a_gift() -> (Lab, Script) {
    let mut lab = Lab::new();
    let (ours, theirs) = (
        embedded(SINGLE).binary,
        super::releases::second_release().binary,
    );
    let [current, reference] = [&ours, &theirs].map(|it| data_hash(it));
    let set = "sphincs-shake-128f-simple";
    let list = format!("{current:#x} tuned/{set} current\n{reference:#x} ref/{set} reference\n");
    (lab.wallet.registry_mut()).set_releases(Releases::parse(&list).unwrap());
    let lock = script_of(&theirs, &lab.lock.args().raw_data());
    let cell = lab.issue((output(&secp_lock(&[9; 20]), 50_000 * CKB), theirs));
    lab.issue_with(plain(&lock, 201), &cell);
    for _ in 0..10 {
        lab.issue(plain(&lab.lock, 200));
    }
    (lab, lock)
}

#[test]
fn a_deposit_stays_under_the_holders_own_code() {
    let (lab, theirs) = with_a_gift();
    let (from, amount) = (lab.sources(), 1500 * CKB);
    let review = lab.pay(&Deposit { from, amount }).unwrap().remove(0);
    assert_eq!(review.inputs[0].cell.output.lock(), theirs);
    assert_eq!(review.outputs[0].place.lock, lab.lock);
}

#[test]
fn so_does_the_rest_of_a_token() {
    let (lab, theirs) = with_a_gift();
    let (script, code_cell) = lab.sudt(1);
    lab.issue_with(token(&lab.lock, &script, 1000, b"tag"), &code_cell);
    lab.issue_with(token(&theirs, &script, 1, b""), &code_cell);
    lab.pay(&tokens::order(&lab, &script, Some(2))).unwrap();
    assert_eq!(
        amounts(&lab.cells(&lab.lock), &script),
        [(999, b"tag".into())]
    );
}
