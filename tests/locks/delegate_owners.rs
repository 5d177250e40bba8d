//! The delegate lock in whole transactions that its owner or heir has signed.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::TUNED;
use ckb_sphincs_tests::delegate::{self, RELATIVE_EPOCH, sweep};
use ckb_sphincs_tests::multisig::Multisig;
use ckb_sphincs_tests::transaction::{Spend, foreign_lock, lock_by_data, lock_by_type};
use ckb_sphincs_tests::{named_set, seeded_key, single_key, vm};
use ckb_testtool::ckb_types::core::ScriptHashType;
use ckb_testtool::ckb_types::packed::CellInput;
use ckb_testtool::ckb_types::prelude::*;
use rayon::prelude::*;

use crate::exit;

fn with_inputs_of(signed: &Spend, other: &Spend) -> Spend {
    let mut spend = signed.clone();
    spend.0.mock_info.inputs = other.0.mock_info.inputs.clone();
    let inputs = other.0.mock_info.inputs.iter().map(|it| it.input.clone());
    let tx = spend.0.tx.as_advanced_builder();
    spend.0.tx = tx.set_inputs(inputs.collect()).build().data();
    spend
}

/// `signed` is a sweep of two addresses, and `larger` one of three.
#[track_caller]
fn assert_signature_decides(signed: &Spend, larger: &Spend) {
    assert!(vm::verify(signed).is_ok());
    assert_eq!(vm::verify(&signed.redirected()), Err(exit::SIGNATURE));
    let padded = with_inputs_of(signed, larger);
    assert_eq!(vm::verify(&padded), Err(exit::SIGNATURE));
    let unsigned = signed.edit_witnesses(Vec::clear);
    assert_eq!(vm::verify(&unsigned), Err(exit::WITNESS_MISSING));
}

#[test]
fn the_single_key_lock_of_every_set_is_an_owner() {
    Vec::from_iter(ParamSet::all())
        .into_par_iter()
        .for_each(|set| {
            let key = seeded_key(set, 0);
            let owner = lock_by_type(&single_key::args(&key));
            let signed = single_key::sign(&sweep(&owner, 2), 0, &key);
            assert_signature_decides(&signed.with_code(&TUNED.lock(set)), &sweep(&owner, 3));
        });
}

#[test]
fn a_multisig_is_an_owner_only_with_its_threshold() {
    let sets = ["sha2-128f", "shake-128f", "sha2-192f"];
    let sets = sets.map(|it| named_set(&format!("slh-dsa-{it}")));
    for (multisig, signers) in [
        (Multisig::new(1, 1, &sets[..1]), &[0][..]),
        (Multisig::new(0, 2, &sets), &[1, 2]),
    ] {
        let owner = lock_by_type(&multisig.args());
        let unsigned = sweep(&owner, 2).with_code(&TUNED.all_in_one());
        assert_signature_decides(&multisig.sign(&unsigned, 0, signers), &sweep(&owner, 3));
        assert!(vm::verify(&multisig.sign(&unsigned, 0, &signers[1..])).is_err());
    }
}

#[test]
fn an_heirs_signature_covers_the_since_and_a_strangers_opens_nothing() {
    let code = delegate::code();
    let [heir, stranger] = [0, 1].map(|seed| seeded_key(ParamSet::DEFAULT, seed));
    let lock_of = |key| lock_by_type(&single_key::args(key));
    let args = delegate::args(&foreign_lock(), 0, Some((&lock_of(&heir), 6)), None);
    let vault = lock_by_data(&code, ScriptHashType::Data1, &args);
    let claim = |key, epochs: u64| {
        let mut spend = Spend::new(0, &[lock_of(key), vault.clone()]).with_dep(&code);
        let input = &mut spend.0.mock_info.inputs[1].input;
        *input = CellInput::new(input.previous_output(), RELATIVE_EPOCH | epochs);
        let spend = with_inputs_of(&spend, &spend).with_code(&TUNED.lock(ParamSet::DEFAULT));
        single_key::sign(&spend, 0, key)
    };
    assert!(vm::verify(&claim(&heir, 6)).is_ok());
    assert_eq!(vm::verify(&claim(&heir, 5)), Err(exit::HEIR_EARLY));
    assert_eq!(vm::verify(&claim(&stranger, 6)), Err(exit::NO_OWNER));
    let put_off = with_inputs_of(&claim(&heir, 6), &claim(&heir, 7));
    assert_eq!(vm::verify(&put_off), Err(exit::SIGNATURE));
}

#[test]
fn the_binary_and_each_address_of_a_sweep_are_within_their_limits() {
    assert!(delegate::code().len() <= 4000);
    let [(base_bytes, base_cycles), (bytes, cycles)] = [0, 1000].map(|addresses| {
        let spend = sweep(&foreign_lock(), addresses);
        (spend.size(), vm::verify(&spend).unwrap())
    });
    assert!(bytes - base_bytes <= 50 * 1000, "{bytes}");
    assert!(cycles - base_cycles <= 3000 * 1000, "{cycles}");
}
