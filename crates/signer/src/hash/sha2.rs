//! The SHA-2 sets (FIPS 205, 11.2).
//!
//! PRF, F, H and T are SHA-X(PK.seed ‖ zeros to a full block ‖ ADRSc ‖ input), where X is 512 for
//! H and T above n = 16, and 256 otherwise. The robust sets first XOR MGF1-SHA-X(PK.seed ‖ ADRSc)
//! into the input of all but PRF.

use std::array::from_fn;

use hmac::{Mac, SimpleHmac};
use sha2::{Digest, Sha256, Sha512, digest::core_api::BlockSizeUser};

use super::{
    Address, Hashes, Kernels, Message, Node,
    sha2_batch::{GROUP, Messages, State},
};

/// Bytes in ADRSc.
const ADDRESS: usize = 22;

pub struct Sha2<const W: usize> {
    pk_seed: Vec<u8>,
    robust: bool,
    kernels: Kernels,
    /// The states after the block of PK.seed.
    seeded_256: [u32; 8],
    seeded_512: [u64; 8],
}

impl<const W: usize> Sha2<W> {
    const N: usize = 8 * W;

    pub fn new(pk_seed: &[u8], robust: bool, kernels: Kernels) -> Self {
        Self {
            pk_seed: pk_seed.to_vec(),
            robust,
            kernels,
            seeded_256: seeded(pk_seed),
            seeded_512: seeded(pk_seed),
        }
    }

    /// Writes to `out` the hashes of equal shares of `inputs`, or else replaces each node of `out`
    /// by its own hash, `steps` times over.
    #[inline(always)]
    fn tweak<S: State>(
        &self,
        seeded: S,
        masked: bool,
        addresses: &[Address],
        steps: usize,
        inputs: Option<&[Node]>,
        out: &mut [Node],
    ) {
        let share = inputs.map_or(1, |inputs| inputs.len() / out.len());
        let mut messages = Messages::new(seeded, 1, ADDRESS + share * Self::N, out.len());
        let mut masks =
            masked.then(|| Messages::new(S::INITIAL, 0, Self::N + ADDRESS + 4, out.len()));
        for (group, (addresses, out)) in addresses
            .chunks(GROUP)
            .zip(out.chunks_mut(GROUP))
            .enumerate()
        {
            let lanes = out.len();
            for (lane, address) in addresses.iter().enumerate() {
                let address = address.compressed();
                messages.message(lane)[..ADDRESS].copy_from_slice(&address);
                if let Some(masks) = &mut masks {
                    let (seed, rest) = masks.message(lane).split_at_mut(Self::N);
                    seed.copy_from_slice(&self.pk_seed[..Self::N]);
                    rest[..ADDRESS].copy_from_slice(&address);
                }
            }
            for _ in 0..steps {
                let inputs = inputs.map_or(&*out, |inputs| &inputs[group * GROUP * share..]);
                for (lane, input) in inputs.chunks_exact(share).take(lanes).enumerate() {
                    let slots = messages.message(lane)[ADDRESS..].chunks_exact_mut(Self::N);
                    for (slot, node) in slots.zip(input) {
                        slot.copy_from_slice(&node.to_bytes()[..Self::N]);
                    }
                }
                if let Some(masks) = &mut masks {
                    self.mask(masks, &mut messages, lanes, share * W);
                }
                let states = messages.hash(&self.kernels, lanes);
                for (lane, node) in out.iter_mut().enumerate() {
                    *node = Node(from_fn(|i| if i < W { states[lane].word(i) } else { 0 }));
                    // The last byte of ADRSc counts the steps of a chain.
                    let step = messages.message(lane)[ADDRESS - 1].wrapping_add(1);
                    messages.message(lane)[ADDRESS - 1] = step;
                    if let Some(masks) = &mut masks {
                        masks.message(lane)[Self::N + ADDRESS - 1] = step;
                    }
                }
            }
        }
    }

    /// XORs MGF1 into the `words` words of input in each message. `masks` hold PK.seed ‖ ADRSc.
    #[inline(always)]
    fn mask<S: State>(
        &self,
        masks: &mut Messages<S>,
        messages: &mut Messages<S>,
        lanes: usize,
        words: usize,
    ) {
        let digest_words = S::BLOCK / 16;
        for (counter, start) in (0u32..).zip((0..words).step_by(digest_words)) {
            for lane in 0..lanes {
                masks.message(lane)[Self::N + ADDRESS..][..4]
                    .copy_from_slice(&counter.to_be_bytes());
            }
            for (lane, state) in masks.hash(&self.kernels, lanes)[..lanes].iter().enumerate() {
                let input = &mut messages.message(lane)[ADDRESS..].as_chunks_mut().0[start..words];
                for (i, word) in input.iter_mut().take(digest_words).enumerate() {
                    *word = (u64::from_le_bytes(*word) ^ state.word(i)).to_le_bytes();
                }
            }
        }
    }
}

impl<const W: usize> Hashes for Sha2<W> {
    fn is_robust(&self) -> bool {
        self.robust
    }

    fn walk(&self, masked: bool, addresses: &[Address], steps: usize, values: &mut [Node]) {
        match self.kernels.sha256_chains.filter(|_| !masked) {
            Some(chains) => chains(&self.seeded_256, Self::N, addresses, steps, values),
            None => self.tweak(self.seeded_256, masked, addresses, steps, None, values),
        }
    }

    fn compress(&self, addresses: &[Address], inputs: &[Node], out: &mut [Node]) {
        match W {
            2 => self.tweak(
                self.seeded_256,
                self.robust,
                addresses,
                1,
                Some(inputs),
                out,
            ),
            _ => self.tweak(
                self.seeded_512,
                self.robust,
                addresses,
                1,
                Some(inputs),
                out,
            ),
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

fn seeded<S: State>(pk_seed: &[u8]) -> S {
    let (mut state, mut block) = ([S::INITIAL], vec![0; S::BLOCK]);
    block[..pk_seed.len()].copy_from_slice(pk_seed);
    S::compress(&Kernels::PORTABLE, &mut state, &block, S::BLOCK);
    state[0]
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
