//! Searches, each made twice: in a table's own index, and in the table `lookup`.

use ckb_sphincs_wallet::store::Query;
use ckb_types::packed::Byte32;
use ckb_types::prelude::*;
use rusqlite::types::Value;
use rusqlite::{Connection, params};

use super::Checked;
use super::rows::{self, blob, execute, select};
use crate::store::Problem;

/// What a row is found by.
pub struct Term {
    kind: &'static str,
    /// Selects the numbers of the rows, in order.
    sql: &'static str,
    value: Value,
}

impl Term {
    pub fn uid(uid: &[u8]) -> Self {
        Self {
            kind: "uid",
            sql: "SELECT number FROM payment WHERE uid = ?",
            value: blob(uid),
        }
    }

    pub fn ancestor(tx_hash: &Byte32) -> Self {
        Self {
            kind: "ancestor",
            sql: "SELECT number FROM ancestor WHERE tx_hash = ?",
            value: blob(tx_hash.as_slice()),
        }
    }

    pub fn of(query: Query) -> Self {
        match query {
            Query::Watched => Self {
                kind: "watched",
                sql: "SELECT number FROM payment INDEXED BY watched WHERE is_watched AND ?
                      ORDER BY number",
                value: true.into(),
            },
            Query::Id(id) => Self {
                kind: "id",
                sql: "SELECT number FROM payment WHERE id = ?",
                value: id.to_owned().into(),
            },
            Query::Key(key) => Self {
                kind: "key",
                sql: "SELECT payment FROM payment_key WHERE key = ? ORDER BY payment",
                value: blob(key.as_bytes()),
            },
            Query::Attempt(tx_hash) => Self {
                kind: "attempt",
                sql: "SELECT payment FROM attempt WHERE tx_hash = ?",
                value: blob(tx_hash.as_slice()),
            },
        }
    }

    fn token(&self) -> Value {
        rows::checksum([&self.kind.to_owned().into(), &self.value])
    }

    /// The numbers of its rows, in order.
    pub fn find(&self, connection: &Connection) -> Checked<Vec<i64>> {
        let first = select(connection, self.sql, [&self.value])?;
        let sql = "SELECT number FROM lookup WHERE token = ? ORDER BY number";
        if first != select(connection, sql, [self.token()])? {
            return Err(Problem::damaged("two of its indexes disagree"));
        }
        first.iter().flatten().map(rows::get).collect()
    }

    pub fn add(&self, connection: &Connection, number: i64) -> Checked<()> {
        let sql = "INSERT OR IGNORE INTO lookup VALUES (?, ?)";
        execute(connection, sql, params![self.token(), number])
    }

    pub fn remove(&self, connection: &Connection, number: i64) -> Checked<()> {
        let sql = "DELETE FROM lookup WHERE token = ? AND number = ?";
        execute(connection, sql, params![self.token(), number])
    }
}
