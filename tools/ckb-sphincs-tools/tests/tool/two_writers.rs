//! Two runs that change one file.

#![cfg(target_os = "linux")]

use std::process::Stdio;

use ckb_sphincs_node::key_files;

use crate::shared_signing::{build, team};
use crate::support::screen::Screen;
use crate::support::user::User;
use crate::support::*;

#[test]
fn of_two_new_passphrases_the_later_is_refused() {
    let user = User::offline();
    user.save_key("key.json", &key("slh-dsa-sha2-128f", 1));
    let line = "change-passphrase --key-file key.json";
    let mut slow = Screen::start(&user, line);
    slow.wait_for("New passphrase: ");
    Run::of(
        user.command(line)
            .env("CKB_SPHINCS_NEW_PASSPHRASE", "quick"),
    )
    .ok();
    slow.enter("slow");
    slow.answer(&[("The same again: ", "slow")]);
    assert_has(&slow.exits(1), "was changed by another run");
    key_files::read(&user.path("key.json"))
        .unwrap()
        .unlock(Some("quick"))
        .unwrap();
}

#[test]
fn a_signature_made_while_a_question_is_open_is_kept() {
    let (world, signers, _) = team("--threshold 2");
    build(&world, "--multisig team.json", 100, "pay.json");
    signers.write("pay.json", world.read("pay.json"));
    let mut slow = Screen::start(&signers, "tx sign pay.json --key-file 0.key");
    slow.wait_for("Sign? [y/N] ");
    signers.text("tx sign pay.json --key-file 1.key --yes");
    slow.enter("y");
    assert_has(&slow.exits(0), "Ready for `tx send`");
    assert_eq!(signers.json("tx show pay.json")["complete"], true);

    let mut slow = Screen::start(&signers, "tx sign pay.json --key-file 2.key");
    slow.wait_for("Sign? [y/N] ");
    build(
        &world,
        "--multisig team.json --replaces pay.json",
        200,
        "other.json",
    );
    signers.write("pay.json", world.read("other.json"));
    slow.enter("y");
    assert_has(&slow.exits(1), "now holds another transaction");
    assert_eq!(signers.read("pay.json"), world.read("other.json"));
}

#[test]
fn signers_who_finish_together_take_turns() {
    let (world, signers, _) = team("--threshold 3");
    build(&world, "--multisig team.json", 100, "pay.json");
    signers.write("pay.json", world.read("pay.json"));
    let turn = ckb_sphincs_node::files::Update::begin(&signers.path("pay.json")).unwrap();
    let mut runs = [0, 1, 2].map(|index| {
        let mut command =
            signers.command(&format!("tx sign pay.json --key-file {index}.key --yes"));
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    });
    // A run has the folder open once it has signed and wants its turn.
    let folder = signers.path("").canonicalize().unwrap();
    for run in &mut runs {
        let descriptors = format!("/proc/{}/fd", run.id());
        let is_folder = |it: std::fs::DirEntry| it.path().read_link().is_ok_and(|it| it == folder);
        while !std::fs::read_dir(&descriptors)
            .unwrap()
            .flatten()
            .any(is_folder)
        {
            assert_eq!(run.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
    assert_eq!(signers.read("pay.json"), world.read("pay.json"));
    drop(turn);
    assert!(runs.iter_mut().all(|run| run.wait().unwrap().success()));
    assert_eq!(signers.json("tx show pay.json")["complete"], true);
}
