//! Several keys, and pages that wait for a slow node.

use std::path::Path;
use std::sync::{Arc, RwLock};

use ckb_sphincs_app::{Settings, World};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_testkit::{CKB, assert_has, key};
use ckb_sphincs_wallet::Wallet;

use crate::support::{NAME, Stage, TestWorld};

fn other_key() -> KeyFile {
    KeyFile::new(&key("sphincs-shake-128f-simple", 2), None).unwrap()
}

#[test]
fn a_key_file_is_added_under_a_passphrase() {
    let stage = Stage::new();
    let form = stage.open("accounts").click("Add a key file");
    let add = |text: &str, passphrase| {
        let fields = [("name", "Second"), ("passphrase", passphrase)];
        form.upload("Add the key", &fields, &[("file", text.as_bytes())])
    };
    assert_has(&add("{", "secret").error("file"), "This file");
    let plain = other_key().to_text();
    assert_has(&add(&plain, "").error("passphrase"), "empty");
    add(&plain, "secret").has("Second").has("Balance 0 CKB");

    let account = stage.folder().accounts().unwrap().pop().unwrap();
    let stored = account.key.unwrap();
    assert!(stored.is_encrypted());
    let page = add(&stored.to_text(), "not the secret");
    assert_eq!(page.error("passphrase"), "Wrong passphrase.");
    assert!(!page.html.contains("not the secret"));
}

#[test]
fn a_form_pays_from_the_wallet_that_it_was_shown_for() {
    let stage = Stage::new();
    let form = stage.open("pay");
    stage.folder().add_key("Second", &other_key()).unwrap();
    stage.open("").has("Balance 0 CKB");
    let review = form.submit("Review", &[("to", &stage.payee(7)), ("amount", "100")]);
    review
        .has("From Savings")
        .submit("Confirm", &[])
        .has("Done");
    assert_eq!(stage.paid(7), 100 * CKB);
    let overview = stage.open("accounts").submit(&format!("Use {NAME}"), &[]);
    overview.has("Balance 9,899.99982469 CKB");
}

#[test]
fn a_damaged_file_is_named_and_hides_no_other() {
    let stage = Stage::new();
    std::fs::write(stage.folder().file_of("broken").unwrap(), "{}").unwrap();
    stage.open("").has("Balance 10,000 CKB");
    stage.open("accounts").has("broken.json");
}

/// Its node answers only while nobody holds the gate.
struct Gated(TestWorld, Arc<RwLock<()>>);

impl World for Gated {
    fn home(&self) -> &Path {
        self.0.home()
    }

    fn wallet(&self, settings: &Settings) -> Result<Wallet<'static>> {
        drop(self.1.read());
        self.0.wallet(settings)
    }
}

#[test]
fn a_page_answers_while_the_node_does_not() {
    let mut stage = Stage::new();
    let gate = Arc::new(RwLock::new(()));
    stage.restart(Gated(stage.world(), gate.clone()));
    let closed = gate.write();
    let page = stage.browser.get("");
    page.has("One moment");
    drop(closed);
    page.settle().has("Balance 10,000 CKB");

    stage.give(500);
    let closed = gate.write();
    let page = stage.browser.get("");
    assert_has(&page.has("Balance 10,000 CKB").html, "data-poll=\"busy\"");
    drop(closed);
    page.settle().has("Balance 10,500 CKB");

    let form = stage.open("pay");
    let closed = gate.write();
    let pressed = form.press("Review", &[("to", &stage.payee(7)), ("amount", "100")]);
    let page = pressed.wait_for("Planning the payment");
    drop(closed);
    page.settle().has("Confirm and pay");
}
