//! Transactions and signatures made outside the project, from the folder in `SPHINCS_VECTORS`.

use std::path::Path;

use ckb_mock_tx_types::ReprMockTransaction;
use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{BACKENDS, TUNED};
use ckb_sphincs_tests::transaction::Spend;
use ckb_sphincs_tests::{
    CYCLE_BUDGET, exit, host, limited_use, named_set, operations, single_key, vm,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

fn read<T: DeserializeOwned>(name: &str) -> T {
    let folder = std::env::var_os("SPHINCS_VECTORS").expect("SPHINCS_VECTORS is set");
    let text = std::fs::read(Path::new(&folder).join(name)).unwrap();
    serde_json::from_slice(&text).unwrap()
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap().trim_start_matches("0x")).unwrap()
}

#[derive(Deserialize)]
struct Case {
    name: String,
    accept: bool,
    input: usize,
    mock_tx: ReprMockTransaction,
    set: Option<String>,
    #[serde(alias = "mainnet_lock_cycles")]
    reference_cycles: Option<u64>,
}

/// Without `lock`, each case runs the lock of its set. The reference must have taken at least
/// `tenths` tenths of the tuned lock's cycles.
fn check_transactions(file: &str, lock: Option<&str>, count: usize, tenths: u64) {
    let cases = read::<Vec<Case>>(file);
    assert_eq!(cases.len(), count);
    for case in cases {
        let name = case.name;
        let spend = Spend(case.mock_tx.into());
        let lock = lock.or(case.set.as_deref()).unwrap();
        let [tuned, reference] = BACKENDS
            .map(|build| vm::lock_runner(&spend.with_code(&build.lock(lock)), case.input, None)());
        assert_eq!(tuned.is_ok(), case.accept, "{name}: {tuned:?}");
        assert_eq!(tuned.err(), reference.err(), "{name}");

        if let (Ok(cycles), Some(theirs)) = (tuned, case.reference_cycles) {
            println!(
                "{name}: {cycles} cycles, {:.3}x",
                theirs as f64 / cycles as f64
            );
            assert!(cycles < CYCLE_BUDGET, "{name}: {cycles}");
            assert!(cycles * tenths <= theirs * 10, "{name}: {cycles}");
        }
    }
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn single_key_transactions() {
    check_transactions("single-key.json", None, 68, 24);
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn all_in_one_transactions() {
    check_transactions("all-in-one.json", Some("all-in-one"), 33, 23);
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn limited_use_transactions() {
    let cases = read::<Vec<Case>>("limited-use.json");
    assert_eq!(cases.len(), 2);
    for case in cases {
        let (set, spend) = (named_set(&case.set.unwrap()), Spend(case.mock_tx.into()));
        let [tuned, reference] = BACKENDS.map(|build| {
            let spend = spend.with_code(&build.lock(set));
            let redirected = vm::lock_runner(&spend.redirected(), case.input, None)();
            assert_eq!(redirected, Err(exit::SIGNATURE), "{set} {build:?}");
            vm::verify(&spend).unwrap()
        });
        println!("{set}: {tuned} cycles, and {reference} on ref");
        assert!(tuned <= limited_use::cycle_bound(set), "{set}: {tuned}");

        let [key, message, signature] = single_key::signed_parts(&spend, set);
        assert!(accepted(set, &key, &message, &signature), "{set}");
    }
}

/// The verdict of both the host build and the tuned back end.
fn accepted(set: ParamSet, key: &[u8], message: &[u8], signature: &[u8]) -> bool {
    let (in_vm, _) = vm::probe(&TUNED.program(set, "verify-probe"), key, message, signature);
    assert_eq!(in_vm, host::verify(set, key, message, signature).accepted);
    in_vm
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn signatures_of_2023() {
    let cases = read::<Vec<Value>>("signatures-2023.json");
    assert_eq!(cases.len(), 36);
    for case in cases {
        let set = named_set(case["set"].as_str().unwrap());
        let [key, mut message, signature] =
            ["public_key", "message", "signature"].map(|field| bytes(&case[field]));
        assert!(accepted(set, &key, &message, &signature), "{set}");
        let count = operations::count(set, &key, &message, &signature);
        assert_eq!(count, case["operation_count"], "{set}");
        message[0] ^= 1;
        assert!(!accepted(set, &key, &message, &signature), "{set}");
    }
}

fn for_each_acvp_case(file: &str, count: usize, check: impl Fn(ParamSet, &Value)) {
    let suite = read::<Value>(file);
    let mut seen = 0;
    for group in suite["testGroups"].as_array().unwrap() {
        for case in group["tests"].as_array().unwrap() {
            check(named_set(group["parameterSet"].as_str().unwrap()), case);
            seen += 1;
        }
    }
    assert_eq!(seen, count);
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn acvp_verification() {
    for_each_acvp_case("acvp/sigVer.json", 45, |set, case| {
        let [key, message, signature] = ["pk", "message", "signature"].map(|f| bytes(&case[f]));
        let verdict = accepted(set, &key, &message, &signature);
        assert_eq!(verdict, case["testPassed"], "case {}", case["tcId"]);
    });
}

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn acvp_key_generation() {
    for_each_acvp_case("acvp/keyGen.json", 120, |set, case| {
        // Slow under the sanitizers: one of each set's ten. The Rust signer's tests take them all.
        if case["tcId"].as_u64().unwrap() % 10 != 1 {
            return;
        }
        let seed = ["skSeed", "skPrf", "pkSeed"].map(|field| bytes(&case[field]));
        let key = host::layer_tool(set, &["keygen"], &seed.concat());
        assert_eq!(key, bytes(&case["sk"]), "case {}", case["tcId"]);
    });
}
