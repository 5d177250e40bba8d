//! Migrations on a real node: between SPHINCS+ holders, and of cells that move whole.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::{Cell, smallest, total};
use ckb_sphincs_wallet::chain::Ledger;
use ckb_types::core::TransactionBuilder;
use ckb_types::packed::{OutPoint, Script};
use serde_json::{Value, json};

use super::mint::Mint;
use crate::support::assets::*;
use crate::support::bench::{Bench, paid_by_rich_key};
use crate::support::*;

fn cells(bench: &Bench, lock: &Script) -> Vec<Cell> {
    let listed = bench.node.chain.cells_of(lock).unwrap();
    listed.into_iter().map(|it| it.cell).collect()
}

fn lock_of(bench: &Bench, holder: &str) -> Script {
    let address = bench.address(holder);
    Network::TESTNET.parse_address(&address).unwrap()
}

fn reasons(report: &Value) -> Value {
    let left = report["left"].as_array().unwrap();
    left.iter().map(|it| it["reason"].clone()).collect()
}

/// Signs and sends each file that `migrate --out` writes. Returns the report of the run with none.
fn through_files(bench: &Bench, line: &str) -> Value {
    for _ in 0..4 {
        let report = bench.json(&format!("{line} --out step.json"));
        if !bench.path("step.json").exists() {
            return report;
        }
        for signer in ["a", "b"] {
            bench.json(&format!("tx sign step.json --key-file {signer}.json --yes"));
        }
        bench.json("tx send step.json --yes");
        std::fs::remove_file(bench.path("step.json")).unwrap();
    }
    panic!("the migration does not end");
}

#[test]
#[ignore = "needs a node: make test-node"]
fn a_key_and_a_multisig_hand_over_their_tokens_and_deposits() {
    let bench = Bench::start();
    let mint = Mint::start(&bench);
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.json("deploy --permanent --lock all-in-one --prikey-file rich.key --yes");
    bench.json("gen-key old.json --set sphincs-shake-128f-simple --plaintext");
    let keys = ["a", "b", "c", "d"].map(|name| {
        let line = format!("gen-key {name}.json --set slh-dsa-sha2-128f --plaintext");
        bench.json(&line);
        let key = bench.text(&format!("public-key --key-file {name}.json"));
        format!("--public-key {key}")
    });
    let [a, b, c, d] = &keys;
    for (file, third) in [("team.json", c), ("next.json", d)] {
        bench.json(&format!(
            "multisig create --threshold 2 --out {file} {a} {b} {third}"
        ));
    }
    let old = ["--key-file old.json", "--multisig team.json"].map(|it| lock_of(&bench, it));
    let heirs = ["--key-file d.json", "--multisig next.json"];
    let endowment = |lock| {
        [
            plain(lock, 1000),
            token(lock, &mint.tokens[1], 42, b""),
            deposit(lock, 5000 * CKB),
        ]
    };
    mint.issue(old.iter().flat_map(endowment).collect());
    let migrate_both = || {
        let key = "migrate --from-key-file old.json --key-file d.json --dao --yes";
        let team = "migrate --from-multisig team.json --multisig next.json --dao";
        [bench.json(key), through_files(&bench, team)]
    };

    for report in migrate_both() {
        assert_eq!(reasons(&report), json!(["kept_back", "dao"]));
        assert_eq!(report["dao"][0]["phase"], "deposited");
        assert_eq!(report["come_back"], report["dao"][0]["request_from"]);
    }
    mint.skip_epochs(168);
    for report in migrate_both() {
        assert_eq!(reasons(&report), json!([]));
    }
    assert!(old.iter().all(|lock| cells(&bench, lock).is_empty()));

    mint.skip_epochs(13);
    for (heir, signers) in heirs
        .iter()
        .zip(["", "--key-file a.json --key-file d.json"])
    {
        let earned = mint.checked_earnings(&bench.json(&format!("dao list {heir}"))["dao"][0]);
        bench.json(&format!("dao claim {heir} {signers} --all --yes"));
        let held = cells(&bench, &lock_of(&bench, heir));
        assert_eq!(amounts(&held, &mint.tokens[1]), [(42, vec![])]);
        let fees = (1000 + 154 + 5000) * CKB + earned - total(&held);
        assert!((1..CKB / 100).contains(&fees), "{fees}");
    }
}

