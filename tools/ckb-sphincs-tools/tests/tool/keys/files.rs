//! Key files.

use ckb_sphincs_node::key_files;

use super::*;

#[test]
fn a_new_key_is_private_encrypted_named_and_recoverable() {
    let user = User::offline();
    let made = with_passphrase(&user, "horse", "gen-key key.json --json").json();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            user.path("key.json")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
    let stored = read_json(user.path("key.json"));
    assert_eq!(stored["set"], "sphincs-shake-128f-simple");
    assert_eq!(stored["version"], 1);
    let phrase = made["phrase"].as_str().unwrap();
    let secret = Phrase::parse(phrase)
        .unwrap()
        .derive(ParamSet::DEFAULT, 0)
        .unwrap()
        .to_bytes();
    assert!(!user.read("key.json").contains(&hex::encode(&secret[..16])));
    assert_eq!(
        user.text("public-key --key-file key.json"),
        made["checksummed_key"]
    );

    user.write("phrase.txt", phrase);
    let mut recover =
        user.command("recover again.json --set SPHINCS-shake-128f-simple --plaintext");
    Run::of(recover.stdin(std::fs::File::open(user.path("phrase.txt")).unwrap())).ok();
    let signature = with_passphrase(&user, "horse", &signing("key.json"))
        .ok()
        .stdout;
    assert_eq!(signature.trim(), user.text(&signing("again.json")));
}

