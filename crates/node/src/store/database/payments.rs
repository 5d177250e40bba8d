//! Payments and their attempts. A payment is always read and written whole.

use std::collections::HashSet;

use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_wallet::store::{Applied, Attempt, AttemptState, ChangeSet, Query, Record, Stage};
use ckb_types::H256;
use ckb_types::prelude::*;
use rusqlite::types::Value;
use rusqlite::{Connection, params, params_from_iter};

use super::Checked;
use super::lookup::Term;
use super::rows::{self, Row, blob, execute, get, select};

const STAGES: [Stage; 6] = [
    Stage::Built,
    Stage::Open,
    Stage::Reported,
    Stage::Undone,
    Stage::Cancelled,
    Stage::Found,
];
const STATES: [AttemptState; 3] = [AttemptState::Built, AttemptState::Sent, AttemptState::Void];

fn stage_name(stage: Stage) -> Value {
    let name = match stage {
        Stage::Built => "built",
        Stage::Open => "open",
        Stage::Reported => "reported",
        Stage::Undone => "undone",
        Stage::Cancelled => "cancelled",
        Stage::Found => "found",
    };
    Value::Text(name.into())
}

fn state_name(state: AttemptState) -> Value {
    let name = match state {
        AttemptState::Built => "built",
        AttemptState::Sent => "sent",
        AttemptState::Void => "void",
    };
    Value::Text(name.into())
}

pub fn find(connection: &Connection, query: Query) -> Checked<Vec<Record>> {
    let numbers = Term::of(query).find(connection)?.into_iter();
    numbers.map(|number| load(connection, number)).collect()
}

pub fn apply(connection: &Connection, changes: &ChangeSet) -> Checked<Applied> {
    // New numbers must be above those that are free only until their payments are put back.
    let mut next_number = next_number(connection)?;
    // All are taken out first, so that an id or an attempt can pass from one to another.
    let mut numbers = Vec::new();
    for record in changes.removed.iter().chain(&changes.saved) {
        let number = Term::uid(&record.uid).find(connection)?.pop();
        let revision = match number {
            Some(number) => take_out(connection, number)?.revision,
            None => 0,
        };
        if record.revision != revision {
            return Ok(Applied::Conflict);
        }
        numbers.push(number);
    }
    for (record, number) in changes.saved.iter().zip(&numbers[changes.removed.len()..]) {
        if is_taken(connection, record)? {
            return Ok(Applied::Conflict);
        }
        insert(connection, number.unwrap_or(next_number), record)?;
        next_number += i64::from(number.is_none());
    }
    Ok(Applied::Done)
}

fn next_number(connection: &Connection) -> Checked<i64> {
    let sql = "SELECT coalesce(max(number), 0) + 1 FROM payment";
    let [number] = rows::columns(select(connection, sql, [])?.pop())?;
    get(&number)
}

/// The terms that only this payment may have.
fn unique_terms(record: &Record) -> Vec<Term> {
    let mut terms = vec![Term::uid(&record.uid)];
    terms.extend(record.id.as_deref().map(Query::Id).map(Term::of));
    let attempts = record.attempts.iter().map(|it| Query::Attempt(&it.hash));
    terms.extend(attempts.map(Term::of));
    terms
}

fn terms(record: &Record) -> Vec<Term> {
    let mut terms = unique_terms(record);
    terms.extend(record.is_watched.then(|| Term::of(Query::Watched)));
    terms.extend(record.keys.iter().map(Query::Key).map(Term::of));
    terms
}

fn is_taken(connection: &Connection, record: &Record) -> Checked<bool> {
    for term in unique_terms(record) {
        if !term.find(connection)?.is_empty() {
            return Ok(true);
        }
    }
    let mut hashes = HashSet::new();
    Ok(!record.attempts.iter().all(|it| hashes.insert(&it.hash)))
}

fn take_out(connection: &Connection, number: i64) -> Checked<Record> {
    let record = load(connection, number)?;
    execute(connection, "DELETE FROM payment WHERE number = ?", [number])?;
    execute(
        connection,
        "DELETE FROM attempt WHERE payment = ?",
        [number],
    )?;
    for key in &record.keys {
        let sql = "DELETE FROM payment_key WHERE key = ? AND payment = ?";
        execute(connection, sql, params![key.as_bytes(), number])?;
    }
    for term in terms(&record) {
        term.remove(connection, number)?;
    }
    Ok(record)
}

