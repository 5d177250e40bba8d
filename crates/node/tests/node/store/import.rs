//! Importing the folders that the earlier releases wrote.

use std::collections::BTreeMap;
use std::fs::File;
use std::time::Duration;

use ckb_sphincs_core::system::data_hash;
use ckb_sphincs_testkit::old_homes::{OldWriter, Release};
use ckb_sphincs_testkit::store::samples;
use ckb_sphincs_testkit::{SINGLE, read_json};
use ckb_sphincs_wallet::store::{AttemptState, Stage};
use ckb_types::H256;
use ckb_types::packed::Transaction;
use ckb_types::prelude::*;

use super::*;

const SECOND: Release = Release::SECOND;
const SHELVES: [&str; 6] = ["ids", "pending", "outbox", "files", "traces", "turns"];

fn left_by(release: Release) -> Folder {
    let mut folder = Folder::new();
    folder.network = release.network();
    copy_over(&release.folder().join("home"), &folder.path());
    folder
}

fn payment(folder: &Folder, release: Release, name: &str) -> Record {
    let mut found = folder.find(Query::Attempt(&release.tx_hash(name)));
    found.pop().expect(name)
}

/// Every payment of the second release's scenario, but for its random uid.
fn payments(folder: &Folder) -> Vec<Record> {
    let scenario = SECOND.scenario();
    let names = scenario["payments"].as_object().unwrap().keys();
    let mut all = Vec::from_iter(names.map(|name| payment(folder, SECOND, name)));
    all.extend(folder.find(Query::Watched));
    all.iter_mut().for_each(|it| it.uid = [0; 16]);
    all
}

