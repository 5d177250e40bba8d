//! Paying a list of recipients in a token.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::orders::{Payout, WithInputs};
use ckb_sphincs_wallet::payees::{Options, TokenName, read_csv};

use super::*;

fn address(byte: u8) -> String {
    Network::TESTNET.address(&secp_lock(&[byte; 20])).unwrap()
}

#[test]
fn a_token_is_paid_to_many_from_the_cells_that_are_named() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    let held =
        [900, 70, 60].map(|it| lab.issue_with(token(&lab.lock, &script, it, b""), &code_cell));
    let fees = [2000, 1000].map(|ckb| lab.issue(plain(&lab.lock, ckb)));
    let rows = read_csv(&format!("{},30,Ann\n{},20", address(1), address(2)), &[]);
    let options = Options {
        tokens: vec![TokenName::Hash(script.calc_script_hash().into())],
        in_base_units: true,
        ..Options::default()
    };
    let from = lab.sources();
    let payout = Payout {
        payees: lab.wallet.payees(&from, &rows.unwrap(), &options).unwrap(),
        from,
        type_deps: Vec::new(),
    };
    let order = WithInputs {
        order: Box::new(payout),
        inputs: vec![held[1].clone(), held[2].clone(), fees[1].clone()],
    };
    let review = lab.pay(&order).unwrap().remove(0);
    assert!(
        review
            .inputs
            .iter()
            .map(|it| &it.cell.out_point)
            .eq(&order.inputs)
    );
    assert_has(&review.to_string(), "with 50 of sUDT token");
    let of = |lock: &Script| amounts(&lab.cells(lock), &script);
    assert_eq!(of(&secp_lock(&[1; 20])), [(30, vec![])]);
    assert_eq!(of(&secp_lock(&[2; 20])), [(20, vec![])]);
    assert_eq!(of(&lab.lock), [(80, vec![]), (900, vec![])]);
    let event = lab
        .wallet
        .history(std::slice::from_ref(&lab.lock))
        .unwrap()
        .pop()
        .unwrap();
    let memo = &event.payments[0];
    assert_eq!(
        (
            memo.memo.as_deref().unwrap(),
            memo.token.as_ref().unwrap().amount
        ),
        ("Ann", 30)
    );
}
