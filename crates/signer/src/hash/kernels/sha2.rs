//! PRF, F, H and T of the SHA-2 sets, on any [`Compress`].
//!
//! ADRSc has 22 bytes, so whatever follows it lies across two words: its first 16 bits end one,
//! and the rest is *carried* into the next.

use super::{
    AddressGroup, Batch, Group, Inputs, Lanes, Sha256, Sha512,
    sha2_rounds::{Compress, INITIAL},
    unroll::unroll,
    vector::{Register, Vector, Word},
};

/// Bytes in ADRSc.
pub const ADDRESS: usize = 22;

/// PK.seed in the words of SHA-256 or of SHA-512.
#[derive(Clone, Copy)]
pub struct Sha2Key {
    pub(super) n: usize,
    pk_seed: [u64; 8],
    /// The state after the block of PK.seed.
    pub(super) seeded: [u64; 8],
}

impl Sha2Key {
    pub fn sha256(pk_seed: &[u8]) -> Self {
        Self::new::<Sha256>(pk_seed)
    }

    pub fn sha512(pk_seed: &[u8]) -> Self {
        Self::new::<Sha512>(pk_seed)
    }

    fn new<C: Compress>(bytes: &[u8]) -> Self {
        let (mut pk_seed, mut block) = ([0; 8], [C::V::splat(0); 16]);
        for (i, chunk) in bytes.chunks(C::V::BITS as usize / 8).enumerate() {
            pk_seed[i] = chunk
                .iter()
                .fold(0, |word, &byte| word << 8 | u64::from(byte));
            block[i] = C::V::splat(pk_seed[i]);
        }
        let mut state = splat_all(INITIAL, 64 - C::V::BITS);
        C::compress(&mut state, &block);
        Self {
            n: bytes.len(),
            pk_seed,
            seeded: state.map(number),
        }
    }
}

/// The word in a vector of one lane.
pub fn number<V: Vector>(word: V) -> u64 {
    let mut bytes = [0; 8];
    word.store(&mut bytes);
    u64::from_le_bytes(bytes)
}

pub fn run<C: Compress>(key: &Sha2Key, batch: Batch) {
    if const { C::V::BITS == 32 } && (!batch.is_masked() || matches!(batch.inputs, Inputs::InPlace))
    {
        match batch.share() * key.n {
            16 => return short::<C, 4>(key, batch),
            24 => return short::<C, 6>(key, batch),
            32 => return short::<C, 8>(key, batch),
            _ => {}
        }
    }
    any_length::<C>(key, batch);
}

/// SHA-256 of an input of `WORDS` words: nearly all the work. Only that of F may be masked.
fn short<C: Compress, const WORDS: usize>(key: &Sha2Key, mut batch: Batch) {
    if batch.is_masked() {
        mask_in_place::<C, WORDS>(key, &mut batch);
    }
    one_block::<C, WORDS>(key, batch);
}

/// Adds [`mgf1`] to values of `WORDS` words. PK.seed and the first four words of ADRSc stay the
/// same through the loop, and so do their rounds.
fn mask_in_place<C: Compress, const WORDS: usize>(key: &Sha2Key, batch: &mut Batch) {
    C::V::apart(
        #[inline(always)]
        || {
            let (zero, pk_seed) = (C::V::splat(0), splat_all::<C::V>(key.pk_seed, 0));
            let mut last_block = [zero; 16];
            last_block[15] = C::V::splat(8 * (4 * WORDS + ADDRESS + 4) as u64);
            let fits = const { WORDS + 7 <= 14 };
            for lane in batch.vectors(C::V::LANES) {
                let address = compressed::<C::V>(batch.addresses, lane);
                for (output, value) in batch.out.iter_mut().enumerate() {
                    let address = moved(address, batch.along.position(output));
                    let mut block = if fits { last_block } else { [zero; 16] };
                    unroll!(I in [0 1 2 3 4 5 6 7] {
                        if I < WORDS {
                            block[I] = pk_seed[I];
                        }
                    });
                    unroll!(I in [0 1 2 3 4 5] { block[WORDS + I] = address[I] });
                    block[WORDS + 6] = C::V::splat(0x8000);
                    let mut mask = splat_all::<C::V>(INITIAL, 32);
                    C::compress_inline(&mut mask, &block);
                    if !fits {
                        C::compress_inline(&mut mask, &last_block);
                    }
                    unroll!(I in [0 1 2 3 4 5 6 7] {
                        if I < WORDS {
                            store(load::<C::V, _>(value, I, lane).xor(mask[I]), value, I, lane);
                        }
                    });
                }
            }
        },
    );
}

