//! Runs the programs of `tests/c/vm/` that compare the kernels with upstream.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::TUNED;
use ckb_sphincs_tests::vm;
use ckb_testtool::ckb_types::core::ScriptHashType;

fn passes_under_both_vms(set: &str, program: &str) {
    for version in [ScriptHashType::Data1, ScriptHashType::Data2] {
        let (outcome, output) = vm::run_program(&TUNED.program(set, program), version, &[]);
        assert!(outcome.is_ok(), "{set} under {version:?}: {output:?}");
    }
}

fn family_matches_upstream(family: &str) {
    for bits in [128, 192, 256] {
        for thash in ["simple", "robust"] {
            let set = format!("sphincs-{family}-{bits}f-{thash}");
            passes_under_both_vms(&set, "backend-test");
        }
    }
}

#[test]
fn shake_matches_upstream() {
    family_matches_upstream("shake");
}

#[test]
fn sha2_matches_upstream() {
    family_matches_upstream("sha2");
}

#[test]
fn sha2_without_its_node_kernel_matches_upstream() {
    for bits in [128, 192, 256] {
        let set = format!("sphincs-sha2-{bits}f-simple");
        passes_under_both_vms(&set, "small-backend-test");
    }
}

#[test]
fn sha2_for_limited_use_matches_upstream() {
    passes_under_both_vms("slh-dsa-sha2-128-24", "backend-test");
}

#[test]
fn shake_for_limited_use_matches_upstream() {
    passes_under_both_vms("slh-dsa-shake-128-24", "backend-test");
}

#[test]
fn haraka_matches_upstream() {
    family_matches_upstream("haraka");
}

#[test]
fn blake2b_matches_ckb_c_stdlib() {
    passes_under_both_vms(&ParamSet::DEFAULT.name(), "blake2b-test");
}
