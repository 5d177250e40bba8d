//! The limited-use sets. What builds a whole tree or signs is left to `make test-limited-use`.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::process::Stdio;

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::Watcher;
use serde_json::{Value, json};

use crate::support::user::User;
use crate::support::world::World;
use crate::support::*;

const SET: &str = "slh-dsa-sha2-128-24";
const DRAFT: &str = "is a draft and may still change. One key may sign at most 2^24";
const PHRASE: &str = include_str!("released/phrase.txt");
/// Account 0 of that phrase.
const FILE: &str = include_str!("released/key-limited-use.json");

fn with_tree(tree: Option<Value>) -> String {
    let mut file: Value = serde_json::from_str(FILE).unwrap();
    file.as_object_mut().unwrap().remove("tree");
    if let Some(tree) = tree {
        file["tree"] = tree;
    }
    file.to_string()
}

/// A watcher under which any long work fails at once.
fn impatient() -> Watcher {
    Watcher::new(|_| ControlFlow::Break(()))
}

fn world() -> World {
    let world = World::bare("sphincs-shake-128f-simple");
    world.write("key.json", FILE);
    world.fund(&world.secp, 100_000 * CKB);
    world
}

#[test]
fn a_key_file_opens_without_building_its_tree() {
    let file = KeyFile::parse(FILE).unwrap();
    let key = file.unlock_watched(None, &impatient()).unwrap();
    assert_eq!(*file.to_text(), FILE);
    assert_eq!(serde_json::from_str::<Value>(FILE).unwrap()["version"], 2);
    let encrypted = KeyFile::new(&key, Some("horse")).unwrap().to_text();
    let again = KeyFile::parse(&encrypted).unwrap();
    let again = again.unlock_watched(Some("horse"), &impatient()).unwrap();
    assert_eq!(again.to_bytes(), key.to_bytes());
    assert_fails(key.sign(b"message"), "interrupted");
}

#[test]
fn its_seeds_come_from_the_phrase_under_the_sets_own_name() {
    let secret = unhex(&serde_json::from_str::<Value>(FILE).unwrap()["secret_key"]);
    let words: Vec<&str> = PHRASE.split_whitespace().collect();
    for (part, seed) in words.chunks(12).zip(secret.chunks(16)) {
        let entropy = bip39::Mnemonic::parse(part.join(" ")).unwrap().to_entropy();
        let (hkdf, mut expected) = (hkdf::Hkdf::<sha2::Sha256>::new(None, &entropy), [0; 16]);
        let info = format!("ckb/sphincs-tools/{SET}/0");
        hkdf.expand(info.as_bytes(), &mut expected).unwrap();
        assert_eq!(seed, expected);
    }
    let has_it = |text: &str| {
        Phrase::parse(text)
            .unwrap()
            .sets()
            .contains(&SET.parse().unwrap())
    };
    assert!(!has_it(PHRASE) && has_it(&format!("{SET}\r\n{PHRASE}")));
}

#[test]
fn any_damage_to_the_tree_is_noticed_and_loses_no_key() {
    let whole = KeyFile::parse(FILE).unwrap();
    let key = whole.unlock(None).unwrap();
    let tree = key.stored_tree().unwrap();
    let flipped = [0, 16_383, 32_767].map(|at| {
        let mut tree = tree.clone();
        tree[at] ^= 1;
        Some(json!(hex::encode(tree)))
    });
    let cut = Some(json!(hex::encode(&tree[..16_384])));
    let others = [
        None,
        cut,
        Some(json!("0xzz")),
        Some(json!([1])),
        Some(json!("")),
    ];
    let (head, tail) = (&FILE[..30_000], &FILE[30_001..]);
    let not_json = [
        head.to_owned(),
        format!("{head}\"{tail}"),
        format!("{head}{}{}", "\0".repeat(512), &tail[511..]),
    ];
    assert_fails(KeyFile::parse(&head.replacen("0x", "0xff", 2)), "damaged");
    let in_json = flipped.into_iter().chain(others).map(with_tree);
    for damaged in in_json.chain(not_json) {
        let file = KeyFile::parse(&damaged).unwrap();
        assert!(file.lacks_tree() && file.public_key() == whole.public_key());
        assert_fails(file.unlock_watched(None, &impatient()), "interrupted");
        assert_eq!(*file.with_tree_of(&key).to_text(), FILE);
    }
}

