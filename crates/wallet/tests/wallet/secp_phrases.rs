//! A secp256k1 wallet's phrase opens the wallet that it was written for, or none.

use bip39::{Language, Mnemonic};
use ckb_sphincs_testkit::assets::PHRASE;
use ckb_sphincs_wallet::secp::SecpRoot;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use unicode_normalization::UnicodeNormalization;

use super::*;

type Words = Vec<&'static str>;

fn phrases(language: Language, len: usize) -> impl Iterator<Item = Words> {
    let mut rng = ChaCha8Rng::seed_from_u64(len as u64);
    std::iter::repeat_with(move || {
        let entropy = &rng.random::<[u8; 32]>()[..len * 4 / 3];
        let mnemonic = Mnemonic::from_entropy_in(language, entropy).unwrap();
        mnemonic.words().collect()
    })
}

fn is_valid(text: &str) -> bool {
    Mnemonic::parse_in(Language::English, text).is_ok()
}

fn opened(text: &str) -> [u8; 20] {
    let root = SecpRoot::from_phrase(text, "");
    let root = root.unwrap_or_else(|error| panic!("{error}: {text}"));
    root.master().lock_arg()
}

fn assert_opens(text: &str, words: &Words) {
    assert_eq!(opened(text), opened(&words.join(" ")), "{text}");
}

/// Twelve words down two columns, with each cell made from its number and its word.
fn columns(words: &Words, cell: impl Fn(usize, &str) -> String) -> String {
    let cell = |at: usize| cell(at + 1, words[at]);
    let rows = (0..6).map(|row| format!("{}   {}\n", cell(row), cell(row + 6)));
    rows.collect()
}

/// A phrase that is valid too when its two columns are read across.
fn valid_both_ways() -> Words {
    let across = |words: &Words| is_valid(&columns(words, |_, word| word.into()));
    phrases(Language::English, 12).find(across).unwrap()
}

#[test]
fn numbers_give_the_order() {
    let words = valid_both_ways();
    let cells: [fn(usize, &str) -> String; 7] = [
        |number, word| format!("{number}. {word}"),
        |number, word| format!("{number:02}{word:.4}"),
        |number, word| format!("#{number}: {word},"),
        |number, word| format!("Word {number}: {word}"),
        |number, word| format!("{word} ({number})"),
        |number, word| format!("{number}\n{word}\n"),
        |number, word| format!("{} {word}", char::from_u32(0x245f + number as u32).unwrap()),
    ];
    for cell in cells {
        let table = columns(&words, cell);
        assert_opens(&table, &words);
        let saved = format!("Wallet 1, old seed phrase\n{table}\nWritten on 3 May 2021");
        assert_opens(&saved, &words);
    }

    let rows = [[0, 3, 6, 9], [1, 4, 7, 10], [2, 5, 8, 11]].map(|row| {
        let numbers = row.map(|at| (at + 1).to_string()).join(",");
        format!("{numbers}\r\n{}\r\n", row.map(|at| words[at]).join(","))
    });
    assert_opens(&rows.concat(), &words);
}

#[test]
fn columns_with_no_numbers_or_wrong_ones_are_refused() {
    let words = valid_both_ways();
    let numbered = columns(&words, |number, word| format!("{number}. {word}"));
    for wrong in ["8.", "19.", ""] {
        let text = numbered.replace("9.", wrong);
        assert_fails(SecpRoot::from_phrase(&text, ""), "out of order");
    }
    let bare = columns(&words, |_, word| word.into());
    assert_fails(SecpRoot::from_phrase(&bare, ""), "across or down");
}

#[test]
fn a_title_or_a_note_never_joins_the_phrase() {
    for (form, joined) in [
        ("Old seed phrase\n@", "old seed phrase @"),
        ("old seed phrase\r\n\r\n@\r\n", "old seed phrase @"),
        ("Old seed phrase - @", "old seed phrase @"),
        ("Blue kitchen table: @", "blue kitchen table @"),
        ("@\n\nkeep this safe", "@ keep this safe"),
        ("@\nKeep this safe!", "@ keep this safe"),
    ] {
        let is_trap = |words: &Words| is_valid(&joined.replace('@', &words.join(" ")));
        let words = phrases(Language::English, 12).find(is_trap).unwrap();
        assert_opens(&form.replace('@', &words.join(" ")), &words);
        if form.contains('\n') {
            assert_opens(&form.replace('@', &words.join("\n")), &words);
        }
    }
}

