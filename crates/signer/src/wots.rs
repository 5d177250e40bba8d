//! WOTS+, the one-time signature at each leaf of the hypertree (FIPS 205, 5).

use super::{
    address::{Address, Kind},
    hash::{Along, Group, Hashes, LANES, Room},
    node::Node,
    params::Shape,
    published,
    sets::MAX_CHAINS,
};

/// A leaf of the hypertree, and so a one-time key.
#[derive(Clone, Copy, Default)]
pub struct Leaf {
    pub tree: Address,
    pub index: usize,
}

impl Leaf {
    pub fn address(self, kind: Kind) -> Address {
        self.tree.of(kind, self.index)
    }
}

/// Where the chains of some keys lie. A key has a lane, and a chain a group. If that would leave
/// lanes idle, each key has `2^split` lanes, and its chains take turns among them.
#[derive(Clone, Copy)]
struct Spread {
    keys: usize,
    split: u32,
}

impl Spread {
    /// The group and the lane of a chain.
    fn place(self, key: usize, chain: usize) -> (usize, usize) {
        let turn = chain & ((1 << self.split) - 1);
        (chain >> self.split, turn * self.keys + key)
    }
}

/// The values that all chains of some keys have at one step. Those before the last are secret.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub number: usize,
    hashes: &'a Hashes,
    values: &'a [Group],
    spread: Spread,
}

impl Step<'_> {
    /// Copies into `bytes`, which takes n, the value of one chain of `key`.
    #[inline(always)]
    pub fn copy(&self, key: usize, chain: usize, bytes: &mut [u8]) {
        let (group, lane) = self.spread.place(key, chain);
        self.hashes.get_bytes(&self.values[group], lane, bytes);
    }

    /// Copies into `signature` the values of `key` that these digits show at this step.
    pub fn sign(&self, key: usize, digits: &Digits, signature: &mut [u8]) {
        let shape = self.hashes.shape();
        for (chain, &digit) in digits[..shape.chains()].iter().enumerate() {
            if usize::from(digit) == self.number {
                self.copy(key, chain, &mut signature[chain * shape.n..][..shape.n]);
            }
        }
    }
}

/// Fills `keys`, no more than the kernels have lanes, with the public keys of `leaf(0)`, `leaf(1)`
/// and so on. `watch` sees every step of their chains, which is how a key signs.
pub fn public_keys(
    hashes: &Hashes,
    sk_seed: &Node,
    leaf: &dyn Fn(usize) -> Leaf,
    room: &mut Room,
    watch: &mut dyn FnMut(Step),
    keys: &mut [Node],
) {
    let (shape, count) = (hashes.shape(), keys.len().clamp(1, LANES));
    let split = (hashes.width() / count).ilog2();
    let (spread, lanes) = (Spread { keys: count, split }, count << split);
    let at = |kind| {
        hashes.addresses(lanes, &|lane| {
            leaf(lane % count).address(kind).at(lane / count, 0)
        })
    };

    // Each secret is overwritten on the way to the end of its chain.
    let values = &mut room[..shape.chains().div_ceil(1 << split)];
    let sk_seed = hashes.spread(lanes, sk_seed);
    hashes.secrets(
        &at(Kind::WotsSecret),
        Along::chains(0, split),
        &sk_seed,
        values,
    );
    let chains = at(Kind::WotsChain);
    for number in 0..=shape.steps() {
        watch(Step {
            number,
            hashes,
            values,
            spread,
        });
        if number < shape.steps() {
            hashes.step(&chains, Along::chains(number, split), values);
        }
    }

    // T takes a group for each chain. From the last one down, none overwrites one that must move.
    if split > 0 {
        for chain in (1..shape.chains()).rev() {
            for key in 0..count {
                let (group, lane) = spread.place(key, chain);
                let end = hashes.get(&room[group], lane);
                hashes.put(&mut room[chain], key, end);
            }
        }
    }
    let ends = &room[..shape.chains()];
    hashes.compress_lanes(&|key| leaf(key).address(Kind::WotsKey), ends, keys);
}

/// A signature of `message` by the one-time key at `leaf`. More bytes may follow it.
#[derive(Clone, Copy)]
pub struct Signed<'a> {
    pub leaf: Leaf,
    pub message: Node,
    pub signature: &'a [u8],
}

/// The public keys under which these signatures, at most [`LANES`], are valid.
pub fn recover(hashes: &Hashes, signed: &[Signed], room: &mut Room, keys: &mut [Node]) {
    let shape = hashes.shape();
    let mut starts = [Start(0); LANES * MAX_CHAINS];
    let starts = &mut starts[..signed.len() * shape.chains()];
    for (key, starts) in starts.chunks_mut(shape.chains()).enumerate() {
        let digits = digits(shape, signed[key].message);
        for (chain, start) in starts.iter_mut().enumerate() {
            *start = Start::new(digits[chain], key, chain);
        }
    }
    // Chains with like steps share a group, and those under way are always its first lanes.
    if LANES > 1 {
        starts.sort_unstable();
    }

    let mut group = [Group::ZERO];
    for starts in starts.chunks(LANES) {
        let mut at = hashes.addresses(starts.len(), &|lane| {
            let leaf = signed[starts[lane].key()].leaf;
            leaf.address(Kind::WotsChain).at(starts[lane].chain(), 0)
        });
        at.lanes = 0;
        for step in starts[0].step()..=shape.steps() {
            while let Some(start) = starts.get(at.lanes).filter(|start| start.step() == step) {
                let value = Node::read(signed[start.key()].signature, start.chain(), shape.n);
                hashes.put(&mut group[0], at.lanes, value);
                at.lanes += 1;
            }
            if step < shape.steps() {
                hashes.step(&at, Along::chains(step, 0), &mut group);
            }
        }
        for (lane, start) in starts.iter().enumerate() {
            let end = hashes.get(&group[0], lane);
            hashes.put(&mut room[start.chain()], start.key(), end);
        }
    }
    let ends = &room[..shape.chains()];
    hashes.compress_lanes(&|key| signed[key].leaf.address(Kind::WotsKey), ends, keys);
}

/// The step at which a signature shows a chain of a key. Plain numbers sort in little code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start(u16);

impl Start {
    fn new(step: u8, key: usize, chain: usize) -> Self {
        Self(u16::from(step) << 12 | (key << 8 | chain) as u16)
    }

    fn step(self) -> usize {
        usize::from(self.0 >> 12)
    }

    fn key(self) -> usize {
        usize::from(self.0 >> 8) & (LANES - 1)
    }

    fn chain(self) -> usize {
        usize::from(self.0 & 0xff)
    }
}

/// For each chain, the step that a signature shows.
pub type Digits = [u8; MAX_CHAINS];

/// The message in base w, then its checksum.
pub fn digits(shape: &Shape, message: Node) -> Digits {
    let (bits, largest) = (shape.digit_bits, shape.steps());
    let bytes = published::signed_root(message).to_bytes();
    let mut digits = [0; MAX_CHAINS];
    let (of_message, of_checksum) = digits[..shape.chains()].split_at_mut(shape.message_digits());
    let mut checksum = 0;
    for (i, digit) in of_message.iter_mut().enumerate() {
        *digit = (bytes[i * bits / 8] >> (8 - bits - i * bits % 8)) & largest as u8;
        checksum += largest - usize::from(*digit);
    }
    for (i, digit) in of_checksum.iter_mut().rev().enumerate() {
        *digit = ((checksum >> (i * bits)) & largest) as u8;
    }
    digits
}
