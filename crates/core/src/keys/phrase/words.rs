//! One word of a phrase, as it was stamped or typed.

use bip39::Language;

use crate::{Error, error};

/// The English BIP-39 word that `typed` is, or that alone starts with it, as four letters ensure.
pub fn complete(typed: &str) -> Option<&'static str> {
    // The list is sorted, so a word stands before the longer ones that start with it.
    let list = Language::English.word_list();
    let rest = &list[list.partition_point(|word| *word < typed)..];
    let mut fitting = rest.iter().take_while(|word| word.starts_with(typed));
    let first = *fitting.next()?;
    (first == typed || fitting.next().is_none()).then_some(first)
}

pub(super) fn unknown(number: usize, typed: &str) -> Error {
    match Language::English.words_by_prefix(typed) {
        [] => error!(Input, "word {number} is not an English BIP-39 word"),
        _ => error!(
            Input,
            "word {number} is the start of several words: give four letters"
        ),
    }
}

/// A word that is not in the list. What it resembles is part of the secret: show that to the user,
/// and keep it out of logs.
#[non_exhaustive]
pub struct Typo {
    /// Its place in the phrase, from 1.
    pub number: usize,
    /// The words that take the fewest corrections to reach. None, if that is more than two.
    pub nearest: Vec<&'static str>,
}

impl Typo {
    pub(super) fn first_in(words: &[&str]) -> Option<Self> {
        let index = words.iter().position(|word| complete(word).is_none())?;
        let number = index + 1;
        let nearest = nearest(words[index]);
        Some(Self { number, nearest })
    }
}

fn nearest(typed: &str) -> Vec<&'static str> {
    const LONGEST_WORD: usize = 8;
    const MAX_EDITS: usize = 2;
    if typed.len() > LONGEST_WORD + MAX_EDITS {
        return Vec::new();
    }
    let edits = |word: &str| {
        // Four letters may be the whole word or its stamped start.
        let start = word.get(..4).filter(|_| typed.len() == 4).unwrap_or(word);
        strsim::osa_distance(typed, word).min(strsim::osa_distance(typed, start))
    };
    let list = Language::English.word_list().iter().copied();
    let fewest = list.clone().map(edits).fold(MAX_EDITS, usize::min);
    list.filter(|word| edits(word) == fewest).collect()
}
