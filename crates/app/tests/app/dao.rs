//! Deposits in the Nervos DAO.

use ckb_sphincs_testkit::CKB;
use ckb_sphincs_testkit::browser::Page;

use crate::support::Stage;

pub fn deposit(stage: &Stage, amount: &str) -> Page {
    let form = stage.open("dao");
    form.submit("Review the deposit", &[("amount", amount)])
}

fn with_deposits(amounts: &[&str]) -> Stage {
    let stage = Stage::new();
    for amount in amounts {
        let review = deposit(&stage, amount);
        review.submit("Confirm and deposit", &[]).has("Done");
    }
    stage
}

#[test]
fn a_deposit_is_withdrawn_near_its_end_and_collected_with_its_earnings() {
    let stage = with_deposits(&["5000 ckb"]);
    let list = stage.open("dao");
    list.has("5,000 CKB Earning")
        .has("The best time to withdraw");
    stage.chain.skip_epochs(172);
    let list = stage.open("dao");
    let review = list.has("withdraw it by").submit("Withdraw", &[]);
    review.has("Come back from about");
    let done = review.submit("Confirm and withdraw", &[]);
    let list = done.click("See your deposits");
    list.has("Being withdrawn").lacks("Collect ");

    stage.chain.skip_epochs(10);
    let ready = stage.open("dao");
    let review = ready.has("Ready to collect").submit("Collect", &[]);
    review.submit("Confirm and collect", &[]).has("Done");
    assert!(stage.held_by(&stage.lock) > 10_000 * CKB);
    ready.submit("Collect", &[]).has("has moved meanwhile");
}

#[test]
fn an_early_withdrawal_is_explained_and_needs_a_second_yes() {
    let stage = with_deposits(&["5000"]);
    let warning = stage.open("dao").submit("Withdraw", &[]);
    warning.has("you would not get it any sooner");
    let review = warning.submit("Withdraw now anyway", &[]);
    review.submit("Confirm and withdraw", &[]).has("Done");
    stage.open("dao").has("Being withdrawn");
}

#[test]
fn a_review_that_outlasts_the_best_days_sends_nothing() {
    let stage = with_deposits(&["5000"]);
    stage.chain.skip_epochs(172);
    let review = stage.open("dao").submit("Withdraw", &[]);
    stage.chain.skip_epochs(10);
    let refused = review.submit("Confirm and withdraw", &[]);
    refused.has("this is a bad time to withdraw");
    stage.open("dao").has("5,000 CKB Earning");
}

#[test]
fn several_deposits_take_a_step_together() {
    let stage = with_deposits(&["1000", "2000"]);
    stage.chain.skip_epochs(172);
    let review = stage.open("dao").submit("Withdraw all", &[]);
    review.submit("Confirm and withdraw", &[]).has("Done");
    stage.chain.skip_epochs(10);
    let review = stage.open("dao").submit("Collect all", &[]);
    review.submit("Confirm and collect", &[]).has("Done");
    stage.open("dao").lacks("Deposited");
}

#[test]
fn a_wrong_amount_is_explained_beside_its_field() {
    let stage = Stage::new();
    for (amount, words) in [
        ("lots", "is not a number"),
        ("10000", "At most 9926 CKB"),
        ("5", "less than 114 CKB"),
    ] {
        let form = deposit(&stage, amount);
        ckb_sphincs_testkit::assert_has(&form.error("amount"), words);
        assert_eq!(form.value("amount").unwrap(), amount);
    }
}
