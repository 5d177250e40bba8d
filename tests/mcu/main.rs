//! The example firmware on an emulated Cortex-M0. Run it through make, from the top folder.
//!
//!   test [WORD...]   holds the builds whose sets have one of the words, or all, to the limits
//!   table PAGE       measures size against speed, and rewrites the table of that page

mod device;
mod image;
mod measure;
mod qemu;
mod secrets;
mod session;
mod table;

use std::{collections::BTreeMap, env, path::Path};

use anyhow::{Context, Result, bail, ensure};
use ckb_sphincs_signer::ParamSet;
use rayon::prelude::*;

use measure::{Build, Figures};
use table::Row;

/// For n = 16, 24 and 32. The last two must hold a piece and its chains, of up to 4.5 KB.
const MOST_RAM: [usize; 3] = [6 << 10, 8 << 10, 10 << 10];
const MOST_FLASH: usize = 32 << 10;
/// The instructions of `ref` for a signature, over ours.
const LEAST_LEAD: f64 = 1.3;

const fn build(set: &'static str, level: &'static str, top_bytes: usize) -> Build {
    Build {
        set,
        level,
        top_bytes,
    }
}

/// Each kernel and each level. The longest runs come first.
const TESTED: &[Build] = &[
    build("slh-dsa-sha2-128s", "s", 0),
    build("sphincs-shake-128f-simple", "s", 0),
    build("slh-dsa-sha2-192f", "s", 0),
    build("slh-dsa-sha2-128f", "z", 100),
    build("slh-dsa-sha2-128f", "3", 0),
];

/// The other ways to hash, at the level that takes the most stack.
const TESTED_IN_BRIEF: &[Build] = &[
    build("sphincs-haraka-128f-robust", "z", 0),
    build("sphincs-sha2-256f-robust", "z", 0),
    build("slh-dsa-shake-256f", "z", 0),
    build("sphincs-shake-128f-robust", "z", 0),
    build("sphincs-sha2-128f-robust", "z", 0),
];

const TABLED: &[Build] = &[
    build("slh-dsa-sha2-128s", "z", 0),
    build("slh-dsa-sha2-128s", "s", 0),
    build("slh-dsa-sha2-128s", "3", 0),
    build("slh-dsa-sha2-128s", "s", 512),
    build("slh-dsa-sha2-128f", "s", 0),
    build("slh-dsa-sha2-192f", "s", 0),
    build("slh-dsa-sha2-256f", "s", 0),
    build("slh-dsa-shake-128f", "s", 0),
    build("sphincs-sha2-128f-robust", "s", 0),
];

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["test", ref words @ ..] => test(words),
        ["table", page] => table::rewrite(Path::new(page), &rows(TABLED)?),
        _ => bail!("usage: test [WORD...] | table PAGE"),
    }
}

fn test(words: &[&str]) -> Result<()> {
    let is_wanted = |set: &str| words.is_empty() || words.iter().any(|word| set.contains(word));
    let [whole, brief] = [TESTED, TESTED_IN_BRIEF]
        .map(|builds| Vec::from_iter(builds.iter().copied().filter(|it| is_wanted(it.set))));
    ensure!(
        whole.len() + brief.len() > 0,
        "no tested set has one of {words:?} in its name"
    );
    let in_brief = |&build| test_in_brief(build).context(build);
    brief.par_iter().with_max_len(1).try_for_each(in_brief)?;
    let rows = rows(&whole)?;
    print!("{}", table::format(&rows));
    for row in &rows {
        check_limits(row).context(row.build)?;
    }
    println!("All equal the host and leave no secret, and are within their limits.");
    Ok(())
}

fn test_in_brief(build: Build) -> Result<()> {
    let Figures { flash, ram, .. } = measure::example_in_brief(build)?;
    println!("{build}, up to its first layer: {flash} bytes of flash, {ram} of RAM");
    // Haraka has no kernel for this core, and only has to be right.
    if build.set.contains("haraka") {
        return Ok(());
    }
    check_sizes(build, flash, ram)
}

fn check_limits(row: &Row) -> Result<()> {
    let lead = row.lead();
    ensure!(
        lead >= LEAST_LEAD,
        "a lead of {lead:.3}, under {LEAST_LEAD}"
    );
    check_sizes(row.build, row.ours.flash, row.ours.ram)
}

fn check_sizes(build: Build, flash: usize, ram: usize) -> Result<()> {
    let most_ram = MOST_RAM[build.set.parse::<ParamSet>()?.n() / 8 - 2] + build.top_bytes;
    ensure!(ram <= most_ram, "{ram} bytes of RAM, over {most_ram}");
    ensure!(
        flash <= MOST_FLASH,
        "{flash} bytes of flash, over {MOST_FLASH}"
    );
    Ok(())
}

fn rows(builds: &[Build]) -> Result<Vec<Row>> {
    measure::check_counting()?;
    let mut sets = Vec::from_iter(builds.iter().map(|build| build.set));
    sets.dedup();
    let ours = builds
        .par_iter()
        .with_max_len(1)
        .map(|&build| measure::example(build).context(build));
    let upstream = sets.par_iter().with_max_len(1).map(|&set| {
        let figures = measure::upstream(set).with_context(|| format!("`ref` of {set}"))?;
        Ok((set, figures))
    });
    let (ours, upstream): (Result<Vec<_>>, Result<BTreeMap<_, _>>) =
        rayon::join(|| ours.collect(), || upstream.collect());
    let upstream = upstream?;
    let row = |(&build, ours): (&Build, _)| Row {
        build,
        ours,
        upstream: upstream[build.set],
    };
    Ok(builds.iter().zip(ours?).map(row).collect())
}
