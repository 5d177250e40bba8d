//! What is particular to the locks of the limited-use sets. All signatures are of full size.
//!
//! `tests/c/host/limited-use-test.c` checks the addresses against FIPS 205, with no signer.

use ckb_sphincs_signer::{HashFamily, ParamSet};
use ckb_sphincs_tests::artifacts::{BACKENDS, TUNED};
use ckb_sphincs_tests::limited_use::{CostLine, SECP256K1_CYCLES, Sample, cycle_bound};
use ckb_sphincs_tests::{host, named_set, seeded_bytes, seeded_key, single_key, vm};

use crate::{FIELD_START, exit};

/// The limits hold for the pinned compiler. With another, `make test` leaves this test out.
#[test]
fn costs_are_within_their_cycle_limits() {
    for set in ParamSet::limited_use() {
        let samples = Vec::from_iter((0..12).map(|seed| Sample::seeded(set, seed)));
        let bound = cycle_bound(set);
        assert!(samples.iter().all(|it| it.cycles <= bound), "{samples:?}");

        let line = CostLine::through(&samples);
        assert!(line.worst_case() < SECP256K1_CYCLES, "{set}: {line:?}");
        let rarely = match set.hash_family() {
            HashFamily::Sha2 => 2e-12,
            _ => 2e-4,
        };
        assert!(line.share_above(bound) < rarely, "{set}: {line:?}");
    }
}

#[test]
fn rejects_a_change_in_any_node_of_the_signature() {
    for set in ParamSet::limited_use() {
        let spend = single_key::two_in_two_out(set, 0).with_code(&TUNED.lock(set));
        assert!(vm::verify(&spend).is_ok());
        let start = FIELD_START + set.public_key_len();
        for node in 0..set.signature_len() / 16 {
            // Each of a node's 128 bits has its turn.
            let (byte, bit) = (start + 16 * node + node % 16, node / 16 % 8);
            let changed = spend.edit_witnesses(|witnesses| witnesses[0][byte] ^= 1 << bit);
            assert_eq!(vm::verify(&changed), Err(exit::SIGNATURE), "{set} {node}");
        }
    }
}

#[test]
fn rejects_the_signature_of_another_set() {
    let [sha2, shake] = ["slh-dsa-sha2-128-24", "slh-dsa-shake-128-24"].map(named_set);
    for (signer, lock, code) in [
        (sha2, shake, exit::SIGNATURE),
        (shake, sha2, exit::SIGNATURE),
        (named_set("slh-dsa-sha2-128f"), sha2, exit::FIELD_SIZE),
        (shake, named_set("slh-dsa-shake-128s"), exit::FIELD_SIZE),
    ] {
        let spend = single_key::two_in_two_out(signer, 0);
        for build in BACKENDS {
            let outcome = vm::verify(&spend.with_code(&build.lock(lock)));
            assert_eq!(outcome, Err(code), "{signer} under {lock}");
        }
    }
}

#[test]
fn the_thin_layer_passes_its_test_under_the_sanitizers() {
    for set in ParamSet::limited_use() {
        let (key, message) = (seeded_key(set, 0), seeded_bytes(1, 32));
        let signature = key.sign_deterministic(&message).unwrap();
        let input = [&message, key.public_key().as_bytes(), &signature].concat();
        host::run(set, "layer-test", &[], &input);
    }
}
