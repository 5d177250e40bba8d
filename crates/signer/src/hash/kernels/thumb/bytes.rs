//! What `crate_bytes` offers, over the kernels of this core.

use super::{
    Sha256, Sha512,
    keccak::{Interleaved, Lane},
};
use crate::hash::kernels::{
    keccak::Keccak,
    sha2::{Hasher, number},
    sha2_rounds::{Compress, INITIAL},
    shake::RATE,
    vector::{Register, Vector, Word},
};

pub fn sha256(parts: &[&[u8]], out: &mut [u8]) {
    sha2::<Sha256>(parts, out);
}

pub fn sha512(parts: &[&[u8]], out: &mut [u8]) {
    sha2::<Sha512>(parts, out);
}

fn sha2<C: Compress>(parts: &[&[u8]], out: &mut [u8]) {
    let (bits, size) = (C::V::BITS, C::V::BITS as usize / 8);
    let mut hasher = Hasher::<C>::new(INITIAL.map(|word| C::V::splat(word >> (64 - bits))));
    let (mut word, mut len) = (0, 0);
    for &byte in parts.iter().copied().flatten() {
        (word, len) = (word << 8 | u64::from(byte), len + 1);
        if len % size == 0 {
            hasher.push(C::V::splat(word));
        }
    }
    let missing = size - 1 - len % size;
    hasher.push(C::V::splat((word << 8 | 0x80) << (8 * missing)));
    hasher.finish(len);
    for (chunk, &word) in out.chunks_mut(size).zip(&hasher.state) {
        chunk.copy_from_slice(&number(word).to_be_bytes()[8 - size..][..chunk.len()]);
    }
}

pub fn shake256(parts: &[&[u8]], out: &mut [u8]) {
    let (mut keccak, mut state) = (Interleaved::new(), [Lane::splat(0); 25]);
    let (mut word, mut used) = ([0; 8], 0);
    for &byte in parts.iter().copied().flatten() {
        word[used % 8] = byte;
        if used % 8 == 7 {
            state[used / 8] = state[used / 8].xor(Lane::load(&word));
            word = [0; 8];
        }
        used += 1;
        if used == 8 * RATE {
            keccak.permute(&mut state);
            used = 0;
        }
    }
    word[used % 8] = 0x1f;
    state[used / 8] = state[used / 8].xor(Lane::load(&word));
    state[RATE - 1] = state[RATE - 1].xor(Lane::splat(1 << 63));
    keccak.permute(&mut state);
    for (chunk, lane) in out.chunks_mut(8).zip(&state[..RATE]) {
        lane.store(&mut word);
        chunk.copy_from_slice(&word[..chunk.len()]);
    }
}
