//! The SHA-2 sets (FIPS 205, 11.2).
//!
//! PRF, F, H and T are SHA-X(PK.seed ‖ zeros to a full block ‖ ADRSc ‖ input), where X is 512 for
//! H and T above n = 16, and 256 otherwise. The robust sets first XOR MGF1-SHA-X(PK.seed ‖ ADRSc)
//! into the input of all but PRF.

use hmac::{Mac, SimpleHmac};
use sha2::{Digest, Sha256, Sha512, digest::core_api::BlockSizeUser};

use super::{
    Batch, Family, Kernels, Message,
    kernels::{Kernel, Sha2Key},
};

pub struct Sha2 {
    pk_seed: Vec<u8>,
    /// For PRF and F.
    short: (Kernel<Sha2Key>, Sha2Key),
    /// For H and T.
    long: (Kernel<Sha2Key>, Sha2Key),
}

impl Sha2 {
    pub fn new(pk_seed: &[u8], kernels: Kernels) -> Self {
        let short = (kernels.sha256, Sha2Key::sha256(pk_seed));
        Self {
            pk_seed: pk_seed.to_vec(),
            short,
            long: match pk_seed.len() {
                16 => short,
                _ => (kernels.sha512, Sha2Key::sha512(pk_seed)),
            },
        }
    }
}

impl Family for Sha2 {
    fn width(&self) -> usize {
        self.short.0.width.max(self.long.0.width)
    }

    fn run(&self, batch: Batch) {
        let (kernel, key) = match batch.share() {
            1 => &self.short,
            _ => &self.long,
        };
        kernel.run(key, batch);
    }

    /// HMAC-SHA-X(SK.prf, opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        let hmac = if self.pk_seed.len() == 16 {
            hmac::<Sha256>
        } else {
            hmac::<Sha512>
        };
        hmac(sk_prf, &[opt_rand, message[0], message[1]], out);
    }

    /// MGF1-SHA-X(R ‖ PK.seed ‖ SHA-X(R ‖ PK.seed ‖ PK.root ‖ M))
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        let parts = [randomizer, &self.pk_seed, pk_root, message[0], message[1]];
        match self.pk_seed.len() {
            16 => mgf1::<Sha256>(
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
