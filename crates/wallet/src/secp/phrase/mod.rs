//! The BIP-39 phrase of a secp256k1 wallet, as people write it down.
//!
//! Its checksum has only four to eight bits, and its lengths are only three words apart. So a
//! misread phrase is often a valid one, of another wallet. The layout decides which words count,
//! and a text that could be either of two phrases is refused.

mod layout;
mod titles;
mod word_list;

use bip39::Mnemonic;
use ckb_sphincs_core::phrase::Phrase;
use ckb_sphincs_core::{Cause, Error, ErrorKind, Result, ensure, error};
use zeroize::Zeroizing;

use self::layout::{Layout, Reading};
use self::word_list::WordList;

/// Far above any phrase with its notes.
const MAX_BYTES: usize = 16 << 10;

pub(super) fn seed(text: &str, passphrase: &str) -> Result<Zeroizing<[u8; 64]>> {
    ensure!(
        text.len() <= MAX_BYTES,
        Input,
        "the text has more than {} KiB: give the phrase alone",
        MAX_BYTES >> 10
    );
    match read(text) {
        Ok(mnemonic) => Ok(Zeroizing::new(mnemonic.to_seed(passphrase))),
        Err(_) if matches!(Phrase::count_words(text), 36 | 54 | 72) => {
            Err(Error::caused_by(ErrorKind::Input, Cause::SphincsPhrase))
        }
        Err(error) => Err(error),
    }
}

fn read(text: &str) -> Result<Mnemonic> {
    let layout = Layout::of(text);
    let mut found: Option<Mnemonic> = None;
    let mut failures = Vec::new();
    for list in WordList::all() {
        for reading in layout.readings(list) {
            match mnemonic(&reading, list) {
                Ok(valid) => {
                    // The two Chinese lists share most words, and the seed comes from the words.
                    ensure!(
                        found.is_none_or(|other| other.words().eq(valid.words())),
                        Input,
                        "the words around the phrase could be part of it: give the phrase without \
                         its title or notes, or number its words"
                    );
                    found = Some(valid);
                }
                Err(error) => failures.push((likelihood(&reading, list), error)),
            }
        }
    }
    // Of equals, `max_by_key` takes the last, and the first is the likeliest.
    let likeliest = failures.into_iter().rev().max_by_key(|(score, _)| *score);
    found.ok_or_else(|| likeliest.expect("each list gives a reading").1)
}

/// Orders the readings that failed, to report the mistake in the one that was meant.
fn likelihood(reading: &Reading, list: &WordList) -> (bool, usize) {
    let known = list.count_known(&reading.words);
    let is_close = has_a_phrases_length(&reading.words) && 4 * known >= 3 * reading.words.len();
    (is_close, known)
}

fn has_a_phrases_length(words: &[&str]) -> bool {
    matches!(words.len(), 12 | 15 | 18 | 21 | 24)
}

fn mnemonic(reading: &Reading, list: &WordList) -> Result<Mnemonic> {
    ensure!(
        !reading.is_misnumbered,
        Input,
        "the numbers beside the words are out of order, and do not give each word a place of its \
         own: correct them, or give the words in order with no numbers"
    );
    let across = in_order(&reading.words, list);
    let down = reading.down_the_columns();
    ensure!(
        down.is_none_or(|words| in_order(&words, list).is_err()),
        Input,
        "the words stand in columns, and could run across or down: number them, or give them on \
         one line"
    );
    across
}

fn in_order(typed: &[&str], list: &WordList) -> Result<Mnemonic> {
    let count = typed.len();
    ensure!(
        has_a_phrases_length(typed),
        Input,
        "a secp256k1 wallet's phrase has 12, 15, 18, 21 or 24 words, and this has {count}"
    );
    let mut joined = Zeroizing::new(String::with_capacity(24 * word_list::MAX_WORD_BYTES));
    for (number, word) in (1..).zip(typed) {
        let whole = list.complete(word);
        joined.extend([whole.ok_or_else(|| list.unknown(number, word))?, " "]);
    }
    Mnemonic::parse_in_normalized(list.language, &joined)
        .map_err(|_| error!(Input, "one of the {count} words is wrong or misplaced"))
}
