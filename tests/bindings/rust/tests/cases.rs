//! Rust gives what the table of cases says. JavaScript and Python are held to the same table.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::sdk::{
    Code, Evidence, Holders, Intent, Refusal, Spender, parse_network, read_key_file, read_phrase,
};
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey};
use ckb_sphincs_core::text::{parse_hex, parse_hex_array, to_hex};
use ckb_types::H256;
use ckb_types::core::TransactionView;
use ckb_types::packed::{CellDep, Transaction};
use ckb_types::prelude::*;
use serde_json::Value;
use sha2::{Digest, Sha256};

fn table() -> Value {
    serde_json::from_str(include_str!("../../cases.json")).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn public_key(table: &Value, set: &Value) -> PublicKey {
    let case = list(&table["keys"]).iter().find(|it| it["set"] == *set);
    let bytes = parse_hex(text(&case.unwrap()["public_key"])).unwrap();
    PublicKey::from_bytes(text(set).parse().unwrap(), &bytes).unwrap()
}

fn spender(table: &Value, case: &Value) -> Result<Spender> {
    let keys = list(&case["keys"]).iter();
    let keys: Vec<_> = keys.map(|set| public_key(table, set)).collect();
    let network = parse_network(text(&case["network"]))?;
    let (lock, code) = match text(&case["lock"]) {
        "nervos" => ("all-in-one", Code::nervos(&network)?),
        lock => {
            let (hash, hash_type) = (text(&case["code_hash"]), text(&case["hash_type"]));
            let mut code = Code::parse(hash, hash_type, CellDep::default())?;
            code.trusted = case["trusted"] == true;
            (lock, code)
        }
    };
    let holders = if case["threshold"].is_null() {
        Holders::one(&keys[0], lock)?
    } else {
        let (required, threshold) = (number(&case["required"]), number(&case["threshold"]));
        Holders::multisig(Config::new(required, threshold, keys)?, &[])?
    };
    Spender::new(holders, code, network)
}

#[test]
fn keys_and_signatures_of_every_set() {
    let table = table();
    let message = parse_hex(text(&table["message"])).unwrap();
    let mut sets = Vec::new();
    for case in list(&table["keys"]) {
        let set: ParamSet = text(&case["set"]).parse().unwrap();
        let phrase = read_phrase(text(&table["phrases"][number(&case["phrase"])]), None).unwrap();
        let key = phrase.derive(set, number(&case["account"]) as u32).unwrap();
        assert_eq!(case["public_key"], to_hex(key.public_key().as_bytes()));
        let signature = key.sign_deterministic(&message).unwrap();
        assert_eq!(case["signature_sha256"], to_hex(Sha256::digest(signature)));
        sets.push(set);
    }
    assert!(ParamSet::unlimited().eq(sets));
}

#[test]
fn addresses() {
    let table = table();
    for case in list(&table["addresses"]) {
        let spender = spender(&table, case).unwrap();
        assert_eq!(case["address"], spender.address().unwrap());
        let witness = spender.placeholder_witness().unwrap();
        assert_eq!(case["witness_len"], witness.len());
    }
}

#[test]
fn refusals() {
    let table = table();
    for case in list(&table["refusals"]) {
        let error = spender(&table, case).unwrap_err();
        assert_eq!(serde_json::json!(error.kind()), case["kind"], "{case}");
        assert!(error.to_string().contains(text(&case["says"])), "{error}");
    }
}

fn transaction(value: &Value) -> TransactionView {
    let tx: ckb_jsonrpc_types::Transaction = serde_json::from_value(value.clone()).unwrap();
    Transaction::from(tx).into_view()
}

fn intent(given: &Value, cells: &[Cell]) -> Intent {
    let mut intent = Intent::default();
    if let Some(fee) = given["max_fee"].as_str() {
        intent.max_fee = fee.parse().unwrap();
    }
    for (hash, amount) in given["burn"].as_object().into_iter().flatten() {
        let hash = H256(parse_hex_array(hash).unwrap());
        intent.burn.insert(hash, text(amount).parse().unwrap());
    }
    let indices = |name: &str| given[name].as_array().into_iter().flatten().map(number);
    intent.unspendable = indices("unspendable").collect();
    let delegated = indices("delegated").map(|at| cells[at].out_point.clone());
    intent.delegated = delegated.collect();
    intent
}

#[test]
fn signing() {
    let table = table();
    for case in list(&table["signing"]) {
        let tx = transaction(&case["tx"]);
        let parents = [transaction(&case["parent"]).data().raw()];
        let evidence = Evidence::from_parents(&tx, parents).unwrap();
        let intent = intent(&case["intent"], evidence.cells());
        let outcome = spender(&table, case)
            .unwrap()
            .messages(&tx, &evidence, &intent);
        let error = outcome.err();
        let refusal = error.as_ref().map(|it| it.cause::<Refusal>().unwrap());
        assert_eq!(
            serde_json::json!(refusal),
            case["refusal"],
            "{}",
            case["about"]
        );
    }
}

#[test]
fn key_file() {
    let table = table();
    let case = &table["key_file"];
    let file = read_key_file(text(&case["text"])).unwrap();
    let key = file.unlock(Some(text(&case["passphrase"]))).unwrap();
    assert_eq!(*key.public_key(), public_key(&table, &case["set"]));
}

#[test]
fn seed_passphrase() {
    let table = table();
    let case = &table["seed_passphrase"];
    let key = |name: &str, passphrase| {
        let phrase = read_phrase(text(&case[name]), passphrase).unwrap();
        let key = phrase.derive(text(&case["set"]).parse().unwrap(), 0);
        key.unwrap().public_key().clone()
    };
    let passphrase = Some(text(&case["passphrase"]));
    assert_eq!(key("phrase", passphrase), key("stands_for", None));
}
