//! Who is paid what, in words. Stored records hold hashes of these texts, so they never change.

use ckb_sphincs_core::text::out_point_to_text;
use ckb_types::H256;
use ckb_types::packed::{OutPoint, Script};

use crate::funds::Sources;

/// A lock, as a part of these texts.
fn name_of(lock: &Script) -> String {
    format!("{:#x}", lock.calc_script_hash())
}

/// An amount, or all, of CKB or of a token.
pub(crate) fn what(amount: Option<u128>, token: Option<&H256>) -> String {
    let amount = amount.map_or("all".into(), |amount| amount.to_string());
    match token {
        None => amount,
        Some(token) => format!("{amount} of {token:#x}"),
    }
}

pub(crate) fn line(what: &str, payee: &Script) -> String {
    format!("{what} to {}", name_of(payee))
}

/// An order's name under each of the payer's usual addresses.
pub(super) fn names(what: &str, from: &Sources, payee: Option<&Script>) -> Vec<String> {
    let to = payee.map_or(String::new(), |lock| format!(" to {}", name_of(lock)));
    let name = |source| format!("{what} from {}{to}", name_of(source));
    from.aliases.iter().map(name).collect()
}

/// The order of the payees is no part of the terms.
pub(crate) fn list(mut lines: Vec<String>) -> String {
    lines.sort();
    lines.join("\n")
}

/// Where all is sent, the cells say how much that is.
pub(crate) fn from_cells(line: &str, cells: &[OutPoint]) -> String {
    let mut cells: Vec<String> = cells.iter().map(out_point_to_text).collect();
    cells.sort();
    format!("{line} from {}", cells.join(" "))
}
