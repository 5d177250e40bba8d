//! Checks on the rarer forms of addresses, for the mock node and a real one alike.

use ckb_sphincs_core::address::Network;
use ckb_types::core::ScriptHashType;
use ckb_types::h256;
use ckb_types::packed::Script;
use ckb_types::prelude::*;

use super::user::User;
use super::*;

/// `key.json` has 1,000 CKB and more in one cell, and ends with nothing.
pub fn data2_cells_are_received_shown_and_spent(user: &User, payee: &str) {
    let usual = Network::TESTNET.parse_address(&user.address("--key-file key.json"));
    let data2: Script = usual
        .unwrap()
        .as_builder()
        .hash_type(ScriptHashType::Data2)
        .build();
    let data2 = Network::TESTNET.address(&data2).unwrap();
    let pay = |to: &str, flags: &str| {
        user.json(&format!(
            "transfer --key-file key.json --to {to} --yes {flags}"
        ))
    };
    let held = user.balance("--key-file key.json");
    let mut fees = fee_of(&pay(&data2, "--amount 700"));
    let report = user.json("balance --key-file key.json");
    let rows = report["addresses"].as_array().unwrap();
    let row = rows.iter().find(|row| row["address"] == data2).unwrap();
    assert_eq!(shannons(&row["spendable"]), 700 * CKB);
    assert_has(row["description"].as_str().unwrap(), "data2");
    assert_eq!(shannons(&report["spendable"]), held - fees);

    // The larger cell alone, and then its change with the cell under data1.
    fees += fee_of(&pay(payee, "--amount 100"));
    assert!(user.balance(&format!("--address {data2}")) < 600 * CKB);
    user.json(&format!(
        "tx build --key-file key.json --to {payee} --all --out mixed.json"
    ));
    user.json("tx sign mixed.json --key-file key.json --yes");
    let sent = user.json("tx send mixed.json --yes");
    assert_eq!(
        sent["transactions"][0]["inputs"].as_array().unwrap().len(),
        2
    );
    assert_eq!(user.balance("--key-file key.json"), 0);
    assert_eq!(
        user.balance(&format!("--address {payee}")),
        held - fees - fee_of(&sent)
    );
}

/// The address of a secp256k1 multisig that cannot be spent before `since`.
pub fn time_locked(since: u64) -> String {
    let code = h256!("0x5c5069eb0857efc65e1bca0c07df34c31663b3622fd3876c876320fc9634e2a8");
    let args = [&[7; 20][..], &since.to_le_bytes()].concat();
    (Network::TESTNET.address(&script(code, ScriptHashType::Type, &args))).unwrap()
}
