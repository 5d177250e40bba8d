//! The parameter sets, and the kernels with which each lock must hash.

use crate::contracts::Kernel;
use crate::program::Result;
use crate::spec::tweakable::{COMPRESSED_SIZE, Family, Hash};
use crate::spec::{haraka, keccak};

const SIZES: [&str; 6] = ["128f", "128s", "192f", "192s", "256f", "256s"];
const FIRST_ID: u8 = 48;

/// A set as one lock has it. The letters are those of FIPS 205.
#[derive(Clone, Copy)]
pub struct Set {
    pub hash: Hash,
    is_fips205: bool,
    h: usize,
    d: usize,
    a: usize,
    k: usize,
    /// Its number in the all-in-one lock, if that is the lock.
    pub id: Option<u8>,
}

/// The sets that the lock of this name verifies.
pub fn sets_of(name: &str) -> Result<Vec<Set>> {
    let sets = match name {
        "all-in-one" => {
            let families = ["sha2", "shake"].into_iter();
            let sets = families.flat_map(|family| SIZES.map(|size| (family, size)));
            let numbered = |((family, size), id)| Set::new(family, size, None, Some(id));
            sets.zip(FIRST_ID..).map(numbered).collect()
        }
        _ => match name.split('-').collect::<Vec<_>>()[..] {
            ["sphincs", family, size, thash] => Set::new(family, size, Some(thash), None),
            ["slh", "dsa", family, size] => Set::new(family, size, None, None),
            ["slh", "dsa", family, "128", "24"] => Set::new(family, "128-24", None, None),
            _ => None,
        }
        .map(|set| vec![set]),
    };
    sets.ok_or_else(|| format!("unknown set {name:?}"))
}

impl Set {
    /// Only the sets of round 3.1 name their `thash`.
    fn new(family: &str, size: &str, thash: Option<&str>, id: Option<u8>) -> Option<Self> {
        let (n, h, d, a, k, w) = match size {
            "128s" => (16, 63, 7, 12, 14, 16),
            "128f" => (16, 66, 22, 6, 33, 16),
            "192s" => (24, 63, 7, 14, 17, 16),
            "192f" => (24, 66, 22, 8, 33, 16),
            "256s" => (32, 64, 8, 14, 22, 16),
            "256f" => (32, 68, 17, 9, 35, 16),
            "128-24" => (16, 22, 1, 24, 6, 4),
            _ => return None,
        };
        let family = match family {
            "shake" => Family::Shake,
            "sha2" => Family::Sha2,
            "haraka" if thash.is_some() => Family::Haraka,
            _ => return None,
        };
        let robust = match thash {
            None | Some("simple") => false,
            Some("robust") => true,
            _ => return None,
        };
        let hash = Hash {
            family,
            n,
            robust,
            w,
        };
        let is_fips205 = thash.is_none();
        Some(Self {
            hash,
            is_fips205,
            h,
            d,
            a,
            k,
            id,
        })
    }

    fn is_limited_use(self) -> bool {
        self.hash.w == 4
    }

    fn chains(self) -> usize {
        if self.is_limited_use() {
            68
        } else {
            2 * self.hash.n + 3
        }
    }

    pub fn signature_size(self) -> usize {
        self.hash.n * (1 + self.k * (self.a + 1) + self.h + self.d * self.chains())
    }

    /// How often one verification calls each kernel. A kernel may be listed more than once.
    pub fn calls(self) -> Vec<(Kernel, usize)> {
        let Self {
            hash, h, d, a, k, ..
        } = self;
        let has_node_kernel = match hash.family {
            Family::Shake => true,
            Family::Sha2 => !hash.robust && self.id.is_none(),
            Family::Haraka => false,
        };
        let tree_nodes = k * a + h;
        let mut calls = vec![(Kernel::Chains(hash), k + d)];
        let mut blocks = self.blocks(k) + d * self.blocks(self.chains()) + self.other_blocks();
        if self.is_limited_use() {
            calls.push((Kernel::Path(hash), k + d));
        } else if has_node_kernel {
            calls.push((Kernel::Node(hash), tree_nodes));
        } else {
            blocks += tree_nodes * self.blocks(2);
        }
        calls.extend(match hash.family {
            Family::Shake => vec![(Kernel::Keccak, blocks)],
            Family::Haraka => vec![(Kernel::Haraka, blocks)],
            // Each function that is in use hashes the block PK.seed || zeros once.
            Family::Sha2 if hash.n == 16 => vec![(Kernel::Sha256, blocks + 1)],
            Family::Sha2 => vec![(Kernel::Sha256, 1), (Kernel::Sha512, blocks + 1)],
        });
        calls
    }

    /// The blocks of H and T's SHA-2 function for a message of this size.
    fn sha2_blocks(self, size: usize) -> usize {
        let block = 2 * self.hash.sha(2).digest_size();
        (size + 1 + block / 8).div_ceil(block)
    }

    /// The permutations or compressions with which C hashes so many nodes.
    fn blocks(self, nodes: usize) -> usize {
        let (n, size) = (self.hash.n, nodes * self.hash.n);
        let (hashing, mask_block) = match self.hash.family {
            Family::Shake => ((n + 32 + size) / keccak::RATE + 1, keccak::RATE),
            Family::Haraka => ((32 + size) / haraka::RATE + 1, haraka::RATE),
            Family::Sha2 => {
                let digest_size = self.hash.sha(nodes).digest_size();
                (self.sha2_blocks(COMPRESSED_SIZE + size), digest_size)
            }
        };
        hashing + usize::from(self.hash.robust) * size.div_ceil(mask_block)
    }

    /// The same for the message's digest, and for Haraka's round keys.
    fn other_blocks(self) -> usize {
        let Self {
            hash, h, d, a, k, ..
        } = self;
        let (n, message) = (hash.n, if self.is_fips205 { 34 } else { 32 });
        let m = (k * a).div_ceil(8) + (h - h / d).div_ceil(8) + (h / d).div_ceil(8);
        match hash.family {
            // The other SHAKE sets leave the digest to upstream's Keccak.
            Family::Shake => usize::from(self.is_limited_use()),
            Family::Haraka => {
                let sponge =
                    |input, output: usize| input / haraka::RATE + output.div_ceil(haraka::RATE);
                sponge(n, haraka::KEYS_SIZE) + sponge(2 * n + message, m)
            }
            Family::Sha2 => {
                let digest = hash.sha(2).digest_size();
                let mgf1 = m.div_ceil(digest) * self.sha2_blocks(2 * n + digest + 4);
                self.sha2_blocks(3 * n + message) + mgf1
            }
        }
    }
}
