//! What each kernel promises, as c/tuned/backend.h and the C that calls it say.
//!
//! Each proof runs the specification before the kernel. That leaves the hints (`Word::named` and
//! `Word::xor_disjoint`) by which the kernel's words reach the same normal form.

mod call;
mod chains;
mod path;
pub mod tables;
#[cfg(test)]
mod tests;

use std::fmt;

use call::Call;
pub use call::{check_kept, is_kept};
use tables::{Tables, reorder_keys, reorder_state};

use crate::machine::Input;
use crate::program::{Program, Result, Stretch};
use crate::spec::sha2::{SHA256, SHA512, Sha2};
use crate::spec::tweakable::{Family, Hash, Key};
use crate::spec::{blake2b, haraka, keccak};
use crate::word::{Word, forget_all, join, unknown_bytes};

pub const MAX_CHAINS: u64 = 256;
pub const MAX_HEIGHT: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kernel {
    Keccak,
    Sha256,
    Sha512,
    Haraka,
    Blake2b,
    Blake2bZeros,
    Node(Hash),
    Chains(Hash),
    Path(Hash),
}

/// The name that c/tuned/gen has for it.
impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (hash, role) = match self {
            Self::Keccak => return formatter.write_str("keccak"),
            Self::Sha256 => return formatter.write_str("sha256"),
            Self::Sha512 => return formatter.write_str("sha512"),
            Self::Haraka => return formatter.write_str("haraka"),
            Self::Blake2b => return formatter.write_str("blake2b"),
            Self::Blake2bZeros => return formatter.write_str("blake2b_zeros"),
            Self::Node(hash) => (hash, "node"),
            Self::Chains(hash) => (hash, "chains"),
            Self::Path(hash) => (hash, "path"),
        };
        let family = match hash.family {
            Family::Shake => "shake",
            Family::Sha2 => "sha2",
            Family::Haraka => "haraka",
        };
        let kind = match (hash.w, hash.robust) {
            (4, _) => "w4",
            (_, true) => "robust",
            (_, false) => "simple",
        };
        write!(formatter, "{family}_{}_{kind}_{role}", 8 * hash.n)
    }
}

impl Kernel {
    pub fn has_tables(self) -> bool {
        match self {
            Self::Chains(hash) => hash.family == Family::Haraka,
            _ => self == Self::Haraka,
        }
    }

    pub fn loops(self) -> usize {
        match self {
            Self::Chains(_) => 2,
            Self::Path(_) => 1,
            _ => 0,
        }
    }

    /// Succeeds only if a call of `stretch` keeps this kernel's contract for every input.
    pub fn prove(self, program: &mut Program, stretch: &Stretch) -> Result<()> {
        if stretch.loops.len() != self.loops() {
            return Err(format!("it does not have {} loops", self.loops()));
        }
        forget_all();
        program.jumped_to.clear();
        let tables = self.has_tables().then(|| Tables::of(stretch));
        let call = &mut Call::new(program, stretch, tables.transpose()?);
        match self {
            Self::Keccak => in_place(call, 200, keccak::permute),
            Self::Haraka => {
                let keys = round_keys(call);
                let permute = |state: &[Word]| haraka::permute(&reorder_state(state), &keys);
                in_place(call, 64, |state| reorder_state(&permute(state)))
            }
            Self::Sha256 => sha2_block(call, SHA256),
            Self::Sha512 => sha2_block(call, SHA512),
            Self::Blake2b => blake2b_block(call, true),
            Self::Blake2bZeros => blake2b_block(call, false),
            Self::Node(hash) => node(call, hash),
            Self::Chains(hash) => chains::prove(call, hash),
            Self::Path(hash) => path::prove(call, hash),
        }
    }
}

fn round_keys(call: &Call) -> Vec<Word> {
    reorder_keys(call.tables.as_ref().expect("Haraka has tables").keys().1)
}

/// The offset and size of SHA-2's state, for hashing so many nodes. Upstream's spx_ctx has two
/// seeds, then 40 bytes for SHA-256, then SHA-512's state.
pub fn state_in_context(hash: Hash, nodes: usize) -> (u64, usize) {
    let size = hash.sha(nodes).digest_size();
    (2 * hash.n as u64 + if size == 64 { 40 } else { 0 }, size)
}

/// What the arguments `context` and `address` point at.
struct Tweak {
    key: Key,
    address: Vec<Word>,
    pointers: [Word; 3],
    family: Family,
}

impl Tweak {
    /// For hashing so many nodes at a time.
    fn new(call: &Call, hash: Hash, nodes: usize, [context, address]: [Word; 2]) -> Self {
        let (state_at, state_size) = state_in_context(hash, nodes);
        let prepared = match hash.family {
            Family::Shake => Vec::new(),
            Family::Sha2 => unknown_bytes(state_size),
            Family::Haraka => round_keys(call),
        };
        let seed = unknown_bytes(hash.n);
        Self {
            key: Key { seed, prepared },
            address: unknown_bytes(32),
            pointers: [context, context + state_at.into(), address],
            family: hash.family,
        }
    }

    fn inputs(&self) -> Vec<Input<'_>> {
        let [seed, state, address] = self.pointers;
        let mut inputs = vec![(seed, &self.key.seed[..]), (address, &self.address[..])];
        inputs.extend((self.family == Family::Sha2).then_some((state, &self.key.prepared[..])));
        inputs
    }
}

fn in_place(call: &mut Call, size: usize, permute: impl Fn(&[Word]) -> Vec<Word>) -> Result<()> {
    let ([pointer], state) = (call.arguments(), unknown_bytes(size));
    call.whole(&[(pointer, &state)], (pointer, &permute(&state)))
}

fn sha2_block(call: &mut Call, sha: Sha2) -> Result<()> {
    let [out, state_at, block_at] = call.arguments();
    let state = unknown_bytes(sha.digest_size());
    let block = unknown_bytes(2 * sha.digest_size());
    let result = sha.compress(&state, &block);
    call.whole(&[(state_at, &state), (block_at, &block)], (out, &result))
}

/// The state is the chaining value, the offset and the flag. A block that is not read is zeros.
fn blake2b_block(call: &mut Call, reads_block: bool) -> Result<()> {
    let [state_at, block_at] = call.arguments();
    let state = unknown_bytes(80);
    let read = unknown_bytes(if reads_block { blake2b::BLOCK_SIZE } else { 0 });
    let mut block = read.clone();
    block.resize(blake2b::BLOCK_SIZE, Word::ZERO);
    let (offset, last) = (join(&state[64..72]), join(&state[72..]));
    let result = blake2b::compress(&state[..64], &block, offset, last);
    call.whole(
        &[(state_at, &state), (block_at, &read)],
        (state_at, &result),
    )
}

fn node(call: &mut Call, hash: Hash) -> Result<()> {
    let [out, left, right, context, address] = call.arguments();
    let tweak = Tweak::new(call, hash, 2, [context, address]);
    let children = unknown_bytes(2 * hash.n);
    let parent = hash.apply(&tweak.key, &tweak.address, &children);
    let mut inputs = tweak.inputs();
    inputs.extend([left, right].into_iter().zip(children.chunks(hash.n)));
    call.whole(&inputs, (out, &parent))
}
