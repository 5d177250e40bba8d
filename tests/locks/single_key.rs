//! What is particular to the single-key lock, on the default set.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{BACKENDS, TUNED};
use ckb_sphincs_tests::transaction::{Spend, lock_by_type};
use ckb_sphincs_tests::vm::Failure;
use ckb_sphincs_tests::{named_set, seeded_key, single_key, vm};

use crate::{FIELD_START, exit};

const SET: ParamSet = ParamSet::DEFAULT;

#[test]
fn each_group_needs_its_own_signature() {
    let keys = [0, 1, 2].map(|seed| seeded_key(SET, seed));
    let locks = [0, 1, 0, 2, 1].map(|owner| lock_by_type(&single_key::args(&keys[owner])));
    let mut signed = Spend::new(0, &locks);
    for (key, first) in keys.iter().zip([0, 1, 3]) {
        signed = single_key::sign(&signed, first, key);
    }
    for build in BACKENDS {
        let spend = signed.with_code(&build.lock(SET));
        assert!(vm::verify(&spend).is_ok());
        for first in [0, 1, 3] {
            let forged = spend.edit_witnesses(|witnesses| witnesses[first][1000] ^= 1);
            assert_eq!(vm::verify(&forged), Err(exit::SIGNATURE));
        }
        let swapped = spend.edit_witnesses(|witnesses| witnesses.swap(0, 1));
        assert_eq!(vm::verify(&swapped), Err(exit::KEY_MISMATCH));
    }
}

#[test]
fn rejects_a_change_anywhere_in_the_field() {
    let spend = single_key::two_in_two_out(SET, 0).with_code(&TUNED.lock(SET));
    let key_size = SET.public_key_len();
    let run = |index: usize| {
        vm::verify(&spend.edit_witnesses(|witnesses| witnesses[0][FIELD_START + index] ^= 1))
    };
    for index in 0..key_size {
        assert_eq!(run(index), Err(exit::KEY_MISMATCH), "{index}");
    }
    // A prime stride lands on every part of the signature, and on every byte of a node.
    for index in (key_size..key_size + SET.signature_len()).step_by(211) {
        assert_eq!(run(index), Err(exit::SIGNATURE), "{index}");
    }
}

#[test]
fn rejects_the_signature_of_another_set_of_the_same_size() {
    for other in ["sphincs-shake-128f-robust", "slh-dsa-shake-128f"] {
        let spend = single_key::two_in_two_out(named_set(other), 0);
        let outcome = vm::verify(&spend.with_code(&TUNED.lock(SET)));
        assert_eq!(outcome, Err(exit::SIGNATURE), "{other}");
    }
}

#[test]
fn checks_the_key_before_it_reads_the_rest() {
    // Four syscalls load args and the lock field. The fifth would start on the message.
    let spend = single_key::two_in_two_out(SET, 0)
        .with_code(&TUNED.lock(SET))
        .edit_witnesses(|witnesses| witnesses[0][FIELD_START] ^= 1);
    assert_eq!(
        vm::lock_runner(&spend, 0, Some(Failure::At(3)))(),
        Err(exit::SYSCALL)
    );
    assert_eq!(
        vm::lock_runner(&spend, 0, Some(Failure::At(4)))(),
        Err(exit::KEY_MISMATCH)
    );
}

#[test]
fn cost_grows_linearly() {
    let overhead = |inputs, size| single_key::cost_of_shape(inputs, size).overhead() as f64;
    let base = overhead(1, 0);
    let by_inputs = (overhead(1001, 0) - base) / (overhead(101, 0) - base);
    let by_bytes = (overhead(1, 400_000) - base) / (overhead(1, 40_000) - base);
    for growth in [by_inputs, by_bytes] {
        assert!((8.5..10.5).contains(&growth), "{by_inputs} {by_bytes}");
    }
}
