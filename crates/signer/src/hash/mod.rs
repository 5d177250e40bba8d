//! The six hash functions of SPHINCS+ for each family, over batches of independent calls.

mod haraka;
mod haraka_constants;
mod kernels;
mod sha2;
mod sha2_batch;
mod shake;

pub use kernels::Kernels;

use super::{HashFamily, ParamSet, address::Address, node::Node, scheme::Message};

/// Calls that a kernel runs side by side. Batches of any size work; multiples of this waste nothing.
pub const LANES: usize = 4;

/// The hash functions of one set under one PK.seed. A batch has one address for each output.
pub trait Hashes: Send + Sync {
    /// Whether F, H and T mask their input.
    fn is_robust(&self) -> bool;

    /// [`Self::chains`], with or without the masks of the robust sets.
    fn walk(&self, masked: bool, addresses: &[Address], steps: usize, values: &mut [Node]);

    /// PRF: the secret at each address. In every family it is F of SK.seed, never masked.
    fn secrets(&self, addresses: &[Address], sk_seed: &Node, out: &mut [Node]) {
        out.fill(*sk_seed);
        self.walk(false, addresses, 1, out);
    }

    /// F, `steps` times over on each value, moving its address one step along each time.
    fn chains(&self, addresses: &[Address], steps: usize, values: &mut [Node]) {
        self.walk(self.is_robust(), addresses, steps, values);
    }

    /// H and T: each output takes an equal share of `inputs`, two nodes or more.
    fn compress(&self, addresses: &[Address], inputs: &[Node], out: &mut [Node]);

    /// PRF_msg: the randomizer R.
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]);

    /// H_msg: the digest that FORS signs, and the place in the hypertree.
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]);
}

pub fn keyed(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Box<dyn Hashes> {
    match set.n() {
        16 => keyed_words::<2>(set, pk_seed, kernels),
        24 => keyed_words::<3>(set, pk_seed, kernels),
        _ => keyed_words::<4>(set, pk_seed, kernels),
    }
}

/// `W` is n in words. As a constant it turns every copy in the inner loops into plain moves.
fn keyed_words<const W: usize>(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Box<dyn Hashes> {
    let robust = set.is_robust();
    match set.hash_family() {
        HashFamily::Shake => Box::new(shake::Shake::<W>::new(pk_seed, robust, kernels)),
        HashFamily::Sha2 => Box::new(sha2::Sha2::<W>::new(pk_seed, robust, kernels)),
        HashFamily::Haraka => Box::new(haraka::Haraka::<W>::new(pk_seed, robust, kernels)),
    }
}
