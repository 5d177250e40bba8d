//! Vaults, for their owner and their heir.

use std::time::UNIX_EPOCH;

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_node::EmbeddedChain;
use ckb_sphincs_testkit::browser::Page;
use ckb_sphincs_testkit::{CKB, assert_has, key};

use crate::cosign::{Team, open_file, saved, send, signer};
use crate::dao::deposit;
use crate::support::Stage;

const EPOCHS_PER_DAY: u16 = 6;

fn make(owner: &Stage, heir: &str, delay: &str) -> Page {
    let fields = [("name", "<i>Nest</i>"), ("heir", heir), ("delay", delay)];
    owner.open("vaults/new").submit("Make the vault", &fields)
}

fn shift(page: &Page, way: &str, amount: &str) -> Page {
    let all = if amount.is_empty() { "yes" } else { "" };
    page.submit("Review", &[("way", way), ("amount", amount), ("all", all)])
}

/// A vault of 90 days with 4,000 CKB.
struct Family {
    owner: Stage,
    heir: Stage,
    vault: Vault,
    page: Page,
}

impl Family {
    fn new() -> Self {
        let today = UNIX_EPOCH.elapsed().unwrap().as_secs();
        let owner = Stage::on(EmbeddedChain::starting_at(today));
        owner.install(LockKind::Delegate);
        let heir = owner.other_user("Kid", key(&owner.key.public_key().set().to_string(), 2));
        let page = make(&owner, &owner.address(&heir.lock), "3 Months");
        page.has("It is empty").has("the heir needs 75 CKB");
        let vault = Vault::parse(&page.click("Save its file").html).unwrap();
        let done = shift(&page, "in", "4000").submit("Confirm and move", &[]);
        done.has("Done").has("left until the heir can take it");
        let page = done.click("See the vault");
        Self {
            owner,
            heir,
            vault,
            page,
        }
    }

    fn held(&self) -> u64 {
        self.owner.held_by(self.vault.lock())
    }
}

#[test]
fn the_time_left_is_on_every_page_and_a_renewal_restarts_it() {
    let mut family = Family::new();
    assert_eq!(family.held(), 4000 * CKB);
    let owner = &mut family.owner;
    owner.restart(owner.world());
    for path in ["contacts", "", "pay", "history", "dao", "cosign", "vaults"] {
        let page = owner.open(path);
        page.has("<i>Nest</i>: ")
            .has("left until the heir can take it");
        assert!(!page.html.contains("<i>"));
    }
    owner.chain.skip_epochs(91 * EPOCHS_PER_DAY);
    let page = owner.open(&family.page.path);
    page.has("The heir can take 4,000 CKB now");
    owner
        .open("contacts")
        .has("can take funds from it now. Renew it");
    let done = page.submit("Renew", &[]).submit("Confirm and renew", &[]);
    done.has("Done").has("left until the heir can take it");
    family
        .heir
        .open("vaults")
        .has("It opens in")
        .lacks("Claim what");
}

#[test]
fn an_heir_claims_with_only_their_own_key() {
    let family = Family::new();
    let heir = &family.heir;
    heir.open("");
    heir.open("contacts")
        .wait_for("You are the heir of a vault: it opens to you in");
    heir.open("vaults").has("Left to you");
    heir.chain.skip_epochs(91 * EPOCHS_PER_DAY);
    let list = heir.open("vaults");
    list.has("4,000 CKB is open to you now");
    list.submit("Claim what is open", &[])
        .has("75 CKB in their own wallet");
    heir.give(100);
    let review = list.submit("Claim what is open", &[]);
    review
        .submit("Confirm and claim", &[])
        .has("Done")
        .lacks("You are the heir");
    assert_eq!(family.held(), 0);
    assert!(heir.held_by(&heir.lock) > 4099 * CKB);
}

