//! The questions that the program asks on a terminal, which util-linux's `script` provides.

#![cfg(target_os = "linux")]

use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_node::key_files;

use crate::support::screen::{Screen, converse};
use crate::support::user::User;
use crate::support::world::{SECP_KEY, World};
use crate::support::*;

#[test]
fn a_new_passphrase_is_typed_twice_and_then_unlocks_the_key() {
    let user = User::offline();
    let twice = |again| [("New passphrase: ", "horse"), ("The same again: ", again)];
    let shown = converse(&user, "gen-key key.json", &twice("house"), 1);
    assert_has(&shown, "the two passphrases differ");
    assert!(!user.path("key.json").exists());

    let shown = converse(&user, "gen-key key.json >phrase.txt", &twice("horse"), 0);
    assert_has(&shown, "this passphrase is weak");
    let line = "change-passphrase --key-file key.json --plaintext";
    let shown = converse(&user, line, &[("Passphrase: ", "house")], 1);
    assert_has(&shown, "wrong passphrase");
    converse(&user, line, &[("Passphrase: ", "horse")], 0);
    assert!(
        !key_files::read(&user.path("key.json"))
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
        key_files::read(&user.path("key.json"))
            .unwrap()
            .public_key(),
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

/// Starts `gen-key`, and copies the phrase from the screen.
pub fn shown_phrase(user: &User) -> (Screen, Vec<String>) {
    let mut screen = Screen::start(user, "gen-key key.json --plaintext");
    screen.wait_for("slh-dsa-sha2-128s");
    let sheet = screen.wait_for("Now");
    let words = sheet
        .split_whitespace()
        .take(36)
        .map(String::from)
        .collect();
    (screen, words)
}

pub fn asked_index(screen: &mut Screen) -> usize {
    screen.wait_for("Word ");
    screen
        .wait_for(": ")
        .trim_end_matches(": ")
        .parse::<usize>()
        .unwrap()
        - 1
}

#[test]
fn a_key_is_written_once_a_word_of_each_third_is_read_back() {
    let user = User::offline();
    let (mut screen, words) = shown_phrase(&user);
    let first = asked_index(&mut screen);
    screen.enter("wrongly");
    for third in 0..3 {
        let index = asked_index(&mut screen);
        assert!(index / 12 == third && (third > 0 || index == first));
        assert_eq!(user.path("").read_dir().unwrap().count(), 0);
        screen.enter(&format!(" {:.4}", words[index].to_uppercase()));
    }
    assert_has(&screen.exits(0), "Wrote key.json");
    let key = Phrase::parse(&words.join(" "))
        .unwrap()
        .derive("slh-dsa-sha2-128s".parse().unwrap(), 0)
        .unwrap();
    assert_eq!(
        key_files::read(&user.path("key.json"))
            .unwrap()
            .public_key(),
        key.public_key()
    );
}

#[test]
fn three_wrong_answers_make_no_key() {
    let user = User::offline();
    let (mut screen, _) = shown_phrase(&user);
    for _ in 0..3 {
        asked_index(&mut screen);
        screen.enter("");
    }
    assert_has(&screen.exits(1), "no key was made");
    assert_eq!(user.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_typo_gets_its_nearest_word_and_another_try() {
    let user = User::offline();
    let third = format!("{}abou ", "aban ".repeat(11));
    let typo = third.replace("abou", "abuot");
    let dialogue = [
        ("The set's name: ", "SLH_DSA_SHA2_128F"),
        ("Words 1 to 36: ", "slh-dsa-sha2-128f"),
        ("Words 1 to 36: ", ""),
        ("Words 1 to 36: ", &third),
        ("Words 13 to 36: ", &typo),
        ("Words 13 to 36: ", &third.repeat(2)),
    ];
    let shown = converse(&user, "recover key.json --plaintext", &dialogue, 0);
    assert_has(&shown, "Word 24 is nearest to: about");
    assert_has(&shown, "Public key: slh-dsa-sha2-128f:");
}
