//! The compression function of SHA-256 on four states at once (FIPS 180-4, 6.2.2).

use std::arch::wasm32::{u32x4_add as add, v128_and as and, v128_xor as xor, *};

use super::super::{Address, Node, portable, unroll::unroll};

/// The first 32 bits after the point of the cube roots of the first 64 primes.
static K: [v128; 64] = {
    let (mut constants, mut found, mut number) = ([u32x4(0, 0, 0, 0); 64], 0, 2u128);
    while found < 64 {
        let mut divisor = 2;
        while number % divisor != 0 {
            divisor += 1;
        }
        if divisor == number {
            let (mut root, mut bit) = (0u128, 1 << 35);
            while bit > 0 {
                if (root | bit).pow(3) <= number << 96 {
                    root |= bit;
                }
                bit >>= 1;
            }
            let word = root as u32;
            constants[found] = u32x4(word, word, word, word);
            found += 1;
        }
        number += 1;
    }
    constants
};

/// Compresses a block into each state. The blocks start `stride` bytes apart.
pub fn compress(states: &mut [[u32; 8]], blocks: &[u8], stride: usize) {
    for (states, blocks) in states.chunks_mut(4).zip(blocks.chunks(4 * stride)) {
        match states.len() {
            1 => portable::sha256(states, blocks, stride),
            _ => compress_lanes(states, blocks, stride),
        }
    }
}

#[inline(never)]
fn compress_lanes(states: &mut [[u32; 8]], blocks: &[u8], stride: usize) {
    // Spare lanes repeat the last.
    let lanes = [0, 1, 2, 3].map(|lane| lane.min(states.len() - 1));
    let blocks = lanes.map(|lane| blocks[lane * stride..][..64].as_chunks::<16>().0);
    let mut schedule = [u32x4_splat(0); 16];
    unroll!(i in [0 1 2 3] {
        schedule.as_chunks_mut().0[i] = transpose(blocks.map(|block| big_endian(&block[i])));
    });
    let mut start = [u32x4_splat(0); 8];
    unroll!(i in [0 1] {
        let rows = lanes.map(|lane| states[lane].as_chunks().0[i]);
        start.as_chunks_mut().0[i] = transpose(rows.map(|[a, b, c, d]| u32x4(a, b, c, d)));
    });

    let mut working = start;
    sixteen_rounds::<0, 16>(&mut working, &schedule, 0);
    last_rounds(&mut working, &mut schedule);
    unroll!(i in [0 1] {
        let rows = transpose([0, 1, 2, 3].map(|j| add(start[4 * i + j], working[4 * i + j])));
        for (state, row) in states.iter_mut().zip(rows) {
            state.as_chunks_mut().0[i] = [
                u32x4_extract_lane::<0>(row),
                u32x4_extract_lane::<1>(row),
                u32x4_extract_lane::<2>(row),
                u32x4_extract_lane::<3>(row),
            ];
        }
    });
}

/// Steps along chains whose values have `n` bytes. A block is ADRSc ‖ value ‖ padding, and its
/// first five words are the same at every step, so their rounds are done once.
pub fn chains(
    seeded: &[u32; 8],
    n: usize,
    addresses: &[Address],
    steps: usize,
    nodes: &mut [Node],
) {
    let (start, words) = (seeded.map(|word| u32x4_splat(word)), (n / 4).min(8));
    for (addresses, nodes) in addresses.chunks(4).zip(nodes.chunks_mut(4)) {
        let lanes = [0, 1, 2, 3].map(|lane| lane.min(nodes.len() - 1));
        let mut value = columns(lanes.map(|lane| nodes[lane].to_bytes()));
        let address = columns(lanes.map(|lane| {
            let mut bytes = [0; 32];
            bytes[..22].copy_from_slice(&addresses[lane].compressed());
            bytes
        }));
        let mut block = [u32x4_splat(0); 16];
        block[..8].copy_from_slice(&address);
        block[15] = u32x4_splat(8 * (64 + 22 + n as u32));
        let mut after_address = start;
        sixteen_rounds::<0, 5>(&mut after_address, &block, 0);

        for _ in 0..steps {
            // ADRSc ends in the middle of a word, so the value lies half a word along.
            let (mut schedule, mut carried) = (block, block[5]);
            for (slot, &word) in schedule[5..].iter_mut().zip(&value[..words]) {
                *slot = v128_or(carried, u32x4_shr(word, 16));
                carried = u32x4_shl(word, 16);
            }
            schedule[5 + words] = v128_or(carried, u32x4_splat(0x8000));
            let mut working = after_address;
            sixteen_rounds::<5, 16>(&mut working, &schedule, 0);
            last_rounds(&mut working, &mut schedule);
            unroll!(i in [0 1 2 3 4 5 6 7] { value[i] = add(start[i], working[i]) });
            // The last byte of ADRSc counts the steps.
            block[5] = add(block[5], u32x4_splat(1 << 16));
        }

        value[words..].fill(u32x4_splat(0));
        for (half, &columns) in value.as_chunks().0.iter().enumerate() {
            for (node, row) in nodes.iter_mut().zip(transpose(columns).map(swap_bytes)) {
                node.0.as_chunks_mut().0[half] =
                    [u64x2_extract_lane::<0>(row), u64x2_extract_lane::<1>(row)];
            }
        }
    }
}

