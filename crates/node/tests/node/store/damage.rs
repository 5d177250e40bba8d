//! A damaged database gives the right answer or an error, and nothing else.

use ckb_sphincs_core::Result;
use ckb_sphincs_testkit::store::samples::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const PAGE: usize = 4096;
/// Enough for several pages in each table and index of payments.
const PAYMENTS: usize = 160;
/// The key that all payments have, so that one query reads every row.
const SHARED: &str = "shared";

fn payment(number: usize) -> Record {
    let mut record = record(format!(
        "withdrawal {number} of the {PAYMENTS} that are stored"
    ));
    record.keys.push(hash(SHARED));
    record.is_watched = number.is_multiple_of(20);
    record
}

/// A folder with records of every kind, and its database's bytes before the last change.
fn filled() -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    let payments = Vec::from_iter((0..PAYMENTS).map(payment));
    folder.apply(&ChangeSet {
        ancestors: vec![(hash("ancestor").into(), vec![cell("old")])],
        checkpoints: vec![checkpoint(1, 7)],
        saved_deployments: vec![deployment(1, 0)],
        ..saving(&payments[..PAYMENTS - 10])
    });
    let earlier = fs::read(folder.database()).unwrap();
    let mut changes = saving(&payments[PAYMENTS - 10..]);
    changes.saved.push(Record {
        is_sealed: false,
        ..saved(&payments[0])
    });
    changes.checkpoints.push(checkpoint(1, 8));
    changes.saved_deployments.push(deployment(2, 0));
    folder.apply(&changes);
    (folder, earlier)
}

/// The answers to the queries for whole lists, and to those for one payment.
fn answers(folder: &Folder, payment: &Record) -> Vec<Result<String>> {
    fn text(answer: Result<impl std::fmt::Debug>) -> Result<String> {
        answer.map(|it| format!("{it:?}"))
    }
    let home = folder.home();
    let network = &folder.network;
    vec![
        text(home.payments(network, Query::Watched)),
        text(home.payments(network, Query::Id(payment.id.as_ref().unwrap()))),
        text(home.payments(network, Query::Key(&payment.keys[0]))),
        text(home.payments(network, Query::Attempt(&payment.attempts[0].hash))),
        text(home.inputs_of(network, &hash("ancestor").into())),
        text(home.checkpoints(network)),
        text(home.deployments(network)),
    ]
}

/// Puts `damaged` in place of the database, and returns whether any query noticed.
fn survives(folder: &Folder, damaged: &[u8], payment: &Record, context: &str) -> bool {
    let path = folder.database();
    let intact = fs::read(&path).unwrap();
    let expected = answers(folder, payment);
    fs::write(&path, damaged).unwrap();
    let mut is_noticed = false;
    for (answer, expected) in answers(folder, payment).into_iter().zip(expected) {
        match answer {
            Ok(answer) => assert_eq!(answer, expected.unwrap(), "{context}"),
            Err(error) => {
                problem(&error, &path);
                is_noticed = true;
            }
        }
    }
    let rival = Record {
        id: payment.id.clone(),
        ..record("rival")
    };
    let applied = folder.home().apply(&folder.network, &saving([&rival]));
    assert!(!matches!(applied, Ok(Applied::Done)), "{context}");
    fs::write(&path, intact).unwrap();
    is_noticed
}

/// Aims at each copy of what a payment is found by, and at the bytes around it.
#[test]
fn a_flipped_bit_never_hides_or_alters_a_record() {
    let (folder, _) = filled();
    let intact = fs::read(folder.database()).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut tried, mut noticed) = (0, 0);
    for _ in 0..10 {
        let payment = payment(random.random_range(0..PAYMENTS));
        let attempt = payment.attempts[0].hash.raw_data();
        let id = payment.id.as_ref().unwrap().as_bytes();
        let mut places = vec![random.random_range(0..100), random.random_range(100..PAGE)];
        for needle in [id, payment.keys[0].as_bytes(), &attempt] {
            let copies = intact.windows(needle.len()).enumerate();
            for (at, _) in copies.filter(|it| it.1 == needle) {
                places.push(at + random.random_range(0..needle.len()));
                places.push(at + random.random_range(0..80) - 20);
                // The page's header, and the start of its list of rows.
                places.push(at - at % PAGE + random.random_range(0..16));
            }
        }
        for at in places.into_iter().filter(|at| *at < intact.len()) {
            let mut damaged = intact.clone();
            damaged[at] ^= 1 << random.random_range(0..8);
            tried += 1;
            noticed += usize::from(survives(&folder, &damaged, &payment, &format!("byte {at}")));
        }
    }
    assert!(noticed * 4 > tried, "{noticed} of {tried}");
}

