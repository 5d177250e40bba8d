//! Compares cycles and sizes with the committed baseline.

use std::collections::{BTreeMap, BTreeSet};

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::{Build, TUNED};
use ckb_sphincs_tests::delegate::{ABSOLUTE_TIME, Case, Input, Party, RELATIVE_EPOCH};
use ckb_sphincs_tests::single_key::two_in_two_out;
use ckb_sphincs_tests::transaction::Spend;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::measure::{SEED, cycles, multisig_cases};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    cycles: u64,
    bytes: u64,
}

pub type Baseline = BTreeMap<String, Entry>;

fn entry(spend: &Spend, build: Build, lock: &str) -> Entry {
    Entry {
        cycles: cycles(spend, build, lock),
        bytes: build.lock(lock).len() as u64,
    }
}

fn set_entry(build: Build, set: ParamSet) -> (String, Entry) {
    let spend = two_in_two_out(set, SEED);
    (set.name(), entry(&spend, build, &set.name()))
}

/// The delegate lock alone, on each of its paths.
fn delegate_entries(build: Build) -> [(String, Entry); 3] {
    let code = build.lock("delegate");
    let paths = [
        ("owner", None, None, Party::Owner, 0),
        ("heir", Some(6), None, Party::Heir, RELATIVE_EPOCH | 6),
        ("date", None, Some(6), Party::Owner, ABSOLUTE_TIME | 6),
    ];
    paths.map(|(path, delay, date, spender, since)| {
        let inputs = [Input::of(spender, 0), Input::of(Party::Group, since)];
        let outcome = Case::new(delay, date, &inputs).run(&code, None);
        let entry = Entry {
            cycles: outcome.expect("accepted"),
            bytes: code.len() as u64,
        };
        (format!("delegate {path}"), entry)
    })
}

fn all_entries(build: Build) -> Baseline {
    let multisig = multisig_cases().into_iter().map(|(case, spend)| {
        let entry = entry(&spend, build, "all-in-one");
        (format!("all-in-one {case}"), entry)
    });
    let sets = ParamSet::all().map(|set| set_entry(build, set));
    sets.chain(multisig)
        .chain(delegate_entries(build))
        .collect()
}

pub fn current() -> Baseline {
    all_entries(TUNED)
}

/// A line for each figure that rose, and for each case that only one side has.
fn regressions(baseline: &Baseline, now: &Baseline) -> Vec<String> {
    let mut lines = Vec::new();
    for name in baseline.keys().chain(now.keys()).collect::<BTreeSet<_>>() {
        let (Some(old), Some(new)) = (baseline.get(name), now.get(name)) else {
            lines.push(format!("{name}: not in both the baseline and this build"));
            continue;
        };
        for (unit, old, new) in [
            ("cycles", old.cycles, new.cycles),
            ("bytes", old.bytes, new.bytes),
        ] {
            if new > old {
                let rise = new - old;
                lines.push(format!("{name}: {rise} more {unit}, from {old} to {new}"));
            }
        }
    }
    lines
}

pub fn check(mut baseline: Baseline, build: Build, only: Option<ParamSet>) -> Result<()> {
    let now = match only {
        Some(set) => {
            baseline.retain(|name, _| *name == set.name());
            [set_entry(build, set)].into()
        }
        None => all_entries(build),
    };
    let lines = regressions(&baseline, &now);
    if !lines.is_empty() {
        return Err((lines.join("\n") + "\nIf this is meant, run `make update-cycles`.").into());
    }
    println!("no rise in cycles or size in {} cases", now.len());
    if now != baseline {
        println!("Some fell: `make update-cycles` keeps the gain.");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(name: &str, cycles: u64, bytes: u64) -> Baseline {
        [(name.into(), Entry { cycles, bytes })].into()
    }

    #[test]
    fn the_least_rise_is_named_and_a_fall_is_not() {
        let baseline = one("set", 100, 50);
        let against = |now| regressions(&baseline, &now);
        assert!(against(one("set", 100, 50)).is_empty());
        assert!(against(one("set", 99, 49)).is_empty());
        let slower = against(one("set", 101, 49));
        assert_eq!(slower, ["set: 1 more cycles, from 100 to 101"]);
        let larger = against(one("set", 99, 51));
        assert_eq!(larger, ["set: 1 more bytes, from 50 to 51"]);
        assert_eq!(against(one("other", 1, 1)).len(), 2);
    }
}
