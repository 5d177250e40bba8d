//! The demo's world and its pages.

use ckb_sphincs_app::{Demo, World};
use ckb_sphincs_core::since::date_to_text;
use ckb_sphincs_testkit::browser::Browser;
use ckb_sphincs_wallet::chain::Ledger;

use crate::support::Stage;

const DAY: u64 = 24 * 3600;

#[test]
fn the_demo_has_funds_skips_time_and_leaves_nothing_behind() {
    let demo = Demo::new().unwrap();
    let (home, chain) = (demo.home().to_owned(), demo.chain().clone());
    let chain_time = || chain.tip().unwrap().timestamp() / 1000;
    assert!(chain_time().abs_diff(demo.now()) < 3600);
    let launch = ckb_sphincs_app::start(demo).unwrap();
    let browser = Browser::launch(&launch.url);

    let first = browser.open("");
    first.has("This is a demo").lacks("Which network?");
    let overview = first.submit("Add a sample key", &[]);
    overview.has("Ready to spend 50,000 CKB").has("250 DEMO");
    for path in ["receive", "pay", "history", "get-safe", "start", "nowhere"] {
        browser.open(path).has("This is a demo");
    }
    browser.open("receive").has("The address of Sample key 1");
    browser
        .open("start/node")
        .has("The network is already chosen");

    let page = overview.click("Skip time");
    for wrong in ["", "0", "-1", "1.5", "3651"] {
        let refused = page.submit("Skip", &[("days", wrong)]);
        assert_eq!(refused.error("days"), "Type a whole number from 1 to 3650.");
    }
    let before = chain_time();
    let later = page.submit("Skip", &[("days", " 1,000 Days")]);
    assert_eq!((chain_time() - before) / DAY, 1000);
    later.has(&format!("It is {}", &date_to_text(chain_time())[..3]));

    let keystore = page.click("Save the file").html;
    let form = browser.open("get-safe/keystore");
    let form = form.upload("Continue", &[], &[("keystore", keystore.as_bytes())]);
    let typed = [("password", "demo"), ("passphrase", "demo"), ("gap", "20")];
    let plan = form.submit("Find my funds", &typed);
    plan.has("1,000 DEMO")
        .has("10,000 CKB is in the Nervos DAO");

    assert!(home.exists());
    drop(launch);
    assert!(!home.exists());
}

#[test]
fn the_demo_starts_without_the_locks_until_it_has_a_wallet() {
    let launch = ckb_sphincs_app::start(Demo::new().unwrap()).unwrap();
    let first = Browser::launch(&launch.url).open("");
    let bare = first.submit("Start without the locks", &[]);
    bare.lacks("Add a sample key");
    first
        .submit("Add a sample key", &[])
        .has("not safely installed");
    let again = bare.submit("Let someone else install them", &[]);
    let overview = again.submit("Add a sample key", &[]);
    first
        .submit("Start without the locks", &[])
        .has("start it again first");
    overview.reload().has("Ready to spend 50,000 CKB");
}

#[test]
fn a_real_wallet_has_none_of_the_demos_powers() {
    let stage = Stage::new();
    stage.open("").lacks("demo");
    for path in ["demo", "demo/keystore"] {
        stage.open(path).has("Only the demo can do that");
    }
    for path in ["key", "skip", "skip-to", "remove-locks", "install-locks"] {
        let answer = stage
            .browser
            .post(&format!("demo/{path}"), &[("days", "1"), ("date", "1")]);
        answer.settle().has("Only the demo can do that");
    }
    let answer = stage.browser.post("get-safe/sample", &[("", "")]);
    answer.settle().has("What do you have of your old wallet?");
}
