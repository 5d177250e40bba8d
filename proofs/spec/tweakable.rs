//! The functions F and H of SPHINCS+ round 3.1, section 7.2. FIPS 205 has the simple ones.

use super::haraka::{haraka256, haraka512};
use super::keccak::shake256;
use super::sha2::{SHA256, SHA512, Sha2, big_endian};
use crate::word::{Word, xor_all};

/// The bytes of the SHA-2 sets' compressed address, ADRSc.
pub const COMPRESSED_SIZE: usize = 22;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Shake,
    Sha2,
    Haraka,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hash {
    pub family: Family,
    pub n: usize,
    pub robust: bool,
    /// The length of a WOTS chain.
    pub w: u64,
}

/// What is the same for all hashes of one public key.
pub struct Key {
    pub seed: Vec<Word>,
    /// SHA-2's state after the block PK.seed || zeros, or Haraka's round constants.
    pub prepared: Vec<Word>,
}

impl Hash {
    /// The SHA-2 function for so many nodes.
    pub fn sha(self, nodes: usize) -> Sha2 {
        if nodes > 1 && self.n > 16 {
            SHA512
        } else {
            SHA256
        }
    }

    /// An address ends with two fields: a chain and a position, or a height and an index. This is
    /// where the first has its lowest byte. The second is the four bytes after it.
    fn counters(self) -> usize {
        if self.family == Family::Sha2 {
            COMPRESSED_SIZE - 5
        } else {
            32 - 5
        }
    }

    /// The address with these two bytes XORed into it.
    pub fn in_chain(self, address: &[Word], chain: Word, position: u64) -> Vec<Word> {
        let (mut address, at) = (address.to_vec(), self.counters());
        address[at] = address[at] ^ chain;
        address[at + 4] = address[at + 4] ^ position.into();
        address
    }

    /// The address with this byte of height and these four of index.
    pub fn in_tree(self, address: &[Word], height: u64, index: Word) -> Vec<Word> {
        let (mut address, at) = (address.to_vec(), self.counters());
        address[at] = height.into();
        address[at + 1..at + 5].copy_from_slice(&big_endian(index, 4));
        address
    }

    /// F of one node, or H of two. No kernel computes Haraka's H.
    pub fn apply(self, key: &Key, address: &[Word], nodes: &[Word]) -> Vec<Word> {
        let Key { seed, prepared } = key;
        let masked = |mask: &dyn Fn() -> Vec<Word>| match self.robust {
            true => xor_all(nodes, &mask()[..nodes.len()]),
            false => nodes.to_vec(),
        };
        let digest = match self.family {
            Family::Shake => {
                let m = masked(&|| shake256(&[seed, address].concat(), nodes.len()));
                shake256(&[seed, address, &m].concat(), self.n)
            }
            Family::Sha2 => {
                let (sha, address) = (self.sha(nodes.len() / self.n), &address[..COMPRESSED_SIZE]);
                // MGF1's first block is long enough.
                let m = masked(&|| sha.digest(&[seed, address, &[Word::ZERO; 4]].concat()));
                sha.resume(prepared, 2 * sha.digest_size(), &[address, &m].concat())
            }
            Family::Haraka => {
                let m = masked(&|| haraka256(address, prepared));
                haraka512(
                    &[address, &m, &vec![Word::ZERO; 32 - m.len()]].concat(),
                    prepared,
                )
            }
        };
        digest[..self.n].to_vec()
    }
}
