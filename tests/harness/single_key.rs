//! Transactions under the single-key lock.

use ckb_sphincs_signer::{ParamSet, ThrowawayKey};

use crate::artifacts::{Build, TUNED};
use crate::message::{blake2b, sighash_all};
use crate::transaction::{Spend, lock_by_type};
use crate::{seeded_bytes, seeded_key, vm};

pub fn args(key: &ThrowawayKey) -> [u8; 32] {
    blake2b(b"ckb-default-hash", key.public_key().as_bytes())
}

/// Signs for the group whose first input is `first`.
pub fn sign(spend: &Spend, first: usize, key: &ThrowawayKey) -> Spend {
    let set = key.set();
    let blank = vec![0; set.public_key_len() + set.signature_len()];
    let message = sighash_all(&spend.with_lock_field(first, &blank), first);
    let signature = key.sign_deterministic(&message).expect("a signature");
    spend.with_lock_field(first, &[key.public_key().as_bytes(), &signature].concat())
}

/// The transaction behind the published figures: two inputs of one key, and two outputs.
pub fn two_in_two_out(set: ParamSet, seed: u64) -> Spend {
    let key = seeded_key(set, seed);
    let lock = lock_by_type(&args(&key));
    sign(&Spend::new(seed, &[lock.clone(), lock]), 0, &key)
}

/// The public key, the message and the signature as the scheme sees them, for input 0.
pub fn signed_parts(spend: &Spend, set: ParamSet) -> [Vec<u8>; 3] {
    let field = spend.lock_field(0);
    let (key, signature) = field.split_at(set.public_key_len());
    let prefix: &[u8] = if set.is_slh_dsa() { &[0, 0] } else { &[] };
    let message = [prefix, &sighash_all(spend, 0)].concat();
    [key.to_vec(), message, signature.to_vec()]
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    pub transaction_cycles: u64,
    pub verification_cycles: u64,
}

impl Cost {
    /// Loading the lock, parsing the witness and hashing the message.
    pub fn overhead(self) -> u64 {
        self.transaction_cycles - self.verification_cycles
    }
}

/// The cost of a good transaction that has one group.
pub fn cost(build: Build, spend: &Spend, set: ParamSet) -> Cost {
    let [key, message, signature] = signed_parts(spend, set);
    let probe = build.program(set, "verify-probe");
    let (accepted, verification_cycles) = vm::probe(&probe, &key, &message, &signature);
    assert!(accepted, "{set} {build:?}");
    Cost {
        transaction_cycles: vm::verify(&spend.with_code(&build.lock(set))).expect("accepted"),
        verification_cycles,
    }
}

/// The cost on the default set, with this many inputs and this much in a witness past them.
pub fn cost_of_shape(inputs: usize, extra_witness_size: usize) -> Cost {
    let key = seeded_key(ParamSet::DEFAULT, 0);
    let spend = Spend::new(0, &vec![lock_by_type(&args(&key)); inputs])
        .edit_witnesses(|witnesses| witnesses.push(seeded_bytes(0, extra_witness_size)));
    cost(TUNED, &sign(&spend, 0, &key), key.set())
}
