//! `migrate`, `dao`, token payments, `history` and `scan`, as the program shows them.

use std::ops::Deref;
use std::sync::Arc;

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::cell::Output;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::EmbeddedChain;
use ckb_types::packed::{OutPoint, Script};
use serde_json::{Value, json};

use crate::support::assets::*;
use crate::support::user::User;
use crate::support::*;

/// The default lock and a token are deployed, and `key.json` is account 2 of `phrase.txt`.
struct Journey {
    chain: Arc<EmbeddedChain>,
    user: User,
    lock: Script,
    token: Script,
    token_code: OutPoint,
}

impl Deref for Journey {
    type Target = User;

    fn deref(&self) -> &User {
        &self.user
    }
}

impl Journey {
    fn start() -> Self {
        let (chain, sudt) = (Arc::new(EmbeddedChain::new()), sdk_binary("simple_udt"));
        let user = User::new(&embedded_node::serve(chain.clone()));
        let [lock_code, token_code] = [embedded(SINGLE).binary, sudt.clone()].map(|binary| {
            let (output, data) = code(binary, None);
            chain.issue(output, data, &[])
        });
        user.json(&format!("deployment add {}", cell_flags("", &lock_code)));
        let phrase = Phrase::generate(ParamSet::DEFAULT).unwrap();
        user.write("phrase.txt", phrase.words());
        user.save_key("key.json", &phrase.derive(ParamSet::DEFAULT, 2).unwrap());
        let lock = Network::TESTNET.parse_address(&user.address("--key-file key.json"));
        Self {
            chain,
            user,
            lock: lock.unwrap(),
            token: script_of(&sudt, &[1; 32]),
            token_code,
        }
    }

