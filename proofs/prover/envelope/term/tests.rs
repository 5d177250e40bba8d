//! Terms, and the solver's view of them, against ckb-vm's arithmetic on plain numbers.

use ckb_vm::Register;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Cond, Origin, Rewriter, Term};
use crate::envelope::path::{Path, start_solver};

const MAXIMA: [u64; 6] = [1, 255, 255, 255, u32::MAX as u64, u64::MAX];
const CONSTANTS: [u64; 8] = [0, 1, 3, 256, 0xff00, 1 << 62, !15, u64::MAX];

fn apply<R: Register>(operation: u64, x: R, y: R, amount: u64) -> R {
    let amount = R::from_u64(amount);
    match operation {
        0 => x.overflowing_add(&y),
        1 => x.overflowing_sub(&y),
        2 => x & y,
        3 => x | y,
        4 => x ^ y,
        5 => x << amount,
        6 => x >> amount,
        7 => x.signed_shr(&amount),
        8 => x.zero_extend(&amount.overflowing_add(&R::one())),
        9 => x.sign_extend(&amount.overflowing_add(&R::one())),
        10 => x.lt(&y).cond(&x, &y),
        11 => x.ge(&y).cond(&x, &y),
        12 => x.lt_s(&y),
        13 => x.ne(&y),
        14 => !x,
        _ => x.overflowing_mul(&y),
    }
}

/// Terms beside their values. The variables come first.
fn program(seed: u64) -> Vec<(Term, u64)> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut value = |max: u64| [0, max, rng.next_u64() & max][rng.next_u32() as usize % 3];
    let mut all = MAXIMA
        .map(|max| (Term::variable(Origin::Given, max), value(max)))
        .to_vec();
    all.extend(CONSTANTS.map(|it| (Term::from(it), it)));
    for _ in 0..16 {
        let [x, y] =
            [8, all.len()].map(|recent| all[all.len() - 1 - rng.next_u32() as usize % recent]);
        let operation = rng.next_u64() % 16;
        let amount = [rng.next_u64() % 64, 7, 8, 31, 32][rng.next_u32() as usize % 5];
        let term = apply(operation, y.0, x.0, amount);
        if term.variables(Origin::Junk).is_empty() {
            all.push((term, apply(operation, y.1, x.1, amount)));
        }
    }
    all
}

#[test]
fn terms_have_their_values_and_keep_their_ranges() {
    for seed in 0..5000 {
        let all = program(seed);
        let values = all[..MAXIMA.len()].iter().map(|it| (it.0, it.1.into()));
        let mut rewriter = Rewriter::substituting(values);
        for (term, value) in all {
            assert_eq!(rewriter.term(term).known(), Some(value), "seed {seed}");
            assert!((term.least()..=term.most()).contains(&value), "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs z3: make prove-sample"]
fn the_solver_never_rules_out_a_true_value() {
    start_solver().unwrap();
    for seed in 0..100 {
        let all = program(seed);
        let values = Vec::from_iter(all.iter().map(|&(term, value)| term.is(value)));
        let path = Path::default().and(Cond::all(values[..MAXIMA.len()].to_vec()));
        assert!(!path.proves(!Cond::all(values)), "seed {seed}");
        assert!(path.proves((all[1].0 + 1).is(all[1].1 + 1)), "seed {seed}");
    }
}
