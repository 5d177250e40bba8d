//! The locks in CKB-VM. `make test` builds what these tests run.

mod all_in_one;
mod binaries;
mod differential;
mod every_set;
mod kernels;
mod shared_rules;
mod single_key;
mod upstream;
mod vectors;

use std::io::Write;

use ckb_sphincs_tests::exit;
use ckb_sphincs_tests::transaction::FIELD_START;

/// The harness would hide `eprintln!`.
fn say_skipped(what: &str) {
    let line = format!("skipped {what}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
