//! The six hash functions of SPHINCS+ for each family, over many independent calls at once.
//!
//! The bulk of the work stays in [`Group`]s from a secret to the root of a subtree. The rest
//! passes plain nodes, which are moved into groups and back for each call.

mod group;
#[cfg(feature = "family-haraka")]
mod haraka;
#[cfg(feature = "family-haraka")]
mod haraka_constants;
mod kernels;
#[cfg(feature = "family-sha2")]
mod sha2;
#[cfg(feature = "family-shake")]
mod shake;

use group::{AddressGroup, Inputs, Lanes, Layout};
pub use group::{Addresses, Along, Batch, Group, LANES, ROOM, Room};
pub use kernels::Kernels;

use super::{HashFamily, ParamSet, address::Address, node::Node, params::Shape, route::Message};

/// The hash functions of one family under one PK.seed.
pub trait Family {
    /// The lanes that keep its kernels busy: a power of two.
    fn width(&self) -> usize;

    /// PRF, F, H or T.
    fn run(&self, batch: Batch);

    /// PRF_msg: the randomizer R.
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]);

    /// H_msg: the digest that FORS signs, and the place in the hypertree.
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]);
}

#[allow(clippy::large_enum_variant, reason = "there may be no heap")]
enum Keyed {
    #[cfg(feature = "family-shake")]
    Shake(shake::Shake),
    #[cfg(feature = "family-sha2")]
    Sha2(sha2::Sha2),
    #[cfg(feature = "family-haraka")]
    Haraka(haraka::Haraka),
}

/// The hash functions of one set under one PK.seed.
pub struct Hashes {
    pub set: ParamSet,
    keyed: Keyed,
}

impl Hashes {
    // Its temporaries would otherwise stay on the stack of a whole signature.
    #[inline(never)]
    pub fn new(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Self {
        let keyed = match set.hash_family() {
            #[cfg(feature = "family-shake")]
            HashFamily::Shake => Keyed::Shake(shake::Shake::new(pk_seed, kernels)),
            #[cfg(feature = "family-sha2")]
            HashFamily::Sha2 => Keyed::Sha2(sha2::Sha2::new(pk_seed, kernels)),
            #[cfg(feature = "family-haraka")]
            HashFamily::Haraka => Keyed::Haraka(haraka::Haraka::new(pk_seed, kernels)),
            #[allow(unreachable_patterns, reason = "some builds have every family")]
            _ => unreachable!("a set turns on its family"),
        };
        Self { set, keyed }
    }

    #[inline(always)]
    pub fn family(&self) -> &dyn Family {
        match &self.keyed {
            #[cfg(feature = "family-shake")]
            Keyed::Shake(family) => family,
            #[cfg(feature = "family-sha2")]
            Keyed::Sha2(family) => family,
            #[cfg(feature = "family-haraka")]
            Keyed::Haraka(family) => family,
        }
    }

    #[inline(always)]
    fn layout(&self) -> Layout {
        match self.keyed {
            #[cfg(feature = "family-shake")]
            Keyed::Shake(_) => Layout::Keccak,
            #[cfg(feature = "family-sha2")]
            Keyed::Sha2(_) => Layout::Sha2,
            #[cfg(feature = "family-haraka")]
            Keyed::Haraka(_) => Layout::Aes,
        }
    }

    #[inline(always)]
    pub fn shape(&self) -> &'static Shape {
        self.set.shape()
    }

    /// The lanes that keep the kernels busy: a power of two.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.family().width().clamp(1, LANES)
    }

    /// `address(lane)` in each of the first `lanes`.
    pub fn addresses(&self, lanes: usize, address: &dyn Fn(usize) -> Address) -> Addresses {
        let mut group = AddressGroup::ZERO;
        for lane in 0..lanes {
            self.layout().put(&mut group, lane, &address(lane).0, 4);
        }
        Addresses { group, lanes }
    }

    /// `node` in each of the first `lanes`.
    pub fn spread(&self, lanes: usize, node: &Node) -> Group {
        let mut group = Group::ZERO;
        (0..lanes).for_each(|lane| self.put(&mut group, lane, *node));
        group
    }

    #[inline(never)]
    pub fn put(&self, group: &mut Group, lane: usize, node: Node) {
        self.layout().put(group, lane, &node.0, self.set.n() / 8);
    }

    #[inline(never)]
    pub fn get(&self, group: &Group, lane: usize) -> Node {
        self.layout().get(group, lane, self.set.n() / 8)
    }

    /// [`Self::get`] within a loop over many groups. `bytes` takes n.
    #[inline(always)]
    pub fn get_bytes(&self, group: &Group, lane: usize, bytes: &mut [u8]) {
        for (i, chunk) in bytes.as_chunks_mut().0.iter_mut().enumerate().take(4) {
            *chunk = self.layout().word(group, lane, i).to_le_bytes();
        }
    }

    /// The first lanes of `group`, as many as `out` takes.
    pub fn unpack(&self, group: &Group, out: &mut [Node]) {
        for (lane, node) in out.iter_mut().enumerate() {
            *node = self.get(group, lane);
        }
    }

    /// PRF: the secret at each address. In every family it is F of SK.seed, never masked.
    pub fn secrets(&self, at: &Addresses, along: Along, sk_seed: &Group, out: &mut [Group]) {
        self.run(at, along, Inputs::Same(sk_seed), out);
    }

    /// F of each value.
    pub fn step(&self, at: &Addresses, along: Along, values: &mut [Group]) {
        self.run(at, along, Inputs::InPlace, values);
    }

    /// H and T: each output, along a level, takes an equal share of `inputs`, two or more.
    pub fn compress(&self, at: &Addresses, inputs: &[Group], out: &mut [Group]) {
        let inputs = Inputs::Shares(inputs, inputs.len() / out.len());
        self.run(at, Along::LEVEL, inputs, out);
    }

    /// H or T of all of `inputs`, in as many lanes as `out` takes.
    pub fn compress_lanes(
        &self,
        address: &dyn Fn(usize) -> Address,
        inputs: &[Group],
        out: &mut [Node],
    ) {
        let mut result = [Group::ZERO];
        self.compress(&self.addresses(out.len(), address), inputs, &mut result);
        self.unpack(&result[0], out);
    }

    fn run(&self, at: &Addresses, along: Along, inputs: Inputs, out: &mut [Group]) {
        self.family().run(Batch {
            addresses: &at.group,
            lanes: at.lanes,
            along,
            masked: self.set.is_robust() && !matches!(inputs, Inputs::Same(_)),
            inputs,
            out,
        });
    }
}
