//! Many recipients, memos, chosen inputs and open files.

use serde_json::{Value, json};

use super::*;

const PAY: &str = "transfer --key-file key.json --yes";

fn inputs(report: &Value) -> Vec<&str> {
    let inputs = report["inputs"].as_array().unwrap().iter();
    inputs.map(|it| it["out_point"].as_str().unwrap()).collect()
}

#[test]
fn a_csv_goes_to_a_signer_with_its_memos_and_comes_back_in_the_history() {
    let (office, [ann, bob]) = (Office::new(), [1, 2].map(payee));
    office.fund_key([1000]);
    let plain_header = "time,block,tx_hash,kind,asset,amount,fee,to,memo,from,date_utc,";
    assert!(
        office
            .text("history --key-file key.json --csv")
            .starts_with(plain_header)
    );
    let rows = format!("{ann},100,\"=1+1, \"\"Ann\"\"\"\n{bob},200.5\n{ann},100,\u{1b}[2JZoë\n");
    office.write("pay.csv", format!("\u{feff}address,amount,memo\n{rows}"));
    let build = "tx build --key-file key.json --csv pay.csv --out tx.json";
    office.refuses(build, "row 2, row 4: the same address and amount");
    office.json(&format!("{build} --allow-repeats"));
    assert_eq!(read_json(office.path("tx.json"))["version"], 3);

    let signer = User::offline();
    signer.write("tx.json", office.read("tx.json"));
    signer.write("key.json", office.read("key.json"));
    let shown = signer
        .run("tx sign tx.json --key-file key.json --yes")
        .ok()
        .stderr;
    assert_has(&shown, "memo \"\\u{1b}[2JZoë\"");
    assert_has(&shown, "total   400.5 CKB in 3 cells");
    office.write("signed.json", signer.read("tx.json"));
    let sent = office.json("tx send signed.json --yes");
    assert!(
        sent["transactions"][0]["outputs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["data_bytes"] == 0)
    );

    let history = office.text("history --key-file key.json --csv");
    assert!(history.starts_with(&format!("\u{feff}{plain_header}")));
    let fee = format!("0.{:08}", fee_of(&sent));
    assert_eq!(
        columns(&history, "amount fee to memo"),
        [
            "1000.00000000|||".into(),
            format!("-100.00000000||{ann}|'=1+1, \"Ann\""),
            format!("-200.50000000||{bob}|"),
            format!("-100.00000000||{ann}| [2JZoë"),
            format!("-{fee}|{fee}||"),
        ]
    );
    let events = office.json("history --key-file key.json");
    assert_eq!(events["history"][1]["memos"][0]["memo"], "=1+1, \"Ann\"");
    assert_has(&office.text("history --key-file key.json"), "Zoë");
}

#[test]
fn every_faulty_row_is_named_and_nobody_is_paid() {
    let (office, ann) = (Office::new(), payee(1));
    office.fund_key([1000]);
    let mainnet = Network::MAINNET.address(&secp_lock(&[1; 20])).unwrap();
    let long = "x".repeat(501);
    let rows =
        format!("{ann},100\n{ann},\"1,000\"\n{ann}x,100\n{mainnet},100\n{ann},60\n{ann},70,{long}");
    office.write("pay.csv", rows);
    let refused = office.refuses(
        &format!("{PAY} --csv pay.csv"),
        "5 recipients cannot be paid",
    );
    for fault in [
        "row 2: the amount \"1,000\" is ambiguous",
        "row 3: not a CKB address",
        "row 4: the address is for another network",
        "row 5: a cell under that lock must hold at least 61 CKB",
        "row 6: a memo has at most 500",
    ] {
        assert_has(&refused.stderr, fault);
    }
    for flags in [
        "--to A --to B --amount 100",
        "--to A --to B --all",
        "--to A --amount 1 --amount 2",
    ] {
        office
            .run(&format!("{PAY} {flags}"))
            .fails(2, "each --to needs one --amount");
    }
    office
        .run(&format!("{PAY} --to A --csv pay.csv"))
        .fails(2, "cannot be used with");
    assert_eq!(office.ckb_of(1), 0);
}

#[test]
fn exactly_the_cells_that_are_named_are_spent() {
    let (office, [ann, bob]) = (Office::new(), [1, 2].map(payee));
    let [large, middle, small] = office.fund_key([1000, 500, 400]);
    let cells = office.json("balance --key-file key.json --cells")["addresses"][0]["cells"].take();
    let listed = cells
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["out_point"], it["depth"]]));
    assert_eq!(
        Value::from_iter(listed),
        json!([[large, 3], [middle, 2], [small, 1]])
    );

    let both = format!("{PAY} --to {ann} --amount 100 --to {bob} --amount 200 CKB");
    office.refuses(
        &format!("{PAY} --to {ann} --amount 450 --input {small}"),
        "short",
    );
    office.refuses(
        &format!("{both} --input {small} --input {small}"),
        "only once",
    );
    let paid = office.json(&format!("{both} --input {small} --input {middle}"));
    assert_eq!(inputs(&paid["transactions"][0]), [&small, &middle]);
    assert_eq!(
        (&paid["recipients"], shannons(&paid["total"])),
        (&json!(2), 300 * CKB)
    );
    office.refuses(&format!("{both} --input {small}"), "is spent");
    office.json(&format!("{PAY} --to {ann} --all --input {large}"));
    assert_eq!([1, 2].map(|it| office.ckb_of(it)), [1099, 200]);
}

