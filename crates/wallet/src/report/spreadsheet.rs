//! CSV that a spreadsheet opens with every value as it was.

use crate::funds::month_number;

/// A spreadsheet shows a longer number with an exponent.
const MAX_PLAIN_DIGITS: usize = 11;

/// How a spreadsheet's language writes numbers, and so parts its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// `1.5`, and commas between columns.
    #[default]
    DecimalPoint,
    /// `1,5`, and semicolons between columns.
    DecimalComma,
}

impl Dialect {
    /// Its own separator, and the other dialect's.
    fn separators(self) -> [u8; 2] {
        match self {
            Self::DecimalPoint => *b",;",
            Self::DecimalComma => *b";,",
        }
    }

    pub(super) fn number(self, number: impl ToString) -> String {
        match self {
            Self::DecimalPoint => number.to_string(),
            Self::DecimalComma => number.to_string().replace('.', ","),
        }
    }

    /// A cell that is shown as text, and never run as a formula or turned into a number or a date.
    pub(super) fn text(self, text: &str) -> String {
        let text = text.replace(char::is_control, " ");
        if looks_like_a_value(&text) {
            return format!("'{text}");
        }
        // Where the other separator parts the columns, it starts a cell, whatever the quotes.
        let other = char::from(self.separators()[1]);
        let guarded = text.split(other).map(|part| {
            let start = part.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
            let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            format!("{}{part}", if is_formula { "'" } else { "" })
        });
        Vec::from_iter(guarded).join(&other.to_string())
    }
}

/// Whether a spreadsheet would show it changed: `007`, `1/2`, `12E3` or `May 2027`.
fn looks_like_a_value(text: &str) -> bool {
    let is_plain_number = text.len() <= MAX_PLAIN_DIGITS
        && text.bytes().all(|it| it.is_ascii_digit())
        && !text.starts_with('0');
    let is_filler =
        |it: char| it.is_numeric() || it.is_whitespace() || ".,/:-+%$€£¥()年月日".contains(it);
    let is_part_of_one = |word: &str| {
        ["", "e", "a", "p", "am", "pm"].contains(&word) || month_number(word).is_some()
    };
    // A comma with a sign after it needs the guard for formulas, part by part.
    let has_signed_part = text
        .split(',')
        .skip(1)
        .any(|it| it.trim_start().starts_with(['+', '-']));
    text.contains(char::is_numeric)
        && !is_plain_number
        && !has_signed_part
        && text.to_lowercase().split(is_filler).all(is_part_of_one)
}

pub(super) struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    pub fn new(dialect: Dialect) -> Self {
        let [own, other] = dialect.separators();
        // As a mark for comments, the other separator has its cells quoted too.
        let mut builder = csv::WriterBuilder::new();
        Self(
            builder
                .delimiter(own)
                .comment(Some(other))
                .from_writer(Vec::new()),
        )
    }

    pub fn push<T: AsRef<[u8]>>(&mut self, row: impl IntoIterator<Item = T>) {
        let written = self.0.write_record(row);
        written.expect("every row is as long as the header");
    }

    /// Excel reads UTF-8 only after a byte order mark. Some programs stumble over that, so a file
    /// that is all ASCII has none.
    pub fn finish(self) -> String {
        let bytes = self.0.into_inner().expect("it writes to memory");
        let text = String::from_utf8(bytes).expect("only text was written");
        if text.is_ascii() {
            text
        } else {
            format!("\u{feff}{text}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_a_spreadsheet_would_change_is_guarded() {
        let text = |memo| Dialect::DecimalPoint.text(memo);
        for kept in [
            "",
            "1042",
            "Invoice 007",
            "May salary",
            "May",
            "a-b",
            "5月工资",
        ] {
            assert_eq!(text(kept), kept);
        }
        let values = "007|123456789012|1.50|1/2|3-4|12E3|May 2027|MAR1|9:30 pm|5%|(5)|2027年5月";
        for changed in values
            .split('|')
            .chain(["=A1", " +x", "-x", "@x", "＝A1", "-5"])
        {
            assert_eq!(text(changed), format!("'{changed}"));
        }
        assert_eq!(text("a;=b,=c"), "a;'=b,=c");
        assert_eq!(Dialect::DecimalComma.text("a;=b,=c"), "a;=b,'=c");
        assert_eq!(Dialect::DecimalComma.text("1,-2"), "1,'-2");
    }
}
