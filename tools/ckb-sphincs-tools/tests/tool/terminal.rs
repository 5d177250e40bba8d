//! The questions that the program asks on a terminal, which util-linux's `script` provides.

#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::process::Stdio;

use ckb_sphincs_tools::keyfile::{KeyFile, Phrase};
use ckb_sphincs_tools::sphincs::ParamSet;

use crate::support::user::{PROGRAM, User};
use crate::support::world::{SECP_KEY, World};
use crate::support::*;

/// Runs `line`, types each answer once its question is shown, and returns all that was shown.
#[track_caller]
fn converse(user: &User, line: &str, dialogue: &[(&str, &str)], code: i32) -> String {
    // The time limit ends a program that waits for another answer than the next one.
    let mut child = user
        .spawnable("timeout")
        .args(["120", "script", "--quiet", "--return", "--command"])
        .args([&format!("\"$PROGRAM\" {line}"), "/dev/null"])
        .envs([
            ("PROGRAM", PROGRAM),
            ("SHELL", "/bin/sh"),
            ("TERM", "xterm"),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut keyboard, mut screen) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut shown = Vec::new();
    for (question, answer) in dialogue {
        while !shown.ends_with(question.as_bytes()) {
            let is_over = screen.by_ref().take(1).read_to_end(&mut shown).unwrap() == 0;
            let shown = String::from_utf8_lossy(&shown);
            assert!(!is_over, "{question:?} was not asked:\n{shown}");
        }
        keyboard
            .write_all(format!("{answer}\n").as_bytes())
            .unwrap();
    }
    screen.read_to_end(&mut shown).unwrap();
    let shown = String::from_utf8(shown).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(code), "{shown}");
    shown
}

#[test]
fn a_new_passphrase_is_typed_twice_and_then_unlocks_the_key() {
    let user = User::offline();
    let twice = |again| [("New passphrase: ", "horse"), ("The same again: ", again)];
    let shown = converse(&user, "gen-key key.json", &twice("house"), 1);
    assert_has(&shown, "the two passphrases differ");
    assert!(!user.path("key.json").exists());

    converse(&user, "gen-key key.json", &twice("horse"), 0);
    let line = "change-passphrase --key-file key.json --plaintext";
    let shown = converse(&user, line, &[("Passphrase: ", "house")], 1);
    assert_has(&shown, "wrong passphrase");
    converse(&user, line, &[("Passphrase: ", "horse")], 0);
    assert!(
        !KeyFile::read(&user.path("key.json"))
            .unwrap()
            .is_encrypted()
    );
}

#[test]
fn a_phrase_is_typed_over_any_number_of_lines_and_an_empty_one_gives_up() {
    let user = User::offline();
    let third = format!("{}about ", "abandon ".repeat(11));
    let line = format!("recover key.json --set {} --plaintext", ParamSet::DEFAULT);
    let dialogue = |rest| [("Words 1 to 36: ", &third[..]), ("Words 13 to 36: ", rest)];
    assert_has(&converse(&user, &line, &dialogue(""), 1), "this has 12");

    converse(&user, &line, &dialogue(&third.repeat(2)), 0);
    let phrase = Phrase::parse(&third.repeat(3)).unwrap();
    assert_eq!(
        KeyFile::read(&user.path("key.json")).unwrap().public_key(),
        phrase.derive(ParamSet::DEFAULT, 0).unwrap().public_key()
    );
}

#[test]
fn only_a_yes_sends() {
    let (world, lock) = World::new();
    let cell = cell_flags("", &world.fund(&world.secp, 500 * CKB));
    let line = format!("cc_to_sphincsplus {cell} --key-file key.json");
    let dialogue = |answer| [("private key: ", SECP_KEY), ("Send? [y/N] ", answer)];
    for answer in ["", "yes, but no"] {
        let shown = converse(&world, &line, &dialogue(answer), 1);
        assert_has(&shown, "cancelled: nothing was done");
    }
    world.assert_nothing_sent();
    assert_has(&converse(&world, &line, &dialogue(" Y"), 0), "Committed");
    assert_eq!(world.held(&lock).len(), 1);
}
