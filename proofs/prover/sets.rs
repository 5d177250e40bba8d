//! The parameter sets, and the kernels with which each lock must hash.

use crate::contracts::Kernel;
use crate::program::Result;
use crate::spec::parameters::Parameters;
use crate::spec::tweakable::{COMPRESSED_SIZE, Family};
use crate::spec::{haraka, keccak};

const SIZES: [&str; 6] = ["128f", "128s", "192f", "192s", "256f", "256s"];
const FIRST_ID: u8 = 48;

/// A set as one lock has it.
#[derive(Clone, Copy)]
pub struct Set {
    pub parameters: Parameters,
    /// Its number in the all-in-one lock, if that is the lock.
    pub id: Option<u8>,
}

/// The sets that the lock of this name verifies.
pub fn sets_of(name: &str) -> Result<Vec<Set>> {
    let set = |name: &str, id| match Parameters::named(name) {
        Some(parameters) => Ok(Set { parameters, id }),
        None => Err(format!("unknown set {name:?}")),
    };
    if name != "all-in-one" {
        return Ok(vec![set(name, None)?]);
    }
    let names =
        ["sha2", "shake"].map(|family| SIZES.map(|size| format!("slh-dsa-{family}-{size}")));
    let numbered = names.as_flattened().iter().zip(FIRST_ID..);
    numbered.map(|(name, id)| set(name, Some(id))).collect()
}

impl Set {
    fn is_limited_use(self) -> bool {
        self.parameters.hash.w == 4
    }

    pub fn key_size(self) -> usize {
        2 * self.parameters.hash.n
    }

    pub fn signature_size(self) -> usize {
        self.parameters.signature_size()
    }

    /// How often one verification calls each kernel. A kernel may be listed more than once.
    pub fn calls(self) -> Vec<(Kernel, usize)> {
        let Parameters {
            hash, h, d, a, k, ..
        } = self.parameters;
        let has_node_kernel = match hash.family {
            Family::Shake => true,
            Family::Sha2 => !hash.robust && self.id.is_none(),
            Family::Haraka => false,
        };
        let tree_nodes = k * a + h;
        let mut calls = vec![(Kernel::Chains(hash), k + d)];
        let mut blocks =
            self.blocks(k) + d * self.blocks(self.parameters.chains()) + self.other_blocks();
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
        let block = 2 * self.parameters.hash.sha(2).digest_size();
        (size + 1 + block / 8).div_ceil(block)
    }

    /// The permutations or compressions with which C hashes so many nodes.
    fn blocks(self, nodes: usize) -> usize {
        let (n, size) = (self.parameters.hash.n, nodes * self.parameters.hash.n);
        let (hashing, mask_block) = match self.parameters.hash.family {
            Family::Shake => ((n + 32 + size) / keccak::RATE + 1, keccak::RATE),
            Family::Haraka => ((32 + size) / haraka::RATE + 1, haraka::RATE),
            Family::Sha2 => {
                let digest_size = self.parameters.hash.sha(nodes).digest_size();
                (self.sha2_blocks(COMPRESSED_SIZE + size), digest_size)
            }
        };
        hashing + usize::from(self.parameters.hash.robust) * size.div_ceil(mask_block)
    }

    /// The same for the message's digest, and for Haraka's round keys.
    fn other_blocks(self) -> usize {
        let Parameters {
            hash, h, d, a, k, ..
        } = self.parameters;
        let (n, message) = (hash.n, if self.parameters.is_fips205 { 34 } else { 32 });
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
