//! Vaults and time-locked payments, on the embedded chain.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::since::{SECONDS_PER_EPOCH, date_to_text};
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::EmbeddedChain;

use crate::support::assets::plain;
use crate::support::user::User;
use crate::support::*;

const SET: &str = "sphincs-shake-128f-simple";
const OWNER: &str = "--key-file key.json";
const HEIR: &str = "--key-file heir.json";
const VAULT: &str = "--vault vault.json";

/// A chain with permanent locks, and a user with two keys and no records.
struct Scene {
    user: User,
    chain: Arc<EmbeddedChain>,
}

impl std::ops::Deref for Scene {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Scene {
    fn new() -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        for kind in [SINGLE, LockKind::AllInOne, LockKind::Delegate] {
            let cell = output(&permanent_lock(), 200_000 * CKB);
            chain.issue(cell, embedded(kind).binary, &[]);
        }
        let user = User::new(&embedded_node::serve(chain.clone()));
        user.save_key("key.json", &key(SET, 1));
        user.save_key("heir.json", &key(SET, 2));
        Self { user, chain }
    }

    fn give(&self, address: &str, ckb: u64) {
        let (output, data) = plain(&Network::TESTNET.parse_address(address).unwrap(), ckb);
        self.chain.issue(output, data, &[]);
    }

    /// Makes `vault.json`, and returns its address.
    fn create(&self, owner: &str, after: &str) -> String {
        let heir = self.address(HEIR);
        let create = format!("vault create {owner} --heir {heir} --after {after} --out vault.json");
        self.json(&create)["address"].as_str().unwrap().into()
    }
}

fn payee() -> String {
    Network::TESTNET.address(&secp_lock(&[4; 20])).unwrap()
}

#[test]
fn a_vault_is_made_filled_spent_renewed_and_inherited() {
    let scene = Scene::new();
    scene.give(&scene.address(OWNER), 10_000);
    let address = scene.create(OWNER, "180d");
    assert_eq!(scene.address(VAULT), address);
    scene.json(&format!("transfer {OWNER} --to {address} --all --yes"));
    assert_eq!(scene.balance(OWNER), 75 * CKB);
    let shown = scene.run(&format!("balance {VAULT}")).ok();
    assert_has(&shown.stdout, "path opens at epoch 1080+");
    assert_has(&shown.stdout, "(about 1970-06-30T");
    assert_has(&shown.stderr, "the heir has no plain cell");

    let to = payee();
    scene.json(&format!(
        "transfer {VAULT} {OWNER} --to {to} --amount 100 --yes"
    ));
    scene.json(&format!("dao deposit {VAULT} {OWNER} --amount 5000 --yes"));
    let history = scene.json(&format!("history {VAULT}"));
    let kinds = history["history"].as_array().unwrap().iter();
    let kinds = Vec::from_iter(kinds.map(|it| it["kind"].as_str().unwrap()));
    assert_eq!(kinds, ["received", "sent", "dao_deposit"]);

    scene.chain.skip_epochs(600);
    let renewed = scene.text(&format!("vault renew {VAULT} {OWNER} --yes"));
    assert_has(&renewed, "and run `vault renew` again");
    assert_has(&renewed, "path opens at epoch 1680+");
    let claim = format!("vault claim {HEIR} --yes --home heirs");
    scene.chain.skip_epochs(1079);
    scene.refuses(&claim, "it is locked until epoch 1680+");
    scene.chain.skip_epochs(1);
    assert_has(&scene.text(&format!("vault find {HEIR}")), "OPEN NOW");
    scene.refuses(&claim, "--amount 75`");
    scene.give(&scene.address(HEIR), 75);
    scene.json(&claim);
    assert_eq!(scene.balance(VAULT), 0);
    assert!(scene.balance(HEIR) > 9900 * CKB);
    scene.refuses(&claim, "no such vault has a cell");
}

