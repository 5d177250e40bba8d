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

    let (limited_sets, standard_sets): (Vec<_>, Vec<_>) =
        sets.into_iter().partition(|set| set.is_limited_use());
    let mut rows = Vec::new();
    if !standard_sets.is_empty() {
        standard::print_heading();
        let measure = |set| standard::measure(set, options);
        let measured = print_rows(&standard_sets, measure, standard::Row::cells)?;
        standard::print_summary(&measured);
        rows.extend(measured.iter().map(serde_json::to_value));
    }
    if !limited_sets.is_empty() {
        limited::print_heading();
        let measure = |set| limited::measure(set, options);
        let measured = print_rows(&limited_sets, measure, limited::Row::cells)?;
        rows.extend(measured.iter().map(serde_json::to_value));
    }
    let rows = rows.into_iter().collect::<Result<Vec<_>, _>>()?;
    std::fs::write(json, serde_json::to_string_pretty(&rows)?)
        .with_context(|| json.display().to_string())
}

/// Prints each set's row as soon as it is measured.
fn print_rows<Row>(
    sets: &[ParamSet],
    measure: impl Fn(ParamSet) -> Result<Row>,
    cells: fn(&Row) -> Vec<String>,
) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &set in sets {
        let row = measure(set).with_context(|| set.name())?;
        println!("| {} |", cells(&row).join(" | "));
        rows.push(row);
    }
    Ok(rows)
}

fn print_machine(options: &Options) -> Result<()> {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        Some(fields.find(|it| it.0.trim() == name)?.1.trim())
    };
    // A virtual machine's CPU often has a name that says nothing of its generation.
    let cpu = match ["model name", "cpu family", "model"].map(field) {
        [Some(name), Some(family), Some(model)] => {
            format!("{name}, family {family}, model {model}")
        }
        [name, ..] => name.unwrap_or(std::env::consts::ARCH).into(),
    };
    println!("- CPU: {cpu}");
    if !options.without.is_empty() {
        println!("- Switched off for all: {}", options.without.join(", "));
    }
    for family in ["shake", "sha2", "haraka"] {
        let set = format!("{family}-256f-simple").parse()?;
        println!("- Kernels for {family}: {}", bench::kernel_names(set));
    }
    Ok(())
}
