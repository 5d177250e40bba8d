//! A flame graph of one transaction, from ckb-debugger's call tree.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use ckb_mock_tx_types::ReprMockTransaction;
use ckb_sphincs_signer::ParamSet;
use ckb_sphincs_tests::artifacts::Build;
use ckb_sphincs_tests::single_key::two_in_two_out;
use inferno::flamegraph::{self, Options};

use crate::Result;
use crate::measure::SEED;

/// The debugger writes `file:function; file:function cycles`. The files only hide the names.
fn without_files(line: &str) -> String {
    let frames = line.split("; ");
    let names: Vec<_> = frames
        .filter_map(|frame| frame.rsplit(':').next())
        .collect();
    names.join(";")
}

pub fn draw(debugger: &Path, build: Build, set: ParamSet, svg: &Path) -> Result<()> {
    let code = build.program(set, "sphincsplus_lock.debug");
    let spend = two_in_two_out(set, SEED).with_code(&code);
    let [transaction, stacks] = ["json", "folded"].map(|suffix| svg.with_extension(suffix));
    let mock = ReprMockTransaction::from(spend.0);
    fs::write(&transaction, serde_json::to_vec(&mock)?)?;

    let status = Command::new(debugger)
        .args(["--script", "input.0.lock", "--enable-flamegraph"])
        .arg("--tx-file")
        .arg(&transaction)
        .arg("--flamegraph-output")
        .arg(&stacks)
        .status()?;
    if !status.success() {
        return Err(format!("ckb-debugger failed: {status}").into());
    }

    let lines: Vec<_> = fs::read_to_string(stacks)?
        .lines()
        .map(without_files)
        .collect();
    let mut options = Options::default();
    options.title = format!("{set}, {}", build.0);
    options.count_name = "cycles".into();
    options.deterministic = true;
    let lines = lines.iter().map(String::as_str);
    flamegraph::from_lines(&mut options, lines, File::create(svg)?)?;
    println!("wrote {}", svg.display());
    Ok(())
}