    fn issue(&self, (output, data): Output) -> OutPoint {
        self.chain.issue(output, data, &[dep(&self.token_code)])
    }
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

#[test]
fn migrate_shows_one_plan_and_ends_with_what_is_left() {
    let (journey, old) = (Journey::start(), derived(0, 3));
    journey.write("words.txt", PHRASE);
    journey.issue(plain(&old, 1000));
    journey.issue(token(&derived(1, 0), &journey.token, 42, b""));
    journey.issue(deposit(&old, 5000 * CKB));
    journey.issue((output(&old, 100 * CKB), "note".into()));
    let line =
        |flags| format!("migrate --key-file key.json --secp-phrase-file words.txt --gap 5 {flags}");
    let name = type_hash(&journey.token);

    let plan = journey.text(&line("--dry-run"));
    for expected in [
        "from 3 addresses",
        &format!("42 of sUDT token {name}"),
        "(74 CKB): it is kept back",
    ] {
        assert_has(&plan, expected);
    }
    assert!(
        plan.ends_with("Would be still under secp256k1: 5074 CKB in 2 cells."),
        "{plan}"
    );

    let run = journey.run(&line("--dao --yes --json"));
    assert_has(&run.stderr, "leaves 1 deposit earning");
    assert_has(&run.stderr, "links the wallet's addresses");
    let report = run.json();
    assert_eq!(
        report["moved"]["tokens"],
        json!([{ "type_hash": name, "standard": "sUDT", "amount": "42" }])
    );
    assert_eq!(report["moved"]["cells"].as_array().unwrap().len(), 1);
    assert_eq!(
        shannons(&report["moved"]["capacity"]),
        (1242 - 74) * CKB - fee_of(&report)
    );
    assert_eq!(
        column(&report["left"], "reason"),
        json!(["kept_back", "dao"])
    );
    assert_eq!(column(&report["dao"], "phase"), json!(["deposited"]));
    assert_eq!(report["come_back"], report["dao"][0]["request_from"]);
    let date = report["come_back"].as_str().unwrap();
    let idle = journey.text(&line("--dao --yes"));
    assert_has(&idle, "Nothing can move now");
    assert_has(&idle, &format!("Come back from about {}", &date[..4]));
    journey.run(&line("--now --yes")).fails(2, "--dao");
    assert_has(
        &journey.text(&line("--dao --now --dry-run")),
        "for the withdrawal of 5000 CKB in 1 cell",
    );

    journey.chain.skip_epochs(170);
    let report = journey.json(&line("--dao --yes"));
    assert_eq!(column(&report["dao"], "phase"), json!(["requested"]));
    assert_eq!(report["come_back"], report["dao"][0]["claimable_about"]);

    journey.chain.skip_epochs(11);
    let run = journey.run(&line("--dao --yes")).ok();
    assert_has(
        &run.stderr,
        "claims  5000 CKB in 1 cell from the Nervos DAO",
    );
    assert_has(&run.stdout, "\nNot searched: ");
    let last_line = "Still under secp256k1: 0 CKB in the places that were searched.\n";
    assert!(run.stdout.ends_with(last_line), "{}", run.stdout);
}

#[test]
fn the_last_line_of_migrate_counts_tokens_that_stay_and_the_right_to_mint() {
    let (journey, old) = (Journey::start(), derived(0, 0));
    journey.write("words.txt", PHRASE);
    let own = script_of(
        &sdk_binary("simple_udt"),
        &old.calc_script_hash().raw_data(),
    );
    journey.issue(plain(&old, 1000));
    journey.issue(token(&secp_lock(&[7; 20]), &own, 5, b""));
    let staying = cell_name(&journey.issue(token(&old, &journey.token, 42, b"")));
    let line = "migrate --key-file key.json --secp-phrase-file words.txt --gap 5 --yes";

    let text = journey.text(&format!("{line} --leave {staying}"));
    assert_has(&text, "(142 CKB): you asked to leave it");
    let last_line = "228 CKB in 2 cells, with 1 token, and the right to mint 1 token.";
    assert!(text.ends_with(last_line), "{text}");
    let report = journey.json(line);
    assert_eq!(shannons(&report["remaining"]), 0);
    assert_eq!(report["mintable"][0]["type_hash"], type_hash(&own));
    assert_eq!(
        report["mintable"][0]["minter"],
        Network::TESTNET.address(&old).unwrap()
    );
    journey.refuses(&format!("{line} --leave {staying}"), "cannot be left");
}

#[test]
fn an_untimely_request_takes_now_in_every_command() {
    let journey = Journey::start();
    let holder = "--key-file key.json";
    journey.issue(plain(&journey.lock, 100));
    let cell = cell_name(&journey.issue(deposit(&journey.lock, 500 * CKB)));
    let build = format!("tx build {holder} --dao-request all --out request.json");
    for line in [
        &format!("dao request {holder} --all --yes"),
        &format!("dao request {holder} --cell {cell} --yes"),
        &build,
    ] {
        let run = journey.refuses(line, "best requested between");
        assert_has(&run.stderr, "--now");
    }
    journey.json(&format!("{build} --now"));
    journey.json(&format!("tx sign request.json {holder} --yes"));
    journey.refuses("tx send request.json --yes", "--now");
    journey.json("tx send request.json --now --yes");
    let stakes = journey.json(&format!("dao list {holder}"))["dao"].clone();
    assert_eq!(column(&stakes, "phase"), json!(["requested"]));
}

#[test]
fn a_migration_through_files_shows_the_deposit_that_it_hands_over_and_what_will_stay() {
    let journey = Journey::start();
    journey.save_key("new.json", &key(&ParamSet::DEFAULT.to_string(), 9));
    journey.issue(plain(&journey.lock, 1000));
    journey.issue(deposit(&journey.lock, 5000 * CKB));
    let line = "migrate --from-key-file key.json --key-file new.json --dao";
    assert_has(
        &journey.text(&format!("{line} --now --dry-run")),
        "5000 CKB in 1 cell in the Nervos DAO, for the new owner to claim",
    );

    let run = journey.run(&format!("{line} --out tx.json --json"));
    let last_line = "After the last transaction, still under the old lock: 5074 CKB in 2 cells.";
    assert!(run.stderr.trim().ends_with(last_line), "{}", run.stderr);
    let report = run.json();
    assert_eq!(report["transactions_to_follow"], 0);
    assert_eq!(shannons(&report["afterwards"]["remaining"]), 5074 * CKB);
    // Until that file is sent, all of it is still there.
    let again = journey.json(&format!("{line} --out again.json"));
    assert_eq!(shannons(&again["remaining"]), 6000 * CKB);
}

#[test]
fn a_key_moves_to_another_that_has_another_passphrase() {
    let journey = Journey::start();
    let set = ParamSet::DEFAULT.to_string();
    journey.encrypt_key("old.json", &key(&set, 8), "old");
    journey.encrypt_key("new.json", &key(&set, 9), "new");
    let old = Network::TESTNET.parse_address(&journey.address("--key-file old.json"));
    let line = "migrate --from-key-file old.json --key-file new.json --yes --json";
    let run = |old_passphrase| {
        let mut command = journey.command(line);
        command.env("CKB_SPHINCS_PASSPHRASE", "new");
        Run::of(command.env("CKB_SPHINCS_FROM_PASSPHRASE", old_passphrase))
    };
    run("old").fails(1, "has never had a cell");
    journey.issue(plain(&old.unwrap(), 1000));
    run("new").fails(1, "old.json");
    let report = run("old").json();
    assert_eq!(
        journey.balance("--key-file new.json"),
        1000 * CKB - fee_of(&report)
    );
    journey
        .run(&format!("{line} --secp-phrase-file phrase.txt"))
        .fails(2, "cannot be used with");
}

#[test]
fn a_token_payment_and_the_daos_steps_show_in_the_history() {
    let journey = Journey::start();
    let (holder, name) = ("--key-file key.json", type_hash(&journey.token));
    assert_has(
        &journey.text(&format!("history {holder}")),
        "There is no transaction",
    );
    journey.issue(plain(&journey.lock, 20_000));
    journey.issue(token(&journey.lock, &journey.token, 1000, b""));
    let payee = Network::TESTNET.address(&secp_lock(&[1; 20])).unwrap();
    let pay = |flags| format!("transfer {holder} --to {payee} --yes {flags}");
    journey
        .run(&pay(format!("--token {name} --amount 300")))
        .fails(1, "300 can only be base units");
    journey
        .run(&pay(format!("--amount {}", u128::MAX)))
        .fails(2, "more CKB than there can be");
    journey
        .run(&pay(format!(
            "--all --cell-dep {}",
            cell_name(&journey.token_code)
        )))
        .fails(2, "plain CKB");
    journey
        .run(&pay(format!("--all {holder}")))
        .fails(2, "only with --multisig");
    let paid = journey.json(&pay(format!("--token {name} --amount 300 --base-units")));
    assert_eq!(
        paid["transactions"][0]["outputs"][1]["token"]["amount"],
        "700"
    );

    let cell = first_output(&journey.json(&format!("dao deposit {holder} --amount 10000 --yes")));
    journey.chain.skip_epochs(170);
    assert_has(
        &journey.text(&format!("balance {holder}")),
        "10000 CKB in 1 cell in the Nervos DAO",
    );
    assert_has(
        &journey.text(&format!("dao list {holder}")),
        "if requested now, claimable from epoch 180",
    );
    journey.json(&format!(
        "dao request {holder} --cell {} --yes",
        cell_name(&cell)
    ));
    journey.refuses(
        &format!("dao claim {holder} --all --yes"),
        "requested; claimable from epoch 180",
    );
    journey.refuses(
        &format!("tx build {holder} --dao-claim all --out claim.json"),
        "claimable from",
    );
    journey.chain.skip_epochs(11);
    let earned = journey.json(&format!("dao list {holder}"))["earned"].clone();
    let file = journey.json(&format!(
        "tx build {holder} --dao-claim all --out claim.json"
    ));
    assert_eq!(file["inputs"][0]["dao"]["earned"], earned);
    journey.json(&format!("tx sign claim.json {holder} --yes"));
    journey.json("tx send claim.json --yes");

    let history = journey.json(&format!("history {holder}"))["history"].clone();
    let kinds = [
        "received",
        "received",
        "sent",
        "dao_deposit",
        "dao_request",
        "dao_claim",
    ];
    assert_eq!(column(&history, "kind"), json!(kinds));
    assert_eq!(
        shannons(&history[5]["change"]),
        shannons(&earned) - shannons(&file["fee"])
    );
    assert_has(
        &journey.text(&format!("history {holder}")),
        &format!("  to {payee}: 300 of sUDT token {name} (base units) and 142 CKB\n"),
    );
    let csv = journey.text(&format!("history --address {payee} --csv"));
    assert_eq!(
        columns(&csv, "kind asset amount"),
        [
            "received|CKB|142.00000000".into(),
            format!("received|{name}|300")
        ]
    );
}

#[test]
fn scan_prints_the_command_that_restores_each_used_key() {
    let journey = Journey::start();
    journey.issue(plain(&journey.lock, 100));
    let scan = |gap| {
        format!(
            "scan --phrase-file phrase.txt --set {} --gap {gap}",
            ParamSet::DEFAULT
        )
    };
    assert_has(&journey.text(&scan(2)), "key vault 0.3.0");
    let finds = journey.json(&scan(3))["finds"].clone();
    assert_eq!(column(&finds, "account"), json!([2]));
    assert_eq!(shannons(&finds[0]["addresses"][0]["total"]), 100 * CKB);
    let command = finds[0]["recover"].as_str().unwrap().replace('\'', "");
    let restored = journey.json(&format!(
        "{} --plaintext",
        command.split_once(' ').unwrap().1
    ));
    assert_eq!(restored["public_key"], finds[0]["public_key"]);
    let sets = Phrase::parse(&journey.read("phrase.txt")).unwrap().sets();
    assert!(sets.len() == 16 && sets.iter().all(|set| set.n() == 16));
}
