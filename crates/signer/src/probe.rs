//! What `make check-timing` needs from within. None of it is stable.

#[cfg(feature = "std")]
pub use self::calls::{Call, Calls};
use super::ParamSet;
pub use super::params::{Definition, Shape, Variant};

pub fn definition(set: ParamSet) -> &'static Definition {
    set.0
}

/// A set that no standard has. Its trees must be no larger than those of the real ones.
pub fn set(definition: &'static Definition) -> ParamSet {
    ParamSet(definition)
}

#[cfg(feature = "std")]
mod calls {
    use crate::{
        ParamSet,
        address::Address,
        hash::{Addresses, Along, Group, Hashes, Kernels, LANES},
        node::Node,
    };

    #[derive(Clone, Copy, Debug)]
    pub enum Call {
        Prf,
        F,
        H,
        PrfMsg,
    }

    /// One batch of a hash function on its kernel, with no other work.
    pub struct Calls {
        hashes: Hashes,
        call: Call,
        at: Addresses,
        inputs: [Group; 2],
        sk_prf: Vec<u8>,
        out: [Group; 1],
    }

    impl Calls {
        pub const LANES: usize = LANES;

        pub fn new(set: ParamSet, call: Call, lanes: usize) -> Self {
            let hashes = Hashes::new(set, &vec![1; set.n()], Kernels::fastest());
            Self {
                at: hashes.addresses(lanes, &|lane| Address::new(0, lane as u64)),
                hashes,
                call,
                inputs: [Group::ZERO; 2],
                sk_prf: vec![0; set.n()],
                out: [Group::ZERO],
            }
        }

        /// The bytes that [`Self::load`] takes: two nodes for each lane.
        pub fn secret_len(&self) -> usize {
            2 * self.at.lanes * self.hashes.set.n()
        }

        pub fn load(&mut self, secret: &[u8]) {
            let n = self.hashes.set.n();
            for (i, node) in secret.chunks(n).map(Node::from_bytes).enumerate() {
                self.hashes.put(&mut self.inputs[i % 2], i / 2, node);
            }
            self.out[0] = self.inputs[0];
            self.sk_prf.copy_from_slice(&secret[..n]);
        }

        pub fn run(&mut self) {
            let (hashes, at, out) = (&self.hashes, &self.at, &mut self.out);
            match self.call {
                Call::Prf => hashes.secrets(at, Along::LEVEL, &self.inputs[0], out),
                Call::F => hashes.step(at, Along::LEVEL, out),
                Call::H => hashes.compress(at, &self.inputs, out),
                Call::PrfMsg => {
                    let (key, out) = (&self.sk_prf, &mut [0; 32][..hashes.set.n()]);
                    hashes.family().randomizer(key, key, [&[], &[]], out);
                }
            }
        }
    }
}
