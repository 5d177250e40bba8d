//! `--network`, with relays in place of the public endpoints.

use serde_json::json;

use super::stage::Stage;
use crate::support::dev_node::Caller;
use crate::support::relay::{EVERY_METHOD, Relay};
use crate::support::server::Fault;
use crate::support::user::User;
use crate::support::*;

const BALANCE: &str = "balance --key-file key.json";
const NOTICE: &str = "learns which addresses have one owner";

/// A user who names no node, and whose local one does not work.
pub struct Newcomer {
    pub stage: Stage,
    local: Relay,
    list: String,
}

impl Newcomer {
    fn new() -> Self {
        Self::on(Stage::embedded())
    }

    pub fn on(stage: Stage) -> Self {
        let local = Relay::to(&stage.url);
        local.on(EVERY_METHOD, |_| Err(Fault::Status(403)));
        let consensus = Caller::new(&stage.url).call("get_consensus", json!([]));
        let genesis = consensus["genesis_hash"].as_str().unwrap();
        let mut list = format!("local={} testnet-genesis={genesis}", local.url);
        for url in [&stage.liar.url, &stage.honest.url] {
            list += &format!(" testnet={url} mainnet={url}");
        }
        Self { stage, local, list }
    }

    pub fn run(&self, line: &str) -> Run {
        let mut command = self.stage.command(line);
        command.env_remove("CKB_SPHINCS_RPC");
        Run::of(command.env("CKB_SPHINCS_ENDPOINTS", &self.list))
    }

    /// Whether each public endpoint was contacted since this was last asked.
    fn contacted(&self) -> [bool; 2] {
        [&self.stage.liar, &self.stage.honest].map(|it| it.take_traffic().requests() > 0)
    }
}

#[test]
fn a_network_is_offered_explained_once_remembered_and_forgotten() {
    let user = Newcomer::new();
    user.run(BALANCE).fails(1, "--network mainnet");
    assert_eq!(user.contacted(), [false; 2]);
    assert!(user.local.take_traffic().requests() > 0);

    let first = user.run(&format!("{BALANCE} --network Testnet --json"));
    assert_has(&first.stderr, NOTICE);
    assert_has(&first.stderr, "may have one operator");
    assert_eq!(shannons(&first.json()["total"]), 1900 * CKB);
    assert_eq!(user.contacted(), [true; 2]);
    for flags in ["", "--network testnet"] {
        let later = user.run(&format!("{BALANCE} {flags}")).ok();
        assert!(!later.stderr.contains(NOTICE));
        assert_eq!(user.contacted(), [true; 2]);
    }
    assert_eq!(user.local.take_traffic().requests(), 0);

    assert_has(&user.run("sets --network local").ok().stderr, "forgotten");
    user.run(BALANCE).fails(1, "--network mainnet");
    assert_eq!(user.contacted(), [false; 2]);
}

#[test]
fn a_remembered_network_is_not_contacted_beside_a_named_node_or_offline() {
    let user = Newcomer::new();
    assert_has(&user.run("sets --network testnet").ok().stderr, NOTICE);
    let own = Relay::to(&user.stage.url);
    user.run(&format!("{BALANCE} --ckb-rpc {}", own.url)).ok();
    let offline = "backup --key-file key.json --offline testnet --network testnet";
    user.run(offline).ok();
    assert_eq!(user.contacted(), [false; 2]);

    own.take_traffic();
    let both = format!("{BALANCE} --network testnet --ckb-rpc {}", own.url);
    user.run(&both).ok();
    assert_eq!(user.contacted(), [true; 2]);
    assert!(own.take_traffic().requests() > 0);

    own.on(EVERY_METHOD, |_| Err(Fault::Status(403)));
    let warned = user.run(&both).ok().stderr;
    assert_has(&warned, &own.url);
    assert_eq!(warned.matches("Going on with the other sources").count(), 1);
}

#[test]
fn an_endpoint_of_another_network_learns_no_address() {
    let user = Newcomer::new();
    let run = user.run(&format!("{BALANCE} --network mainnet"));
    run.fails(1, "and not on mainnet");
    let traffic = user.stage.liar.take_traffic();
    assert!(traffic.requests() > 0 && traffic.params_of("get_cells").is_empty());
}

#[test]
fn one_endpoint_is_never_enough_for_a_network() {
    let mut user = Newcomer::new();
    let url = &user.stage.liar.url;
    user.list = format!("testnet={url} testnet={url}/other");
    let run = user.run(&format!("{BALANCE} --network testnet"));
    run.fails(1, "fewer than two for testnet");
    assert_eq!(user.contacted(), [false; 2]);
}

#[test]
fn a_damaged_choice_is_no_choice_of_a_public_network() {
    let user = Newcomer::new();
    user.run("sets --network testnet").ok();
    user.stage.write("home/network", "test");
    user.run(BALANCE).fails(1, "mainnet, testnet or local");
    assert_eq!(user.contacted(), [false; 2]);
    user.run(&format!("{BALANCE} --network testnet")).ok();
}

#[test]
fn a_node_that_is_named_twice_is_one_source() {
    let stage = Stage::embedded();
    let url = &stage.honest.url;
    let run = stage.run(&format!("{BALANCE} --ckb-rpc {url} --ckb_rpc={url}/again"));
    assert_has(&run.ok().stderr, "it is one source");
}

#[test]
fn a_node_before_the_commands_name_counts_as_much_as_one_after_it() {
    let stage = Stage::embedded();
    let relays = [&stage.liar, &stage.honest];
    let [first, second] = relays.map(|it| &it.url);
    stage.text(&format!("--ckb-rpc {first} {BALANCE} --ckb-rpc {second}"));
    assert!(relays.iter().all(|it| it.take_traffic().requests() > 0));
}

/// `sets` contacts nothing, so this is safe even if it fails.
#[test]
fn the_tests_have_no_public_endpoints() {
    User::offline().refuses("sets --network mainnet", "fewer than two for mainnet");
}
