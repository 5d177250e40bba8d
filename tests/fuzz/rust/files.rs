//! Every reader of a file, on the same input.

#![no_main]

mod common;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use ckb_sphincs_core::account_list::AccountList;
use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::Asset;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::deposit_list::DepositList;
use ckb_sphincs_core::keyfile::KeyFile;
use ckb_sphincs_core::message::Proof;
use ckb_sphincs_core::multisig::Multisig;
use ckb_sphincs_core::registry::Registry;
use ckb_sphincs_core::releases::Releases;
use ckb_sphincs_core::text::{parse_hex, to_hex};
use ckb_sphincs_core::tx_file::TxFile;
use ckb_sphincs_core::vault::Vault;
use ckb_sphincs_node::{Home, files};
use ckb_sphincs_wallet::deployments;
use ckb_sphincs_wallet::payees::read_csv;
use ckb_types::packed::{CellOutput, RawTransaction, Transaction};
use ckb_types::prelude::*;
use common::accepted;
use serde_json::{Value, json};

/// The folder and the format of the records that the first release kept.
const OLD_RECORDS: [(&str, &str); 2] = [
    ("deployments", "ckb-sphincs-deployment"),
    ("pending", "ckb-sphincs-pending"),
];

/// Imports a home folder whose one record is the input. That makes a database, which is too slow
/// for inputs that do not even name the format.
fn old_record(text: &str) {
    for (shelf, _) in OLD_RECORDS.iter().filter(|it| text.contains(it.1)) {
        let home = PathBuf::from(env::var_os("FUZZ_SCRATCH").unwrap());
        let folder = home.join(format!("{:#x}/{shelf}", Network::TESTNET.0));
        fs::remove_dir_all(&home).ok();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("5a".repeat(32) + ".json"), text).unwrap();
        accepted(deployments::load(&Home::new(&home), &Network::TESTNET));
    }
}

fn small_files(text: &str) {
    // Unlocking would rebuild a damaged tree, which takes minutes here.
    if let Some(file) = accepted(KeyFile::parse(text))
        && !file.lacks_tree()
        && let Some(key) = accepted(file.unlock(None))
    {
        assert!(!file.is_encrypted() && key.public_key() == file.public_key());
    }
    if let Some(Multisig { lock, config, .. }) = accepted(Multisig::parse(text)) {
        assert_eq!(lock.args().raw_data(), config.args()[..]);
        let counts = config.required().max(1)..=config.keys().len();
        assert!(counts.contains(&config.threshold()));
    }
    if let Some(vault) = accepted(Vault::parse(text)) {
        assert!(vault.owner().owns(vault.owner_lock()));
        let again = Vault::parse(&vault.to_text().unwrap()).unwrap();
        assert_eq!(again.lock(), vault.lock());
        assert_eq!(again.heir_lock(), vault.heir_lock());
    }
    accepted(deployments::parse_migration(text, None));
    accepted(Releases::parse(text));
    if let Some(list) = accepted(AccountList::parse(text)) {
        let again = AccountList::parse(&list.to_text().unwrap()).unwrap();
        assert_eq!(again.accounts().len(), list.accounts().len());
    }
    if let Some(list) = accepted(DepositList::read(text.as_bytes())) {
        let mut written = Vec::new();
        list.write(&mut written).unwrap();
        assert_eq!(DepositList::read(&written[..]).unwrap(), list);
    }
    if let Some(proof) = accepted(Proof::parse(text)) {
        assert_eq!(
            Proof::parse(&proof.to_text()).unwrap().to_text(),
            proof.to_text()
        );
    }
    for symbols in [vec![], vec!["USDI".into()]] {
        let rows = accepted(read_csv(text, &symbols)).unwrap_or_default();
        assert!(rows.len() <= text.split(['\r', '\n']).count());
        rows.into_iter().for_each(|row| _ = accepted(row.amount));
    }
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
    // A claim from the DAO, which needs headers, also pays out what the deposit has earned.
    if total(inputs) < u64::MAX.into() && tx.header_deps().is_empty() {
        assert_eq!(
            total(inputs),
            total(&outputs) + u128::from(file.draft.fee())
        );
    }
    // From version 2 on, tokens and DAO cells have rules of their own.
    let is_version_1 = serde_json::from_str::<Value>(text).is_ok_and(|it| it["version"] == 1);
    let must_reappear = |cell: &Cell| {
        !cell.is_plain() && (is_version_1 || Asset::of(cell, file.draft.facts()) == Asset::Unknown)
    };
    let contents = |cells: &[Cell]| {
        let special = cells.iter().filter(|cell| must_reappear(cell));
        let mut contents: Vec<_> = special
            .map(|cell| (cell.output.type_().as_bytes(), cell.data.clone()))
            .collect();
        contents.sort();
        contents
    };
    assert_eq!(contents(inputs), contents(&outputs));
    let token_sums = |cells: &[Cell]| {
        let mut sums = BTreeMap::<_, u128>::new();
        for cell in cells {
            if let Asset::Token(_) = Asset::of(cell, file.draft.facts()) {
                let amount = u128::from_le_bytes(cell.data[..16].try_into().unwrap());
                *sums.entry(cell.output.type_().as_bytes()).or_default() += amount;
            }
        }
        sums.retain(|_, sum| *sum > 0);
        sums
    };
    assert_eq!(token_sums(inputs), token_sums(&outputs));

    let written = file.to_text().unwrap();
    assert!(TxFile::parse(&written).unwrap().to_text().unwrap() == written);
    accepted(file.check_locks(&Registry::new(file.network.clone(), Vec::new())));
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
    let Some(text) = accepted(files::decode(bytes)) else {
        return;
    };
    old_record(&text);
    small_files(&text);
    transaction_file(resealed(&text).as_deref().unwrap_or(&text));
}
