//! The documented exit codes.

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
pub const ARGS_MALFORMED: i8 = 13;
pub const NO_OWNER: i8 = 14;
pub const HEIR_EARLY: i8 = 15;
pub const BEFORE_DATE: i8 = 16;
