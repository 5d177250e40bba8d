//! Keys and signatures made outside the project, from the folder that `SPHINCS_VECTORS` names.

use std::{collections::HashSet, path::Path};

use ckb_sphincs_signer::{ParamSet, PublicKey, SecretKey};
use serde_json::Value;

fn load(file: &str) -> Value {
    let folder = std::env::var_os("SPHINCS_VECTORS").expect("SPHINCS_VECTORS is set");
    let json = std::fs::read(Path::new(&folder).join(file)).unwrap();
    serde_json::from_slice(&json).unwrap()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap().trim_start_matches("0x")).unwrap()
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
