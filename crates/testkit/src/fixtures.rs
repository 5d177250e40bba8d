//! Keys, scripts, cells and assertions that the tests of every crate use.

use std::path::{Path, PathBuf};

use ckb_jsonrpc_types as rpc;
use ckb_sphincs_core::ErrorKind;
use ckb_sphincs_core::deployment::LockKind;
use ckb_sphincs_core::sphincs::{ParamSet, PublicKey, SecretKey};
use ckb_sphincs_wallet::LockCode;
use ckb_types::bytes::Bytes;
use ckb_types::core::ScriptHashType;
use ckb_types::packed::{self, CellDep, CellOutput, OutPoint, Script};
use ckb_types::prelude::*;
use serde_json::{Value, json};

pub const CKB: u64 = 100_000_000;
pub const SINGLE: LockKind = LockKind::Single(ParamSet::DEFAULT);

/// A file of the outside vectors, for a test with `#[ignore = "needs SPHINCS_VECTORS"]`.
pub fn vector_file(name: &str) -> PathBuf {
    let folder = std::env::var_os("SPHINCS_VECTORS").expect("SPHINCS_VECTORS is set");
    Path::new(&folder).join(name)
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn unhex(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap().trim_start_matches("0x")).unwrap()
}

pub fn key(set: &str, seed: u8) -> SecretKey {
    let set: ParamSet = set.parse().unwrap();
    SecretKey::from_seed(set, &vec![seed; 3 * set.n()]).unwrap()
}

pub fn embedded(kind: LockKind) -> LockCode {
    LockCode::embedded().find(|code| code.kind == kind).unwrap()
}

pub fn output(lock: &Script, capacity: u64) -> CellOutput {
    CellOutput::new_builder()
        .lock(lock.clone())
        .capacity(capacity)
        .build()
}

pub fn typed(lock: &Script, capacity: u64, type_script: &Script) -> CellOutput {
    output(lock, capacity)
        .as_builder()
        .type_(Some(type_script.clone()))
        .build()
}

pub fn script(
    code_hash: impl Into<ckb_types::packed::Byte32>,
    hash_type: ScriptHashType,
    args: &[u8],
) -> Script {
    let script = Script::new_builder()
        .code_hash(code_hash)
        .hash_type(hash_type);
    script.args(Bytes::copy_from_slice(args)).build()
}

pub fn script_of(program: &[u8], args: &[u8]) -> Script {
    script(
        CellOutput::calc_data_hash(program),
        ScriptHashType::Data1,
        args,
    )
}

pub fn secp_lock(args: &[u8]) -> Script {
    script(
        ckb_sdk::constants::SIGHASH_TYPE_HASH,
        ScriptHashType::Type,
        args,
    )
}

pub fn dep(out_point: &OutPoint) -> CellDep {
    CellDep::new_builder().out_point(out_point.clone()).build()
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T, impl ToString>, expected: &str) {
    let Err(error) = result else {
        panic!("succeeded, and should have failed with {expected:?}");
    };
    assert_has(&error.to_string(), expected);
}

#[track_caller]
pub fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_fails_as<T>(result: ckb_sphincs_core::Result<T>, kind: ErrorKind, expected: &str) {
    let Err(error) = result else {
        panic!("succeeded, and should have failed with {expected:?}");
    };
    assert_has(&error.to_string(), expected);
    assert_eq!(error.kind(), kind, "{error}");
}

pub fn blake2b(personalisation: &str, bytes: &[u8]) -> [u8; 32] {
    let mut params = blake2b_simd::Params::new();
    params.hash_length(32).personal(personalisation.as_bytes());
    params.hash(bytes).as_bytes().try_into().unwrap()
}

/// A key that nobody holds, which costs nothing to make.
pub fn public_key(set: &str, byte: u8) -> PublicKey {
    let set: ParamSet = set.parse().unwrap();
    PublicKey::from_bytes(set, &vec![byte; set.public_key_len()]).unwrap()
}

/// Makes the hash and the checksum fit an edited transaction, as a careful forger would.
pub fn reseal(file: &mut Value) {
    let tx: rpc::Transaction = serde_json::from_value(file["transaction"].clone()).unwrap();
    let hash = packed::Transaction::from(tx).calc_tx_hash();
    let covered = [&unhex(&file["genesis_hash"]), hash.as_slice()].concat();
    file["tx_hash"] = json!(format!("{hash:#x}"));
    file["checksum"] = json!(hex::encode(
        &CellOutput::calc_data_hash(&covered).as_slice()[..8]
    ));
}

/// The named columns of each row of a CSV file, with bars between them.
pub fn columns(text: &str, names: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().unwrap().clone();
    let at = |name| header.iter().position(|it| it == name).unwrap();
    let rows = reader.records().map(|row| {
        let row = row.unwrap();
        Vec::from_iter(names.split(' ').map(|name| &row[at(name)])).join("|")
    });
    rows.collect()
}
