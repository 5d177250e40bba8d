//! Choosing a network, and making or restoring a key.

use std::sync::Arc;

use ckb_sphincs_app::{Computer, Folder, Server};
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::public_key;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::{EmbeddedChain, Nodes};
use ckb_sphincs_testkit::assets::PHRASE;
use ckb_sphincs_testkit::browser::{Browser, Page};
use ckb_sphincs_testkit::relay::Relay;
use ckb_sphincs_testkit::{CKB, assert_has, embedded_node, output};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_sphincs_wallet::{Holder, recommended_set};
use tempfile::TempDir;

use crate::support::Stage;

const PASSPHRASE: [(&str, &str); 2] = [
    ("passphrase", "plum otter gravel"),
    ("again", "plum otter gravel"),
];

/// The app with an empty home folder, and with these in place of the built-in endpoints.
fn newcomer(endpoints: &str) -> (TempDir, Option<Server>, Browser) {
    let home = tempfile::tempdir().unwrap();
    let mut nodes = Nodes::default();
    nodes.endpoints = Some(endpoints.parse().unwrap());
    let launch = ckb_sphincs_app::start(Computer::new(home.path().into(), nodes, false)).unwrap();
    (home, launch.server, Browser::launch(&launch.url))
}

fn words_on(page: &Page) -> Vec<String> {
    let list = page.html.split_once("class=\"phrase\"").unwrap().1;
    let items = list.split_once("</ol>").unwrap().0.split("<li>").skip(1);
    items.map(|it| it.replace("</li>", "")).collect()
}

/// Reads the words that are asked for from a copy.
fn prove(question: &Page, copy: &[String]) -> Page {
    let text = question.text();
    let numbers = text
        .split("Word ")
        .filter_map(|it| it.split(' ').next()?.parse().ok());
    let answers =
        Vec::from_iter(numbers.map(|it: usize| format!(" {} ", copy[it - 1].to_uppercase())));
    let fields = ["first", "second", "third"].into_iter();
    let fields = Vec::from_iter(fields.zip(answers.iter().map(String::as_str)));
    question.submit("Check", &fields)
}

#[test]
fn public_servers_are_contacted_only_after_the_privacy_notice() {
    let chain = Arc::new(EmbeddedChain::new());
    let genesis = chain.info().unwrap().network.0;
    let node = embedded_node::serve(chain);
    let relays = [Relay::to(&node), Relay::to(&node)];
    let [one, other] = [&relays[0].url, &relays[1].url];
    let endpoints = format!("testnet={one} testnet={other} testnet-genesis={genesis:#x}");
    let (_home, _server, browser) = newcomer(&endpoints);

    let first = browser.open("");
    assert_eq!(
        first.submit("Continue", &[]).error("network"),
        "Choose one of the three."
    );
    let refused = first.submit("Continue", &[("network", "mainnet")]);
    assert_has(&refused.error("network"), "fewer than two for mainnet");
    let notice = first.submit("Continue", &[("network", "testnet")]);
    notice.has("Each sees your IP address");
    assert_eq!(notice.value("network").unwrap(), "testnet");
    assert_eq!(relays[0].take_traffic().requests(), 0);
    notice
        .submit("Connect", &[])
        .has("Make a key, or restore one?");
    assert!(relays[0].take_traffic().requests() > 0);
    let again = first.submit("Continue", &[("network", "testnet")]);
    again.has("Make a key, or restore one?");
}

#[test]
fn a_node_is_stored_only_once_it_has_answered() {
    let node = embedded_node::serve(Arc::new(EmbeddedChain::new()));
    let (home, _server, browser) = newcomer("");
    let nodes = || Folder::new(home.path()).settings().unwrap().nodes;
    let question = browser.open("").submit("Continue", &[("network", "node")]);
    assert_eq!(
        question.submit("Connect", &[]).error("url"),
        "Type the node's address."
    );
    let refused = question.submit("Connect", &[("url", "no such thing")]);
    assert!(!refused.error("url").is_empty() && nodes().is_empty());
    assert_eq!(refused.value("url").unwrap(), "no such thing");

    let typed = format!(" {} ", node.trim_start_matches("http://"));
    refused
        .submit("Connect", &[("url", &typed)])
        .has("Make a key");
    assert_eq!(nodes(), [node]);
}