#[test]
#[ignore = "needs a node: make test-node"]
fn nfts_move_after_a_trial_and_code_and_the_right_to_mint_stay() {
    let bench = Bench::start();
    let mint = Mint::start(&bench);
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    bench.json("gen-key key.json --plaintext");
    bench.write("phrase.txt", PHRASE);
    let new = lock_of(&bench, "--key-file key.json");
    let [payer, collector] = [0, 1].map(|index| derived(0, index));
    let (nft, nft_code) = bench.open_script();
    let art = vec![7; 40_000];
    let program = bench.issue(
        vec![
            smallest(&collector, None, program_exiting_with(0)),
            smallest(&collector, Some(nft.clone()), art.clone().into()),
            plain(&payer, 1000),
            plain(&payer, 2000),
        ],
        TransactionBuilder::default().cell_dep(dep(&nft_code)),
    );
    let line = "migrate --key-file key.json --secp-phrase-file phrase.txt --yes";

    let trial = bench.json(&format!("{line} --amount 200"));
    let held = [&payer, &derived(1, 0), &new].map(|lock| total(&cells(&bench, lock)));
    assert_eq!(held, [0, 2800 * CKB - fee_of(&trial), 200 * CKB]);

    let report = bench.json(line);
    assert_eq!(reasons(&report), json!(["code", "kept_back"]));
    assert_eq!(report["left"][0]["out_point"], cell_name(&program));
    assert_eq!(report["mintable"], json!([]));
    let mut arrived = cells(&bench, &new);
    arrived.retain(|cell| !cell.is_plain());
    let arrived = bench.node.chain.live_cell(&arrived[0].out_point);
    let arrived = arrived.unwrap().unwrap();
    assert_eq!(arrived.output.type_().to_opt(), Some(nft));
    assert_eq!(arrived.data, art);

    // What was kept back is enough to move the code by itself.
    let cell = cell_flags("", &program);
    bench.json(&format!(
        "cc_to_sphincsplus {cell} --key-file key.json --secp-phrase-file phrase.txt --yes"
    ));
    assert_eq!(reasons(&bench.json(line)), json!([]));

    // The issuer holds none of its token.
    mint.issue(vec![token(&bench.secp, &mint.tokens[0], 5, b"")]);
    let issuer = bench.json("migrate --key-file key.json --prikey-file rich.key --dry-run");
    let mintable = issuer["mintable"].as_array().unwrap();
    let hashes = Vec::from_iter(mintable.iter().map(|it| &it["type_hash"]));
    assert_eq!(hashes, [&json!(type_hash(&mint.tokens[0]))]);
}

#[test]
#[ignore = "needs a node: make test-node"]
fn both_kinds_of_lock_sign_the_witness_of_a_spore() {
    let bench = Bench::start();
    bench.json("deploy --permanent --prikey-file rich.key --yes");
    let (cell, code_cell) = spore(&bench.secp);
    let script = cell.0.type_();
    let base = TransactionBuilder::default;
    let deployed = paid_by_rich_key(&*bench.node.chain, vec![code_cell], base());
    bench.node.commit_unchecked(&deployed);
    let code_dep = dep(&OutPoint::new(deployed.hash(), 0));
    bench.issue(
        vec![cell, plain(&bench.secp, 500)],
        base().cell_dep(code_dep),
    );

    for (from, to) in [
        ("--prikey-file secp.key", "first.json"),
        ("--from-key-file first.json", "second.json"),
    ] {
        bench.json(&format!("gen-key {to} --plaintext"));
        let report = bench.json(&format!("migrate {from} --key-file {to} --yes"));
        assert_eq!(reasons(&report), json!([]));
        let moved = first_output(&report);
        let sent = bench.node.chain.transactions(&[moved.tx_hash()]);
        let sent = sent.unwrap().remove(0).unwrap();
        let output = sent.output(0).unwrap();
        assert_eq!(output.type_(), script);
        assert_eq!(output.lock(), lock_of(&bench, &format!("--key-file {to}")));
        assert_eq!(sent.witnesses().len(), sent.inputs().len() + 1);
    }
}
