//! What only the tests of the program need. The rest is in the testkit.

pub mod bench;
pub mod forms;
pub mod remote;
pub mod scene;
#[cfg(target_os = "linux")]
pub mod screen;
pub mod user;
pub mod world;

pub use ckb_sphincs_testkit::*;
use ckb_types::packed::OutPoint;
use serde_json::Value;

pub fn shannons(value: &Value) -> u64 {
    value.as_str().unwrap().parse().unwrap()
}

pub fn cell_name(out_point: &OutPoint) -> String {
    format!(
        "{:#x}:{}",
        out_point.tx_hash(),
        u32::from(out_point.index())
    )
}

/// `--tx_hash <h> --tx_index <i>`, with `prefix` before each name.
pub fn cell_flags(prefix: &str, out_point: &OutPoint) -> String {
    let (hash, index) = (out_point.tx_hash(), u32::from(out_point.index()));
    format!("--{prefix}tx_hash {hash:#x} --{prefix}tx_index {index}")
}

/// The first output of a report's first transaction.
pub fn first_output(report: &Value) -> OutPoint {
    let hash: [u8; 32] = unhex(&report["transactions"][0]["tx_hash"])
        .try_into()
        .unwrap();
    OutPoint::new(hash.into(), 0)
}

pub fn fee_of(report: &Value) -> u64 {
    let transactions = report["transactions"].as_array().unwrap();
    transactions.iter().map(|tx| shannons(&tx["fee"])).sum()
}
