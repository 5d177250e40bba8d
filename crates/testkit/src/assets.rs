//! Real token and anyone-can-pay binaries, and a secp256k1 wallet with derived addresses.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use ckb_sphincs_core::cell::{Cell, Output, min_capacity, smallest};
use ckb_sphincs_core::system::TYPE_ID;
use ckb_sphincs_wallet::secp::SecpRoot;
use ckb_types::bytes::Bytes;
use ckb_types::core::{ScriptHashType, TransactionView};
use ckb_types::h256;
use ckb_types::packed::{CellInput, OutPoint, Script};
use serde_json::Value;

use super::{CKB, dep, output, secp_lock, typed};
use crate::Run;

/// The phrase of Lumos's tests.
pub const PHRASE: &str =
    "tank planet champion pottery together intact quick police asset flower sudden question";

static METADATA: LazyLock<Value> = LazyLock::new(|| {
    let arguments = "metadata --locked --format-version 1 --filter-platform host-tuple";
    Run::of(Command::new(env!("CARGO")).args(arguments.split(' '))).json()
});

/// A file of the crate with this name, whose version starts with `version`.
fn shipped(name: &str, version: &str, path: &str) -> Bytes {
    let mut packages = METADATA["packages"].as_array().unwrap().iter();
    let has_version = |it: &Value| it["version"].as_str().unwrap().starts_with(version);
    let package = packages.find(|it| it["name"] == name && has_version(it));
    let manifest = PathBuf::from(package.unwrap()["manifest_path"].as_str().unwrap());
    std::fs::read(manifest.with_file_name(path)).unwrap().into()
}

/// `simple_udt`, `anyone_can_pay` or `ckb-cheque-script`, as the crate ckb-sdk ships them.
pub fn sdk_binary(name: &str) -> Bytes {
    shipped("ckb-sdk", "", &format!("src/test-data/{name}"))
}

/// The second version of the secp256k1 multisig lock, which no genesis block has.
pub fn multisig_v2() -> Bytes {
    let path = "specs/cells/secp256k1_blake160_multisig_all";
    shipped("ckb-system-scripts", "0.6.", path)
}

pub fn root() -> SecpRoot {
    SecpRoot::from_phrase(PHRASE, "").unwrap()
}

/// The args of the first receiving (branch 0) or change (branch 1) addresses.
pub fn derived_args(branch: u32, count: usize) -> Vec<[u8; 20]> {
    root()
        .branch(branch)
        .take(count)
        .map(|key| key.lock_arg())
        .collect()
}

pub fn derived(branch: u32, index: usize) -> Script {
    secp_lock(&derived_args(branch, index + 1)[index])
}

pub fn plain(lock: &Script, ckb: u64) -> Output {
    (output(lock, ckb * CKB), Bytes::new())
}

pub fn code(binary: Bytes, type_script: Option<&Script>) -> Output {
    let lock = Script::default();
    let cell = type_script.map_or(output(&lock, 0), |script| typed(&lock, 0, script));
    (
        ckb_sphincs_core::cell::with_capacity(&cell, min_capacity(&cell, &binary)),
        binary,
    )
}

/// The smallest cell with this amount.
pub fn token(lock: &Script, script: &Script, amount: u128, extra: &[u8]) -> Output {
    let data = [&amount.to_le_bytes(), extra].concat();
    ckb_sphincs_core::cell::smallest(lock, Some(script.clone()), data.into())
}

/// The cell in which an xUDT's issuer names it.
pub fn unique_cell(symbol: &str, decimals: u8) -> Output {
    let code = h256!("0x2c8c11c985da60b0a330c61a85507416d6382c130ba67f0c47ab071e00aec628");
    let script = ckb_sphincs_core::system::script(&code, ScriptHashType::Data1, &[1; 20]);
    let lengths = [&[decimals, 6][..], b"A name", &[symbol.len() as u8]].concat();
    let data = [&lengths, symbol.as_bytes()].concat();
    ckb_sphincs_core::cell::smallest(&Script::default(), Some(script), data.into())
}

/// An unsigned transaction, for a chain that takes it with no check: none here has the code of a
/// unique cell.
pub fn issuance(input: &OutPoint, code: &OutPoint, cells: &[Output]) -> TransactionView {
    TransactionView::new_advanced_builder()
        .input(CellInput::new(input.clone(), 0))
        .cell_dep(dep(code))
        .outputs(cells.iter().map(|it| it.0.clone()))
        .outputs_data(cells.iter().map(|it| it.1.clone().into()))
        .build()
}

/// The amount and the extra data of each cell of one token, in order.
pub fn amounts<'a>(
    cells: impl IntoIterator<Item = &'a Cell>,
    script: &Script,
) -> Vec<(u128, Vec<u8>)> {
    let cells = cells
        .into_iter()
        .filter(|it| it.output.type_().to_opt().as_ref() == Some(script));
    let read = |cell: &Cell| {
        let (amount, extra) = cell.data.split_first_chunk().unwrap();
        (u128::from_le_bytes(*amount), extra.to_vec())
    };
    let mut amounts: Vec<_> = cells.map(read).collect();
    amounts.sort();
    amounts
}

pub fn type_hash(script: &Script) -> String {
    format!("{:#x}", script.calc_script_hash())
}

/// A Spore, and a code cell for it. Of Spore's code hashes, a test can provide only the one that is
/// a Type ID's. The code accepts everything, and only stands in for the real one.
pub fn spore(lock: &Script) -> (Output, Output) {
    let id = h256!("0x62312cd846659e188b05da11dc3f080b083c27371ea701d6026e11e713e0e3de");
    let name = crate::script(TYPE_ID, ScriptHashType::Type, id.as_bytes());
    let script = crate::script(name.calc_script_hash(), ScriptHashType::Type, &[5; 32]);
    (
        smallest(lock, Some(script), "art".into()),
        code(crate::program_exiting_with(0), Some(&name)),
    )
}
