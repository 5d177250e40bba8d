//! It pays once, and signs what was reviewed.

use std::time::Duration;

use ckb_sphincs_testkit::{CKB, memory_wallet};
use ckb_sphincs_wallet::chain::{Ledger, Pool};
use ckb_sphincs_wallet::orders::Transfer;
use ckb_sphincs_wallet::{Holder, LockChoice, Wallet};

use crate::support::{Stage, TestWorld};

/// Another program's order for 100 CKB to payee 7.
fn transfer(stage: &Stage, wallet: &Wallet) -> Transfer {
    let holder = Holder::Key(stage.key.public_key().clone());
    Transfer {
        from: wallet.sources(&holder, &LockChoice::default()).unwrap(),
        to: wallet.recipient(&stage.payee(7), false).unwrap(),
        amount: 100 * CKB,
    }
}

/// Confirms a payment to payee 7 that the app gives up waiting for, and starts the app anew.
fn leave_a_payment_open(stage: &mut Stage) {
    stage.restart(TestWorld {
        patience: Duration::ZERO,
        ..stage.world()
    });
    stage.chain.pause();
    let page = stage.review(7, "100").submit("Confirm", &[]);
    page.has("On its way");
    stage.chain.clear_pool();
    // Only once the work has ended does the page say so.
    while !page.reload().text().contains("Not through yet") {
        stage.chain.clear_pool();
    }
    stage.restart(stage.world());
}

#[test]
fn a_review_pays_once_however_often_it_is_confirmed() {
    let stage = Stage::new();
    let review = stage.review(7, "100");
    let pages = std::thread::scope(|scope| {
        let clicks = [(); 4].map(|()| scope.spawn(|| review.submit("Confirm", &[])));
        clicks.map(|it| it.join().unwrap())
    });
    for page in &pages {
        assert_eq!(page.has("Done").path, pages[0].path);
    }
    // A reload, the back button, and the old form sent again.
    pages[0].reload().has("Done");
    review.reload().has("Done");
    review.submit("Confirm", &[]).has("Done");
    assert_eq!(stage.paid(7), 100 * CKB);
}

#[test]
fn two_tabs_with_one_payment_pay_twice_only_on_purpose() {
    let stage = Stage::new();
    let [first, second] = [(); 2].map(|()| stage.review(7, "100"));
    first.submit("Confirm", &[]).has("Done");
    let second = second.submit("Confirm", &[]);
    second.has("You confirmed the same payment");
    assert!(second.error("again").starts_with("Nothing was sent"));
    let second = second.submit("Confirm", &[("again", "yes")]);
    second.has("Your funds have changed");
    assert_eq!(stage.paid(7), 100 * CKB);
    second.submit("Confirm", &[("again", "yes")]).has("Done");
    assert_eq!(stage.paid(7), 200 * CKB);
}

#[test]
fn two_tabs_that_confirm_at_once_pay_once() {
    let stage = Stage::new();
    let tabs = [(); 2].map(|()| stage.review(7, "100"));
    let pages = tabs
        .map(|it| it.press("Confirm", &[]))
        .map(|it| it.settle());
    let done = pages.iter().filter(|it| it.path.starts_with("payment/"));
    assert_eq!(done.count(), 1);
    assert_eq!(stage.paid(7), 100 * CKB);
}

#[test]
fn another_programs_payment_is_repeated_only_on_purpose() {
    let stage = Stage::new();
    let opened_before = stage.review(7, "100");
    let wallet = stage.wallet();
    stage.chain.pause();
    let signed = wallet.begin(&transfer(&stage, &wallet)).unwrap();
    let sent = signed.sign(&stage.key).unwrap().check().unwrap().send();
    sent.unwrap().follow(0).unwrap().close().unwrap();
    stage.review(7, "100").has("the same payment a moment ago");
    stage.chain.resume();

    // Once it is final, only the chain leads to its record.
    stage.chain.mine(30);
    stage
        .review(8, "100")
        .lacks("same payment")
        .submit("Confirm", &[])
        .has("Done");
    stage.review(7, "101").lacks("same payment");
    let review = opened_before.submit("Confirm", &[]);
    review
        .has("the same payment on")
        .click("See where it stands")
        .has("Done");
    assert!(
        review
            .submit("Confirm", &[])
            .error("again")
            .starts_with("Nothing was sent")
    );
    assert_eq!(stage.paid(7), 100 * CKB);

    stage.chain.skip_epochs(7);
    let next_day = stage.review(7, "100");
    next_day
        .lacks("same payment")
        .submit("Confirm", &[])
        .has("Done");
    assert_eq!(stage.paid(7), 200 * CKB);
}

#[test]
fn only_the_plan_that_was_shown_is_signed() {
    let stage = Stage::new();
    let stale = stage.review(7, "100");
    stage.give(20_000);
    let fresh = stale.submit("Confirm", &[]);
    fresh
        .has("Your funds have changed")
        .has("Savings 20,000 CKB");
    // This tab has not seen the new plan.
    stale.submit("Confirm", &[]).has("Your funds have changed");
    assert_eq!(stage.paid(7), 0);

    let text = fresh.text();
    let shown = &text[text.find("Transaction 0x").unwrap()..][..78];
    fresh.submit("Confirm", &[]).has("Done").has(shown);
}