#[test]
fn a_key_file_is_never_overwritten_or_left_half_written() {
    let user = User::offline();
    user.write("key.json", "precious");
    user.refuses(
        "gen-key key.json --plaintext",
        "exists and is not overwritten",
    );
    user.refuses(
        "recover key.json --set slh-dsa-sha2-128f --plaintext",
        "is not overwritten",
    );
    let file = KeyFile::new(&key("slh-dsa-sha2-128f", 1), None).unwrap();
    assert_fails(
        key_files::create(&user.path("key.json"), &file),
        "is not overwritten",
    );
    assert_eq!(user.read("key.json"), "precious");
    user.save_key("other.json", &key("slh-dsa-sha2-128f", 2));
    let other = user.path("other.json");
    let changed = key_files::change(&other, &key_files::read(&other).unwrap(), &file);
    assert_fails(changed, "holds another key");

    user.refuses(
        "gen-key new.json",
        "set CKB_SPHINCS_PASSPHRASE, or pass --plaintext",
    );
    with_passphrase(&user, "", "gen-key new.json").fails(1, "the passphrase is empty");
    let run = user.refuses("gen-key no/such/folder.json --plaintext", "folder.json");
    assert_eq!(run.stdout, "");
    assert_eq!(user.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn the_passphrase_can_be_changed_only_with_the_old_one() {
    let user = User::offline();
    with_passphrase(&user, "caf\u{e9}", "gen-key key.json").ok();
    let change = |old| {
        let mut command = user.command("change-passphrase --key-file key.json");
        Run::of(
            command
                .env("CKB_SPHINCS_PASSPHRASE", old)
                .env("CKB_SPHINCS_NEW_PASSPHRASE", "new"),
        )
    };
    let before = user.read("key.json");
    change("cafe").fails(1, "wrong passphrase");
    assert_eq!(user.read("key.json"), before);
    // The same accent, as macOS spells it.
    change("cafe\u{301}").ok();
    with_passphrase(&user, "caf\u{e9}", &signing("key.json")).fails(1, "wrong passphrase");
    with_passphrase(
        &user,
        "new",
        "change-passphrase --key-file key.json --plaintext",
    )
    .ok();
    user.text(&signing("key.json"));
    assert!(
        before.contains(
            read_json(user.path("key.json"))["public_key"]
                .as_str()
                .unwrap()
        )
    );
}

#[test]
fn damage_is_told_from_a_wrong_passphrase_and_never_quoted() {
    let user = User::offline();
    let file = KeyFile::new(&key("sphincs-shake-128f-simple", 1), Some("horse")).unwrap();
    key_files::create(&user.path("key.json"), &file).unwrap();
    let good = read_json(user.path("key.json"));
    let zeros = |len| Value::from("00".repeat(len));
    for (pointer, value, message) in [
        ("/public_key", zeros(32), "its checksum does not match"),
        ("/public_key", zeros(31), "is damaged"),
        ("/secret_key", zeros(80), "its checksum does not match"),
        (
            "/set",
            json!("sphincs-shake-128f-robust"),
            "its checksum does not match",
        ),
        ("/set", json!("\u{1b}[2J"), "is damaged"),
        ("/encryption/salt", zeros(16), "its checksum does not match"),
        ("/encryption/nonce", zeros(3), "bad salt or nonce"),
        (
            "/encryption/memory_kib",
            json!(1u64 << 40),
            "absurd KDF cost",
        ),
        ("/encryption/passes", json!(u32::MAX), "absurd KDF cost"),
        ("/encryption/passes", json!(0), "bad KDF cost"),
        ("/encryption/passes", json!("hunter2"), "has a bad value"),
        (
            "/encryption/kdf",
            json!("md5"),
            "is not encrypted with argon2id",
        ),
        ("/version", json!(2), "its content is that of version 1"),
        ("/version", json!(3), "update the tool"),
        (
            "/format",
            json!("ckb-sphincs-multisig"),
            "is not a ckb-sphincs-key file",
        ),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(pointer).unwrap() = value;
        user.write("bad.json", bad.to_string());
        let run = user.refuses("public-key --key-file bad.json", message);
        assert!(!run.stderr.contains("hunter2") && !run.stderr.contains('\u{1b}'));
    }
    for (content, message) in [
        (Vec::new(), "empty or cut short"),
        (user.read("key.json")[..200].into(), "empty or cut short"),
        (vec![0xff; 99], "holds raw bytes"),
        (vec![b'x'; 99], "not JSON"),
        (vec![b' '; (1 << 20) + 1], "over the limit"),
    ] {
        user.write("bad.json", content);
        user.refuses("public-key --key-file bad.json", message);
    }
}

#[test]
fn a_key_file_opens_however_an_editor_saved_it() {
    let user = User::offline();
    user.save_key("key.json", &key("sphincs-shake-128f-simple", 1));
    let (text, expected) = (user.read("key.json"), user.text(&signing("key.json")));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [
        windows.into_bytes(),
        utf16,
        text.replace("0x", "").into_bytes(),
    ] {
        user.write("saved.json", content);
        assert_eq!(user.text(&signing("saved.json")), expected);
    }
}

/// Files that version 0.1.0 wrote. They must open in every release.
#[test]
fn released_key_files_still_open() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tool/released");
    let phrase = Phrase::parse(&std::fs::read_to_string(fixtures.join("phrase.txt")).unwrap());
    let expected = phrase
        .unwrap()
        .derive(ParamSet::DEFAULT, 0)
        .unwrap()
        .to_bytes();
    for (name, passphrase) in [
        ("key-encrypted.json", Some("example")),
        ("key-plaintext.json", None),
    ] {
        let file = key_files::read(&fixtures.join(name)).unwrap();
        assert_eq!(file.unlock(passphrase).unwrap().to_bytes(), expected);
    }
}

#[test]
fn the_set_of_a_2023_key_file_is_found_from_its_root() {
    let user = User::offline();
    for set in [
        "sphincs-haraka-128f-robust",
        "sphincs-sha2-128s-simple",
        "sphincs-shake-256f-robust",
    ] {
        let key = key(set, 5);
        let old = json!({ "pubkey": key.public_key().as_bytes(), "prikey": *key.to_bytes() });
        user.write("old.json", old.to_string());
        assert_eq!(user.json("public-key --key-file old.json")["set"], set);
    }
    let mut bytes = key("sphincs-shake-128f-simple", 5).to_bytes().to_vec();
    bytes[0] ^= 1;
    user.write(
        "old.json",
        json!({ "pubkey": bytes[32..], "prikey": bytes }).to_string(),
    );
    user.refuses(
        "public-key --key-file old.json",
        "damaged: its key fits none of the 36 sets",
    );
    user.write(
        "old.json",
        json!({ "pubkey": bytes[..32], "prikey": bytes }).to_string(),
    );
    user.refuses(
        "public-key --key-file old.json",
        "damaged: its two keys do not match",
    );
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn the_2023_tools_key_file_opens_as_it_is() {
    let path = vector_file("key-2023.json");
    let key = key_files::read(&path).unwrap().unlock(None).unwrap();
    assert_eq!(key.set(), ParamSet::DEFAULT);
    assert_eq!(json!(*key.to_bytes()), read_json(&path)["prikey"]);
}

#[test]
fn a_line_ending_is_no_part_of_a_passphrase() {
    let user = User::offline();
    with_passphrase(&user, "horse\r", "gen-key key.json").ok();
    with_passphrase(&user, "horse", &signing("key.json")).ok();
    with_passphrase(&user, "horse ", &signing("key.json")).fails(1, "passphrase");
}
