//! Moving an old wallet.

use ckb_sphincs_core::cell::{smallest, total};
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::sample;
use ckb_sphincs_testkit::assets::{PHRASE, derived, plain, root};
use ckb_sphincs_testkit::browser::Page;
use ckb_sphincs_testkit::{CKB, ChainExt, assert_has, key, script_of, typed};
use ckb_sphincs_wallet::Holder;
use ckb_types::packed::Script;

use crate::support::Stage;

const KEYSTORE: &[u8] = include_bytes!("../../assets/sample-keystore.json");

fn open(stage: &Stage) -> Page {
    let form = stage.open("get-safe/phrase");
    form.submit("Find my funds", &[("phrase", PHRASE), ("gap", "20")])
}

fn give(stage: &Stage, lock: &Script, ckb: u64) {
    let (output, data) = plain(lock, ckb);
    stage.chain.issue(output, data, &[]);
}

fn held(stage: &Stage, lock: &Script) -> u64 {
    total(
        stage
            .chain
            .cells_of(lock)
            .unwrap()
            .iter()
            .map(|it| &it.cell),
    )
}

fn confirm(review: &Page, button: &str) -> Page {
    review
        .submit(button, &[])
        .wait_for("The network has confirmed it")
}

#[track_caller]
fn assert_is_plain(page: &Page) {
    let text = page.unfolded_text().to_lowercase();
    for word in ["cell", "witness", "cycle", "secp256k1"] {
        assert!(!text.contains(word), "{word} is in:\n{text}");
    }
}

#[test]
fn a_wallet_moves_in_a_trial_and_three_visits() {
    let mut stage = Stage::new();
    let key = key("sphincs-shake-128f-simple", 2);
    stage
        .folder()
        .add_key("New", &KeyFile::new(&key, None).unwrap())
        .unwrap();
    let holder = Holder::Key(key.public_key().clone());
    let new = stage
        .wallet()
        .funds()
        .usual_receiving(&holder)
        .unwrap()
        .place
        .lock;
    sample::fund_wallet(&stage.chain, &root());
    sample::Token::issue(&stage.chain).give(&stage.chain, &derived(0, 0), 5);

    let plan = open(&stage);
    plan.has("Your old wallet has 13,142 CKB, of which 10,000 CKB is in the Nervos DAO");
    plan.has("5 DEMO").has("Come back between");
    assert_is_plain(&plan);
    let question = plan.click("Try a small amount first");
    for wrong in ["much", "1", "99999"] {
        let refused = question.submit("Review", &[("amount", wrong)]);
        assert!(!refused.error("amount").is_empty());
        assert_eq!(refused.value("amount").unwrap(), wrong);
    }
    let review = question.submit("Review", &[]);
    review
        .has("Your old wallet 439 CKB")
        .has("New 200 CKB")
        .has("Comes back to the wallet 238.9");
    assert_is_plain(&review);
    assert_eq!(held(&stage, &new), 0);
    let plan = confirm(&review, "Move it").click("Move the rest");
    assert_eq!(held(&stage, &new), 200 * CKB);
    assert!(
        held(&stage, &derived(1, 0)) > 0,
        "the change has a new address"
    );

    let review = plan.has("already holds 200 CKB").submit("Move it all", &[]);
    assert_is_plain(&review);
    let rest = confirm(&review, "Move it").click("See what is left");
    rest.has("The rest has to wait")
        .has("Come back on 1970-01-29");
    assert_eq!(held(&stage, &derived(1, 0)), 0);
    plan.submit("Move it all", &[]).has("The rest has to wait");
    assert_has(
        &rest.click("Add it to my calendar").html,
        "\r\nDTSTART:19700129T",
    );

    stage.restart(stage.world());
    stage.open("").has("10,074 CKB is still in your old wallet");
    stage
        .open("get-safe/trial")
        .has("What do you have of your old wallet?");
    stage.chain.skip_epochs(170);
    let review = open(&stage)
        .has("A withdrawal from the Nervos DAO starts")
        .submit("Move it all", &[]);
    let rest = confirm(&review, "Move it").click("See what is left");
    rest.has("It is being withdrawn");

    stage.chain.skip_epochs(11);
    let review = rest
        .reload()
        .has("that it earned")
        .submit("Move it all", &[]);
    let done = confirm(&review, "Move it");
    let end = done.click("See what is left");
    end.has("Nothing is left to move");
    stage.open("").lacks("old wallet.");
    assert!(held(&stage, &new) > 13_142 * CKB);
    end.submit("Close the old wallet", &[])
        .has("What do you have");
}

