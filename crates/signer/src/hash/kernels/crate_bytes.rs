//! Hashes of any bytes, for the message. Each takes its parts in a row, and fills an `out` that is
//! no longer than a digest of SHA-2, or a block of SHAKE.

use sha2::{Digest, Sha256, Sha512};
use sha3::{
    Shake256,
    digest::{ExtendableOutput, Update},
};

pub fn sha256(parts: &[&[u8]], out: &mut [u8]) {
    sha2::<Sha256>(parts, out);
}

pub fn sha512(parts: &[&[u8]], out: &mut [u8]) {
    sha2::<Sha512>(parts, out);
}

fn sha2<D: Digest>(parts: &[&[u8]], out: &mut [u8]) {
    let digest = parts.iter().fold(D::new(), D::chain_update).finalize();
    out.copy_from_slice(&digest[..out.len()]);
}

pub fn shake256(parts: &[&[u8]], out: &mut [u8]) {
    parts
        .iter()
        .fold(Shake256::default(), Update::chain)
        .finalize_xof_into(out);
}
