//! Finding any 8 bytes of a secret, in the layouts that the kernels hold them in.
//!
//! It looks for 4 bytes of a secret in either order, and then for the next 4 nearby. They may start
//! at any even place of the secret, as SHA-2's blocks hold a value 2 bytes out of step.

use std::collections::{BTreeSet, HashSet};

use super::secrets::Chain;

/// From one word of a value to the next: in a row, in a wider word, or in one lane of a vector.
const STRIDES: [usize; 5] = [4, 8, 16, 32, 64];

const FILTER_BITS: u32 = 24;

/// Where 4 bytes come from.
struct Source {
    word: u32,
    chain: u32,
    step: u8,
    offset: u8,
}

pub struct Search {
    pub chains: Vec<Chain>,
    /// Sorted by word.
    sources: Vec<Source>,
    /// A bit for the low bits of each word, which spares most look-ups.
    filter: Vec<u64>,
}

impl Search {
    pub fn new(chains: Vec<Chain>) -> Self {
        let (mut sources, mut filter) = (Vec::new(), vec![0; 1 << (FILTER_BITS - 6)]);
        for (chain, values) in chains.iter().map(|chain| &chain.values).enumerate() {
            for (step, value) in values.iter().enumerate() {
                for offset in (0..value.len().saturating_sub(7)).step_by(2) {
                    let word = word_at(value, offset).expect("a whole word");
                    let (index, bit) = filter_bit(word);
                    filter[index] |= bit;
                    sources.push(Source {
                        word,
                        chain: chain as u32,
                        step: step as u8,
                        offset: offset as u8,
                    });
                }
            }
        }
        sources.sort_unstable_by_key(|source| source.word);
        Self {
            chains,
            sources,
            filter,
        }
    }

    /// Each kind of secret in `memory` that was not `shown`, with its layout.
    pub fn find(&self, memory: &[u8], shown: &HashSet<&[u8]>) -> BTreeSet<String> {
        let whole = self.find_words(memory, shown).into_iter();
        let sliced = self.find_words(&unsliced(memory), shown).into_iter();
        whole
            .chain(sliced.map(|(kind, _)| (kind, "sliced")))
            .map(|(kind, layout)| format!("{kind} ({layout})"))
            .collect()
    }

    fn find_words(&self, memory: &[u8], shown: &HashSet<&[u8]>) -> BTreeSet<(&str, &str)> {
        let mut found = BTreeSet::new();
        for at in used_blocks(memory).flat_map(|start| start..start + BLOCK) {
            for source in word_at(memory, at).map_or(&[][..], |word| self.sources_of(word)) {
                let (chain, step) = (&self.chains[source.chain as usize], source.step.into());
                let value: &Vec<u8> = &chain.values[step];
                let rest = &value[source.offset.into()..];
                let is_next = |at: usize| word_at(memory, at) == word_at(rest, 4);
                let is_stride = |stride: &usize| {
                    is_next(at + stride) || at.checked_sub(*stride).is_some_and(is_next)
                };
                let layout = match STRIDES.into_iter().find(is_stride) {
                    None => continue,
                    Some(4) if memory[at..].starts_with(&rest[..4]) => "plain",
                    Some(4 | 8) => "byte-swapped",
                    Some(_) => "split across lanes",
                };
                if !found.contains(&(chain.kind, layout)) && !chain.is_public(step, shown) {
                    found.insert((chain.kind, layout));
                }
            }
        }
        found
    }

    fn sources_of(&self, word: u32) -> &[Source] {
        let (index, bit) = filter_bit(word);
        if self.filter[index] & bit == 0 {
            return &[];
        }
        let from = &self.sources[self.sources.partition_point(|it| it.word < word)..];
        &from[..from.iter().take_while(|it| it.word == word).count()]
    }
}

/// The same number for both orders of the 4 bytes.
fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    let word = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?);
    Some(word.min(word.swap_bytes()))
}

fn filter_bit(word: u32) -> (usize, u64) {
    let low = word % (1 << FILTER_BITS);
    (low as usize / 64, 1 << (low % 64))
}

/// The bytes in a vector of AVX2.
const BLOCK: usize = 32;

/// Where each block starts that is not all zeros.
fn used_blocks(memory: &[u8]) -> impl Iterator<Item = usize> {
    let blocks = memory.as_chunks::<BLOCK>().0.iter().enumerate();
    blocks.filter_map(|(i, block)| (*block != [0; BLOCK]).then_some(i * BLOCK))
}

/// The 16 words that any four vectors in a row would be as slices of Keccak: bit `lane` of byte
/// `p` in a half of slice `s` is bit `4p + s` of that lane's word.
fn unsliced(memory: &[u8]) -> Vec<u8> {
    const LOW_BITS: u128 = u128::MAX / 0xff;
    let mut words = Vec::new();
    for slices in used_blocks(memory).filter_map(|at| memory.get(at..at + 4 * BLOCK)) {
        let halves = slices.as_chunks().0;
        for (half, lane) in (0..16).map(|word| (word / 8, word % 8)) {
            let bits =
                |s: usize| (u128::from_le_bytes(halves[2 * s + half]) >> lane & LOW_BITS) << s;
            let nibbles = bits(0) | bits(1) | bits(2) | bits(3);
            let pairs = (nibbles | nibbles >> 4).to_le_bytes();
            words.extend(std::array::from_fn::<u8, 8, _>(|i| pairs[2 * i]));
        }
    }
    words
}
