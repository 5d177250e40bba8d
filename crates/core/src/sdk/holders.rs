//! The keys behind an address, before any code is chosen.

use ckb_types::core::tx_pool::TRANSACTION_SIZE_LIMIT;

use crate::lock::all_in_one::Config;
use crate::owner::Owner;
use crate::sphincs::PublicKey;
use crate::text::counted;
use crate::{Result, ensure, error};

/// The largest transaction that a node's pool takes, less room for some inputs and outputs.
const MAX_LOCK_FIELD: usize = TRANSACTION_SIZE_LIMIT as usize - 4_000;

/// One key or a multisig, under one of the two locks.
#[derive(Clone, Debug)]
pub struct Holders {
    /// Each way to write them in a lock's args. New addresses get the first.
    pub(super) forms: Vec<Owner>,
    /// The positions of the keys that are expected to sign.
    pub(super) expected: Vec<usize>,
}

impl Holders {
    /// One key under the lock that is named `single` or `all-in-one`.
    pub fn one(key: &PublicKey, lock: &str) -> Result<Self> {
        let forms = match &*lock.trim().to_ascii_lowercase().replace('_', "-") {
            "single" => vec![Owner::Single(key.clone())],
            "all-in-one" => Config::single_key_forms(key)?.map(Owner::AllInOne).into(),
            _ => return Err(error!(Input, "the lock is \"single\" or \"all-in-one\"")),
        };
        let expected = vec![0];
        Ok(Self { forms, expected })
    }

    /// Several keys under the all-in-one lock. Placeholders have room for the signatures of
    /// `signers`, or for the longest if there are none.
    pub fn multisig(config: Config, signers: &[PublicKey]) -> Result<Self> {
        let required = config.required();
        let threshold = config.threshold();
        ensure!(
            config.max_lock_field_len() <= MAX_LOCK_FIELD,
            Refused,
            "{threshold} signatures can take {} bytes, and a transaction has room for \
             {MAX_LOCK_FIELD}",
            config.max_lock_field_len()
        );
        let mut expected = config.longest_signers();
        if !signers.is_empty() {
            let listed =
                (0..config.keys().len()).filter(|at| signers.contains(&config.keys()[*at]));
            expected = listed.collect();
            ensure!(
                signers.len() == threshold
                    && expected.len() == threshold
                    && (0..required).all(|at| expected.contains(&at)),
                Input,
                "the signers must be {} of the multisig, with all that are required",
                counted(threshold, "different key")
            );
        }
        let forms = vec![Owner::AllInOne(config)];
        Ok(Self { forms, expected })
    }

    /// Their configuration, unless they are one key under the single-key lock.
    pub fn config(&self) -> Option<&Config> {
        match &self.forms[0] {
            Owner::AllInOne(config) => Some(config),
            _ => None,
        }
    }

    /// Where `key` stands among the keys.
    pub fn position(&self, key: &PublicKey) -> Result<usize> {
        let position = self.forms[0].keys().iter().position(|it| it == key);
        position.ok_or_else(|| error!(Input, "the key is not one of this address's keys"))
    }
}
