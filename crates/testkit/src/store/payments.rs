//! The rules for payments.

use ckb_sphincs_core::Result;
use ckb_sphincs_core::memo::Memos;
use ckb_sphincs_wallet::store::{Attempt, AttemptState, ChangeSet, Query, Record, Stage};
use ckb_types::packed::OutPoint;

use super::samples::{attempt, cell, checkpoint, deployment, hash, record, saved, saving};
use super::{Subject, same};

fn removing(record: &Record) -> ChangeSet {
    ChangeSet {
        removed: vec![record.clone()],
        ..ChangeSet::default()
    }
}

/// Every query that has to find it, but that for the watched ones.
fn queries(record: &Record) -> Vec<Query<'_>> {
    let mut queries = Vec::from_iter(record.id.as_deref().map(Query::Id));
    queries.extend(record.keys.iter().map(Query::Key));
    queries.extend(record.attempts.iter().map(|it| Query::Attempt(&it.hash)));
    queries
}

pub fn has(subject: &Subject, record: &Record) -> Result<()> {
    let mut queries = queries(record).into_iter();
    queries.try_for_each(|query| subject.finds(query, &[record]))
}

pub fn lacks(subject: &Subject, record: &Record) -> Result<()> {
    let mut queries = queries(record).into_iter();
    queries.try_for_each(|query| subject.finds(query, &[]))
}

/// A change of every kind but a removal.
pub fn everything() -> ChangeSet {
    ChangeSet {
        ancestors: vec![(hash("ancestor").into(), vec![cell("old")])],
        checkpoints: vec![checkpoint(1, 1)],
        saved_deployments: vec![deployment(1, 0)],
        ..saving([&record("new")])
    }
}

/// There is nothing of [`everything`].
pub fn has_nothing(subject: &Subject) -> Result<()> {
    let store = subject.store();
    let network = &subject.network;
    lacks(subject, &record("new"))?;
    let inputs = store.inputs_of(network, &hash("ancestor").into())?;
    same("an ancestor's inputs", &inputs, &Vec::new())?;
    same("the checkpoints", &store.checkpoints(network)?, &Vec::new())?;
    same("the deployments", &store.deployments(network)?, &Vec::new())
}

pub fn starts_empty(subject: &Subject) -> Result<()> {
    has_nothing(subject)?;
    subject.apply(&ChangeSet::default())?;
    subject.finds(Query::Watched, &[])
}

pub fn keeps_fields(subject: &Subject) -> Result<()> {
    use Stage::{Built, Cancelled, Found, Open, Reported, Undone};
    let stages = [Built, Open, Reported, Undone, Cancelled, Found];
    let mut records = Vec::from_iter(stages.map(|stage| Record {
        stage,
        ..record(format!("{stage:?}"))
    }));
    let bare = Attempt {
        inputs: Vec::new(),
        transaction: None,
        memos: Memos::new(),
        ..attempt("bare")
    };
    records.push(Record {
        id: None,
        payer: Vec::new(),
        terms: None,
        keys: Vec::new(),
        anchor: OutPoint::null(),
        attempts: vec![bare],
        is_watched: false,
        is_sealed: false,
        ..record("bare")
    });
    let mut full = record("full");
    full.payer.truncate(8);
    full.keys = (0..5).map(hash).collect();
    full.attempts = (0..12).map(attempt).collect();
    full.attempts[0].state = AttemptState::Void;
    full.attempts[1].state = AttemptState::Built;
    full.attempts[1].file = Some("C:\\März\\it's \"ours\".json".into());
    full.attempts[2].is_cancellation = true;
    full.attempts[3].memos = Memos::from([(2, "发票\n\0".into()), (u32::MAX, String::new())]);
    // As large as a block.
    full.attempts[4].inputs = (0..2000).map(cell).collect();
    full.attempts[4].transaction = Some((0..=255).cycle().take(600_000).collect());
    records.push(full);

    subject.apply(&saving(&records))?;
    records.iter().try_for_each(|it| has(subject, &saved(it)))
}

pub fn compares_ids(subject: &Subject) -> Result<()> {
    let long = "é".repeat(199);
    let (long_a, long_b) = (format!("{long}a"), format!("{long}b"));
    let ids = [
        "pay", "Pay", "pay-1", "p_y", "%", "7", "07", "7.0", "é", "e\u{301}", "e", "a/../b", "b",
        "'; --", &long_a, &long_b,
    ];
    for id in ids {
        subject.finds(Query::Id(id), &[])?;
        subject.save(&record(id))?;
    }
    let mut records = ids.into_iter().map(record);
    records.try_for_each(|it| has(subject, &saved(&it)))
}

