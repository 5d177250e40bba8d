//! Recovery phrases: three English BIP-39 phrases in a row, as in the Quantum Purse wallet.

mod layout;
mod numbering;
mod seed_passphrase;
mod words;

use bip39::{Language, Mnemonic};
use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::Zeroizing;

use self::layout::Layout;
pub use self::numbering::Numbered;
pub use self::words::{Typo, complete};
use crate::Result;
use crate::keyfile::Derivation;
use crate::random_bytes;
use crate::sphincs::{self, ParamSet, PublicKey, SecretKey, Watcher};
use crate::{Cause, Error, ErrorKind};
use crate::{ensure, error};

/// How many accounts are searched for a public key.
pub const MAX_ACCOUNTS: u32 = 100_000;

/// A recovery phrase of 36, 54 or 72 words. The words do not record their set.
pub struct Phrase {
    /// Three entropies of n bytes each.
    entropy: Zeroizing<Vec<u8>>,
    /// The sets that a name beside the words can mean.
    named: Vec<ParamSet>,
    has_seed_passphrase: bool,
}

impl Phrase {
    fn new(entropy: Zeroizing<Vec<u8>>, named: Vec<ParamSet>) -> Self {
        Self {
            entropy,
            named,
            has_seed_passphrase: false,
        }
    }

    /// A new phrase of the length that `set` needs.
    pub fn generate(set: ParamSet) -> Result<Self> {
        Ok(Self::new(random_bytes(3 * set.n())?, Vec::new()))
    }

    /// Reads words in any case, whole or cut to a start that only one word has. Whatever is not a
    /// letter separates them. Numbered words are taken in the order of their numbers. Titles and
    /// labels are ignored, and the set's name is kept for [`set`](Self::set). All that `gen-key`
    /// prints can be read, its JSON too.
    ///
    /// Errors give the number of a word and never the word: see [`typo`](Self::typo).
    pub fn parse(text: &str) -> Result<Self> {
        let layout = Layout::of(text)?;
        let found = layout.readings().iter().find_map(|it| entropy_of(it).ok());
        let entropy = found.map_or_else(|| entropy_of(&layout.likeliest()), Ok)?;
        Ok(Self::new(entropy, layout.named))
    }

    /// The first unknown word of a text that [`parse`](Self::parse) refuses.
    pub fn typo(text: &str) -> Option<Typo> {
        Typo::first_in(&Layout::of(text).ok()?.likeliest())
    }

    /// How many words of a phrase a text has so far, apart from titles and the set's name.
    pub fn count_words(text: &str) -> usize {
        Layout::of(text).map_or(0, |layout| layout.likeliest().len())
    }

    /// The set that was named beside the words, if any. Fails if the name fits several.
    pub fn set(&self) -> Result<Option<ParamSet>> {
        match self.named[..] {
            [] | [_] => Ok(self.named.first().copied()),
            _ => Err(sphincs::Error::AmbiguousSet(self.named.clone()).into()),
        }
    }

    /// The same words, without the name of a set that was saved beside them.
    pub fn unnamed(mut self) -> Self {
        self.named.clear();
        self
    }

    /// The sets that take a phrase of this length. A limited-use set, whose keys are slow to make, is
    /// among them only if it is named beside the words.
    pub fn sets(&self) -> Vec<ParamSet> {
        ParamSet::all()
            .filter(|set| !set.is_limited_use() || self.named.contains(set))
            .filter(|set| 3 * set.n() == self.entropy.len())
            .collect()
    }

    /// The words, separated by spaces.
    pub fn words(&self) -> Zeroizing<String> {
        let mut text = Zeroizing::new(String::with_capacity(72 * 9));
        for part in self.parts() {
            let mnemonic = Mnemonic::from_entropy(part).expect("n is 16, 24 or 32");
            for word in mnemonic.words() {
                text.extend([word, " "]);
            }
        }
        text.pop();
        text
    }

    /// The key of account number `account` in `set`. Fails if the phrase was saved with the name
    /// of another set, whose key would be another.
    pub fn derive(&self, set: ParamSet, account: u32) -> Result<SecretKey> {
        self.derive_watched(set, account, &Watcher::default())
    }

    /// The same, with a watcher for the key's long work.
    pub fn derive_watched(
        &self,
        set: ParamSet,
        account: u32,
        watcher: &Watcher,
    ) -> Result<SecretKey> {
        let seed = self.seed(set, account)?;
        Ok(SecretKey::from_seed_watched(set, &seed, watcher)?)
    }

