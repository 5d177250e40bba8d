//! A short run of what `make differential` does at length.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::differential::{run_batch, tally};
use ckb_sphincs_tests::model::Lock;

use crate::exit;

#[test]
fn back_ends_and_model_agree_on_every_set() {
    let batches = ParamSet::all().zip(0..);
    let codes = batches.flat_map(|(set, seed)| run_batch(Lock::SingleKey(set), seed, 12));
    let seen: Vec<i8> = tally(codes).into_keys().filter(|&code| code != 0).collect();
    assert_eq!(seen, Vec::from_iter(exit::ARGS_SIZE..=exit::SIGNATURE));
}

#[test]
fn back_ends_and_model_agree_on_the_all_in_one_lock() {
    let codes = (0..4).flat_map(|seed| run_batch(Lock::AllInOne, seed, 100));
    let seen: Vec<i8> = tally(codes).into_keys().filter(|&code| code != 0).collect();
    assert_eq!(
        seen,
        Vec::from_iter(exit::ARGS_SIZE..=exit::SIGNATURE_COUNT)
    );
}
