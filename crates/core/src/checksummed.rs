//! Lower-case Bech32 text. The `bech32` crate's own `encode` and `decode` also take upper case, for
//! which they would add Unicode's case tables to the WebAssembly module's download.

use bech32::{Bech32Writer, Error, Variant, WriteBase32, u5};

const DIGITS: &str = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const CHECKSUM_LEN: usize = 6;

pub(crate) fn encode(prefix: &str, data: &[u5], variant: Variant) -> String {
    let mut text = String::new();
    let written = Bech32Writer::new(prefix, variant, &mut text).and_then(|mut writer| {
        writer.write(data)?;
        writer.finalize()
    });
    written.expect("a string takes any text");
    text
}

/// The prefix, the data and the kind of checksum.
pub(crate) fn decode(text: &str) -> Result<(&str, Vec<u5>, Variant), Error> {
    if text.len() < CHECKSUM_LEN + 2 {
        return Err(Error::InvalidLength);
    }
    let (prefix, digits) = text.rsplit_once('1').ok_or(Error::MissingSeparator)?;
    if prefix.is_empty() || digits.len() < CHECKSUM_LEN {
        return Err(Error::InvalidLength);
    }
    if let Some(stray) = prefix.chars().find(|it| !it.is_ascii_graphic()) {
        return Err(Error::InvalidChar(stray));
    }
    let value = |digit| u5::try_from_u8(DIGITS.find(digit).ok_or(Error::InvalidChar(digit))? as u8);
    let mut data: Vec<u5> = digits.chars().map(value).collect::<Result<_, _>>()?;
    data.truncate(data.len() - CHECKSUM_LEN);
    let mut variants = [Variant::Bech32m, Variant::Bech32].into_iter();
    let variant = variants.find(|it| encode(prefix, &data, *it) == text);
    Ok((prefix, data, variant.ok_or(Error::InvalidChecksum)?))
}

#[cfg(test)]
mod tests {
    use bech32::ToBase32;

    use super::*;

    #[test]
    fn it_agrees_with_the_crate_on_every_cut_and_every_changed_character() {
        for variant in [Variant::Bech32, Variant::Bech32m] {
            let data = b"some bytes".to_base32();
            let text = encode("ckb", &data, variant);
            assert_eq!(text, bech32::encode("ckb", &data, variant).unwrap());
            let mut texts = vec![text.clone()];
            for at in 0..text.len() {
                texts.extend([text[..at].into(), text[at..].into()]);
                let changed = |new| format!("{}{new}{}", &text[..at], &text[at + 1..]);
                texts.extend(['q', '1', 'b', ' '].map(changed));
            }
            for text in texts {
                let ours = decode(&text).map(|(prefix, data, kind)| (prefix.into(), data, kind));
                assert_eq!(ours, bech32::decode(&text), "{text}");
            }
        }
    }
}
