//! Tokens by their symbols, asset accounts, and code that is made again, on a real node.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::{Cell, Output};
use ckb_sphincs_wallet::chain::{Index, Search};
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{OutPoint, Script};
use serde_json::json;

use super::mint::Mint;
use crate::support::assets::*;
use crate::support::bench::Bench;
use crate::support::*;

const PAY: &str = "transfer --key-file key.json --yes";

/// With the lock deployed, and the lock script of `key.json`.
fn start() -> (Bench, Script) {
    let bench = Bench::start();
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
    let address = bench.address("--key-file key.json");
    let lock = Network::TESTNET.parse_address(&address).unwrap();
    (bench, lock)
}

fn cells(bench: &Bench, lock: &Script) -> Vec<Cell> {
    let listed = bench.node.chain.cells(&[Search::exact(lock)]).unwrap();
    listed.into_iter().map(|it| it.cell).collect()
}

fn force(bench: &Bench, input: &OutPoint, code: &OutPoint, cells: &[Output]) {
    bench.node.commit_unchecked(&issuance(input, code, cells));
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_mixed_list_pays_by_symbol_and_tops_up_an_account() {
    let (bench, lock) = start();
    let mint = Mint::start(&bench);
    let usdi = &mint.tokens[0];
    let sudt = OutPoint::new(mint.anyone_can_pay.tx_hash(), 0);
    let account = script_of(&sdk_binary("anyone_can_pay"), &[1; 20]);
    let issued = [
        token(&lock, usdi, 100_000_000, b""),
        token(&account, usdi, 7, b""),
        plain(&lock, 1000),
        unique_cell("USDI", 6),
    ];
    force(&bench, &bench.fund(&bench.secp, 2000 * CKB), &sudt, &issued);
    assert_has(
        &bench.text("balance --key-file key.json"),
        "100 USDI (unverified name",
    );

    let [ann, bob] = [&account, &bench.secp].map(|it| Network::TESTNET.address(it).unwrap());
    let rows = format!("{ann},USDI,25.5\n{bob},CKB,100\n{bob},USDI,1");
    bench.write("pay.csv", format!("Recipient,Token,Amount\n{rows}"));
    let lock_code = cell_name(&mint.anyone_can_pay);
    let flags = format!("--allow-unknown-lock --cell-dep {lock_code}");
    let pay = format!("{PAY} --csv pay.csv --id may {flags}");
    bench.refuses(&pay, "anyone can call a token USDI");
    let paid = bench.json(&format!("{pay} --token {}", type_hash(usdi)));
    let added = &paid["transactions"][0]["outputs"][0]["added"];
    assert_eq!(added["decimal_amount"], "25.5");
    assert_eq!(bench.json(&pay)["transactions"][0]["resumed"], true);
    assert_eq!(bench.secp_balance(), (100 + 142) * CKB);

    // The lock's code is now found by the first top-up, and the second is in the pool meanwhile.
    let again = format!("--to {ann} --amount 1USDI --allow-unknown-lock");
    let no_other_miner = bench.node.mining.lock().unwrap();
    bench.json(&format!("{PAY} {again} --no-wait"));
    bench.json(&format!("{PAY} {again} --no-wait --id second"));
    drop(no_other_miner);
    bench.json(&format!("{PAY} {again} --id second"));
    bench.json(&format!(
        "tx build --key-file key.json {again} --out tx.json"
    ));
    let signed = bench.run("tx sign tx.json --key-file key.json --yes --home offline");
    assert_has(
        &signed.ok().stderr,
        "calls that 1 USDI, without proof), added to an asset account",
    );
    bench.json("tx send tx.json --yes --allow-unknown-lock");
    assert_eq!(
        amounts(&cells(&bench, &account), usdi),
        [(28_500_007, vec![])]
    );
}

#[test]
#[ignore = "needs a node: make test-node"]
fn spare_cells_pay_for_a_token_whose_code_was_made_again_and_a_sweep_keeps_a_cell() {
    let (bench, lock) = start();
    let type_id = ckb_sphincs_core::system::script(
        &ckb_sphincs_core::system::TYPE_ID,
        ScriptHashType::Type,
        &[3; 32],
    );
    let coin = script(type_id.calc_script_hash(), ScriptHashType::Type, &[4; 32]);
    let binary = [code(sdk_binary("simple_udt"), Some(&type_id))];
    let funds = [100_000, 2000].map(|ckb| bench.fund(&bench.secp, ckb * CKB));
    let first = OutPoint::new(issuance(&funds[0], &funds[1], &binary).hash(), 0);
    force(&bench, &funds[0], &funds[1], &binary);
    let held = [
        token(&lock, &coin, 50, b""),
        token(&lock, &coin, 5, b""),
        deposit(&lock, 500 * CKB),
    ];
    force(&bench, &funds[1], &first, &held);
    force(&bench, &first, &first, &binary);

    let to = format!("--to {}", bench.secp_address());
    let token = format!("--token {} --amount 20 --base-units", type_hash(&coin));
    bench.json(&format!("{PAY} {to} {token}"));
    assert_eq!(amounts(&cells(&bench, &lock), &coin), [(35, vec![])]);

    bench.fund(&lock, 1000 * CKB);
    let swept = bench.json(&format!("{PAY} {to} --all"));
    let kept = &swept["transactions"][0]["outputs"][1];
    assert_eq!(kept["capacity"], json!((235 * CKB).to_string()));
    bench.json(&format!("{PAY} {to} {token}"));
    bench.json("dao request --key-file key.json --all --now --yes");
}