/// The files below a folder, by their paths in it.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            let below = tree(&entry.path()).into_iter();
            files.extend(below.map(|(path, bytes)| (name.join(path), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

fn records_in(shelf: &Path) -> Vec<PathBuf> {
    let paths = tree(shelf).into_keys().map(|it| shelf.join(it));
    paths
        .filter(|it| it.extension().unwrap() == "json")
        .collect()
}

#[test]
fn notes_become_open_payments_under_their_names() {
    for release in [Release::FIRST, SECOND] {
        let folder = left_by(release);
        let notes = records_in(&folder.join("pending"));
        assert_eq!(notes.len(), 2);
        let texts = Vec::from_iter(notes.iter().map(read_json));
        for (path, text) in notes.iter().zip(texts) {
            let key: H256 = path.file_stem().unwrap().to_str().unwrap().parse().unwrap();
            let [record] = &folder.find(Query::Key(&key))[..] else {
                panic!("{key} does not find one payment");
            };
            let anchor = ckb_sphincs_core::text::out_point_to_text(&record.anchor);
            assert_eq!(anchor, text["anchor"]);
            assert_eq!(
                format!("{:#x}", record.attempts[0].hash),
                text["attempts"][0]
            );
            assert_eq!(record.attempts[0].state, AttemptState::Sent);
            assert_eq!((record.stage, &record.id), (Stage::Open, &None));
            assert!(record.is_watched);
            assert_eq!(record.is_sealed, release == SECOND);
        }
        let deployments = folder.home().deployments(&folder.network).unwrap();
        assert!(deployments.iter().map(|it| it.kind()).eq([SINGLE]));
    }
}

#[test]
fn each_kind_of_payment_gets_its_stage() {
    let folder = left_by(SECOND);
    for (name, id, stage, is_watched) in [
        ("final", Some("final"), Stage::Reported, false),
        ("plain", None, Stage::Reported, false),
        ("anew", Some("anew"), Stage::Reported, false),
        ("sent", Some("sent"), Stage::Reported, false),
        ("filed", Some("filed"), Stage::Built, true),
        ("open", None, Stage::Built, true),
        ("parent", Some("parent"), Stage::Reported, true),
        ("child", None, Stage::Reported, true),
    ] {
        let record = payment(&folder, SECOND, name);
        let found = (record.id.as_deref(), record.stage, record.is_watched);
        assert_eq!(found, (id, stage, is_watched), "{name}");
        assert_eq!(record.attempts.last().unwrap().inputs[0], record.anchor);
        if let Some(id) = id {
            assert_eq!(folder.find(Query::Id(id)), [record]);
        }
    }
    let attempts = |name| payment(&folder, SECOND, name).attempts;
    let states = attempts("anew").into_iter().map(|it| it.state);
    assert!(states.eq([AttemptState::Void, AttemptState::Sent]));
    for name in ["final", "plain", "open"] {
        assert_eq!(attempts(name)[0].memos[&0], format!("memo of {name}"));
    }
    for name in ["filed", "open"] {
        assert_eq!(attempts(name)[0].file, Some(format!("{name}.json")));
        assert_eq!(attempts(name)[0].state, AttemptState::Built);
    }
    assert_eq!(payment(&folder, SECOND, "open").keys.len(), 1);
    assert!(payment(&folder, SECOND, "sent").payer.is_empty());
    // The cell's maker is only an ancestor.
    let maker = payment(&folder, SECOND, "final").anchor.tx_hash();
    assert_eq!(folder.find(Query::Attempt(&maker)), []);
    let inputs = folder.home().inputs_of(&folder.network, &maker).unwrap();
    assert_eq!(inputs.len(), 1);
}

#[test]
fn the_outbox_keeps_its_signed_bytes_and_its_order() {
    let folder = left_by(SECOND);
    let watched = folder.find(Query::Watched);
    let [.., parent, child] = &watched[..] else {
        panic!("{watched:?}");
    };
    assert_eq!(child.anchor.tx_hash(), parent.attempts[0].hash);
    assert_eq!(child.payer, parent.payer[..8]);
    for attempt in [&parent.attempts[0], &child.attempts[0]] {
        let tx = Transaction::from_slice(attempt.transaction.as_ref().unwrap()).unwrap();
        assert_eq!(tx.calc_tx_hash(), attempt.hash);
        assert!(tx.witnesses().get(0).unwrap().len() > 17_000);
    }
}

/// This also shows that the tests' own writer is true to the release.
#[test]
fn an_id_can_be_written_back_as_it_was() {
    let folder = left_by(SECOND);
    let copy = OldWriter(folder.root.path().join("copy"));
    for id in ["final", "anew", "filed", "parent"] {
        let path = copy.id(&folder.find(Query::Id(id))[0]);
        let original = folder
            .join("old-records")
            .join(path.strip_prefix(&copy.0).unwrap());
        assert_eq!(read_json(path), read_json(original));
    }
}

#[test]
fn the_old_files_become_a_backup_and_their_places_are_taken() {
    let folder = left_by(SECOND);
    let before = tree(&folder.join(""));
    let imported = payments(&folder);
    assert_eq!(tree(&folder.join("old-records")), before);

    let new = Folder::new();
    new.apply(&ChangeSet::default());
    for folder in [&folder, &new] {
        assert!(SHELVES.iter().all(|shelf| folder.join(shelf).is_file()));
        let markers = records_in(&folder.join("deployments"));
        assert!(
            markers
                .iter()
                .map(|it| read_json(it)["version"].take())
                .eq([2])
        );
    }
    fs::remove_dir_all(folder.join("old-records")).unwrap();
    assert_eq!(payments(&folder), imported);
}

#[test]
fn a_damaged_record_stops_everything_until_it_is_restored() {
    let expected = payments(&left_by(SECOND));
    for shelf in ["deployments", "ids", "pending", "outbox", "files", "traces"] {
        let folder = left_by(SECOND);
        let path = records_in(&folder.join(shelf)).pop().unwrap();
        let good = fs::read_to_string(&path).unwrap();
        let mut damaged = vec![
            String::new(),
            good[..good.len() / 2].into(),
            "\0".repeat(good.len()),
            good.replace("\"version\": 1", "\"version\": 9"),
        ];
        match shelf {
            "ids" | "pending" => damaged.push(good.replace(":0\"", ":1\"")),
            "outbox" => damaged.push(good.replace("00000000", "00000001")),
            _ => {}
        }
        // The import moves the shelf aside before it reads it.
        let moved = path
            .to_str()
            .unwrap()
            .replace(&format!("/{shelf}/"), &format!("/{shelf}.importing/"));
        let moved = if shelf == "deployments" {
            path.clone()
        } else {
            moved.into()
        };
        for (round, text) in damaged.iter().enumerate() {
            assert_ne!(*text, good);
            fs::write(if round == 0 { &path } else { &moved }, text).unwrap();
            folder.is_refused(&moved, "Restore it from a backup");
        }
        #[cfg(unix)]
        {
            fs::remove_file(&moved).unwrap();
            std::os::unix::fs::symlink("unmounted", &moved).unwrap();
            folder.is_refused(&moved, "leads nowhere");
            fs::remove_file(&moved).unwrap();
        }
        // As an editor on Windows would save it.
        fs::write(&moved, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
        assert_eq!(payments(&folder), expected, "{shelf}");
    }
}

#[test]
fn what_the_earlier_releases_never_read_is_passed_over() {
    let folder = left_by(SECOND);
    for shelf in ["deployments", "ids", "pending", "outbox", "files", "traces"] {
        let record = records_in(&folder.join(shelf)).remove(0);
        let name = record.file_name().unwrap().to_str().unwrap();
        let mut strays = vec![
            format!("._{name}"),
            format!("{name}.unfinished-a1B2c3"),
            ".tmpa1B2c3".into(),
            "Thumbs.db".into(),
        ];
        if !["deployments", "files"].contains(&shelf) {
            strays.push(name.replace(".json", " (copy).json"));
        }
        for stray in strays {
            fs::write(record.with_file_name(&stray), b"\0\x05\x16\x07").unwrap();
            fs::write(folder.join(shelf).join(stray), b"\0\x05\x16\x07").unwrap();
        }
    }
    assert_eq!(payments(&folder), payments(&left_by(SECOND)));
}

#[cfg(unix)]
#[test]
fn a_shelf_can_be_a_link_and_must_lead_somewhere() {
    let folder = left_by(SECOND);
    let ids = folder.join("ids");
    fs::rename(&ids, folder.path().join("away")).unwrap();
    std::os::unix::fs::symlink("../disk", &ids).unwrap();
    folder.is_refused(&ids, "leads nowhere");
    fs::rename(folder.path().join("away"), folder.path().join("disk")).unwrap();
    assert_eq!(payments(&folder), payments(&left_by(SECOND)));
}

#[test]
fn many_runs_can_start_at_once() {
    let expected = payments(&left_by(SECOND));
    let folder = left_by(SECOND);
    std::thread::scope(|scope| {
        for delay in 0..8 {
            let (folder, expected) = (&folder, &expected);
            scope.spawn(move || {
                std::thread::sleep(Duration::from_millis(delay * 3));
                assert_eq!(payments(folder), *expected);
            });
        }
    });
    assert!(!folder.join("old-records-2").exists());
}

#[test]
fn a_run_of_an_earlier_release_may_finish_first() {
    let folder = left_by(SECOND);
    let turn = File::create(folder.join("pending/payer.lock")).unwrap();
    turn.lock().unwrap();
    let late = samples::record("late");
    std::thread::scope(|scope| {
        let import = scope.spawn(|| folder.find(Query::Id("late")));
        while folder.join("deployments").read_dir().unwrap().count() == 1 {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(100));
        assert!(folder.join("ids").is_dir());
        OldWriter(folder.join("")).id(&late);
        turn.unlock().unwrap();
        assert_eq!(import.join().unwrap()[0].anchor, late.anchor);
    });
}

#[test]
fn an_old_backup_that_is_copied_over_adds_its_ids_and_undoes_nothing() {
    let folder = left_by(SECOND);
    let mut changed = payment(&folder, SECOND, "unreported");
    changed.stage = Stage::Reported;
    changed.keys.clear();
    let mut cancelled = payment(&folder, SECOND, "parent");
    cancelled.stage = Stage::Cancelled;
    folder.apply(&samples::saving([
        &changed,
        &cancelled,
        &samples::record("newer"),
    ]));
    let before = payments(&folder);

    copy_over(&SECOND.folder().join("home"), &folder.path());
    OldWriter(folder.join("")).id(&samples::record("older"));
    assert_eq!(payments(&folder), before);
    assert_eq!(folder.find(Query::Id("newer")).len(), 1);
    assert_eq!(folder.find(Query::Id("older")).len(), 1);
    let name = data_hash(b"older").to_string();
    assert!(
        folder
            .join(&format!("old-records-2/ids/{name:.3}/{name}.json"))
            .exists()
    );
    assert!(SHELVES.iter().all(|shelf| folder.join(shelf).is_file()));
}
