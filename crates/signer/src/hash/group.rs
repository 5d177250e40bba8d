//! Values of independent hash calls, laid out so that a vector loads one word of each.

use core::ops::Range;

use super::Node;
use crate::{
    node::NODE_BYTES,
    sets::{ANY_ROBUST, MAX_CHAINS},
};

/// The most calls that run side by side. Each has a lane.
pub const LANES: usize = if cfg!(feature = "std") { 16 } else { 1 };

/// Groups to work in: one for each chain of a one-time key. With more, FORS builds taller subtrees.
pub type Room = [Group; ROOM];
pub const ROOM: usize = if LANES > 1 { 96 } else { MAX_CHAINS };

/// A node in each lane.
pub type Group = Lanes<{ NODE_BYTES * LANES }>;
pub type AddressGroup = Lanes<{ 32 * LANES }>;

/// A node or an address in each lane: the first word of every lane, then the second, and so on.
/// What a word is depends on the [`Layout`].
#[derive(Clone, Copy)]
#[cfg_attr(feature = "std", repr(align(64)))]
#[cfg_attr(not(feature = "std"), repr(align(4)))]
pub struct Lanes<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> Lanes<BYTES> {
    pub const ZERO: Self = Self([0; BYTES]);

    /// `word` of `count` lanes from `lane` on, for words of `size` bytes. `count` is a power of
    /// two that divides `lane`.
    #[inline(always)]
    pub fn at(&self, size: usize, word: usize, lane: usize, count: usize) -> &[u8] {
        &self.0[Self::range(size, word, lane, count)]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, size: usize, word: usize, lane: usize, count: usize) -> &mut [u8] {
        &mut self.0[Self::range(size, word, lane, count)]
    }

    #[inline(always)]
    fn range(size: usize, word: usize, lane: usize, count: usize) -> Range<usize> {
        // The mask changes nothing, but lets the compiler drop the checks of bounds.
        let start = (word * LANES + (lane & (LANES - count))) * size;
        start..start + count * size
    }
}

/// The words that a hash family computes on.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Big-endian words of 4 bytes, each held as a little-endian number.
    Sha2,
    /// Words of 8 bytes.
    Keccak,
    /// Blocks of 16 bytes.
    Aes,
}

impl Layout {
    /// Writes the first `words` words of a node or an address into a lane.
    #[inline(always)]
    pub fn put<const BYTES: usize>(
        self,
        group: &mut Lanes<BYTES>,
        lane: usize,
        value: &[u64],
        words: usize,
    ) {
        for (i, word) in value.iter().enumerate().take(words) {
            let bytes = word.to_le_bytes();
            match self {
                Self::Sha2 => {
                    let bytes = word.to_be_bytes();
                    group.at_mut(4, 2 * i, lane, 1).copy_from_slice(&bytes[4..]);
                    group
                        .at_mut(4, 2 * i + 1, lane, 1)
                        .copy_from_slice(&bytes[..4]);
                }
                Self::Keccak => group.at_mut(8, i, lane, 1).copy_from_slice(&bytes),
                Self::Aes => {
                    group.at_mut(16, i / 2, lane, 1)[i % 2 * 8..][..8].copy_from_slice(&bytes)
                }
            }
        }
    }

    /// The node of `words` words in a lane.
    #[inline(always)]
    pub fn get(self, group: &Group, lane: usize, words: usize) -> Node {
        let mut node = Node::default();
        for (i, word) in node.0.iter_mut().enumerate().take(words) {
            *word = self.word(group, lane, i);
        }
        node
    }

    /// Word `i` of the node in a lane.
    #[inline(always)]
    pub fn word(self, group: &Group, lane: usize, i: usize) -> u64 {
        match self {
            Self::Sha2 => {
                let half = |i| u64::from(u32::from_le_bytes(first(group.at(4, i, lane, 1))));
                (half(2 * i) << 32 | half(2 * i + 1)).swap_bytes()
            }
            Self::Keccak => u64::from_le_bytes(first(group.at(8, i, lane, 1))),
            Self::Aes => u64::from_le_bytes(first(&group.at(16, i / 2, lane, 1)[i % 2 * 8..])),
        }
    }
}

/// The first `N` of `bytes`.
#[inline(always)]
pub fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("a whole word")
}

/// An address in each lane that is in use.
pub struct Addresses {
    pub(super) group: AddressGroup,
    pub lanes: usize,
}

/// How the addresses of a run of groups differ: the bits that each adds to the `row ‖ index` of
/// every lane, where they are clear.
#[derive(Clone, Copy)]
pub struct Along {
    first: u64,
    stride: u64,
}

impl Along {
    /// A group for each node of a level.
    pub const LEVEL: Self = Self {
        first: 0,
        stride: 1,
    };

    /// A group for every `2^split` chains of a one-time key, all at one step.
    pub fn chains(step: usize, split: u32) -> Self {
        Self {
            first: step as u64,
            stride: (1 << split) << 32,
        }
    }

    #[inline(always)]
    pub fn position(self, group: usize) -> u64 {
        self.first
            .wrapping_add(self.stride.wrapping_mul(group as u64))
    }
}

/// What each output of a batch is the hash of.
#[derive(Clone, Copy)]
pub enum Inputs<'a> {
    /// The same group for all.
    Same(&'a Group),
    /// The value that it replaces.
    InPlace,
    /// Its share of these, so many in a row.
    Shares(&'a [Group], usize),
}

/// What a kernel is asked for: a call of PRF, F, H or T for each lane of each group of `out`.
/// Lanes that are not in use may be left in any state.
pub struct Batch<'a> {
    pub addresses: &'a AddressGroup,
    pub lanes: usize,
    pub along: Along,
    /// Whether the inputs get the masks of the robust sets.
    pub masked: bool,
    pub inputs: Inputs<'a>,
    pub out: &'a mut [Group],
}

impl Batch<'_> {
    /// A build with no robust set has no code for masks.
    #[inline(always)]
    pub fn is_masked(&self) -> bool {
        ANY_ROBUST && self.masked
    }

    /// Nodes in the input of one call.
    #[inline(always)]
    pub fn share(&self) -> usize {
        match self.inputs {
            Inputs::Shares(_, share) => share,
            _ => 1,
        }
    }

    /// The input of the calls of one output.
    #[inline(always)]
    pub fn input(&self, output: usize) -> &[Group] {
        match self.inputs {
            Inputs::Same(group) => core::slice::from_ref(group),
            Inputs::InPlace => core::slice::from_ref(&self.out[output]),
            Inputs::Shares(groups, share) => &groups[output * share..][..share],
        }
    }

    /// The first lane of each vector of `width` lanes that is in use.
    #[inline(always)]
    pub fn vectors(&self, width: usize) -> impl Iterator<Item = usize> + use<> {
        (0..self.lanes.div_ceil(width)).map(move |vector| vector * width)
    }
}
