//! The small tables, which are read whole. Each has one checksum, in the table `summary`.

use ckb_sphincs_core::address::Network;
use ckb_sphincs_core::asset::token::Label;
use ckb_sphincs_core::deployment::{Deployment, LockKind};
use ckb_sphincs_wallet::store::{ChangeSet, Checkpoint};
use ckb_types::H256;
use ckb_types::packed::OutPoint;
use ckb_types::prelude::*;
use rusqlite::types::Value;
use rusqlite::{Connection, params};

use super::Checked;
use super::rows::{self, Row, blob, execute, get, select};
use crate::store::Problem;

const CHAIN: &str = "chain";
const SAFE_CELLS: &str = "safe cells";

struct List {
    name: &'static str,
    select: &'static str,
}

const CHECKPOINTS: List = List {
    name: "checkpoint",
    select: "SELECT lock, next_block FROM checkpoint ORDER BY lock",
};
const DEPLOYMENTS: List = List {
    name: "deployment",
    select: "SELECT tx_hash, output, param_set, data_hash FROM deployment ORDER BY tx_hash, output",
};

const TOKENS: List = List {
    name: "token",
    select: "SELECT type_hash, symbol, decimals FROM token ORDER BY type_hash",
};
/// The table is made with its first row, so that a database without it needs no upgrade.
const CREATE_TOKENS: &str = "CREATE TABLE token (
    type_hash BLOB PRIMARY KEY,
    symbol TEXT NOT NULL,
    decimals INTEGER NOT NULL
) STRICT, WITHOUT ROWID";

impl List {
    fn read(&self, connection: &Connection) -> Checked<Vec<Row>> {
        let all = select(connection, self.select, [])?;
        rows::verify(all.iter().flatten(), &summary(connection, self.name)?)?;
        Ok(all)
    }

    fn seal(&self, connection: &Connection) -> Checked<()> {
        let all = select(connection, self.select, [])?;
        set_summary(connection, self.name, rows::checksum(all.iter().flatten()))
    }

    fn change(&self, connection: &Connection, change: impl FnOnce() -> Checked<()>) -> Checked<()> {
        // A new checksum must not cover old damage.
        self.read(connection)?;
        change()?;
        self.seal(connection)
    }
}

fn summary(connection: &Connection, name: &str) -> Checked<Value> {
    let sql = "SELECT value FROM summary WHERE name = ?";
    let [value] = rows::columns(select(connection, sql, [name])?.pop())?;
    Ok(value)
}

fn set_summary(connection: &Connection, name: &str, value: Value) -> Checked<()> {
    let sql = "INSERT OR REPLACE INTO summary VALUES (?, ?)";
    execute(connection, sql, params![name, value])
}

pub fn initialise(connection: &Connection, network: &Network) -> Checked<()> {
    set_summary(connection, CHAIN, blob(network.0.as_bytes()))?;
    CHECKPOINTS.seal(connection)?;
    DEPLOYMENTS.seal(connection)
}

pub fn check_chain(connection: &Connection, network: &Network) -> Checked<()> {
    if summary(connection, CHAIN)? != blob(network.0.as_bytes()) {
        return Err(Problem::OtherChain);
    }
    Ok(())
}

pub fn checkpoints(connection: &Connection) -> Checked<Vec<Checkpoint>> {
    let decode = |row| {
        let [lock, next_block] = rows::columns(Some(row))?;
        Ok(Checkpoint {
            lock: rows::entity(&lock)?,
            next_block: rows::to_u64(&next_block)?,
        })
    };
    CHECKPOINTS
        .read(connection)?
        .into_iter()
        .map(decode)
        .collect()
}

pub fn deployments(connection: &Connection) -> Checked<Vec<Deployment>> {
    let decode = |row| {
        let [tx_hash, output, set, data_hash] = rows::columns(Some(row))?;
        let kind = match get::<Option<String>>(&set)? {
            Some(name) if name == LockKind::Delegate.name() => LockKind::Delegate,
            Some(set) => LockKind::Single(set.parse().map_err(|_| rows::malformed())?),
            None => LockKind::AllInOne,
        };
        let out_point = OutPoint::new(rows::entity(&tx_hash)?, get(&output)?);
        Ok(Deployment::new(kind, H256(get(&data_hash)?), out_point))
    };
    DEPLOYMENTS
        .read(connection)?
        .into_iter()
        .map(decode)
        .collect()
}

