//! Transactions, cells and addresses, as several commands report them.

use ckb_sphincs_core::amount::Ckb;
use ckb_sphincs_core::cell::Cell;
use ckb_sphincs_core::review::Review;
use ckb_sphincs_core::text::out_point_to_text;
use ckb_sphincs_wallet::report::{AddressReport, Decimal, LeftReport, TransactionReport};
use ckb_sphincs_wallet::{Reason, Receiving};
use serde_json::{Value, json};

use super::advice;

pub const PROGRAM: &str = "ckb-sphincs-tools";

pub fn shannons(amount: u64) -> Value {
    json!(Decimal(amount))
}

pub fn transaction(review: &Review) -> Value {
    json!(TransactionReport::from(review))
}

/// Lists cells with the reason why each is not spent.
pub fn left_cells(left: &[(Cell, Reason)], prefix: &str) -> (String, Vec<LeftReport>) {
    let line = |(cell, reason): &(Cell, Reason)| {
        let name = out_point_to_text(&cell.out_point);
        let capacity = Ckb(cell.capacity());
        format!("{prefix}{name} ({capacity}): {}\n", advice::reason(*reason))
    };
    left.iter()
        .map(|it| (line(it), LeftReport::from(it)))
        .unzip()
}

pub fn address(receiving: &Receiving) -> (String, Value) {
    let report = AddressReport::from(receiving);
    let script = &report.script;
    let mut text = format!("{}\n", report.place.address);
    text += &format!("  network    {}\n", receiving.network);
    text += &format!("  lock       {}\n", report.place.description);
    text += &format!(
        "  code hash  {:#x} ({})\n",
        script.code_hash, script.hash_type
    );
    text += &format!("  args       {}\n", script.args);
    if let Some(code) = &receiving.place.code {
        text += &format!("  code cell  {code}\n");
    }
    (text, json!(report))
}
