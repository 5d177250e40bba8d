//! The locks in CKB-VM. `make test` builds what these tests run.

mod all_in_one;
mod every_set;
mod kernels;
mod shared_rules;
mod single_key;
mod upstream;
mod vectors;

use std::io::Write;

/// The documented exit codes.
mod exit {
    pub const SYSCALL: i8 = 1;
    pub const ARGS_SIZE: i8 = 2;
    pub const WITNESS_MISSING: i8 = 3;
    pub const WITNESS_MALFORMED: i8 = 4;
    pub const FIELD_MISSING: i8 = 5;
    pub const FIELD_SIZE: i8 = 6;
    pub const KEY_MISMATCH: i8 = 7;
    pub const SIGNATURE: i8 = 8;
    pub const HEADER: i8 = 9;
    pub const UNKNOWN_SET: i8 = 10;
    pub const REQUIRED_KEY: i8 = 11;
    pub const SIGNATURE_COUNT: i8 = 12;
}

/// Where the lock field's content starts in a `WitnessArgs`.
const FIELD_START: usize = 20;

/// The harness would hide `eprintln!`.
fn say_skipped(what: &str) {
    let line = format!("skipped {what}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
