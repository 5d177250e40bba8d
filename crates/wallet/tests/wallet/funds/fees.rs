//! What a transaction pays.

use ckb_sphincs_core::ErrorKind::Refused;
use ckb_sphincs_core::Result;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_testkit::{CKB, assert_fails_as, public_key};

use super::ledger::{Ledger, capacities};
use crate::plans::Plans;

/// One secp256k1 input, and two outputs under that lock.
const SIZE: u64 = 464;

fn fee(min_fee_rate: u64, exact: Option<u64>, rate: Option<u64>) -> Result<u64> {
    let mut ledger = Ledger::new();
    ledger.min_fee_rate = min_fee_rate;
    let (mut wallet, from, to) = ledger.payer(&[1000 * CKB]);
    (wallet.fees.exact, wallet.fees.rate) = (exact, rate);
    let draft = wallet.transfer(&from, &to, 100 * CKB)?;
    assert_eq!(draft.size() as u64, SIZE);
    assert_eq!(capacities(&draft).1, [100 * CKB, 900 * CKB - draft.fee()]);
    Ok(draft.fee())
}

#[test]
fn the_rate_is_the_users_or_else_the_nodes_but_at_least_1000() {
    assert_eq!(fee(0, None, None).unwrap(), SIZE);
    assert_eq!(fee(3000, None, None).unwrap(), 3 * SIZE);
    assert_eq!(fee(0, None, Some(500)).unwrap(), SIZE / 2);
    assert_eq!(fee(1000, None, Some(1001)).unwrap(), SIZE + 1);
    assert_eq!(fee(1000, Some(777), Some(5000)).unwrap(), 777);
}

#[test]
fn a_fee_lies_between_the_nodes_minimum_and_the_cap() {
    assert_eq!(fee(2000, Some(2 * SIZE), None).unwrap(), 2 * SIZE);
    let too_low = fee(2000, Some(2 * SIZE - 1), None);
    assert_fails_as(too_low, Refused, "minimum of 928 shannons");
    assert_eq!(fee(1000, Some(CKB), None).unwrap(), CKB);
    assert_fails_as(fee(1000, Some(CKB + 1), None), Refused, "cap of 1 CKB");
    assert_fails_as(fee(u64::MAX, None, None), Refused, "cap of 1 CKB");
}

#[test]
fn the_fee_counts_each_lock_and_its_code_once_and_every_input() {
    let ledger = Ledger::new();
    let (wallet, [secp], to) = ledger.payer(&[]);
    let keys = [
        public_key("slh-dsa-sha2-128s", 1),
        public_key("slh-dsa-sha2-128f", 2),
    ];
    let from = [
        secp,
        wallet.funds().secp_account([3; 20]).unwrap(),
        ledger.account(Owner::Single(keys[0].clone())),
        ledger.account(Owner::AllInOne(Config::new(0, 1, keys.into()).unwrap())),
    ];
    for account in from.iter().flat_map(|account| [account; 2]) {
        ledger.fund(account, 100 * CKB);
    }
    let draft = wallet.transfer(&from, &to, 700 * CKB).unwrap();
    let (inputs, deps) = (7 * 44, 2 * 37);
    let witnesses = 3 * 28 + 65 + (32 + 7856) + (4 + 2 * 33 + 17088);
    let size = SIZE + inputs + deps + witnesses;
    assert_eq!((draft.size() as u64, draft.fee()), (size, size));
    let change = draft.unsigned().output(1).unwrap();
    assert_eq!(change.lock(), *from[0].lock());
}

#[test]
fn a_transaction_may_be_as_long_as_the_nodes_limit() {
    let pay = |limit| {
        let mut ledger = Ledger::new();
        ledger.max_tx_size = limit as usize;
        let (wallet, from, to) = ledger.payer(&[1000 * CKB]);
        wallet.transfer(&from, &to, 100 * CKB)
    };
    assert_eq!(pay(SIZE).unwrap().fee(), SIZE);
    assert_fails_as(pay(SIZE - 1), Refused, "limit of 463 bytes");
}

#[test]
fn a_conversion_with_too_low_a_fee_is_told_its_own_minimum() {
    let ledger = Ledger::new();
    let (mut wallet, [from], to) = ledger.payer(&[]);
    wallet.fees.exact = Some(1);
    let refused = wallet.convert(&ledger.fund(&from, 1000 * CKB), &from, &to, &[]);
    assert_fails_as(refused, Refused, "minimum of 355 shannons");
}
