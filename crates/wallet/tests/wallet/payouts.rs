//! Reading lists of recipients, and paying them in a token.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_testkit::assets::{amounts, plain, token};
use ckb_sphincs_wallet::orders::{Payout, WithInputs};
use ckb_sphincs_wallet::payees::{Unit, read_csv};

use super::*;

fn address(byte: u8) -> String {
    Network::TESTNET.address(&secp_lock(&[byte; 20])).unwrap()
}

/// `@1` and `@2` stand for addresses. Gives each row's label, amount and memo, or the first fault.
fn read(text: &str, unit: Unit) -> std::result::Result<String, String> {
    let text = text.replace("@1", &address(1)).replace("@2", &address(2));
    let rows = read_csv(&text, unit).map_err(|it| it.to_string())?;
    let shown = rows.into_iter().map(|row| {
        let amount = row.amount.map_err(|it| format!("{}: {it}", row.label))?;
        Network::TESTNET
            .parse_address(&row.address)
            .map_err(|it| format!("{}: {it}", row.label))?;
        Ok(format!(
            "{}={amount}{};",
            row.label,
            row.memo.unwrap_or_default()
        ))
    });
    shown.collect()
}

#[test]
fn a_file_reads_as_spreadsheets_save_it() {
    for (text, first, second) in [
        ("@1,1234.5,Ann \"A\"\n@2,100", 1, 2),
        (
            "address,amount,memo\r\n@1,1234.50,\"Ann \"\"A\"\"\"\r\n@2,100,\r\n,,\r\n",
            2,
            3,
        ),
        (
            "sep=;\nAddress;Amount (CKB);Note\n@1;1.234,50;Ann \"A\"\n\n\n@2;100,00\n",
            3,
            6,
        ),
        (
            "Pay\r\rName\tMemo\tAmount\tTo\rA\tAnn \"A\"\t1 234,5\t@1\rB\t\t100 CKB\t@2\r",
            4,
            5,
        ),
        (
            "\r\n\r\n @1 , 1234.5 ,\"Ann\r\n\"\"A\"\"\"\r\n\r\n@2, \"100\"\r\nTotal,\"1,334.50\"",
            3,
            5,
        ),
        ("Adresse;Betrag\n@1;1'234.50;Ann \"A\"\n@2;100", 2, 3),
    ] {
        let expected = Ok(format!(
            "row {first}=123450000000Ann \"A\";row {second}=10000000000;"
        ));
        assert_eq!(read(text, Unit::Ckb), expected, "{text}");
    }
    let units = read("@1,\"1,000,000\"\n@2,7.00", Unit::Token);
    assert_eq!(units.unwrap(), "row 1=1000000;row 2=7;");
    assert_eq!(read("@1,100.125", Unit::Ckb).unwrap(), "row 1=10012500000;");
    let decimals = read("@1,100.000\n@2,99.5", Unit::Ckb);
    assert_eq!(decimals.unwrap(), "row 1=10000000000;row 2=9950000000;");
}

