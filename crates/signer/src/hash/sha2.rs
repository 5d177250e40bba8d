//! The SHA-2 sets (FIPS 205, 11.2).
//!
//! PRF, F, H and T are SHA-X(PK.seed ‖ zeros to a full block ‖ ADRSc ‖ input), where X is 512 for
//! H and T above n = 16, and 256 otherwise. The robust sets first XOR MGF1-SHA-X(PK.seed ‖ ADRSc)
//! into the input of all but PRF.

use super::{
    Batch, Family, Kernels, Message, Node,
    kernels::{Kernel, Sha2Key, bytes},
};
use crate::sets::ANY_SHA512;

const MAX_DIGEST_LEN: usize = if ANY_SHA512 { 64 } else { 32 };

#[inline(always)]
fn needs_sha512(n: usize) -> bool {
    ANY_SHA512 && n > 16
}

pub struct Sha2 {
    pk_seed: Node,
    n: usize,
    /// For PRF and F.
    short: (Kernel<Sha2Key>, Sha2Key),
    /// For H and T.
    long: (Kernel<Sha2Key>, Sha2Key),
}

impl Sha2 {
    pub fn new(pk_seed: &[u8], kernels: Kernels) -> Self {
        let short = (kernels.sha256, Sha2Key::sha256(pk_seed));
        Self {
            pk_seed: Node::from_bytes(pk_seed),
            n: pk_seed.len(),
            short,
            long: if needs_sha512(pk_seed.len()) {
                (kernels.sha512, Sha2Key::sha512(pk_seed))
            } else {
                short
            },
        }
    }

    /// The bytes in a digest of SHA-X, which are half of its block.
    #[inline(always)]
    fn digest_len(&self) -> usize {
        if needs_sha512(self.n) { 64 } else { 32 }
    }

    /// The start of SHA-X of `parts`.
    fn hash(&self, parts: &[&[u8]], out: &mut [u8]) {
        if needs_sha512(self.n) {
            bytes::sha512(parts, out);
        } else {
            bytes::sha256(parts, out);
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
        let key = &mut [0; 2 * MAX_DIGEST_LEN][..2 * self.digest_len()];
        let inner = &mut [0; MAX_DIGEST_LEN][..self.digest_len()];
        key[..self.n].copy_from_slice(sk_prf);
        key.iter_mut().for_each(|byte| *byte ^= 0x36);
        self.hash(&[key, opt_rand, message[0], message[1]], inner);
        key.iter_mut().for_each(|byte| *byte ^= 0x36 ^ 0x5c);
        self.hash(&[key, inner], out);
    }

    /// MGF1-SHA-X(R ‖ PK.seed ‖ SHA-X(R ‖ PK.seed ‖ PK.root ‖ M))
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        let pk_seed = &self.pk_seed.to_bytes()[..self.n];
        let inner = &mut [0; MAX_DIGEST_LEN][..self.digest_len()];
        self.hash(
            &[randomizer, pk_seed, pk_root, message[0], message[1]],
            inner,
        );
        for (counter, chunk) in (0u32..).zip(out.chunks_mut(self.digest_len())) {
            self.hash(&[randomizer, pk_seed, inner, &counter.to_be_bytes()], chunk);
        }
    }
}
