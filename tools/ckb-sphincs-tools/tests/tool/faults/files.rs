//! The commands that write one file: exit 0 if it is written, and exit 1 if nothing has changed.

use super::*;
use crate::shared_signing::{build, team};
use crate::support::*;

/// `is_done` says whether the content is the whole new file.
fn check_each_call(user: &User, line: &str, file: &Path, is_done: impl Fn(&Run, &str) -> bool) {
    let folder = user.path("");
    let before = Snapshot::of(&folder);
    let check = |run: Run, what: &str| {
        let mut after = Snapshot::of(&folder);
        before.restore(&folder);
        let (old, new) = (before.0.get(file), after.0.remove(file));
        let context = format!("{line}: {what}: exit {:?}: {}", run.code, run.stderr);
        let is_changed = old != new.as_ref();
        let text = String::from_utf8(new.unwrap_or_default()).unwrap();
        assert!(!is_changed || is_done(&run, &text), "{context}");
        match run.code {
            Some(0) => assert!(is_changed, "{context}"),
            Some(1) => assert!(
                !is_changed || run.stderr.contains("is written, but"),
                "{context}"
            ),
            // The records could not be read, and may hold an earlier attempt.
            Some(3) => assert!(!is_changed && line.starts_with("tx build"), "{context}"),
            code => assert_eq!(code, None, "{context}"),
        }
        after
            .0
            .retain(|path, content| before.0.get(path) != Some(content));
        // The tests of the records look after the home folder.
        after
            .0
            .retain(|path, _| !path.starts_with(user.path("home")));
        for (path, content) in after.0 {
            let name = path.file_name().unwrap().to_str().unwrap();
            assert!(
                run.code.is_none() || what.contains("unlink") || what.contains("getdents"),
                "{name} is left: {context}"
            );
            assert!(
                name.contains(".json.unfinished-"),
                "{name} is left: {context}"
            );
            let key =
                ckb_sphincs_core::keyfile::KeyFile::parse(&String::from_utf8(content).unwrap());
            assert!(
                !key.is_ok_and(|it| !it.is_encrypted()),
                "a bare key is left: {context}"
            );
        }
    };

    let (run, calls) = traced(user, line, &[]);
    check(run.ok(), "no fault");
    // The records cannot do without locks.
    let needs_locks = line.starts_with("tx build");
    let mut plain_mount = PLAIN_MOUNT.to_vec();
    plain_mount.retain(|it| !needs_locks || !it.starts_with("flock"));
    check(traced(user, line, &plain_mount).0.ok(), "a plain mount");
    let own = calls
        .iter()
        .filter(|it| it.can_be_aimed_at() && !it.is_on_the_store());
    for (call, fault) in own.flat_map(Call::faults).chain(faults(&calls, 2)) {
        check(with_fault(user, line, call, fault), &call.line);
    }
    check(on_a_full_disk(user, line), "a full disk");
}

fn is_key(text: &str, is_encrypted: bool) -> bool {
    ckb_sphincs_core::keyfile::KeyFile::parse(text)
        .is_ok_and(|it| it.is_encrypted() == is_encrypted)
}

#[test]
#[ignore = "needs strace"]
fn a_new_key_exists_only_once_its_phrase_is_shown() {
    let user = User::offline();
    let file = user.path("key.json");
    check_each_call(&user, "gen-key key.json --plaintext", &file, |run, text| {
        is_key(text, false) && ckb_sphincs_core::phrase::Phrase::parse(&run.stdout).is_ok()
    });
    user.write(
        "phrase.txt",
        format!("{}about ", "abandon ".repeat(11)).repeat(3),
    );
    let line = "recover key.json --set slh-dsa-sha2-128f --plaintext --phrase-file phrase.txt";
    check_each_call(&user, line, &file, |_, text| is_key(text, false));
}

#[test]
#[ignore = "needs strace"]
fn a_disk_that_turns_read_only_has_not_synced() {
    let (user, line) = (User::offline(), "gen-key key.json --plaintext");
    let (run, _) = traced(&user, line, &["fsync:error=EROFS"]);
    assert_eq!(run.code, Some(1), "{}", run.stderr);
    assert!(!user.path("key.json").exists());
}

#[test]
#[ignore = "needs strace"]
fn a_key_is_whole_under_one_passphrase_or_the_other() {
    let (user, key) = (User::offline(), key("slh-dsa-sha2-128f", 1));
    let (line, file) = (
        "change-passphrase --key-file key.json",
        user.path("key.json"),
    );
    user.save_key("key.json", &key);
    check_each_call(&user, line, &file, |run, text| {
        is_key(text, true) && run.code != Some(1)
    });
    user.encrypt_key("key.json", &key, "old");
    let line = format!("{line} --plaintext");
    check_each_call(&user, &line, &file, |run, text| {
        is_key(text, false) && run.code != Some(1)
    });
}

#[test]
#[ignore = "needs strace"]
fn the_files_of_a_multisig_are_whole_or_unchanged() {
    let (world, signers, _) = team("--threshold 2");
    let to = world.address_of(&world.secp);
    let unbuilt = Snapshot::of(&world.path(""));
    build(&world, "--multisig team.json", 100, "pay.json");
    let expected = world.read("pay.json");
    unbuilt.restore(&world.path(""));
    let line = format!("tx build --multisig team.json --to {to} --amount 100 --out new.json");
    check_each_call(&world, &line, &world.path("new.json"), |_, text| {
        text == expected
    });

    let key = world.text("public-key --key-file key.json");
    let line = format!("multisig create --threshold 1 --public-key {key} --out new.json");
    check_each_call(&world, &line, &world.path("new.json"), |_, text| {
        ckb_sphincs_core::multisig::Multisig::parse(text).is_ok()
    });

    signers.write("pay.json", expected);
    signers.text("tx sign pay.json --key-file 0.key --yes --out signed.json");
    let is_signed = |_: &Run, text: &str| {
        let file = ckb_sphincs_core::tx_file::TxFile::parse(text);
        file.is_ok_and(|it| it.draft.groups()[0].signatures[0].is_some())
    };
    for (line, file) in [
        ("tx sign pay.json --key-file 0.key --yes", "pay.json"),
        (
            "tx sign pay.json --key-file 0.key --yes --out new.json",
            "new.json",
        ),
        ("tx combine pay.json signed.json --out new.json", "new.json"),
    ] {
        check_each_call(&signers, line, &signers.path(file), is_signed);
    }
}

#[test]
#[ignore = "needs strace"]
fn lists_and_imported_multisigs_are_whole_or_absent() {
    let (world, ..) = team("--threshold 2");
    let file = world.path("new.json");
    let expected = world.read("team.json");
    build(&world, "--multisig team.json", 100, "pay.json");
    let line = "multisig import pay.json --out new.json";
    check_each_call(&world, line, &file, |_, text| text == expected);

    world.write(
        "phrase.txt",
        format!("{}about ", "abandon ".repeat(11)).repeat(3),
    );
    let derive = "accounts --phrase-file phrase.txt --set slh-dsa-sha2-128f --count 2";
    let expected = world.text(derive);
    let line = format!("{derive} --out new.json");
    check_each_call(&world, &line, &file, |_, text| text.trim() == expected);
}
