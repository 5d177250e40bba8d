//! PRF, F, H and T of the Haraka sets, on any [`Blocks`].
//!
//! The calls of one loop do not depend on each other, so the CPU overlaps their rounds.

use super::{Batch, Group, Node, unroll::unroll, vector::Blocks};

pub struct HarakaKey {
    /// The keys of the 40 rounds of AES.
    pub rounds: [[u64; 2]; 40],
    /// n in words of 8 bytes.
    pub words: usize,
}

/// What HarakaS adds to a block after its first `used` bytes.
#[inline]
pub fn haraka_padding(used: usize) -> Node {
    let mut padding = Node([0, 0, 0, 1 << 63]);
    padding.0[used / 8] |= 0x1f << (used % 8 * 8);
    padding
}

pub fn run<B: Blocks>(key: &HarakaKey, batch: Batch) {
    match (batch.share(), key.words) {
        (1, 2) => truncated::<B, false>(key, batch),
        (1, _) => truncated::<B, true>(key, batch),
        _ => sponges::<B>(key, batch),
    }
}

/// The Haraka-512 permutation of one state.
pub fn permute<B: Blocks>(key: &HarakaKey, state: &mut [Node; 2]) {
    B::apart(
        #[inline(always)]
        || {
            let mut blocks = [[B::splat([0; 2]); 4]];
            unroll!(I in [0 1 2 3] { blocks[0][I] = B::splat(state[I / 2].0.as_chunks().0[I % 2]) });
            permute_each(key, &mut blocks);
            let mut bytes = [0; 128];
            unroll!(I in [0 1 2 3] { blocks[0][I].store(&mut bytes[16 * I..]) });
            *state = [
                Node::from_bytes(&bytes[..32]),
                Node::from_bytes(&bytes[32..64]),
            ];
        },
    );
}

/// PRF and F. Unless a node has `TWO_BLOCKS`, the compiler drops a fifth of the rounds.
fn truncated<B: Blocks, const TWO_BLOCKS: bool>(key: &HarakaKey, batch: Batch) {
    B::apart(
        #[inline(always)]
        || {
            let keep = ones::<B>(key.words - 2);
            for lane in batch.vectors(B::LANES) {
                let [tree, place] = load::<B>(batch.addresses, lane);
                for output in 0..batch.out.len() {
                    let place = place.xor(position(&batch, output));
                    let mut value = load::<B>(&batch.input(output)[0], lane);
                    if batch.is_masked() {
                        let mask = permute_256(key, [tree, place]);
                        value = [
                            value[0].xor(mask[0].xor(tree)),
                            value[1].xor(mask[1].xor(place)),
                        ];
                    }
                    value[1] = if TWO_BLOCKS {
                        value[1].and(keep)
                    } else {
                        B::splat([0; 2])
                    };
                    let [a, b, c, d] = permute_512(key, [tree, place, value[0], value[1]]);
                    let out = &mut batch.out[output];
                    a.xor(tree)
                        .high_halves(b.xor(place))
                        .store(out.at_mut(16, 0, lane, B::LANES));
                    if TWO_BLOCKS {
                        c.xor(value[0])
                            .low_halves(d.xor(value[1]))
                            .store(out.at_mut(16, 1, lane, B::LANES));
                    }
                }
            }
        },
    );
}

