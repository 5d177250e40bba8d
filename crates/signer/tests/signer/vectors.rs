//! Keys and signatures made outside the project, from the folder that `SPHINCS_VECTORS` names.

use std::{collections::HashSet, ops::ControlFlow, path::Path};

use ckb_sphincs_signer::{ParamSet, PublicKey, SecretKey, Watcher, Work};
use serde_json::Value;

use crate::seeded_bytes;

fn load(file: &str) -> Value {
    let folder = std::env::var_os("SPHINCS_VECTORS").expect("SPHINCS_VECTORS is set");
    let json = std::fs::read(Path::new(&folder).join(file)).unwrap();
    serde_json::from_slice(&json).unwrap()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap().trim_start_matches("0x")).unwrap()
}

/// Each limited-use case, with the signature that ends its first witness.
fn limited_use_cases() -> Vec<(ParamSet, Value, Vec<u8>)> {
    let file = load("limited-use.json");
    let parse = |case: &Value| {
        let set: ParamSet = case["set"].as_str().unwrap().parse().unwrap();
        let witness = bytes(&case["mock_tx"]["tx"]["witnesses"][0]);
        let signature = witness[witness.len() - set.signature_len()..].to_vec();
        (set, case.clone(), signature)
    };
    file.as_array().unwrap().iter().map(parse).collect()
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn limited_use_signatures_verify() {
    let cases = limited_use_cases();
    assert!(cases.iter().map(|case| case.0).eq(ParamSet::limited_use()));
    for (set, case, signature) in cases {
        let key = PublicKey::from_bytes(set, &bytes(&case["public_key"])).unwrap();
        let mut message = bytes(&case["message"]);
        assert_eq!(key.verify(&message, &signature), Ok(()), "{set}");
        message[0] ^= 1;
        assert!(key.verify(&message, &signature).is_err(), "{set}");
    }
}

/// Makes a key, stores and loads it, and signs. With the vectors, it must give their bytes.
fn full_size(name: &str) {
    let set: ParamSet = name.parse().unwrap();
    let vector = std::env::var_os("SPHINCS_VECTORS").map(|_| {
        let mut cases = limited_use_cases().into_iter();
        cases.find(|case| case.0 == set).unwrap()
    });
    let (seed, message) = match &vector {
        Some((_, case, _)) => (bytes(&case["seed"]), bytes(&case["message"])),
        None => (seeded_bytes(1, 48), seeded_bytes(2, 32)),
    };
    let made = SecretKey::from_seed(set, &seed).unwrap();
    let tree = made.stored_tree().unwrap();
    assert_eq!(tree.len(), 32 * 1024);
    let no_rebuilding = Watcher::new(|progress| match progress.work {
        Work::Key => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    let key = SecretKey::from_stored(set, &made.to_bytes(), Some(&tree), &no_rebuilding).unwrap();
    let signature = key.sign_deterministic(&message).unwrap();
    assert_eq!(made.public_key().verify(&message, &signature), Ok(()));
    let Some((_, case, expected)) = vector else {
        return println!("SKIPPED the comparison with the vectors: SPHINCS_VECTORS is not set");
    };
    assert_eq!(key.public_key().as_bytes(), bytes(&case["public_key"]));
    assert!(signature == expected);
}

#[test]
#[ignore = "slow: make test-full-size"]
fn full_size_sha2() {
    full_size("slh-dsa-sha2-128-24");
}

#[test]
#[ignore = "slow: make test-full-size FULL_SIZE=shake"]
fn full_size_shake() {
    full_size("slh-dsa-shake-128-24");
}

fn acvp_cases(file: &Value) -> Vec<(ParamSet, &Value)> {
    let mut cases = Vec::new();
    for group in file["testGroups"].as_array().unwrap() {
        let set: ParamSet = group["parameterSet"].as_str().unwrap().parse().unwrap();
        cases.extend(
            group["tests"]
                .as_array()
                .unwrap()
                .iter()
                .map(|case| (set, case)),
        );
    }
    cases
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn signatures_of_2023_verify() {
    let file = load("signatures-2023.json");
    let mut sets = HashSet::new();
    for case in file.as_array().unwrap() {
        let set: ParamSet = case["set"].as_str().unwrap().parse().unwrap();
        let key = PublicKey::from_bytes(set, &bytes(&case["public_key"])).unwrap();
        let (mut message, signature) = (bytes(&case["message"]), bytes(&case["signature"]));
        assert_eq!(key.verify(&message, &signature), Ok(()), "{set}");
        message[0] ^= 1;
        assert!(key.verify(&message, &signature).is_err(), "{set}");
        sets.insert(set);
    }
    assert_eq!(sets.len(), 36);
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn acvp_key_generation() {
    let file = load("acvp/keyGen.json");
    let cases = acvp_cases(&file);
    assert_eq!(cases.len(), 120);
    for (set, case) in cases {
        let seed = ["skSeed", "skPrf", "pkSeed"].map(|field| bytes(&case[field]));
        let key = SecretKey::from_seed(set, &seed.concat()).unwrap();
        assert_eq!(*key.to_bytes(), bytes(&case["sk"]), "case {}", case["tcId"]);
        assert_eq!(key.public_key().as_bytes(), bytes(&case["pk"]));
    }
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn acvp_verification() {
    let file = load("acvp/sigVer.json");
    let cases = acvp_cases(&file);
    assert_eq!(cases.len(), 45);
    for (set, case) in cases {
        let key = PublicKey::from_bytes(set, &bytes(&case["pk"])).unwrap();
        let verdict = key.verify_internal(&bytes(&case["message"]), &bytes(&case["signature"]));
        assert_eq!(case["testPassed"], verdict.is_ok(), "case {}", case["tcId"]);
    }
}
