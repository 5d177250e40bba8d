//! Recovery phrases and the keys that they give.

use bip39::{Language, Mnemonic};
use ckb_sphincs_core::ErrorKind::Input;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_testkit::assert_fails_as;
use hkdf::Hkdf;
use sha2::Sha256;

/// The phrase whose three entropies are `n` ones, twos and threes.
fn words(n: usize) -> String {
    let part = |byte| Mnemonic::from_entropy(&vec![byte; n]).unwrap().to_string();
    [1, 2, 3].map(part).join(" ")
}

#[test]
fn a_phrase_has_the_length_of_its_set_and_survives_being_written_down() {
    for (bits, count) in [(128, 36), (192, 54), (256, 72)] {
        let set: ParamSet = format!("slh-dsa-sha2-{bits}f").parse().unwrap();
        let generated = Phrase::generate(set).unwrap().words();
        assert_eq!(generated.split(' ').count(), count);
        let typed = format!("1. {}\r\n", words(set.n()).to_uppercase());
        assert_eq!(*Phrase::parse(&typed).unwrap().words(), words(set.n()));
    }
}

#[test]
fn a_mistake_is_placed_by_the_numbers_of_its_words() {
    let with = |number: usize, word| {
        let words = words(16);
        let mut words: Vec<&str> = words.split(' ').collect();
        words[number - 1] = word;
        Phrase::parse(&words.join(" "))
    };
    assert_fails_as(with(29, "zzz"), Input, "word 29 is not");
    assert_fails_as(with(36, "zoo"), Input, "one of words 25 to 36 is wrong");
    assert_fails_as(with(1, ""), Input, "this has 35");
}

#[test]
fn each_seed_comes_from_its_third_of_the_phrase_and_the_account() {
    let phrase = Phrase::parse(&words(16)).unwrap();
    for (set, info) in [
        ("slh-dsa-sha2-128f", "ckb/quantum-purse/sphincs-plus/7"),
        (
            "sphincs-sha2-128f-simple",
            "ckb/sphincs-tools/sphincs-sha2-128f-simple/7",
        ),
    ] {
        let seeds = [1, 2, 3].map(|byte| {
            let hkdf = Hkdf::<Sha256>::new(None, &[byte; 16]);
            let mut seed = [0; 16];
            hkdf.expand(info.as_bytes(), &mut seed).unwrap();
            seed
        });
        let key = phrase.derive(set.parse().unwrap(), 7).unwrap();
        assert_eq!(key.to_bytes()[..48], *seeds.as_flattened());
    }
    let longer = phrase.derive("slh-dsa-sha2-192f".parse().unwrap(), 0);
    assert_fails_as(longer, Input, "has 54 words, and this has 36");
}

#[test]
fn numbered_words_are_taken_in_the_order_of_their_numbers() {
    let whole = words(16);
    let words: Vec<&str> = whole.split(' ').collect();
    // Numbered to the end, and from 1 again in each third.
    for last_number in [36, 12] {
        let cell = |at: usize| format!("{}. {}", at % last_number + 1, words[at]);
        let row = |row| [row, row + 12, row + 24].map(cell).join("\t");
        let rows: Vec<String> = (0..12).map(row).collect();
        let saved = format!("Old seed phrase\nslh-dsa-sha2-128s\n{}", rows.join("\n"));
        assert_eq!(*Phrase::parse(&saved).unwrap().words(), whole);
    }

    let lines = words.chunks(3).zip(1..);
    let lines = lines.map(|(line, number)| format!("{number}) {}\n", line.join(" ")));
    let saved: String = lines.collect();
    assert_eq!(*Phrase::parse(&saved).unwrap().words(), whole);
}

#[test]
fn words_that_french_has_too_are_read_as_english() {
    let start = "abandon ".repeat(11);
    let mut lasts = Language::French
        .word_list()
        .iter()
        .map(|last| format!("{start}{last} "));
    let valid = |part: &String| Mnemonic::parse_in(Language::English, part).is_ok();
    let phrase = lasts.find(valid).unwrap().repeat(3);
    assert_eq!(*Phrase::parse(&phrase).unwrap().words(), phrase.trim());
}

#[test]
fn a_title_made_of_the_lists_words_does_not_join_the_phrase() {
    let whole = words(16);
    for title in ["Old seed phrase", "Seed phrase"] {
        for gap in [" ", "\n"] {
            let saved = format!("{title}\nslh-dsa-sha2-128s\n\n{}", whole.replace(' ', gap));
            assert_eq!(*Phrase::parse(&saved).unwrap().words(), whole);
        }
    }
}
