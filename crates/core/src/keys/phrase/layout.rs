//! Telling a phrase's words from what is saved around them.
//!
//! Each third of a phrase has only four to eight bits of checksum, so nothing here searches for
//! words that pass it. Lines are left out by their looks alone.

use std::mem::take;

use serde::Deserialize;
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use super::{Numbered, complete, is_whole};
use crate::format::parse_json;
use crate::sphincs::{self, ParamSet};
use crate::unicode::lowercase;
use crate::{Result, ensure, public_key};

/// A line of the sheet has six.
const MAX_TITLE_WORDS: usize = 5;

pub(super) struct Layout {
    /// In lower case, with spaces where the set was named.
    text: Zeroizing<String>,
    pub named: Vec<ParamSet>,
}

/// What `gen-key --json` prints.
#[derive(Deserialize, Zeroize, ZeroizeOnDrop)]
struct Report {
    #[serde(default)]
    set: String,
    phrase: String,
}

impl Layout {
    pub fn of(text: &str) -> Result<Self> {
        let text = match parse_json::<Report>(text) {
            Ok(report) => lowercase(&Zeroizing::new(
                [&report.set, "\n", &report.phrase].concat(),
            )),
            Err(_) => lowercase(text),
        };
        let mut layout = Self {
            text: Zeroizing::new(String::with_capacity(2 * text.len() + 2)),
            named: Vec::new(),
        };
        for line in text.split(['\n', '\r']) {
            if !layout.take_name(after_label(line))? {
                for piece in line.split_inclusive([' ', '\t', ':', ',', ';', '=']) {
                    let is_name = layout.take_name(piece)?;
                    // What follows a name and a colon is the public key.
                    let is_key = piece.starts_with("0x")
                        || (piece.starts_with(public_key::MARK) && piece.len() > 50);
                    layout
                        .text
                        .push_str(if is_name || is_key { " " } else { piece });
                }
            }
            layout.text.push('\n');
        }
        Ok(layout)
    }

    fn take_name(&mut self, piece: &str) -> Result<bool> {
        let name = piece.trim_matches(|it: char| !it.is_alphanumeric());
        // This also keeps the words from being copied.
        if !["128", "192", "256"].iter().any(|size| name.contains(size)) {
            return Ok(false);
        }
        let mut sets = match name.parse() {
            Ok(set) => vec![set],
            Err(sphincs::Error::AmbiguousSet(sets)) => sets,
            Err(_) => return Ok(false),
        };
        sets.retain(|set| self.named.is_empty() || self.named.contains(set));
        ensure!(
            !sets.is_empty(),
            Input,
            "two different sets are named beside the phrase"
        );
        self.named = sets;
        Ok(true)
    }

    /// The words, with more and more left out: nothing, labels, prose, any line with a stray word,
    /// a title made of the list's words, any word with no number.
    pub fn readings(&self) -> [Vec<&str>; 6] {
        let lines = |is_kept: fn(usize, usize) -> bool, max_title_words: usize| {
            let mut kept = Vec::new();
            let mut is_first = true;
            for line in self.text.lines().map(|line| words_of(after_label(line))) {
                let known = line.iter().filter_map(|word| complete(word)).count();
                if !line.is_empty() && is_kept(known, line.len()) {
                    // One word alone could be the first of the phrase.
                    let is_title =
                        take(&mut is_first) && (2..=max_title_words).contains(&line.len());
                    kept.extend_from_slice(if is_title { &[] } else { &line });
                }
            }
            kept
        };
        let is_no_prose = |known, all| 2 * known > all || all == 1;
        let mut readings = [
            words_of(&self.text),
            lines(|_, _| true, 0),
            lines(is_no_prose, 0),
            lines(|known, all| known == all, 0),
            lines(is_no_prose, MAX_TITLE_WORDS),
            Vec::new(),
        ];
        // The same words in another order are not worth a try: they could be another phrase.
        let numbered = Numbered::of(&self.text).words;
        for reading in &mut readings {
            if reading.is_empty() || reading.len() == numbered.len() {
                reading.clone_from(&numbered);
            }
        }
        readings
    }

    /// The reading in which to look for the mistake, when none is a phrase.
    pub fn likeliest(&self) -> Vec<&str> {
        let [all, unlabelled, without_prose, .., numbered] = self.readings();
        let whole = [&numbered, &without_prose, &unlabelled, &all]
            .into_iter()
            .find(|it| is_whole(it));
        whole.unwrap_or(&without_prose).clone()
    }
}

fn after_label(line: &str) -> &str {
    line.split_once(':').map_or(line, |(_label, rest)| rest)
}

fn words_of(text: &str) -> Vec<&str> {
    let words = text.split(|character: char| !character.is_alphabetic());
    words.filter(|word| !word.is_empty()).collect()
}
