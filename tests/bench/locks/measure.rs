//! The measurements. Keys and transactions are seeded, so all but the times repeat exactly.

use std::time::Instant;

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{BACKENDS, Build, TUNED};
use ckb_sphincs_tests::limited_use::{CostLine, Sample, cycle_bound};
use ckb_sphincs_tests::multisig::Multisig;
use ckb_sphincs_tests::single_key::{self, Cost, two_in_two_out};
use ckb_sphincs_tests::transaction::Spend;
use ckb_sphincs_tests::{CYCLE_BUDGET, named_set, operations, vm};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sweeps::{self, Sweep};

pub const SEED: u64 = 0;
const TIMED_RUNS: usize = 7;
const SPREAD_RUNS: u64 = 20;
const LIMITED_USE_RUNS: u64 = 1000;

#[derive(Serialize, Deserialize)]
pub struct LockFigures {
    #[serde(flatten)]
    pub cost: Cost,
    pub vm_ms: f64,
    pub bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub struct SetFigures {
    pub set: String,
    pub tuned: LockFigures,
    #[serde(rename = "ref")]
    pub reference: LockFigures,
    pub transaction_ratio: f64,
    pub verification_ratio: f64,
    pub operation_count: u64,
    pub ratio_to_operation_count: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Spread {
    pub set: String,
    pub min: u64,
    pub mean: u64,
    pub max: u64,
    pub standard_deviation: u64,
}

#[derive(Serialize, Deserialize)]
pub struct LimitedUse {
    pub figures: SetFigures,
    pub spread: Spread,
    pub line: CostLine,
    pub worst_case: u64,
    pub bound: u64,
    pub share_above_bound: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Scaling {
    pub inputs: usize,
    pub extra_witness_bytes: usize,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Serialize, Deserialize)]
pub struct MultisigFigures {
    pub case: String,
    pub tuned_cycles: u64,
    pub ref_cycles: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub sets: Vec<SetFigures>,
    pub limited_use: Vec<LimitedUse>,
    pub spread: Vec<Spread>,
    pub scaling: Vec<Scaling>,
    pub all_in_one: Vec<MultisigFigures>,
    pub all_in_one_bytes: usize,
    pub sweeps: Vec<Sweep>,
}

#[derive(Serialize, Deserialize)]
pub struct Variant {
    pub build: String,
    pub set: String,
    pub transaction_cycles: u64,
    pub bytes: usize,
}

pub fn cycles(spend: &Spend, build: Build, lock: &str) -> u64 {
    vm::verify(&spend.with_code(&build.lock(lock)))
        .unwrap_or_else(|code| panic!("{lock} in {build:?} exits with {code}"))
}

/// The fastest of a few runs, which is the one least disturbed.
fn milliseconds(spend: &Spend) -> f64 {
    let run = vm::lock_runner(spend, 0, None);
    let timed = |_| {
        let start = Instant::now();
        run().expect("accepted");
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..TIMED_RUNS).map(timed).fold(f64::INFINITY, f64::min)
}

fn set_figures(set: ParamSet) -> SetFigures {
    eprintln!("measuring {set}");
    let spend = two_in_two_out(set, SEED);
    let [tuned, reference] = BACKENDS.map(|build| LockFigures {
        cost: single_key::cost(build, &spend, set),
        vm_ms: milliseconds(&spend.with_code(&build.lock(set))),
        bytes: build.lock(set).len(),
    });
    let [key, message, signature] = single_key::signed_parts(&spend, set);
    let operation_count = operations::count(set, &key, &message, &signature);
    let ratio = |above: u64, below: u64| above as f64 / below as f64;
    let (ours, theirs) = (tuned.cost, reference.cost);
    SetFigures {
        set: set.name(),
        transaction_ratio: ratio(theirs.transaction_cycles, ours.transaction_cycles),
        verification_ratio: ratio(theirs.verification_cycles, ours.verification_cycles),
        ratio_to_operation_count: ratio(ours.verification_cycles, operation_count),
        operation_count,
        tuned,
        reference,
    }
}

fn spread(name: &str) -> Spread {
    let run = |seed| cycles(&two_in_two_out(named_set(name), seed), TUNED, name);
    spread_of(name, (0..SPREAD_RUNS).map(run).collect())
}

fn spread_of(name: &str, mut runs: Vec<u64>) -> Spread {
    runs.sort_unstable();
    let count = runs.len() as u64;
    let mean = runs.iter().sum::<u64>() / count;
    let squares: u64 = runs.iter().map(|run| run.abs_diff(mean).pow(2)).sum();
    Spread {
        set: name.into(),
        min: runs[0],
        mean,
        max: runs[runs.len() - 1],
        standard_deviation: (squares / (count - 1)).isqrt(),
    }
}

fn limited_use(set: ParamSet) -> LimitedUse {
    let figures = set_figures(set);
    let seeds = (0..LIMITED_USE_RUNS).into_par_iter();
    let samples: Vec<_> = seeds.map(|seed| Sample::seeded(set, seed)).collect();
    let (line, bound) = (CostLine::through(&samples), cycle_bound(set));
    LimitedUse {
        figures,
        spread: spread_of(&set.name(), samples.iter().map(|it| it.cycles).collect()),
        line,
        worst_case: line.worst_case(),
        bound,
        share_above_bound: line.share_above(bound),
    }
}

fn scaling() -> Vec<Scaling> {
    let by_inputs = [1, 10, 100, 1000].map(|inputs| (inputs, 0));
    let by_bytes = [1_000, 10_000, 100_000, 400_000].map(|bytes| (1, bytes));
    let shapes = by_inputs.into_iter().chain(by_bytes);
    let measured = shapes.map(|(inputs, extra_witness_bytes)| Scaling {
        inputs,
        extra_witness_bytes,
        cost: single_key::cost_of_shape(inputs, extra_witness_bytes),
    });
    measured.collect()
}

pub fn multisig_cases() -> Vec<(String, Spend)> {
    let alone = ParamSet::all().filter(|set| set.is_fips205()).map(|set| {
        let spend = Multisig::new(1, 1, &[set]).two_in_two_out(&[0]);
        (format!("1-of-1 {set}"), spend)
    });
    let pairs = ["slh-dsa-sha2-128s", "slh-dsa-shake-256f"].map(|name| {
        let spend = Multisig::new(0, 2, &[named_set(name); 3]).two_in_two_out(&[0, 2]);
        (format!("2-of-3 {name}"), spend)
    });
    alone.chain(pairs).collect()
}

pub fn report() -> Report {
    let sets: Vec<_> = ParamSet::unlimited().map(set_figures).collect();

    let mut nearest: Vec<_> = sets.iter().collect();
    nearest.sort_by_key(|row| row.tuned.cost.transaction_cycles.abs_diff(CYCLE_BUDGET));
    let mut spreads = vec![spread(&ParamSet::DEFAULT.name())];
    spreads.extend(nearest[..3].iter().map(|row| spread(&row.set)));

    let multisig = multisig_cases().into_iter().map(|(case, spend)| {
        let [tuned_cycles, ref_cycles] = BACKENDS.map(|build| cycles(&spend, build, "all-in-one"));
        MultisigFigures {
            case,
            tuned_cycles,
            ref_cycles,
        }
    });
    Report {
        sets,
        limited_use: ParamSet::limited_use().map(limited_use).collect(),
        spread: spreads,
        scaling: scaling(),
        all_in_one: multisig.collect(),
        all_in_one_bytes: TUNED.all_in_one().len(),
        sweeps: sweeps::measure(),
    }
}

pub fn variants(sets: &[ParamSet], builds: &[String]) -> Vec<Variant> {
    let mut rows = Vec::new();
    for &set in sets {
        let spend = two_in_two_out(set, SEED);
        rows.extend(builds.iter().map(|build| Variant {
            build: build.clone(),
            set: set.name(),
            transaction_cycles: cycles(&spend, Build(build), &set.name()),
            bytes: Build(build).lock(set).len(),
        }));
    }
    rows
}
