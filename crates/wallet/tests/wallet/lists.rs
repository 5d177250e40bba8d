//! Reading lists of recipients.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_wallet::payees::read_csv;

use super::*;

/// `@1` and `@2` stand for addresses, and the payer has the tokens USDI and Seal. Gives each row's
/// label, amount, units and memo, or the first fault.
fn read(text: &str) -> std::result::Result<String, String> {
    let address = |byte| Network::TESTNET.address(&secp_lock(&[byte; 20])).unwrap();
    let text = text.replace("@1", &address(1)).replace("@2", &address(2));
    let rows = read_csv(&text, &["USDI".into(), "Seal".into()]).map_err(|it| it.to_string())?;
    let shown = rows.into_iter().map(|row| {
        let amount = row.amount.map_err(|it| format!("{}: {it}", row.label))?;
        Network::TESTNET
            .parse_address(&row.address)
            .map_err(|it| format!("{}: {it}", row.label))?;
        let units = String::from_iter(amount.units.iter().map(|unit| format!("[{unit}]")));
        let memo = row.memo.unwrap_or_default();
        Ok(format!("{}={}{units}{memo};", row.label, amount.number))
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
        ("Adresse;Betrag;Notiz\n@1;1'234.50;Ann \"A\"\n@2;100", 2, 3),
        ("@1 1234.5 Ann \"A\"\n@2    100", 1, 2),
        (
            "May payroll\r\naddress amount memo\r\n@1 1,234.50 CKB Ann \"A\"\r\n\r\n @2 100\r\nTotal 1334.5",
            3,
            5,
        ),
        (
            "收款地址,金额（CKB）,备注\n@1,1234.5,Ann \"A\"\n@2,100",
            2,
            3,
        ),
        (
            ",Employee ID,Receiver,Amount due,Wann,E-Post,Memo\n0,17,@1,1234.5,2027-05-01,a@b.c,Ann \"A\"\n1,4,@2,CKB 100,1.5.2027,d@e.f",
            2,
            3,
        ),
    ] {
        let expected = Ok(format!("row {first}=1234.5Ann \"A\";row {second}=100;"));
        let rows = read(text).map(|rows| rows.replace("[CKB]", ""));
        assert_eq!(rows, expected, "{text}");
    }
    let units = read("@1,\"1,000,000\"\n@2,7.00");
    assert_eq!(units.unwrap(), "row 1=1000000;row 2=7;");
    assert_eq!(read("@1,100.125").unwrap(), "row 1=100.125;");
    let decimals = read("@1,100.000\n@2,99.5");
    assert_eq!(decimals.unwrap(), "row 1=100;row 2=99.5;");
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
        ("Osoite;Lasku;Määrä\n@1;1042;4200", "row 1: the header"),
        ("@1 1 000", "row 1: \"1 000\" is ambiguous"),
        ("@1 100 @2 200", "row 1: it has two addresses"),
        ("@1,1,000 USDI", "row 1: \"1,000 USDI\" is ambiguous"),
        ("from,amount\n@1,100", "row 1: the header needs"),
        ("@1,1.5 000", "is ambiguous"),
        ("@1,(100)", "is not a number"),
        ("@1,USDI", "is not a number"),
        ("address,Amount ($)\n@1,100", "counts in \"$\""),
        ("address,Amount ('000)\n@1,100", "counts in \"'000\""),
        ("@1,\"1,00,000\"", "is ambiguous"),
        ("@1,1.2E+11", "has an exponent"),
        ("@1,-100", "is not a number"),
        ("@1,", "row 1: the amount is missing"),
        ("@1,100\n,100", "row 2: the address is missing"),
        ("Ann,100\n@1,100", "row 1: not a CKB address"),
        (
            "x@1,100\naddress,amount\n@1,100",
            "row 1: not a CKB address",
        ),
        ("@1,100,\"Ann\n@2,100,Bob\n", "row 1: a quote is not closed"),
        ("@1,100\nTotal,200", "row 2: the total is not the sum"),
        ("address,amount,CKB\n@1,100,200", "mean the same"),
        ("address,amount\n", "there is no recipient"),
        (&"@1,100\n".repeat(4001), "at most 4,000 recipients"),
    ] {
        assert_fails(read(text), message);
    }
    assert_fails(read("@1,1.000"), "is ambiguous");
}

