//! Measures the locks. `mk/bench.mk` builds what each command needs.

mod chart;
mod flame;
mod gate;
mod measure;
mod sweeps;
mod tables;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::Build;
use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
enum Command {
    /// Every set, the all-in-one lock, spread, scaling and sweeps.
    Locks { json: PathBuf },
    /// The sweeps alone.
    Sweeps,
    /// Each of these folders under build/, on the sets that it was built for.
    Variants {
        json: PathBuf,
        #[arg(long, required = true)]
        set: Vec<ParamSet>,
        #[arg(long, required = true)]
        build: Vec<String>,
    },
    /// Rewrites the tables of docs/reference/benchmarks/locks.md, and its chart, from those two files.
    Docs { locks: PathBuf, variants: PathBuf },
    /// Fails if cycles or a size rose above the baseline.
    Check {
        baseline: PathBuf,
        #[arg(long, default_value = "tuned")]
        build: String,
        /// Check this set alone.
        #[arg(long)]
        set: Option<ParamSet>,
    },
    /// Rewrites the baseline.
    Update { baseline: PathBuf },
    /// Profiles a transaction in ckb-debugger.
    Flame {
        debugger: PathBuf,
        build: String,
        set: ParamSet,
        svg: PathBuf,
    },
}

fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    fs::write(path, serde_json::to_string_pretty(value)? + "\n")?;
    println!("wrote {}", path.display());
    Ok(())
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let named = |error: &dyn Error| format!("{}: {error}", path.display());
    let text = fs::read(path).map_err(|error| named(&error))?;
    Ok(serde_json::from_slice(&text).map_err(|error| named(&error))?)
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Locks { json } => {
            let report = measure::report();
            for (name, table) in tables::of_report(&report) {
                println!("{name}\n\n{table}");
            }
            write_json(&json, &report)
        }
        Command::Sweeps => {
            print!("{}", tables::of_sweeps(&sweeps::measure()));
            Ok(())
        }
        Command::Variants { json, set, build } => {
            let variants = measure::variants(&set, &build);
            println!("{}", tables::of_variants(&variants));
            write_json(&json, &variants)
        }
        Command::Docs { locks, variants } => {
            let variants: Vec<_> = read_json(&variants)?;
            tables::rewrite_docs(&read_json(&locks)?, &variants)
        }
        Command::Check {
            baseline,
            build,
            set,
        } => gate::check(read_json(&baseline)?, Build(&build), set),
        Command::Update { baseline } => write_json(&baseline, &gate::current()),
        Command::Flame {
            debugger,
            build,
            set,
            svg,
        } => flame::draw(&debugger, Build(&build), set, &svg),
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
