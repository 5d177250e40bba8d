//! The wire formats and signing messages of the locks.
//!
//! Everything here works on plain bytes, so that a wallet with its own transaction types can use it.

pub mod all_in_one;
pub mod delegate;
pub mod single;
mod witness;

use crate::sphincs::ParamSet;

/// Why args, a lock field, a configuration or a signing message cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The script group has no first witness, or it is not a strict `WitnessArgs`.
    #[error("the script group's first witness is missing or is not a WitnessArgs")]
    Witness,
    /// The `lock` field is absent or does not follow the lock's format.
    #[error("the witness's lock field is missing or malformed")]
    LockField,
    /// The cells given are not one for each input.
    #[error("the signing message needs the cell of every input")]
    InputCells,
    /// The set has no id in the all-in-one format.
    #[error("the all-in-one lock takes only the FIPS 205 sets (slh-dsa-*), not {0}")]
    UnsupportedSet(ParamSet),
    /// The counts do not satisfy `required ≤ threshold`, `0 < threshold ≤ keys ≤ 255`.
    #[error(
        "{threshold} of {keys} keys with {required} required is impossible: there are 1 to 255 \
         keys, the threshold is from 1 to their number, and no more than that are required"
    )]
    Counts {
        /// How many of the first keys must sign.
        required: usize,
        /// How many keys sign.
        threshold: usize,
        /// How many keys there are.
        keys: usize,
    },
    /// The keys at these two indices are equal.
    #[error("keys {} and {} are the same, so one holder would count twice", .0 + 1, .1 + 1)]
    DuplicateKey(usize, usize),
    /// The signatures are not those that the lock asks for.
    #[error("the signatures do not fit the lock in number, position or length")]
    Signatures,
    /// The delegate lock's args have unknown flags, or a length that does not fit their flags.
    #[error(
        "the delegate lock's args are malformed: they start with 0, 1, 2 or 3, and then have 37, \
         71, 42 or 76 bytes in all"
    )]
    DelegateArgs,
}

/// What a signing message needs to know about a transaction and one of its script groups.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// The transaction's hash.
    pub tx_hash: &'a [u8; 32],
    /// All of the transaction's witnesses.
    pub witnesses: &'a [&'a [u8]],
    /// How many inputs the transaction has.
    pub input_count: usize,
    /// The indices of the inputs under the lock, in ascending order.
    pub inputs: &'a [usize],
}

impl<'a> Group<'a> {
    fn first_witness(&self) -> Result<&'a [u8], Error> {
        let index = self.inputs.first().ok_or(Error::Witness)?;
        self.witnesses.get(*index).copied().ok_or(Error::Witness)
    }

    /// The group's other witnesses, then those that belong to no input.
    fn other_witnesses(&self) -> impl Iterator<Item = &'a [u8]> {
        let in_group = self.inputs.iter().skip(1);
        let past_inputs = self.witnesses.iter().skip(self.input_count);
        in_group
            .filter_map(|index| self.witnesses.get(*index))
            .chain(past_inputs)
            .copied()
    }
}

/// BLAKE2b-256 with a personalisation.
struct Hasher(blake2b_simd::State);

impl Hasher {
    fn new(personalisation: &[u8; 16]) -> Self {
        let mut params = blake2b_simd::Params::new();
        Self(params.hash_length(32).personal(personalisation).to_state())
    }

    fn update(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(bytes);
        self
    }

    fn finish(&self) -> [u8; 32] {
        let mut digest = [0; 32];
        digest.copy_from_slice(self.0.finalize().as_bytes());
        digest
    }
}