#[test]
fn funds_move_both_ways_and_the_vault_works_as_a_wallet() {
    let family = Family::new();
    let Family { owner, page, .. } = &family;
    shift(page, "out", "1000")
        .has("Into the vault <i>Nest</i> 2,999.")
        .has("Into the wallet Savings")
        .has("1,000 CKB more than now")
        .submit("Confirm and move", &[])
        .has("Done");
    assert_eq!(family.held() / CKB, 2999);
    let review = shift(page, "in", "");
    review.has("stays in the owner's own wallet");
    review.submit("Confirm and move", &[]).has("Done");
    assert_eq!(owner.held_by(&owner.lock), 75 * CKB);
    assert_has(&shift(page, "out", "1,500").error("amount"), "ambiguous");
    assert_has(&shift(page, "out", "5").error("amount"), "less than 73 CKB");

    page.submit("Use it as a wallet", &[]).has("Balance 9,924");
    owner
        .review(7, "500")
        .submit("Confirm and pay", &[])
        .has("Done");
    assert_eq!(owner.paid(7), 500 * CKB);
    deposit(owner, "2000")
        .submit("Confirm and deposit", &[])
        .has("Done");
    owner.chain.skip_epochs(50 * EPOCHS_PER_DAY);
    let review = page.reload().submit("Renew", &[]);
    review.has("A deposit is being withdrawn");
    review.submit("Confirm and renew", &[]).has("Done");
    owner.open("dao").has("Being withdrawn");
}

#[test]
fn after_a_restore_a_vault_is_found_and_receives_only_once_its_heir_is_named() {
    let family = Family::new();
    let same_key = || key(&family.owner.key.public_key().set().to_string(), 1);
    let address = family.owner.address(family.vault.lock());
    let restored = family.owner.other_user("Restored", same_key());
    let list = restored
        .open("")
        .has("A vault was found for you")
        .click("See the vault");
    list.has("Found on the network").has("Its wait is 90 days");
    assert!(!list.html.contains(&address));
    let fields = [
        ("name", "Again"),
        ("heir", &restored.address(&family.heir.lock)),
    ];
    let page = list
        .click("Name its heir")
        .submit("Make the vault", &fields);
    page.has(&address)
        .has("4,000 CKB")
        .lacks("was found for you");

    let text = family.vault.to_text().unwrap();
    let add = |text: &str| {
        let form = family.heir.open("vaults/add");
        form.upload(
            "Add the vault",
            &[("name", "Mum's")],
            &[("file", text.as_bytes())],
        )
    };
    add(&text).has(&address).has("you can only watch it");
    assert_has(
        &add(&text.replace("540", "541")).error("file"),
        "was edited",
    );

    let wary = family.owner.other_user("Wary", same_key());
    let review = wary.open("vaults").submit("Empty it", &[]);
    review.submit("Confirm and move", &[]).has("Done");
    assert_eq!(family.held(), 0);
    assert!(wary.held_by(&wary.lock) > 9999 * CKB);
}

#[test]
fn a_cosigner_renews_only_a_vault_whose_file_they_have() {
    let team = Team::new();
    let ann = &team.ann;
    ann.install(LockKind::Delegate);
    let page = make(ann, "ann", "1 year");
    let vault = page.click("Save its file").html;
    send(&team.complete(&shift(&page, "in", "1000"))).has("Done");
    let renewal = page.reload().submit("Renew", &[]).submit("Sign", &[]);

    let bo = ann.other_user("Bo", signer(2));
    let theirs = open_file(&bo, &saved(&renewal));
    theirs.has("its heir could be anyone");
    assert_has(
        &theirs.submit("Sign", &[]).error("delegated"),
        "Nothing was signed",
    );
    theirs
        .submit("Sign", &[("delegated", "yes")])
        .has("1 of 2 signatures");
    let form = theirs.click("add your own copy");
    form.upload(
        "Add the vault",
        &[("name", "Ours")],
        &[("file", vault.as_bytes())],
    );
    send(&theirs.reload().submit("Sign", &[])).has("Done");
}

#[test]
fn the_lock_can_be_installed_and_faults_stand_beside_their_fields() {
    let owner = Stage::new();
    let heir = owner.other_user("Kid", key(&owner.key.public_key().set().to_string(), 2));
    let heir = owner.address(&heir.lock);
    let review = make(&owner, &heir, "1y").submit("Install it for ever", &[]);
    let done = review.has("spent for ever").submit("Install it", &[]);
    assert_eq!(done.click("Continue").value("heir").unwrap(), heir);
    for (heir, delay, field, words) in [
        (&owner.payee(7)[..], "1y", "heir", "quantum-safe address"),
        ("savings", "1y", "heir", "The heir is the owner"),
        ("nobody", "1y", "heir", "no contact"),
        (&heir, "6m", "delay", "minutes or months"),
    ] {
        assert_has(&make(&owner, heir, delay).error(field), words);
    }
    make(&owner, &heir, "1y").has("365 days");
}
