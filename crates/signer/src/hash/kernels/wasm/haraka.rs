//! The Haraka permutations, with one block of AES in each vector.

use std::arch::wasm32::*;

use super::super::{Address, HarakaKeys, HarakaWalk, Node};
use super::aes::TABLES;

pub fn permute(keys: &HarakaKeys, states: &mut [[Node; 2]]) {
    for state in states {
        let [[a, b], [c, d]] = state.map(blocks_of);
        let mut blocks = [a, b, c, d];
        for keys in keys.as_chunks::<8>().0 {
            rounds(&mut blocks, keys);
            let [a, b, c, d] = blocks;
            let ([ab_low, ab_high], [cd_low, cd_high]) = (interleave(a, b), interleave(c, d));
            let ([b, c], [d, a]) = (interleave(cd_low, ab_low), interleave(ab_high, cd_high));
            blocks = [a, b, c, d];
        }
        *state = [[blocks[0], blocks[1]], [blocks[2], blocks[3]]].map(node_of);
    }
}

pub fn chains(keys: &HarakaKeys, walk: HarakaWalk, addresses: &[Address], values: &mut [Node]) {
    for (&(mut address), value) in addresses.iter().zip(values) {
        for _ in 0..walk.steps {
            let head = Node(address.0);
            if walk.masked {
                *value = *value ^ ((permute_256(keys, head) ^ head) & walk.keep);
            }
            let mut state = [[head, *value]];
            permute(keys, &mut state);
            let (low, high) = ((state[0][0] ^ head).0, (state[0][1] ^ *value).0);
            *value = Node([low[1], low[3], high[0], high[2]]) & walk.keep;
            address = address.next_step();
        }
    }
}

fn permute_256(keys: &HarakaKeys, node: Node) -> Node {
    let mut blocks = blocks_of(node);
    for keys in &keys.as_chunks::<4>().0[..5] {
        rounds(&mut blocks, keys);
        blocks = interleave(blocks[0], blocks[1]);
    }
    node_of(blocks)
}

/// Two rounds of AES on each block, each under the next key.
#[inline(always)]
fn rounds<const BLOCKS: usize>(blocks: &mut [v128; BLOCKS], keys: &[[u64; 2]]) {
    let tables = std::hint::black_box(&TABLES);
    for keys in keys.as_chunks::<BLOCKS>().0 {
        for (block, &[low, high]) in blocks.iter_mut().zip(keys) {
            *block = tables.round(*block, u64x2(low, high));
        }
    }
}

#[inline(always)]
fn interleave(first: v128, second: v128) -> [v128; 2] {
    [
        u32x4_shuffle::<0, 4, 1, 5>(first, second),
        u32x4_shuffle::<2, 6, 3, 7>(first, second),
    ]
}

#[inline(always)]
fn blocks_of(Node([a, b, c, d]): Node) -> [v128; 2] {
    [u64x2(a, b), u64x2(c, d)]
}

#[inline(always)]
fn node_of([first, second]: [v128; 2]) -> Node {
    let (low, high) = (u64x2_extract_lane::<0>, u64x2_extract_lane::<1>);
    Node([low(first), high(first), low(second), high(second)])
}
