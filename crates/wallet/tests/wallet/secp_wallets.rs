//! Phrases, keystores and the addresses that derive from them.

use aes::cipher::{KeyIvInit, StreamCipher};
use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_testkit::assets::{PHRASE, derived, derived_args, plain, root};
use ckb_sphincs_wallet::orders::Sweep;
use ckb_sphincs_wallet::secp::{Keystore, SecpRoot};
use serde_json::{Value, json};
use sha3::{Digest, Keccak256};

use super::*;

const MASTER: &str = "37d25afe073a6ba17badc2df8e91fc0de59ed88bcad6b9a0c2210f325fafca61";
const CHAIN_CODE: &str = "5f772d1e3cfee5821911aefa5e8f79d20d4cf6678378d744efd08b66b2633b80";

fn first_args(root: &SecpRoot) -> Vec<String> {
    let keys = [root.master().clone()]
        .into_iter()
        .chain(root.branch(0).take(2));
    keys.chain(root.branch(1).take(1))
        .map(|key| hex::encode(key.lock_arg()))
        .collect()
}

fn keystore(secret: &str, password: &str) -> Value {
    let mut key = [0; 32];
    let cost = scrypt::Params::new(4, 8, 2).unwrap();
    scrypt::scrypt(password.as_bytes(), b"salt", &cost, &mut key).unwrap();
    sealed(secret, &key)
}

fn sealed(secret: &str, key: &[u8]) -> Value {
    let mut secret = hex::decode(secret).unwrap();
    ctr::Ctr128BE::<aes::Aes128>::new(key[..16].into(), &[0xff; 16].into())
        .apply_keystream(&mut secret);
    json!({ "version": 3, "crypto": {
        "cipher": "aes-128-ctr",
        "cipherparams": { "iv": "ff".repeat(16) },
        "ciphertext": hex::encode(&secret),
        "kdf": "scrypt",
        "kdfparams": { "dklen": 32, "n": 16, "r": 8, "p": 2, "salt": hex::encode("salt") },
        "mac": hex::encode(Keccak256::digest([&key[16..], &secret].concat())),
    }})
}

#[test]
fn a_phrase_an_export_and_a_keystore_give_the_addresses_that_lumos_has() {
    let expected = [
        "a6ee79109863906e75668acd75d6c6adbd56469c",
        "89cba48c68b3978f185df19f31634bb870e94639",
        "0ce445e32d7f91c9392485ddb9bc6885ce46ad64",
        "aa5aa575dedb6f5d7a5c835428c3b4a3ea7ba1eb",
    ];
    let numbered = PHRASE
        .split(' ')
        .zip(1..)
        .map(|(word, at)| format!("{at}. {:.4}\r\n", word.to_uppercase()));
    let saved = format!(
        "My Neuron wallet, 2021:\r\n\r\n{}",
        numbered.collect::<String>()
    );
    let stored = |secret: &str| {
        Keystore::parse(&keystore(secret, "pä ").to_string())
            .unwrap()
            .unlock("pä ")
    };
    for root in [
        SecpRoot::from_phrase(PHRASE, ""),
        SecpRoot::from_phrase(&saved, ""),
        SecpRoot::parse_hex(&format!("0x{MASTER}\r\n{CHAIN_CODE}\r\n")),
        stored(&format!("{MASTER}{CHAIN_CODE}")),
    ] {
        assert_eq!(first_args(&root.unwrap()), expected);
    }
    assert_eq!(first_args(&stored(MASTER).unwrap()), expected[..1]);
    assert_ne!(
        first_args(&SecpRoot::from_phrase(PHRASE, "x").unwrap())[0],
        expected[0]
    );
}

