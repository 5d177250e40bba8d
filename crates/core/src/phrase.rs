//! Recovery phrases: three English BIP-39 phrases in a row, as in the Quantum Purse wallet.

use bip39::{Language, Mnemonic};
use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::Result;
use crate::random_bytes;
use crate::sphincs::{ParamSet, SecretKey};
use crate::{ensure, error};

/// A recovery phrase of 36, 54 or 72 words. It does not record its set.
pub struct Phrase {
    /// Three entropies of n bytes each.
    entropy: Zeroizing<Vec<u8>>,
}

impl Phrase {
    /// A new phrase of the length that `set` needs.
    pub fn generate(set: ParamSet) -> Result<Self> {
        let entropy = random_bytes(3 * set.n())?;
        Ok(Self { entropy })
    }

    /// Reads words in any case. Whatever is not a letter separates them, so numbering is ignored.
    pub fn parse(text: &str) -> Result<Self> {
        let text = Zeroizing::new(text.to_lowercase());
        let words = text.split(|character: char| !character.is_alphabetic());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let count = words.len();
        ensure!(
            matches!(count, 36 | 54 | 72),
            Input,
            "a recovery phrase has 36, 54 or 72 words, and this has {count}"
        );
        let mut entropy = Zeroizing::new(Vec::with_capacity(96));
        for (part, words) in words.chunks(count / 3).enumerate() {
            let (first, last) = (part * words.len() + 1, (part + 1) * words.len());
            let joined = Zeroizing::new(words.join(" "));
            let mnemonic = Mnemonic::parse_in_normalized(Language::English, &joined);
            let mnemonic = mnemonic.map_err(|cause| match cause {
                bip39::Error::UnknownWord(index) => {
                    error!(
                        Input,
                        "word {} is not an English BIP-39 word",
                        first + index
                    )
                }
                _ => error!(
                    Input,
                    "one of words {first} to {last} is wrong or misplaced"
                ),
            })?;
            entropy.extend_from_slice(&Zeroizing::new(mnemonic.to_entropy()));
        }
        Ok(Self { entropy })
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

    /// The key of account number `account` in `set`.
    pub fn derive(&self, set: ParamSet, account: u32) -> Result<SecretKey> {
        let n = set.n();
        ensure!(
            self.entropy.len() == 3 * n,
            Input,
            "a phrase for {set} has {} words, and this has {}",
            3 * n * 3 / 4,
            self.entropy.len() * 3 / 4
        );
        // Round 3.1 sets name themselves, so that simple and robust never share one-time secrets.
        let info = match set.is_fips205() {
            true => format!("ckb/quantum-purse/sphincs-plus/{account}"),
            false => format!("ckb/sphincs-tools/{set}/{account}"),
        };
        let mut seed = Zeroizing::new(vec![0; 3 * n]);
        for (part, output) in self.parts().zip(seed.chunks_mut(n)) {
            Hkdf::<Sha256>::new(None, part)
                .expand(info.as_bytes(), output)
                .expect("n is far below HKDF's limit");
        }
        Ok(SecretKey::from_seed(set, &seed)?)
    }

    fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.entropy.chunks(self.entropy.len() / 3)
    }
}
