//! The Nervos DAO, under its real script.

use ckb_sphincs_core::asset::dao::{self, cycle_end};
use ckb_sphincs_core::cell::total;
use ckb_sphincs_core::since::Since;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::plain;
use ckb_sphincs_wallet::orders::{Claim, Deposit, Note, Request, Sweep, Timing, Which, WithInputs};
use ckb_sphincs_wallet::{EventKind, Phase, Stake};
use ckb_types::core::EpochNumberWithFraction as Epoch;

use super::*;

fn stakes(lab: &Lab) -> Vec<Stake> {
    lab.wallet
        .funds()
        .stakes(&lab.wallet.holdings([&lab.lock]).unwrap())
        .unwrap()
}

pub fn request(lab: &Lab) -> Request {
    Request {
        from: lab.sources(),
        which: Which::All,
        timing: Timing::Now,
    }
}

pub fn claim(lab: &Lab) -> Claim {
    Claim {
        from: lab.sources(),
        which: Which::All,
    }
}

#[test]
fn a_cycle_ends_at_the_next_multiple_of_180_epochs() {
    let [deposit, request] = [0x68d0288000002, 0x645017e00002f].map(Epoch::from_full_value);
    assert_eq!(
        Since::at_epoch(cycle_end(deposit, request).unwrap()).0,
        0x20068d02880000b6
    );
    let end = |number, index| cycle_end(Epoch::new(5, 1, 4), Epoch::new(number, index, 8));
    for (number, index, expected) in [(5, 3, 185), (185, 2, 185), (185, 3, 365), (186, 0, 365)] {
        assert_eq!(end(number, index), Some(Epoch::new(expected, 1, 4)));
    }
    assert_eq!(end(4, 0), None);
}

#[test]
fn signatures_on_both_sides_of_the_witness_limit_claim_the_exact_maximum() {
    for (set, inputs) in [("slh-dsa-sha2-128f", 1), ("slh-dsa-sha2-192f", 2)] {
        let lab = Lab::with(set, LockKind::AllInOne);
        lab.issue(plain(&lab.lock, 20_000));
        let deposit = |amount| {
            lab.pay(&Deposit {
                from: lab.sources(),
                amount,
            })
        };
        assert_fails(deposit(114 * CKB - 1), "at least 114 CKB");
        assert_fails(deposit(19_926 * CKB + 1), "at most 19926 CKB");
        let mut paid = fees(&deposit(10_114 * CKB).unwrap());
        lab.chain.skip_epochs(100);
        assert_eq!(lab.wallet.plan(&request(&lab)).unwrap().notes, []);
        paid += fees(&lab.pay(&request(&lab)).unwrap());

        let stake = stakes(&lab).remove(0);
        let early = Claim {
            from: lab.sources(),
            which: Which::One(stake.cell.out_point),
        };
        assert_fails(lab.pay(&early), "claimable from epoch 180");
        assert!(lab.pay(&claim(&lab)).unwrap().is_empty());
        lab.chain.skip_epochs(80);
        assert_eq!(stakes(&lab)[0].phase, Phase::Claimable);
        let claimed = lab.pay(&claim(&lab)).unwrap();
        assert_eq!(claimed[0].inputs.len(), inputs);

        // The embedded chain's rate is 10^16, and 10^8 more for each thousandth of an epoch.
        let rate = |steps: u128| 10u128.pow(16) + steps * 10u128.pow(8);
        let earned = (u128::from(10_000 * CKB) * rate(100_006) / rate(4)) as u64 - 10_000 * CKB;
        assert_eq!(stake.terms.earned, earned);
        assert_eq!(
            total(&lab.cells(&lab.lock)),
            20_000 * CKB + earned - paid - fees(&claimed)
        );

        let history = lab.wallet.history(std::slice::from_ref(&lab.lock)).unwrap();
        let kinds: Vec<_> = history.iter().map(|event| event.kind).collect();
        use EventKind::*;
        assert_eq!(kinds, [Received, DaoDeposit, DaoRequest, DaoClaim]);
        assert_eq!(history[3].fee, Some(fees(&claimed)));
        assert_eq!(history[3].change, i128::from(earned - fees(&claimed)));
    }
}

#[test]
fn a_file_requests_a_deposit_early_only_if_its_sender_says_so() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 100));
    lab.issue(dao::deposit(&lab.lock, 500 * CKB));
    let mut file = TxFile::parse(&lab.export(&request(&lab)).unwrap()).unwrap();
    file.draft.sign(&lab.key).unwrap();
    let import = || {
        let payments = lab.wallet.payments();
        payments.import("tx.json", &file, None, false).unwrap()
    };
    assert_fails(import().check(), "best requested between");
    let checked = import().requesting(Timing::Now).check().unwrap();
    checked.send().unwrap().wait().unwrap().close().unwrap();
    assert_eq!(stakes(&lab)[0].phase, Phase::Requested);
}

