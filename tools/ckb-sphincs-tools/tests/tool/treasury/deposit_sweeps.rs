//! Sweeping deposit addresses.

use ckb_sphincs_core::cell::{Cell, smallest};
use ckb_sphincs_wallet::chain::Pool;
use serde_json::{Value, json};

use super::*;
use crate::support::assets::{amounts, sdk_binary, token, type_hash};

fn sweep(flags: &str) -> String {
    let to = payee(1);
    format!("sweep --accounts list.json --key-file key.json --to {to} --yes {flags}")
}

fn build(flags: &str) -> String {
    format!("tx build --accounts list.json --to {} {flags}", payee(1))
}

/// How many deposits each transaction takes.
fn spread(report: &Value) -> Value {
    let transactions = report["transactions"].as_array().unwrap().iter();
    transactions
        .map(|it| it["deposits"]["cells"].clone())
        .collect()
}

fn reasons(report: &Value) -> Vec<&str> {
    let left = report["left"].as_array().unwrap().iter();
    let mut reasons = Vec::from_iter(left.map(|it| it["reason"].as_str().unwrap()));
    reasons.sort_unstable();
    reasons
}

impl Office {
    /// Gives every address of `list.json` 100 CKB.
    fn fill_list(&self) {
        let cells = Vec::from_iter(self.locks("list.json").iter().map(|it| plain(it, 100)));
        for cells in cells.chunks(500) {
            self.issue_all(cells, &OutPoint::null());
        }
    }

    fn swept(&self) -> Vec<Cell> {
        let listed = self.chain.cells_of(&secp_lock(&[1; 20])).unwrap();
        listed.into_iter().map(|it| it.cell).collect()
    }
}

#[test]
fn a_thousand_addresses_take_one_signature_and_the_owner_keeps_a_cell() {
    let office = Office::with_list(1000);
    office.fill_list();
    let owner = office.address("--key-file key.json");
    office.refuses(&sweep(""), &format!("transfer --to {owner}"));

    office.fund_key([80, 5000]);
    let run = office.run(&sweep("--json")).ok();
    assert_has(&run.stderr, "  from    100000 CKB in 1,000 cells\n");
    assert_has(
        &run.stderr,
        "at 1,000 deposit addresses, of accounts from 0 to 999\n",
    );
    assert!(run.stderr.lines().count() < 40, "{}", run.stderr);
    let swept = run.json();
    assert_eq!(spread(&swept), json!([1000]));
    let tx = &swept["transactions"][0];
    assert_eq!(shannons(&tx["deposits"]["capacity"]), 100_000 * CKB);
    let signature = key("sphincs-shake-128f-simple", 1).set().signature_len() as u64;
    assert!(tx["size"].as_u64().unwrap() - signature < 45_000);
    assert_eq!(office.swept()[0].capacity(), 100_000 * CKB - fee_of(&swept));
    assert_eq!(office.balance("--key-file key.json"), 5080 * CKB);
    office.refuses(&sweep(""), "nothing to move");
}

#[test]
fn a_rerun_takes_only_what_is_new_and_a_lost_sweep_is_sent_again() {
    let office = Office::with_list(3);
    let locks = office.locks("list.json");
    office.fund_key([80]);
    office.fill_list();
    office.chain.pause();
    let first = office.run(&sweep("--timeout 0 --json"));
    first.fails(3, "");
    let pooled = office.chain.pooled().unwrap().unwrap();
    assert_eq!(pooled.len(), 1);

    office.chain.clear_pool();
    office.issue(plain(&locks[1], 700));
    office.chain.resume();
    let second = office.json(&sweep(""));
    assert_eq!(
        second["transactions"][0]["tx_hash"],
        format!("{:#x}", pooled[0])
    );
    assert_eq!(spread(&second), json!([null, 1]));
    assert_eq!(office.ckb_of(1), 999);
    assert_eq!(office.balance("--key-file key.json"), 80 * CKB);
}

