//! Amounts with units, in flags and in lists.

use ckb_types::packed::Script;
use serde_json::{Value, json};

use super::*;
use crate::support::assets::{issuance, sdk_binary, token, type_hash, unique_cell};

const PAY: &str = "transfer --key-file key.json --yes";

/// With 5,000 CKB, and 10,000 of a token that calls itself USDI and has 6 decimals.
fn office() -> (Office, Script) {
    let office = Office::new();
    office.fund_key([5000]);
    let lock = Network::TESTNET.parse_address(&office.address("--key-file key.json"));
    let binary = sdk_binary("simple_udt");
    let script = script_of(&binary, &[1; 32]);
    let (output, data) = code(binary, None);
    let code_cell = office.chain.issue(output, data, &[]);
    let cells = [
        token(&lock.unwrap(), &script, 10_000_000_000, b""),
        unique_cell("USDI", 6),
    ];
    let tx = issuance(&office.fund(&payee(9), 1000), &code_cell, &cells);
    office.chain.insert(&tx);
    (office, script)
}

fn first_paid(report: &Value) -> &Value {
    &report["transactions"][0]["outputs"][0]["token"]["amount"]
}

#[test]
fn a_token_is_paid_by_its_symbol_or_in_base_units_and_never_by_a_bare_number() {
    let (office, script) = office();
    let hash = type_hash(&script);
    let pay = format!("{PAY} --to {}", payee(1));
    let with_symbol = |flags: &str| {
        let mut command = office.command(&format!("{pay} {flags} --json"));
        Run::of(command.args(["--amount", "25.5 USDI"]))
    };
    office.refuses(
        &format!("{pay} --token {hash} --amount 25"),
        "25 could be USDI or its base units: write the symbol too, as in \"25 USDI\"",
    );
    let in_units = office.json(&format!("{pay} --token {hash} --amount 25 --base-units"));
    assert_eq!(first_paid(&in_units), "25");
    with_symbol(&format!("--token {hash} --dry-run")).ok();
    with_symbol("").fails(1, "add --token TYPE_HASH");
    for flags in [&format!("--token {hash}"), ""] {
        assert_eq!(first_paid(&with_symbol(flags).json()), "25500000");
    }
    let name = format!("USDI (sUDT token {hash})");
    assert_has(
        &office.text("balance --key-file key.json"),
        &format!("9948.999975 {name}"),
    );

    let build = format!("tx build --key-file key.json --to {}", payee(2));
    office.json(&format!("{build} --token usdi --all --out tx.json"));
    let line = format!("9948.999975 {name}");
    assert_has(&office.text("tx show tx.json"), &line);
    assert_has(
        &office.text("tx list"),
        &format!("first output is {line}, for {}", payee(2)),
    );
}

#[test]
fn a_list_in_another_unit_never_pays_ckb() {
    let (office, script) = office();
    let (hash, ann) = (type_hash(&script), payee(1));
    let pay = format!("{PAY} --csv pay.csv");
    for (list, fault) in [
        ("Receiver,Amount (USD)\nANN,2500", "counts in \"USD\""),
        (
            "address,amount,currency\nANN,2500,USD",
            "\"USD\" is neither",
        ),
        ("Recipient,Token,Amount\nANN,USDI,2500", "--token TYPE_HASH"),
        ("ANN,2500,USDI", "--token TYPE_HASH"),
        ("ANN,2500,RUSD", "could be the amount's unit"),
    ] {
        office.write("pay.csv", list.replace("ANN", &ann));
        office.refuses(&pay, fault);
    }
    assert_eq!(office.ckb_of(1), 0);

    office.write(
        "pay.csv",
        format!("Recipient,Token,Amount\n{ann},USDI,2500"),
    );
    let paid = office.json(&format!("{pay} --token {hash}"));
    assert_eq!(first_paid(&paid), "2500000000");
    office.write("pay.csv", format!("{ann},2500,USDI\n{ann},100,CKB"));
    let paid = office.json(&pay);
    assert_eq!(
        (&paid["totals"], &paid["total"]),
        (
            &json!({ "CKB": "10000000000", hash: "2500000000" }),
            &Value::Null
        )
    );
    assert_eq!(office.ckb_of(1), 2 * 142 + 100);
}

#[test]
fn all_says_what_it_keeps_and_is_known_again_with_no_record() {
    let (office, _) = office();
    let all = format!("{PAY} --to {} --all", payee(1));
    assert_has(
        &office.run(&format!("{all} --id a")).ok().stderr,
        "160 CKB is kept, which the holder needs to pay in its tokens",
    );
    assert_eq!(office.ckb_of(1), 5000 - 160 - 1);
    office.refuses(&all, "name the cell with --input");

    office.fund_key([1000]);
    office.json("tx account --key-file key.json --home restored");
    let rerun = office.run(&format!("{all} --id a --home restored"));
    rerun.fails(3, "The same recipients and amounts are paid by");
    assert_eq!(office.ckb_of(1), 5000 - 160 - 1);
    office.json(&format!(
        "{PAY} --to {} --amount 100 --id b --home restored",
        payee(1)
    ));
}