fn insert(connection: &Connection, number: i64, record: &Record) -> Checked<()> {
    let revision = rows::from_u64(record.revision + 1);
    let mut payment: Row = vec![
        number.into(),
        blob(&record.uid),
        revision.clone(),
        record.id.clone().into(),
        blob(&record.payer),
        record.terms.as_ref().map(|it| it.0.to_vec()).into(),
        Value::Blob(record.keys.iter().flat_map(|it| it.0).collect()),
        blob(record.anchor.as_slice()),
        stage_name(record.stage),
        record.is_watched.into(),
        record.is_sealed.into(),
    ];
    let attempt_row = |(position, attempt): (i64, &Attempt)| -> Row {
        let has_memos = !attempt.memos.is_empty();
        let memos = has_memos.then(|| serde_json::json!(attempt.memos).to_string());
        vec![
            number.into(),
            position.into(),
            revision.clone(),
            blob(attempt.hash.as_slice()),
            rows::from_out_points(&attempt.inputs),
            attempt.transaction.as_ref().map(|it| it.to_vec()).into(),
            attempt.file.clone().into(),
            memos.into(),
            state_name(attempt.state),
            attempt.is_cancellation.into(),
        ]
    };
    let attempts: Vec<Row> = (0..).zip(&record.attempts).map(attempt_row).collect();
    payment.push(rows::checksum(
        payment.iter().chain(attempts.iter().flatten()),
    ));

    let sql = "INSERT INTO payment VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    execute(connection, sql, params_from_iter(payment))?;
    for attempt in attempts {
        let sql = "INSERT INTO attempt VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        execute(connection, sql, params_from_iter(attempt))?;
    }
    for key in &record.keys {
        let sql = "INSERT OR IGNORE INTO payment_key VALUES (?, ?)";
        execute(connection, sql, params![key.as_bytes(), number])?;
    }
    for term in terms(record) {
        term.add(connection, number)?;
    }
    Ok(())
}

fn load(connection: &Connection, number: i64) -> Checked<Record> {
    let sql = "SELECT * FROM payment WHERE number = ?";
    let payment: [Value; 12] = rows::columns(select(connection, sql, [number])?.pop())?;
    let sql = "SELECT * FROM attempt WHERE payment = ? ORDER BY position";
    let attempts = select(connection, sql, [number])?;
    let [covered @ .., checksum] = &payment;
    rows::verify(covered.iter().chain(attempts.iter().flatten()), checksum)?;

    let [
        _,
        uid,
        revision,
        id,
        payer,
        terms,
        keys,
        anchor,
        stage,
        is_watched,
        is_sealed,
    ] = covered;
    let keys: Vec<u8> = get(keys)?;
    let stage = STAGES.into_iter().find(|it| stage_name(*it) == *stage);
    Ok(Record {
        uid: get(uid)?,
        revision: rows::to_u64(revision)?,
        id: get(id)?,
        payer: get(payer)?,
        terms: get::<Option<[u8; 32]>>(terms)?.map(H256),
        keys: keys.as_chunks().0.iter().copied().map(H256).collect(),
        anchor: rows::entity(anchor)?,
        attempts: attempts.into_iter().map(attempt).collect::<Checked<_>>()?,
        stage: stage.ok_or_else(rows::malformed)?,
        is_watched: get(is_watched)?,
        is_sealed: get(is_sealed)?,
    })
}

fn attempt(row: Row) -> Checked<Attempt> {
    let [
        _,
        _,
        _,
        hash,
        inputs,
        tx,
        file,
        memos,
        state,
        is_cancellation,
    ] = rows::columns(Some(row))?;
    let memos = match get::<Option<String>>(&memos)? {
        Some(text) => serde_json::from_str(&text).map_err(|_| rows::malformed())?,
        None => Memos::new(),
    };
    let state = STATES.into_iter().find(|it| state_name(*it) == state);
    Ok(Attempt {
        hash: rows::entity(&hash)?,
        inputs: rows::to_out_points(&inputs)?,
        transaction: get::<Option<Vec<u8>>>(&tx)?.map(Into::into),
        file: get(&file)?,
        memos,
        state: state.ok_or_else(rows::malformed)?,
        is_cancellation: get(&is_cancellation)?,
    })
}
