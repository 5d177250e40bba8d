//! Public keys as text.
//!
//! The checksummed form is bech32m whose human-readable part is `<set>:key`, so the checksum
//! covers the set too: `slh-dsa-sha2-128s:key1…`. The older `<set>:<hex>` is still read.

use std::str::FromStr;

use bech32::{FromBase32, ToBase32, Variant};

use crate::sphincs::{ParamSet, PublicKey};
use crate::text::{bare, parse_hex};
use crate::{Error, Result, checksummed, ensure, error};

/// What follows the set's colon. No hex starts like this.
pub(crate) const MARK: &str = "key1";

/// A public key in the checksummed form.
pub fn encode(key: &PublicKey) -> String {
    let prefix = format!("{}:key", key.set());
    let data = key.as_bytes().to_base32();
    checksummed::encode(&prefix, &data, Variant::Bech32m)
}

/// Reads a key in either form, also after a label such as `Public key:`.
pub fn parse(text: &str) -> Result<PublicKey> {
    Ok(text.parse::<TypedKey>()?.key)
}

/// A public key as someone gave it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TypedKey {
    /// The key.
    pub key: PublicKey,
    /// Whether a typo in it would have been noticed.
    pub has_checksum: bool,
}

impl FromStr for TypedKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (before, body) = bare(text).rsplit_once(':').ok_or_else(|| {
            error!(
                Input,
                "a public key is written <set>:key1... or <set>:<hex>"
            )
        })?;
        let set: ParamSet = bare(before.split_once(':').map_or(before, |(_, set)| set)).parse()?;
        let compact = String::from_iter(bare(body).split_whitespace()).to_ascii_lowercase();
        let has_checksum = compact.starts_with('k');
        let bytes = if has_checksum {
            decode(set, &compact)?
        } else {
            parse_hex(body)?
        };
        ensure!(
            bytes.len() == set.public_key_len(),
            Input,
            "a public key of {set} has {} bytes, not {}",
            set.public_key_len(),
            bytes.len()
        );
        let key = PublicKey::from_bytes(set, &bytes)?;
        Ok(Self { key, has_checksum })
    }
}

fn decode(set: ParamSet, body: &str) -> Result<Vec<u8>> {
    let text = format!("{set}:{body}");
    let decoded = checksummed::decode(&text).ok();
    let decoded = decoded.filter(|it| it.0 == format!("{set}:key") && it.2 == Variant::Bech32m);
    let bytes = decoded.and_then(|(_, data, _)| Vec::from_base32(&data).ok());
    bytes.ok_or_else(|| {
        error!(
            Input,
            "the public key or its set is mistyped: the checksum does not match"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::key_to_text;

    fn key_of(set: ParamSet) -> PublicKey {
        let bytes = Vec::from_iter((0..set.public_key_len()).map(|at| (at * 37 + 5) as u8));
        PublicKey::from_bytes(set, &bytes).unwrap()
    }

    #[test]
    fn both_forms_are_read_as_people_copy_them() {
        for key in ParamSet::unlimited().map(key_of) {
            let text = encode(&key);
            let (start, end) = text.split_at(50);
            for typed in [
                text.to_uppercase(),
                text.replace('-', "_"),
                format!("Public key: \"{start}\r\n  {end}\",\r\n"),
            ] {
                let read: TypedKey = typed.parse().unwrap();
                assert_eq!((&read.key, read.has_checksum), (&key, true));
            }
            let old: TypedKey = key_to_text(&key).parse().unwrap();
            assert!(old.key == key && !old.has_checksum);
        }
    }

    #[test]
    fn every_changed_dropped_or_swapped_character_is_refused() {
        let key = key_of("slh-dsa-shake-256s".parse().unwrap());
        let text = encode(&key).into_bytes();
        let is_other =
            |typed: &[u8]| parse(str::from_utf8(typed).unwrap()).is_ok_and(|it| it != key);
        for at in 0..text.len() {
            for character in (b'a'..=b'z').chain(b'0'..=b'9') {
                assert!(!is_other(
                    &[&text[..at], &[character], &text[at + 1..]].concat()
                ));
            }
            assert!(!is_other(&[&text[..at], &text[at + 1..]].concat()));
            let mut swapped = text.clone();
            swapped.swap(at, at.saturating_sub(1));
            assert!(!is_other(&swapped));
        }
        let other_set = encode(&key).replace("256s", "256f");
        assert!(
            parse(&other_set)
                .unwrap_err()
                .to_string()
                .contains("mistyped")
        );
    }
}
