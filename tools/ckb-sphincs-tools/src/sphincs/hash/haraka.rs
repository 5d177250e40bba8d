//! The Haraka sets (SPHINCS+ round 3.1, 7.2.3).

use zeroize::Zeroizing;

use super::{
    Address, Hashes, Kernels, Message, Node, haraka_constants::ROUND_CONSTANTS, xor_nodes,
};

pub struct Haraka<const W: usize> {
    keys: [[u8; 16]; 40],
    robust: bool,
}

impl<const W: usize> Haraka<W> {
    pub fn new(pk_seed: &[u8], robust: bool, _: Kernels) -> Self {
        let standard = Self {
            keys: ROUND_CONSTANTS.map(u128::to_le_bytes),
            robust,
        };
        let mut keys = [[0; 16]; 40];
        standard.sponge(&[pk_seed], keys.as_flattened_mut());
        Self { keys, robust }
    }

    fn permute<const B: usize>(&self, state: &mut [u8; B], mix: &[usize]) {
        let mut keys = self.keys.iter();
        for _ in 0..5 {
            for _ in 0..2 {
                for (block, key) in state.chunks_mut(16).zip(&mut keys) {
                    aes::hazmat::cipher_round(block.into(), key.into());
                }
            }
            let before = *state;
            for (column, from) in state.chunks_mut(4).zip(mix) {
                column.copy_from_slice(&before[4 * from..][..4]);
            }
        }
    }

    fn sponge(&self, parts: &[&[u8]], out: &mut [u8]) {
        let mut state = Zeroizing::new([0; 64]);
        let mut used = 0;
        for byte in parts.iter().copied().flatten() {
            state[used] ^= byte;
            used = (used + 1) % 32;
            if used == 0 {
                self.permute(&mut state, &MIX_512);
            }
        }
        state[used] ^= 0x1f;
        state[31] ^= 0x80;
        for chunk in out.chunks_mut(32) {
            self.permute(&mut state, &MIX_512);
            chunk.copy_from_slice(&state[..chunk.len()]);
        }
    }

    fn hash(&self, address: Address, input: &[Node], masked: bool) -> Node {
        let address = Node(address.0).to_bytes();
        if input.len() > 1 {
            let mut bytes = vec![0; 8 * W * input.len()];
            if masked {
                self.sponge(&[&address], &mut bytes);
            }
            xor_nodes::<W>(&mut bytes, input);
            let mut out = [0; 32];
            self.sponge(&[&address, &bytes], &mut out[..8 * W]);
            return Node::from_bytes(&out);
        }
        let mut block = [0; 64];
        block[..32].copy_from_slice(&address);
        if masked {
            let mut mask = address;
            self.permute(&mut mask, &MIX_256);
            (0..8 * W).for_each(|i| block[32 + i] = mask[i] ^ address[i]);
        }
        xor_nodes::<W>(&mut block[32..], input);
        let mut state = block;
        self.permute(&mut state, &MIX_512);
        let out: [u8; 32] = std::array::from_fn(|i| {
            let at = [8, 24, 32, 48][i / 8] + i % 8;
            state[at] ^ block[at]
        });
        Node::from_bytes(&out[..8 * W])
    }
}

/// Where each 32-bit column comes from after two AES rounds.
const MIX_512: [usize; 16] = [3, 11, 7, 15, 8, 0, 12, 4, 9, 1, 13, 5, 2, 10, 6, 14];
const MIX_256: [usize; 8] = [0, 4, 1, 5, 2, 6, 3, 7];

impl<const W: usize> Hashes for Haraka<W> {
    fn secrets(&self, addresses: &[Address], sk_seed: &Node, out: &mut [Node]) {
        for (&address, out) in addresses.iter().zip(out) {
            *out = self.hash(address, std::slice::from_ref(sk_seed), false);
        }
    }

    fn chains(&self, addresses: &[Address], steps: usize, values: &mut [Node]) {
        for (&(mut address), value) in addresses.iter().zip(values) {
            for _ in 0..steps {
                *value = self.hash(address, &[*value], self.robust);
                address = address.next_step();
            }
        }
    }

    fn compress(&self, addresses: &[Address], inputs: &[Node], out: &mut [Node]) {
        let shares = inputs.chunks(inputs.len() / out.len());
        for ((&address, share), out) in addresses.iter().zip(shares).zip(out) {
            *out = self.hash(address, share, self.robust);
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