/// A disk can lose a write, or make it in the wrong place.
#[test]
fn a_wrong_page_never_hides_or_alters_a_record() {
    let (folder, earlier) = filled();
    let intact = fs::read(folder.database()).unwrap();
    let pages = Vec::from_iter(intact.chunks(PAGE));
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut noticed = 0;
    for (number, page) in pages.iter().enumerate() {
        let outdated = earlier.chunks(PAGE).nth(number);
        let misplaced = pages[random.random_range(0..pages.len())];
        let wrong = [
            ("empty", Some(&[0; PAGE][..])),
            ("outdated", outdated),
            ("misplaced", Some(misplaced)),
        ];
        for (what, content) in wrong {
            let Some(content) = content.filter(|it| it != page) else {
                continue;
            };
            let mut damaged = intact.clone();
            damaged[number * PAGE..][..PAGE].copy_from_slice(content);
            let payment = payment(random.random_range(PAYMENTS - 10..PAYMENTS));
            let context = format!("{what} page {number}");
            noticed += usize::from(survives(&folder, &damaged, &payment, &context));
        }
    }
    assert!(noticed > pages.len() / 2, "{noticed}");
}

#[test]
fn a_row_that_was_edited_or_deleted_is_noticed() {
    let (folder, _) = filled();
    let intact = fs::read(folder.database()).unwrap();
    for sql in [
        "DELETE FROM payment",
        "DELETE FROM attempt",
        "DELETE FROM payment_key",
        "DELETE FROM lookup",
        "DELETE FROM ancestor",
        "DELETE FROM checkpoint",
        "DELETE FROM deployment WHERE tx_hash > x'02'",
        "UPDATE payment SET is_watched = 0",
        "UPDATE payment SET stage = 'reported'",
        "UPDATE attempt SET state = 'void'",
        "UPDATE ancestor SET inputs = x''",
        "UPDATE checkpoint SET next_block = 99",
        "DROP TABLE lookup",
    ] {
        let connection = rusqlite::Connection::open(folder.database()).unwrap();
        connection.execute_batch(sql).unwrap();
        drop(connection);
        let damaged = fs::read(folder.database()).unwrap();
        fs::write(folder.database(), &intact).unwrap();
        assert!(survives(&folder, &damaged, &payment(3), sql), "{sql}");
    }
}

#[test]
fn a_write_does_not_cover_damage_up() {
    let (folder, _) = filled();
    let connection = rusqlite::Connection::open(folder.database()).unwrap();
    connection.execute_batch("DELETE FROM deployment").unwrap();
    let changes = ChangeSet {
        saved_deployments: vec![deployment(3, 0)],
        ..ChangeSet::default()
    };
    let error = folder.home().apply(&folder.network, &changes).unwrap_err();
    assert!(matches!(
        problem(&error, &folder.database()),
        Problem::Damaged(_)
    ));
}

#[test]
fn a_database_that_is_cut_short_or_foreign_is_refused_and_left_alone() {
    let (folder, _) = filled();
    let path = folder.database();
    let intact = fs::read(&path).unwrap();
    let cut = [0, 1, 99, PAGE, intact.len() / 2, intact.len() - PAGE].map(|len| &intact[..len]);
    for bytes in cut.into_iter().chain([&b"not a database, but a note"[..]]) {
        fs::write(&path, bytes).unwrap();
        folder.is_refused(&path, "Restore its folder from a backup");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    fs::write(&path, &intact).unwrap();
    survives(
        &folder,
        &intact[..intact.len() - 1],
        &payment(PAYMENTS - 1),
        "one byte",
    );
}

#[test]
fn a_deleted_database_is_not_taken_for_an_empty_one() {
    let (folder, _) = filled();
    fs::remove_file(folder.database()).unwrap();
    folder.is_refused(&folder.database(), "is missing");
    assert!(folder.home().try_lock(&folder.network, "payer").is_err());
    assert!(!folder.database().exists());

    fs::create_dir(folder.database()).unwrap();
    folder.is_refused(&folder.database(), "cannot be read or written");
}

#[test]
fn a_later_version_and_another_chain_are_refused() {
    let (mut folder, _) = filled();
    let ours = folder.join("");
    folder.network = Network::MAINNET;
    copy_over(&ours, &folder.join(""));
    folder.is_refused(&folder.database(), "another chain");

    let connection = rusqlite::Connection::open(folder.database()).unwrap();
    connection.pragma_update(None, "user_version", 2).unwrap();
    folder.is_refused(&folder.database(), "update the tool");
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_not_absence() {
    let (folder, _) = filled();
    let chain = folder.database().parent().unwrap().to_owned();
    let away = folder.root.path().join("away");
    for path in [folder.path(), chain, folder.database()] {
        fs::rename(&path, &away).unwrap();
        std::os::unix::fs::symlink(folder.root.path().join("unmounted"), &path).unwrap();
        folder.is_refused(&path, "leads nowhere");
        fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink(&away, &path).unwrap();
        assert_eq!(folder.find(Query::Key(&hash(SHARED))).len(), PAYMENTS);
        fs::remove_file(&path).unwrap();
        fs::rename(&away, &path).unwrap();
    }
}
