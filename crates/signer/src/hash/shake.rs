//! The SHAKE sets (FIPS 205, 11.1).
//!
//! PRF, F, H and T are all SHAKE256(PK.seed ‖ ADRS ‖ input). The robust sets first XOR
//! SHAKE256(PK.seed ‖ ADRS) into the input of all but PRF.

use super::{
    Batch, Family, Kernels, Message, Node,
    kernels::{Kernel, ShakeKey, bytes::shake256},
};

pub struct Shake {
    key: ShakeKey,
    kernel: Kernel<ShakeKey>,
}

impl Shake {
    pub fn new(pk_seed: &[u8], kernels: Kernels) -> Self {
        Self {
            key: ShakeKey {
                pk_seed: Node::from_bytes(pk_seed),
                words: pk_seed.len() / 8,
            },
            kernel: kernels.shake,
        }
    }
}

impl Family for Shake {
    fn width(&self) -> usize {
        self.kernel.width
    }

    fn run(&self, batch: Batch) {
        self.kernel.run(&self.key, batch);
    }

    /// SHAKE256(SK.prf ‖ opt_rand ‖ M)
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]) {
        shake256(&[sk_prf, opt_rand, message[0], message[1]], out);
    }

    /// SHAKE256(R ‖ PK.seed ‖ PK.root ‖ M)
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]) {
        let pk_seed = &self.key.pk_seed.to_bytes()[..8 * self.key.words];
        shake256(&[randomizer, pk_seed, pk_root, message[0], message[1]], out);
    }
}