#[test]
fn a_multisig_owner_signs_offline_only_for_the_vault_that_it_names() {
    let scene = Scene::new();
    let mut create = "multisig create --threshold 2 --out team.json".to_owned();
    for (name, seed) in [("a.json", 3), ("b.json", 4)] {
        let key = key("slh-dsa-sha2-128f", seed);
        scene.save_key(name, &key);
        let written = ckb_sphincs_core::public_key::encode(key.public_key());
        create += &format!(" --public-key {written}");
    }
    let team = scene.json(&create)["address"].as_str().unwrap().to_owned();
    let address = scene.create("--multisig team.json", "1y");
    scene.give(&team, 73);
    scene.give(&address, 1000);

    let to = payee();
    scene.json(&format!(
        "tx build {VAULT} --to {to} --amount 100 --out tx.json"
    ));
    let sign = "tx sign tx.json --yes --ckb-rpc offline --home nowhere --key-file";
    scene.refuses(&format!("{sign} a.json"), "name them with --vault");
    scene.refuses(
        &format!("{sign} a.json --delegated"),
        "would return to a vault",
    );
    for key in ["a.json", "b.json"] {
        let shown = scene.run(&format!("{sign} {key} {VAULT}")).ok().stderr;
        assert_has(&shown, "change  899.");
    }
    let keys = "--key-file a.json --key-file b.json";
    scene.json(&format!("tx cancel tx.json {VAULT} {keys} --yes"));
    assert_eq!(scene.balance(&format!("--address {to}")), 0);

    scene.json(&format!("vault renew {VAULT} --out renew.json"));
    for key in ["a.json", "b.json"] {
        scene.json(&format!(
            "tx sign renew.json {VAULT} --key-file {key} --yes"
        ));
    }
    scene.json("tx send renew.json --yes");

    let proof = scene.text(&format!("sign-message {VAULT} {keys} --message mine"));
    scene.write("proof.json", proof);
    let verify = "verify-message --message mine --signature-file proof.json --address";
    scene.json(&format!("{verify} {address}"));
    let other = scene.text(&format!("sign-message {HEIR} --message mine"));
    scene.write("proof.json", other);
    scene.refuses(&format!("{verify} {address}"), "not of the address's owner");

    scene.json(&format!(
        "migrate --from-vault vault.json --from-key-file a.json --from-key-file b.json {HEIR} --yes"
    ));
    assert_eq!(scene.balance(VAULT), 0);
    assert!(scene.balance(HEIR) > 999 * CKB);
}

#[test]
fn the_phrase_alone_finds_a_vault_which_receives_nothing_until_it_is_made_again() {
    let scene = Scene::new();
    let made = scene.json(&format!("gen-key own.json --set {SET} --plaintext"));
    scene.write("phrase.txt", made["phrase"].as_str().unwrap());
    let owner = "--key-file own.json";
    let address = scene.create(owner, "26weeks");
    let sheet = scene.json(&format!("backup {VAULT}"));
    let file = scene.read("vault.json");
    std::fs::remove_file(scene.path("vault.json")).unwrap();
    scene.give(&address, 1000);

    let scan = scene.text(&format!(
        "scan --phrase-file phrase.txt --set {SET} --gap 1"
    ));
    assert_has(&scan, "was found for this owner: 1000 CKB in 1 cell");
    assert_has(&scan, "waits 182 days");
    scene.json(&format!("vault find {owner} --out found.json"));
    let found = "--vault found.json";
    let balances = [owner, found].map(|it| scene.text(&format!("balance {it}")));
    for text in balances.iter().chain([&scan, &scene.read("found.json")]) {
        assert!(!text.contains(&address), "{text}");
    }
    scene.give(&scene.address(owner), 500);
    for command in [
        format!("address {found}"),
        format!("backup {found}"),
        format!("vault renew {found} {owner} --yes"),
        format!("migrate {found} --from-key-file own.json --yes"),
    ] {
        scene.refuses(&command, "give its heir and delay again");
    }
    let to = payee();
    scene.json(&format!(
        "transfer {found} {owner} --to {to} --amount 100 --yes"
    ));
    assert_eq!(scene.balance(found), 0);
    scene.give(&address, 300);
    scene.json(&format!(
        "migrate --from-vault found.json --from-key-file own.json {owner} --yes"
    ));
    assert_eq!(scene.balance(found), 0);

    let again = sheet["commands"][1].as_str().unwrap().replace("\\\n", "");
    scene.json(again.split_once(' ').unwrap().1);
    assert_eq!(scene.read("vault.json"), file);
    scene.json(&format!("migrate {VAULT} --from-key-file own.json --yes"));
    assert_eq!(scene.balance(owner), 75 * CKB);

    let heir = scene.address(OWNER);
    let planted = format!("vault create {owner} --heir {heir} --after 4h --out planted.json");
    let planted = scene.json(&planted);
    scene.give(planted["address"].as_str().unwrap(), 200);
    scene.refuses(
        &format!("vault find {owner} --out other.json"),
        "choose one with --id",
    );
    let id = planted["vault"]["id"].as_str().unwrap();
    let chosen = scene.json(&format!("vault find {owner} --out other.json --id {id}"));
    assert_eq!(chosen["vault"]["delay_epochs"], 1);
}

