//! Quantum Purse's seed passphrase, with which the same words give other keys.

use zeroize::Zeroizing;

use super::Phrase;
use crate::{Result, ensure};

const SALT_PREFIX: &str = "quantum-purse-v2/passphrase/v1";

impl Phrase {
    /// The phrase that these words stand for under a seed passphrase. Any passphrase gives one, so
    /// a mistyped one shows only as an empty wallet.
    pub fn with_seed_passphrase(mut self, passphrase: &str) -> Result<Self> {
        ensure!(
            !passphrase.is_empty() && passphrase.bytes().all(|byte| matches!(byte, b' '..=b'~')),
            Passphrase,
            "a seed passphrase is one or more characters of printable ASCII"
        );
        let salt = Zeroizing::new([SALT_PREFIX, passphrase].concat());
        let cost = scrypt::Params::new(17, 8, 1, 32).expect("these costs are valid");
        let mut entropy = Zeroizing::new(vec![0; self.entropy.len()]);
        scrypt::scrypt(&self.entropy, salt.as_bytes(), &cost, &mut entropy)
            .expect("an entropy's length is valid");
        self.entropy = entropy;
        self.has_seed_passphrase = true;
        Ok(self)
    }
}
