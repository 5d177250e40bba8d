//! Key files, phrases and the commands that need no node.

mod exits;
mod files;
mod phrases;
mod spellings;

use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_wallet::secp::SecpKey;
use serde_json::{Value, json};

use crate::support::user::User;
use crate::support::world::SECP_KEY;
use crate::support::{Run, assert_fails, assert_has, key, read_json, unhex, vector_file};

const MESSAGE: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

fn with_passphrase(user: &User, passphrase: &str, line: &str) -> Run {
    Run::of(user.command(line).env("CKB_SPHINCS_PASSPHRASE", passphrase))
}

fn signing(file: &str) -> String {
    format!("signature --key_file {file} --message {MESSAGE} --deterministic")
}

#[test]
fn secp_keys_are_read_as_ckb_cli_exports_them_and_never_quoted() {
    // A key and its args from the node's dev chain spec.
    let key = "d00c06bfd800d27397002dca6fb0993d5ba6399b4238b2f29ee9deb97593d2bc";
    for text in [
        key.into(),
        format!(" 0X{}\r\n", key.to_uppercase()),
        format!("{key}\n{SECP_KEY}"),
    ] {
        let arg = SecpKey::parse(&text).unwrap().lock_arg();
        assert_eq!(hex::encode(arg), "c8328aabcd9b9e8e64fbc566c4385c3bdeb219d7");
    }
    for text in [
        &key[2..],
        &key.replace('d', "x"),
        &"00".repeat(32),
        &"ff".repeat(32),
        "",
        &format!("{key}\n").repeat(3),
    ] {
        let error = SecpKey::parse(text).err().unwrap().to_string();
        assert_has(&error, "secp256k1 key");
        assert!(!error.contains("06bf"));
    }
}

#[test]
fn signature_prints_only_hex_and_verify_rejects_anything_else() {
    let user = User::offline();
    user.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
    let printed = user
        .run(&format!(
            "signature --key_file key.json --message {MESSAGE}"
        ))
        .ok()
        .stdout;
    assert_eq!(printed.len(), 2 + 2 * 17088 + 1);
    assert!(printed.starts_with("0x") && hex::decode(printed[2..].trim_end()).is_ok());
    let spelled = format!(
        "signature --key-file=key.json --message 0X{} --deterministic",
        MESSAGE.to_uppercase()
    );
    assert_eq!(user.text(&spelled), user.text(&signing("key.json")));
    assert_ne!(user.text(&spelled), printed.trim());

    user.write("signature.txt", &printed);
    let public_key = user.text("public-key --key-file key.json");
    let verify =
        format!("verify --public-key {public_key} --signature-file signature.txt --message");
    assert_eq!(
        user.json(&format!("{verify} {MESSAGE}")),
        json!({ "valid": true })
    );
    user.refuses(
        &format!("{verify} {}", MESSAGE.replace('f', "e")),
        "not valid",
    );
    let short = format!("verify --key-file key.json --message {MESSAGE} --signature 0x00 --json");
    let report: Value =
        serde_json::from_str(&user.refuses(&short, "it has 1 bytes").stdout).unwrap();
    assert_eq!(report["error"]["kind"], "verification");
    user.run("signature --key_file key.json --message 0x12")
        .fails(2, "expected 32 bytes of hex, found 1");
}

#[test]
fn completions_are_printed_for_each_shell() {
    let user = User::offline();
    for shell in ["bash", "zsh", "fish"] {
        assert_has(
            &user.text(&format!("completions {shell}")),
            "cc-to-sphincsplus",
        );
    }
}

#[test]
fn an_empty_deployment_is_no_choice_of_the_upgradable_lock() {
    let user = User::offline();
    user.save_key("key.json", &key("slh-dsa-sha2-128f", 1));
    let line = "address --key-file key.json --offline mainnet --deployment=";
    user.run(line).fails(2, "hex digits");
    assert_has(&user.text(&format!("{line}0X302D")), "UPGRADABLE");
}
