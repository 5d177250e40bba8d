//! The commands that write one file: exit 0 if it is written, and exit 1 if nothing has changed.

use super::*;
use crate::home_folder::records;
use crate::shared_signing::{build, team};
use crate::support::world::World;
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
            code => assert_eq!(code, None, "{context}"),
        }
        after
            .0
            .retain(|path, content| before.0.get(path) != Some(content));
        if line.starts_with("tx build") {
            check_open_file(&mut after, &run, is_changed, &context);
        }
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
    check(traced(user, line, &PLAIN_MOUNT).0.ok(), "a plain mount");
    for call in calls.iter().filter(|it| it.can_be_aimed_at()) {
        check(with_fault(user, line, call, "error=EIO"), &call.line);
        if call.changes_the_disk() {
            check(with_fault(user, line, call, KILL), &call.line);
        }
    }
    check(on_a_full_disk(user, line), "a full disk");
}

/// Takes the note of an open file out of `new`. It is whole, and a warning says if it is missing.
fn check_open_file(new: &mut Snapshot, run: &Run, is_built: bool, context: &str) {
    let is_note = |path: &Path| {
        path.parent().unwrap().ends_with("files") && path.extension().is_some_and(|it| it == "json")
    };
    let notes = new.0.extract_if(.., |path, _| is_note(path));
    let notes = Vec::from_iter(notes.map(|(_, content)| content));
    for note in &notes {
        let note: serde_json::Value = serde_json::from_slice(note).expect(context);
        assert!(is_built && note["file"] == "new.json", "{context}");
    }
    let is_warned = run.stderr.contains("may spend the same cells");
    assert!(
        run.code != Some(0) || notes.len() == 1 || is_warned,
        "{context}"
    );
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
    build(&world, "--multisig team.json", 100, "pay.json");
    world.text("tx abandon pay.json");
    let (line, expected) = (
        format!("tx build --multisig team.json --to {to} --amount 100 --out new.json"),
        world.read("pay.json"),
    );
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
fn a_deployment_record_is_whole_and_its_new_folders_are_synced() {
    let world = World::bare("sphincs-shake-128f-simple");
    let cell = cell_name(&world.code_cell(embedded(SINGLE).binary));
    let line = format!("deployment add --tx-hash {cell}");
    let (run, calls) = traced(&world, &line, &[]);
    run.ok();
    let record = records(&world, "deployments").remove(0);
    for folder in record.ancestors().skip(1).take(4) {
        let named = format!("<{}>", folder.canonicalize().unwrap().display());
        assert!(
            calls
                .iter()
                .any(|it| it.name == "fsync" && it.line.contains(&named)),
            "{named}"
        );
    }

    let (_, calls) = traced(&world, "deployment list", &[]);
    let opening = calls.iter().find(|it| it.line.contains("-0.json")).unwrap();
    with_fault(&world, "deployment list", opening, "error=ENOENT").fails(1, "is gone");

    let expected = fs::read_to_string(&record).unwrap();
    fs::remove_dir_all(world.path("home")).unwrap();
    check_each_call(&world, &line, &record, |_, text| text == expected);
}