#[test]
fn every_unit_that_a_list_names_stays_with_its_amount() {
    let hash = format!("0x{}", "ab".repeat(32));
    for (text, rows) in [
        ("Recipient,Token,Amount\n@1,USDI,2500", "row 2=2500[USDI];"),
        ("address,amount,currency\n@1,2500,USD", "row 2=2500[USD];"),
        ("Adresse;Betrag;Währung\n@1;25,5;EUR", "row 2=25.5[EUR];"),
        ("地址,金额,币种\n@1,2500,美元", "row 2=2500[美元];"),
        ("address,amount,Valuutta\n@1,2500,usdi", "row 2=2500[usdi];"),
        ("address,Amount in USDI\n@1,25.5", "row 2=25.5[USDI];"),
        ("address,Seal\n@1,25.5", "row 2=25.5[Seal];"),
        (
            "address,CKB,token\n@1,1 Seal,USDI",
            "row 2=1[Seal][USDI][CKB];",
        ),
        ("@1,2500,USDI", "row 1=2500[USDI];"),
        (
            "@1,2500,seal,May\n@2,90,CKB",
            "row 1=2500[seal]May;row 2=90[CKB];",
        ),
        ("@1 25.5 USDI May\n@2 90", "row 1=25.5[USDI]May;row 2=90;"),
        ("@1,$2500\n@2,2.5k", "row 1=2500[$];row 2=2.5[k];"),
        ("@1,2500美元", "row 1=2500[美元];"),
        (&format!("@1,7 {hash}"), &format!("row 1=7[{hash}];")),
        ("USD rates\n@1,90 CKB,USD 1", "row 2=90[CKB]USD 1;"),
        (
            "to,amount,asset\n@1,1.5,USDI\n@2,90,CKB\n@2,2,USDI\nTotal,3.5,USDI\nTotal,90,CKB",
            "row 2=1.5[USDI];row 3=90[CKB];row 4=2[USDI];",
        ),
        (
            "@1,90,rent\n@2,90,José\n@2,90,工资",
            "row 1=90rent;row 2=90José;row 3=90工资;",
        ),
        ("Currency: CKB\nto,amount,currency\n@1,90,", "row 3=90;"),
    ] {
        assert_eq!(read(text).as_deref(), Ok(rows), "{text}");
    }
}

#[test]
fn what_could_be_a_unit_is_never_ignored() {
    for (text, message) in [
        ("Receiver,Amount (USD)\n@1,2500", "counts in \"USD\""),
        ("收款人,金额(万)\n@1,2500", "counts in \"万\""),
        ("Saaja,Määrä (USD)\n@1,2500", "row 1: the header needs"),
        ("address,amount\n,USD\n@1,2500", "row 2: the header needs"),
        ("USDI wallet,amount\n@1,2500", "row 1: the header needs"),
        (
            "address,amount,Valuutta\n@1,2500,dollaria",
            "\"Valuutta\" holds \"dollaria\"",
        ),
        (
            "address,amount,rate\n@1,2500,0.004",
            "\"rate\" holds \"0.004\"",
        ),
        (
            "address,token name,amount\n@1,Otter,2500",
            "\"token name\" holds",
        ),
        (
            "address,,amount\n@1,USD,2500",
            "column 2, which has no heading, holds",
        ),
        (
            "address,amount,note\n@1,2500,USDI",
            "row 2: \"USDI\" could be",
        ),
        (
            "address,amount,asset\n@1,1,USDI\n@2,2500,",
            "row 3: the asset is missing",
        ),
        ("@1,1,USDI\n@2,2500", "row 2: the asset is missing"),
        (
            "All amounts in US dollars\nto,amount\n@1,2500",
            "row 1: \"dollars\" could be",
        ),
        ("USDI payout\n@1 2500", "row 1: \"USDI\" could be"),
        (
            "Currency,Otter\nto,amount\n@1,2500",
            "row 1: \"Otter\" could be",
        ),
        ("单位：万元\n地址,金额\n@1,2500", "row 1: \"万元\" could be"),
        (
            "to,amount,asset\n@1,1,USDI\n@2,90,CKB\nTotal,2,USDI",
            "row 4: the total is not",
        ),
    ] {
        assert_fails(read(text), message);
    }
    for unit in [
        "USD",
        "usd",
        "US dollars",
        "€",
        "OTTER",
        "ccBTC",
        "美元",
        "рублей",
        "달러",
        "دولار",
        "डॉलर",
    ] {
        for text in [format!("@1,2500,{unit}"), format!("@1 2500 {unit}")] {
            assert_fails(read(&text), "could be the amount's unit");
        }
    }
}

#[test]
fn a_damaged_file_never_panics_and_never_loses_a_line_with_an_address() {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    let pieces = [
        "\"", ",", ";", "\t", "\r", "\n", " ", ".", "0", "é", "\u{a0}", "total", "CKB",
    ];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(18);
    for _ in 0..1000 {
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
        if let Ok(rows) = read(&parts.concat()) {
            assert_eq!(rows.matches("row ").count(), 2, "{:?}", parts.concat());
        }
    }
}