#[test]
fn each_wrong_file_password_or_phrase_has_its_own_message() {
    let file = keystore(MASTER, "right");
    let wrong = Keystore::parse(&file.to_string())
        .unwrap()
        .unlock("Right")
        .err()
        .unwrap();
    assert_eq!(wrong.kind(), ErrorKind::Passphrase);
    for (pointer, value, message) in [
        ("/crypto/ciphertext", json!(""), "watch-only"),
        ("/crypto/ciphertext", json!("00"), "wrong length"),
        ("/crypto/kdf", json!("pbkdf2"), "not encrypted with scrypt"),
        ("/crypto/kdfparams/n", json!(1u64 << 21), "absurd KDF cost"),
        ("/crypto/kdfparams/p", json!(u32::MAX), "absurd KDF cost"),
        ("/crypto/kdfparams/n", json!(17), "not a valid one"),
        ("/crypto/kdfparams/r", json!(0), "not a valid one"),
        ("", json!({ "xpubkey": "02" }), "watch-only"),
        ("", json!({ "format": "ckb-sphincs-key" }), "own files"),
        ("", json!({}), "not a keystore"),
    ] {
        let mut edited = file.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        assert_fails(Keystore::parse(&edited.to_string()), message);
    }

    let sphincs = Phrase::generate("slh-dsa-sha2-128f".parse().unwrap())
        .unwrap()
        .words();
    assert_fails(
        SecpRoot::from_phrase(&sphincs, ""),
        "SPHINCS+ recovery phrase",
    );
    assert_fails(Phrase::parse(PHRASE), "72 words, and this has 12");
    assert_fails(SecpRoot::from_phrase(&PHRASE[5..], ""), "this has 11");
    assert_fails(
        SecpRoot::from_phrase(&PHRASE.replace("quick", "qqq"), ""),
        "word 7 is not",
    );
    assert_fails(
        SecpRoot::from_phrase(&PHRASE.replace("quick", "zoo"), ""),
        "wrong or misplaced",
    );
}

#[test]
fn a_keystore_with_one_block_and_a_large_cost_opens() {
    // PyCryptodome's scrypt gives this key.
    let key =
        hex::decode("78c27f02364d01cd7eec915eb44ac7380e0e6f2217b4c39cfd665bdabd95adba").unwrap();
    let mut file = sealed(MASTER, &key);
    file["crypto"]["kdfparams"] =
        json!({ "dklen": 32, "n": 65536, "r": 1, "p": 1, "salt": hex::encode("salt") });
    let opened = Keystore::parse(&file.to_string()).unwrap().unlock("right");
    assert_eq!(
        opened.unwrap().master().lock_arg(),
        root().master().lock_arg()
    );
}

#[test]
fn addresses_are_found_by_their_history_up_to_the_gap() {
    let lab = Lab::new();
    let found = |gap| lab.wallet.funds().discover(&root(), gap).unwrap();
    lab.issue(plain(&derived(0, 9), 100));
    let (keys, to) = (found(10), lab.to(&secp_lock(&[1; 20])));
    let from = lab.wallet.secp_sources(&keys.lock_args()).unwrap();
    lab.pay_with(&Sweep { from, to }, &keys.signers()).unwrap();
    for (branch, index) in [(0, 19), (0, 30), (1, 0)] {
        lab.issue(plain(&derived(branch, index), 100));
    }
    let (master, receiving, change) = (
        root().master().lock_arg(),
        derived_args(0, 31),
        derived_args(1, 1)[0],
    );
    assert_eq!(found(9).lock_args(), [master, change]);
    assert_eq!(
        found(10).lock_args(),
        [master, receiving[9], receiving[19], change]
    );
    assert_eq!(found(11).lock_args().len(), 5);
}

#[test]
fn a_seed_passphrase_gives_quantum_purses_seed() {
    let words = |entropy: &[u8]| {
        let parts = entropy
            .chunks(32)
            .map(|it| bip39::Mnemonic::from_entropy(it).unwrap().to_string());
        parts.collect::<Vec<_>>().join(" ")
    };
    let expected = "7283cb0dcbfb83e7026a463fb000422ebcd68fab21b35a01471af0a4006a707f5d652708dd5592b4\
        331aedfe0291428bb838b12ad31cb633b4a1cdd821e42b762e29e22db3a257b23688f3ce247d5f5f4c40b8c92b5de4de\
        994877a9828ab314";
    let phrase = || Phrase::parse(&words(&Vec::from_iter(0..96))).unwrap();
    let salted = phrase()
        .with_seed_passphrase("correct horse battery staple")
        .unwrap();
    assert_eq!(*salted.words(), words(&hex::decode(expected).unwrap()));
    assert_fails(phrase().with_seed_passphrase("pä"), "printable ASCII");
    assert_fails(phrase().with_seed_passphrase(""), "printable ASCII");
}
