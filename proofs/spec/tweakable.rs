//! The hash functions of SPHINCS+ round 3.1, section 7.2. FIPS 205, section 11, has the simple ones
//! with SHAKE and SHA-2.

use super::haraka::{haraka_s, haraka256, haraka512, seeded_keys};
use super::keccak::shake256;
use super::sha2::{SHA256, SHA512, Sha2, big_endian};
use crate::word::{Word, black_box, xor_all};

/// The bytes of the SHA-2 sets' compressed address, ADRSc.
const COMPRESSED_SIZE: usize = 22;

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

    /// PK.seed, ready for hashing so many nodes at a time.
    pub fn key(self, seed: &[Word], nodes: usize) -> Key {
        let prepared = match self.family {
            Family::Shake => Vec::new(),
            Family::Sha2 => {
                let sha = self.sha(nodes);
                let zeros = vec![Word::ZERO; 2 * sha.digest_size() - self.n];
                sha.compress(&sha.initial(), &[seed, &zeros].concat())
            }
            Family::Haraka => seeded_keys(seed),
        };
        let seed = seed.to_vec();
        Key { seed, prepared }
    }

    fn address_size(self) -> usize {
        if self.family == Family::Sha2 {
            COMPRESSED_SIZE
        } else {
            32
        }
    }

    /// An address ends with two fields: a chain and a position, or a height and an index. This is
    /// where the first has its lowest byte. The second is the four bytes after it.
    fn counters(self) -> usize {
        self.address_size() - 5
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

    /// F of one node, H of two, or T of more.
    pub fn apply(self, key: &Key, address: &[Word], nodes: &[Word]) -> Vec<Word> {
        let (Key { seed, prepared }, address) = (key, &address[..self.address_size()]);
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
                let sha = self.sha(nodes.len() / self.n);
                let m = masked(&|| sha.mgf1(&[seed, address].concat(), nodes.len()));
                sha.resume(prepared, 2 * sha.digest_size(), &[address, &m].concat())
            }
            Family::Haraka if nodes.len() == self.n => {
                let m = masked(&|| haraka256(address, prepared));
                let zeros = vec![Word::ZERO; 32 - self.n];
                haraka512(&[address, &m, &zeros].concat(), prepared)
            }
            Family::Haraka => {
                let m = masked(&|| haraka_s(address, prepared, nodes.len()));
                haraka_s(&[address, &m].concat(), prepared, self.n)
            }
        };
        digest[..self.n].to_vec()
    }

    /// FIPS 205's algorithm 5, from position `start` to the end of the chain. Each position is
    /// XORed into `address`, which sets its hash address if that is zero.
    pub fn chain(self, key: &Key, address: &[Word], start: Word, node: &[Word]) -> Vec<Word> {
        let step =
            |node: Vec<Word>, j| self.apply(key, &self.in_chain(address, Word::ZERO, j), &node);
        if let Some(start) = start.known() {
            return (start..self.w - 1).fold(node.to_vec(), step);
        }
        // From an unknown start, all that matters is what the loop above depends on.
        let hash = [
            self.family as u64,
            self.n as u64,
            self.robust.into(),
            self.w,
        ]
        .map(Word::from);
        let address = &address[..self.address_size()];
        let inputs = [&hash[..], &key.seed, &key.prepared, address, &[start], node];
        black_box("chain", &inputs, self.n)
    }

    /// H_msg, with the key that H takes.
    pub fn h_msg(self, key: &Key, r: &[Word], root: &[Word], m: &[Word], size: usize) -> Vec<Word> {
        let Key { seed, prepared } = key;
        match self.family {
            Family::Shake => shake256(&[r, seed, root, m].concat(), size),
            Family::Sha2 => {
                let sha = self.sha(2);
                let digest = sha.digest(&[r, seed, root, m].concat());
                sha.mgf1(&[r, seed, &digest].concat(), size)
            }
            Family::Haraka => haraka_s(&[r, root, m].concat(), prepared, size),
        }
    }
}