#[test]
fn tokens_go_along_and_a_strangers_junk_stays_behind() {
    let office = Office::with_list(4);
    let locks = office.locks("list.json");
    office.fund_key([80]);
    let sudt = sdk_binary("simple_udt");
    let sudt_cell = office.issue(code(sudt.clone(), None));
    let [coin, gift, endless] = [1, 2, 3].map(|it| script_of(&sudt, &[it; 32]));
    let broken = script_of(&sudt, b"args of another length");
    let mut cells = vec![
        plain(&locks[0], 100),
        token(&locks[0], &coin, 5, b""),
        token(&locks[1], &coin, 6, b""),
        token(&locks[1], &coin, 7, b"extra"),
        token(&locks[2], &gift, 1, b""),
        token(&locks[2], &broken, 1, b""),
        token(&locks[2], &endless, u128::MAX, b""),
        token(&locks[3], &endless, 1, b""),
        token(&locks[3], &script_of(b"never", &[]), 1, b""),
        token(
            &locks[3],
            &script([8; 32], ScriptHashType::Type, &[]),
            1,
            b"",
        ),
        smallest(&locks[3], None, "a note".into()),
    ];
    cells.extend(lookalikes(&locks[0]).iter().map(|it| plain(it, 1000)));
    office.issue_all(&cells, &sudt_cell);

    let only = office.json(&sweep(&format!("--token {} --dry-run", type_hash(&coin))));
    assert_eq!(spread(&only), json!([4]));
    assert_eq!(
        reasons(&only),
        [["asked"; 6].as_slice(), &["data"]].concat()
    );

    let swept = office.json(&sweep(""));
    assert_eq!(spread(&swept), json!([5]));
    assert_eq!(
        reasons(&swept),
        [
            "data",
            "no_code",
            "refused",
            "refused",
            "refused",
            "type_script"
        ]
    );
    let arrived = office.swept();
    assert_eq!(
        amounts(&arrived, &coin),
        [(7, b"extra".to_vec()), (11, vec![])]
    );
    assert_eq!(amounts(&arrived, &gift), [(1, vec![])]);
    let taken = cells[..5].iter().map(|it| u64::from(it.0.capacity()));
    assert_eq!(
        office.balance(&format!("--address {}", payee(1))),
        taken.sum::<u64>() - fee_of(&swept)
    );
    let owner = office.address("--key-file key.json");
    assert_eq!(office.balance(&format!("--address {owner}")), 80 * CKB);

    // What stayed is still the owner's, to move by its out point.
    let left = swept["left"].as_array().unwrap().iter();
    let note = left.into_iter().find(|it| it["reason"] == "data").unwrap();
    let (hash, index) = note["out_point"].as_str().unwrap().split_once(':').unwrap();
    office.json(&format!(
        "cc-to-secp --tx-hash {hash} --tx-index {index} --key-file key.json --to {} --yes",
        payee(2)
    ));
    assert_eq!(office.ckb_of(2), 83);
}

#[test]
fn a_token_whose_code_a_stranger_can_spend_cannot_void_the_sweep_of_the_ckb() {
    let office = Office::with_list(2);
    let locks = office.locks("list.json");
    office.fund_key([80]);
    let sudt = sdk_binary("simple_udt");
    let copy = office.issue(smallest(&secp_lock(&[7; 20]), None, sudt.clone()));
    let gift = script_of(&sudt, &[2; 32]);
    office.issue_all(
        &[token(&locks[0], &gift, 9, b""), plain(&locks[1], 100)],
        &copy,
    );

    let named = office.json(&sweep(&format!(
        "--cell-dep {} --dry-run",
        cell_name(&copy)
    )));
    assert_eq!(spread(&named), json!([2]));
    let swept = office.json(&sweep(""));
    assert_eq!(spread(&swept), json!([1, 1]));
    assert_eq!(swept["transactions"][0]["deposits"]["tokens"], json!([]));
    assert_eq!(amounts(&office.swept(), &gift), [(9, vec![])]);
}

#[test]
fn a_sweep_is_cut_at_2000_cells_and_where_parents_would_overfill_a_file() {
    let office = Office::with_list(2001);
    office.fund_key([80]);
    office.fill_list();
    let first = office.run(&build("--out first.json --json")).ok();
    assert_has(&first.stderr, "the first of 2 transactions");
    assert_eq!(first.json()["deposits"]["cells"], 2000);

    let office = Office::with_list(1);
    let lock = office.locks("list.json").remove(0);
    office.fund_key([80]);
    let ballast = smallest(&Script::default(), None, vec![0; 1 << 20].into());
    for ckb in [78; 12].into_iter().chain([5000]) {
        office.issue_all(&[plain(&lock, ckb), ballast.clone()], &OutPoint::null());
    }
    let swept = office.json(&sweep("--dry-run"));
    assert_eq!(spread(&swept), json!([11, 2]));
    assert_eq!(
        shannons(&swept["transactions"][0]["deposits"]["capacity"]),
        5780 * CKB
    );
}

