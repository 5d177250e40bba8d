//! The Haraka sets of SPHINCS+ round 3.1. PK.seed enters through the round keys.
//!
//! PRF and F are Haraka-512(ADRS ‖ input ‖ zeros). H and T are HarakaS(ADRS ‖ input), a sponge
//! over the same permutation. The robust sets first XOR Haraka-256(ADRS) into the input of F, and
//! HarakaS(ADRS) into that of H and T.

use std::array::from_fn;

use super::{
    Address, Hashes, Kernels, Message, Node,
    haraka_constants::ROUND_CONSTANTS,
    kernels::{HarakaKeys, HarakaWalk},
};

/// Sponges that run side by side.
const GROUP: usize = 16;

/// The part of a sponge that takes input, and the part that does not.
type Sponge = [Node; 2];

pub struct Haraka<const W: usize> {
    keys: HarakaKeys,
    robust: bool,
    kernels: Kernels,
}

impl<const W: usize> Haraka<W> {
    pub fn new(pk_seed: &[u8], robust: bool, kernels: Kernels) -> Self {
        let keys = ROUND_CONSTANTS.map(|constant| [constant as u64, (constant >> 64) as u64]);
        let mut haraka = Self {
            keys,
            robust,
            kernels,
        };
        let mut bytes = [[[0; 8]; 2]; 40];
        haraka.sponge(&[pk_seed], bytes.as_flattened_mut().as_flattened_mut());
        haraka.keys = bytes.map(|key| key.map(u64::from_le_bytes));
        haraka
    }

    /// Ones in the first n bytes.
    #[inline]
    fn keep() -> Node {
        Node(from_fn(|i| if i < W { u64::MAX } else { 0 }))
    }

    fn permute(&self, sponges: &mut [Sponge]) {
        (self.kernels.haraka_permute)(&self.keys, sponges);
    }

    /// HarakaS of any bytes.
    fn sponge(&self, parts: &[&[u8]], out: &mut [u8]) {
        let mut sponge = [Sponge::default()];
        let mut used = 0;
        for &byte in parts.iter().copied().flatten() {
            sponge[0][0].0[used / 8] ^= u64::from(byte) << (used % 8 * 8);
            used = (used + 1) % 32;
            if used == 0 {
                self.permute(&mut sponge);
            }
        }
        pad(&mut sponge, used);
        for chunk in out.chunks_mut(32) {
            self.permute(&mut sponge);
            chunk.copy_from_slice(&sponge[0][0].to_bytes()[..chunk.len()]);
        }
    }
}

impl<const W: usize> Hashes for Haraka<W> {
    fn is_robust(&self) -> bool {
        self.robust
    }

    fn walk(&self, masked: bool, addresses: &[Address], steps: usize, values: &mut [Node]) {
        let walk = HarakaWalk {
            steps,
            masked,
            keep: Self::keep(),
        };
        (self.kernels.haraka_chains)(&self.keys, walk, addresses, values);
    }

    fn compress(&self, addresses: &[Address], inputs: &[Node], out: &mut [Node]) {
        let share = inputs.len() / out.len();
        let words = share * W;
        let mut buffers = [[Sponge::default(); GROUP]; 2];
        let groups = addresses.chunks(GROUP).zip(inputs.chunks(GROUP * share));
        for ((addresses, inputs), out) in groups.zip(out.chunks_mut(GROUP)) {
            let [sponges, masks] = buffers.each_mut().map(|buffer| &mut buffer[..out.len()]);
            for (sponge, address) in sponges.iter_mut().zip(addresses) {
                *sponge = [Node(address.0), Node::default()];
            }
            self.permute(sponges);
            // ADRS fills a block, so the mask and the hash share that permutation.
            if self.robust {
                masks.copy_from_slice(sponges);
                pad(masks, 0);
            }
            for start in (0..words).step_by(4) {
                let count = (words - start).min(4);
                if self.robust {
                    self.permute(masks);
                    let used = Node(from_fn(|i| if i < count { u64::MAX } else { 0 }));
                    for (sponge, mask) in sponges.iter_mut().zip(&*masks) {
                        sponge[0] = sponge[0] ^ (mask[0] & used);
                    }
                }
                for word in start..start + count {
                    for (sponge, input) in sponges.iter_mut().zip(inputs.chunks_exact(share)) {
                        sponge[0].0[word % 4] ^= input[word / W].0[word % W];
                    }
                }
                if count == 4 {
                    self.permute(sponges);
                }
            }
            pad(sponges, words % 4 * 8);
            self.permute(sponges);
            for (node, sponge) in out.iter_mut().zip(sponges) {
                *node = sponge[0] & Self::keep();
            }
        }
    }

    /// HarakaS(SK.prf ‖ opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        self.sponge(&[sk_prf, opt_rand, message[0], message[1]], out);
    }

    /// HarakaS(R ‖ PK.root ‖ M)
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        self.sponge(&[randomizer, pk_root, message[0], message[1]], out);
    }
}

/// Adds the padding after the first `used` bytes of each block.
#[inline]
fn pad(sponges: &mut [Sponge], used: usize) {
    let mut padding = Node([0, 0, 0, 1 << 63]);
    padding.0[used / 8] |= 0x1f << (used % 8 * 8);
    for sponge in sponges {
        sponge[0] = sponge[0] ^ padding;
    }
}