/// SHA-256 of an input of `WORDS` words, as it is.
/// The first four words of the block stay the same through the loop, and so do their rounds.
fn one_block<C: Compress, const WORDS: usize>(key: &Sha2Key, batch: Batch) {
    C::V::apart(
        #[inline(always)]
        || {
            let seeded = splat_all::<C::V>(key.seeded, 0);
            for lane in batch.vectors(C::V::LANES) {
                let address = compressed::<C::V>(batch.addresses, lane);
                for output in 0..batch.out.len() {
                    let address = moved(address, batch.along.position(output));
                    let mut block = [C::V::splat(0); 16];
                    unroll!(I in [0 1 2 3 4 5] { block[I] = address[I] });
                    // Eight words are one node of 32 bytes or two of 16.
                    let (first, (second, skipped)) = match batch.input(output) {
                        [first, second] => (first, (second, 4)),
                        nodes => (&nodes[0], (&nodes[0], 0)),
                    };
                    unroll!(I in [0 1 2 3 4 5 6 7] {
                        if I < WORDS {
                            let word: C::V = match I {
                                ..4 => load(first, I, lane),
                                _ => load(second, I - skipped, lane),
                            };
                            block[5 + I] = block[5 + I].xor(word.shift_right(16));
                            block[6 + I] = word.shift_left(16);
                        }
                    });
                    block[5 + WORDS] = block[5 + WORDS].xor(C::V::splat(0x8000));
                    block[15] = C::V::splat(8 * (64 + ADDRESS + 4 * WORDS) as u64);
                    let mut state = seeded;
                    C::compress_inline(&mut state, &block);
                    let out = &mut batch.out[output];
                    unroll!(I in [0 1 2 3 4 5 6 7] {
                        if I < WORDS {
                            store(state[I], out, I, lane);
                        }
                    });
                }
            }
        },
    );
}

pub fn any_length<C: Compress>(key: &Sha2Key, batch: Batch) {
    C::V::apart(
        #[inline(always)]
        || {
            let (bits, size) = (C::V::BITS, C::V::BITS as usize / 8);
            let words = (key.n / size).min(256 / bits as usize);
            for lane in batch.vectors(C::V::LANES) {
                let address = compressed::<C::V>(batch.addresses, lane);
                for output in 0..batch.out.len() {
                    let address = moved(address, batch.along.position(output));
                    let mut hasher = Hasher::<C>::new(splat_all(key.seeded, 0));
                    let mut carried = hasher.push_address(&address);
                    let (mut mask, mut done) = ([C::V::splat(0); 8], 0);
                    for group in batch.input(output) {
                        for i in 0..words {
                            if batch.is_masked() && done % 8 == 0 {
                                mask = mgf1::<C>(key, &address, done as u64 / 8);
                            }
                            let word = load::<C::V, _>(group, i, lane).xor(mask[done % 8]);
                            hasher.push(carried.xor(word.shift_right(bits - 16)));
                            (carried, done) = (word.shift_left(16), done + 1);
                        }
                    }
                    hasher.push(carried.xor(C::V::splat(0x8000)));
                    hasher.finish((16 + done) * size + ADDRESS);
                    for (i, &word) in hasher.state[..words].iter().enumerate() {
                        store(word, &mut batch.out[output], i, lane);
                    }
                }
            }
        },
    );
}

/// A block of a mask: the hash of PK.seed ‖ ADRSc ‖ `counter`.
#[inline(always)]
fn mgf1<C: Compress>(key: &Sha2Key, address: &[C::V; 6], counter: u64) -> [C::V; 8] {
    let bits = C::V::BITS;
    let mut hasher = Hasher::<C>::new(splat_all(INITIAL, 64 - bits));
    for &word in &key.pk_seed[..8 * key.n / bits as usize] {
        hasher.push(C::V::splat(word));
    }
    // The counter stays below 2^16, so its first 16 bits add nothing to the carried ones.
    let carried = hasher.push_address(address);
    hasher.push(carried);
    hasher.push(C::V::splat((counter << 16 | 0x8000) << (bits - 32)));
    hasher.finish(key.n + ADDRESS + 4);
    hasher.state
}

