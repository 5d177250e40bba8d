//! Following the numbers beside a phrase's words, which often run down columns.

const FEWEST_WORDS: usize = 12;
const MOST_WORDS: usize = 72;

/// The words of a text that are numbered from 1 to 12 or further, with no number missing.
///
/// A number stands before, after or above its word. The numbers may start again at 1, below or
/// beside the first run, as for the three parts of a recovery phrase.
#[non_exhaustive]
pub struct Numbered<'a> {
    /// In the order of their numbers. Empty if the text has no such numbers.
    pub words: Vec<&'a str>,
    /// What follows the last of them.
    pub rest: &'a str,
}

impl<'a> Numbered<'a> {
    /// Finds them in `text`.
    pub fn of(text: &'a str) -> Self {
        let tokens = tokens(text);
        let mut found = Self {
            words: Vec::new(),
            rest: text,
        };
        let mut at = 0;
        while at < tokens.len() {
            at = match take_run(&tokens, at, &mut found.words) {
                Some(last) => {
                    found.rest = &text[tokens[last].end..];
                    last + 1
                }
                None => at + 1,
            };
        }
        found
    }
}

/// A run of letters or of digits.
struct Token<'a> {
    text: &'a str,
    is_word: bool,
    line: usize,
    end: usize,
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut line = 0;
    for (start, character) in text.char_indices() {
        let is_word = character.is_alphabetic();
        if !is_word && !character.is_ascii_digit() {
            line += usize::from(matches!(character, '\n' | '\r'));
            continue;
        }
        let continued = tokens.pop_if(|last| last.end == start && last.is_word == is_word);
        let end = start + character.len_utf8();
        tokens.push(Token {
            text: &text[start - continued.map_or(0, |it| it.text.len())..end],
            is_word,
            line,
            end,
        });
    }
    tokens
}

/// Appends the words of the run of numbers that starts at `first`, and gives its last token.
fn take_run<'a>(tokens: &[Token<'a>], first: usize, taken: &mut Vec<&'a str>) -> Option<usize> {
    if tokens[first].text.parse() != Ok(1_usize) {
        return None;
    }
    let (places, last) = places(tokens, first)?;

    // As in `Word 1: ...`, and unlike a word that stands before its own number.
    let before = |at: usize| tokens.get(at.wrapping_sub(1)).map(|it| it.text);
    let is_labelled = (first..=last).all(|at| tokens[at].is_word || before(at) == before(first));
    let is_label = |at: usize| is_labelled && at < last && !tokens[at + 1].is_word;
    let is_word = |at: &usize| tokens[*at].is_word && !is_label(*at);

    let inside = (first..last).filter(is_word).count();
    let outside = places
        .len()
        .checked_sub(inside)
        .filter(|count| *count > 0)?;
    let is_beside = |at: usize| {
        let token = tokens.get(at);
        token.is_some_and(|it| it.is_word && it.line == tokens[last].line)
    };
    let (start, end) = if is_beside(last - 1) && !is_beside(last + 1) {
        (first.checked_sub(outside)?, last)
    } else {
        (first, last + outside)
    };
    tokens.get(end)?;
    if (start..=end).filter(is_word).count() != places.len() {
        return None;
    }

    let offset = taken.len();
    taken.resize(offset + places.len(), "");
    for (at, place) in (start..=end).filter(is_word).zip(places) {
        taken[offset + place] = tokens[at].text;
    }
    Some(end)
}

/// The place in the phrase of each number of the longest whole run, and the run's last token.
fn places(tokens: &[Token], first: usize) -> Option<(Vec<usize>, usize)> {
    // Each number, and how often it has come before.
    let mut numbers = Vec::new();
    let mut seen = [0; MOST_WORDS];
    let mut highest = 0;
    let mut longest = None;
    let nearby = tokens.iter().enumerate().skip(first).take(3 * MOST_WORDS);
    for (at, token) in nearby.filter(|(_, token)| !token.is_word) {
        let Ok(number @ 1..=MOST_WORDS) = token.text.parse() else {
            break;
        };
        numbers.push((number, seen[number - 1]));
        seen[number - 1] += 1;
        highest = highest.max(number);
        if highest >= FEWEST_WORDS && seen[..highest].iter().all(|count| *count == seen[0]) {
            let place = |(number, part): &(usize, usize)| part * highest + number - 1;
            longest = Some((numbers.iter().map(place).collect(), at));
        }
    }
    longest
}
