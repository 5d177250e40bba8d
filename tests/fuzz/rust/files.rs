//! Every reader of a file, on the same input.

#![no_main]

mod common;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use ckb_sphincs_tools::fuzzing::{
    Multisig, TxFile, load_records, parse_hex, read_migration, to_hex,
};
use ckb_sphincs_tools::keyfile::KeyFile;
use ckb_sphincs_tools::tx::{Cell, Network};
use ckb_types::packed::{CellOutput, RawTransaction, Transaction};
use ckb_types::prelude::*;
use common::accepted;
use serde_json::{Value, json};

/// A home folder whose one record is the input.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| env::var_os("FUZZ_SCRATCH").unwrap().into());
static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = HOME.join(format!("{:#x}/deployments", Network::TESTNET.0));
    fs::create_dir_all(&folder).unwrap();
    folder.join("input.json")
});

fn small_files(path: &Path) {
    if let Some(file) = accepted(KeyFile::read(path))
        && let Some(key) = accepted(file.unlock(None))
    {
        assert!(!file.is_encrypted() && key.public_key() == file.public_key());
    }
    if let Some(Multisig { lock, config, .. }) = accepted(Multisig::read(path)) {
        assert_eq!(lock.args().raw_data(), config.args()[..]);
        let counts = config.required().max(1)..=config.keys().len();
        assert!(counts.contains(&config.threshold()));
    }
    accepted(read_migration(path, None));
    accepted(load_records(&HOME, &Network::TESTNET));
}

fn transaction_file(text: &str) {
    let Some(file) = accepted(TxFile::parse(text)) else {
        return;
    };
    let (tx, inputs) = (file.draft.unsigned(), file.draft.inputs());
    let outputs: Vec<Cell> = (0..).map_while(|index| Cell::of(tx, index)).collect();
    assert_eq!(outputs.len(), tx.outputs().len());
    assert!(
        tx.input_pts_iter()
            .eq(inputs.iter().map(|it| it.out_point.clone()))
    );

    // What a signer is shown as the fee is all that goes missing, and nothing else changes.
    let total = |cells: &[Cell]| {
        cells
            .iter()
            .map(|it| u128::from(it.capacity()))
            .sum::<u128>()
    };
    // The tool's sums saturate. No chain has that many shannons, so such a file can never commit.
    if total(inputs) < u64::MAX.into() {
        assert_eq!(
            total(inputs),
            total(&outputs) + u128::from(file.draft.fee())
        );
    }
    let contents = |cells: &[Cell]| {
        let special = cells.iter().filter(|cell| !cell.is_plain());
        let mut contents: Vec<_> = special
            .map(|cell| (cell.output.type_().as_bytes(), cell.data.clone()))
            .collect();
        contents.sort();
        contents
    };
    assert_eq!(contents(inputs), contents(&outputs));

    let written = file.to_text().unwrap();
    assert!(TxFile::parse(&written).unwrap().to_text().unwrap() == written);
    accepted(file.draft.finish());
}

/// The same file with every hash made to fit, as a careful forger would send it.
fn resealed(text: &str) -> Option<String> {
    let mut file: Value = serde_json::from_str(text).ok()?;
    let bytes_at = |file: &Value, pointer: &str| parse_hex(file.pointer(pointer)?.as_str()?).ok();
    for index in 0..file.get("parents")?.as_array()?.len() {
        let parent = bytes_at(&file, &format!("/parents/{index}"))?;
        let hash = RawTransaction::from_slice(&parent).ok()?.calc_tx_hash();
        let source = format!("/transaction/inputs/{index}/previous_output/tx_hash");
        *file.pointer_mut(&source)? = json!(format!("{hash:#x}"));
    }
    let tx = serde_json::from_value::<ckb_jsonrpc_types::Transaction>(file["transaction"].clone());
    let hash = Transaction::from(tx.ok()?).calc_tx_hash();
    let covered = [&bytes_at(&file, "/genesis_hash")?, hash.as_slice()].concat();
    file["tx_hash"] = json!(format!("{hash:#x}"));
    file["checksum"] = json!(to_hex(
        &CellOutput::calc_data_hash(&covered).as_slice()[..8]
    ));
    Some(file.to_string())
}

fn fuzz(bytes: &[u8]) {
    // Truncating a file makes some file systems flush it.
    fs::remove_file(&*FILE).ok();
    fs::write(&*FILE, bytes).unwrap();
    small_files(&FILE);
    if let Ok(text) = str::from_utf8(bytes) {
        transaction_file(resealed(text).as_deref().unwrap_or(text));
    }
}
