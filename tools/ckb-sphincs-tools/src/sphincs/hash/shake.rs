//! The SHAKE sets (FIPS 205, 11.1).

use sha3::{
    Shake256,
    digest::{ExtendableOutput, Update},
};
use zeroize::Zeroizing;

use super::{Address, Hashes, Kernels, Message, Node, xor_nodes};

pub struct Shake<const W: usize> {
    pk_seed: Vec<u8>,
    robust: bool,
}

impl<const W: usize> Shake<W> {
    pub fn new(pk_seed: &[u8], robust: bool, _: Kernels) -> Self {
        Self {
            pk_seed: pk_seed.to_vec(),
            robust,
        }
    }

    fn hash(&self, address: Address, input: &[Node], masked: bool) -> Node {
        let address = Node(address.0).to_bytes();
        let mut bytes = Zeroizing::new(vec![0; 8 * W * input.len()]);
        if masked {
            shake(&[&self.pk_seed, &address], &mut bytes);
        }
        xor_nodes::<W>(&mut bytes, input);
        let mut out = [0; 32];
        shake(&[&self.pk_seed, &address, &bytes], &mut out[..8 * W]);
        Node::from_bytes(&out)
    }
}

impl<const W: usize> Hashes for Shake<W> {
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

    /// SHAKE256(SK.prf ‖ opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        shake(&[sk_prf, opt_rand, message[0], message[1]], out);
    }

    /// SHAKE256(R ‖ PK.seed ‖ PK.root ‖ M)
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        shake(
            &[randomizer, &self.pk_seed, pk_root, message[0], message[1]],
            out,
        );
    }
}

fn shake(parts: &[&[u8]], out: &mut [u8]) {
    parts
        .iter()
        .fold(Shake256::default(), Update::chain)
        .finalize_xof_into(out);
}
