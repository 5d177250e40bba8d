//! What is particular to the all-in-one lock.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{BACKENDS, TUNED};
use ckb_sphincs_tests::multisig::{Multisig, set_id};
use ckb_sphincs_tests::transaction::{Spend, foreign_lock, lock_by_data, lock_by_type};
use ckb_sphincs_tests::vm::Failure;
use ckb_sphincs_tests::{CYCLE_BUDGET, named_set, seeded_bytes, vm};
use ckb_testtool::ckb_types::core::ScriptHashType;
use ckb_testtool::ckb_types::prelude::*;

use crate::{FIELD_START, exit};

const FIRST_KEY: usize = FIELD_START + 4;

fn quick() -> ParamSet {
    named_set("slh-dsa-sha2-128f")
}

#[track_caller]
fn expect(spend: &Spend, code: i8, case: impl std::fmt::Debug) {
    for build in BACKENDS {
        let outcome = vm::verify(&spend.with_code(&build.all_in_one()));
        assert_eq!(outcome.err().unwrap_or(0), code, "{build:?}: {case:?}");
    }
}

#[test]
fn verifies_each_of_the_twelve_sets() {
    for set in ParamSet::all().filter(|set| set.is_fips205()) {
        let spend = Multisig::new(1, 1, &[set]).two_in_two_out(&[0]);
        expect(&spend, 0, set);
        expect(&spend.redirected(), exit::SIGNATURE, set);
    }
}

#[test]
fn takes_exactly_the_right_choices_of_signers() {
    for required in 0..=2 {
        let multisig = Multisig::new(required, 2, &[quick(); 3]);
        for choice in 0..8 {
            let signers: Vec<usize> = (0..3).filter(|key| choice >> key & 1 == 1).collect();
            let code = if !(0..required).all(|key| signers.contains(&key.into())) {
                exit::REQUIRED_KEY
            } else if signers.len() != 2 {
                exit::SIGNATURE_COUNT
            } else {
                0
            };
            expect(
                &multisig.two_in_two_out(&signers),
                code,
                (required, signers),
            );
        }
    }
}

#[test]
fn checks_every_signature_against_its_own_key() {
    let spend = Multisig::new(0, 3, &[quick(); 3]).two_in_two_out(&[0, 1, 2]);
    let size = quick().signature_len();
    let start = |key: usize| FIRST_KEY + (key + 1) * (1 + quick().public_key_len()) + key * size;
    for key in 0..3 {
        let changed = spend.edit_witnesses(|witnesses| witnesses[0][start(key) + size - 1] ^= 1);
        expect(&changed, exit::SIGNATURE, key);
        let other = start((key + 1) % 3);
        let copied =
            spend.edit_witnesses(|all| all[0].copy_within(other..other + size, start(key)));
        expect(&copied, exit::SIGNATURE, key);
    }
}

#[test]
fn refuses_a_bad_header_even_if_args_commit_to_it() {
    for header in [
        [0x00, 0, 1, 2],
        [0x81, 0, 1, 2],
        [0x80, 0, 0, 2],
        [0x80, 0, 0, 0],
        [0x80, 0, 3, 2],
        [0x80, 2, 1, 2],
    ] {
        let mut multisig = Multisig::new(0, 1, &[quick(); 2]);
        multisig.header = header;
        let signers: Vec<usize> = (0..header[2].into()).collect();
        expect(&multisig.two_in_two_out(&signers), exit::HEADER, header);
    }
}

#[test]
fn args_commit_to_the_whole_configuration() {
    let spend = Multisig::new(0, 1, &[quick(); 2]).two_in_two_out(&[0]);
    let last = spend.witnesses()[0].len() - 1;
    let set = |index: usize, byte: u8| spend.edit_witnesses(|all| all[0][index] = byte);

    expect(&set(FIELD_START + 1, 1), exit::KEY_MISMATCH, "R");
    expect(&set(FIELD_START + 2, 2), exit::KEY_MISMATCH, "M");
    expect(&set(FIELD_START + 3, 1), exit::FIELD_SIZE, "N is lower");
    expect(&set(FIELD_START + 3, 3), exit::FIELD_SIZE, "N is higher");
    let shake = set_id(named_set("slh-dsa-shake-128f"));
    expect(&set(FIRST_KEY, shake << 1 | 1), exit::KEY_MISMATCH, "set");
    for index in [FIRST_KEY + 1, last] {
        let changed = spend.edit_witnesses(|witnesses| witnesses[0][index] ^= 1);
        expect(&changed, exit::KEY_MISMATCH, index);
    }
    for id in [0, 47, 60, 127] {
        expect(&set(FIRST_KEY, id << 1 | 1), exit::UNKNOWN_SET, id);
    }
}

