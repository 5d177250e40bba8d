//! RFC 7693.

use super::sha2::INITIAL as IV;
use crate::word::{Word, known_bytes, plain_bytes, to_bytes, to_words, xor_all};

pub const BLOCK_SIZE: usize = 128;

/// Section 2.7.
const SIGMA: [[usize; 16]; 10] = [
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3],
    [11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4],
    [7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8],
    [9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13],
    [2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9],
    [12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11],
    [13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10],
    [6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5],
    [10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0],
];

/// Section 3.1.
fn g(v: &mut [Word], [a, b, c, d]: [usize; 4], x: Word, y: Word) {
    v[a] = Word::sum(64, &[v[a], v[b], x]);
    v[d] = (v[d] ^ v[a]).rotate_right(32);
    v[c] = Word::sum(64, &[v[c], v[d]]);
    v[b] = (v[b] ^ v[c]).rotate_right(24);
    v[a] = Word::sum(64, &[v[a], v[b], y]);
    v[d] = (v[d] ^ v[a]).rotate_right(16);
    v[c] = Word::sum(64, &[v[c], v[d]]);
    v[b] = (v[b] ^ v[c]).rotate_right(63);
}

/// Section 3.2, for an offset `t` below 2^64. `last` is all ones for the last block, or zero.
pub fn compress(state: &[Word], block: &[Word], t: Word, last: Word) -> Vec<Word> {
    let (h, m) = (to_words(state), to_words(block));
    let mut v = [&h[..], &IV.map(Word::from)].concat();
    v[12] = v[12] ^ t;
    v[14] = v[14] ^ last;
    for i in 0..12 {
        let s = SIGMA[i % 10];
        g(&mut v, [0, 4, 8, 12], m[s[0]], m[s[1]]);
        g(&mut v, [1, 5, 9, 13], m[s[2]], m[s[3]]);
        g(&mut v, [2, 6, 10, 14], m[s[4]], m[s[5]]);
        g(&mut v, [3, 7, 11, 15], m[s[6]], m[s[7]]);
        g(&mut v, [0, 5, 10, 15], m[s[8]], m[s[9]]);
        g(&mut v, [1, 6, 11, 12], m[s[10]], m[s[11]]);
        g(&mut v, [2, 7, 8, 13], m[s[12]], m[s[13]]);
        g(&mut v, [3, 4, 9, 14], m[s[14]], m[s[15]]);
    }
    to_bytes(&xor_all(&xor_all(&h, &v[..8]), &v[8..]))
}

/// Section 2.5, with no key and with a personalisation.
pub fn initial(size: u8, personal: &[u8; 16]) -> Vec<u8> {
    let parameters = known_bytes(&[&[size, 0, 1, 1][..], &[0; 44], personal].concat());
    plain_bytes(&xor_all(&to_bytes(&IV.map(Word::from)), &parameters))
}

/// Section 3.3. The prover has these steps in `envelope::routines::hashing`.
pub fn digest(size: u8, personal: &[u8; 16], message: &[u8]) -> Vec<u8> {
    let (mut state, mut rest) = (known_bytes(&initial(size, personal)), message);
    while rest.len() > BLOCK_SIZE {
        let block = known_bytes(&rest[..BLOCK_SIZE]);
        rest = &rest[BLOCK_SIZE..];
        let t = (message.len() - rest.len()) as u64;
        state = compress(&state, &block, t.into(), Word::ZERO);
    }
    let block = known_bytes(&[rest, &vec![0; BLOCK_SIZE - rest.len()]].concat());
    let t = message.len() as u64;
    plain_bytes(&compress(&state, &block, t.into(), u64::MAX.into())[..size.into()])
}