#[test]
fn a_cold_multisig_signs_a_sweep_whose_sum_is_proved_from_the_parents() {
    let office = Office::with_list(1);
    office.issue(code(embedded(LockKind::AllInOne).binary, None));
    let mut create = String::from("multisig create --threshold 2 --out cold.json");
    for (name, seed) in [("a.json", 2), ("b.json", 3)] {
        office.save_key(name, &key("slh-dsa-sha2-128f", seed));
        create += " --public-key ";
        create += &office.text(&format!("public-key --key-file {name}"));
    }
    office.json(&create);
    std::fs::rename(office.path("list.json"), office.path("other.json")).unwrap();
    office.json("accounts --multisig cold.json --count 20 --out list.json");
    office.fund(&office.address("--multisig cold.json"), 80);
    office.fill_list();
    office.refuses(&sweep(""), "the deposit addresses of another owner");
    office.refuses(&build("--key-file key.json --out tx.json"), "another owner");
    office.json(&build("--multisig cold.json --out first.json"));
    office.refuses(&build("--out tx.json"), "first.json");
    office.json(&build(
        "--replaces first.json --fee-rate 2000 --out tx.json",
    ));

    let sign = "tx sign tx.json --yes --home cold --ckb-rpc offline --key-file";
    office.refuses(&format!("{sign} a.json"), "--accounts");
    office.refuses(
        &format!("{sign} a.json --accounts other.json"),
        "--accounts",
    );
    let signed = office
        .run(&format!("{sign} a.json --accounts list.json"))
        .ok();
    assert_has(
        &signed.stderr,
        "2000 CKB in 20 cells\n          at 20 deposit addresses",
    );

    let honest = office.read("tx.json");
    let [hundred, less] = [100 * CKB, 99 * CKB].map(|it| hex::encode(it.to_le_bytes()));
    office.write("understated.json", honest.replace(&hundred, &less));
    office.refuses(
        "tx show understated.json",
        "no parent transaction proves input",
    );

    office.json(&format!("{sign} b.json --accounts list.json"));
    office.json("tx send tx.json --yes");
    assert_eq!(office.ckb_of(1), 1999);
    assert_eq!(office.balance("--multisig cold.json"), 80 * CKB);
    let history = office.text("history --accounts list.json --csv");
    assert_eq!(
        columns(&history, "kind amount")[20..],
        ["sent|-100.00000000"; 20]
    );
}

#[test]
fn a_sweep_to_a_deposit_address_is_no_deposit_and_a_withdrawal_to_one_is() {
    let office = Office::with_list(2);
    let [first, second] = [0, 1].map(|at| address_of(&office.locks("list.json")[at]));
    office.fund_key([1000]);
    office.json(&format!(
        "transfer --key-file key.json --to {second} --amount 300 --yes"
    ));
    office.json(&format!(
        "sweep --accounts list.json --key-file key.json --to {first} --yes"
    ));
    let found = office.json("deposits --accounts list.json --confirmations 1");
    let accounts = |name: &str| {
        let rows = found[name].as_array().unwrap().iter();
        Value::from_iter(rows.map(|it| json!([it["account"], it["reason"]])))
    };
    assert_eq!(accounts("deposits"), json!([[1, null]]));
    assert_eq!(accounts("ignored"), json!([[0, "own"]]));
}

#[test]
fn each_kind_of_list_says_which_secret_it_needs() {
    let office = Office::with_list(1);
    let to = payee(1);
    office.refuses(
        &format!("sweep --accounts list.json --to {to} --yes"),
        "owner's --key-file",
    );
    let dated = office.run(&build("--not-before 2030-01-01 --out tx.json"));
    dated.fails(2, "cannot be used with");
    let keys = json!({
        "format": "ckb-sphincs-accounts",
        "version": 1,
        "accounts": [{
            "account": 0,
            "public_key": office.json("public-key --key-file key.json")["checksummed_key"],
        }],
    });
    office.write("list.json", keys.to_string());
    office.refuses(&sweep(""), "pass --phrase-file");
    office.refuses(&build("--out tx.json"), "only `sweep` moves their funds");
}

#[test]
fn sweeps_follow_each_other_in_the_pool_and_the_owner_can_cancel_one() {
    let office = Office::with_list(2);
    let locks = office.locks("list.json");
    office.fund_key([80]);
    office.fill_list();
    office.chain.pause();
    let first = office.json(&sweep("--no-wait"));
    let hash = first["transactions"][0]["tx_hash"].as_str().unwrap();
    let cancel = format!("tx cancel --tx-hash {hash} --no-wait --yes");
    office.refuses(
        &format!("{cancel} --accounts list.json"),
        "the owner cancels",
    );
    office.json(&format!("{cancel} --key-file key.json"));
    office.chain.mine(25);
    assert_eq!(office.balance("--accounts list.json"), 200 * CKB);

    assert_eq!(spread(&office.json(&sweep("--no-wait"))), json!([2]));
    office.issue(plain(&locks[0], 500));
    assert_eq!(spread(&office.json(&sweep("--no-wait"))), json!([1]));
    office.chain.resume();
    assert_eq!(office.ckb_of(1), 699);

    // Sending all of the owner's own CKB must not shut the deposit addresses.
    office.fund_key([1000]);
    office.json(&format!(
        "transfer --key-file key.json --to {} --all --yes",
        payee(2)
    ));
    office.issue(plain(&locks[1], 300));
    assert_eq!(spread(&office.json(&sweep(""))), json!([1]));
}
