//! Recovery phrases on the terminal: showing a new one, asking it back, and reading an old one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use ckb_sphincs_core::phrase::{Phrase, complete};
use ckb_sphincs_core::sphincs::ParamSet;
use ckb_sphincs_core::{Result, ensure, error, random_bytes};
use ckb_sphincs_node::files;
use clap::Args;
use zeroize::Zeroizing;

use super::secrets::{prompt, secret};
use crate::output::ui::Ui;

const SEED_PASSPHRASE: &str = "CKB_SPHINCS_SEED_PASSPHRASE";
const TRIES: usize = 3;

#[derive(Args)]
pub struct PhraseArgs {
    /// Read the phrase from this file and not from a prompt or standard input
    #[arg(long, value_name = "FILE")]
    pub phrase_file: Option<PathBuf>,
    /// Ask for Quantum Purse's seed passphrase, unless CKB_SPHINCS_SEED_PASSPHRASE holds it
    #[arg(long)]
    pub seed_passphrase: bool,
}

/// The text that asks the user to write a new phrase down.
pub fn sheet(set: ParamSet, words: &str) -> String {
    let mut text = format!(
        "Write down the set's name and this recovery phrase. It is not shown again, and anyone\n\
         who has it can spend the funds.\n\n    {set}\n\n"
    );
    for line in words.split(' ').collect::<Vec<_>>().chunks(6) {
        text += &format!("    {}\n", line.join(" "));
    }
    text
}

/// Asks for a random word from each third of the phrase.
pub fn ask_back(ui: &Ui, words: &str) -> Result<()> {
    ui.note("\nNow check your copy: read three words from it. Each line above has six.");
    let words: Vec<&str> = words.split(' ').collect();
    let third = words.len() / 3;
    for (part, random) in random_bytes(3)?.iter().enumerate() {
        let index = part * third + usize::from(*random) % third;
        for tries_left in (0..TRIES).rev() {
            let answer = prompt(ui, &format!("Word {}", index + 1), "pass --json")?;
            let answer = Zeroizing::new(answer.trim().to_lowercase());
            if complete(&answer) == Some(words[index]) {
                break;
            }
            ensure!(
                tries_left > 0,
                Input,
                "the copy of the phrase does not match"
            );
            ui.note("That is not the word: compare your copy with the screen.");
        }
    }
    Ok(())
}

impl PhraseArgs {
    /// A phrase from a file, a pipe or the keyboard. With no set, an empty line ends a typed one.
    pub fn read(&self, ui: &Ui, set: Option<ParamSet>) -> Result<Phrase> {
        let phrase = read_words(ui, self.phrase_file.as_deref(), set)?;
        self.with_seed_passphrase(ui, phrase)
    }

    /// The same with its set: the one that was given, or the one that is named beside the words.
    pub fn read_with_set(&self, ui: &Ui, mut set: Option<ParamSet>) -> Result<(Phrase, ParamSet)> {
        if set.is_none() && self.phrase_file.is_none() && io::stdin().is_terminal() {
            set = Some(ui.ask("The set's name:")?.parse()?);
        }
        let phrase = read_words(ui, self.phrase_file.as_deref(), set)?;
        if set.is_none() {
            let named = phrase.set();
            set = named.map_err(|it| it.about("the set beside the phrase needs --set"))?;
        }
        let set =
            set.ok_or_else(|| error!(Input, "no set is named beside the phrase: pass --set"))?;
        Ok((self.with_seed_passphrase(ui, phrase)?, set))
    }

    fn with_seed_passphrase(&self, ui: &Ui, phrase: Phrase) -> Result<Phrase> {
        if !self.seed_passphrase {
            return Ok(phrase);
        }
        phrase.with_seed_passphrase(&secret(ui, "Seed passphrase", SEED_PASSPHRASE)?)
    }
}

fn read_words(ui: &Ui, path: Option<&Path>, set: Option<ParamSet>) -> Result<Phrase> {
    let parse = |text: &str| Phrase::parse(text).inspect_err(|_| suggest(ui, text));
    match path {
        Some(path) => files::load_secret(path, "phrase", parse),
        None if io::stdin().is_terminal() => {
            parse(&typed(ui, set.map_or(72, |it| it.n() * 9 / 4))?)
        }
        None => {
            let bytes = files::read_from(io::stdin(), files::SMALL_FILE)?;
            parse(&files::decode(&bytes).map_err(|cause| cause.about("standard input"))?)
        }
    }
}

/// Takes lines until there are enough words. A line with a typo is asked for again.
fn typed(ui: &Ui, wanted: usize) -> Result<Zeroizing<String>> {
    let mut text = Zeroizing::new(String::with_capacity(4096));
    let mut is_after_title = false;
    loop {
        let count = Phrase::count_words(&text);
        if count >= wanted {
            return Ok(text);
        }
        let line = prompt(
            ui,
            &format!("Words {} to {wanted}", count + 1),
            "pass --phrase-file",
        )?;
        // A pasted sheet has an empty line below the set's name.
        if line.trim().is_empty() && !is_after_title {
            return Ok(text);
        }
        let end = text.len();
        text.extend([&line, "\n"]);
        is_after_title = count == 0 && Phrase::count_words(&text) == 0 && !line.trim().is_empty();
        if let Some(typo) = Phrase::typo(&text) {
            ui.note(&format!(
                "Word {} is not in the list: type the line again.",
                typo.number
            ));
            suggest(ui, &text);
            text.truncate(end);
        } else if count > 0 && Phrase::count_words(&text) == count {
            ui.note("That line was skipped, as too few of its words are in the list.");
        }
    }
}

/// The nearest word is part of the secret, so it goes to a screen and never to a log.
fn suggest(ui: &Ui, text: &str) {
    let Some(typo) = Phrase::typo(text).filter(|it| !it.nearest.is_empty()) else {
        return;
    };
    let number = typo.number;
    ui.note(&if io::stderr().is_terminal() {
        format!("Word {number} is nearest to: {}", typo.nearest.join(", "))
    } else {
        format!("Run this in a terminal to see what word {number} is nearest to.")
    });
}
