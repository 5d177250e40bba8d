//! What a transaction under a limited-use lock costs, for any key and signature.
//!
//! Only the number of steps in the 68 hash chains varies. No signature with the most steps can be
//! found, so the cost of one is read off the line along which all others lie.

use ckb_sphincs_signer::{HashFamily, ParamSet};

use crate::artifacts::TUNED;
use crate::{host, single_key, vm};

/// The cycles of the same 2-in-2-out transaction under CKB's default lock.
pub const SECP256K1_CYCLES: u64 = 1_617_120;

const FORS_TREES: u64 = 6;
/// The SHA-2 kernel is too long for a plain branch, so a chain with no step takes two more jumps.
const FAR_BRANCHES: u64 = 68 * 6;
const DIGITS: usize = 64;
const MAX_CHECKSUM: usize = 3 * DIGITS;

/// What the tuned lock is meant to stay under.
pub fn cycle_bound(set: ParamSet) -> u64 {
    match set.hash_family() {
        HashFamily::Sha2 => 750_000,
        _ => 1_050_000,
    }
}

/// The checksum counts the steps of the first 64 chains. Its own four digits give the rest.
fn steps_with(checksum: usize) -> u64 {
    let own: usize = (0..4).map(|digit| 3 - (checksum >> (2 * digit) & 3)).sum();
    (checksum + own) as u64
}

/// For each checksum, its steps and the share of all signatures that have it.
fn distribution() -> impl Iterator<Item = (u64, f64)> {
    let mut shares = vec![0.0; MAX_CHECKSUM + 1];
    shares[0] = 1.0;
    for _ in 0..DIGITS {
        let with_one_more = |sum: usize| shares[sum.saturating_sub(3)..=sum].iter().sum::<f64>();
        shares = (0..=MAX_CHECKSUM)
            .map(|sum| with_one_more(sum) / 4.0)
            .collect();
    }
    (0..).map(steps_with).zip(shares)
}

/// One accepted 2-in-2-out transaction on the tuned back end.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub steps: u64,
    pub cycles: u64,
}

impl Sample {
    pub fn seeded(set: ParamSet, seed: u64) -> Self {
        let spend = single_key::two_in_two_out(set, seed);
        let [key, message, signature] = single_key::signed_parts(&spend, set);
        let upstream = host::verify(set, &key, &message, &signature);
        assert!(upstream.accepted, "{set}, seed {seed}");
        Self {
            steps: upstream.thash_calls[0] - FORS_TREES,
            cycles: vm::verify(&spend.with_code(&TUNED.lock(set))).expect("accepted"),
        }
    }
}

/// Cycles as a function of steps.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct CostLine {
    pub fixed: u64,
    pub per_step: u64,
}

impl CostLine {
    /// The line just above the samples. Panics if one is more than `FAR_BRANCHES` below it.
    pub fn through(samples: &[Sample]) -> Self {
        let mut samples = samples.to_vec();
        samples.sort_by_key(|sample| sample.steps);
        let (least, most) = (samples[0], samples[samples.len() - 1]);
        let per_step = (most.cycles - least.cycles).div_ceil(most.steps - least.steps);
        let rest = |sample: &Sample| sample.cycles - sample.steps * per_step;
        let fixed = samples.iter().map(rest).max().expect("a sample");
        for sample in &samples {
            assert!(fixed - rest(sample) <= FAR_BRANCHES, "{sample:?}");
        }
        Self { fixed, per_step }
    }

    fn at(self, steps: u64) -> u64 {
        self.fixed + steps * self.per_step
    }

    pub fn worst_case(self) -> u64 {
        let costs = distribution().map(|(steps, _)| self.at(steps));
        costs.max().expect("a checksum")
    }

    /// The share of all signatures that take more than `cycles`.
    pub fn share_above(self, cycles: u64) -> f64 {
        let above = distribution().filter(|&(steps, _)| self.at(steps) > cycles);
        above.map(|(_, share)| share).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_digest_of_all_zeros_has_the_most_steps() {
        let steps = CostLine {
            fixed: 0,
            per_step: 1,
        };
        assert_eq!(steps.worst_case(), 64 * 3 + 9);
        assert_eq!(steps.share_above(200), 0.5f64.powi(128));
        assert!((steps.share_above(11) - 1.0).abs() < 1e-12);
    }
}