#[test]
fn what_could_mean_two_things_is_refused_by_its_row() {
    for (text, message) in [
        (
            "@1,100\n@2,\"1,000\"",
            "row 2: the amount \"1,000\" is ambiguous",
        ),
        ("@1,100,000", "row 1: \"100,000\" is ambiguous"),
        (
            "address,amount,memo\n@1,100,500.25",
            "row 2: \"100,500.25\" is ambiguous",
        ),
        ("@1,100,5", "row 1: \"100,5\" is ambiguous"),
        ("address,amount\n@1,1000,5", "row 2: it has 3 columns"),
        ("@1;100.000", "row 1: the amount \"100.000\" is ambiguous"),
        (
            "@1,100.000\n@2,\"99,5\"",
            "row 1: the amount \"100.000\" is ambiguous",
        ),
        ("@1,600.000\n@2,100.125", "row 1: the amount \"600.000\" is"),
        ("Adresse;Rechnung;Betrag\n@1;1042;4200", "row 1: the header"),
        ("address,Amount ($)\n@1,100", "row 1: the header needs"),
        ("address,Amount ('000)\n@1,100", "row 1: the header needs"),
        ("@1,\"1,00,000\"", "is ambiguous"),
        ("@1,1.2E+11", "has an exponent"),
        ("@1,-100", "is not a number"),
        ("@1,100 USD", "an amount is a number"),
        ("@1,100.123456789", "at most 8 decimals"),
        ("@1,", "row 1: the amount is missing"),
        ("@1,100\n,100", "row 2: the address is missing"),
        ("Ann,100\n@1,100", "row 1: not a CKB address"),
        (
            "x@1,100\naddress,amount\n@1,100",
            "row 1: not a CKB address",
        ),
        ("@1,100,\"Ann\n@2,100,Bob\n", "row 1: a quote is not closed"),
        ("@1,100\nTotal,200", "row 2: the total is not the sum"),
        ("address,amount (USD)\n@1,100", "row 1: the header needs"),
        ("address,amount,CKB\n@1,100,200", "mean the same"),
        ("address,amount\n", "there is no recipient"),
        (&"@1,100\n".repeat(4001), "at most 4,000 recipients"),
    ] {
        assert_fails(read(text, Unit::Ckb), message);
    }
    assert_fails(read("address,CKB\n@1,100", Unit::Token), "the header needs");
    assert_fails(read("@1,1.5", Unit::Token), "whole number");
    assert_fails(read("@1,1.000", Unit::Token), "is ambiguous");
}

#[test]
fn a_token_is_paid_to_many_from_the_cells_that_are_named() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt(1);
    let held =
        [900, 70, 60].map(|it| lab.issue_with(token(&lab.lock, &script, it, b""), &code_cell));
    let fees = [2000, 1000].map(|ckb| lab.issue(plain(&lab.lock, ckb)));
    let rows = read_csv(
        &format!("{},30,Ann\n{},20", address(1), address(2)),
        Unit::Token,
    );
    let payout = Payout {
        from: lab.sources(),
        payees: lab
            .wallet
            .payees(&rows.unwrap(), Unit::Token, false)
            .unwrap(),
        token: Some(script.calc_script_hash().into()),
        type_deps: Vec::new(),
    };
    let order = WithInputs {
        order: Box::new(payout),
        inputs: vec![held[1].clone(), held[2].clone(), fees[1].clone()],
    };
    let review = lab.pay(&order).unwrap().remove(0);
    assert!(
        review
            .inputs
            .iter()
            .map(|it| &it.cell.out_point)
            .eq(&order.inputs)
    );
    assert_has(&review.to_string(), "with 50 of sUDT token");
    let of = |lock: &Script| amounts(&lab.cells(lock), &script);
    assert_eq!(of(&secp_lock(&[1; 20])), [(30, vec![])]);
    assert_eq!(of(&secp_lock(&[2; 20])), [(20, vec![])]);
    assert_eq!(of(&lab.lock), [(80, vec![]), (900, vec![])]);
    let event = lab
        .wallet
        .history(std::slice::from_ref(&lab.lock))
        .unwrap()
        .pop()
        .unwrap();
    let memo = &event.memos[0];
    assert_eq!(
        (&*memo.text, memo.token.as_ref().unwrap().amount),
        ("Ann", 30)
    );
}

#[test]
fn a_damaged_file_never_panics_and_never_loses_a_line_with_an_address() {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    let pieces = [
        "\"", ",", ";", "\t", "\r", "\n", " ", ".", "0", "é", "\u{a0}", "total", "CKB",
    ];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(18);
    for _ in 0..3000 {
        let mut parts = vec!["address", ",", "amount", ",", "memo", "\n"];
        for row in [
            ["@1", ",", "100", ",", "a", "\n"],
            ["@2", ",", "2.5", ",", "b", "\n"],
        ] {
            parts.extend(row);
        }
        for _ in 0..random.random_range(1..4) {
            parts.insert(
                random.random_range(0..=parts.len()),
                pieces.choose(&mut random).unwrap(),
            );
        }
        if let Ok(rows) = read(&parts.concat(), Unit::Ckb) {
            assert_eq!(rows.matches("row ").count(), 2, "{:?}", parts.concat());
        }
    }
}
