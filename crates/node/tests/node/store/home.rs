//! What the home folder leaves on the disk.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use ckb_sphincs_testkit::store::samples::*;

use super::*;

#[test]
fn reading_creates_nothing() {
    let folder = Folder::new();
    assert_eq!(folder.find(Query::Id("any")), []);
    assert_eq!(folder.home().deployments(&folder.network).unwrap(), []);
    assert!(!folder.path().exists());
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_records() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    folder.apply(&saving([&record("one")]));
    for name in ["records.sqlite", "records.sqlite-journal"] {
        let mode = folder.join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{name}");
    }
}

#[test]
fn a_copy_is_a_backup_that_a_living_handle_sees_restored() {
    let folder = Folder::new();
    let home = folder.home();
    folder.apply(&saving([&record("before")]));
    let backup = folder.root.path().join("backup");
    copy_over(&folder.path(), &backup);
    folder.apply(&saving([&record("after")]));
    assert_eq!(
        home.payments(&folder.network, Query::Watched)
            .unwrap()
            .len(),
        2
    );

    fs::remove_dir_all(folder.path()).unwrap();
    fs::rename(backup, folder.path()).unwrap();
    let watched = home.payments(&folder.network, Query::Watched).unwrap();
    assert_eq!(watched, [saved(&record("before"))]);
}

#[test]
fn lock_files_do_not_pile_up() {
    let folder = Folder::new();
    let lock = |name: &str| folder.home().try_lock(&folder.network, name).unwrap();
    let _held = lock("held").unwrap();
    for number in 0..50 {
        assert!(lock(&number.to_string()).is_some());
    }
    assert!(lock("held").is_none());
    assert!(folder.join("locks").read_dir().unwrap().count() <= 4);
}

const CHILD_HOME: &str = "STORE_TEST_HOME";

/// The test runs itself as the process to kill. That takes a lock, and then writes without end.
#[test]
fn a_killed_process_frees_its_lock_and_loses_no_confirmed_write() {
    let network = &Network::TESTNET;
    if let Some(path) = std::env::var_os(CHILD_HOME) {
        let home = Home::new(Path::new(&path));
        let _lock = home.try_lock(network, "payer").unwrap().unwrap();
        let stored = home.payments(network, Query::Watched).unwrap().len();
        for number in (stored..).step_by(2) {
            let changes = saving([&record(number), &record(number + 1)]);
            assert_eq!(home.apply(network, &changes).unwrap(), Applied::Done);
            eprintln!("{}", number + 2);
        }
    }
    let folder = Folder::new();
    let name = std::thread::current().name().unwrap().to_owned();
    for round in 0..8 {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "--nocapture", &name])
            .env(CHILD_HOME, folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        let is_held = folder.home().try_lock(network, "payer").unwrap().is_none();
        std::thread::sleep(std::time::Duration::from_micros(700 * round));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(is_held);
        assert!(folder.home().try_lock(network, "payer").unwrap().is_some());

        let written = lines.map(Result::unwrap).chain([first]);
        let confirmed: usize = written.filter_map(|it| it.parse().ok()).max().unwrap();
        let stored = folder.find(Query::Watched).len();
        assert!(
            [confirmed, confirmed + 2].contains(&stored),
            "{stored}, {confirmed}"
        );
    }
}
