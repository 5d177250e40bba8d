//! Recovery phrases as people keep them.

use ckb_sphincs_node::key_files;

use super::*;

#[test]
#[ignore = "needs SPHINCS_VECTORS"]
fn quantum_purse_phrases_give_their_keys_and_both_args() {
    let path = vector_file("phrases.json");
    let (user, mut checked) = (User::offline(), 0);
    for case in read_json(path).as_array().unwrap() {
        user.write("phrase.txt", case["phrase"].as_str().unwrap());
        for account in case["accounts"].as_array().unwrap() {
            let (set, index) = (case["set"].as_str().unwrap(), &account["index"]);
            let name = format!("{set}-{index}.json");
            user.text(&format!(
                "recover {name} --set {set} --account {index} --phrase-file phrase.txt --plaintext"
            ));
            let file = key_files::read(&user.path(&name)).unwrap();
            assert_eq!(file.public_key().as_bytes(), unhex(&account["public_key"]));
            let [documented, purse] = Config::single_key_forms(file.public_key()).unwrap();
            assert_eq!(documented.args()[..], unhex(&account["args_r1"]));
            assert_eq!(purse.args()[..], unhex(&account["args_r0"]));
            checked += 1;
        }
    }
    assert_eq!(checked, 4);
}

#[test]
fn phrases_are_read_as_people_write_them_down() {
    let words = format!("{}about ", "abandon ".repeat(11)).repeat(3);
    let phrase = Phrase::parse(&words).unwrap();
    let numbered = words.split_whitespace().enumerate();
    let numbered: String = numbered
        .map(|(at, word)| format!("{}. {},\r\n", at + 1, word.to_uppercase()))
        .collect();
    assert_eq!(*Phrase::parse(&numbered).unwrap().words(), words.trim());

    assert_fails(Phrase::parse(&words[8..]), "this has 35");
    let typo = format!("{}secrett{}", &words[..94], &words[101..]);
    let error = Phrase::parse(&typo).err().unwrap().to_string();
    assert_eq!(error, "word 13 is not an English BIP-39 word");
    assert_fails(
        Phrase::parse(&words.replacen("about", "zoo", 1)),
        "words 1 to 12",
    );
    assert_fails(
        phrase.derive("slh-dsa-sha2-256f".parse().unwrap(), 0),
        "has 72 words, and this has 36",
    );

    let seed = |set: &str, account| {
        phrase
            .derive(set.parse().unwrap(), account)
            .unwrap()
            .to_bytes()[..16]
            .to_vec()
    };
    assert_ne!(
        seed("sphincs-sha2-128f-simple", 0),
        seed("sphincs-sha2-128f-robust", 0)
    );
    assert_ne!(
        seed("sphincs-sha2-128f-simple", 0),
        seed("sphincs-sha2-128f-simple", 1)
    );
}

#[test]
fn a_secret_in_the_place_of_its_file_is_not_repeated() {
    let line = "recover key.json --set slh-dsa-sha2-128f --plaintext --phrase-file abandon-ability";
    let run = User::offline().refuses(line, "the file with the phrase");
    assert!(!run.stderr.contains("abandon"));
    let error = key_files::read_secp(SECP_KEY.as_ref())
        .err()
        .unwrap()
        .to_string();
    assert!(!error.contains(SECP_KEY), "{error}");
}

fn public_key_from(user: &User, saved: impl AsRef<[u8]>, flags: &str) -> Value {
    user.write("saved.txt", saved);
    let made = user.json(&format!(
        "recover again.json --plaintext --phrase-file saved.txt {flags}"
    ));
    std::fs::remove_file(user.path("again.json")).unwrap();
    made["public_key"].clone()
}

#[test]
fn every_word_is_known_by_its_first_four_letters_or_more() {
    for word in bip39::Language::English.word_list() {
        for len in word.len().min(4)..=word.len() {
            assert_eq!(
                ckb_sphincs_core::phrase::complete(&word[..len]),
                Some(*word)
            );
        }
    }
    let words = Phrase::generate("slh-dsa-sha2-256f".parse().unwrap())
        .unwrap()
        .words();
    let stamped: String = words
        .split(' ')
        .map(|word| format!("{word:.4}\n"))
        .collect();
    assert_eq!(
        Phrase::parse(&stamped.to_uppercase()).unwrap().words(),
        words
    );
    let short = "aban ".repeat(4) + "ab " + &"aban ".repeat(31);
    assert_fails(
        Phrase::parse(&short),
        "word 5 is the start of several words",
    );
}

