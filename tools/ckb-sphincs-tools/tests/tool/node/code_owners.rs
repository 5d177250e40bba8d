//! Deploying for an owner, paying with a SPHINCS+ key, taking the CKB back, and mainnet's rule.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_wallet::recommended_set;
use serde_json::json;

use crate::support::bench::Bench;
use crate::support::user::User;
use crate::support::*;

const RICH: &str = "--prikey-file rich.key --yes";

#[test]
#[ignore = "needs a node: make test-node"]
fn a_cell_is_spent_by_the_very_code_that_it_holds() {
    let bench = Bench::start();
    let set = recommended_set();
    bench.json(&format!("gen-key key.json --plaintext --set {set}"));
    let cell = first_output(&bench.json(&format!("deploy --owner key.json {RICH}")));
    // With no record, the cell is found among those under its own code.
    let own = "--key-file key.json --home empty";
    bench.json(&format!("cc_to_sphincsplus --amount 40000 {own} {RICH}"));
    let other = "--set sphincs-shake-128f-simple";
    let paid = bench.json(&format!("deploy --permanent {other} {own} --yes"));
    assert_eq!(paid["deployment"]["status"], "permanent");

    let to = format!("--to {} --yes", bench.secp_address());
    let name = cell_name(&cell);
    let reclaim = format!("deployment reclaim --tx-hash {name} --key-file key.json {to}");
    bench.refuses(&reclaim, "in 1 cell, until someone deploys it again");
    let moved = bench.json(&format!("transfer --all {own} {to}"));
    let taken = bench.json(&reclaim);
    let size = |kind| embedded(kind).binary.len() as u64;
    let back = (size(LockKind::Single(set)) + 73) * CKB;
    let spent = (size(SINGLE) + 41) * CKB;
    let fees = fee_of(&paid) + fee_of(&moved) + fee_of(&taken);
    assert_eq!(bench.secp_balance(), 40_000 * CKB + back - spent - fees);
    assert_eq!(bench.json("deployment list")["deployments"], json!([]));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_trial_comes_back_and_keys_with_no_checksum_need_a_past() {
    let bench = Bench::start();
    let funds = 50_000 * CKB;
    bench.fund(&bench.secp, funds);
    let made = bench.json("gen-key key.json --plaintext");
    let secp = "--prikey-file secp.key --yes";
    let deployed = bench.json(&format!("deploy --trial {secp}"));

    let bare = format!("--public-key {}", made["public_key"].as_str().unwrap());
    bench.refuses(&format!("address {bare}"), "no checksum");
    let there = bench.json(&format!(
        "cc_to_sphincsplus --amount 500 --key-file key.json {secp}"
    ));
    assert_eq!(bench.address(&bare), bench.address("--key-file key.json"));

    let cell = first_output(&there);
    let unused = format!("{} --lock-arg {}", cell_flags("", &cell), "07".repeat(20));
    bench.refuses(
        &format!("cc_to_secp {unused} --key-file key.json --yes"),
        "no checksum",
    );
    let back = bench.convert_back(&cell, "key.json", "");

    let name = cell_name(&first_output(&deployed));
    let taken = bench.json(&format!("deployment reclaim --tx-hash {name} {secp}"));
    let fees: u64 = [&deployed, &there, &back, &taken].map(fee_of).iter().sum();
    assert_eq!(bench.secp_balance(), funds - fees);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn on_mainnet_a_newcomer_migrates_only_once_the_code_is_out_of_secp256k1s_reach() {
    let bench = Bench::start();
    let set = recommended_set();
    let exposed = bench.json(&format!("deploy --trial --set {set} {RICH}"));
    let funds = 50_000 * CKB;
    bench.fund(&bench.secp, funds);

    let user = User::new(&bench.node.posing_as(&Network::MAINNET));
    user.write("secp.key", bench.read("secp.key"));
    user.json(&format!("gen-key key.json --plaintext --set {set}"));
    let cell = cell_name(&first_output(&exposed));
    user.json(&format!("deployment add --tx-hash {cell}"));
    let secp = "--prikey-file secp.key --yes";
    let migrate = format!("migrate --key-file key.json {secp}");
    for line in ["address --key-file key.json", &migrate] {
        user.refuses(line, "neither permanent nor under a quantum-safe lock");
    }
    assert!(!user.text("backup --key-file key.json").contains("\nckb1"));
    user.refuses(
        &format!("deploy --trial --set {set} {secp}"),
        "not for mainnet",
    );

    let deployed = user.json(&format!("deploy --permanent --set {set} {secp}"));
    let address = user.address("--key-file key.json");
    assert_has(&user.text("backup --key-file key.json"), &address);
    let moved = user.json(&migrate);
    let to = Network::MAINNET.address(&bench.secp).unwrap();
    let paid = user.json(&format!(
        "transfer --key-file key.json --to {to} --amount 100 --yes"
    ));
    let burnt = (embedded(LockKind::Single(set)).binary.len() as u64 + 41) * CKB;
    let fees = fee_of(&deployed) + fee_of(&moved) + fee_of(&paid);
    let left = funds - burnt - 100 * CKB - fees;
    assert_eq!(user.balance("--key-file key.json"), left);
}