#[test]
fn words_that_may_be_a_title_are_refused_only_if_both_readings_are_valid() {
    for title in ["Blue kitchen table\n", "old seed phrase "] {
        let saved = |words: &Words| format!("{title}{}", words.join(" "));
        let is_trap = |words: &Words| is_valid(&saved(words).to_lowercase());
        let trap = phrases(Language::English, 12).find(is_trap).unwrap();
        assert_fails(SecpRoot::from_phrase(&saved(&trap), ""), "its title");
        let words = phrases(Language::English, 12).find(|it| !is_trap(it));
        let words = words.unwrap();
        assert_opens(&saved(&words), &words);
    }
}

#[test]
fn no_line_of_a_phrase_is_taken_for_a_title() {
    for len in [15, 18, 21, 24] {
        // Each is valid without its first or its last three words too.
        let is_trap = |words: &Words| {
            is_valid(&words[3..].join(" ")) || is_valid(&words[..len - 3].join(" "))
        };
        for words in phrases(Language::English, len).filter(is_trap).take(2) {
            for (width, gap) in [(1, "\n"), (3, "\n"), (3, "\n\n"), (6, "\r"), (9, "\n")] {
                let lines: Vec<String> = words.chunks(width).map(|it| it.join(" ")).collect();
                assert_opens(&lines.join(gap), &words);
            }
        }
    }
}

#[test]
fn a_line_with_a_typo_is_not_left_out() {
    let second_line = format!("{PHRASE}\n{}", PHRASE.replace("quick", "qqq"));
    assert_fails(SecpRoot::from_phrase(&second_line, ""), "word 19 is not");
    let one_a_line = PHRASE.replace("tank", "qqq").replace(' ', "\n");
    assert_fails(SecpRoot::from_phrase(&one_a_line, ""), "word 1 is not");
}

#[test]
fn every_language_gives_its_own_seed_however_it_is_typed() {
    for &language in Language::ALL {
        let words = phrases(language, 24).next().unwrap();
        let written = words.join(" ");
        let seed = Mnemonic::parse_in(language, &written).unwrap().to_seed("");
        let master = hmac_sha512(b"Bitcoin seed", &seed);
        let expected = SecpRoot::parse_hex(&hex::encode(&master[..32])).unwrap();

        let is_accent = |it: &char| matches!(it, '\u{300}'..='\u{36f}');
        for typed in [
            written.nfc().collect(),
            written.to_uppercase().replace(' ', "\u{3000}"),
            written.chars().filter(|it| !is_accent(it)).collect(),
            format!("我的钱包助记词\n\n{written}"),
            format!("My Neuron wallet from 2021\n{written}"),
        ] {
            assert_eq!(opened(&typed), expected.master().lock_arg(), "{typed}");
        }
        let typo = written.replacen(words[4], "qqq ", 1);
        assert_fails(SecpRoot::from_phrase(&typo, ""), "word 5 is not");
    }
    let chinese = phrases(Language::SimplifiedChinese, 12).next().unwrap();
    assert_opens(&format!("助记词：{}", chinese.concat()), &chinese);
}

#[test]
fn no_two_words_of_a_list_differ_only_in_their_accents() {
    for language in Language::ALL {
        let bare = |word: &&str| word.replace(|it| matches!(it, '\u{300}'..='\u{36f}'), "");
        let words: std::collections::HashSet<_> = language.word_list().iter().map(bare).collect();
        assert_eq!(words.len(), 2048, "{language}");
    }
}

fn hmac_sha512(key: &[u8], message: &[u8]) -> Vec<u8> {
    use hmac::Mac;
    let mac = hmac::Hmac::<sha2::Sha512>::new_from_slice(key).unwrap();
    mac.chain_update(message).finalize().into_bytes().to_vec()
}