#[test]
fn a_typo_has_a_nearest_word_which_no_log_gets() {
    let with = |typo: &str, gap: &str| {
        let mut words = [&["abandon"; 11][..], &["about"]].concat().repeat(3);
        words[19] = typo;
        format!("My CKB backup\nslh-dsa-sha2-128f\n\n{}", words.join(gap))
    };
    for (typo, nearest) in [
        ("abandn", &["abandon"][..]),
        ("abnadon", &["abandon"]),
        ("abandoned", &["abandon"]),
        ("zbeu", &["zebra"]),
        ("qqqqqqq", &[]),
    ] {
        for gap in [" ", "\n"] {
            let found = ckb_sphincs_core::phrase::Phrase::typo(&with(typo, gap)).unwrap();
            assert_eq!(found.number, 20);
            assert_eq!(found.nearest.is_empty(), nearest.is_empty(), "{typo}");
            assert!(
                nearest.iter().all(|it| found.nearest.contains(it)),
                "{typo}"
            );
        }
    }
    let user = User::offline();
    user.write("saved.txt", with("abandn", " "));
    let line = "recover key.json --plaintext --phrase-file saved.txt --json";
    let run = user.refuses(line, "word 20 is not");
    assert_has(&run.stderr, "in a terminal");
    assert!(!(run.stdout + &run.stderr).contains("aband"));
}

#[test]
fn a_phrase_saved_as_it_was_printed_names_its_own_set() {
    let (user, set) = (User::offline(), "sphincs-sha2-192f-robust");
    let printed = user.text(&format!("gen-key key.json --plaintext --set {set}"));
    let expected = user.json("public-key --key-file key.json")["public_key"].take();
    let sheet = &printed[printed.find("    sphincs").unwrap()..];
    let words = sheet.trim().strip_prefix(set).unwrap();
    for saved in [
        printed.clone(),
        printed.replace('\n', "\r\n"),
        sheet.to_owned(),
        sheet.replace('\n', " "),
        format!("{words}\n({set})\n"),
        format!("# My CKB wallet, 2026\nSet: SPHINCS+ SHA2 192f robust\nSeed phrase:{words}"),
    ] {
        assert_eq!(public_key_from(&user, &saved, ""), expected, "{saved}");
    }
    let flag = format!("--set {set}");
    for saved in [sheet, words, &format!("Sha2192F{words}")] {
        assert_eq!(public_key_from(&user, saved, &flag), expected);
    }

    let made = user.json("gen-key other.json --plaintext");
    assert_eq!(
        public_key_from(&user, format!("{made:#}"), ""),
        made["public_key"]
    );

    for (saved, flags, message) in [
        (
            sheet,
            "--set slh-dsa-sha2-192f",
            "is saved as one of sphincs-sha2-192f-robust",
        ),
        (words, "", "no set is named beside the phrase: pass --set"),
        (&format!("Sha2192F{words}"), "", "or slh-dsa-sha2-192f"),
        (
            &format!("slh-dsa-sha2-192f\n{sheet}"),
            "",
            "two different sets",
        ),
    ] {
        user.write("saved.txt", saved);
        let line = format!("recover no.json --plaintext --phrase-file saved.txt {flags}");
        user.refuses(&line, message);
    }
}

#[test]
fn a_word_too_many_is_never_dropped_to_make_a_phrase() {
    let words = format!("{}about\n", "abandon\n".repeat(11)).repeat(3);
    for saved in [format!("abandon\n{words}"), format!("{words}about")] {
        assert_fails(Phrase::parse(&saved), "this has 37");
    }
    let split = words.replacen("abandon\nabout", "aban ndon about", 1);
    assert_fails(Phrase::parse(&split), "this has 37; word 12 is");
}

#[test]
fn a_weak_passphrase_is_warned_of_and_taken() {
    for (passphrase, is_weak) in [
        ("a", true),
        ("abababababababab", true),
        ("19840613270519", true),
        ("plinth otter vague ninety marsh", false),
    ] {
        let run = with_passphrase(&User::offline(), passphrase, "gen-key key.json").ok();
        assert_eq!(run.stderr.contains("passphrase is weak"), is_weak);
    }
}
