//! Verification with real hashes, on vectors from outside the project.

use rayon::prelude::*;
use serde_json::Value;

use super::parameters::Parameters;
use super::slh_dsa::{Verdict, verify, verify_internal};
use crate::word::{Word, known_bytes, plain_bytes};

pub fn read(name: &str) -> Value {
    let folder = std::env::var_os("SPHINCS_VECTORS").expect("SPHINCS_VECTORS is set");
    let text = std::fs::read(std::path::Path::new(&folder).join(name)).unwrap();
    serde_json::from_slice(&text).unwrap()
}

fn bytes(value: &Value) -> Vec<Word> {
    known_bytes(&hex::decode(value.as_str().unwrap().trim_start_matches("0x")).unwrap())
}

fn set(name: &Value) -> Parameters {
    Parameters::named(&name.as_str().unwrap().to_lowercase()).unwrap()
}

fn is_valid(verdict: Verdict) -> bool {
    plain_bytes(&verdict).iter().all(|&byte| byte == 0)
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn acvp() {
    let (file, mut cases) = (read("acvp/sigVer.json"), Vec::new());
    for group in file["testGroups"].as_array().unwrap() {
        let tests = group["tests"].as_array().unwrap();
        cases.extend(tests.iter().map(|case| (set(&group["parameterSet"]), case)));
    }
    assert_eq!(cases.len(), 45);
    cases.par_iter().for_each(|&(set, case)| {
        let [key, message, signature] = ["pk", "message", "signature"].map(|it| bytes(&case[it]));
        let verdict = verify_internal(set, &key, &message, &signature);
        assert_eq!(case["testPassed"], is_valid(verdict), "{}", case["tcId"]);
    });
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn round_3_1() {
    let file = read("signatures-2023.json");
    let cases = file.as_array().unwrap();
    assert_eq!(cases.len(), 36);
    cases.par_iter().for_each(|case| {
        let [key, message, signature] =
            ["public_key", "message", "signature"].map(|field| bytes(&case[field]));
        let verdict = verify(set(&case["set"]), &key, &message, &signature);
        assert!(is_valid(verdict), "{}", case["set"]);
    });
}

/// ACVP's cases have no prefix and five of the sets. These have the prefix, and all 14.
#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn fips_205_and_limited_use_spends() {
    const WITNESS_HEAD: usize = 20;
    let files = ["single-key.json", "limited-use.json"].map(read);
    let mut cases = Vec::from_iter(files.iter().flat_map(|file| file.as_array().unwrap()));
    cases.retain(|case| {
        let name = case["name"].as_str().unwrap();
        name.starts_with("2-in-2-out slh-dsa")
    });
    assert_eq!(cases.len(), 14);
    cases.par_iter().for_each(|case| {
        let set = set(&case["set"]);
        let witness = bytes(&case["mock_tx"]["tx"]["witnesses"][0]);
        let (key, signature) = witness[WITNESS_HEAD..].split_at(2 * set.hash.n);
        let verdict = verify(set, key, &bytes(&case["message"]), signature);
        assert!(is_valid(verdict), "{}", case["set"]);
    });
}
