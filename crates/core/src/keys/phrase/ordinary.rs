//! The ordinary BIP-39 phrase of a secp256k1 wallet, read as leniently as a recovery phrase.

use bip39::{Language, Mnemonic};
use zeroize::Zeroizing;

use super::layout::Layout;
use super::{complete, is_whole, words};
use crate::{Cause, Error, ErrorKind, Result, ensure, error};

pub(super) fn is_ordinary(words: &[&str]) -> bool {
    matches!(words.len(), 12 | 15 | 18 | 21 | 24)
}

/// The BIP-39 seed of an English phrase of 12 to 24 words.
pub fn ordinary_seed(text: &str, passphrase: &str) -> Result<Zeroizing<[u8; 64]>> {
    let layout = Layout::of(text)?;
    if is_whole(&layout.likeliest()) {
        return Err(Error::caused_by(ErrorKind::Input, Cause::SphincsPhrase));
    }
    // The lengths are only three words apart, and the checksum is short. So a line with a typo is
    // never left out, and no reading is preferred: what remains could be another, empty wallet.
    let [readings @ .., _] = layout.readings();
    let mut valid = readings.iter().filter_map(|words| mnemonic(words).ok());
    let found = valid.next();
    ensure!(
        valid.all(|other| Some(other) == found),
        Input,
        "the words around the phrase could be part of it: give the phrase without its title or labels"
    );
    let likeliest = readings.iter().rev().find(|words| is_ordinary(words));
    let found = found.map_or_else(|| mnemonic(likeliest.unwrap_or(&layout.likeliest())), Ok)?;
    Ok(Zeroizing::new(found.to_seed(passphrase)))
}

fn mnemonic(typed: &[&str]) -> Result<Mnemonic> {
    let count = typed.len();
    ensure!(
        is_ordinary(typed),
        Input,
        "a secp256k1 wallet's phrase has 12, 15, 18, 21 or 24 words, and this has {count}"
    );
    let mut joined = Zeroizing::new(String::with_capacity(24 * 9));
    for (number, word) in (1..).zip(typed) {
        joined.extend([
            complete(word).ok_or_else(|| words::unknown(number, word))?,
            " ",
        ]);
    }
    Mnemonic::parse_in_normalized(Language::English, &joined)
        .map_err(|_| error!(Input, "one of the {count} words is wrong or misplaced"))
}
