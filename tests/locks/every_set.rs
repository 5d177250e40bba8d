//! One transaction for each of the 50 sets, on both back ends.

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{BACKENDS, TUNED};
use ckb_sphincs_tests::{CYCLE_BUDGET, single_key, vm};

use crate::exit;

#[test]
fn accepts_a_good_spend_cheaply_and_rejects_tampered_ones() {
    for set in ParamSet::all() {
        let good = single_key::two_in_two_out(set, 1);
        let last_bit = good.edit_witnesses(|witnesses| *witnesses[0].last_mut().unwrap() ^= 0x80);

        let [tuned, reference] = BACKENDS.map(|build| {
            let code = build.lock(set);
            for tampered in [&good.redirected(), &last_bit] {
                let outcome = vm::verify(&tampered.with_code(&code));
                assert_eq!(outcome, Err(exit::SIGNATURE), "{set} {build:?}");
            }
            vm::verify(&good.with_code(&code)).unwrap_or_else(|code| panic!("{set}: exit {code}"))
        });
        assert!(tuned < CYCLE_BUDGET, "{set}: {tuned}");
        assert!(tuned * 24 <= reference * 10, "{set}: {tuned}, {reference}");
    }
}

/// The limits hold for the pinned compiler. With another, `make test` leaves this test out.
#[test]
fn binaries_are_within_their_size_limits() {
    assert!(TUNED.lock(ParamSet::DEFAULT).len() <= 40_000);
    assert!(TUNED.all_in_one().len() <= 110_000);
    for set in ParamSet::all() {
        assert!(TUNED.lock(set).len() <= 72_000, "{set}");
    }
}
