//! PRF, F, H and T of the SHAKE sets, on any [`Keccak`].

use super::{
    AddressGroup, Batch, Group, Node,
    keccak::Keccak,
    vector::{Register, Word},
};

/// Words absorbed or squeezed for each permutation.
pub const RATE: usize = 17;

pub struct ShakeKey {
    pub pk_seed: Node,
    /// n in words.
    pub words: usize,
}

pub fn run<K: Keccak>(key: &ShakeKey, batch: Batch) {
    match (batch.share(), batch.is_masked()) {
        (1, _) | (2, false) => for_each_vector::<K, true>(key, batch),
        _ => for_each_vector::<K, false>(key, batch),
    }
}

fn for_each_vector<K: Keccak, const ONE_BLOCK: bool>(key: &ShakeKey, mut batch: Batch) {
    K::V::apart(
        #[inline(always)]
        || {
            let mut keccak = K::new();
            for lane in batch.vectors(K::V::LANES) {
                if const { ONE_BLOCK } {
                    one_block(&mut keccak, key, &mut batch, lane);
                } else {
                    any_length(&mut keccak, key, &mut batch, lane);
                }
            }
        },
    );
}

/// The message fits one block and its mask four words, so each call changes only a few of them.
#[inline(always)]
fn one_block<K: Keccak>(keccak: &mut K, key: &ShakeKey, batch: &mut Batch, lane: usize) {
    let words = key.words.min(4);
    let (input, end) = (words + 4, words + 4 + batch.share() * words);
    let (zero, padding) = (K::V::splat(0), K::V::splat(0x1f));
    let mut block = [zero; 25];
    start(&mut block, key, batch.addresses, lane);
    pad(&mut block, end);
    let (place, after_input) = (block[input - 1], block[end]);
    for output in 0..batch.out.len() {
        block[input - 1] = place.xor(K::V::splat(batch.along.position(output).swap_bytes()));
        let mut mask = None;
        if batch.is_masked() {
            // The mask's message is the same, but ends before the input.
            block[input..=end].fill(zero);
            block[input] = padding;
            mask = Some(keccak.head(&block));
            block[end] = after_input;
        }
        for (node, group) in batch.input(output).iter().enumerate() {
            for (i, slot) in block[input + node * words..][..words]
                .iter_mut()
                .enumerate()
            {
                *slot = K::V::load(group.at(8, i, lane, K::V::LANES));
                if let Some(mask) = mask {
                    *slot = slot.xor(mask[i]);
                }
            }
        }
        store(&keccak.head(&block)[..words], &mut batch.out[output], lane);
    }
}

#[inline(always)]
fn any_length<K: Keccak>(keccak: &mut K, key: &ShakeKey, batch: &mut Batch, lane: usize) {
    let (mut state, mut mask) = ([K::V::splat(0); 25], [K::V::splat(0); 25]);
    for output in 0..batch.out.len() {
        let (mut absorbed, mut squeezed) = (key.words + 4, RATE);
        state.fill(K::V::splat(0));
        start(&mut state, key, batch.addresses, lane);
        let position = K::V::splat(batch.along.position(output).swap_bytes());
        state[absorbed - 1] = state[absorbed - 1].xor(position);
        if batch.is_masked() {
            mask = state;
            pad(&mut mask, absorbed);
        }
        for group in batch.input(output) {
            for i in 0..key.words {
                let mut word = K::V::load(group.at(8, i, lane, K::V::LANES));
                if batch.is_masked() {
                    if squeezed == RATE {
                        keccak.permute(&mut mask);
                        squeezed = 0;
                    }
                    word = word.xor(mask[squeezed]);
                    squeezed += 1;
                }
                state[absorbed] = state[absorbed].xor(word);
                absorbed += 1;
                if absorbed == RATE {
                    keccak.permute(&mut state);
                    absorbed = 0;
                }
            }
        }
        pad(&mut state, absorbed);
        store(
            &keccak.head(&state)[..key.words],
            &mut batch.out[output],
            lane,
        );
    }
}

/// Puts PK.seed ‖ ADRS into an empty state.
#[inline(always)]
fn start<V: Word>(state: &mut [V; 25], key: &ShakeKey, addresses: &AddressGroup, lane: usize) {
    for (slot, word) in state[..key.words].iter_mut().zip(key.pk_seed.0) {
        *slot = V::splat(word);
    }
    for (i, slot) in state[key.words..][..4].iter_mut().enumerate() {
        *slot = V::load(addresses.at(8, i, lane, V::LANES));
    }
}

/// Adds SHAKE's padding after the first `absorbed` words of the block.
#[inline(always)]
fn pad<V: Word>(state: &mut [V; 25], absorbed: usize) {
    state[absorbed] = state[absorbed].xor(V::splat(0x1f));
    state[RATE - 1] = state[RATE - 1].xor(V::splat(1 << 63));
}

#[inline(always)]
fn store<V: Word>(words: &[V], out: &mut Group, lane: usize) {
    for (i, word) in words.iter().enumerate() {
        word.store(out.at_mut(8, i, lane, V::LANES));
    }
}
