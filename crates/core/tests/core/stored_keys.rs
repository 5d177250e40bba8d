//! Key files, against a second writer that follows docs/reference/files.md.

use std::sync::LazyLock;

use argon2::{Algorithm, Argon2, Params, Version};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use ckb_sphincs_core::ErrorKind::{File, Input, Passphrase};
use ckb_sphincs_core::Result;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::sphincs::SecretKey;
use ckb_sphincs_testkit::assert_fails_as;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const SET: &str = "sphincs-sha2-128f-simple";
static KEY: LazyLock<SecretKey> = LazyLock::new(|| key(1));

fn key(seed: u8) -> SecretKey {
    SecretKey::from_seed(SET.parse().unwrap(), &[seed; 48]).unwrap()
}

fn to_hex(bytes: &[u8]) -> String {
    format!("0x{}", hex::encode(bytes))
}

fn from_hex(value: &Value) -> Vec<u8> {
    hex::decode(&value.as_str().unwrap()[2..]).unwrap()
}

fn label() -> Vec<u8> {
    [SET.as_bytes(), &[0], KEY.public_key().as_bytes()].concat()
}

fn encryption([memory_kib, passes, lanes]: [u64; 3]) -> Value {
    json!({
        "kdf": "argon2id", "memory_kib": memory_kib, "passes": passes, "lanes": lanes,
        "salt": to_hex(&[2; 16]), "cipher": "xchacha20-poly1305", "nonce": to_hex(&[3; 24]),
    })
}

fn costs(encryption: &Value) -> [u64; 3] {
    ["memory_kib", "passes", "lanes"].map(|name| encryption[name].as_u64().unwrap())
}

/// The file of `KEY`'s public key, with a right checksum.
fn stored(encryption: &Value, secret: &[u8]) -> Value {
    let mut summed = label();
    if !encryption.is_null() {
        summed.extend(costs(encryption).map(u64::to_le_bytes).as_flattened());
        summed.extend(from_hex(&encryption["salt"]));
        summed.extend(from_hex(&encryption["nonce"]));
    }
    summed.extend(secret);
    json!({
        "format": "ckb-sphincs-key", "version": 1, "set": SET,
        "public_key": to_hex(KEY.public_key().as_bytes()), "encryption": encryption,
        "secret_key": to_hex(secret), "checksum": to_hex(&Sha256::digest(summed)[..8]),
    })
}

fn sealed(encryption: &Value, passphrase: &str) -> Value {
    let [memory, passes, lanes] = costs(encryption).map(|cost| cost as u32);
    let params = Params::new(memory, passes, lanes, None).unwrap();
    let [salt, nonce] = ["salt", "nonce"].map(|name| from_hex(&encryption[name]));
    let mut key = [0; 32];
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into(passphrase.as_bytes(), &salt, &mut key)
        .unwrap();
    let msg = &KEY.to_bytes()[..];
    let aad = &label()[..];
    let secret =
        XChaCha20Poly1305::new(&key.into()).encrypt(nonce[..].into(), Payload { msg, aad });
    stored(encryption, &secret.unwrap())
}

fn read(content: &Value) -> Result<KeyFile> {
    KeyFile::parse(&content.to_string())
}

fn written(file: &KeyFile) -> Value {
    serde_json::from_str(&file.to_text()).unwrap()
}

#[test]
fn a_plain_file_has_the_documented_form_and_opens_only_with_matching_keys() {
    let plain = stored(&Value::Null, &KEY.to_bytes());
    assert_eq!(written(&KeyFile::new(&KEY, None).unwrap()), plain);
    let file = read(&plain).unwrap();
    assert!(!file.is_encrypted());
    assert_eq!(file.public_key(), KEY.public_key());
    assert_eq!(file.unlock(None).unwrap().to_bytes(), KEY.to_bytes());
    let mixed = read(&stored(&Value::Null, &key(2).to_bytes())).unwrap();
    assert_fails_as(mixed.unlock(None), File, "its two keys do not match");
}

#[test]
fn an_encrypted_file_opens_with_its_own_costs_and_the_passphrase_in_nfkd() {
    let file = read(&sealed(&encryption([32, 2, 3]), "cafe\u{301}")).unwrap();
    assert!(file.is_encrypted());
    let key = file.unlock(Some("caf\u{e9}")).unwrap();
    assert_eq!(key.to_bytes(), KEY.to_bytes());
    assert_fails_as(file.unlock(Some("cafe")), Passphrase, "wrong passphrase");
    assert_fails_as(file.unlock(None), Passphrase, "needs its passphrase");
}

#[test]
fn a_new_file_is_encrypted_at_the_documented_cost_with_a_fresh_salt_and_nonce() {
    assert_fails_as(KeyFile::new(&KEY, Some("")), Input, "is empty");
    let file = written(&KeyFile::new(&KEY, Some("horse")).unwrap());
    let encryption = &file["encryption"];
    assert_eq!(costs(encryption), [65536, 3, 4]);
    let [salt, nonce] = ["salt", "nonce"].map(|name| from_hex(&encryption[name]));
    assert_eq!((salt.len(), nonce.len()), (16, 24));
    assert_ne!(salt, nonce[..16]);
    assert_eq!(file, sealed(encryption, "horse"));
}

#[test]
fn costs_are_accepted_up_to_their_limits() {
    const GIB: u64 = 1 << 20;
    let read = |costs| read(&stored(&encryption(costs), &[0; 80]));
    assert!(read([GIB, 4, 64]).unwrap().is_encrypted());
    for costs in [[GIB + 1, 1, 1], [GIB, 5, 1], [GIB, 1, 65], [0, 1 << 32, 1]] {
        assert_fails_as(read(costs), File, "absurd KDF cost");
    }
    assert_fails_as(read([GIB, 0, 1]), File, "bad KDF cost");
}

#[test]
fn each_damaged_field_is_named() {
    let good = stored(&encryption([32, 2, 3]), &[0; 80]);
    for (pointer, value, message) in [
        ("/encryption/kdf", "scrypt", "is not encrypted with"),
        ("/encryption/cipher", "aes", "is not encrypted with"),
        ("/encryption/salt", "0x00", "bad salt or nonce length"),
        ("/encryption/nonce", "0x00", "bad salt or nonce length"),
        ("/secret_key", "0x00", "its checksum does not match"),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(pointer).unwrap() = value.into();
        assert_fails_as(read(&bad), File, message);
    }
}

#[test]
fn a_2023_file_opens_under_its_round_3_set_if_its_keys_match() {
    let read = |public: &[u8], secret: &[u8]| read(&json!({ "pubkey": public, "prikey": secret }));
    let secret = KEY.to_bytes();
    let file = read(&secret[32..], &secret).unwrap();
    assert_eq!(file.public_key(), KEY.public_key());
    assert_fails_as(read(&secret[..32], &secret), File, "keys do not match");
    assert_fails_as(read(&secret[33..], &secret), File, "keys do not match");
    assert_fails_as(read(&secret[33..], &secret[2..]), File, "fits none");
}
