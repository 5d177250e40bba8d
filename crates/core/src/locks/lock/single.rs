//! The single-key lock: one binary for each parameter set.

use super::witness::WitnessArgs;
use super::{Error, Group, Hasher};
use crate::sphincs::{ParamSet, PublicKey};

const PERSONALISATION: &[u8; 16] = b"ckb-default-hash";

/// The script args of a key.
pub fn args(key: &PublicKey) -> [u8; 32] {
    Hasher::new(PERSONALISATION).update(key.as_bytes()).finish()
}

/// The length of the witness's `lock` field.
pub fn lock_field_len(set: ParamSet) -> usize {
    set.public_key_len() + set.signature_len()
}

/// The witness's `lock` field: the public key, then the signature.
pub fn lock_field(key: &PublicKey, signature: &[u8]) -> Result<Vec<u8>, Error> {
    if signature.len() != key.set().signature_len() {
        return Err(Error::Signatures);
    }
    Ok([key.as_bytes(), signature].concat())
}

/// The message to sign, which is also that of CKB's default secp256k1 lock.
///
/// The group's first witness must already have a `lock` field of the final length. Its content
/// does not matter.
pub fn message(group: &Group) -> Result<[u8; 32], Error> {
    message_with(group, 0)
}

/// The same with the first `kept` bytes of the `lock` field as they are, as a secp256k1 multisig
/// signs its keys.
pub(crate) fn message_with(group: &Group, kept: usize) -> Result<[u8; 32], Error> {
    let mut first = group.first_witness()?.to_vec();
    let lock = WitnessArgs::parse(&first)?.lock.ok_or(Error::LockField)?;
    let signature = first[lock].get_mut(kept..).ok_or(Error::LockField)?;
    signature.fill(0);

    let mut hasher = Hasher::new(PERSONALISATION);
    hasher.update(group.tx_hash);
    let mut absorb = |witness: &[u8]| {
        let len = witness.len() as u64;
        hasher.update(&len.to_le_bytes()).update(witness);
    };
    absorb(&first);
    group.other_witnesses().for_each(absorb);
    Ok(hasher.finish())
}
