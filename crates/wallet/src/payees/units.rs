//! Telling a unit from other text, so that none is taken for a memo or a title.

use ckb_sphincs_core::text::parse_hex_array;

use super::headings::has;

const CKB: &str = "ckb ckbs ckbyte ckbytes shannon shannons";
const CODES: &str = "usd eur gbp jpy cny cnh rmb hkd twd krw sgd chf aud nzd inr idr vnd thb myr \
    brl mxn uah pln czk huf sek nok dkk aed zar ngn btc eth usdt usdc usdi rusd ickb sats";
const NAMES: &str = "dollar dollars dólar dólares dolar dolares dollari dolarów euro euros pound \
    pounds sterling yen yuan renminbi franc francs franken peso pesos rupee rupees rupiah reais \
    rouble roubles ruble rubles zł złoty złotych kr kronor kroner forint baht dong đồng cent \
    cents bitcoin bitcoins satoshi satoshis ether tether token tokens thousand thousands million \
    millions tausend millionen milliers miles millones";
/// How inflected words start.
const STEMS: &str = "руб доллар долар евро євро юан грн гривн гривен тыс млн токен";
/// How words end in scripts that put no space between them.
const ENDINGS: &str = "元 圆 圓 币 幣 美金 円 ドル ユーロ トークン 달러 유로 원화 천원 만원";
/// Characters that are units alone, and common in names.
const CHARACTERS: &str = "원 万 萬 千 亿 億 块 刀";

pub(super) fn is_ckb(unit: &str) -> bool {
    has(CKB, &unit.to_lowercase())
}

/// The words that a list can use for an asset.
#[derive(Clone, Copy)]
pub(super) struct Units<'a> {
    /// Those of the payer's tokens.
    pub symbols: &'a [String],
}

impl Units<'_> {
    /// Whether all of `text` names something that can be paid.
    pub fn is_asset(self, text: &str) -> bool {
        let lower = text.to_lowercase();
        has(CKB, &lower)
            || self.symbols.iter().any(|it| it.to_lowercase() == lower)
            || parse_hex_array::<32>(text).is_ok()
    }

    /// Whether all of `text` is the symbol of a token or the code of a currency.
    pub fn is_symbol(self, text: &str) -> bool {
        let lower = text.to_lowercase();
        has(CODES, &lower)
            || lower.starts_with("shannon") && has(CKB, &lower)
            || self.symbols.iter().any(|it| it.to_lowercase() == lower)
    }

    /// The first word in `text` that names a unit other than CKB.
    pub fn mentioned_in(self, text: &str) -> Option<&str> {
        let is_break = |it: char| !it.is_alphabetic() && !is_currency_sign(it);
        let mut words = text.split(is_break).filter(|word| !word.is_empty());
        words.find(|word| self.is_symbol(word) || is_currency(word))
    }

    /// Whether a cell that no heading explains could be a unit.
    pub fn may_be_unit(self, cell: &str) -> bool {
        self.mentioned_in(cell).is_some() || is_ticker(cell) || is_foreign_word(cell)
    }
}

fn is_currency(word: &str) -> bool {
    let word = word.to_lowercase();
    has(NAMES, &word)
        || has(CHARACTERS, &word)
        || word.contains(is_currency_sign)
        || STEMS.split(' ').any(|stem| word.starts_with(stem))
        || ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

pub(super) fn is_currency_sign(character: char) -> bool {
    matches!(character, '$' | '¢'..='¥' | '฿' | '₠'..='⃀' | '＄' | '￠' | '￡' | '￥' | '￦')
}

/// `SEAL`, or `ccBTC`.
fn is_ticker(cell: &str) -> bool {
    let capitals = cell.trim_start_matches(|it: char| it.is_ascii_lowercase());
    (2..=10).contains(&capitals.len()) && capitals.bytes().all(|it| it.is_ascii_uppercase())
}

/// One word in a script whose units the lists above do not have.
fn is_foreign_word(cell: &str) -> bool {
    let is_listed = |it: char| {
        let latin = matches!(it, 'A'..='ɏ' | 'Ḁ'..='ỿ');
        let cyrillic = matches!(it, 'Ѐ'..='ӿ');
        let east_asian = matches!(it, 'ぁ'..='鿿' | '가'..='힣');
        latin || cyrillic || east_asian
    };
    !cell.contains(' ') && cell.chars().any(|it| it.is_alphabetic() && !is_listed(it))
}
