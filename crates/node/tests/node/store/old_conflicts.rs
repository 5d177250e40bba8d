//! Old records that share a transaction, or that the database knows in part.

use ckb_sphincs_testkit::old_homes::OldWriter;
use ckb_sphincs_testkit::store::samples::*;
use ckb_sphincs_wallet::store::{Attempt, AttemptState, Stage};
use ckb_types::packed::{Byte32, OutPoint};

use super::*;

fn folder() -> (Folder, OldWriter) {
    let folder = Folder::new();
    let writer = OldWriter(folder.join(""));
    (folder, writer)
}

#[track_caller]
fn one(folder: &Folder, query: Query) -> Record {
    let mut found = folder.find(query);
    assert_eq!(found.len(), 1, "{query:?}");
    found.remove(0)
}

fn hashes(record: &Record) -> Vec<&Byte32> {
    record.attempts.iter().map(|it| &it.hash).collect()
}

/// Another payment that came out as the same transaction.
fn twin_of(other: &Record) -> Record {
    Record {
        anchor: other.anchor.clone(),
        attempts: other.attempts.clone(),
        ..record("twin")
    }
}

#[test]
fn a_note_that_shares_a_transaction_finds_its_owner() {
    for owner_has_id in [true, false] {
        let (folder, old) = folder();
        let owner = record("owner");
        let mut note = twin_of(&owner);
        note.attempts.push(attempt("higher fee"));
        old.note(&note);
        if owner_has_id {
            old.id(&owner);
        } else {
            old.note(&owner);
        }
        let found = one(&folder, Query::Key(&note.keys[0]));
        assert_eq!(hashes(&found), hashes(&note));
        assert_eq!(found.stage, Stage::Open);
        assert_eq!(found.id.is_some(), owner_has_id);
        assert_eq!(found.keys.contains(&owner.keys[0]), !owner_has_id);
        assert_eq!(folder.find(Query::Watched), [found]);
    }
}

#[test]
fn attempts_under_another_anchor_stay_a_payment_of_their_own() {
    let (folder, old) = folder();
    let owner = record("owner");
    let mut note = record("note");
    note.attempts.push(owner.attempts[0].clone());
    old.id(&owner);
    old.note(&note);
    let found = folder.find(Query::Key(&note.keys[0]));
    assert!(
        found
            .iter()
            .map(|it| &it.anchor)
            .eq([&owner.anchor, &note.anchor])
    );
    assert!(found.iter().all(|it| it.attempts.len() == 1));
}

#[test]
fn a_note_and_an_open_file_of_one_transaction_are_one_sent_payment() {
    let (folder, old) = folder();
    let note = record("note");
    old.note(&note);
    old.open_file(&note.attempts[0], "pay.json");
    let found = one(&folder, Query::Watched);
    assert_eq!((found.stage, &found.keys), (Stage::Open, &note.keys));
    assert_eq!(found.attempts[0].state, AttemptState::Sent);
    assert_eq!(found.attempts[0].file.as_deref(), Some("pay.json"));
}

#[test]
fn two_ids_of_one_transaction_both_stay_used() {
    let (folder, old) = folder();
    let first = record("first");
    old.id(&first);
    old.id(&twin_of(&first));
    let owner = one(&folder, Query::Attempt(&first.attempts[0].hash));
    let other = if owner.id == first.id {
        "twin"
    } else {
        "first"
    };
    let other = one(&folder, Query::Id(other));
    assert_eq!(other.anchor, first.anchor);
    assert!(owner.is_sealed && !other.is_sealed);
}

#[test]
fn an_id_with_only_void_attempts_has_no_anchor() {
    let (folder, old) = folder();
    let mut void = record("void");
    void.attempts[0].state = AttemptState::Void;
    old.id(&void);
    old.open_file(&void.attempts[0], "pay.json");
    old.note(&twin_of(&void));
    let found = one(&folder, Query::Id("void"));
    assert_eq!(found.anchor, OutPoint::null());
    assert_eq!(found.attempts[0].state, AttemptState::Void);
    assert_eq!(folder.find(Query::Watched), []);
}

#[test]
fn an_attempt_that_was_void_and_was_made_again_is_live() {
    let (folder, old) = folder();
    let mut again = record("again");
    again.attempts.push(Attempt {
        state: AttemptState::Void,
        ..attempt("again")
    });
    old.id(&again);
    let attempts = one(&folder, Query::Id("again")).attempts;
    assert!(attempts.iter().map(|it| it.state).eq([AttemptState::Sent]));
}

#[test]
fn an_id_that_only_its_traces_name_stays_used() {
    let (folder, old) = folder();
    old.trace(&attempt(1), Some("lost"));
    old.trace(&attempt(2), Some("lost"));
    assert_eq!(one(&folder, Query::Id("lost")).attempts.len(), 2);

    // A run was killed before it added this attempt to the id, so it was never sent.
    old.id(&record("kept"));
    old.trace(&attempt(3), Some("kept"));
    assert_eq!(
        hashes(&one(&folder, Query::Id("kept"))),
        hashes(&record("kept"))
    );
    assert_eq!(one(&folder, Query::Attempt(&attempt(3).hash)).id, None);
}

#[test]
fn an_old_id_claims_the_transaction_that_was_found_on_the_chain() {
    let (folder, old) = folder();
    let lost = record("lost");
    folder.apply(&saving([&Record {
        id: None,
        terms: None,
        stage: Stage::Found,
        ..lost.clone()
    }]));
    old.id(&lost);
    let found = one(&folder, Query::Id("lost"));
    assert_eq!((found.uid, &found.terms), (lost.uid, &lost.terms));
    assert_eq!(found.stage, Stage::Reported);
}

#[test]
fn an_id_with_two_histories_keeps_the_attempts_of_both() {
    let (folder, old) = folder();
    let ours = record("id");
    folder.apply(&saving([&ours]));
    let mut theirs = Record {
        anchor: cell("other"),
        attempts: vec![attempt("other")],
        ..ours.clone()
    };
    old.id(&theirs);
    let found = one(&folder, Query::Id("id"));
    assert_eq!(hashes(&found), [hashes(&ours), hashes(&theirs)].concat());
    assert!(found.anchor == ours.anchor && !found.is_sealed);

    theirs.terms = Some(hash("other terms"));
    theirs.attempts = vec![attempt("other terms")];
    let path = old.id(&theirs);
    let path = path.to_str().unwrap().replace("/ids/", "/ids.importing/");
    folder.is_refused(Path::new(&path), "other recipients or amounts");
    fs::remove_file(path).unwrap();
    assert_eq!(one(&folder, Query::Id("id")), found);
}
