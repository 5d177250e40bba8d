//! A token's symbol and decimals, and amounts in them.

use crate::{Result, ensure, error};

const MAX_SYMBOL_CHARS: usize = 24;
/// With more, not even one whole token fits into a cell.
const MAX_DECIMALS: u8 = 38;
/// No token is shown or paid under these, whatever the case and the punctuation.
const RESERVED: [&str; 9] = [
    "ckb",
    "ckbs",
    "ckbyte",
    "ckbytes",
    "ckbheld",
    "shannon",
    "shannons",
    "baseunit",
    "baseunits",
];

/// What a token is called, and where the point is in its amounts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    symbol: String,
    decimals: u8,
    source: Source,
}

/// Whose word a label is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// The token is well known, or the user has named it by its hash.
    Trusted,
    /// Its issuer's.
    Chain,
    /// That of whoever built a transaction file, which no signature covers.
    File,
}

impl Label {
    /// A label that a token claims. There is none for a symbol that could pass for CKB, for a part
    /// of a number or for a formula, or that a terminal would not simply draw.
    pub fn new(symbol: &str, decimals: u8) -> Option<Self> {
        let is_allowed = |it: char| is_letter(it) || it.is_ascii_digit() || "+-._|".contains(it);
        let letters = symbol.replace(|it| !is_letter(it), "").to_ascii_lowercase();
        let is_sound = symbol.starts_with(is_letter)
            && symbol.chars().all(is_allowed)
            && symbol.chars().count() <= MAX_SYMBOL_CHARS
            && !RESERVED.contains(&letters.as_str())
            && decimals <= MAX_DECIMALS;
        is_sound.then(|| Self {
            symbol: symbol.into(),
            decimals,
            source: Source::Chain,
        })
    }

    /// The same label, for a token that is well known or that the user has named by its hash.
    pub fn trusted(self) -> Self {
        self.by(Source::Trusted)
    }

    pub(crate) fn by(self, source: Source) -> Self {
        Self { source, ..self }
    }

    pub(crate) fn source(&self) -> Source {
        self.source
    }

    /// The symbol, which is safe to show.
    pub fn symbol(&self) -> &str {
        &self.symbol
    }

    /// One token is ten to this power of base units.
    pub fn decimals(&self) -> u8 {
        self.decimals
    }

    /// Whether more than the token's own word stands behind it. Anyone can issue any symbol.
    pub fn is_trusted(&self) -> bool {
        self.source == Source::Trusted
    }

    /// Whether `text` is its symbol, in any case.
    pub fn is_called(&self, text: &str) -> bool {
        self.symbol.eq_ignore_ascii_case(text)
    }

    /// Some base units as a number of tokens, such as `25.5`.
    pub fn number(&self, units: u128) -> String {
        let decimals = usize::from(self.decimals);
        let one = 10u128.pow(self.decimals.into());
        let fraction = format!(".{:0decimals$}", units % one);
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        format!("{}{fraction}", units / one)
    }

    /// The base units in a number of tokens. It is never rounded.
    pub fn parse(&self, number: &str) -> Result<u128> {
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits = format!("{whole}{fraction}");
        let is_decimal = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        ensure!(is_decimal, Input, "an amount is a number such as 1234.5");
        let fraction = fraction.trim_end_matches('0');
        let decimals = usize::from(self.decimals);
        ensure!(
            fraction.len() <= decimals,
            Input,
            "an amount of {} has at most {decimals} decimals",
            self.symbol
        );
        let units = format!("0{whole}{fraction:0<decimals$}").parse();
        units.map_err(|_| {
            error!(
                Input,
                "the amount is more {} than there can be", self.symbol
            )
        })
    }
}

/// Of other scripts, only those with no letter that looks like a Latin one: kana, Han and Hangul.
fn is_letter(character: char) -> bool {
    matches!(
        character,
        'a'..='z' | 'A'..='Z' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | '\u{4e00}'..='\u{9fff}' | '가'..='힣'
    )
}
