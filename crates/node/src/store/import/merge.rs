//! Adding an old payment to a database that may know some of it.
//!
//! What the database has is the newer, and stays. It only gains ids and attempts.

use std::path::Path;

use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_core::text::printable;
use ckb_sphincs_core::{Result, error};
use ckb_sphincs_wallet::store::{Applied, Attempt, AttemptState, ChangeSet, Query, Record, Stage};
use ckb_types::packed::OutPoint;
use ckb_types::prelude::*;

use crate::store::Problem;
use crate::store::database::Transaction;

/// A payment that is reported and final, with no attempt yet.
pub fn new_record(anchor: OutPoint) -> Result<Record> {
    let mut uid = [0; 16];
    getrandom::fill(&mut uid).map_err(|cause| error!(File, "there is no randomness: {cause}"))?;
    Ok(Record {
        uid,
        revision: 0,
        id: None,
        payer: Vec::new(),
        terms: None,
        keys: Vec::new(),
        anchor,
        attempts: Vec::new(),
        stage: Stage::Reported,
        is_watched: false,
        is_sealed: true,
    })
}

/// Applies changes that come from the file at `path`.
pub fn apply(database: &Transaction, changes: &ChangeSet, path: &Path) -> Result<()> {
    match database.apply(changes)? {
        Applied::Done => Ok(()),
        Applied::Conflict => Err(Problem::OldRecord("contradicts another".into()).at(path)),
    }
}

/// Adds the payment that is from the file at `path`.
pub fn add(database: &Transaction, mut old: Record, path: &Path) -> Result<()> {
    let mut same = match &old.id {
        Some(id) => database.payments(Query::Id(id))?.pop(),
        None => None,
    };
    let mut taken = Vec::new();
    for attempt in std::mem::take(&mut old.attempts) {
        let Some(owner) = database.payments(Query::Attempt(&attempt.hash))?.pop() else {
            old.attempts.push(attempt);
            continue;
        };
        if same.is_none() && (old.id.is_none() || owner.id.is_none()) {
            same = Some(owner);
        }
        taken.push(attempt);
    }
    let record = match same {
        Some(stored) => {
            let merged = merge(stored.clone(), old, &taken).map_err(|it| it.at(path))?;
            if merged == stored {
                return Ok(());
            }
            merged
        }
        None => with_stand_ins(old, taken),
    };
    let changes = ChangeSet {
        saved: vec![record],
        ..ChangeSet::default()
    };
    apply(database, &changes, path)
}

/// `old` has only the attempts that the database lacks, and `taken` are its others.
fn merge(
    mut stored: Record,
    old: Record,
    taken: &[Attempt],
) -> std::result::Result<Record, Problem> {
    if let (Some(id), Some(ours), Some(theirs)) = (&stored.id, &stored.terms, &old.terms)
        && ours != theirs
        && taken.is_empty()
    {
        return Err(Problem::OldRecord(format!(
            "has the id \"{}\", which the database has for other recipients or amounts",
            printable(id)
        )));
    }
    if stored.id.is_none() && old.id.is_some() {
        stored.id = old.id;
        stored.terms = old.terms.or(stored.terms);
    }
    if stored.payer.len() < old.payer.len() {
        stored.payer = old.payer;
    }
    // The chain showed the transaction, and the old record tells whose it is.
    if stored.stage == Stage::Found {
        stored.stage = if old.stage == Stage::Open {
            Stage::Open
        } else {
            Stage::Reported
        };
        stored.is_watched |= old.stage == Stage::Open;
        stored.keys = old.keys;
    }
    for attempt in &mut stored.attempts {
        if let Some(old) = taken.iter().find(|it| it.hash == attempt.hash)
            && attempt.memos.is_empty()
        {
            attempt.memos = old.memos.clone();
        }
    }
    for mut attempt in old.attempts {
        if attempt.state != AttemptState::Void {
            stored.is_watched |= old.is_watched;
            if old.anchor != stored.anchor {
                // It can commit beside the others. So it is never sent, and they are never void.
                attempt.transaction = None;
                stored.is_sealed = false;
            }
        }
        stored.attempts.push(attempt);
    }
    Ok(stored)
}

/// Where another id has one of its transactions, a hash that no transaction has takes that one's
/// place. The id stays used, and it is never void, so only the user can have it paid anew.
fn with_stand_ins(mut record: Record, taken: Vec<Attempt>) -> Record {
    for attempt in taken {
        record.is_sealed &= attempt.state == AttemptState::Void;
        record.attempts.push(Attempt {
            hash: data_hash(&[attempt.hash.as_slice(), &record.uid].concat()).into(),
            transaction: None,
            ..attempt
        });
    }
    record
}
