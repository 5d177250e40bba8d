//! Values as people type them, and foreign text as it is safe to show.

use std::fmt::Display;

use ckb_types::packed::OutPoint;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use zeroize::Zeroizing;

use crate::Result;
use crate::error;
use crate::format::parse_json;
use crate::sphincs::PublicKey;

/// A value without the quotes and the punctuation that are copied with it from a report.
pub fn bare(text: &str) -> &str {
    let is_wrapping = |it: char| it.is_whitespace() || "\"'`".contains(it);
    text.trim_start_matches(is_wrapping)
        .trim_end_matches(|it| is_wrapping(it) || ",:;".contains(it))
}

/// Reads hex in any case, with or without `0x` and white space. Errors never quote the text.
pub fn parse_hex(text: &str) -> Result<Vec<u8>> {
    // Both buffers are sized at once, since growing would leave the start of a secret behind.
    let mut compact = Zeroizing::new(String::with_capacity(text.len()));
    compact.extend(bare(text).split_whitespace());
    let digits = ["0x", "0X"].iter().find_map(|x| compact.strip_prefix(x));
    let digits = digits.unwrap_or(&compact);
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    hex::decode_to_slice(digits, &mut bytes).map_err(|cause| match cause {
        hex::FromHexError::InvalidHexCharacter { index, .. } => {
            error!(Input, "digit {} is not hex", index + 1)
        }
        _ => error!(Input, "the number of hex digits is odd"),
    })?;
    Ok(std::mem::take(&mut bytes))
}

/// Reads a signature in hex, alone, below a title or in the JSON report that it was made with.
pub fn parse_signature(text: &str) -> Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Report {
        signature: String,
    }
    match (text.find('{'), text.find("0x")) {
        (Some(start), _) => parse_hex(&parse_json::<Report>(&text[start..])?.signature),
        (None, start) => parse_hex(&text[start.unwrap_or(0)..]),
    }
}

/// Like [`parse_hex`], for exactly `N` bytes.
pub fn parse_hex_array<const N: usize>(text: &str) -> Result<[u8; N]> {
    let bytes = Zeroizing::new(parse_hex(text)?);
    let found = bytes.len();
    <[u8; N]>::try_from(&bytes[..])
        .map_err(|_| error!(Input, "expected {N} bytes of hex, found {found}"))
}

/// Lower-case hex after `0x`.
pub fn to_hex(bytes: impl AsRef<[u8]>) -> String {
    format!("0x{}", hex::encode(bytes))
}

/// A public key with its set, as `<set>:<hex>`.
pub fn key_to_text(key: &PublicKey) -> String {
    format!("{}:{}", key.set(), to_hex(key.as_bytes()))
}

/// Reads what [`key_to_text`] writes, and the [checksummed form](crate::public_key).
pub fn parse_public_key(text: &str) -> Result<PublicKey> {
    crate::public_key::parse(text)
}

/// An out point as `<transaction hash>:<index>`.
pub fn out_point_to_text(out_point: &OutPoint) -> String {
    let index: u32 = out_point.index().into();
    format!("{}:{index}", to_hex(out_point.tx_hash().raw_data()))
}

/// Reads what [`out_point_to_text`] writes, or the same with a hyphen, as in a record's name.
pub fn parse_out_point(text: &str) -> Result<OutPoint> {
    let (hash, index) = bare(text)
        .split_once([':', '-'])
        .ok_or_else(|| error!(Input, "a cell is written <transaction hash>:<index>"))?;
    let hash = parse_hex_array::<32>(hash)?;
    Ok(OutPoint::new(hash.into(), parse_index(index)?))
}

/// An output index, in decimal or as the node's RPC shows it, in hex after `0x`.
pub fn parse_index(text: &str) -> Result<u32> {
    let text = text.trim().to_ascii_lowercase();
    let index = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    index.map_err(|_| error!(Input, "an index is a whole number from 0 to {}", u32::MAX))
}

/// A count with its thousands grouped.
pub fn count(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1000),
    }
}

/// `1 cell`, `2 cells`.
pub fn counted(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", count(number as u64))
}

/// Foreign text on one line of bounded length, with nothing in it that a terminal would obey.
pub fn printable(text: impl Display) -> String {
    const MAX_CHARS: usize = 600;
    let text = text.to_string();
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == MAX_CHARS => return shown + "...",
            _ if is_inert(character) => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// Whether a terminal only draws this character: no control, no change of direction, not unseen.
pub fn is_inert(character: char) -> bool {
    // Accents and the vowels of many scripts are escaped only at the start of a text.
    matches!(character, ' '..='~') || format!("a{character}").escape_debug().count() == 2
}

/// Bytes that a JSON file holds as hex. They may be secret.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Hex(pub Zeroizing<Vec<u8>>);

impl Hex {
    /// A copy of these bytes.
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        Self(Zeroizing::new(bytes.as_ref().to_vec()))
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let digits = Zeroizing::new(hex::encode(&self.0));
        serializer.collect_str(&format_args!("0x{}", *digits))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = Zeroizing::new(String::deserialize(deserializer)?);
        let bytes = parse_hex(&text).map_err(de::Error::custom)?;
        Ok(Self(Zeroizing::new(bytes)))
    }
}