/// H and T. A sponge waits for itself, so several advance a block at a time.
fn sponges<B: Blocks>(key: &HarakaKey, batch: Batch) {
    const TOGETHER: usize = 4;
    B::apart(
        #[inline(always)]
        || {
            let (zero, words) = (B::splat([0; 2]), batch.share() * key.words);
            let outputs = batch.out.len();
            let mut waiting = batch
                .vectors(B::LANES)
                .flat_map(|lane| (0..outputs).map(move |output| (output, lane)));
            let (mut calls, mut buffers) = ([(0, 0); TOGETHER], [[[zero; 4]; TOGETHER]; 2]);
            loop {
                let slots = calls.iter_mut().zip(&mut waiting);
                let count = slots.map(|(slot, call)| *slot = call).count();
                if count == 0 {
                    return;
                }
                let [states, masks] = &mut buffers;
                let (states, masks) = (&mut states[..count], &mut masks[..count]);
                for (state, &(output, lane)) in states.iter_mut().zip(&calls) {
                    let [tree, place] = load::<B>(batch.addresses, lane);
                    *state = [tree, place.xor(position(&batch, output)), zero, zero];
                }
                permute_each(key, states);
                // ADRS fills a block, so the mask and the hash share that permutation.
                if batch.is_masked() {
                    masks.copy_from_slice(states);
                    pad(masks, 0);
                }
                for start in (0..=words).step_by(4) {
                    let left = words - start;
                    if batch.is_masked() && left > 0 {
                        permute_each(key, masks);
                    }
                    unroll!(HALF in [0 1] {
                        if left > 2 * HALF {
                            let keep = ones::<B>(left - 2 * HALF);
                            for (i, &(output, lane)) in calls[..count].iter().enumerate() {
                                let nodes = batch.input(output);
                                let block = block_of::<B>(nodes, key.words, start / 2 + HALF, lane);
                                let block = block.xor(masks[i][HALF]).and(keep);
                                states[i][HALF] = states[i][HALF].xor(block);
                            }
                        }
                    });
                    if left < 4 {
                        pad(states, left);
                    }
                    permute_each(key, states);
                }
                for (state, &(output, lane)) in states.iter().zip(&calls) {
                    unroll!(I in [0 1] { state[I].store(batch.out[output].at_mut(16, I, lane, B::LANES)) });
                }
            }
        },
    );
}

/// Block `index` of nodes of `words` words that lie in a row. Past their end it has any bytes.
#[inline(always)]
fn block_of<B: Blocks>(nodes: &[Group], words: usize, index: usize, lane: usize) -> B {
    match words {
        2 => return load(&nodes[index], lane)[0],
        4 => return B::load(nodes[index / 2].at(16, index % 2, lane, B::LANES)),
        _ => {}
    }
    // Two nodes of 24 bytes make three blocks.
    let even = index / 3 * 2;
    let [a, b] = load::<B>(&nodes[even], lane);
    let [c, d] = load::<B>(&nodes[(even + 1).min(nodes.len() - 1)], lane);
    match index % 3 {
        0 => a,
        1 => b.low_halves(c),
        _ => c.high_halves(c).low_halves(d),
    }
}

#[inline(always)]
fn pad<B: Blocks>(states: &mut [[B; 4]], words: usize) {
    let Node([a, b, c, d]) = haraka_padding(8 * words);
    for state in states {
        (state[0], state[1]) = (
            state[0].xor(B::splat([a, b])),
            state[1].xor(B::splat([c, d])),
        );
    }
}

/// Ones in the first `words` words of a block.
#[inline(always)]
fn ones<B: Blocks>(words: usize) -> B {
    B::splat([0, 1].map(|word| if word < words { u64::MAX } else { 0 }))
}

#[inline(always)]
fn position<B: Blocks>(batch: &Batch, output: usize) -> B {
    B::splat([0, batch.along.position(output).swap_bytes()])
}

#[inline(always)]
fn load<B: Blocks>(group: &Group, lane: usize) -> [B; 2] {
    [
        B::load(group.at(16, 0, lane, B::LANES)),
        B::load(group.at(16, 1, lane, B::LANES)),
    ]
}

#[inline(always)]
fn permute_each<B: Blocks>(key: &HarakaKey, states: &mut [[B; 4]]) {
    B::apart(
        #[inline(always)]
        || {
            for state in states {
                *state = permute_512(key, *state);
            }
        },
    );
}

#[inline(always)]
fn permute_512<B: Blocks>(key: &HarakaKey, mut blocks: [B; 4]) -> [B; 4] {
    unroll!(ROUND in [0 1 2 3 4] {
        B::two_rounds(&mut blocks, &key.rounds.as_chunks::<8>().0[ROUND]);
        let [a, b, c, d] = blocks;
        let (ab_low, ab_high) = (a.low_columns(b), a.high_columns(b));
        let (cd_low, cd_high) = (c.low_columns(d), c.high_columns(d));
        blocks = [
            ab_high.high_columns(cd_high),
            cd_low.low_columns(ab_low),
            cd_low.high_columns(ab_low),
            ab_high.low_columns(cd_high),
        ];
    });
    blocks
}

#[inline(always)]
fn permute_256<B: Blocks>(key: &HarakaKey, mut blocks: [B; 2]) -> [B; 2] {
    for keys in &key.rounds.as_chunks::<4>().0[..5] {
        B::two_rounds(&mut blocks, keys);
        blocks = [
            blocks[0].low_columns(blocks[1]),
            blocks[0].high_columns(blocks[1]),
        ];
    }
    blocks
}
