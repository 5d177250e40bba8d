//! The six hash functions of SPHINCS+ for each family, over many independent calls at once.
//!
//! The bulk of the work stays in [`Group`]s from a secret to the root of a subtree. The rest
//! passes plain nodes, which are moved into groups and back for each call.

mod group;
mod haraka;
mod haraka_constants;
mod kernels;
mod sha2;
mod shake;

use std::ops::Range;

pub use group::{Addresses, Along, Batch, Group, LANES};
use group::{Inputs, Layout};
pub use kernels::Kernels;

use super::{HashFamily, ParamSet, address::Address, node::Node, scheme::Message};

/// The hash functions of one family under one PK.seed.
pub trait Family: Send + Sync {
    /// The lanes that keep its kernels busy.
    fn width(&self) -> usize;

    /// The fewest lanes that are worth a task, if there are not enough for more.
    fn least_width(&self) -> usize {
        self.width()
    }

    /// PRF, F, H or T.
    fn run(&self, batch: Batch);

    /// PRF_msg: the randomizer R.
    fn randomizer(&self, sk_prf: &[u8], opt_rand: &[u8], message: Message, out: &mut [u8]);

    /// H_msg: the digest that FORS signs, and the place in the hypertree.
    fn digest(&self, randomizer: &[u8], pk_root: &[u8], message: Message, out: &mut [u8]);
}

/// The hash functions of one set under one PK.seed.
pub struct Hashes {
    pub family: Box<dyn Family>,
    layout: Layout,
    /// n in words of 8 bytes.
    words: usize,
    robust: bool,
}

impl Hashes {
    pub fn new(set: ParamSet, pk_seed: &[u8], kernels: Kernels) -> Self {
        let (family, layout): (Box<dyn Family>, _) = match set.hash_family() {
            HashFamily::Shake => (
                Box::new(shake::Shake::new(pk_seed, kernels)),
                Layout::Keccak,
            ),
            HashFamily::Sha2 => (Box::new(sha2::Sha2::new(pk_seed, kernels)), Layout::Sha2),
            HashFamily::Haraka => (Box::new(haraka::Haraka::new(pk_seed, kernels)), Layout::Aes),
        };
        Self {
            family,
            layout,
            words: set.n() / 8,
            robust: set.is_robust(),
        }
    }

    /// `address(lane)` in each of the first `lanes`.
    pub fn addresses(&self, lanes: usize, address: &dyn Fn(usize) -> Address) -> Addresses {
        let mut group = Group::ZERO;
        for lane in 0..lanes {
            self.layout.put(&mut group, lane, Node(address(lane).0), 4);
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
        self.layout.put(group, lane, node, self.words);
    }

    #[inline(never)]
    pub fn get(&self, group: &Group, lane: usize) -> Node {
        self.layout.get(group, lane, self.words)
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

    fn run(&self, at: &Addresses, along: Along, inputs: Inputs, out: &mut [Group]) {
        self.family.run(Batch {
            addresses: &at.group,
            lanes: at.lanes,
            along,
            masked: self.robust && !matches!(inputs, Inputs::Same(_)),
            inputs,
            out,
        });
    }

    /// [`Self::secrets`] as plain nodes. Output `i` has `address(i)`.
    pub fn secret_nodes(
        &self,
        address: &dyn Fn(usize) -> Address,
        sk_seed: &Node,
        out: &mut [Node],
    ) {
        let mut group = [Group::ZERO];
        for (start, out) in (0..).step_by(LANES).zip(out.chunks_mut(LANES)) {
            let at = self.addresses(out.len(), &|lane| address(start + lane));
            self.secrets(
                &at,
                Along::LEVEL,
                &self.spread(out.len(), sk_seed),
                &mut group,
            );
            self.unpack(&group[0], out);
        }
    }

    /// Takes each value through its own steps of a chain. `address(i)` is that of step 0.
    pub fn walk(
        &self,
        address: &dyn Fn(usize) -> Address,
        steps: &[Range<usize>],
        values: &mut [Node],
    ) {
        // Chains with like steps share a group, and those under way are always its first lanes.
        // Sorting plain numbers takes far less code than sorting by a key, which a browser must load.
        assert!(steps.len() <= 1 << 16);
        let unfinished = (0..steps.len()).filter(|&i| !steps[i].is_empty());
        let mut order =
            Vec::from_iter(unfinished.map(|i| steps[i].start << 24 | steps[i].end << 16 | i));
        order.sort_unstable();
        order.iter_mut().for_each(|i| *i &= 0xffff);
        let mut group = [Group::ZERO];
        for chains in order.chunks(LANES) {
            let mut at = self.addresses(chains.len(), &|lane| address(chains[lane]));
            at.lanes = 0;
            let ends = chains
                .iter()
                .fold(0u32, |ends, &i| ends | 1 << steps[i].end);
            for step in steps[chains[0]].start..ends.ilog2() as usize {
                while let Some(&i) = chains.get(at.lanes).filter(|&&i| steps[i].start == step) {
                    self.put(&mut group[0], at.lanes, values[i]);
                    at.lanes += 1;
                }
                self.step(&at, Along::chains(step), &mut group);
                if ends >> (step + 1) & 1 == 0 {
                    continue;
                }
                for (lane, &i) in chains.iter().enumerate() {
                    if steps[i].end == step + 1 {
                        values[i] = self.get(&group[0], lane);
                    }
                }
            }
        }
    }

    /// [`Self::compress`] on plain nodes. Output `i` has `address(i)`.
    pub fn compress_nodes(
        &self,
        address: &dyn Fn(usize) -> Address,
        inputs: &[Node],
        out: &mut [Node],
    ) {
        let share = inputs.len() / out.len();
        let (mut pair, mut many, mut result) = ([Group::ZERO; 2], Vec::new(), [Group::ZERO]);
        let groups = match share {
            2 => &mut pair[..],
            _ => {
                many.resize(share, Group::ZERO);
                &mut many
            }
        };
        let batches = inputs.chunks(LANES * share).zip(out.chunks_mut(LANES));
        for (start, (inputs, out)) in (0..).step_by(LANES).zip(batches) {
            for (lane, nodes) in inputs.chunks(share).enumerate() {
                for (group, &node) in groups.iter_mut().zip(nodes) {
                    self.put(group, lane, node);
                }
            }
            let at = self.addresses(out.len(), &|lane| address(start + lane));
            self.compress(&at, groups, &mut result);
            self.unpack(&result[0], out);
        }
    }

    /// The first lanes of `group`, as many as `out` takes.
    pub fn unpack(&self, group: &Group, out: &mut [Node]) {
        for (lane, node) in out.iter_mut().enumerate() {
            *node = self.get(group, lane);
        }
    }
}