#[test]
fn a_request_is_made_only_in_the_last_two_days_of_a_cycle_but_for_its_last_hour() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 100));
    let deposit = lab.issue(dao::deposit(&lab.lock, 500 * CKB));
    let timely = |which| Request {
        which,
        timing: Timing::NearCycleEnd,
        ..request(&lab)
    };
    let is_requested = || {
        let plan = lab.wallet.plan(&timely(Which::All)).unwrap();
        let is_requested = !plan.drafts.is_empty();
        let notes = Vec::from_iter((!is_requested).then_some(Note::KeepsEarning(1)));
        assert_eq!(plan.notes, notes);
        let one = lab.wallet.plan(&timely(Which::One(deposit.clone())));
        assert_eq!(one.is_ok(), is_requested);
        assert_eq!(lab.wallet.plan(&request(&lab)).unwrap().drafts.len(), 1);
        is_requested
    };
    let stake = || stakes(&lab).remove(0);
    let [from, until] = stake().request_times();
    assert_eq!(
        [from, until],
        [48, 1].map(|hours| stake().cycle_ends - hours * 3600)
    );
    assert_eq!(stake().next_step(), Some(from));
    assert!(!is_requested());
    lab.chain.skip_epochs(167);
    assert!(!is_requested());
    lab.chain.skip_epochs(1);
    assert!(is_requested());
    lab.chain.skip_epochs(11);
    assert!(is_requested());

    // A plan that is signed in time, and whose question is answered too late.
    let waiting = lab.wallet.begin(&timely(Which::All)).unwrap();
    let waiting = waiting.sign(&lab.key).unwrap().check().unwrap();
    while stake().is_near_cycle_end() {
        lab.chain.mine(1);
    }
    assert_fails(waiting.send(), "best requested between");
    assert_eq!(stake().phase, Phase::Deposited);
    assert!(!is_requested());
    assert_eq!(stake().terms.claimable_from.number(), 180);
    assert_eq!(
        stake().request_times()[1],
        stake().cycle_ends + (180 * 4 - 1) * 3600
    );
    // The cycle's end has just been missed.
    lab.chain.skip_epochs(2);
    assert!(!is_requested());
    lab.chain.skip_epochs(170);
    assert!(is_requested());
}

#[test]
fn the_largest_deposit_can_still_be_withdrawn() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 1000));
    let from = lab.sources();
    let amount = 926 * CKB;
    lab.pay(&Deposit { from, amount }).unwrap();
    lab.pay(&request(&lab)).unwrap();
    assert_eq!(stakes(&lab)[0].phase, Phase::Requested);
}

#[test]
fn more_deposits_than_one_transaction_holds_share_one_plain_cell() {
    let lab = Lab::new();
    for _ in 0..70 {
        lab.issue(dao::deposit(&lab.lock, 200 * CKB));
    }
    assert_fails(lab.pay(&request(&lab)), "a plain cell must");
    lab.issue(plain(&lab.lock, 100));
    assert_eq!(lab.pay(&request(&lab)).unwrap().len(), 2);
    lab.chain.skip_epochs(181);
    assert_eq!(lab.pay(&claim(&lab)).unwrap().len(), 2);
    assert!(stakes(&lab).is_empty());
}

#[test]
fn a_long_signature_with_no_plain_cell_is_told_what_to_do() {
    let lab = Lab::with("slh-dsa-sha2-192f", LockKind::AllInOne);
    lab.issue(plain(&lab.lock, 100));
    lab.issue(dao::deposit(&lab.lock, 500 * CKB));
    lab.pay(&request(&lab)).unwrap();
    let sweep = Sweep {
        from: lab.sources(),
        to: lab.to(&secp_lock(&[1; 20])),
    };
    // The sweep alone would keep this cell for the claim.
    assert!(lab.wallet.preview(&sweep).unwrap().plan().drafts.is_empty());
    let change = lab.wallet.holdings([&lab.lock]).unwrap().spendable;
    lab.pay(&WithInputs {
        order: Box::new(sweep),
        inputs: vec![change[0].out_point.clone()],
    })
    .unwrap();
    lab.chain.skip_epochs(181);
    assert_fails(lab.pay(&claim(&lab)), "send 73 CKB there first");
}
