//! A token's symbol and decimals: where they are read from, and how they are shown.

use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::cell::smallest;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::{issuance, plain, token, type_hash, unique_cell};
use ckb_sphincs_wallet::report::TokenReport;
use ckb_types::core::ScriptHashType;
use ckb_types::h256;
use serde_json::json;

use super::*;

fn shown(lab: &Lab) -> Vec<String> {
    let balance = lab.wallet.funds().balance_of(lab.lock.clone()).unwrap();
    balance.tokens.iter().map(ToString::to_string).collect()
}

fn in_base_units(units: u128, script: &Script) -> String {
    format!("{units} of sUDT token {} (base units)", type_hash(script))
}

#[test]
fn amounts_in_tokens_are_exact_both_ways() {
    let label = |decimals| Label::new("USDI", decimals).unwrap();
    for (decimals, number, units) in [
        (6, "25.5", 25_500_000),
        (6, "0.000001", 1),
        (6, "100", 100_000_000),
        (0, "2500", 2500),
        (38, "3.40282366920938463463374607431768211455", u128::MAX),
    ] {
        assert_eq!(label(decimals).parse(number).unwrap(), units);
        assert_eq!(label(decimals).number(units), number);
    }
    assert_fails(label(6).parse("0.0000001"), "at most 6 decimals");
    assert_fails(label(38).parse("3.5"), "than there can be");
    assert_fails(label(6).parse("1,5"), "is a number");
}

#[test]
fn a_symbol_that_could_mislead_is_no_label() {
    let long = "A".repeat(25);
    for symbol in [
        "",
        "ckb",
        "C.K.B",
        "CKB2",
        "СКВ",
        "000",
        "=A1",
        "A B",
        "A\u{1b}[2J",
        "A\u{202e}",
        &long,
    ] {
        assert_eq!(Label::new(symbol, 8), None, "{symbol}");
    }
    assert_eq!(Label::new("USDI", 39), None);
}

#[test]
fn a_token_is_shown_as_its_issuer_named_it_and_json_keeps_base_units() {
    let lab = Lab::new();
    let script = lab.named_token(1, "SEAL", 8, 2_550_000_000);
    let hash = type_hash(&script);
    let name = format!("base units of sUDT token {hash})");
    assert_eq!(
        shown(&lab),
        [format!("25.5 SEAL (unverified name; 2550000000 {name}")]
    );
    let balance = lab.wallet.funds().balance_of(lab.lock.clone()).unwrap();
    assert_eq!(
        json!(TokenReport::from(&balance.tokens[0])),
        json!({
            "type_hash": hash, "standard": "sUDT", "amount": "2550000000",
            "decimal_amount": "25.5", "symbol": "SEAL", "decimals": 8, "symbol_trusted": false,
        })
    );

    lab.issue(plain(&lab.lock, 1000));
    let order = tokens::order(&lab, &script, Some(50_000_000));
    let text = lab.export(&order).unwrap();
    let file = TxFile::parse(&text).unwrap();
    assert_has(
        &(Review::of(&file.draft, lab.wallet.registry()).unwrap()).to_string(),
        &format!(
            "50000000 of sUDT token {hash} (base units; the file calls that 0.5 SEAL, without"
        ),
    );
    assert_fails(TxFile::parse(&text.replace("SEAL", "CKB")), "was edited");
    assert_has(
        &lab.pay(&order).unwrap()[0].to_string(),
        &format!("142 CKB, 0.5 SEAL (unverified name; 50000000 {name}"),
    );
}

#[test]
fn only_the_transaction_that_issued_a_token_alone_can_name_it() {
    let lab = Lab::new();
    let stranger = secp_lock(&[9; 20]);
    let (script, code_cell) = lab.sudt(1);
    let empty = token(&stranger, &script, 0, b"");
    lab.insert(&stranger, &code_cell, &[empty, unique_cell("EARLY", 2)]);
    lab.insert(&stranger, &code_cell, &[token(&lab.lock, &script, 7, b"")]);
    let held = lab.issue(token(&stranger, &script, 1, b""));
    let late = [token(&stranger, &script, 1, b""), unique_cell("LATE", 2)];
    lab.chain.insert(&issuance(&held, &code_cell, &late));
    assert_eq!(shown(&lab), [in_base_units(7, &script)]);

    let lab = Lab::new();
    let [(one, code_cell), (other, _)] = [1, 2].map(|owner| lab.sudt(owner));
    let both = [
        token(&lab.lock, &one, 7, b""),
        token(&stranger, &other, 7, b""),
        unique_cell("WHICH", 2),
    ];
    lab.insert(&stranger, &code_cell, &both);
    assert_eq!(shown(&lab), [in_base_units(7, &one)]);
}

#[test]
fn an_info_cell_counts_only_if_the_issuer_made_it() {
    let lab = Lab::new();
    let issuer = secp_lock(&[8; 20]);
    let args = issuer.calc_script_hash().raw_data();
    let binary = sdk_binary("simple_udt");
    let script = script_of(&binary, &args);
    let code_cell = lab.issue(code(binary, None));
    let info = |data: &[u8]| {
        let code = h256!("0x72f3d72944f29511eedf806d4b12d77ca0a5cfbb2000d059d8898d283971b579");
        let info = ckb_sphincs_core::system::script(&code, ScriptHashType::Type, &args);
        smallest(&issuer, Some(info), data.to_vec().into())
    };
    lab.issue_with(token(&lab.lock, &script, 25_000_000_000, b""), &code_cell);
    lab.insert(&secp_lock(&[9; 20]), &code_cell, &[info(b"\x02\nA\nFAKE")]);
    // Ten decimals are a line feed themselves.
    lab.insert(&issuer, &code_cell, &[info(b"\n\nA name\nTEN")]);
    assert_has(&shown(&lab)[0], "2.5 TEN (");
}

#[test]
fn a_tokens_code_is_followed_to_the_cell_that_was_made_again_under_its_type_id() {
    let lab = Lab::new();
    let (script, first) = lab.sudt_by_type();
    lab.issue_with(token(&lab.lock, &script, 10, b""), &first);
    lab.issue(plain(&lab.lock, 1000));
    let same = code(sdk_binary("simple_udt"), Some(&script_of(b"any", &[])));
    lab.chain.insert(&issuance(&first, &first, &[same]));
    assert_eq!(shown(&lab), [in_base_units(10, &script)]);
    lab.pay(&tokens::order(&lab, &script, Some(4))).unwrap();
    assert_eq!(shown(&lab), [in_base_units(6, &script)]);
}