/// If damage hides the table or its checksum, the other still says that there should be both.
fn has_tokens(connection: &Connection) -> Checked<bool> {
    let sql = "SELECT 1 FROM summary WHERE name = ?1
               UNION ALL SELECT 1 FROM sqlite_schema WHERE name = ?1";
    Ok(!select(connection, sql, [TOKENS.name])?.is_empty())
}

pub fn tokens(connection: &Connection) -> Checked<Vec<(H256, Label)>> {
    if !has_tokens(connection)? {
        return Ok(Vec::new());
    }
    let decode = |row| {
        let [type_hash, symbol, decimals] = rows::columns(Some(row))?;
        let label = Label::new(&get::<String>(&symbol)?, get(&decimals)?);
        Ok((H256(get(&type_hash)?), label.ok_or_else(rows::malformed)?))
    };
    TOKENS.read(connection)?.into_iter().map(decode).collect()
}

/// These need no checksum: damage can only make a cell pass for one that is not known to be safe.
pub fn safe_cells(connection: &Connection) -> Checked<Vec<OutPoint>> {
    let sql = "SELECT value FROM summary WHERE name = ?";
    let found = select(connection, sql, [SAFE_CELLS])?;
    let Some(Value::Blob(bytes)) = found.iter().flatten().next() else {
        return Ok(Vec::new());
    };
    let cells = bytes.chunks(OutPoint::TOTAL_SIZE);
    Ok(cells
        .filter_map(|it| OutPoint::from_slice(it).ok())
        .collect())
}

fn save_safe_cells(connection: &Connection, new: &[OutPoint]) -> Checked<()> {
    let mut cells = safe_cells(connection)?;
    cells.retain(|it| !new.contains(it));
    let bytes = cells.iter().chain(new).flat_map(OutPoint::as_slice);
    set_summary(
        connection,
        SAFE_CELLS,
        Value::Blob(bytes.copied().collect()),
    )
}

pub fn apply(connection: &Connection, changes: &ChangeSet) -> Checked<()> {
    if !changes.saved_tokens.is_empty() {
        if !has_tokens(connection)? {
            execute(connection, CREATE_TOKENS, [])?;
            TOKENS.seal(connection)?;
        }
        TOKENS.change(connection, || save_tokens(connection, changes))?;
    }
    if !changes.safe_cells.is_empty() {
        save_safe_cells(connection, &changes.safe_cells)?;
    }
    if !changes.checkpoints.is_empty() {
        CHECKPOINTS.change(connection, || save_checkpoints(connection, changes))?;
    }
    if !changes.removed_deployments.is_empty() || !changes.saved_deployments.is_empty() {
        DEPLOYMENTS.change(connection, || change_deployments(connection, changes))?;
    }
    Ok(())
}

fn save_checkpoints(connection: &Connection, changes: &ChangeSet) -> Checked<()> {
    for Checkpoint { lock, next_block } in &changes.checkpoints {
        let row = [blob(lock.as_slice()), rows::from_u64(*next_block)];
        execute(
            connection,
            "INSERT OR REPLACE INTO checkpoint VALUES (?, ?)",
            row,
        )?;
    }
    Ok(())
}

fn change_deployments(connection: &Connection, changes: &ChangeSet) -> Checked<()> {
    let key = |cell: &OutPoint| (blob(cell.tx_hash().as_slice()), u32::from(cell.index()));
    for cell in &changes.removed_deployments {
        let sql = "DELETE FROM deployment WHERE tx_hash = ? AND output = ?";
        execute(connection, sql, key(cell))?;
    }
    for deployment in &changes.saved_deployments {
        let (tx_hash, output) = key(deployment.out_point());
        // The column has the delegate lock's name in place of a set.
        let set = match deployment.kind() {
            LockKind::Delegate => Some(LockKind::Delegate.name().into()),
            kind => kind.set().map(|it| it.to_string()),
        };
        let data_hash = deployment.data_hash().as_bytes();
        let sql = "INSERT OR REPLACE INTO deployment VALUES (?, ?, ?, ?)";
        execute(connection, sql, params![tx_hash, output, set, data_hash])?;
    }
    Ok(())
}

fn save_tokens(connection: &Connection, changes: &ChangeSet) -> Checked<()> {
    for (type_hash, label) in &changes.saved_tokens {
        let row = params![type_hash.as_bytes(), label.symbol(), label.decimals()];
        execute(
            connection,
            "INSERT OR REPLACE INTO token VALUES (?, ?, ?)",
            row,
        )?;
    }
    Ok(())
}
