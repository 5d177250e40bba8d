//! The differential runs that take too long for `make test`.

use std::sync::atomic::{AtomicUsize, Ordering};

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::cases::Case;
use ckb_sphincs_tests::differential::{agreed_exit_code, run_batch, tally};
use ckb_sphincs_tests::model::Lock;
use ckb_sphincs_tests::{exit, seeded_rng, single_key};
use clap::Parser;
use rand::Rng;
use rayon::prelude::*;

const BATCH_SIZE: usize = 50;

#[derive(Parser)]
enum Command {
    /// Seeded and damaged transactions on both back ends of every lock.
    Seeded { transactions: usize, seed: u32 },
    /// Changes each byte of the field in turn, on both back ends of the default and the limited-use
    /// locks.
    EveryByte { seed: u32 },
}

fn main() {
    let tally = match Command::parse() {
        Command::Seeded { transactions, seed } => tally(seeded(transactions, seed)),
        Command::EveryByte { seed } => {
            let sets = ParamSet::limited_use().chain([ParamSet::DEFAULT]);
            tally(sets.flat_map(|set| every_byte(set, seed)))
        }
    };
    for (code, count) in &tally {
        println!("exit code {code:2}: {count}");
    }
    let total: u64 = tally.values().sum();
    println!("tuned, ref and the model agree on {total} transactions");
}

/// Runs `step` for each index on every core, and reports each tenth of the way.
fn in_parallel(steps: usize, step: impl Fn(usize) -> Vec<i8> + Sync) -> Vec<i8> {
    let done = AtomicUsize::new(0);
    let codes = (0..steps).into_par_iter().flat_map_iter(|index| {
        let codes = step(index);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(steps.div_ceil(10)) {
            eprintln!("{}%", 100 * done / steps);
        }
        codes
    });
    codes.collect()
}

/// The locks take turns. The all-in-one lock, which parses more, has two.
fn seeded(transactions: usize, seed: u32) -> Vec<i8> {
    let locks: Vec<Lock> = Lock::all().chain([Lock::AllInOne]).collect();
    in_parallel(transactions.div_ceil(BATCH_SIZE), |index| {
        let size = BATCH_SIZE.min(transactions - index * BATCH_SIZE);
        let seed = u64::from(seed) << 32 | index as u64;
        run_batch(locks[index % locks.len()], seed, size)
    })
}

fn every_byte(set: ParamSet, seed: u32) -> Vec<i8> {
    let signed = Case {
        lock: Lock::SingleKey(set),
        spend: single_key::two_in_two_out(set, seed.into()),
        first: 0,
    };
    assert_eq!(agreed_exit_code(&signed, "the unchanged field"), 0);
    in_parallel(signed.spend.lock_field(0).len(), |index| {
        let difference = seeded_rng(index as u64).random_range(1..=u8::MAX);
        let changed = signed.edit_field(|field| field[index] ^= difference);
        let code = agreed_exit_code(&changed, &format!("{set}, byte {index}"));
        let in_key = index < set.public_key_len();
        let expected = if in_key {
            exit::KEY_MISMATCH
        } else {
            exit::SIGNATURE
        };
        assert_eq!(code, expected, "{set}, byte {index}");
        vec![code]
    })
}