/// Rounds 16 to 63, from the first 16 words of the schedule.
#[inline(never)]
fn last_rounds(working: &mut [v128; 8], schedule: &mut [v128; 16]) {
    for pass in 1..4 {
        unroll!(t in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
            let (x, y) = (schedule[(t + 1) % 16], schedule[(t + 14) % 16]);
            let sigma0 = xor(xor(rotate(x, 7), rotate(x, 18)), u32x4_shr(x, 3));
            let sigma1 = xor(xor(rotate(y, 17), rotate(y, 19)), u32x4_shr(y, 10));
            schedule[t] = add(add(schedule[t], sigma0), add(schedule[(t + 9) % 16], sigma1));
        });
        sixteen_rounds::<0, 16>(working, schedule, pass);
    }
}

/// Of the 16 rounds of `pass`, those from `FROM` to before `TO`.
#[inline(never)]
fn sixteen_rounds<const FROM: usize, const TO: usize>(
    state: &mut [v128; 8],
    schedule: &[v128; 16],
    pass: usize,
) {
    let (mut working, constants) = (*state, &K.as_chunks::<16>().0[pass]);
    unroll!(t in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
        if (FROM..TO).contains(&t) {
            let [a, b, c, d, e, f, g, h] = working;
            let choice = xor(g, and(e, xor(f, g)));
            let majority = xor(b, and(xor(a, b), xor(b, c)));
            let sum0 = xor(xor(rotate(a, 2), rotate(a, 13)), rotate(a, 22));
            let sum1 = xor(xor(rotate(e, 6), rotate(e, 11)), rotate(e, 25));
            let t1 = add(add(add(h, add(schedule[t], constants[t])), choice), sum1);
            working = [add(t1, add(sum0, majority)), a, b, c, add(d, t1), e, f, g];
        }
    });
    *state = working;
}

/// Each big-endian word of four rows, as one vector.
#[inline(always)]
fn columns(rows: [[u8; 32]; 4]) -> [v128; 8] {
    let mut words = [u32x4_splat(0); 8];
    unroll!(i in [0 1] {
        words.as_chunks_mut().0[i] = transpose(rows.map(|row| big_endian(&row.as_chunks().0[i])));
    });
    words
}

#[inline(always)]
fn big_endian(bytes: &[u8; 16]) -> v128 {
    let halves = bytes.as_chunks().0;
    let [low, high] = [halves[0], halves[1]].map(u64::from_le_bytes);
    swap_bytes(u64x2(low, high))
}

#[inline(always)]
fn swap_bytes(words: v128) -> v128 {
    u8x16_shuffle::<3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12>(words, words)
}

#[inline(always)]
fn transpose([a, b, c, d]: [v128; 4]) -> [v128; 4] {
    let (low, high) = (u32x4_shuffle::<0, 4, 1, 5>, u32x4_shuffle::<2, 6, 3, 7>);
    let (first, second) = (u64x2_shuffle::<0, 2>, u64x2_shuffle::<1, 3>);
    [
        first(low(a, b), low(c, d)),
        second(low(a, b), low(c, d)),
        first(high(a, b), high(c, d)),
        second(high(a, b), high(c, d)),
    ]
}

/// To the right.
#[inline(always)]
fn rotate(words: v128, bits: u32) -> v128 {
    xor(u32x4_shr(words, bits), u32x4_shl(words, 32 - bits))
}
