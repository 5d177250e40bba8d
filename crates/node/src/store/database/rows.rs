//! Rows as lists of values, which is the form that checksums cover.

use ckb_types::packed::OutPoint;
use ckb_types::prelude::*;
use rusqlite::types::{FromSql, Value};
use rusqlite::{Connection, Params};

use super::Checked;
use crate::store::Problem;

pub type Row = Vec<Value>;

pub fn select(connection: &Connection, sql: &str, params: impl Params) -> Checked<Vec<Row>> {
    let mut statement = connection.prepare_cached(sql)?;
    let columns = statement.column_count();
    let rows = statement.query_map(params, |row| (0..columns).map(|at| row.get(at)).collect())?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn execute(connection: &Connection, sql: &str, params: impl Params) -> Checked<()> {
    connection.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

/// 16 bytes of BLAKE2b over each value's type, length and bytes.
pub fn checksum<'a>(values: impl IntoIterator<Item = &'a Value>) -> Value {
    let mut state = blake2b_simd::Params::new().hash_length(16).to_state();
    for value in values {
        let (kind, bytes): (u8, &[u8]) = match value {
            Value::Null => (0, &[]),
            Value::Integer(number) => (1, &number.to_le_bytes()),
            Value::Real(number) => (2, &number.to_le_bytes()),
            Value::Text(text) => (3, text.as_bytes()),
            Value::Blob(bytes) => (4, bytes),
        };
        state.update(&[kind]);
        state.update(&(bytes.len() as u64).to_le_bytes());
        state.update(bytes);
    }
    blob(state.finalize().as_bytes())
}

pub fn verify<'a>(values: impl IntoIterator<Item = &'a Value>, stored: &Value) -> Checked<()> {
    if checksum(values) != *stored {
        return Err(Problem::damaged("a checksum does not match"));
    }
    Ok(())
}

/// The columns of a row that has to be there.
pub fn columns<const N: usize>(row: Option<Row>) -> Checked<[Value; N]> {
    let row = row.ok_or_else(|| Problem::damaged("a record is missing"))?;
    row.try_into().map_err(|_| malformed())
}

pub fn malformed() -> Problem {
    Problem::damaged("a record is malformed")
}

pub fn get<T: FromSql>(value: &Value) -> Checked<T> {
    T::column_result(value.into()).map_err(|_| malformed())
}

pub fn entity<T: Entity>(value: &Value) -> Checked<T> {
    T::from_slice(&get::<Vec<u8>>(value)?).map_err(|_| malformed())
}

pub fn blob(bytes: &[u8]) -> Value {
    Value::Blob(bytes.to_vec())
}

/// SQLite's integers are signed.
pub fn from_u64(number: u64) -> Value {
    Value::Integer(number.cast_signed())
}

pub fn to_u64(value: &Value) -> Checked<u64> {
    get(value).map(i64::cast_unsigned)
}

pub fn from_out_points(cells: &[OutPoint]) -> Value {
    Value::Blob(Vec::from_iter(cells.iter().map(Entity::as_slice)).concat())
}

pub fn to_out_points(value: &Value) -> Checked<Vec<OutPoint>> {
    let bytes: Vec<u8> = get(value)?;
    let cells = bytes.chunks(OutPoint::TOTAL_SIZE).map(OutPoint::from_slice);
    cells.collect::<Result<_, _>>().map_err(|_| malformed())
}
