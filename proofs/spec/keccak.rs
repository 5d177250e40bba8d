//! FIPS 202. Lane (x, y) of the state is word x + 5y.

use std::array::from_fn;

use crate::word::{Word, sealable, to_bytes, to_words, xor_all};

const RATE: usize = 136;

/// Algorithm 5.
fn rc(t: usize) -> u64 {
    let step = |r: u64, _| (r << 1) ^ if r & 0x80 == 0 { 0 } else { 0b1_0111_0001 };
    (0..t % 255).fold(1, step) & 1
}

fn rotate_left(lane: Word, by: usize) -> Word {
    lane.rotate_right(64 - by as u32 % 64)
}

/// Algorithms 1 to 4 and 6: theta, rho, pi, chi and iota.
fn round(a: [Word; 25], index: usize) -> [Word; 25] {
    let at = |x: usize, y: usize| x % 5 + 5 * (y % 5);

    let c: [_; 5] = from_fn(|x| a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20]);
    let d: [_; 5] = from_fn(|x| c[(x + 4) % 5] ^ rotate_left(c[(x + 1) % 5], 1));
    let mut a: [_; 25] = from_fn(|i| a[i] ^ d[i % 5]);

    let (mut x, mut y) = (1, 0);
    for t in 0..24 {
        a[at(x, y)] = rotate_left(a[at(x, y)], (t + 1) * (t + 2) / 2);
        (x, y) = (y, (2 * x + 3 * y) % 5);
    }

    let a: [_; 25] = from_fn(|i| a[at(i % 5 + 3 * (i / 5), i % 5)]);

    let mut a: [_; 25] = from_fn(|i| a[i] ^ (!a[at(i + 1, i / 5)] & a[at(i + 2, i / 5)]));

    let constant: u64 = (0..7).map(|j| rc(j + 7 * index) << ((1 << j) - 1)).sum();
    a[0] = a[0] ^ constant.into();
    a.map(Word::named)
}

/// Keccak-f[1600], on 200 bytes.
pub fn permute(state: &[Word]) -> Vec<Word> {
    sealable("keccak", &[state], 200, || {
        let lanes = to_words(state).try_into().expect("25 lanes");
        to_bytes(&(0..24).fold(lanes, round))
    })
}

/// Algorithm 8 with SHAKE's padding, for whole bytes.
pub fn sponge(
    permute: impl Fn(&[Word]) -> Vec<Word>,
    (width, rate): (usize, usize),
    message: &[Word],
    size: usize,
) -> Vec<Word> {
    let mut padded = [message, &[0x1f.into()]].concat();
    padded.resize(padded.len().next_multiple_of(rate), Word::ZERO);
    let last = padded.len() - 1;
    padded[last] = padded[last] ^ 0x80.into();

    let mut state = vec![Word::ZERO; width];
    for block in padded.chunks(rate) {
        state = permute(&[&xor_all(&state, block), &state[rate..]].concat());
    }
    let mut output = state[..rate].to_vec();
    while output.len() < size {
        state = permute(&state);
        output.extend(&state[..rate]);
    }
    output[..size].to_vec()
}

pub fn shake256(message: &[Word], size: usize) -> Vec<Word> {
    sponge(permute, (200, RATE), message, size)
}
