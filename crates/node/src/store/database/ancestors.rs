//! The inputs of transactions that payments build on.

use ckb_types::packed::{Byte32, OutPoint};
use ckb_types::prelude::*;
use rusqlite::{Connection, params};

use super::Checked;
use super::lookup::Term;
use super::rows::{self, blob, execute, select};

pub fn inputs(connection: &Connection, tx_hash: &Byte32) -> Checked<Vec<OutPoint>> {
    let Some(number) = Term::ancestor(tx_hash).find(connection)?.pop() else {
        return Ok(Vec::new());
    };
    let sql = "SELECT inputs, checksum FROM ancestor WHERE number = ?";
    let [inputs, checksum] = rows::columns(select(connection, sql, [number])?.pop())?;
    rows::verify([&blob(tx_hash.as_slice()), &inputs], &checksum)?;
    rows::to_out_points(&inputs)
}

pub fn save(connection: &Connection, tx_hash: &Byte32, inputs: &[OutPoint]) -> Checked<()> {
    let term = Term::ancestor(tx_hash);
    let number = term.find(connection)?.pop();
    let tx_hash = blob(tx_hash.as_slice());
    let inputs = rows::from_out_points(inputs);
    let checksum = rows::checksum([&tx_hash, &inputs]);
    let sql = "INSERT OR REPLACE INTO ancestor VALUES (?, ?, ?, ?)";
    execute(connection, sql, params![number, tx_hash, inputs, checksum])?;
    term.add(connection, connection.last_insert_rowid())
}
