//! Shared wallets, and payments that pass between their signers as files.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::public_key;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::browser::Page;
use ckb_sphincs_testkit::{CKB, assert_has, key, output};

use crate::dao::deposit;
use crate::support::Stage;

pub fn signer(seed: u8) -> SecretKey {
    key("slh-dsa-sha2-128f", seed)
}

fn key_text(seed: u8) -> String {
    public_key::encode(signer(seed).public_key())
}

fn make(user: &Stage, signers: &str, threshold: &str) -> Page {
    let fields = [
        ("name", "Team"),
        ("signers", signers),
        ("threshold", threshold),
    ];
    user.open("shared/new").submit("Make the wallet", &fields)
}

pub fn open_file(user: &Stage, text: &str) -> Page {
    let list = user.open("cosign");
    list.upload("Open the file", &[], &[("file", text.as_bytes())])
}

fn add_wallet(user: &Stage, text: &str) -> Page {
    let form = user.open("shared/add");
    form.upload(
        "Add the wallet",
        &[("name", "Ours")],
        &[("file", text.as_bytes())],
    )
}

pub fn saved(page: &Page) -> String {
    page.click("Save the file").html
}

pub fn send(page: &Page) -> Page {
    page.submit("Send it", &[]).submit("Confirm and send", &[])
}

/// Ann's 2-of-3 wallet with 5,000 CKB. Its keys are those of the seeds 1 to 3.
pub struct Team {
    pub ann: Stage,
    pub multisig: Multisig,
}

impl Team {
    pub fn new() -> Self {
        let world = Stage::new();
        world.install(LockKind::AllInOne);
        let ann = world.other_user("Ann", signer(1));
        let own = ann.open("shared/new").value("signers").unwrap();
        let signers = format!("{own}\r\n\r\n <b>Bo</b>: {}\n{}", key_text(2), key_text(3));
        let page = make(&ann, &signers, "2");
        page.has("2 of 3 must sign")
            .has("Ann Yours")
            .has("Signer 3");
        let multisig = Multisig::parse(&page.click("Save its file").html).unwrap();
        page.has(&ann.address(&multisig.lock));
        let team = Self { ann, multisig };
        team.fund();
        team
    }

    fn fund(&self) {
        let cell = output(&self.multisig.lock, 5000 * CKB);
        self.ann.chain.issue(cell, Default::default(), &[]);
    }

    /// Ann signs in the app, and the third key as the command line does.
    pub fn complete(&self, page: &Page) -> Page {
        let mut file = TxFile::parse(&saved(page)).unwrap();
        file.draft.allow_delegated(|_| true);
        for cell in file.draft.inputs().to_vec() {
            file.draft.confirm_vault(&cell.output.lock());
        }
        file.draft.sign(&signer(3)).unwrap();
        let text = file.to_text().unwrap();
        let page = page.submit("Sign", &[]);
        page.upload("Add its signatures", &[], &[("file", text.as_bytes())])
    }
}

#[test]
fn a_payment_goes_to_a_cosigner_and_back_and_is_paid_once() {
    let Team { ann, multisig } = Team::new();
    let bo = ann.other_user("Bo", signer(2));
    bo.open("cosign").has(&key_text(2));
    let fields = [
        ("to", &ann.payee(7)[..]),
        ("amount", "700"),
        ("memo", "<i>Rent</i>"),
    ];
    let page = ann.open("pay").submit("Review", &fields);
    page.has("0 of 2 signatures")
        .has("From Team")
        .has("<b>Bo</b>");
    let unsigned = saved(&page);
    let page = page.submit("Sign", &[]);
    page.has("1 of 2 signatures")
        .has("have to come from others");

    open_file(&bo, &unsigned).has("a wallet that is not in this app");
    add_wallet(&bo, &multisig.to_text().unwrap()).has("Bo Yours");
    let theirs = open_file(&bo, &unsigned);
    theirs.lacks("not in this app").has("Note: <i>Rent</i>");
    assert!(!theirs.html.contains("<i>") && !page.html.contains("<b>Bo"));
    let copy = saved(&theirs.submit("Sign", &[]));
    theirs.submit("Sign", &[]).has("1 of 2 signatures");

    let ready = page.upload("Add its signatures", &[], &[("file", copy.as_bytes())]);
    ann.open("cosign").has("Ready to send");
    let complete = saved(&ready);
    assert!(TxFile::parse(&complete).unwrap().draft.finish().is_ok());
    open_file(&ann, &unsigned).has("Ready to send");
    let their_review = open_file(&bo, &complete).submit("Send it", &[]);
    let review = ready.submit("Send it", &[]);
    assert_eq!(ann.paid(7), 0);
    review.submit("Confirm and send", &[]).has("Done");

    review.submit("Confirm and send", &[]).has("Done");
    ready.submit("Send it", &[]).has("Done");
    their_review
        .submit("Confirm and send", &[])
        .has("sent before");
    let again = open_file(&bo, &complete);
    again.has("Done").lacks("Send it");
    assert_eq!(ann.paid(7), 700 * CKB);
    again.submit("Remove it", &[]).lacks("Payment to");

    // Now that it has spent, the chain knows its keys.
    let fields = [("name", "Found"), ("address", &ann.address(&multisig.lock))];
    let stranger = ann.other_user("Di", signer(4));
    let found = stranger
        .open("shared/add")
        .upload("Add the wallet", &fields, &[]);
    found.has(&key_text(3)).has("None of your keys is a signer");
    add_wallet(&stranger, &complete).has(&key_text(3));
}

