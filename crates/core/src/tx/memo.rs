//! Notes on the outputs of a transaction. They stay off the chain, and no signature covers them.

use std::collections::BTreeMap;

use crate::{Result, ensure};

/// The most characters in a memo.
pub const MAX_CHARS: usize = 500;

/// The memo of each output that has one, by the output's index.
pub type Memos = BTreeMap<u32, String>;

/// Refuses a memo that is too long.
pub fn check(memo: &str) -> Result<()> {
    let fits = memo.chars().count() <= MAX_CHARS;
    ensure!(fits, Input, "a memo has at most {MAX_CHARS} characters");
    Ok(())
}