#[test]
fn a_key_is_stored_only_once_its_phrase_is_proved() {
    let stage = Stage::new();
    let choice = stage.open("start/key");
    assert!(!choice.unfolded_text().contains("Parameter"));
    let shown = choice.submit("Make a new key", &[]);
    assert_eq!(shown.headers["cache-control"], "no-store");
    let words = words_on(&shown);
    assert_eq!(words.len(), 36);

    let skipped = stage.browser.post("start/passphrase", &PASSPHRASE).settle();
    skipped.has("Overview");
    let question = shown.click("I have written them down");
    let wrong = prove(&question, &vec!["qqq".into(); 36]);
    assert_has(&wrong.error("second"), "That is not the word");
    assert!(!wrong.html.contains("QQQ"));

    let last = prove(&wrong, &words);
    let differing = last.submit("Save the key", &[("passphrase", "one"), ("again", "two")]);
    assert_has(&differing.error("again"), "The two differ");
    assert_has(&differing.error("passphrase"), "could soon guess this");
    assert_has(
        &last.submit("Save the key", &[]).error("passphrase"),
        "empty",
    );
    assert_eq!(stage.folder().accounts().unwrap().len(), 1);

    let sheet = last.submit("Save the key", &PASSPHRASE);
    let key = Phrase::parse(&words.join(" "))
        .unwrap()
        .derive(recommended_set(), 0)
        .unwrap();
    sheet
        .has("CKB backup sheet: My wallet")
        .has(&public_key::encode(key.public_key()));
    sheet.lacks(&words[..2].join(" "));
    let stored = stage.folder().accounts().unwrap().remove(0).key.unwrap();
    assert!(stored.is_encrypted() && stored.public_key() == key.public_key());
    for path in ["start/phrase", "start/prove"] {
        stage.open(path).has("Make a key, or restore one?");
    }
}

#[test]
fn a_restore_mends_typos_and_finds_the_funds_of_any_set() {
    let stage = Stage::new();
    let phrase = Phrase::parse(&[PHRASE; 3].join(" ")).unwrap();
    let key = phrase.derive(ParamSet::DEFAULT, 2).unwrap();
    let holder = Holder::Key(key.public_key().clone());
    let place = stage
        .wallet()
        .funds()
        .usual_receiving(&holder)
        .unwrap()
        .place;
    stage
        .chain
        .issue(output(&place.lock, 777 * CKB), Default::default(), &[]);

    let form = stage.open("start/restore");
    let refusal = |text: &str| {
        form.submit("Find my funds", &[("phrase", text)])
            .error("phrase")
    };
    assert_has(&refusal(PHRASE), "12 words, as a phrase of Neuron has");
    assert_has(&refusal(&"a".repeat(10_001)), "far too long");
    let swapped = phrase.words().replacen("tank planet", "planet tank", 1);
    assert_has(&refusal(&swapped), "words 1 to 12");

    let typed = phrase
        .words()
        .replacen("planet", "Plamet", 1)
        .replacen("police", "polize", 1);
    let typo = form.submit(
        "Find my funds",
        &[("phrase", &format!("My backup:\n{typed}"))],
    );
    typo.has("Word 2 is mistyped")
        .has("planet")
        .lacks("champion");
    let still = typo.submit("Continue", &[("word", "plonet")]);
    assert_has(&still.error("word"), "not in the list");
    let next = still.submit("Continue", &[("word", "PLANET ")]);
    let found = next
        .has("Word 8 is mistyped")
        .submit("Continue", &[("word", "poli")]);
    let overview = found
        .has("Found 777 CKB.")
        .submit("Save the key", &PASSPHRASE);
    overview.has("My wallet").has("Balance 777 CKB");
    stage.open("sheet").has("Account 2").has(&place.address);
    stage.open("start/word").has("Type your recovery phrase");
}

#[test]
fn a_phrase_with_no_funds_is_restored_with_a_warning() {
    let stage = Stage::new();
    let set = "slh-dsa-sha2-192f";
    let words = Phrase::generate(set.parse().unwrap()).unwrap().words();
    let form = stage.open("start/restore");
    let typed = [
        ("phrase", &words[..]),
        ("seed", "salt"),
        ("set", "slh-dsa-sha2-128f"),
    ];
    let failed = form.submit("Find my funds", &typed);
    failed.has("The search did not work").has("this has 54");
    let unused = failed.submit("Search again", &[("set", set)]);
    unused
        .has("has never had funds")
        .submit("Save the key", &PASSPHRASE);
    stage
        .open("sheet")
        .has(set)
        .has("0, with a seed passphrase");
}