    /// What a key file should record of that key.
    pub fn derivation(&self, account: u32) -> Derivation {
        Derivation {
            account,
            seed_passphrase: self.has_seed_passphrase,
        }
    }

    /// The key with this public key, and its account, which is one of `accounts`.
    pub fn find(
        &self,
        key: &PublicKey,
        accounts: impl IntoIterator<Item = u32>,
        watcher: &Watcher,
    ) -> Result<(SecretKey, u32)> {
        let set = key.set();
        let n = key.set().n();
        for account in accounts {
            // PK.seed comes straight from the words, so no other account's tree is built.
            if self.seed(set, account)?[2 * n..] == key.as_bytes()[..n] {
                let found = self.derive_watched(set, account, watcher)?;
                if found.public_key() == key {
                    return Ok((found, account));
                }
            }
        }
        Err(error!(
            Input,
            "the phrase does not give this public key: it is another signer's, or the account or \
             a seed passphrase is wrong or missing"
        ))
    }

    fn seed(&self, set: ParamSet, account: u32) -> Result<Zeroizing<Vec<u8>>> {
        let named: Vec<String> = self.named.iter().map(ParamSet::to_string).collect();
        ensure!(
            named.is_empty() || self.named.contains(&set),
            Input,
            "the phrase is saved as one of {}, not of {set}: use that set, or remove its name",
            named.join(" or ")
        );
        let n = set.n();
        ensure!(
            self.entropy.len() == 3 * n,
            Input,
            "a phrase for {set} has {} words, and this has {}",
            3 * n * 3 / 4,
            self.entropy.len() * 3 / 4
        );
        // The other sets name themselves, so that none shares one-time secrets with another.
        let info = if set.is_fips205() {
            format!("ckb/quantum-purse/sphincs-plus/{account}")
        } else {
            format!("ckb/sphincs-tools/{set}/{account}")
        };
        let mut seed = Zeroizing::new(vec![0; 3 * n]);
        for (part, output) in self.parts().zip(seed.chunks_mut(n)) {
            Hkdf::<Sha256>::new(None, part)
                .expand(info.as_bytes(), output)
                .expect("n is far below HKDF's limit");
        }
        Ok(seed)
    }

    fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.entropy.chunks(self.entropy.len() / 3)
    }
}

fn is_whole(words: &[&str]) -> bool {
    matches!(words.len(), 36 | 54 | 72)
}

fn entropy_of(words: &[&str]) -> Result<Zeroizing<Vec<u8>>> {
    let count = words.len();
    if !is_whole(words) {
        let stray = words.iter().position(|word| complete(word).is_none());
        if stray.is_none() && matches!(count, 12 | 15 | 18 | 21 | 24) {
            return Err(Error::caused_by(ErrorKind::Input, Cause::SecpPhrase(count)));
        }
        let stray = stray.map(|at| format!("; {}", words::unknown(at + 1, words[at])));
        return Err(error!(
            Input,
            "{}{}",
            Cause::SecpPhrase(count),
            stray.unwrap_or_default()
        ));
    }
    let mut entropy = Zeroizing::new(Vec::with_capacity(96));
    for (part, typed) in words.chunks(count / 3).enumerate() {
        let first = part * typed.len() + 1;
        let last = (part + 1) * typed.len();
        let mut joined = Zeroizing::new(String::with_capacity(24 * 9));
        for (number, word) in (first..).zip(typed) {
            joined.extend([
                complete(word).ok_or_else(|| words::unknown(number, word))?,
                " ",
            ]);
        }
        let mnemonic = Mnemonic::parse_in_normalized(Language::English, &joined).map_err(|_| {
            error!(
                Input,
                "one of words {first} to {last} is wrong or misplaced"
            )
        })?;
        push_entropy(&mnemonic, &mut entropy);
    }
    Ok(entropy)
}

/// `Mnemonic::to_entropy` guesses the language again, and panics if French has the same words.
fn push_entropy(mnemonic: &Mnemonic, entropy: &mut Vec<u8>) {
    let end = entropy.len() + mnemonic.word_count() * 4 / 3;
    let mut bits = 0;
    let mut bit_count = 0;
    for index in mnemonic.word_indices() {
        bits = (bits << 11 | index) & 0x3ffff;
        bit_count += 11;
        while bit_count >= 8 && entropy.len() < end {
            bit_count -= 8;
            entropy.push((bits >> bit_count) as u8);
        }
    }
}
