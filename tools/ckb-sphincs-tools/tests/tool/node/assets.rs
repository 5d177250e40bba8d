//! Life after a migration, on a real node: tokens, the DAO, the history and `scan`.

use ckb_sphincs_core::address::Network;
use serde_json::{Value, json};

use super::mint::Mint;
use crate::support::assets::*;
use crate::support::bench::Bench;
use crate::support::*;

const SIGNERS: &str = "--key-file a.json --key-file c.json";

/// Builds a step for the multisig, has two signers with no node sign it, and sends it.
fn apart(bench: &Bench, name: &str, step: &str) -> String {
    bench.json(&format!(
        "tx build --multisig team.json {step} --out {name}"
    ));
    let sign = |key: &str| {
        let mut command = bench.command(&format!("tx sign {name} --key-file {key} --yes"));
        Run::of(
            command
                .env("CKB_SPHINCS_RPC", "offline")
                .env("CKB_SPHINCS_HOME", "nowhere"),
        )
        .ok()
    };
    let shown = [sign("b.json"), sign("c.json")].map(|run| run.stderr);
    let now = if step.ends_with("--now") { "--now" } else { "" };
    bench.json(&format!("tx send {name} {now} --yes"));
    shown[0].clone()
}

#[test]
#[ignore = "needs a node: make test-node"]
fn keys_and_multisigs_pay_tokens_and_go_through_the_dao() {
    let bench = Bench::start();
    let mint = Mint::start(&bench);
    bench.json("deploy --trial --prikey-file rich.key --yes");
    bench.json("deploy --trial --lock all-in-one --prikey-file rich.key --yes");
    let phrase = bench.json("gen-key first.json --plaintext")["phrase"].clone();
    bench.write("phrase.txt", phrase.as_str().unwrap());
    bench.json("recover key.json --set sphincs-shake-128f-simple --account 20 --phrase-file phrase.txt --plaintext");
    bench.json("gen-key big.json --set slh-dsa-sha2-256f --plaintext");
    let mut create = "multisig create --threshold 2 --out team.json".to_owned();
    for name in ["a", "b", "c"] {
        let made = bench.json(&format!(
            "gen-key {name}.json --set slh-dsa-sha2-128f --plaintext"
        ));
        create += &format!(
            " --public-key {}",
            made["checksummed_key"].as_str().unwrap()
        );
    }
    bench.json(&create);

    let holders = [
        "--key-file key.json",
        "--key-file big.json",
        "--multisig team.json",
    ];
    let lock = |holder: &str| {
        Network::TESTNET
            .parse_address(&bench.address(holder))
            .unwrap()
    };
    let mut cells = vec![plain(&lock("--key-file first.json"), 100)];
    for lock in holders.map(lock) {
        cells.extend([
            plain(&lock, 30_000),
            token(&lock, &mint.tokens[1], 1000, b""),
        ]);
    }
    mint.issue(cells);

    let (payee, name) = (bench.secp_address(), type_hash(&mint.tokens[1]));
    let pay = format!("--token {name} --to {payee}");
    bench
        .run(&format!("transfer {} {pay} --amount 1.5 --yes", holders[0]))
        .fails(1, "base units");
    bench.json(&format!(
        "transfer {} {pay} --amount 300 --base-units --yes",
        holders[0]
    ));
    assert_has(
        &apart(
            &bench,
            "token.json",
            &format!("{pay} --amount 1 --base-units"),
        ),
        &format!("999 of sUDT token {name}"),
    );
    bench.json(&format!(
        "transfer --multisig team.json {SIGNERS} {pay} --all --yes"
    ));
    let received =
        bench.json(&format!("balance --address {payee}"))["addresses"][0]["tokens"].clone();
    assert_eq!(
        received,
        json!([{ "type_hash": name, "standard": "sUDT", "amount": "1300" }])
    );

    for holder in &holders[..2] {
        bench.json(&format!("dao deposit {holder} --amount 10000 --yes"));
    }
    assert_has(
        &apart(&bench, "deposit.json", "--dao-deposit 10000"),
        "a deposit in the Nervos DAO",
    );
    let late = first_output(&bench.json(&format!("dao deposit {} --amount 200 --yes", holders[0])));
    assert_has(
        &bench.text(&format!("balance {}", holders[0])),
        "10200 CKB in 2 cells in the Nervos DAO",
    );

    let stakes = |holder: &str| bench.json(&format!("dao list {holder}"))["dao"].clone();
    let first = stakes(holders[0])[0]["out_point"]
        .as_str()
        .unwrap()
        .to_owned();
    bench.json(&format!(
        "dao request {} --cell {first} --now --yes",
        holders[0]
    ));
    bench.json(&format!("dao request {} --all --now --yes", holders[1]));
    apart(&bench, "request.json", "--dao-request all --now");
    bench.refuses(
        &format!("dao claim {} --all --yes", holders[1]),
        "claimable from epoch",
    );

    mint.finish_cycle();
    let run = bench.run(&format!(
        "dao request {} --tx-hash {} --dry-run",
        holders[0],
        cell_name(&late)
    ));
    run.fails(1, "best requested between");
    for holder in holders {
        let list = stakes(holder);
        let due = list
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["phase"] == "claimable");
        let (earned, before) = (mint.checked_earnings(due.unwrap()), bench.balance(holder));
        if holder.contains("multisig") {
            assert_has(
                &apart(&bench, "claim.json", "--dao-claim all"),
                "claimed from the Nervos DAO",
            );
        } else {
            bench.json(&format!("dao claim {holder} --all --yes"));
        }
        let history = bench.json(&format!("history {holder}"))["history"].clone();
        let (events, last) = (history.as_array().unwrap(), |it: &Value| {
            it.as_array().unwrap().last().cloned()
        });
        let claim = last(&history).unwrap();
        assert_eq!(claim["kind"], "dao_claim");
        assert_eq!(
            bench.balance(holder),
            before + earned - shannons(&claim["fee"])
        );
        let changes = events
            .iter()
            .map(|it| it["change"].as_str().unwrap().parse::<i64>().unwrap());
        assert_eq!(changes.sum::<i64>() as u64, bench.balance(holder));
    }

    let csv = bench.text(&format!("history {} --csv", holders[0]));
    let rows = columns(&csv, "kind asset amount fee to");
    assert_eq!(rows[0], "received|CKB|30154.00000000||");
    assert_eq!(rows[2], format!("sent|{name}|-300||{payee}"));

    let finds = bench.json("scan --phrase-file phrase.txt")["finds"].clone();
    let accounts: Vec<_> = finds
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["account"].clone())
        .collect();
    assert_eq!(accounts, [0, 20]);
    let command = finds[1]["recover"].as_str().unwrap().replace('\'', "");
    let restored = bench.json(&format!(
        "{} --plaintext",
        command.split_once(' ').unwrap().1
    ));
    assert_eq!(
        restored["public_key"],
        bench.json("public-key --key-file key.json")["public_key"]
    );
    let mut scan =
        bench.command("scan --phrase-file phrase.txt --set slh-dsa-sha2-128f --seed-passphrase");
    assert_has(
        &Run::of(scan.env("CKB_SPHINCS_SEED_PASSPHRASE", "x"))
            .ok()
            .stdout,
        "key vault 0.3.0",
    );
}
