//! How many requests the usual jobs make of each of two sources. `make bench-remote` times them.

use std::sync::Arc;
use std::time::Duration;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey};
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::bytes::Bytes;
use ckb_types::packed::{OutPoint, Script};

use crate::support::assets::{PHRASE, derived_args};
use crate::support::relay::Traffic;
use crate::support::remote::{Job, Remote, fill_list};
use crate::support::user::{PROGRAM, User};
use crate::support::*;

/// A chain with the default lock, of which the user has no record.
struct Scene {
    chain: Arc<EmbeddedChain>,
    url: String,
    user: User,
    phrase: Phrase,
}

fn lock_of(key: &PublicKey) -> Script {
    let code = embedded(SINGLE).deployed_at(OutPoint::null());
    code.lock(&Owner::Single(key.clone()))
}

impl Scene {
    fn new() -> Self {
        let chain = Arc::new(EmbeddedChain::new());
        let code = output(&Script::default(), 500_000 * CKB);
        chain.issue(code, embedded(SINGLE).binary, &[]);
        let url = embedded_node::serve(chain.clone());
        let user = User::new(&url);
        let phrase = Phrase::generate(ParamSet::DEFAULT).unwrap();
        user.write("phrase.txt", &*phrase.words());
        user.save_key("key.json", &phrase.derive(ParamSet::DEFAULT, 0).unwrap());
        Self {
            chain,
            url,
            user,
            phrase,
        }
    }

    fn account(&self, number: u32) -> Script {
        let key = self.phrase.derive(ParamSet::DEFAULT, number).unwrap();
        lock_of(key.public_key())
    }

    fn fund(&self, lock: &Script) {
        (self.chain).issue(output(lock, 1000 * CKB), Bytes::new(), &[]);
    }

    #[track_caller]
    fn run(&self, line: &str, most_requests: usize) -> Job {
        let job = Remote::new(&self.user, &self.url, Duration::ZERO).run(PROGRAM, line);
        let requests = job.most(Traffic::requests);
        assert!(requests <= most_requests, "{requests}:\n{}", job.traffic[0]);
        job
    }
}

#[test]
fn a_balance_and_a_transfer_take_few_requests() {
    let scene = Scene::new();
    scene.fund(&scene.account(0));
    scene.fund(&scene.account(0));
    scene.chain.mine(30);
    scene.chain.pause();
    let balance = scene.run("balance --key-file key.json", 8);
    assert_eq!(shannons(&balance.report["spendable"]), 2000 * CKB);
    let to = Network::TESTNET.address(&scene.account(1)).unwrap();
    let line = format!("transfer --key-file key.json --to {to} --amount 100 --no-wait --yes");
    assert_eq!(scene.run(&line, 14).report["status"], "submitted");

    // The payment is still watched, until it is deep in the chain.
    scene.chain.mine(1);
    scene.run("balance --key-file key.json", 9);
    assert_eq!(scene.run(&line, 18).report["status"], "submitted");
}

#[test]
fn a_scan_asks_about_a_whole_gap_at_once() {
    let scene = Scene::new();
    for account in [0, 1, 20, 41] {
        scene.fund(&scene.account(account));
    }
    let line = format!("scan --phrase-file phrase.txt --set {}", ParamSet::DEFAULT);
    let report = scene.run(&line, 14).report;
    let finds = report["finds"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(finds.map(|it| &it["account"])), [0, 1, 20]);
}

#[test]
fn a_long_list_of_addresses_is_read_ahead_but_ends_at_its_gap() {
    let scene = Scene::new();
    let args = derived_args(0, 121);
    for args in args[..100].iter().chain([&args[120]]) {
        scene.fund(&secp_lock(args));
    }
    scene.user.write("old.txt", PHRASE);
    let line = "migrate --key-file key.json --secp-phrase-file old.txt --gap 20 --dry-run";
    let report = scene.run(line, 34).report;
    // The master key always counts.
    assert_eq!(report["addresses_found"], 101);
}

#[test]
fn the_history_of_a_list_takes_under_one_call_for_each_account() {
    let scene = Scene::new();
    let set = ParamSet::DEFAULT;
    let derive = format!("accounts --phrase-file phrase.txt --set {set} --count 1 --out list.json");
    scene.user.json(&derive);
    let keys = fill_list(&scene.user, "list.json", set, 2000);
    for key in keys.iter().step_by(100) {
        scene.fund(&lock_of(key));
    }
    let job = scene.run("history --accounts list.json", 24);
    assert_eq!(job.report["history"].as_array().unwrap().len(), 20);
    assert!(job.most(Traffic::calls) < 2000, "{}", job.traffic[0]);
    assert_has(&job.stderr, "Looking for used addresses (5,000 of ");
}
