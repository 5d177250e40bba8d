//! The SHA-2 sets (FIPS 205, 11.2).

use hmac::{Mac, SimpleHmac};
use sha2::{Digest, Sha256, Sha512, digest::core_api::BlockSizeUser};
use zeroize::Zeroizing;

use super::{Address, Hashes, Kernels, Message, Node, xor_nodes};

pub struct Sha2<const W: usize> {
    pk_seed: Vec<u8>,
    robust: bool,
    narrow: Sha256,
    wide: Sha512,
}

impl<const W: usize> Sha2<W> {
    pub fn new(pk_seed: &[u8], robust: bool, _: Kernels) -> Self {
        let narrow = Sha256::new_with_prefix(pk_seed).chain_update(&[0; 64][8 * W..]);
        let wide = Sha512::new_with_prefix(pk_seed).chain_update(&[0; 128][8 * W..]);
        Self {
            pk_seed: pk_seed.to_vec(),
            robust,
            narrow,
            wide,
        }
    }

    fn hash(&self, address: Address, input: &[Node], masked: bool) -> Node {
        match W > 2 && input.len() > 1 {
            true => self.hash_with(self.wide.clone(), address, input, masked),
            false => self.hash_with(self.narrow.clone(), address, input, masked),
        }
    }

    fn hash_with<D: Digest>(
        &self,
        seeded: D,
        address: Address,
        input: &[Node],
        masked: bool,
    ) -> Node {
        let address = address.compressed();
        let mut bytes = Zeroizing::new(vec![0; 8 * W * input.len()]);
        if masked {
            mgf1::<D>(&[&self.pk_seed, &address], &mut bytes);
        }
        xor_nodes::<W>(&mut bytes, input);
        Node::from_bytes(&seeded.chain_update(address).chain_update(&bytes).finalize()[..8 * W])
    }
}

impl<const W: usize> Hashes for Sha2<W> {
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

    /// HMAC-SHA-X(SK.prf, opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        let hmac = if W == 2 {
            hmac::<Sha256>
        } else {
            hmac::<Sha512>
        };
        hmac(sk_prf, &[opt_rand, message[0], message[1]], out);
    }

    /// MGF1-SHA-X(R ‖ PK.seed ‖ SHA-X(R ‖ PK.seed ‖ PK.root ‖ M))
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        let parts = [randomizer, &self.pk_seed, pk_root, message[0], message[1]];
        match W {
            2 => mgf1::<Sha256>(
                &[parts[0], parts[1], &absorb::<Sha256>(&parts).finalize()],
                out,
            ),
            _ => mgf1::<Sha512>(
                &[parts[0], parts[1], &absorb::<Sha512>(&parts).finalize()],
                out,
            ),
        }
    }
}

fn absorb<D: Digest>(parts: &[&[u8]]) -> D {
    parts.iter().fold(D::new(), D::chain_update)
}

fn mgf1<D: Digest>(seed: &[&[u8]], out: &mut [u8]) {
    for (counter, chunk) in (0u32..).zip(out.chunks_mut(<D as Digest>::output_size())) {
        let block = absorb::<D>(seed)
            .chain_update(counter.to_be_bytes())
            .finalize();
        chunk.copy_from_slice(&block[..chunk.len()]);
    }
}

fn hmac<D: Digest + BlockSizeUser>(key: &[u8], parts: &[&[u8]], out: &mut [u8]) {
    let mac = SimpleHmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
    let tag = parts.iter().fold(mac, Mac::chain_update).finalize();
    out.copy_from_slice(&tag.into_bytes()[..out.len()]);
}