#[test]
fn a_review_from_before_a_restart_sends_nothing() {
    let mut stage = Stage::new();
    let review = stage.review(7, "100");
    stage.restart(stage.world());
    let plan = [("plan", review.value("plan").unwrap())];
    let page = stage.browser.post(&review.path, &plan).settle();
    page.has("This page has expired");
    assert_eq!(stage.paid(7), 0);
}

#[test]
fn a_lost_payment_is_sent_again_and_the_next_equal_one_is_new() {
    let mut stage = Stage::new();
    leave_a_payment_open(&mut stage);
    let lost = stage.open("").has("Not through yet").click("Payment to");
    stage.chain.resume();
    lost.submit("Send it again", &[]).has("Done");
    lost.submit("Send it again", &[]).has("Done");
    assert_eq!(stage.paid(7), 100 * CKB);
    stage.open("").lacks("Your payments");

    let again = stage.review(7, "100");
    again.submit("Confirm", &[("again", "yes")]).has("Done");
    assert_eq!(stage.paid(7), 200 * CKB);
}

#[test]
fn typing_a_lost_payment_again_pays_it_once() {
    let mut stage = Stage::new();
    leave_a_payment_open(&mut stage);
    stage.chain.resume();
    let review = stage.review(7, "100");
    review.has("This was sent before, so it is not paid again");
    review.submit("See where it stands", &[]).has("Done");
    assert_eq!(stage.paid(7), 100 * CKB);
}

#[test]
fn another_payment_says_that_it_sends_a_lost_one_too() {
    let mut stage = Stage::new();
    leave_a_payment_open(&mut stage);
    stage.chain.resume();
    let review = stage.review(8, "200");
    review.has("If you go on, that is sent again too");
    review.click("See that payment").has("Not through yet");
    review.submit("Confirm", &[]).has("Done");
    assert_eq!([7, 8].map(|it| stage.paid(it) / CKB), [100, 200]);
}

#[test]
fn a_lost_payment_can_be_cancelled() {
    let mut stage = Stage::new();
    leave_a_payment_open(&mut stage);
    stage.chain.resume();
    let lost = stage.open("").click("Payment to");
    let review = lost.submit("Cancel the payment", &[]);
    review.has("moves the payment's funds back to you");
    review
        .submit("Cancel the payment", &[])
        .has("Nobody was paid");
    lost.submit("Send it again", &[]).has("Cancelled");
    assert_eq!(stage.paid(7), 0);
    stage.open("").lacks("Your payments");
}

#[test]
fn another_programs_lost_payment_is_sent_again_and_stays_its_own() {
    let stage = Stage::new();
    let wallet = stage.wallet();
    let order = transfer(&stage, &wallet);
    stage.chain.pause();
    let signed = wallet.begin(&order).unwrap().sign(&stage.key).unwrap();
    drop(signed.check().unwrap().send().unwrap());
    stage.chain.clear_pool();
    stage.chain.resume();

    let lost = stage.open("").click("Earlier payment");
    lost.submit("Send it again", &[]).has("Done");
    assert!(wallet.begin(&order).unwrap().plan().drafts.is_empty());
    assert_eq!(stage.paid(7), 100 * CKB);
}

#[test]
fn a_kill_between_the_note_and_the_record_shows_that_nothing_was_sent() {
    let mut stage = Stage::new();
    leave_a_payment_open(&mut stage);
    let chain_folder = format!("{:#x}", stage.wallet().network().0);
    std::fs::remove_dir_all(stage.home.path().join(chain_folder)).unwrap();
    let page = stage.open("").has("Not sent").click("Payment to");
    let form = page.has("Nothing has left the wallet").click("Start again");
    assert_eq!(form.value("amount").unwrap(), "100");
    assert_eq!(stage.chain.pooled().unwrap(), Some(Vec::new()));
}

#[test]
fn a_payment_whose_funds_went_elsewhere_says_so_and_can_be_given_up() {
    let mut stage = Stage::new();
    leave_a_payment_open(&mut stage);
    stage.chain.resume();
    // The same key pays from another computer.
    let mut elsewhere = memory_wallet(stage.chain.clone());
    let code = stage.wallet().registry().deployments()[0].clone();
    elsewhere.add_deployment(code).unwrap();
    let order = Transfer {
        to: elsewhere.recipient(&stage.payee(8), false).unwrap(),
        ..transfer(&stage, &elsewhere)
    };
    let signed = elsewhere.begin(&order).unwrap().sign(&stage.key).unwrap();
    drop(signed.check().unwrap().send().unwrap());

    let page = stage.open("").click("Payment to");
    page.has("it may still go through").lacks("Send it again");
    stage.chain.mine(24);
    let page = page.reload();
    page.has("can never go through");
    let review = page.submit("Give it up", &[]);
    review.has("will never send this payment again");
    let page = review.submit("Cancel the payment", &[]);
    page.has("Not paid").lacks("Give it up");
    stage.open("").lacks("Your payments");
    assert_eq!(stage.paid(7), 0);
}

#[test]
fn a_payment_that_a_fork_undoes_is_shown_again() {
    let stage = Stage::new();
    let before = stage.chain.tip().unwrap().number();
    stage.review(7, "100").submit("Confirm", &[]).has("Done");
    stage.open("").lacks("Your payments");
    stage.chain.truncate(before);
    let lost = stage.open("").has("Not through yet").click("Payment to");
    lost.submit("Send it again", &[]).has("Done");
    assert_eq!(stage.paid(7), 100 * CKB);
}