#[test]
fn a_signature_that_is_cut_short_is_not_read_as_the_next_key() {
    let spend = Multisig::new(0, 1, &[quick(); 2]).two_in_two_out(&[0]);
    let mut field = spend.lock_field(0);
    field.truncate(4 + 1 + quick().public_key_len());
    // As the flags of a key, this would be an unknown set.
    field.push(0);
    expect(&spend.with_lock_field(0, &field), exit::FIELD_SIZE, ());
}

#[test]
fn mixed_sets_work_under_vm_1() {
    let sets = [
        "slh-dsa-sha2-192f",
        "slh-dsa-shake-128f",
        "slh-dsa-sha2-128f",
    ]
    .map(named_set);
    let multisig = Multisig::new(0, 3, &sets);
    let code = TUNED.all_in_one();
    let lock = lock_by_data(&code, ScriptHashType::Data1, &multisig.args());
    let spend = multisig.sign(&Spend::new(0, &[lock]), 0, &[0, 1, 2]);
    assert!(vm::verify(&spend.with_code(&code)).is_ok());
}

#[test]
fn takes_255_keys_and_400_kb_of_signatures() {
    let signers: Vec<usize> = (231..255).collect();
    let spend = Multisig::new(0, 24, &[quick(); 255]).two_in_two_out(&signers);
    assert!(spend.witnesses()[0].len() > 400_000);
    expect(&spend, 0, "as signed");
    let changed = spend.edit_witnesses(|witnesses| *witnesses[0].last_mut().unwrap() ^= 1);
    expect(&changed, exit::SIGNATURE, "the last byte changed");
}

#[test]
fn two_of_three_of_the_costliest_sets_fit_the_budget() {
    for name in ["slh-dsa-shake-192f", "slh-dsa-shake-256f"] {
        let spend = Multisig::new(0, 2, &[named_set(name); 3]).two_in_two_out(&[0, 2]);
        let cycles = vm::verify(&spend.with_code(&TUNED.all_in_one())).unwrap();
        assert!(cycles < CYCLE_BUDGET, "{name}: {cycles}");
    }
}

#[test]
fn covers_every_input_cell() {
    let multisig = Multisig::new(1, 1, &[quick()]);
    for size in [1, 32_767, 32_768, 32_769, 200_000] {
        let mut spend = Spend::new(0, &[foreign_lock(), lock_by_type(&multisig.args())]);
        let foreign = &mut spend.0.mock_info.inputs[0];
        let long_lock = foreign_lock().as_builder().args(seeded_bytes(1, size));
        foreign.output = foreign
            .output
            .clone()
            .as_builder()
            .lock(long_lock.build())
            .build();
        foreign.data = seeded_bytes(0, size).into();
        let spend = multisig.sign(&spend, 1, &[0]);
        expect(&spend, 0, size);

        let mut other_data = spend.clone();
        let mut data = seeded_bytes(0, size);
        data[size - 1] ^= 1;
        other_data.0.mock_info.inputs[0].data = data.into();
        expect(&other_data, exit::SIGNATURE, size);

        let mut other_capacity = spend.clone();
        let output = &mut other_capacity.0.mock_info.inputs[1].output;
        *output = output.clone().as_builder().capacity(1u64).build();
        expect(&other_capacity, exit::SIGNATURE, size);
    }
}

#[test]
fn covers_no_cell_without_its_data() {
    let spend = Multisig::new(1, 1, &[quick()]).two_in_two_out(&[0]);
    let spend = spend.with_code(&TUNED.all_in_one());
    // Six syscalls read args and the witness, and two the hash and the first cell.
    let run = |at| vm::lock_runner(&spend, 0, Some(Failure::OutOfBoundAt(at)))();
    assert_eq!(run(7), Err(exit::SIGNATURE), "as if there were no inputs");
    assert_eq!(run(8), Err(exit::SYSCALL));
}