#[test]
fn a_time_locked_payment_shows_its_date_and_is_spent_once_that_has_come() {
    const DAY: u64 = 86_400;
    let scene = Scene::new();
    scene.give(&scene.address(OWNER), 10_000);
    let (now, to) = (UNIX_EPOCH.elapsed().unwrap().as_secs(), scene.address(HEIR));
    let pay = |to: &str, date: u64| {
        let date = date_to_text(date);
        format!("transfer {OWNER} --to {to} --amount 500 --not-before {date} --yes")
    };
    let date = now + 430 * DAY;
    scene.refuses(&pay(&to, now + 3660 * DAY), "at most 10 years");
    scene.refuses(&pay(&to, now - DAY), "has passed");
    scene.refuses(&pay(&payee(), date), "a time-locked payee: it must be");
    let shown = scene.run(&pay(&to, date)).ok().stderr;
    assert_has(
        &shown,
        "500 CKB in 1 cell is TIME-LOCKED for 1 year and 2 months",
    );
    assert_has(&shown, &format!("{to} has no plain cell"));
    let list = format!(
        "{} --to {} --amount 100",
        pay(&to, date),
        scene.address(OWNER)
    );
    let outputs = scene.json(&list)["transactions"][0]["outputs"].clone();
    let locked = outputs[0]["address"].as_str().unwrap();

    for whose in [HEIR, &format!("--address {locked}")] {
        let balance = scene.json(&format!("balance {whose}"));
        assert_eq!(shannons(&balance["total"]), 1000 * CKB);
        assert_eq!(shannons(&balance["spendable"]), 0);
        let row = balance["addresses"].as_array().unwrap().last().unwrap();
        assert_eq!(row["left"][0]["due"]["about"], date_to_text(date));
    }
    let spend = format!("transfer {HEIR} --to {} --amount 900 --yes", payee());
    scene.give(&to, 75);
    scene.refuses(&spend, "short");

    // The embedded chain starts in 1970.
    let mut epochs = date / SECONDS_PER_EPOCH + 1;
    while epochs > 0 {
        let step = epochs.min(u16::MAX.into());
        scene.chain.skip_epochs(step as u16);
        epochs -= step;
    }
    scene.chain.mine(37);
    scene.json(&spend);
    let history = scene.json(&format!("history {HEIR}"));
    let changes = history["history"].as_array().unwrap().iter();
    let changes = changes.map(|it| it["change"].as_str().unwrap().parse::<i64>().unwrap());
    let changes = Vec::from_iter(changes);
    assert_eq!(changes[0], 500 * CKB as i64);
    assert_eq!(changes.iter().sum::<i64>() as u64, scene.balance(HEIR));
}
