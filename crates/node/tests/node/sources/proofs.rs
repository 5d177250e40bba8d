//! What is taken from one source, because a hash proves it.

use std::slice::from_ref;
use std::time::{Duration, UNIX_EPOCH};

use ckb_chain_spec::ChainSpec;
use ckb_jsonrpc_types::{self as rpc, JsonBytes};
use ckb_resource::Resource;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_testkit::relay::Relay;
use ckb_sphincs_testkit::{CKB, assert_fails};
use ckb_sphincs_wallet::chain::{Index, TxStatus};
use ckb_types::H256;
use ckb_types::core::{EpochNumberWithFraction, HeaderBuilder, HeaderView};
use ckb_types::prelude::*;
use serde_json::json;

use super::{connect, connect_within, funded, relay_to};

/// One nonce in 256 meets this.
const TARGET: u32 = 0x2000_ffff;

fn spoil_proofs(relay: &Relay) {
    relay.edit("get_transaction_proof", |_, proof| {
        proof["witnesses_root"] = json!(H256::default());
    });
}

#[test]
fn a_commit_needs_a_true_proof_from_any_source() {
    let (node, open, cell) = funded();
    let relays = [relay_to(&node), relay_to(&node)];
    spoil_proofs(&relays[0]);
    let status = connect(&relays).status(&cell.tx_hash());
    assert_eq!(status.unwrap(), TxStatus::Committed(3));
    let mentions = node.history(&open.lock(1), 1).unwrap();
    connect(&relays).confirm(&mentions).unwrap();

    spoil_proofs(&relays[1]);
    let chain = connect_within(&relays, Duration::from_secs(3));
    assert_fails(chain.confirm(&mentions), "none of them proves it");
}

#[test]
fn a_transaction_comes_from_one_source_and_a_commit_is_proved_once() {
    let (node, _, cell) = funded();
    let relays = [relay_to(&node), relay_to(&node)];
    let chain = connect(&relays);
    let hash = cell.tx_hash();
    assert!(chain.transactions(from_ref(&hash)).unwrap()[0].is_some());
    let count = |method| {
        let traffic = relays.iter().map(Relay::take_traffic);
        traffic.map(|it| it.params_of(method).len()).sum::<usize>()
    };
    assert_eq!(count("get_transaction"), 1);
    for _ in 0..3 {
        chain.status(&hash).unwrap();
    }
    assert_eq!(count("get_transaction_proof"), 1);
}

#[test]
fn a_forged_transaction_or_block_is_taken_from_the_next_source() {
    let (node, open, cell) = funded();
    let relays = [relay_to(&node), relay_to(&node)];
    let forged = open.spend(&[], &[(1, CKB)]);
    let block = node.block(3).unwrap().data().as_builder();
    let block = block.transactions(vec![forged.data()]).build();
    relays[0].edit("get_transaction", move |_, reply| {
        reply["transaction"] = json!(JsonBytes::from_bytes(forged.data().as_bytes()));
    });
    relays[0].on("get_block_by_number", move |_| {
        Ok(json!(JsonBytes::from_bytes(block.as_bytes())))
    });
    let chain = connect(&relays);
    let tx = chain.transactions(&[cell.tx_hash()]).unwrap().remove(0);
    assert_eq!(tx.unwrap().hash(), cell.tx_hash());
    assert_eq!(chain.blocks(3..4).unwrap()[0].tx_hashes(), [cell.tx_hash()]);
}

/// A header of this age whose work is good on the network `right`, and not on `wrong`.
fn mined(right: &str, wrong: &str, age: Duration) -> HeaderView {
    let [right, wrong] = [right, wrong].map(|name| {
        let spec = ChainSpec::load_from(&Resource::bundled(format!("specs/{name}.toml")));
        spec.unwrap().pow_engine()
    });
    let time = (UNIX_EPOCH.elapsed().unwrap() - age).as_millis() as u64;
    let header = HeaderBuilder::default().number(2u64).timestamp(time);
    let header = header.epoch(EpochNumberWithFraction::new(0, 2, 1000));
    let header = header.compact_target(TARGET);
    let mut tries = (0u128..).map(|nonce| header.clone().nonce(nonce).build());
    let is_good = |it: &HeaderView| right.verify(&it.data()) && !wrong.verify(&it.data());
    tries.find(is_good).unwrap()
}

/// A source that is on `network`, and has this tip.
fn posing(network: &Network, tip: &HeaderView) -> Relay {
    let relay = relay_to(&funded().0);
    let genesis = json!(network.0);
    relay.edit("get_consensus", move |_, it| {
        it["genesis_hash"] = genesis.clone()
    });
    let bytes = json!(JsonBytes::from_bytes(tip.data().as_bytes()));
    let fields = json!(rpc::HeaderView::from(tip.clone()));
    for method in ["get_tip_header", "get_header_by_number"] {
        let (bytes, fields) = (bytes.clone(), fields.clone());
        relay.edit(method, move |_, header| {
            *header = if header.is_string() { &bytes } else { &fields }.clone();
        });
    }
    relay
}

#[test]
fn each_network_has_its_own_proof_of_work() {
    let of_mainnet = mined("mainnet", "testnet", Duration::ZERO);
    let of_testnet = mined("testnet", "mainnet", Duration::ZERO);
    for (network, right, wrong) in [
        (Network::MAINNET, &of_mainnet, &of_testnet),
        (Network::TESTNET, &of_testnet, &of_mainnet),
    ] {
        let with_tip = |tip| connect(&[posing(&network, tip), posing(&network, tip)]);
        assert_eq!(with_tip(right).tip().unwrap(), *right);
        assert_fails(with_tip(wrong).tip(), "lacks the proof of work");
        assert_fails(with_tip(wrong).headers(&[2]), "lacks the proof of work");
    }
}

#[test]
fn a_source_whose_tip_is_old_does_not_count() {
    let fresh = mined("mainnet", "testnet", Duration::ZERO);
    let old = mined("mainnet", "testnet", Duration::from_secs(7200));
    let relays = [&old, &fresh, &fresh].map(|tip| posing(&Network::MAINNET, tip));
    assert_eq!(connect(&relays).tip().unwrap(), fresh);
    assert_fails(connect(&relays[..2]).pooled(), "the node is behind");
}
