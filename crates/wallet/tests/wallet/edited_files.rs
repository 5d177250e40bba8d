//! What an offline signer is shown of tokens and DAO steps, and the edits that it notices.

use ckb_sphincs_core::asset::dao::deposit;
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_testkit::assets::{plain, token, type_hash};
use serde_json::{Value, json};

use super::*;

fn export(lab: &Lab, order: &dyn Order) -> Value {
    serde_json::from_str(&lab.export(order).unwrap()).unwrap()
}

/// What the signer sees after an edit by someone who also renews the hash and the checksum.
fn shown(lab: &Lab, file: &Value, edit: impl FnOnce(&mut Value)) -> Result<String> {
    let mut file = file.clone();
    edit(&mut file);
    reseal(&mut file);
    let file = TxFile::parse(&file.to_string())?;
    Ok(Review::of(&file.draft, lab.wallet.registry())?.to_string())
}

fn data(amount: u128, extra: &[u8]) -> Value {
    format!(
        "0x{}{}",
        hex::encode(amount.to_le_bytes()),
        hex::encode(extra)
    )
    .into()
}

#[test]
fn token_amounts_are_shown_and_cannot_be_burnt() {
    let lab = Lab::new();
    let (script, code_cell) = lab.sudt_by_type();
    lab.issue(plain(&lab.lock, 1000));
    lab.issue_with(token(&lab.lock, &script, 100, b"tag"), &code_cell);
    let file = export(&lab, &tokens::order(&lab, &script, Some(30)));
    let (text, name) = (shown(&lab, &file, |_| ()).unwrap(), type_hash(&script));
    assert_has(
        &text,
        &format!("to      142 CKB, 30 of sUDT token {name} (base units)\n"),
    );
    assert_has(
        &text,
        &format!("change  157 CKB, 70 of sUDT token {name} (base units), 3 bytes of data\n"),
    );

    let with_change = |it: Value| {
        shown(&lab, &file, |file| {
            file["transaction"]["outputs_data"][1] = it
        })
    };
    assert_fails(
        with_change(data(69, b"tag")),
        "100 goes in and 99 comes out",
    );
    assert_fails(with_change(data(70, b"")), "data after the amount");
    assert_fails(
        shown(&lab, &file, |it| it["facts"]["token_code"] = json!([])),
        "would be destroyed",
    );
    let without_dep =
        |it: &mut Value| drop(it["transaction"]["cell_deps"].as_array_mut().unwrap().pop());
    assert_fails(shown(&lab, &file, without_dep), "not a cell dep");
    assert_fails(
        shown(&lab, &file, |it| it["version"] = 1.into()),
        "has version 1",
    );
    let typed_change = |it: &mut Value| {
        let outputs = &mut it["transaction"]["outputs"];
        outputs[2]["type"] = outputs[1]["type"].clone();
    };
    assert_fails(shown(&lab, &file, typed_change), "no input has");
}

#[test]
fn a_dao_step_is_shown_and_its_blocks_are_proved() {
    let lab = Lab::new();
    lab.issue(plain(&lab.lock, 100));
    lab.issue(deposit(&lab.lock, 5000 * CKB));
    lab.chain.skip_epochs(90);
    let file = export(&lab, &dao::request(&lab));
    assert_has(
        &shown(&lab, &file, |_| ()).unwrap(),
        "5000 CKB, a requested withdrawal from the Nervos DAO",
    );
    let redirected = |args_len| {
        shown(&lab, &file, |it| {
            let args = format!("0x{}", "11".repeat(args_len));
            it["transaction"]["outputs"][0]["lock"]["args"] = args.into();
        })
    };
    assert_has(
        &redirected(32).unwrap(),
        "WARNING the deposit of 5000 CKB changes its owner",
    );
    assert_fails(redirected(20), "must be the withdrawal");

    lab.pay(&dao::request(&lab)).unwrap();
    lab.chain.skip_epochs(91);
    let file = export(&lab, &dao::claim(&lab));
    assert_has(
        &shown(&lab, &file, |_| ()).unwrap(),
        "claimed from the Nervos DAO with 4.39",
    );
    // With the deposit's block as the request's, the earnings would go to miners unseen.
    let earlier = |it: &mut Value| {
        it["facts"]["inclusions"][0]["header"] = it["facts"]["deposit_headers"][0].clone()
    };
    assert_fails(shown(&lab, &file, earlier), "is in its block is wrong");
    let huge_index = |it: &mut Value| it["facts"]["inclusions"][0]["index"] = u32::MAX.into();
    assert_fails(shown(&lab, &file, huge_index), "is in its block is wrong");
    let later =
        |it: &mut Value| it["transaction"]["inputs"][0]["since"] = "0x2003e80000ffffff".into();
    assert_fails(shown(&lab, &file, later), "do not call for");
    assert_fails(
        shown(&lab, &file, |it| it["facts"]["deposit_headers"] = json!([])),
        "is not known",
    );
}