pub struct Hasher<C: Compress> {
    pub state: [C::V; 8],
    block: [C::V; 16],
    used: usize,
}

impl<C: Compress> Hasher<C> {
    #[inline(always)]
    pub fn new(state: [C::V; 8]) -> Self {
        let block = [C::V::splat(0); 16];
        Self {
            state,
            block,
            used: 0,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, word: C::V) {
        self.block[self.used % 16] = word;
        self.used = (self.used + 1) % 16;
        if self.used == 0 {
            C::compress(&mut self.state, &self.block);
        }
    }

    /// Pushes the whole words of ADRSc, which do not fill the block, and returns the last.
    #[inline(always)]
    fn push_address(&mut self, address: &[C::V; 6]) -> C::V {
        let whole = 8 * ADDRESS / C::V::BITS as usize;
        self.block[self.used..][..whole].copy_from_slice(&address[..whole]);
        self.used += whole;
        address[whole]
    }

    /// Ends a message of `len` bytes whose one bit of padding has been pushed.
    #[inline(always)]
    pub fn finish(&mut self, len: usize) {
        let zero = C::V::splat(0);
        if self.used == 15 {
            self.push(zero);
        }
        self.block[self.used..].fill(zero);
        self.block[15] = C::V::splat(8 * len as u64);
        C::compress(&mut self.state, &self.block);
    }
}

/// ADRSc in six words of 32 bits or three of 64: one byte of the layer, eight of the tree, one of
/// the kind and the last twelve (FIPS 205, 11.2). A row has at most 16 bits.
#[inline(always)]
pub fn compressed<V: Vector>(addresses: &AddressGroup, lane: usize) -> [V; 6] {
    let mut words = [V::splat(0); 8];
    unroll!(I in [0 1 2 3 4 5 6 7] {
        if I < 256 / V::BITS as usize {
            words[I] = load(addresses, I, lane);
        }
    });
    if V::BITS == 64 {
        let [layer, tree, key_pair, place, zero, ..] = words;
        let first = layer.shift_left(24).xor(tree.shift_right(8));
        let second = tree.shift_left(56).xor(key_pair.shift_left(16));
        return [first, second, place.shift_left(16), zero, zero, zero];
    }
    let [layer, _, high, low, kind, key_pair, row, index] = words;
    [
        layer.shift_left(24).xor(high.shift_right(8)),
        high.shift_left(24).xor(low.shift_right(8)),
        low.shift_left(24)
            .xor3(kind.shift_left(16), key_pair.shift_right(16)),
        key_pair.shift_left(16),
        row.shift_left(16).xor(index.shift_right(16)),
        index.shift_left(16),
    ]
}

/// ADRSc with `position` added to its `row ‖ index`.
#[inline(always)]
pub fn moved<V: Vector>(mut address: [V; 6], position: u64) -> [V; 6] {
    if V::BITS == 64 {
        address[2] = address[2].xor(V::splat(position << 16));
    } else {
        address[4] = address[4].xor(V::splat(position >> 16));
        address[5] = address[5].xor(V::splat(position << 16));
    }
    address
}

#[inline(always)]
fn splat_all<V: Vector>(words: [u64; 8], shift: u32) -> [V; 8] {
    let mut vectors = [V::splat(0); 8];
    unroll!(I in [0 1 2 3 4 5 6 7] { vectors[I] = V::splat(words[I] >> shift) });
    vectors
}

/// A group has the words of SHA-256, so one of SHA-512 is two of them.
#[inline(always)]
fn load<V: Vector, const BYTES: usize>(group: &Lanes<BYTES>, word: usize, lane: usize) -> V {
    if V::BITS == 32 {
        return V::load(group.at(4, word, lane, V::LANES));
    }
    let high = V::load_halves(group.at(4, 2 * word, lane, V::LANES));
    high.shift_left(32)
        .xor(V::load_halves(group.at(4, 2 * word + 1, lane, V::LANES)))
}

#[inline(always)]
fn store<V: Vector>(value: V, group: &mut Group, word: usize, lane: usize) {
    if V::BITS == 32 {
        return value.store(group.at_mut(4, word, lane, V::LANES));
    }
    value
        .shift_right(32)
        .store_halves(group.at_mut(4, 2 * word, lane, V::LANES));
    value.store_halves(group.at_mut(4, 2 * word + 1, lane, V::LANES));
}
