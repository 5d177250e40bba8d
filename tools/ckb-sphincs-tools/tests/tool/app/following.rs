//! The pages follow a local node, without listing the funds again.

use std::sync::Arc;

use ckb_sphincs_app::Folder;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::system::permanent_lock;
use ckb_sphincs_node::{EmbeddedChain, key_files};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::bytes::Bytes;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::Script;
use serde_json::json;

use super::App;
use crate::support::assets::plain;
use crate::support::bench::{Bench, paid_by_rich_key};
use crate::support::dev_node::wait_until;
use crate::support::relay::Relay;
use crate::support::user::User;
use crate::support::*;

const SET: &str = "sphincs-shake-128f-simple";

/// The app, with `key.json` as its wallet.
fn start(user: &User, relay: &Relay) -> App {
    let file = key_files::read(&user.path("key.json")).unwrap();
    let folder = Folder::new(&user.path("home"));
    folder.add_key("Savings", &file).unwrap();
    let mut program = user.command("");
    program.env("CKB_SPHINCS_RPC", &relay.url);
    App::start(program)
}

fn has_listed(relay: &Relay, lock: &Script) -> bool {
    let traffic = relay.take_traffic();
    let lock = json!(ckb_jsonrpc_types::Script::from(lock.clone()));
    let mut searches = traffic.params_of("get_cells").into_iter();
    searches.any(|it| it[0]["script"] == lock)
}

#[test]
fn a_payment_shows_at_once_and_goes_with_its_block() {
    let chain = Arc::new(EmbeddedChain::new());
    let relay = Relay::to(&embedded_node::serve(chain.clone()));
    let (user, key, lock) = (User::new(&relay.url), key(SET, 1), embedded(SINGLE));
    user.save_key("key.json", &key);
    let cell = output(&permanent_lock(), 100_000 * CKB);
    let deployment = lock.deployed_at(chain.issue(cell, lock.binary.clone(), &[]));
    let lock = deployment.lock(&Owner::Single(key.public_key().clone()));
    let pay = |amount| chain.issue(output(&lock, amount * CKB), Bytes::new(), &[]);
    pay(100);
    let app = start(&user, &relay);
    app.browser.open("").has("Balance 100 CKB");
    assert!(has_listed(&relay, &lock));

    pay(250);
    app.browser.open("").has("Balance 350 CKB").has("+250 CKB");
    app.browser.open("pay").has("350 CKB is ready to spend");
    assert!(!has_listed(&relay, &lock));

    chain.reorganise(1);
    chain.clear_pool();
    app.browser.open("history").lacks("+250 CKB");
    app.browser.open("").has("Balance 100 CKB");
}

#[test]
#[ignore = "needs a node"]
fn the_overview_follows_the_pool_the_command_line_and_a_fork_on_a_real_node() {
    let bench = Bench::start();
    bench.save_key("key.json", &key(SET, 1));
    bench.json(&format!(
        "deploy --permanent --set {SET} --prikey-file rich.key --yes"
    ));
    let address = bench.address("--key-file key.json");
    let lock = Network::TESTNET.parse_address(&address).unwrap();
    bench.fund(&lock, 1000 * CKB);
    let (node, relay) = (&bench.node, Relay::to(&bench.node.url));
    let app = start(&bench, &relay);
    let overview = || app.browser.open("");
    wait_until("the cells are kept", || {
        overview().has("Balance 1,000 CKB");
        !has_listed(&relay, &lock)
    });

    let no_blocks = node.mining.lock().unwrap();
    let fork = node.chain.tip().unwrap().hash();
    let cells = vec![plain(&lock, 250)];
    let gift = paid_by_rich_key(&*node.chain, cells, TransactionBuilder::default());
    node.chain.submit(&gift).unwrap();
    overview().has("Balance 1,000 CKB").has("Coming in 250 CKB");
    drop(no_blocks);
    overview().wait_for("Balance 1,250 CKB").has("+250 CKB");
    let to = bench.secp_address();
    bench.json(&format!(
        "transfer --key-file key.json --all --to {to} --yes"
    ));
    overview().has("Balance 0 CKB").has("Paid to");
    assert!(!has_listed(&relay, &lock));

    let no_blocks = node.mining.lock().unwrap();
    let old_tip = node.chain.tip().unwrap().number();
    node.call("truncate", json!([format!("{fork:#x}")]));
    // The indexer leaves the old fork only once the new one is longer.
    overview();
    drop(no_blocks);
    wait_until("the indexer has left the old fork", || {
        let tip = node.call("get_indexer_tip", json!([]))["block_number"].take();
        u64::from_str_radix(&tip.as_str().unwrap()[2..], 16).unwrap() > old_tip
    });
    overview().has("Balance 1,000 CKB").lacks("+250 CKB");
}