#[test]
fn a_withdrawal_can_start_at_once_and_a_late_review_is_refused() {
    let stage = Stage::new();
    sample::fund_wallet(&stage.chain, &root());
    let lock = derived(0, 1);
    let stuck = typed(&lock, 500 * CKB, &script_of(b"code that is nowhere", &[]));
    stage.chain.issue(stuck, Default::default(), &[]);
    stage.chain.skip_epochs(170);
    let plan = open(&stage);
    plan.has("Stays in the old wallet")
        .has("Something that this app cannot move");
    let review = plan.submit("Move it all", &[]);
    stage.chain.skip_epochs(20);
    review.submit("Move it", &[]).has("nothing was sent");
    assert_eq!(held(&stage, &stage.lock), 10_000 * CKB);

    let review = plan.reload().submit("Start the withdrawal now", &[]);
    let rest = confirm(&review, "Move it").click("See what is left");
    rest.has("It is being withdrawn");
}

#[test]
fn what_is_wrong_with_an_old_wallet_stands_beside_its_field() {
    let stage = Stage::new();
    let form = stage.open("get-safe").click("Its keystore file");
    let upload = |bytes: &[u8]| form.upload("Continue", &[], &[("keystore", bytes)]);
    assert_has(
        &form.upload("Continue", &[], &[]).error("keystore"),
        "Choose a file",
    );
    assert_has(
        &upload(b"{}").error("keystore"),
        "This file is not a keystore",
    );
    let question = upload(KEYSTORE);
    let wrong = question.submit("Find my funds", &[("password", "hunter2"), ("gap", "x")]);
    assert_has(&wrong.error("password"), "Wrong password");
    assert_has(&wrong.error("gap"), "whole number");
    assert!(!wrong.html.contains("hunter2"));
    let unused = wrong.submit("Find my funds", &[("password", "demo"), ("gap", "5")]);
    unused
        .has("has never been used on this network")
        .has("Its first address is ckt1");

    let form = stage.open("get-safe/phrase");
    let typo = form.submit(
        "Find my funds",
        &[("phrase", &PHRASE.replace("pottery", "potery"))],
    );
    assert_has(&typo.error("phrase").to_lowercase(), "word 4");
    assert!(!typo.html.contains("champion"));
    let short = form.submit("Find my funds", &[("phrase", "champion")]);
    assert_has(&short.error("phrase"), "An old wallet's phrase has 12");
}

#[test]
fn a_missing_lock_is_installed_in_either_way() {
    for (button, is_permanent) in [
        ("Install it for myself", false),
        ("Install it for ever", true),
    ] {
        let stage = Stage::new();
        let key = key("slh-dsa-sha2-128s", 3);
        stage
            .folder()
            .add_key("New", &KeyFile::new(&key, None).unwrap())
            .unwrap();
        stage
            .open("receive")
            .click("Install it in Get safe")
            .has("What do you have");
        give(&stage, &derived(0, 0), 1000);
        let choices = open(&stage);
        choices
            .has("The lock is not on this network yet")
            .has("too little for this");
        assert_is_plain(&choices);

        give(&stage, &derived(0, 0), 60_000);
        let choices = choices.click("Look again");
        let burnt = held(&stage, &permanent_lock());
        let review = choices.has("61,000 CKB free").submit(button, &[]);
        assert_is_plain(&review);
        review.lacks("not installed for ever");
        let plan = confirm(&review, "Install it").click("Move your funds");
        let code = ckb_sphincs_wallet::LockCode::for_set(key.set()).unwrap();
        let cost = u64::from(smallest(&permanent_lock(), None, code.binary).0.capacity());
        assert_eq!(
            held(&stage, &permanent_lock()) - burnt,
            u64::from(is_permanent) * cost
        );
        choices.submit(button, &[]).has("Your plan");
        plan.has("Try a small amount first");
        assert_eq!(stage.open("").text().contains("Set aside"), !is_permanent);
        if !is_permanent {
            take_back(&stage, LockKind::Single(key.set()));
        }
    }
}

fn take_back(stage: &Stage, kind: LockKind) {
    // The user is not warned of their own power over the lock. Anyone else is.
    let address = stage.open("receive").lacks("not installed for ever").text();
    let address = address.split(' ').find(|it| it.starts_with("ckt1"));
    let other = stage.other_user("Other", key("sphincs-shake-128f-simple", 1));
    let payment = [("to", address.unwrap()), ("amount", "100")];
    other
        .open("pay")
        .submit("Review", &payment)
        .has("not installed for ever");

    let page = stage.open("").click("Set aside for the lock");
    page.has("45,489 CKB is set aside")
        .has("it has to stay")
        .lacks("Take it back");
    stage.install(kind);
    let page = page.reload();
    let review = page.submit("Take it back", &[]);
    assert_is_plain(&review);
    confirm(&review, "Confirm and take it back");
    stage
        .open("")
        .has("Ready to spend 45,488.9")
        .lacks("Set aside");
    page.submit("Take it back", &[]).has("stores no copy now");
}
