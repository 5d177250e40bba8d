//! Kernels for any CPU, over RustCrypto's constant-time primitives.

use std::array::from_fn;

use super::{Address, HarakaKeys, HarakaWalk, KeccakState, Kernels, Node, Words};

impl Kernels {
    pub const PORTABLE: Self = Self {
        keccak,
        keccak_head,
        sha256_chains: None,
        sha512,
        haraka_permute,
        haraka_chains,
    };
}

fn keccak(state: &mut KeccakState, lanes: usize) {
    for lane in 0..lanes {
        let mut words = from_fn(|i| state[i].0[lane]);
        keccak::f1600(&mut words);
        state
            .iter_mut()
            .zip(words)
            .for_each(|(slot, word)| slot.0[lane] = word);
    }
}

fn keccak_head(state: &KeccakState, lanes: usize) -> [Words; 4] {
    let mut state = *state;
    keccak(&mut state, lanes);
    from_fn(|i| state[i])
}

/// Compresses a block into each state. The blocks start `stride` bytes apart.
#[inline]
pub fn sha256(states: &mut [[u32; 8]], blocks: &[u8], stride: usize) {
    // Independent blocks back to back let the CPU overlap their SHA-NI instructions.
    for (state, block) in states.iter_mut().zip(blocks.chunks(stride)) {
        sha2::compress256(state, std::slice::from_ref(block[..64].into()));
    }
}

pub fn sha512(states: &mut [[u64; 8]], blocks: &[u8], stride: usize) {
    for (state, block) in states.iter_mut().zip(blocks.chunks(stride)) {
        sha2::compress512(state, std::slice::from_ref(block[..128].into()));
    }
}

/// Where each 32-bit column of a Haraka state comes from after two AES rounds.
const MIX_512: [usize; 16] = [3, 11, 7, 15, 8, 0, 12, 4, 9, 1, 13, 5, 2, 10, 6, 14];
const MIX_256: [usize; 8] = [0, 4, 1, 5, 2, 6, 3, 7];

/// The Haraka permutation of states of `COLUMNS` columns, which lie in a row in `nodes`. AES in
/// software costs the same for one block as for several, so it takes eight at a time.
fn haraka<const COLUMNS: usize>(keys: &HarakaKeys, mix: [usize; COLUMNS], nodes: &mut [Node]) {
    let width = COLUMNS / 4;
    let keys: [aes::Block8; 10] = from_fn(|round| {
        let key = |block: usize| keys[round * width + block % width].map(u64::to_le_bytes);
        from_fn::<_, 8, _>(|block| aes::Block::clone_from_slice(key(block).as_flattened())).into()
    });
    for group in nodes.chunks_mut(4) {
        let mut blocks = aes::Block8::default();
        for (pair, node) in blocks.chunks_mut(2).zip(&*group) {
            let bytes = node.to_bytes();
            pair[0].copy_from_slice(&bytes[..16]);
            pair[1].copy_from_slice(&bytes[16..]);
        }
        for pair in keys.chunks(2) {
            aes::hazmat::cipher_round_par(&mut blocks, &pair[0]);
            aes::hazmat::cipher_round_par(&mut blocks, &pair[1]);
            let before = blocks;
            for to in 0..32 {
                let from = to - to % COLUMNS + mix[to % COLUMNS];
                blocks[to / 4][to % 4 * 4..][..4]
                    .copy_from_slice(&before[from / 4][from % 4 * 4..][..4]);
            }
        }
        for (pair, node) in blocks.chunks(2).zip(group) {
            *node = Node::from_bytes([pair[0], pair[1]].map(<[u8; 16]>::from).as_flattened());
        }
    }
}

fn haraka_permute(keys: &HarakaKeys, states: &mut [[Node; 2]]) {
    haraka(keys, MIX_512, states.as_flattened_mut());
}

fn haraka_chains(keys: &HarakaKeys, walk: HarakaWalk, addresses: &[Address], values: &mut [Node]) {
    const GROUP: usize = 16;
    for (addresses, values) in addresses.chunks(GROUP).zip(values.chunks_mut(GROUP)) {
        let count = values.len();
        let mut addresses: [Address; GROUP] = from_fn(|i| addresses[i % count]);
        for _ in 0..walk.steps {
            let heads = addresses.map(|address| Node(address.0));
            if walk.masked {
                let mut masks = heads;
                haraka(keys, MIX_256, &mut masks[..count]);
                for (i, value) in values.iter_mut().enumerate() {
                    *value = *value ^ ((masks[i] ^ heads[i]) & walk.keep);
                }
            }
            let mut states: [_; GROUP] = from_fn(|i| [heads[i], values[i % count]]);
            haraka_permute(keys, &mut states[..count]);
            for (i, value) in values.iter_mut().enumerate() {
                let (low, high) = ((states[i][0] ^ heads[i]).0, (states[i][1] ^ *value).0);
                *value = Node([low[1], low[3], high[0], high[2]]) & walk.keep;
            }
            addresses = addresses.map(Address::next_step);
        }
    }
}
