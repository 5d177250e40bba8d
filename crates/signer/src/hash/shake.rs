//! The SHAKE sets (FIPS 205, 11.1).
//!
//! PRF, F, H and T are all SHAKE256(PK.seed ‖ ADRS ‖ input). The robust sets first XOR
//! SHAKE256(PK.seed ‖ ADRS) into the input of all but PRF.

use std::array::from_fn;

use sha3::{
    Shake256,
    digest::{ExtendableOutput, Update},
};

use super::{
    Address, Hashes, Kernels, LANES, Message, Node,
    kernels::{KeccakState, Words},
};

/// Words absorbed or squeezed for each permutation.
const RATE: usize = 17;

pub struct Shake<const W: usize> {
    pk_seed: Node,
    robust: bool,
    kernels: Kernels,
}

impl<const W: usize> Shake<W> {
    /// The word at which the input starts, after PK.seed and ADRS.
    const INPUT: usize = W + 4;

    pub fn new(pk_seed: &[u8], robust: bool, kernels: Kernels) -> Self {
        Self {
            pk_seed: Node::from_bytes(pk_seed),
            robust,
            kernels,
        }
    }

    /// A state that holds PK.seed ‖ ADRS.
    #[inline]
    fn start(&self, addresses: &[Address]) -> KeccakState {
        let mut state = KeccakState::default();
        for (slot, word) in state[..W].iter_mut().zip(self.pk_seed.0) {
            *slot = Words([word; LANES]);
        }
        state[W..Self::INPUT]
            .copy_from_slice(&interleave(addresses.len(), |lane| addresses[lane].0));
        state
    }

    #[inline]
    fn deinterleave(words: &[Words; 4], out: &mut [Node]) {
        for (lane, node) in out.iter_mut().enumerate() {
            *node = Node(from_fn(|i| if i < W { words[i].0[lane] } else { 0 }));
        }
    }
}

impl<const W: usize> Hashes for Shake<W> {
    fn is_robust(&self) -> bool {
        self.robust
    }

    /// The whole message fits one block, so each step changes only the input and the address.
    fn walk(&self, masked: bool, addresses: &[Address], steps: usize, values: &mut [Node]) {
        for (addresses, values) in addresses.chunks(LANES).zip(values.chunks_mut(LANES)) {
            let lanes = values.len();
            let mut block = self.start(addresses);
            let mut mask_block = masked.then(|| padded(block, Self::INPUT));
            block = padded(block, Self::INPUT + W);
            let mut value = interleave(lanes, |lane| values[lane].0);
            for _ in 0..steps {
                if let Some(mask_block) = &mut mask_block {
                    mask_block[W + 3] = block[W + 3];
                    let mask = (self.kernels.keccak_head)(mask_block, lanes);
                    value = from_fn(|i| value[i] ^ mask[i]);
                }
                block[Self::INPUT..][..W].copy_from_slice(&value[..W]);
                value = (self.kernels.keccak_head)(&block, lanes);
                block[W + 3] = Words(block[W + 3].0.map(|word| word.wrapping_add(Address::STEP)));
            }
            Self::deinterleave(&value, values);
        }
    }

    fn compress(&self, addresses: &[Address], inputs: &[Node], out: &mut [Node]) {
        let share = inputs.len() / out.len();
        let groups = addresses.chunks(LANES).zip(inputs.chunks(LANES * share));
        for ((addresses, inputs), out) in groups.zip(out.chunks_mut(LANES)) {
            let lanes = out.len();
            let (mut state, mut absorbed) = (self.start(addresses), Self::INPUT);
            let (mut mask, mut squeezed) = (self.robust.then(|| padded(state, Self::INPUT)), RATE);
            for node in 0..share {
                for mut word in interleave(lanes, |lane| inputs[lane * share + node].0)
                    .into_iter()
                    .take(W)
                {
                    if let Some(mask) = &mut mask {
                        if squeezed == RATE {
                            (self.kernels.keccak)(mask, lanes);
                            squeezed = 0;
                        }
                        word = word ^ mask[squeezed];
                        squeezed += 1;
                    }
                    state[absorbed] = state[absorbed] ^ word;
                    absorbed += 1;
                    if absorbed == RATE {
                        (self.kernels.keccak)(&mut state, lanes);
                        absorbed = 0;
                    }
                }
            }
            Self::deinterleave(
                &(self.kernels.keccak_head)(&padded(state, absorbed), lanes),
                out,
            );
        }
    }

    /// SHAKE256(SK.prf ‖ opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        shake(&[sk_prf, opt_rand, message[0], message[1]], out);
    }

    /// SHAKE256(R ‖ PK.seed ‖ PK.root ‖ M)
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        let pk_seed = &self.pk_seed.to_bytes()[..8 * W];
        shake(&[randomizer, pk_seed, pk_root, message[0], message[1]], out);
    }
}

/// Word by word from lane by lane. Spare lanes repeat the last.
#[inline]
fn interleave(lanes: usize, words_of: impl Fn(usize) -> [u64; 4]) -> [Words; 4] {
    let rows: [_; LANES] = from_fn(|lane| words_of(lane.min(lanes - 1)));
    from_fn(|i| Words(from_fn(|lane| rows[lane][i])))
}

/// Adds SHAKE's padding after the first `absorbed` words of the block.
#[inline]
fn padded(mut state: KeccakState, absorbed: usize) -> KeccakState {
    state[absorbed] = state[absorbed] ^ Words([0x1f; LANES]);
    state[RATE - 1] = state[RATE - 1] ^ Words([1 << 63; LANES]);
    state
}

fn shake(parts: &[&[u8]], out: &mut [u8]) {
    parts
        .iter()
        .fold(Shake256::default(), Update::chain)
        .finalize_xof_into(out);
}
