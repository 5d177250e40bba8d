//! What a transaction does, for the user to approve. All of it is read from the transaction.

use ckb_types::packed::Script;
use serde_json::{Value, json};

use super::ui::{count, shannons};
use crate::Result;
use crate::text::{out_point_to_text, to_hex};
use crate::tx::{Cell, Ckb, Draft, total};
use crate::wallet::registry::Registry;
use crate::wallet::{Checked, Reason};

/// Longer lists of inputs are cut short in text, and whole in JSON. Outputs never are.
const MAX_LISTED: usize = 8;

pub fn cells(number: usize) -> String {
    format!(
        "{} cell{}",
        count(number as u64),
        if number == 1 { "" } else { "s" }
    )
}

pub fn review(
    registry: &Registry,
    draft: &Draft,
    checked: Option<&Checked>,
) -> Result<(String, Value)> {
    let (tx, inputs) = (draft.unsigned(), draft.inputs());
    let hash = to_hex(tx.hash().raw_data());
    let mut text = format!("Transaction {hash} on {}\n", registry.network);

    let mut sources: Vec<Script> = Vec::new();
    for lock in inputs.iter().map(|cell| cell.output.lock()) {
        if !sources.contains(&lock) {
            sources.push(lock);
        }
    }
    for lock in &sources {
        let own: Vec<&Cell> = inputs
            .iter()
            .filter(|it| it.output.lock() == *lock)
            .collect();
        let held = Ckb(total(own.iter().copied()));
        text += &format!(
            "  from    {held} in {}\n{}",
            cells(own.len()),
            place(registry, lock)?
        );
        for cell in own.iter().take(MAX_LISTED) {
            text += &format!(
                "          {} {}\n",
                out_point_to_text(&cell.out_point),
                content(cell)
            );
        }
        if own.len() > MAX_LISTED {
            text += &format!(
                "          and {} more\n",
                count((own.len() - MAX_LISTED) as u64)
            );
        }
    }

    let mut outputs = Vec::new();
    for cell in (0..).map_while(|index| Cell::of(tx, index)) {
        let lock = cell.output.lock();
        let is_change = sources.contains(&lock) && cell.is_plain();
        let label = if is_change { "change" } else { "to" };
        text += &format!("  {label:8}{}\n{}", content(&cell), place(registry, &lock)?);
        let mut row = cell_report(&cell);
        row["address"] = registry.network.address(&lock)?.into();
        row["description"] = registry.describe(&lock).into();
        row["change"] = is_change.into();
        outputs.push(row);
    }

    let (fee, size) = (draft.fee(), checked.map_or(draft.size(), Checked::size));
    let cycles = checked.map(Checked::cycles);
    text += &format!("  fee     {} for {} bytes\n", Ckb(fee), count(size as u64));
    if let Some(cycles) = cycles {
        text += &format!("  cycles  {}\n", count(cycles));
    }
    let report = json!({
        "tx_hash": hash,
        "inputs": inputs.iter().map(cell_report).collect::<Vec<_>>(),
        "outputs": outputs,
        "fee": shannons(fee),
        "size": size,
        "cycles": cycles,
    });
    Ok((text, report))
}

/// Lists cells with the reason why each is not spent.
pub fn left_cells(left: &[(Cell, Reason)], prefix: &str) -> (String, Vec<Value>) {
    let (mut text, mut rows) = (String::new(), Vec::new());
    for (cell, reason) in left {
        let name = out_point_to_text(&cell.out_point);
        text += &format!("{prefix}{name} ({}): {reason}\n", Ckb(cell.capacity()));
        let mut row = cell_report(cell);
        row["reason"] = json!(reason);
        rows.push(row);
    }
    (text, rows)
}

fn place(registry: &Registry, lock: &Script) -> Result<String> {
    let (address, description) = (registry.network.address(lock)?, registry.describe(lock));
    let args = to_hex(lock.args().raw_data());
    Ok(format!(
        "          {address}\n          {description}, args {args}\n"
    ))
}

fn content(cell: &Cell) -> String {
    let mut text = Ckb(cell.capacity()).to_string();
    if let Some(hash) = type_hash(cell) {
        text += &format!(", type script {hash}");
    }
    if !cell.data.is_empty() {
        text += &format!(", {} bytes of data", count(cell.data.len() as u64));
    }
    text
}

fn type_hash(cell: &Cell) -> Option<String> {
    let script = cell.output.type_().to_opt()?;
    Some(to_hex(script.calc_script_hash().raw_data()))
}

fn cell_report(cell: &Cell) -> Value {
    json!({
        "out_point": out_point_to_text(&cell.out_point),
        "capacity": shannons(cell.capacity()),
        "type_hash": type_hash(cell),
        "data_bytes": cell.data.len(),
    })
}
