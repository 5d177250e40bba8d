//! Transactions under the all-in-one lock.

use ckb_sphincs_signer::{ParamSet, ThrowawayKey};

use crate::message::{blake2b, tx_message_all};
use crate::seeded_key;
use crate::transaction::{Spend, lock_by_type};

/// Nothing here is checked, so that tests can build configurations that the lock must refuse.
pub struct Multisig {
    pub header: [u8; 4],
    pub keys: Vec<ThrowawayKey>,
}

pub fn set_id(set: ParamSet) -> u8 {
    let mut names = ["sha2", "shake"].into_iter().flat_map(|family| {
        ["128f", "128s", "192f", "192s", "256f", "256s"]
            .map(|size| format!("slh-dsa-{family}-{size}"))
    });
    let index = names.position(|name| name == set.name());
    48 + index.expect("a FIPS 205 set") as u8
}

pub fn set_of(id: u8) -> Option<ParamSet> {
    ParamSet::all().find(|&set| set.is_fips205() && set_id(set) == id)
}

impl Multisig {
    pub fn new(required: u8, threshold: u8, sets: &[ParamSet]) -> Self {
        let count = u8::try_from(sets.len()).expect("at most 255 keys");
        let keys = sets.iter().zip(0..);
        Self {
            header: [0x80, required, threshold, count],
            keys: keys.map(|(&set, seed)| seeded_key(set, seed)).collect(),
        }
    }

    /// The lock field in which the keys at `signers` sign `message`.
    pub fn field(&self, message: &[u8], signers: &[usize]) -> Vec<u8> {
        let mut field = self.header.to_vec();
        for (index, key) in self.keys.iter().enumerate() {
            let signs = signers.contains(&index);
            field.push(set_id(key.set()) << 1 | u8::from(signs));
            field.extend(key.public_key().as_bytes());
            if signs {
                field.extend(key.sign_deterministic(message).expect("a signature"));
            }
        }
        field
    }

    pub fn args(&self) -> [u8; 32] {
        blake2b(b"ckb-sphincs+-sct", &self.field(&[], &[]))
    }

    /// Signs for the group whose first input is `first`.
    pub fn sign(&self, spend: &Spend, first: usize, signers: &[usize]) -> Spend {
        let message = tx_message_all(&spend.with_lock_field(first, &[]), first);
        spend.with_lock_field(first, &self.field(&message, signers))
    }

    pub fn two_in_two_out(&self, signers: &[usize]) -> Spend {
        let lock = lock_by_type(&self.args());
        self.sign(&Spend::new(0, &[lock.clone(), lock]), 0, signers)
    }
}
