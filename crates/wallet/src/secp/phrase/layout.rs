//! Which words of a text are the phrase, and in what order, judged by looks alone.

use ckb_sphincs_core::phrase::Numbered;
use zeroize::Zeroizing;

use super::titles::is_title_word;
use super::word_list::{WordList, plain_text};

/// A longer line of the list's words is part of the phrase, wherever it stands.
const MAX_TITLE_WORDS: usize = 6;
/// How many lines above or below the phrase may be doubted.
const MAX_DOUBTFUL_LINES: usize = 3;

pub struct Layout {
    text: Zeroizing<String>,
    /// For each line of `text`, whether it was written with a capital first.
    capitals: Vec<bool>,
    is_numbered: bool,
}

/// One way to read the text.
pub struct Reading<'a> {
    pub words: Vec<&'a str>,
    /// There are numbers that ask for another order, but do not give one.
    pub is_misnumbered: bool,
    /// The number of columns, if the words stand in a table with no numbers.
    columns: Option<usize>,
}

struct Line<'a> {
    /// With its label.
    text: &'a str,
    words: Vec<&'a str>,
    /// Its place in the text, empty lines included.
    place: usize,
    has_capital: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Top,
    Bottom,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let plain = plain_text(text);
        let numbered = Numbered::of(&plain);
        if numbered.words.is_empty() {
            return Self {
                text: plain,
                capitals: lines_of(text).map(starts_with_capital).collect(),
                is_numbered: false,
            };
        }
        // What stands before word 1 is a title. What follows the last number may be more words.
        let words = Zeroizing::new(numbered.words.join(" "));
        Self {
            text: Zeroizing::new([&words, "\n", numbered.rest].concat()),
            capitals: Vec::new(),
            is_numbered: true,
        }
    }

    /// At least one. There are more if a line may or may not be a title or a note.
    pub fn readings(&self, list: &WordList) -> Vec<Reading<'_>> {
        let lines = self.lines(list);
        let mut readings = Vec::new();
        for above in margins(&lines, End::Top, list) {
            let lines = &lines[above..];
            for below in margins(lines, End::Bottom, list) {
                readings.push(Reading::of(&lines[..lines.len() - below]));
            }
        }
        if !self.is_numbered {
            readings.extend(readings[0].without_leading_title());
        }
        readings
    }

    /// The lines that are not prose. A line with one typo stays, so that the typo is reported.
    fn lines(&self, list: &WordList) -> Vec<Line<'_>> {
        let lines = lines_of(&self.text).enumerate().map(|(place, text)| Line {
            text,
            words: words_of(after_label(text)),
            place,
            has_capital: self.capitals.get(place) == Some(&true),
        });
        let is_kept = |line: &Line| {
            line.words.len() == 1 || 2 * list.count_known(&line.words) > line.words.len()
        };
        lines.filter(is_kept).collect()
    }
}

/// The numbers of lines that could be left out at one end.
fn margins(lines: &[Line], end: End, list: &WordList) -> Vec<usize> {
    let mut inward: Vec<&Line> = lines.iter().collect();
    if end == End::Bottom {
        inward.reverse();
    }
    let mut margins = vec![0];
    for (count, line) in (1..=MAX_DOUBTFUL_LINES).zip(&inward) {
        let others = &inward[count..];
        let has_title_words = line.has_title_words(list);
        if others.is_empty() || (line.words.len() > MAX_TITLE_WORDS && !has_title_words) {
            break;
        }
        let is_apart = line.stands_apart(others, end);
        // A single word could be the phrase's own, and is too few to make another length.
        if is_apart && has_title_words && line.words.len() > 1 {
            margins.clear();
        }
        if is_apart || has_title_words {
            margins.push(count);
        }
    }
    margins
}

impl Line<'_> {
    fn has_title_words(&self, list: &WordList) -> bool {
        let mut words = self.words.iter();
        words.all(|word| is_title_word(word) || list.complete(word).is_none())
    }

    /// Whether it looks unlike `others`, of which the nearest is the first.
    fn stands_apart(&self, others: &[&Line], end: End) -> bool {
        let gap = |a: &Line, b: &Line| a.place.abs_diff(b.place);
        let usual_gap = others.get(1).map_or(1, |second| gap(others[0], second));
        let has_lone_capital = self.has_capital && others.iter().all(|it| !it.has_capital);
        let is_longer = |line: &Line| line.words.len() > self.words.len() + 2;
        let widths_agree = others
            .iter()
            .all(|it| it.words.len() == others[0].words.len());
        let has_other_width = widths_agree && others[0].words.len() != self.words.len();
        match end {
            _ if gap(self, others[0]) > usual_gap => true,
            // An editor may put a capital on the phrase's first word.
            End::Top => is_longer(others[0]) || has_other_width,
            // The phrase's last line is often shorter.
            End::Bottom => has_lone_capital,
        }
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        let digits = self.text.split(|it: char| !it.is_ascii_digit());
        let numbers = digits.filter_map(|it| it.parse().ok());
        numbers.filter(|number| (1..=24).contains(number))
    }
}

impl<'a> Reading<'a> {
    fn of(lines: &[Line<'a>]) -> Self {
        let numbers: Vec<usize> = lines.iter().flat_map(Line::numbers).collect();
        // A date has three numbers.
        let has_numbers = numbers.len() > 3;
        let width = lines.first().map_or(0, |line| line.words.len());
        let is_row = |line: &Line| {
            let text = line.text.trim();
            line.words.len() == width && (text.contains('\t') || text.contains("  "))
        };
        let is_table = !has_numbers && width > 1 && lines.len() > 1 && lines.iter().all(is_row);
        Self {
            words: lines.iter().flat_map(|it| &it.words).copied().collect(),
            is_misnumbered: has_numbers && !numbers.is_sorted(),
            columns: is_table.then_some(width),
        }
    }

    /// The words of a table, if it is read down.
    pub fn down_the_columns(&self) -> Option<Vec<&'a str>> {
        let columns = self.columns?;
        let column = |first| self.words.iter().skip(first).step_by(columns);
        Some((0..columns).flat_map(column).copied().collect())
    }

    /// The readings for a title that runs into the phrase, with no colon or line break.
    fn without_leading_title(&self) -> Vec<Self> {
        let title = self.words.iter().take_while(|word| is_title_word(word));
        let without = |count| Self {
            words: self.words[count..].to_vec(),
            is_misnumbered: self.is_misnumbered,
            columns: None,
        };
        (2..=title.count()).map(without).collect()
    }
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

fn starts_with_capital(line: &str) -> bool {
    let first = line.chars().find(|it| it.is_alphabetic());
    first.is_some_and(char::is_uppercase)
}

/// A colon ends a label, and so does a dash before a whole phrase. Either is only a separator if
/// it comes between all the words.
fn after_label(line: &str) -> &str {
    let after = |mark| {
        let (_label, rest) = line.split_once(mark)?;
        (line.matches(mark).count() <= 2).then_some(rest)
    };
    let mut dashed = ["=", " - ", "–", "—"].into_iter().filter_map(after);
    let dashed = dashed.find(|rest| words_of(rest).len() >= 12);
    after(":").or(dashed).unwrap_or(line)
}

fn words_of(text: &str) -> Vec<&str> {
    let words = text.split(|character: char| !character.is_alphabetic());
    words.filter(|word| !word.is_empty()).collect()
}