pub fn keeps_order(subject: &Subject) -> Result<()> {
    let key = hash("shared");
    let keyed = |seed| Record {
        keys: vec![key.clone()],
        ..record(seed)
    };
    let records: Vec<Record> = (0..12).rev().map(keyed).collect();
    subject.apply(&saving(&records[..6]))?;
    for record in &records[6..] {
        subject.save(record)?;
    }
    let mut records: Vec<Record> = records.iter().map(saved).collect();
    // Neither saving one again nor a time unwatched moves it.
    records[0].is_watched = false;
    records[0] = subject.save(&records[0])?;
    subject.finds(Query::Watched, &Vec::from_iter(&records[1..]))?;
    records[0].is_watched = true;
    records[0] = subject.save(&records[0])?;
    // A new one comes last, wherever it is in its change set.
    subject.apply(&removing(&records.remove(3)))?;
    let new = keyed(12);
    subject.apply(&saving([&new, &records[10]]))?;
    records[10] = saved(&records[10]);
    records.push(saved(&new));
    subject.finds(Query::Watched, &Vec::from_iter(&records))?;
    subject.finds(Query::Key(&key), &Vec::from_iter(&records))
}

pub fn replaces(subject: &Subject) -> Result<()> {
    let old = subject.save(&record("old"))?;
    let new = subject.save(&Record {
        uid: old.uid,
        revision: old.revision,
        is_watched: false,
        ..record("new")
    })?;
    has(subject, &new)?;
    lacks(subject, &old)?;
    subject.finds(Query::Watched, &[])
}

pub fn removes(subject: &Subject) -> Result<()> {
    let gone = subject.save(&record("gone"))?;
    let kept = subject.save(&record("kept"))?;
    subject.apply(&removing(&gone))?;
    lacks(subject, &gone)?;
    subject.finds(Query::Watched, &[&kept])?;
    has(subject, &subject.save(&record("gone"))?)?;

    // Removals come first.
    let heir = Record {
        uid: record("heir").uid,
        ..record("kept")
    };
    subject.apply(&ChangeSet {
        removed: vec![kept],
        ..saving([&heir])
    })?;
    has(subject, &saved(&heir))
}

pub fn checks_revisions(subject: &Subject) -> Result<()> {
    let first = subject.save(&record("one"))?;
    let second = subject.save(&first)?;
    subject.refuses("saving it as new", &saving([&record("one")]))?;
    subject.refuses("saving an old revision", &saving([&first]))?;
    subject.refuses("saving a later revision", &saving([&saved(&second)]))?;
    subject.refuses("saving it twice at once", &saving([&second, &second]))?;
    subject.refuses("removing an old revision", &removing(&first))?;
    has(subject, &second)?;
    subject.apply(&removing(&second))?;
    subject.refuses("saving a removed payment", &saving([&second]))?;
    subject.refuses("removing a removed payment", &removing(&second))?;
    lacks(subject, &second)
}

pub fn keeps_unique(subject: &Subject) -> Result<()> {
    let mut owner = record("owner");
    owner.is_watched = false;
    owner.attempts[0].state = AttemptState::Void;
    let mut owner = subject.save(&owner)?;
    let with_id_of = |other: &Record| Record {
        id: other.id.clone(),
        ..record("rival")
    };
    let with_attempt_of = |other: &Record| {
        let mut rival = record("rival");
        rival.attempts.push(other.attempts[0].clone());
        rival
    };
    let new = record("new");
    for (what, changes) in [
        ("a used id", saving([&with_id_of(&owner)])),
        ("a used attempt", saving([&with_attempt_of(&owner)])),
        ("one new id twice", saving([&new, &with_id_of(&new)])),
        (
            "one new attempt twice",
            saving([&new, &with_attempt_of(&new)]),
        ),
    ] {
        subject.refuses(what, &changes)?;
    }
    has(subject, &owner)?;

    // Only the outcome counts, so both can pass to another payment in one change.
    let mut heir = with_attempt_of(&owner);
    heir.id = owner.id.take();
    owner.attempts = vec![attempt("another")];
    subject.apply(&saving([&heir, &owner]))?;
    has(subject, &saved(&heir))?;
    // Any number of payments have no id.
    has(subject, &subject.save(&Record { id: None, ..new })?)
}

pub fn is_atomic(subject: &Subject) -> Result<()> {
    let kept = subject.save(&record("kept"))?;
    let other = subject.save(&record("other"))?;
    let with_used_id = Record {
        id: other.id.clone(),
        ..record("rival")
    };
    for conflicting in [record("other"), with_used_id] {
        let mut changes = everything();
        changes.removed.push(kept.clone());
        changes.saved.push(conflicting);
        subject.refuses("a change set that ends in a conflict", &changes)?;
        has_nothing(subject)?;
        subject.finds(Query::Watched, &[&kept, &other])?;
    }
    Ok(())
}