#[test]
fn asking_twice_makes_one_file() {
    let team = Team::new();
    let ann = &team.ann;
    let first = ann.review(7, "700");
    ann.review(8, "100").has("No second payment was prepared");
    team.fund();
    let second = ann.review(7, "700");
    assert!(
        second
            .has("No second payment")
            .path
            .starts_with(&first.path)
    );
    assert_eq!(ann.wallet().payments().open_files().unwrap().len(), 1);

    first.click("Cancel or remove").submit("Remove it", &[]);
    assert!(ann.wallet().payments().open_files().unwrap().is_empty());
    first.submit("Sign", &[]).has("no longer here");
    ann.review(7, "800").lacks("No second payment");
}

#[test]
fn a_cancellation_makes_a_signed_copy_worthless() {
    let team = Team::new();
    let ann = &team.ann;
    let payment = team.complete(&ann.review(7, "700"));
    let bo = ann.other_user("Bo", signer(2));
    let theirs = open_file(&bo, &saved(&payment));
    theirs.click("Cancel or").has("Ask whoever prepared");

    let choice = payment.click("Cancel or remove");
    let cancellation = choice.submit("Prepare the cancellation", &[]);
    assert_eq!(choice.submit("Prepare the", &[]).path, cancellation.path);
    payment.submit("Send it", &[]).has("Being cancelled");
    send(&team.complete(&cancellation)).has("Nobody was paid");
    payment.reload().has("Cancelled");
    cancellation.reload().has("Done");
    theirs.submit("Send it", &[]).has("Out of date");
    assert_eq!(ann.paid(7), 0);
}

#[test]
fn a_file_that_withdraws_early_warns_its_signers_and_its_sender() {
    let team = Team::new();
    let ann = &team.ann;
    send(&team.complete(&deposit(ann, "3000"))).has("Done");
    let warning = ann.open("dao").submit("Withdraw", &[]);
    let file = warning.submit("Withdraw now anyway", &[]);
    let bo = ann.other_user("Bo", signer(2));
    let theirs = open_file(&bo, &saved(&file));
    theirs
        .has("Withdrawal from the Nervos DAO")
        .has("stops earning long before");

    let ready = team.complete(&file);
    assert_has(
        &ready.submit("Send it", &[]).error("now"),
        "Nothing was sent",
    );
    let review = ready.submit("Send it", &[("now", "yes")]);
    review.submit("Confirm and send", &[]).has("Done");
}

#[test]
fn only_the_file_that_was_shown_is_signed() {
    let team = Team::new();
    let ann = &team.ann;
    team.fund();
    let page = ann.review(7, "700");
    let other = saved(&ann.review(8, "900"));
    let merged = page.upload("Add its signatures", &[], &[("file", other.as_bytes())]);
    assert_has(&merged.error("file"), "another payment");
    let edited = other.replacen("\"version\": \"0x0\"", "\"version\": \"0x1\"", 1);
    for (text, words) in [(&edited[..], "was edited"), ("hello", "This file")] {
        assert_has(&open_file(ann, text).error("file"), words);
    }
    let mut foreign = TxFile::parse(&other).unwrap();
    foreign.network.0.0[0] ^= 1;
    let refused = open_file(ann, &foreign.to_text().unwrap());
    assert_has(&refused.error("file"), "another network");
    assert_has(
        &add_wallet(ann, &" ".repeat(2 << 20)).error("file"),
        "too large",
    );

    let stored = ann.home.path().join(format!("app/{}.json", page.path));
    std::fs::write(&stored, &other).unwrap();
    page.submit("Sign", &[]).has("now holds another payment");
    assert_eq!(std::fs::read_to_string(stored).unwrap(), other);
}

#[test]
fn a_wrong_passphrase_signs_nothing() {
    let Team { ann, .. } = Team::new();
    let page = ann.review(7, "700");
    let file = KeyFile::new(&signer(2), Some("plum otter gravel")).unwrap();
    let bo = ann.folder().add_key("Bo", &file).unwrap();
    let refused = (page.reload()).submit("Sign", &[("key", &bo.id), ("passphrase", "pear")]);
    assert_has(&refused.error("passphrase"), "Wrong passphrase");
    assert!(!refused.has("0 of 2 signatures").html.contains("\"pear\""));
}

#[test]
fn faults_in_the_signers_stand_beside_their_fields() {
    let stage = Stage::new();
    let [one, two] = [1, 2].map(key_text);
    let both = format!("{one}\n{two}");
    let missing = make(&stage, &both, "2");
    missing.has("The lock is not on this network yet");
    missing
        .submit("Install it for ever", &[])
        .has("There is not enough");
    stage.install(LockKind::AllInOne);
    for (signers, threshold, field, words) in [
        (one.clone(), "1", "signers", "from 2 to 255 keys"),
        (format!("{one}\n{one}"), "2", "signers", "same"),
        (
            format!("{one}\n{two}q"),
            "2",
            "signers",
            "Key 2: the public key",
        ),
        (
            format!("{one}\n{}", stage.payee(7)),
            "2",
            "signers",
            "An address will not do",
        ),
        (both.clone(), "3", "threshold", "from 1 to 2"),
    ] {
        let form = make(&stage, &signers, threshold);
        assert_has(&form.error(field), words);
        assert_eq!(form.value("signers").unwrap(), signers);
    }
}
