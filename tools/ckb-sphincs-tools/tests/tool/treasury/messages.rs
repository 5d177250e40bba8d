//! Proving that an address is yours.

use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::lock::all_in_one::Config;
use ckb_sphincs_core::message::Proof;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::owner::Owner;
use ckb_sphincs_core::releases::Releases;
use ckb_sphincs_core::system::data_hash;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::Script;
use serde_json::Value;

use super::*;

const SET: &str = "slh-dsa-sha2-128f";

fn lock(kind: LockKind, owner: &Owner) -> Script {
    let releases = Releases::default();
    let release = releases.iter().find(|it| it.kind == kind).unwrap();
    script(
        release.code_hash.clone(),
        ScriptHashType::Data1,
        &owner.args(),
    )
}

fn address(kind: LockKind, owner: &Owner) -> String {
    Network::MAINNET.address(&lock(kind, owner)).unwrap()
}

#[test]
fn a_proof_holds_for_each_address_of_its_key_and_for_no_other_address_or_message() {
    let (user, own) = (User::offline(), key(SET, 1));
    user.save_key("key.json", &own);
    let proof = user.text("sign-message --key-file key.json --message mine");
    user.write(
        "proof.txt",
        format!("Dear auditor,\r\n{}\r\nYours", proof.replace('\n', "\r\n")),
    );
    let verify = |address: &str, message: &str| {
        user.run(&format!(
            "verify-message --address {address} {message} --signature-file proof.txt"
        ))
    };
    let forms = Owner::forms_of(own.public_key());
    for owner in &forms {
        verify(
            &address(LockKind::of(owner).unwrap(), owner),
            "--message mine",
        )
        .ok();
    }
    let single = LockKind::Single(own.set());
    let good = address(single, &forms[0]);
    user.write("exact.txt", "mine");
    verify(&good, "--message-file exact.txt").ok();
    user.write("line.txt", "mine\r\n");
    verify(&good, "--message-file line.txt").fails(1, "differs from this one only in line endings");
    verify(&good, "--message Mine").fails(1, "another message");

    let stranger = Owner::Single(key(SET, 2).public_key().clone());
    // The same args under another set's code, or under the other lock, are not this key's.
    for other in [
        address(single, &stranger),
        address(SINGLE, &forms[0]),
        address(LockKind::AllInOne, &forms[0]),
    ] {
        verify(&other, "--message mine").fails(1, "another address");
    }
    verify(&payee(1), "--message mine").fails(1, "secp256k1");
    let unknown = Network::TESTNET
        .address(&script_of(b"any", &forms[0].args()))
        .unwrap();
    verify(&unknown, "--message mine").fails(1, "neither released nor");
    assert_has(
        &verify(&unknown, "--message mine --allow-unknown-lock")
            .ok()
            .stderr,
        "unknown",
    );

    let hash = |text: &[u8]| format!("{:#x}", data_hash(text));
    user.write("proof.txt", proof.replace(&hash(b"mine"), &hash(b"yours")));
    verify(&good, "--message yours").fails(1, "is not valid for this message");
    let mut unsigned: Value = serde_json::from_str(&proof).unwrap();
    unsigned["signatures"][0].take();
    user.write("proof.txt", unsigned.to_string());
    verify(&good, "--message mine").fails(1, "has 0 of the 1 signature");
}

#[test]
fn a_multisig_proves_with_its_threshold_and_its_required_keys() {
    let (user, keys) = (User::offline(), [1, 2, 3].map(|seed| key(SET, seed)));
    let public_keys = Vec::from_iter(keys.iter().map(|it| it.public_key().clone()));
    let config = Config::new(1, 2, public_keys).unwrap();
    let owner = Owner::AllInOne(config.clone());
    let (network, lock) = (Network::MAINNET, lock(LockKind::AllInOne, &owner));
    user.write(
        "team.json",
        &*Multisig {
            network,
            lock,
            config,
        }
        .to_text()
        .unwrap(),
    );
    let sign = |flags: &str| user.text(&format!("sign-message --message ours {flags}"));
    for (name, key) in ["a", "b", "c"].iter().zip(&keys) {
        user.save_key(&format!("{name}.json"), key);
        user.write(
            name,
            sign(&format!("--key-file {name}.json --multisig team.json")),
        );
    }
    user.write(
        "ac",
        sign("--key-file a.json --key-file c.json --multisig team.json"),
    );
    user.write("own", sign("--key-file b.json"));
    let mut moved = read_json(user.path("a"));
    moved["signatures"][1] = read_json(user.path("own"))["signatures"][0].take();
    user.write("moved", moved.to_string());
    let verify = |files: &str| {
        let (address, files) = (
            address(LockKind::AllInOne, &owner),
            files.replace('+', " --signature-file "),
        );
        user.run(&format!(
            "verify-message --address {address} --message ours --json {files}"
        ))
    };
    assert_eq!(verify("+ac").json()["signers"].as_array().unwrap().len(), 2);
    verify("+b+a+c").ok();
    verify("+a+a").fails(1, "has 1 of the 2 signatures");
    verify("+b+c").fails(1, "key 1 is required");
    verify("+a+own").fails(1, "not all for one message");
    verify("+moved").fails(1, "key 2 is not valid");
}

/// Both locks verify a signature of 32 bytes, and a proof is one of these 96.
#[test]
fn a_proof_signs_the_documented_bytes_and_so_no_transaction() {
    for set in [SET, "sphincs-shake-128f-simple"] {
        let (key, transaction_message) = (key(set, 1), [7; 32]);
        let proof = Proof::sign(&key, &transaction_message, None)
            .unwrap()
            .to_text();
        let signature = unhex(&serde_json::from_str::<Value>(&proof).unwrap()["signatures"][0]);
        let (key, hash) = (key.public_key(), data_hash(&transaction_message));
        let domain = b"ckb-sphincs signed message v1\0\0\0";
        let signed = [domain, &data_hash(key.as_bytes()).0[..], &hash.0].concat();
        key.verify(&signed, &signature).unwrap();
        for short in signed
            .chunks(32)
            .chain([&transaction_message[..], &data_hash(&signed).0])
        {
            assert!(key.verify(short, &signature).is_err());
        }
    }
}
