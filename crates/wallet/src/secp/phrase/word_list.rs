//! BIP-39's lists of words, searched as people type them.

use std::sync::LazyLock;

use bip39::Language;
use ckb_sphincs_core::{Error, error};
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

/// The longest word, which is Korean, and a space.
pub const MAX_WORD_BYTES: usize = 34;

pub struct WordList {
    pub language: Language,
    /// Each word's plain spelling with the word, sorted.
    words: Vec<(String, &'static str)>,
}

impl WordList {
    /// English comes first.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<WordList>> =
            LazyLock::new(|| Language::ALL.iter().copied().map(WordList::new).collect());
        &ALL
    }

    fn new(language: Language) -> Self {
        let words = language.word_list().iter();
        let mut words: Vec<_> = words.map(|word| (plain(word).collect(), *word)).collect();
        words.sort();
        Self { language, words }
    }

    /// The word that `typed` is, or that alone starts with it.
    pub fn complete(&self, typed: &str) -> Option<&'static str> {
        let mut fitting = self.starting_with(typed);
        let (spelling, word) = fitting.next()?;
        (spelling == typed || fitting.next().is_none()).then_some(word)
    }

    pub fn count_known(&self, words: &[&str]) -> usize {
        words.iter().filter_map(|word| self.complete(word)).count()
    }

    /// The error gives the word's number, and never the word.
    pub fn unknown(&self, number: usize, typed: &str) -> Error {
        match self.starting_with(typed).next() {
            None => error!(
                Input,
                "word {number} is not in BIP-39's {} list",
                self.name()
            ),
            Some(_) => error!(
                Input,
                "word {number} is the start of several words: give more of its letters"
            ),
        }
    }

    fn starting_with(&self, typed: &str) -> impl Iterator<Item = &(String, &'static str)> {
        let first = self.words.partition_point(|(it, _)| it.as_str() < typed);
        let rest = self.words[first..].iter();
        rest.take_while(move |(spelling, _)| spelling.starts_with(typed))
    }

    fn name(&self) -> String {
        match self.language {
            Language::SimplifiedChinese | Language::TraditionalChinese => "Chinese".into(),
            other => other.to_string(),
        }
    }
}

/// A text in the spelling of the lists, with a space after each Chinese character, which is a word.
pub fn plain_text(text: &str) -> Zeroizing<String> {
    let characters = || {
        plain(text).flat_map(|character| {
            let is_chinese = matches!(character, '\u{3400}'..='\u{9fff}');
            [character].into_iter().chain(is_chinese.then_some(' '))
        })
    };
    // A string that grew would leave a copy behind.
    let len = characters().map(char::len_utf8).sum();
    let mut plain = Zeroizing::new(String::with_capacity(len));
    plain.extend(characters());
    plain
}

/// In lower case, and without Latin accents: no two words of a list differ only in those.
fn plain(text: &str) -> impl Iterator<Item = char> {
    let letters = text.nfkd().flat_map(char::to_lowercase);
    letters
        .filter(|it| !matches!(it, '\u{300}'..='\u{36f}'))
        .nfc()
}