#[test]
fn making_a_key_says_what_the_set_is_shows_progress_and_can_be_stopped() {
    let user = User::offline();
    let mut command = user.command(&format!("gen-key key.json --plaintext --set {SET}"));
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let lines: Vec<String> = lines.take(2).map(Result::unwrap).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_has(&lines[0], DRAFT);
    assert_eq!(lines[1], "Building the key's tree: 0%");
    assert_eq!(user.path("").read_dir().unwrap().count(), 0);

    let sets = user.json("sets");
    let sets = sets["sets"].as_array().unwrap().iter();
    let limited: Vec<_> = sets.filter(|set| set["limited_use"] == true).collect();
    assert_eq!(limited.len(), 2);
    assert_eq!(limited[0]["name"], SET);
    assert_eq!(limited[1]["signature_bytes"], 3856);
}

#[test]
fn the_embedded_lock_is_deployed_and_rehearsed_with_no_real_key() {
    let world = world();
    let deploy = format!("deploy --permanent --set {SET} --prikey-file secp.key --yes");
    let shown = world.run(&deploy).ok().stderr;
    assert!(shown.contains(DRAFT) && !shown.contains("tree"), "{shown}");
    let key = world.text("public-key --key-file key.json");
    world.json(&format!(
        "migrate --amount 500 --public-key {key} --prikey-file secp.key --yes"
    ));
    assert_eq!(world.balance("--key-file key.json --home empty"), 500 * CKB);
    assert_has(
        &world.text("backup --key-file key.json"),
        "a released build",
    );
    assert_eq!(
        world.json("repair-key --key-file key.json")["repaired"],
        false
    );
    world.deploy(LockKind::AllInOne);
    let create = format!("multisig create --threshold 1 --out team.json --public-key {key}");
    world.refuses(&create, "only the FIPS 205 sets");
}

#[test]
#[ignore = "slow: make test-limited-use"]
fn full_size_the_phrase_gives_the_file_and_a_lost_tree_is_built_again() {
    let world = world();
    world.write("phrase.txt", PHRASE);
    world.json(&format!(
        "recover again.json --set {SET} --phrase-file phrase.txt --plaintext"
    ));
    assert_eq!(world.read("again.json"), FILE);

    world.json(&format!(
        "deploy --permanent --set {SET} --prikey-file secp.key --yes"
    ));
    let moved = world.run("migrate --key-file key.json --prikey-file secp.key --yes");
    let shown = moved.ok().stderr;
    assert_eq!(
        shown.matches("Making a signature: 0%").count(),
        1,
        "{shown}"
    );
    assert!(!shown.contains("tree"), "{shown}");

    world.write("key.json", with_tree(Some(json!("00".repeat(32_768)))));
    let paid = world.run(&world.transfer("--amount 100 --json"));
    assert_has(&paid.stderr, "stored tree is missing or damaged");
    assert!(paid.json()["transactions"][0]["cycles"].as_u64().unwrap() < 750_000);
    assert_eq!(
        world.json("repair-key --key-file key.json")["repaired"],
        true
    );
    assert_eq!(world.read("key.json"), FILE);
}

#[test]
#[ignore = "slow: make test-limited-use"]
fn full_size_the_demo_needs_no_cross_compiler() {
    let run = User::offline().run(&format!("demo --set {SET}")).ok();
    assert_has(&run.stderr, DRAFT);
    assert_eq!(run.stderr.matches("Building the key's tree: 0%").count(), 1);
    assert_has(&run.stdout, "is back under the secp256k1 lock");
}
