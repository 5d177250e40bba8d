//! ADRS, from FIPS 205's sections 4.2 and 11.2.

use super::sha2::big_endian;
use super::tweakable::Family;
use crate::word::Word;

#[derive(Clone, Copy, Default)]
pub enum Type {
    #[default]
    WotsHash = 0,
    WotsPk = 1,
    Tree = 2,
    ForsTree = 3,
    ForsRoots = 4,
}

#[derive(Clone, Copy, Default)]
pub struct Address {
    pub layer: u64,
    pub tree: Word,
    kind: Type,
    key_pair: Word,
    /// The chain address or the tree height.
    first: u64,
    /// The hash address or the tree index.
    second: Word,
}

impl Address {
    /// `setTypeAndClear`, then `setKeyPairAddress`.
    pub fn of_type(self, kind: Type, key_pair: Word) -> Self {
        Self {
            kind,
            key_pair,
            ..self.at(0, Word::ZERO)
        }
    }

    /// `setChainAddress` and `setHashAddress`, or `setTreeHeight` and `setTreeIndex`.
    pub fn at(self, first: usize, second: Word) -> Self {
        Self {
            first: first as u64,
            second,
            ..self
        }
    }

    /// ADRS, or for SHA-2 the compressed ADRSc.
    pub fn bytes(self, family: Family) -> Vec<Word> {
        let full = [
            big_endian(self.layer.into(), 4),
            vec![Word::ZERO; 4],
            big_endian(self.tree, 8),
            big_endian((self.kind as u64).into(), 4),
            big_endian(self.key_pair, 4),
            big_endian(self.first.into(), 4),
            big_endian(self.second, 4),
        ]
        .concat();
        match family {
            Family::Sha2 => [&full[3..4], &full[8..16], &full[19..]].concat(),
            _ => full,
        }
    }
}
