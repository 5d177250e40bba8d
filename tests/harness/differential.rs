//! Both back ends in CKB-VM, against each other and against the model.

use std::collections::BTreeMap;

use crate::artifacts::BACKENDS;
use crate::cases::Case;
use crate::model::{self, Lock};
use crate::{seeded_rng, vm};

/// How many transactions ended with each exit code.
pub type Tally = BTreeMap<i8, u64>;

/// The exit code that all three give. Panics if they differ.
pub fn agreed_exit_code(case: &Case, name: &str) -> i8 {
    let expected = model::exit_code(case.lock, &case.spend, case.first);
    for build in BACKENDS {
        let spend = case.spend.with_code(&build.lock(case.lock));
        let code = vm::lock_runner(&spend, case.first, None)()
            .err()
            .unwrap_or(0);
        assert_eq!(code, expected, "{build:?} and the model differ on {name}");
    }
    expected
}

/// A signed transaction, a tampered copy, and misshapen copies up to `size` in all.
///
/// Only an accepted signature shows that the kernels computed the right thing, since any wrong
/// result is refused alike. So the costly runs are shared evenly between good and bad signatures.
pub fn run_batch(lock: Lock, seed: u64, size: usize) -> Vec<i8> {
    let mut rng = seeded_rng(seed);
    let signed = Case::signed(lock, &mut rng);
    let run = |index: usize| {
        let case = match index {
            0 => signed.clone(),
            1 => signed.tampered(&mut rng),
            _ => signed.misshapen(&mut rng),
        };
        agreed_exit_code(&case, &format!("{lock}, seed {seed}, transaction {index}"))
    };
    let codes: Vec<i8> = (0..size).map(run).collect();
    assert_eq!(codes[0], 0, "{lock}, seed {seed}: a good spend is refused");
    codes
}

pub fn tally(codes: impl IntoIterator<Item = i8>) -> Tally {
    let mut tally = Tally::new();
    for code in codes {
        *tally.entry(code).or_default() += 1;
    }
    tally
}
