//! Times the signer beside its peers, prints Markdown tables and writes every figure as JSON.
//! `make bench-signer` builds upstream's libraries and runs this.

mod bare;
mod fresh;
mod limited;
mod peers;
mod pycryptodome;
mod standard;
mod timing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ckb_sphincs_signer::{ParamSet, bench};

const MESSAGE: &[u8] = &[0x5a; 32];

struct Options {
    /// The folder of upstream's libraries.
    upstream: PathBuf,
    /// A Python that has PyCryptodome.
    python: PathBuf,
    /// The extensions of the CPU that nobody may use.
    without: Vec<String>,
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.as_slice() {
        [flag, set, without] if flag == fresh::FLAG => {
            switch_off(without)?;
            fresh::print(set.parse()?)
        }
        [upstream, python, json, without, words @ ..] => {
            let options = Options {
                upstream: upstream.into(),
                python: python.into(),
                without: switch_off(without)?,
            };
            run(&options, Path::new(json), words)
        }
        _ => bail!(
            "usage: signer-bench UPSTREAM_LIBRARIES PYTHON OUTPUT.json \"[EXTENSION_OFF]...\" \
             [WORD_OF_A_SET_NAME]..."
        ),
    }
}

fn switch_off(extensions: &str) -> Result<Vec<String>> {
    let extensions = Vec::from_iter(extensions.split_whitespace().map(String::from));
    ensure!(
        extensions.contains(&"sha".into()) == cfg!(feature = "soft-sha2"),
        "only a build with the feature soft-sha2 runs without SHA-NI, and it never runs with it"
    );
    bench::switch_off(extensions.clone());
    Ok(extensions)
}

fn run(options: &Options, json: &Path, words: &[String]) -> Result<()> {
    let wanted = |set: &ParamSet| {
        words.is_empty()
            || words
                .iter()
                .any(|word| set.name().contains(&word.to_lowercase()))
    };
    let sets: Vec<_> = ParamSet::all().filter(wanted).collect();
    ensure!(!sets.is_empty(), "no set's name holds any of {words:?}");
    print_machine(options)?;

    let mut rows = Vec::new();
    for table in sets.chunk_by(|a, b| a.is_limited_use() == b.is_limited_use()) {
        match table[0].is_limited_use() {
            true => limited::print_heading(),
            false => standard::print_heading(),
        }
        for &set in table {
            let (cells, row) =
                match set.is_limited_use() {
                    true => limited::measure(set, options)
                        .map(|it| (it.cells(), serde_json::to_value(it))),
                    false => standard::measure(set, options)
                        .map(|it| (it.cells(), serde_json::to_value(it))),
                }
                .with_context(|| set.name())?;
            println!("| {} |", cells.join(" | "));
            rows.push(row?);
        }
    }
    std::fs::write(json, serde_json::to_string_pretty(&rows)?)
        .with_context(|| json.display().to_string())
}

fn print_machine(options: &Options) -> Result<()> {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    println!(
        "CPU: {}",
        model.map_or(std::env::consts::ARCH, |(_, name)| name)
    );
    if !options.without.is_empty() {
        println!("Switched off for all: {}", options.without.join(", "));
    }
    for family in ["shake", "sha2", "haraka"] {
        let set = format!("{family}-256f-simple").parse()?;
        println!("Kernels for {family}: {}", bench::kernel_names(set));
    }
    Ok(())
}
