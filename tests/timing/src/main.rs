//! One check of the signer on one choice of kernels. `mk/check-timing.sh` runs them all.
//!
//! ```text
//! timing taint|statistics|residue KERNELS [--plant=LEAK] [--without=WIPE] SET...
//! ```
//!
//! A SET is the name of a real set, or a part of the names of reduced ones.

mod kernels;
mod leaks;
mod memcheck;
mod residue;
mod sets;
#[cfg(feature = "host")]
mod statistics;
mod taint;
mod uses;

use std::process::ExitCode;

use self::{kernels::Choice, leaks::Leak};

/// The exit code for kernels that this CPU lacks.
const SKIPPED: u8 = 77;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [check, kernels, rest @ ..] = &arguments[..] else {
        panic!("name a check, kernels and sets");
    };
    let (mut leak, mut sets) = (None, Vec::new());
    for argument in rest {
        match argument.split_once('=') {
            Some(("--plant", name)) => leak = Some(Leak::named(name)),
            Some(("--without", wipe)) => residue::sabotage::disable(wipe),
            _ => sets.extend(sets::matching(argument)),
        }
    }

    let choice = Choice::named(kernels);
    if !choice.is_present {
        return SKIPPED.into();
    }
    choice.select();
    sets.retain(|set| choice.families.contains(&set.hash_family()));
    assert!(!sets.is_empty(), "none of those sets runs on {kernels}");
    #[cfg(feature = "host")]
    start_threads();

    let mut code = ExitCode::SUCCESS;
    for (seed, &set) in (0..).zip(&sets) {
        let faults = match check.as_str() {
            "taint" => taint::check(set, leak),
            #[cfg(feature = "host")]
            "statistics" => statistics::check(set, leak),
            "residue" => residue::check(set, seed),
            _ => panic!("no check is called {check}"),
        };
        for fault in faults {
            println!("FAILED {set}, {fault}");
            code = ExitCode::FAILURE;
        }
    }
    println!("{} sets{}", sets.len(), names_of_kernels(&sets));
    code
}

/// As many threads on any machine, so that the work is always shared in the same way.
#[cfg(feature = "host")]
fn start_threads() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2);
    pool.build_global().unwrap();
}

/// What the signer says that it ran on.
#[cfg(feature = "host")]
fn names_of_kernels(sets: &[ckb_sphincs_signer::ParamSet]) -> String {
    let names = sets.iter().copied();
    let names = names.map(ckb_sphincs_signer::bench::kernel_names);
    let names = Vec::from_iter(std::collections::BTreeSet::from_iter(names));
    format!(" on {}", names.join("; "))
}

#[cfg(not(feature = "host"))]
fn names_of_kernels(_: &[ckb_sphincs_signer::ParamSet]) -> &str {
    ""
}
