//! For the kernels that valgrind cannot run: a fixed secret takes as long as random ones.
//!
//! This is the method of dudect. A coin picks the class of each measurement, so whatever else the
//! machine does falls on both classes alike, and only widens the spread that Welch's t divides by.

use std::arch::x86_64::{_mm_lfence, _mm_mfence, _rdtsc};

use ckb_sphincs_signer::{
    ParamSet,
    probe::{Call, Calls},
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::leaks::Leak;

const MEASUREMENTS: usize = 20_000;

/// With no leak, t passes this about once in 150,000 tries.
const THRESHOLD: f64 = 4.5;

/// A leak shows each time, and chance does not.
const TRIES: u64 = 3;

/// Interrupts add long times that would drown a leak. So t is also taken of the quickest
/// measurements alone: these shares of them.
const SHARES: [f64; 5] = [0.1, 0.25, 0.5, 0.9, 0.99];

/// What went wrong with `set`.
pub fn check(set: ParamSet, leak: Option<Leak>) -> Vec<String> {
    let mut faults = Vec::new();
    // A lone call may go to another kernel than a full batch does.
    let batches = [Call::Prf, Call::F, Call::H].map(|call| [(call, 1), (call, Calls::LANES)]);
    for &(call, lanes) in batches.as_flattened().iter().chain(&[(Call::PrfMsg, 1)]) {
        let mut calls = Calls::new(set, call, lanes);
        let all_high = (0..TRIES)
            .map(|seed| largest_t(&measure(&mut calls, set.n(), leak, seed)))
            .map(|t| (t > THRESHOLD).then_some(format!("{t:.0}")))
            .collect::<Option<Vec<_>>>();
        if let Some(t) = all_high {
            faults.push(format!(
                "{call:?} on {lanes} of the lanes: the time depends on the secret, t = {}",
                t.join(", ")
            ));
        }
    }
    faults
}

struct Measurement {
    ticks: u64,
    is_fixed: bool,
}

fn measure(calls: &mut Calls, n: usize, leak: Option<Leak>, seed: u64) -> Vec<Measurement> {
    // Preparing a secret must not depend on its class, so that is done long before it is used.
    const AHEAD: usize = 200;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut fixed = vec![0u8; calls.secret_len()];
    random.fill(&mut fixed[..]);
    let mut secrets = vec![0u8; AHEAD * fixed.len()];
    let mut measurements = Vec::with_capacity(MEASUREMENTS);
    for _ in 0..MEASUREMENTS / AHEAD {
        let classes: [bool; AHEAD] = random.random();
        random.fill(&mut secrets[..]);
        for (secret, is_fixed) in secrets.chunks_mut(fixed.len()).zip(classes) {
            let mask = std::hint::black_box(u8::from(is_fixed).wrapping_neg());
            for (byte, fixed) in secret.iter_mut().zip(&fixed) {
                *byte ^= (*byte ^ fixed) & mask;
            }
        }
        let mut times = [0; AHEAD];
        for (secret, ticks) in secrets.chunks(fixed.len()).zip(&mut times) {
            calls.load(secret);
            let start = now();
            calls.run();
            if let Some(leak) = leak {
                leak.run(&secret[..n]);
            }
            *ticks = now().wrapping_sub(start);
        }
        let pairs = times.into_iter().zip(classes);
        measurements.extend(pairs.map(|(ticks, is_fixed)| Measurement { ticks, is_fixed }));
    }
    measurements
}

/// The CPU's clock, once all before has finished and before anything after starts.
fn now() -> u64 {
    // SAFETY: every x86-64 CPU has these instructions.
    unsafe {
        _mm_mfence();
        _mm_lfence();
        let ticks = _rdtsc();
        _mm_lfence();
        ticks
    }
}

/// The largest |t| over [`SHARES`]. A time past the limit counts as the limit, so that a class
/// that is always the slower one does not vanish from the comparison.
fn largest_t(measurements: &[Measurement]) -> f64 {
    let mut sorted: Vec<_> = measurements.iter().map(|it| it.ticks).collect();
    sorted.sort_unstable();
    let t_of_share = |share: f64| {
        let limit = sorted[(share * sorted.len() as f64) as usize];
        let [fixed, random] = [true, false].map(|class| {
            let times = measurements.iter().filter(|it| it.is_fixed == class);
            Vec::from_iter(times.map(|it| it.ticks.min(limit) as f64))
        });
        welch_t(&fixed, &random).abs()
    };
    // `max` passes over the NaN of times that are all equal.
    SHARES.into_iter().map(t_of_share).fold(0.0, f64::max)
}

fn welch_t(first: &[f64], second: &[f64]) -> f64 {
    let [(mean, variance), (other_mean, other_variance)] = [first, second].map(|sample| {
        let count = sample.len() as f64;
        let mean = sample.iter().sum::<f64>() / count;
        let squares: f64 = sample.iter().map(|x| (x - mean).powi(2)).sum();
        (mean, squares / (count - 1.0) / count)
    });
    (mean - other_mean) / (variance + other_variance).sqrt()
}