#[test]
fn files_keep_off_each_others_cells_until_they_are_sent_or_abandoned() {
    let office = Office::new();
    let [large, small] = office.fund_key([1000, 900]);
    let line = |name: &str, byte| {
        let to = payee(byte);
        format!("tx build --key-file key.json --to {to} --amount 100 --json --out {name}")
    };
    let build = |name: &str, byte| {
        let run = office.run(&line(name, byte));
        (run.stderr.clone(), run.json())
    };
    assert_eq!(inputs(&build("a.json", 1).1), [&large]);
    office.refuses(&line("b.json", 1), "pass --replaces a.json");
    let (warning, second) = build("b.json --id second", 1);
    assert_eq!(
        (inputs(&second), &second["conflicts"]),
        (vec![&*small], &json!([]))
    );
    assert_has(&warning, "if both are sent, both are paid");
    assert_eq!(second["repeats"][0]["file"], "a.json");
    office.refuses(&line("c.json", 3), "held by the open file a.json");
    let (warning, third) = build(&format!("c.json --input {large}"), 3);
    assert_has(&warning, "also in the open file a.json");
    assert_eq!(third["conflicts"][0]["file"], "a.json");
    assert_has(
        &office.text("balance --key-file key.json --cells"),
        "in open file b.json",
    );
    let status = format!(
        "tx status --tx-hash {}",
        second["tx_hash"].as_str().unwrap()
    );
    assert_eq!(office.json(&status)["status"], "built");

    assert_eq!(
        office.json("tx abandon b.json --ckb-rpc offline")["was_open"],
        true
    );
    assert_eq!(
        office.json(&status.replace("status", "abandon"))["was_open"],
        false
    );
    assert_eq!(inputs(&build("d.json", 4).1), [&small]);
    office.json("tx sign a.json --key-file key.json --yes");
    office.json("tx send a.json --yes");
    assert_eq!(build("e.json", 5).1["conflicts"], json!([]));
}

#[test]
fn files_under_one_id_rule_each_other_out() {
    let office = Office::new();
    let [large, small] = office.fund_key([1000, 900]);
    let build = format!(
        "tx build --key-file key.json --to {} --amount 100",
        payee(1)
    );
    office.json(&format!("{build} --id may --out a.json"));
    assert_eq!(office.json("tx status --id may")["status"], "built");
    let dearer = office.json(&format!("{build} --id may --fee-rate 2000 --out b.json"));
    assert_eq!(inputs(&dearer), [&large]);
    office.refuses(&format!("{build} --out other.json"), "a payee in common");
    office.json(&format!(
        "{build} --input {small} --home elsewhere --out other.json"
    ));
    for file in ["a.json", "other.json"] {
        office.json(&format!("tx sign {file} --key-file key.json --yes"));
    }
    office.refuses(
        "tx send other.json --id may --yes",
        "other recipients or amounts",
    );
    office.refuses(
        "tx send a.json --id june --yes",
        "already another payment's",
    );
    let sent = office.json("tx send a.json --id may --yes")["transactions"][0].take();
    let again = office.json(&format!("{build} --id may --out c.json"));
    assert_eq!(
        (&again["tx_hash"], &again["resumed"]),
        (&sent["tx_hash"], &json!(true))
    );
    assert!(!office.path("c.json").exists());
    office.json("tx sign b.json --key-file key.json --yes");
    for line in ["tx send b.json --yes", "tx send b.json --id may --yes"] {
        let late = office.json(line)["transactions"][0].take();
        assert_eq!(
            (&late["tx_hash"], &late["resumed"]),
            (&sent["tx_hash"], &json!(true))
        );
    }
    office.json("tx send other.json --id june --no-wait --yes");
    assert_eq!(office.json("tx status --id june")["depth"], 1);
    assert_eq!(office.ckb_of(1), 200);
}

#[test]
fn a_memo_stays_text_and_a_row_with_none_keeps_its_payee() {
    let (office, ann) = (Office::new(), payee(1));
    office.fund_key([1000]);
    office.write(
        "pay.csv",
        format!("{ann},100,5\u{3000}月;=1+1\n{ann},200\n"),
    );
    office.json(&format!("{PAY} --csv pay.csv --allow-repeats"));
    let history = office.text("history --key-file key.json --csv");
    assert_has(&history, &format!("{ann},\"5\u{3000}月;'=1+1\","));
    assert_eq!(
        columns(&history, "amount to")[2],
        format!("-200.00000000|{ann}")
    );
}

#[test]
fn a_history_is_cut_to_its_dates_and_written_for_either_kind_of_spreadsheet() {
    let office = Office::new();
    office.fund_key([1000]);
    // The embedded chain starts in 1970, and six epochs are a day.
    office.chain.skip_epochs(6 * 31);
    office.fund_key([90_216_076]);
    let history = "history --key-file key.json";
    let february = office.text(&format!("{history} --from 1970-02 --csv --decimal-comma"));
    let row = february.lines().nth(1).unwrap().split(';');
    let row = Vec::from_iter(row.map(|it| it.trim_matches('"')));
    assert_eq!(february.lines().count(), 2);
    assert_eq!(row[5], "90216076,00000000");
    assert_eq!(row[10], row[0].replace('T', " ").replace('Z', ""));
    assert!(row[10].starts_with("1970-02-01 00:"));
    assert_eq!(row[11..], ["CKB", row[5], "CKB: 90216076,00000000"]);

    let january = office.text(&format!("{history} --to 31.1.1970"));
    assert!(january.starts_with("Transactions up to 1970-01-31T23:59:59Z:\n"));
    assert_eq!(january.matches("received").count(), 1);
    (office.run(&format!("{history} --from 1/2/1970"))).fails(2, "1970-01-02 or 1970-02-01");
    office.refuses(&format!("{history} --from 1971 --to 1970"), "ends before");
}
